"""Numbers as the report writes them, and axes that end on round ones."""

import math
from collections.abc import Iterable

from reviewer.results.report.blocks import Axis, Mark

NONE = "–"


def whole(number: int) -> str:
    return f"{number:,}"


def decimal(value: float | None, digits: int = 2, sign: str = "") -> str:
    return NONE if value is None else f"{value:{sign}z,.{digits}f}".replace("-", "−")


def interval(ends: tuple[float, float] | None) -> str:
    return " to ".join(map(decimal, ends)) if ends else NONE


def percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return NONE
    return ">99%" if 0.995 <= share < 1 - 1e-9 else "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def p_value(p: float | None) -> str:
    return NONE if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def dollars(amount: float) -> str:
    return (
        f"${amount:,.2f}"
        if amount >= 0.1 or amount <= 0
        else f"${amount:.{1 - math.floor(math.log10(amount))}f}"
    )


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"


def moment(stamp: str) -> str:
    return f"{stamp[:10]} {stamp[11:16]} UTC" if stamp else NONE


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
