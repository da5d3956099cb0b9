"""Axes that end on round numbers."""

import math
from collections.abc import Iterable

from reviewer.results.report.blocks import Axis, Mark


def between(low: float, high: float) -> Axis:
    return Axis(low, high, [(value, _tick(value)) for value in (low, (low + high) / 2, high)])


def around_zero(marks: Iterable[Mark | None]) -> Axis:
    """Zero is never at the edge, so that an interval can be seen to miss it."""
    ends = [0.0, *(end for mark in marks if mark for end in (mark.value or 0.0, *(mark.ci or ())))]
    reach = max(map(abs, ends)) or 1.0
    unit = 10.0 ** math.floor(math.log10(reach / 5))
    step = next(size * unit for size in (1, 2, 2.5, 5, 10) if size * unit >= reach / 5)
    low, high = min(-1, math.floor(min(ends) / step)) * step, max(1, math.ceil(max(ends) / step)) * step
    return Axis(low, high, [(low, _tick(low)), (0.0, "0"), (high, "+" + _tick(high))], 0.0)


def _tick(value: float) -> str:
    return f"{value:,g}".replace("-", "−")
