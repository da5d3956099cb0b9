"""What a report is made of. Every string is plain text: the renderers mask and escape all of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, NamedTuple

from reviewer.model.text import count

MOST_ROWS = 60


class Mark(NamedTuple):
    """A value and its interval. Shapes differ, so that colour is never the only signal."""

    value: float | None
    ci: tuple[float, float] | None = None
    shape: Literal["diamond", "filled", "hollow"] = "diamond"


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    line: float | None = None  # the value that the marks are read against

    def share(self, value: float) -> float:
        """How far along the axis, from 0 to 1."""
        return min(1.0, max(0.0, (value - self.low) / (self.high - self.low or 1)))


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]  # the first names the row; a newline is where a cell may break
    mark: Mark | None = None
    # `aside`: the row above, counted another way. `strong`: a total, or the row to look at.
    style: Literal["", "aside", "strong"] = ""
    shades: Sequence[float | None] = ()  # from 0 to 1, for each cell after the first


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    axis: Axis | None = None  # with one, each row's mark is drawn after its name
    words: int = 1  # how many columns hold words and not figures


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["", "note", "warning", "quote"] = ""


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class Checks:
    lines: Sequence[tuple[bool, str, str]]  # whether it holds, what is so, and a tag


@dataclass(frozen=True)
class Terms:
    entries: Sequence[tuple[str, str]]
    hashes: bool = False


@dataclass(frozen=True)
class Verbatim:
    text: str


@dataclass(frozen=True)
class Fold:
    """Closed on a screen until it is wanted; open in print and in Markdown."""

    title: str
    remark: str
    blocks: "Sequence[Block]"


Block = Table | Heading | Paragraph | Bullets | Checks | Terms | Verbatim | Fold


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    kind: str
    question: str
    sizes: Sequence[tuple[str, str]]  # a number and its noun
    finding: str
    footer: str
    cautions: Sequence[str]
    sections: Sequence[Section]
    claim_level: str = ""  # none while the study is blind
    permits: str = ""
    levels: Sequence[str] = field(default_factory=tuple)


def table(
    columns: Sequence[str],
    rows: Iterable[Row],
    note: str = "",
    *,
    axis: Axis | None = None,
    words: int = 1,
    most: int = MOST_ROWS,
) -> Table:
    """Cut short after `most` rows, and saying so."""
    rest = iter(rows)
    shown = list(islice(rest, most))
    if left := sum(1 for _ in rest):
        note = f"{count(left, 'more row')} not shown. {note}".rstrip()
    return Table(columns, shown, note, axis, words)
