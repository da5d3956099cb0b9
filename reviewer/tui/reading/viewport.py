"""A window on a document, with a cursor. It moves by screen lines, and never counts them all."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from reviewer.model.record import LineNote
from reviewer.tui.lines import Line, pad, paragraph, tinted
from reviewer.tui.reading.document import Document, Place
from reviewer.tui.reading.rows import Part, Row, Source
from reviewer.tui.reading.search import Hit
from reviewer.tui.reading.syntax import Highlighter
from reviewer.tui.reading.typeset import Look, typeset

_CONTEXT = 3  # lines kept in sight around the cursor
_ROWS_KEPT = 600


class Remark(NamedTuple):
    """A line note, and what to call its author."""

    author: str
    note: LineNote


class _Set(NamedTuple):
    lines: list[Line]
    coloured: tuple[bool, ...]


class Viewport:
    def __init__(self, document: Document, highlighter: Highlighter) -> None:
        self.document, self._highlighter = document, highlighter
        self.look, self.height = Look(78), 20
        self.top = self.cursor = Place()
        self.anchor: Place | None = None  # where a selection began
        self.landed: tuple[Place, Hit] | None = None  # the last jump, to the very character
        self.remarks: list[tuple[Source, Remark]] = []
        self._set: dict[tuple[int, int], _Set] = {}

    def restyle(self, look: Look, height: int) -> None:
        if (look, height) != (self.look, self.height):
            self.look, self.height = look, height
            self.reset()

    def annotate(self, remarks: Sequence[Remark]) -> None:
        placed = [
            (source, remark)
            for remark in remarks
            for source in self.document.sources
            if (source.section.title, source.section.side) == (remark.note.section, remark.note.side)
        ]
        if placed != self.remarks:
            self.remarks = placed
            for source, remark in placed:
                part = self.document.parts[self.document.part_at(source, remark.note.last - 1)]
                part.folded = False
            self.reset()

    def reset(self) -> None:
        """Lay rows out afresh, after anything that changes how many lines they take."""
        self._set.clear()
        self.top, self.cursor = self._valid(self.top), self._valid(self.cursor)
        self.anchor = self.anchor and self._valid(self.anchor)
        self._put_top(self.top)
        if self.cursor not in self.shown:
            self._follow(1 if self.cursor > self.top else -1)

    def _valid(self, place: Place) -> Place:
        if not self.document.parts[place.part].rows.has(place.row):
            return self.document.end_of(place.part)
        return place._replace(wrap=min(place.wrap, len(self.lines(place)) - 1)) if place.wrap else place

    def lines(self, place: Place) -> list[Line]:
        part, row = self.document.parts[place.part], self.document.row(place)
        coloured = self._ask_for_colour(row)
        known = self._set.get(place[:2])
        if known is None or known.coloured != coloured:
            if len(self._set) > _ROWS_KEPT:
                self._set.clear()
            known = self._set[place[:2]] = _Set(self._with_remarks(place, part, row), coloured)
        return known.lines

    def _ask_for_colour(self, row: Row) -> tuple[bool, ...]:
        blocks = [half.block for half in (row, row.beside) if half and half.block]
        for block in blocks:
            self._highlighter.ask(block)
        return tuple(block.spans is not None for block in blocks)

    def _with_remarks(self, place: Place, part: Part, row: Row) -> list[Line]:
        here = [
            remark
            for source, remark in self.remarks
            if source is part.source
            and any(remark.note.first <= n + 1 <= remark.note.last for n in row.lines)
        ]
        margin = ("┃", "note") if here else (" ", "")
        lines = [[margin, *line] for line in typeset(part, row, self.look)]
        for author, note in here:
            later = map(self.document.row, islice(self.document.beyond(place, 1), 1))
            goes_on = part.rows.has(place.row + 1) and any(
                note.first <= n + 1 <= note.last for each in later for n in each.lines
            )
            if not goes_on:
                lead = [("┗━ ", "note"), (f"{author}: ", "strong note")]
                lines += paragraph(note.text, self.look.width + 1, "note", lead)
        return lines

    def _walk(self, place: Place, step: int) -> Iterator[Place]:
        """The screen lines from this one on, or from this one back."""
        size = len(self.lines(place))
        wraps = range(place.wrap, size) if step > 0 else range(place.wrap, -1, -1)
        yield from (place._replace(wrap=wrap) for wrap in wraps)
        for row in self.document.beyond(place, step):
            yield from (Place(row.part, row.row, wrap) for wrap in range(len(self.lines(row)))[::step])

    def _moved(self, place: Place, lines: int) -> Place:
        *_, reached = islice(self._walk(place, 1 if lines > 0 else -1), abs(lines) + 1)
        return reached

    @property
    def shown(self) -> list[Place]:
        return list(islice(self._walk(self.top, 1), self.height))

    def _put_top(self, top: Place) -> None:
        self.top = top
        if (spare := self.height - len(self.shown)) > 0:
            self.top = self._moved(top, -spare)

    def _follow(self, step: int) -> None:
        """Keep the cursor in sight, and a few lines beyond it in the direction it is going."""
        ahead = self._moved(self.cursor, step * min(_CONTEXT, (self.height - 1) // 2))
        self.top = max(self.top, self._moved(ahead, 1 - self.height)) if step > 0 else min(self.top, ahead)

    def move(self, step: int) -> None:
        self.cursor = self._moved(self.cursor, step)
        self._follow(step)

    def scroll(self, lines: int) -> None:
        """Move the window, and the cursor with it. At either end the cursor goes on alone."""
        before = self.top
        self._put_top(self._moved(self.top, lines))
        window = self.shown
        cursor = self._moved(self.cursor, lines) if self.top == before or self.anchor else self.cursor
        self.cursor = max(window[0], min(cursor, window[-1]))

    def go(self, place: Place, above: int = _CONTEXT) -> None:
        """Jump, leaving a few lines in sight above."""
        self.cursor = place
        self._put_top(self._moved(place, -min(above, self.height // 3)))

    def go_to_end(self) -> None:
        last = self.document.end_of(len(self.document.parts) - 1)
        self.go(last._replace(wrap=len(self.lines(last)) - 1))

    def draw(self, with_cursor: bool) -> list[Line]:
        shown = self.shown
        first, last = sorted((self.anchor or self.cursor, self.cursor))
        lines = []
        for place in shown:
            line = self.lines(place)[place.wrap]
            if self.anchor and first[:2] <= place[:2] <= last[:2]:
                line = tinted(pad(line, self.look.width + 1), "selected")
            if with_cursor and place == self.cursor:
                line = [("▌" + line[0][0][1:], "accent"), *line[1:]]
            lines.append(line)
        for place in islice(self.document.beyond(shown[-1], 1), self.height):
            self._ask_for_colour(self.document.row(place))
        return lines

    def read_ahead(self) -> None:
        """Lay out the next page, so that turning to it costs less."""
        self._moved(self.top, 2 * self.height)

    def extent(self) -> tuple[float, float] | None:
        """The share of the document above the window, and above its end. None if all is in view."""
        *_, last = self.shown
        following = self._moved(last, 1)
        if following == last:
            return None if self.top == Place() else (self.document.share_before(self.top), 1.0)
        return self.document.share_before(self.top), min(self.document.share_before(following), 0.99)
