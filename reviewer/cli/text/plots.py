"""Intervals drawn in characters, in tables that fit the terminal."""

import math
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reviewer.cli.printing import table, width_of
from reviewer.model.text import one_line

_NARROWEST, _WIDEST = 11, 41

Interval = tuple[float, float]


@dataclass(frozen=True)
class Point:
    value: float | None
    interval: Interval | None = None
    mark: str = "●"


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]  # each is labelled, and ruled down the rows

    def heading(self, width: int) -> str:
        line = " " * width
        for value, label in self.ticks:
            start = max(0, min(self._place(value, width) - len(label) // 2, width - len(label)))
            if not line[max(0, start - 1) : start + len(label) + 1].strip():
                line = line[:start] + label + line[start + len(label) :]
        return line

    def draw(self, point: Point, width: int) -> str:
        cells = [" "] * width
        if point.interval:
            first, last = (self._place(end, width) for end in point.interval)
            cells[first : last + 1] = "─" * (last - first + 1)
        for value, _ in self.ticks:
            place = self._place(value, width)
            crosses = point.interval and point.interval[0] <= value <= point.interval[1]
            cells[place] = "┼" if crosses else "┊"
        if point.value is not None:
            cells[self._place(point.value, width)] = point.mark
        return "".join(cells)

    def _place(self, value: float, width: int) -> int:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(min(1.0, max(0.0, share)) * (width - 1))


def around_zero(points: Iterable[Point]) -> Axis:
    ends = [0.0, *(end for point in points for end in (point.value or 0.0, *(point.interval or ())))]
    return Axis(min(ends), max(ends), [(0.0, "0")])


def plotted_table(
    header: Sequence[str], rows: Sequence[tuple[Sequence[str], Point | None]], axis: Axis
) -> None:
    """A table with a plot in whatever room is left on the right."""
    columns = zip(header, *(cells for cells, _ in rows), strict=True)
    used = sum(2 + max(width_of(one_line(cell)) for cell in column) for column in columns)
    width = max(_NARROWEST, min(_WIDEST, shutil.get_terminal_size().columns - used - 3))
    drawn = [[*cells, axis.draw(point, width) if point else ""] for cells, point in rows]
    table([*header, axis.heading(width)], drawn, "<".ljust(len(header), ">") + "<")


def shortened(text: str, most: int, front: float = 0.5) -> str:
    """`front` is the share kept from its start: half, as names that are alike tend to differ at one end."""
    text = one_line(text)
    kept = most - 1
    while width_of(text) > most:
        start = math.ceil(kept * front)
        text, kept = f"{text[:start]}…{text[len(text) - kept + start :]}", kept - 1
    return text
