"""What a section is cut into: parts that fold, made of rows that are found only when asked for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from reviewer.model.item import Section
from reviewer.tui.lines import Line
from reviewer.tui.reading.long_text import lines_of
from reviewer.tui.reading.syntax import Block
from reviewer.tui.reading.words import Change

# A longer line is cut into several rows, so that no row costs more than this to lay out.
PIECE = 2000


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
    """A list that fills itself from an iterator as far as it is read."""

    def __init__(self, source: Iterator[Row]) -> None:
        self._source = source
        self._found: list[Row] = []

    def has(self, index: int) -> bool:
        while index >= len(self._found):
            if (row := next(self._source, None)) is None:
                return False
            self._found.append(row)
        return index >= 0

    def __getitem__(self, index: int) -> Row:
        self.has(index)
        return self._found[index]

    def __len__(self) -> int:
        self._found.extend(self._source)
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
