"""Parsing JSON within the limits, into values that can be stored again."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from reviewer.model import limits
from reviewer.model.errors import ReviewerError

_SPACE = re.compile(r"[ \t\r\n\ufeff]*")


def _finite(text: str) -> float | None:
    number = float(text)
    return number if math.isfinite(number) else None


# Python and pandas write NaN for a missing number, so it is read as null.
_LENIENCE: dict[str, Any] = {"parse_float": _finite, "parse_constant": _finite, "strict": False}
_DECODER = json.JSONDecoder(**_LENIENCE)


class SpeltNumber(float):
    """Remembers how it was typed, since version 1.10 is not version 1.1."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling


def repeated_key(key: str) -> ReviewerError:
    return ReviewerError(f'the key "{key}" is given twice', "Keep one of them.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = Counter(key for key, _ in pairs)
    if len(keys) < len(pairs):
        raise repeated_key(keys.most_common(1)[0][0])
    return dict(pairs)


def parse_json_document(text: str) -> Any:
    """For a file that someone typed, where a repeated key is a slip."""
    try:
        return json.loads(
            text,
            parse_float=SpeltNumber,
            parse_constant=str,
            object_pairs_hook=_without_repeats,
            strict=False,
        )
    except (ValueError, RecursionError) as error:
        raise _explained(error).at(f"line {getattr(error, 'lineno', 1)}") from None


def parse_json(text: str) -> Any:
    """The one value that the text holds. The error is not placed: the caller knows the line."""
    try:
        value = _decoded(text)
    except (ValueError, RecursionError) as error:
        raise _explained(error) from None
    # Counting brackets is far cheaper than walking, and clears most lines.
    if text.count("{") + text.count("[") > limits.NESTING:
        check_nesting(value)
    return value


def _decoded(text: str) -> Any:
    """msgspec is several times faster, but strict. The standard parser takes what it refuses, or says why."""
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError):
        return _DECODER.decode(text)


def parse_json_sequence(text: str) -> Iterator[tuple[int, Any]]:
    """Each value with its line, for a document or for several in a row, as `jq` prints them."""
    line, counted, position = 1, 0, 0
    while (position := _after_space(text, position)) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        try:
            value, position = _DECODER.raw_decode(text, position)
            check_nesting(value)
        except (ValueError, RecursionError) as error:
            raise _explained(error).at(f"line {getattr(error, 'lineno', line)}") from None
        yield line, value


def outer_pairs(text: str) -> list[tuple[str, Any]]:
    """The keys and values of an object already known to parse, with those of a repeated key all kept."""
    latest: list[tuple[str, Any]] = []

    def keep(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        latest[:] = pairs  # the outermost object closes last
        return dict(pairs)

    json.JSONDecoder(object_pairs_hook=keep, **_LENIENCE).raw_decode(text, _after_space(text, 0))
    return latest


def check_nesting(value: object) -> None:
    level: list[Any] = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return
    raise too_deep()


def too_deep() -> ReviewerError:
    return ReviewerError(
        f"it is nested more than the limit of {limits.NESTING} levels deep",
        "Flatten it, or leave out the nested part.",
    )


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _explained(error: Exception) -> ReviewerError:
    if isinstance(error, RecursionError):
        return too_deep()
    if not isinstance(error, json.JSONDecodeError):
        return ReviewerError("it holds a number with thousands of digits", "Put the number in quotes.")
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return ReviewerError("the JSON stops half way", "The file may be cut short: copy or write it again.")
    problem = error.msg.removesuffix(" at")
    return ReviewerError(
        f"this is not valid JSON ({problem[0].lower()}{problem[1:]} at column {error.colno})",
        "JSON takes double quotes, no comments, and no comma before a closing bracket.",
    )
