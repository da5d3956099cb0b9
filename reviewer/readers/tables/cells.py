"""What a table's names and cells mean, however they were typed."""

import json
import re
import unicodedata
from functools import lru_cache

from reviewer.model.errors import ReviewerError
from reviewer.model.rubric import as_number
from reviewer.model.text import storable

UNSCORABLE = "unscorable"

# What R, pandas, databases and spreadsheets write for a missing number.
MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n", "-", "–", "—"])

_GAPS = re.compile(r"[\s_-]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WHOLE = re.compile(r"-?\d+(?=\.0$)")
_GROUP_MARKS = re.compile(r"(?<=\d)[\s'’](?=\d{3})")
_THOUSANDS = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ",."}


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """`Cost USD`, `costUsd` and `cost_usd` are one column."""
    return _GAPS.sub("_", _CAMEL_HUMP.sub("_", as_name(name))).casefold()


def answer_spelling(word: str) -> str:
    text = " ".join(word.split()).casefold()
    number = as_number(text)
    return text if number is None else repr(number)


def as_name(cell: object) -> str:
    """An id, a task or a system: without stray spaces, and 4 where a spreadsheet wrote 4.0."""
    if not isinstance(cell, str):
        cell = as_text(cell)
    name = cell.strip()
    if not name.isascii():
        name = unicodedata.normalize("NFC", storable(name)).replace("\xa0", " ").strip("\ufeff\u200b ")
    return whole[0] if name.endswith(".0") and (whole := _WHOLE.match(name)) else name


def as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else json.dumps(cell, ensure_ascii=False, indent=2)


def as_quantity(cell: object, decimal_comma: bool = False) -> float | None:
    """None for a missing one. `decimal_comma` says that the table comes from where 0,5 is a half."""
    if cell is None:
        return None
    text = str(cell).strip()
    if text.casefold() in MISSING:
        return None
    text = _GROUP_MARKS.sub("", text).replace("−", "-")
    if "," in text and "." in text:
        whole, mark, fraction = text.rpartition(max(",.", key=text.rfind))
        group = "," if mark == "." else "."
        text = f"{whole.replace(group, '')}.{fraction}" if _THOUSANDS[group].fullmatch(whole) else ""
    elif "," in text:
        if _THOUSANDS[","].fullmatch(text) and text.count(",") == 1 and not decimal_comma:
            plain, fractional = text.replace(",", ""), text.replace(",", ".")
            raise ReviewerError(f'"{cell}" could be {plain} or {fractional}', "Write it as one of those.")
        grouped = text.count(",") > 1 and _THOUSANDS[","].fullmatch(text)
        text = text.replace(",", "" if grouped else ".")
    number = as_number(text)
    if number is None:
        raise ReviewerError(f'"{str(cell)[:60]}" is not a number', "Give a plain number, or leave it empty.")
    return number
