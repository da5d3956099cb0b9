"""CSV and its relatives, as grids of text."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from reviewer.model import limits
from reviewer.model.errors import ReviewerError
from reviewer.readers.format import SourceFile

_AFTER_RETURN = re.compile("(?<=\r)(?!\n)")


def first_rows(file: SourceFile, delimiter: str, most: int) -> list[list[str]]:
    """As far as they go: this is for finding the header, and faults are reported by `rows`."""
    found: list[list[str]] = []
    with suppress(csv.Error):
        lines = file.head.splitlines(keepends=True)
        found.extend(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), most))
    return found


def rows(file: SourceFile, delimiter: str, is_padded: bool) -> Iterator[list[str]]:
    csv.field_size_limit(limits.ITEM_CHARACTERS)
    has_quotes = delimiter != "\t" or _quotes_are_sound(file)
    reader = csv.reader(
        _lines(file),
        delimiter=delimiter,
        skipinitialspace=is_padded,
        quoting=csv.QUOTE_MINIMAL if has_quotes else csv.QUOTE_NONE,
        # Otherwise one unclosed quote swallows the rows below it without a word.
        strict=True,
    )
    line = 1
    try:
        for row in reader:
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise _explained(error).at(f"{file.path}, line {line}") from None


def _quotes_are_sound(file: SourceFile) -> bool:
    """Spreadsheets quote the cells of a TSV file; scripts mostly do not, and a quote is then just text."""
    try:
        deque(csv.reader(_lines(file), delimiter="\t", strict=True), maxlen=0)
    except csv.Error:
        return False
    return True


def _lines(file: SourceFile) -> Iterable[str]:
    if "\r" in file.head.partition("\n")[0].rstrip("\r"):  # saved by Excel for the old Mac
        return _AFTER_RETURN.split(file.text())
    return file.lines()


def _explained(error: csv.Error) -> ReviewerError:
    if "field limit" in str(error):
        limit = limits.ITEM_CHARACTERS // limits.MB
        return ReviewerError(f"a cell is larger than the limit of {limit} MB", "Shorten it.")
    if "new-line" in str(error):
        return ReviewerError("a cell holds a line break outside quotes", "Put the cell in double quotes.")
    return ReviewerError(
        "a quote that opens a cell here is not closed where the cell ends",
        'Close it, and write a quote inside a cell twice: "say ""hello""". Or the file may be cut short.',
    )
