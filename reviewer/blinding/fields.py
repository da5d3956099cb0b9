"""The fields of a run that --show can add to an item."""

from collections.abc import Iterator, Mapping
from typing import Any

from reviewer.model.hashing import canonical
from reviewer.model.run import Run

IDENTITY = ("id", "system", "harness", "model", "source", "format")
_MEASURES = ("status", "attempt", "cost_usd", "seconds")
_DEPTH = 4


def field_text(run: Run, name: str) -> str:
    """A field by its name or dotted path, or "" where the run has none."""
    value = _look_up(run.fields, name)
    if value is None and name in (*IDENTITY, *_MEASURES, "task"):
        value = getattr(run, name)
    if value is None:
        return ""
    try:
        return canonical(value) if isinstance(value, Mapping | list | bool) else str(value).strip()
    except (TypeError, ValueError):
        return str(value)


def all_fields(run: Run) -> Iterator[tuple[str, object]]:
    """Every name that `field_text` knows for this run, but for its identity."""
    for name in _MEASURES:
        if (value := getattr(run, name)) is not None:
            yield name, value
    yield from _nested(run.fields, "", _DEPTH)


def _nested(fields: Mapping[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, object]]:
    for name, value in fields.items():
        if value is not None and value != "":
            yield f"{prefix}{name}", value
            if depth and isinstance(value, dict):
                yield from _nested(value, f"{prefix}{name}.", depth - 1)


def _look_up(fields: Mapping[str, Any], name: str) -> object:
    if name in fields:
        return fields[name]
    first, _, rest = name.partition(".")
    inner = fields.get(first)
    return _look_up(inner, rest) if rest and isinstance(inner, Mapping) else None
