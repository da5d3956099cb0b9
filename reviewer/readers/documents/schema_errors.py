"""A schema's complaint, in words for the person who typed the file."""

from typing import TYPE_CHECKING, Any

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.text import count, listed

if TYPE_CHECKING:
    from jsonschema import ValidationError

_TYPES = {
    "object": "keys and values",
    "array": "a list",
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "null": "nothing",
}
_BOUNDS = {
    "minimum": "at least",
    "maximum": "at most",
    "exclusiveMinimum": "more than",
    "exclusiveMaximum": "less than",
}
_LENGTHS = {
    "minItems": ("few", "at least", "entry", "entries"),
    "maxItems": ("many", "at most", "entry", "entries"),
    "minLength": ("few", "at least", "character", "characters"),
    "maxLength": ("many", "at most", "character", "characters"),
}
_LONGEST_QUOTE = 60


def explain(error: "ValidationError") -> tuple[list[str | int], ReviewerError]:
    """The path to the fault, and an error that has yet to be placed."""
    path = list(error.absolute_path)
    schema: Any = error.schema
    given: Any = error.instance
    if error.validator != "additionalProperties":
        return path, ReviewerError(*_cause_and_cure(error))
    known = schema.get("properties", {})
    key = next(key for key in given if key not in known)
    hint = did_you_mean(key, known)
    if not hint and " " in key:
        hint = "If it belongs to the text before it, put that text in quotes. "
    return [*path, key], ReviewerError(
        f"{_quoted(key)} is not a known key", f"{hint}Keys here: {listed(known, 20)}."
    )


def _cause_and_cure(error: "ValidationError") -> tuple[str, str]:
    rule = str(error.validator)
    wanted: Any = error.validator_value
    given: Any = error.instance
    if rule == "required":
        missing = [f'"{key}"' for key in wanted if key not in given]
        one = len(missing) == 1
        return f"{listed(missing)} {'is' if one else 'are'} missing", f"Add {'it' if one else 'them'}."
    if rule == "type":
        types = " or ".join(_TYPES[name] for name in ([wanted] if isinstance(wanted, str) else wanted))
        return f"{_quoted(given)} does not fit here", f"Give {types}."
    if rule in ("enum", "const"):
        words = [str(word) for word in (wanted if rule == "enum" else [wanted])]
        cure = f"{did_you_mean(str(given), words)}It takes one of: {', '.join(words)}."
        return f"{_quoted(given)} is not allowed here", cure
    if rule in _BOUNDS:
        return f"{given} is out of range", f"It must be {_BOUNDS[rule]} {wanted}."
    if rule in _LENGTHS:
        amount, bound, noun, plural = _LENGTHS[rule]
        cause = f"it has too {amount} {plural}" if given else "it is empty"
        return cause, f"Give {bound} {count(wanted, noun, plural)}."
    if rule in ("format", "pattern"):
        return f"{_quoted(given)} is not in the right form", f"It must match {wanted}."
    return error.message[: 3 * _LONGEST_QUOTE], "Correct it and try again."


def _quoted(value: object) -> str:
    if isinstance(value, dict | list):
        return "a list" if isinstance(value, list) else "a set of keys and values"
    if value is None:
        return "an empty value"
    text = str(value)
    return f'"{text[:_LONGEST_QUOTE]}…"' if len(text) > _LONGEST_QUOTE else f'"{text}"'
