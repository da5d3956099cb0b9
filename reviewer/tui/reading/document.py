"""One or more sections read as a whole, and how to find a place in them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from reviewer.model.item import Section
from reviewer.tui.reading.diff import diff_parts
from reviewer.tui.reading.prose import code_rows, prose_rows
from reviewer.tui.reading.rows import Part, Row, Source
from reviewer.tui.reading.steps import step_parts

# Side by side, rows run a little out of the order of their lines.
_DISORDER = 400


class Place(NamedTuple):
    part: int = 0
    row: int = 0
    wrap: int = 0  # which of the screen lines that the row wraps to


class Document:
    def __init__(self, sections: Sequence[Section]) -> None:
        self.sources = [Source(section) for section in sections]
        self.arrange(split=False)

    def arrange(self, split: bool) -> None:
        self.split = split
        self.parts: list[Part] = []
        for source in self.sources:
            self.parts += _parts(source, split, last=source is self.sources[-1])

    def has(self, kind: str) -> bool:
        return any(source.section.kind == kind for source in self.sources)

    def row(self, place: Place) -> Row:
        return self.parts[place.part].rows[place.row]

    def after(self, place: Place) -> Place | None:
        if self.parts[place.part].rows.has(place.row + 1):
            return Place(place.part, place.row + 1)
        return Place(place.part + 1) if place.part + 1 < len(self.parts) else None

    def before(self, place: Place) -> Place | None:
        if place.row:
            return Place(place.part, place.row - 1)
        return self.end_of(place.part - 1) if place.part else None

    def end_of(self, part: int) -> Place:
        return Place(part, len(self.parts[part].rows) - 1)

    def beyond(self, place: Place, step: int) -> Iterator[Place]:
        """The rows after a place, or those before it, nearest first."""
        move = self.after if step > 0 else self.before
        following = move(place)
        while following is not None:
            yield following
            following = move(following)

    def first_part(self, source: Source) -> int:
        return next(index for index, part in enumerate(self.parts) if part.source is source)

    def part_at(self, source: Source, line: int) -> int:
        holding = (i for i, part in enumerate(self.parts) if part.source is source and line < part.end)
        return next(holding, len(self.parts) - 1)

    def locate(self, source: Source, line: int, column: int = 0) -> Place:
        """The row that shows this character, unfolded. For a line that no row shows, the one before."""
        index = self.part_at(source, max(line, 0))
        part = self.parts[index]
        part.folded = False
        nearest = at = 0
        while part.rows.has(at) and part.rows[at].line <= line + _DISORDER:
            row = part.rows[at]
            for half in filter(None, (row, row.beside)):
                if half.line == line and half.kind != "gap" and (half.label or column < max(half.end, 1)):
                    return Place(index, at)
            nearest = at if row.line <= line else nearest
            at += 1
        return Place(index, nearest)

    def share_before(self, place: Place) -> float:
        """How far through the whole a row begins, from 0 to 1."""
        source, row = self.parts[place.part].source, self.row(place)
        earlier = sum(len(each.lines) for each in self.sources[: self.sources.index(source)])
        within = row.start / (len(source.lines[row.line]) or 1)
        return (earlier + max(row.line, 0) + within) / sum(len(each.lines) for each in self.sources)


def _parts(source: Source, split: bool, last: bool) -> list[Part]:
    kind, size = source.section.kind, len(source.lines)
    if not source.section.text:
        parts = [
            Part(source, 0, size, lambda: iter([Row("blank", -1, label=[("  Nothing here.", "muted")])]))
        ]
    elif kind == "diff":
        parts = diff_parts(source, split)
    elif kind == "steps":
        parts = step_parts(source)
    elif kind == "facts" and not last:
        parts = [Part(source, 0, size, lambda: iter([Row("facts", 0, label=[])]))]
    elif kind == "facts":
        parts = [Part(source, 0, size, partial(code_rows, source.lines, 0, size, "", "fact"))]
    else:
        parts = [Part(source, 0, size, partial(prose_rows, source.lines, 0, size))]
    if not last:
        parts.append(Part(source, size, size, lambda: iter([Row("rule", size - 1, label=[])])))
    return parts
