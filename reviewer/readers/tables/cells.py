"""What a table's names and cells mean, however they were typed."""

import json
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from string import ascii_letters, digits

from reviewer.model.errors import ReviewerError
from reviewer.model.rubric import as_number
from reviewer.model.text import storable
from reviewer.readers.files.encoding import with_line_feeds

# What R, pandas, databases and spreadsheets write for a missing number.
MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n", "-", "–", "—"])

_GAPS = re.compile(r"[\s_-]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WHOLE = re.compile(r"-?\d+(?=\.0$)")
_GROUP_MARKS = re.compile(r"(?<=\d)[\s'’](?=\d{3})")
_FRACTION = re.compile(r"-?\d+([.,])\d+")
_LABELLED = re.compile(
    r"\(?([-+]?\d+)(?:[\s:.=)(–—-]+[^\W\d].*|\s*/\s*(?:5|7|10|100))|[^\W\d][^()]*\(([-+]?\d+)\)", re.DOTALL
)
# A no-break space, and the full-width letters, digits and signs of East Asian keyboards.
_LOOK_ALIKES = {0xA0: " "} | {ord(sign) + 0xFEE0: sign for sign in ascii_letters + digits + ".-"}
_THOUSANDS = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ",."}


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """`Cost USD`, `costUsd` and `cost_usd` are one column."""
    return _GAPS.sub("_", _CAMEL_HUMP.sub("_", as_name(name))).casefold().rstrip(".:?")


def as_name(cell: object) -> str:
    """An id, a task or a system: without stray spaces, and 4 where a spreadsheet wrote 4.0."""
    if cell is None:
        return ""
    name = (cell if isinstance(cell, str) else as_text(cell)).strip()
    if not name.isascii():
        name = unicodedata.normalize("NFC", storable(name)).translate(_LOOK_ALIKES).strip("\ufeff\u200b ")
    return whole[0] if name.endswith(".0") and (whole := _WHOLE.match(name)) else name


def as_prose(cell: str) -> str:
    return storable(with_line_feeds(cell).strip())


def without_label(cell: str) -> str:
    """The number of a step that is written with its meaning, as in `4 - Good`, `Good (4)` or `4/5`."""
    labelled = _LABELLED.fullmatch(cell)
    return (labelled[1] or labelled[2]) if labelled else cell


def as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if type(cell) is int:
        return str(cell)
    return "" if cell is None else json.dumps(cell, ensure_ascii=False, indent=2)


def decimal_mark_in(rows: Iterable[Iterable[str]]) -> str:
    """The mark that these cells show beyond doubt, as 0,5 does and 1,500 does not; else nothing."""
    cells = (cell.strip() for row in rows for cell in row)
    marks = {
        mark[1] for cell in cells if (mark := _FRACTION.fullmatch(cell)) and not _is_grouped(cell, mark[1])
    }
    return marks.pop() if len(marks) == 1 else ""


def as_quantity(cell: object, decimal_mark: str = "") -> float | None:
    """None for a missing one. `decimal_mark` is the table's, and settles what 1,500 means."""
    if cell is None:
        return None
    text = str(cell).strip()
    if text.casefold() in MISSING:
        return None
    number = as_number(_plain_digits(text, decimal_mark))
    if number is None:
        raise ReviewerError(f'"{text[:60]}" is not a number', "Give a plain number, or leave it empty.")
    return number


def _plain_digits(text: str, decimal_mark: str) -> str:
    if not text.isascii() or " " in text or "'" in text:
        text = _GROUP_MARKS.sub("", text.translate(_LOOK_ALIKES)).replace("−", "-")
    if "," not in text and decimal_mark != ",":
        return text
    mark = max(",.", key=text.rfind)
    whole, _, fraction = text.rpartition(mark)
    if _is_grouped(text, mark):
        if text.count(mark) == 1 and not decimal_mark:
            raise ReviewerError(
                f'"{text}" could be {whole}{fraction} or {whole}.{fraction}', "Write one of those."
            )
        if text.count(mark) > 1 or mark != decimal_mark:
            return text.replace(mark, "")
    other = "." if mark == "," else ","
    return (text.replace(other, "") if _is_grouped(whole, other) else text).replace(mark, ".")


def _is_grouped(text: str, mark: str) -> bool:
    return bool(_THOUSANDS[mark].fullmatch(text))
