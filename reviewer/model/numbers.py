"""Numbers as the terminal and the report write them."""

import math
from collections.abc import Callable, Collection

NONE = "–"


def whole(number: int) -> str:
    return f"{number:,}"


def decimal(value: float | None, digits: int = 2, sign: str = "") -> str:
    return NONE if value is None else f"{value:{sign}z,.{digits}f}".replace("-", "−")


def interval(ends: tuple[float, float] | None) -> str:
    return " to ".join(map(decimal, ends)) if ends else NONE


def spread(values: Collection[float], shown: Callable[[float], str] = str) -> str:
    """'2 to 5', from the least to the greatest, or '2' where those read the same."""
    return " to ".join(dict.fromkeys(map(shown, (min(values), max(values)))))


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
