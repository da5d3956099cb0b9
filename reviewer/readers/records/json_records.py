"""Files of JSON records: one record, an array of them, or one a line."""

from collections.abc import Callable, Iterator
from typing import Any

from reviewer.model.errors import ReviewerError
from reviewer.model.rubric import as_number
from reviewer.readers.format import SourceFile

Record = dict[str, Any]


def has_record(file: SourceFile, test: Callable[[Record], bool]) -> bool:
    """Whether one of the first few passes the test."""
    first = (
        each for value in file.sample[:5] for each in (value[:5] if isinstance(value, list) else [value])
    )
    return any(isinstance(record, dict) and test(record) for record in first)


def records_in(file: SourceFile) -> Iterator[tuple[str, Record] | ReviewerError]:
    """Each with its place."""
    for line, value in file.values():
        is_array = isinstance(value, list)
        for number, record in enumerate(value if is_array else [value], 1):
            place = f"{file.path}, record {number}" if is_array else f"{file.path}, line {line}"
            if isinstance(record, dict):
                yield place, record
            elif isinstance(record, ReviewerError):
                yield record
            else:
                yield ReviewerError("it is not a JSON object", "Delete it, or write the file again.", place)


def amount(value: object) -> float | None:
    number = as_number(str(value))
    return number if number is not None and number >= 0 else None
