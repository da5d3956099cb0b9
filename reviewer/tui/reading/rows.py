"""What a section is cut into: parts that fold, made of rows that are found only when asked for."""

from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from reviewer.model.item import Section
from reviewer.tui.lines import Line
from reviewer.tui.reading.long_text import lines_of
from reviewer.tui.reading.syntax import Block
from reviewer.tui.reading.words import Change

# A longer line is cut into several rows, so that no row costs more than this to lay out.
PIECE = 2000
_NUMBERS = 5  # in a row


class Source:
    def __init__(self, section: Section) -> None:
        self.section = section
        self.lines = lines_of(section.text)


class Row(NamedTuple):
    kind: str
    line: int  # of the source, from 0
    start: int = 0  # the characters of that line which this row holds
    end: int = 0
    block: Block | None = None  # the stretch of code that it is coloured with
    old: int = 0  # its numbers in a diff
    new: int = 0
    change: Change | None = None  # the run of removed and added lines that it belongs to
    beside: "Row | None" = None  # the right half, side by side
    label: Line | None = None  # drawn instead of the source's text
    aside: Line | None = None  # drawn at the right edge
    link: int = -1  # the part of its section that it leads to

    @property
    def lines(self) -> tuple[int, ...]:
        return (self.line, self.beside.line) if self.beside else (self.line,)


def pieces(row: Row, text: str) -> Iterator[Row]:
    """The row, or several where its line is very long."""
    start = row.start
    while len(text) - start > PIECE:
        end = text.rfind(" ", start + PIECE // 2, start + PIECE) + 1 or start + PIECE
        yield row._replace(start=start, end=end)
        start = end
    yield row if (start, len(text)) == (row.start, row.end) else row._replace(start=start, end=len(text))


class Rows:
    """A list that fills itself from an iterator as far as it is read.

    It may hold 100,000 rows, so their numbers are packed, and neighbours share the rest where they can.
    """

    def __init__(self, source: Iterator[Row]) -> None:
        self._source = source
        self._numbers = array("i")
        self._found: list[tuple[Any, ...]] = []

    def has(self, index: int) -> bool:
        if index >= len(self._found):
            self._keep(islice(self._source, index + 1 - len(self._found)))
        return 0 <= index < len(self._found)

    def _keep(self, rows: Iterator[Row]) -> None:
        last: tuple[Any, ...] = ()
        for kind, line, start, end, block, old, new, change, beside, label, aside, link in rows:
            self._numbers.fromlist([line, start, end, old, new])
            is_doubled = beside is not None and kind == "context"  # the same on both sides
            rest = kind, block, change, is_doubled or beside, label, aside, link
            last = last if rest == last else rest
            self._found.append(last)

    def __getitem__(self, index: int) -> Row:
        self.has(index)
        kind, block, change, beside, *drawn = self._found[index]
        at = index % len(self._found) * _NUMBERS
        line, start, end, old, new = self._numbers[at : at + _NUMBERS]
        left = kind, line, start, end, block, old, new, change
        return Row._make((*left, Row(*left) if beside is True else beside, *drawn))

    def __len__(self) -> int:
        self._keep(self._source)
        return len(self._found)


@dataclass(eq=False)
class Part:
    """A file, a step, a step's result or a whole text. It has at least one row."""

    source: Source
    first: int
    end: int
    whole: Callable[[], Iterator[Row]]
    brief: Callable[[], Iterator[Row]] | None = None  # its rows when folded
    folded: bool = False
    noun: str = ""  # "file" or "step", where it is one
    title: Callable[[], Line] = field(default=list)
    failed: bool = False
    digits: int = 0  # in its largest line number

    @cached_property
    def _whole(self) -> Rows:
        return Rows(self.whole())

    @cached_property
    def _brief(self) -> Rows:
        return Rows((self.brief or self.whole)())

    @property
    def rows(self) -> Rows:
        return self._brief if self.folded else self._whole
