"""Reaching into parsed JSON in which any value may be missing or of another type."""

import json
from datetime import UTC, datetime
from typing import Any

from reviewer.model.errors import ReviewerError
from reviewer.readers.files.json_text import parse_json

Object = dict[str, Any]

_MEDIA = {"image": "[image]", "audio": "[audio]", "video": "[video]", "document": "[file]", "file": "[file]"}
# Far above any cost or time, and a JSON integer can be too large for a float.
_LARGEST = 1e18


def at(value: object, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def object_at(value: object, *path: str) -> Object:
    found = at(value, *path)
    return found if isinstance(found, dict) else {}


def objects_at(value: object, *path: str) -> list[Object]:
    found = at(value, *path)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def string_at(value: object, *path: str) -> str:
    """A whole number counts, since ids come both ways."""
    found = at(value, *path)
    return str(found) if type(found) in (str, int) else ""


def number_at(value: object, *path: str) -> float | None:
    """An amount, so never negative."""
    found = at(value, *path)
    return float(found) if type(found) in (int, float) and 0 <= found < _LARGEST else None


def first_string(value: object, *keys: str) -> str:
    return next(filter(None, (string_at(value, key) for key in keys)), "")


def total(amounts: list[float | None]) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return sum(known) if known else None


def decoded(value: object) -> Any:
    """The object or array that a string spells, or else the value as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return parse_json(value)
        except ReviewerError:
            return value
    return value


def text_of(content: object) -> str:
    """Content as text, whether it is a string, a part, a list of parts or null."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        if isinstance(content.get("text"), str):
            return str(content["text"])
        kind = string_at(content, "type").removeprefix("input_").removesuffix("_url")
        if kind in _MEDIA or "inlineData" in content:
            return _MEDIA.get(kind, "[file]")
        if kind in ("text", "output_text") and content.get("text") is None:
            return ""
        if kind == "refusal":
            return string_at(content, "refusal")
    return json.dumps(content, ensure_ascii=False)


def moment(value: object) -> float | None:
    """Seconds since 1970, from ISO 8601. A time with no zone is taken as UTC: only differences are used."""
    try:
        time = datetime.fromisoformat(value) if isinstance(value, str) else None
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else None
