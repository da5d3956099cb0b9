"""A rubric for a ratings table that came without one, with each guess put into words."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from reviewer.model.errors import ReviewerError
from reviewer.model.rubric import UNSCORABLE, Rubric, answer_spelling
from reviewer.model.rubric_document import rubric_from
from reviewer.model.text import listed
from reviewer.readers.tables.cells import (
    MISSING,
    as_name,
    as_quantity,
    column_key,
    without_label,
)

_MOST_STEPS = 11  # 0 to 10
_MOST_CATEGORIES = 30
_LONGEST_CATEGORY = 60
_NO_VALUE = MISSING | {UNSCORABLE}
_DATE_OR_TIME = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{2,4}|\d:\d\d")
_PREFERENCES = {"a", "b", "tie", "model_a", "model_b"}
# Worst first.
_KNOWN_SCALES = (
    ("no", "partly", "yes"),
    ("no", "not-yet", "yes"),
    ("false", "true"),
    ("fail", "pass"),
    ("incorrect", "correct"),
    ("low", "medium", "high"),
    ("poor", "fair", "good", "very good", "excellent"),
    ("strongly disagree", "disagree", "neutral", "agree", "strongly agree"),
    ("strongly disagree", "disagree", "neither agree nor disagree", "agree", "strongly agree"),
    (
        "strongly disagree",
        "somewhat disagree",
        "neither agree nor disagree",
        "somewhat agree",
        "strongly agree",
    ),
    ("very poor", "poor", "fair", "good", "very good"),
    ("very bad", "bad", "neutral", "good", "very good"),
)


def is_ratable(values: Collection[str]) -> bool:
    """Numbers, or a few short words that are not dates."""
    given = _given(values)
    if all(map(_DATE_OR_TIME.search, given)):
        return False
    if _numbers(given, decimal_mark=","):
        return True
    return (
        len(set(map(answer_spelling, given))) <= _MOST_CATEGORIES
        and max(map(len, given)) <= _LONGEST_CATEGORY
    )


def infer_rubric(values: Mapping[str, Collection[str]], decimal_mark: str, assumed: list[str]) -> Rubric:
    """`values` holds each criterion's distinct cells. What was guessed is added to `assumed`."""
    pooled: dict[str, tuple[str, set[str]]] = {}
    for name, cells in values.items():
        pooled.setdefault(column_key(name), (name, set()))[1].update(cells)
    criteria = []
    for name, cells in pooled.values():
        entry, reading = _criterion(cells, decimal_mark)
        criteria.append({"id": name, **entry})
        assumed.append(f"{name} was read as {reading}.")
    return rubric_from({"name": "inferred", "version": "1", "criteria": criteria})


def _given(cells: Collection[str]) -> list[str]:
    return sorted({name for name in map(as_name, cells) if name.casefold() not in _NO_VALUE})


def _numbers(cells: list[str], decimal_mark: str) -> list[float]:
    """Where most are numbers. A stray word among them is then refused, and does not undo the order."""
    found = []
    for cell in cells:
        with suppress(ReviewerError):
            found.append(as_quantity(without_label(cell), decimal_mark) or 0.0)
    return sorted(set(found)) if len(found) >= 2 * (len(cells) - len(found)) else []


def _criterion(cells: Collection[str], decimal_mark: str) -> tuple[dict[str, Any], str]:
    given = _given(cells)
    if numbers := _numbers(given, decimal_mark):
        return _numeric(numbers)
    # Among words, "none" is an answer like any other.
    given += [cell for cell in sorted(cells) if given and cell.casefold() == "none"]
    words = {answer_spelling(cell): cell for cell in reversed(given)}
    if words and words.keys() <= _PREFERENCES:
        return {"type": "choice", "options": ["a", "tie", "b"]}, "a preference between two runs (nominal)"
    for scale in _KNOWN_SCALES:
        if words and words.keys() <= set(scale):
            ends_only = words.keys() <= {scale[0], scale[-1]}
            options = [scale[0], scale[-1]] if ends_only else list(scale)
            return {
                "type": "scale",
                "options": options,
            }, f"an ordinal scale, worst first: {', '.join(options)}"
    if not is_ratable(cells):
        return {"type": "text"}, "free text, which has no agreement"
    options = sorted(words.values(), key=str.casefold)
    return {"type": "choice", "options": options}, f"unordered categories (nominal): {listed(options)}"


def _numeric(numbers: list[float]) -> tuple[dict[str, Any], str]:
    low, high = numbers[0], numbers[-1]
    span = f"from {low:g} to {high:g}, higher being better"
    if all(number.is_integer() for number in numbers) and high - low < _MOST_STEPS:
        steps = [str(step) for step in range(int(low), int(high) + 1)]
        return {"type": "scale", "options": steps}, f"an ordinal scale {span}"
    return {"type": "number", "min": low, "max": high}, f"a number (interval) {span}"
