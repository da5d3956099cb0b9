"""An item's sections as blocks of styled lines for the templates, a limited number at a time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from reviewer.model.item import Item, Section, Stage
from reviewer.model.record import LineNote
from reviewer.reading.document import Document
from reviewer.reading.layout import spans_of
from reviewer.reading.lines import Line, styled
from reviewer.reading.rows import Chunk, Row
from reviewer.reading.tabs import Tab, tabs_of
from reviewer.review.work import main_sections

# Rows sent with the page, and with each later request. The rest follow as they are scrolled towards.
FIRST_ROWS = 300
MORE_ROWS = 1_500
_FOLDED_ROWS = 40

Notes = Sequence[tuple[str, LineNote]]  # each with the letter of its author


class ShownRow(NamedTuple):
    kind: str
    pieces: Line
    line: int = 0  # of the section, from 1. 0 for a row that is not one of its lines
    old: int = 0
    new: int = 0
    image: str = ""
    notes: Notes = ()


class ShownChunk(NamedTuple):
    """A file, a step, a step's result, or a whole text."""

    chunk: int
    heading: ShownRow | None
    preview: list[ShownRow]  # what shows while it is folded. Empty if it starts open
    rows: list[ShownRow]
    more: int  # the first row that is left for later, or 0
    path: str  # of a changed file
    margin: int


class Part(NamedTuple):
    """Some of a section."""

    section: Section
    query: Mapping[str, int | str]  # names the section in an address
    blocks: list[ShownChunk]
    more: int  # the first chunk that is left for later, or 0
    must_be_seen: bool = False


class Pane(NamedTuple):
    tab: Tab
    columns: list[list[Part]]  # two for a pair


def panes_of(item: Item, stage: Stage, first_look: bool, notes: Notes = ()) -> list[Pane]:
    """The task, then what this stage asks about, then the rest."""
    main = main_sections(item, stage) if first_look else []

    def part(section: Section) -> Part:
        # A run of a pair that lacks a section gets an empty one, which no address needs to name.
        query = {"section": item.sections.index(section)} if section in item.sections else {}
        found = part_of(Document([section]), query, FIRST_ROWS, notes=notes)
        return found._replace(must_be_seen=section in main)

    tabs = sorted(
        tabs_of(item.sections),
        key=lambda tab: (tab.main.kind != "task", not (tab.main.is_work and tab.main.stage == stage)),
    )
    return [Pane(tab, [list(map(part, column)) for column in tab.columns]) for tab in tabs]


def part_of(
    document: Document, query: Mapping[str, int | str], most: int, first: int = 0, notes: Notes = ()
) -> Part:
    """The chunks from `first` on, as far as `most` rows go."""
    blocks: list[ShownChunk] = []
    for index in range(first, len(document.chunks)):
        if most <= 0:
            return Part(document.sources[0].section, query, blocks, index)
        blocks.append(shown_chunk(document, index, most, notes=notes))
        most -= len(blocks[-1].rows) + len(blocks[-1].preview) + 1
    return Part(document.sources[0].section, query, blocks, 0)


def shown_chunk(
    document: Document, index: int, most: int, first_row: int = 0, notes: Notes = ()
) -> ShownChunk:
    chunk, section = document.chunks[index], document.sources[0].section
    notes = [
        (letter, note) for letter, note in notes if (note.section, note.side) == (section.title, section.side)
    ]
    marked = [*chunk.source.images, *(note.last - 1 for _, note in notes)]
    is_folded = chunk.folded and not first_row and not any(chunk.first <= line < chunk.end for line in marked)
    # A step or a file comes whole if it is short, even where that passes the limit by a little.
    most = _FOLDED_ROWS if is_folded else max(most, _FOLDED_ROWS)
    rows = list(islice(chunk.all_rows(), first_row, first_row + most + 1))
    more = first_row + most if len(rows) > most else 0
    shown = list(_shown(chunk, rows[:most], notes))
    heading = shown.pop(0) if shown and shown[0].kind in ("file", "step", "result") else None
    preview = list(_shown(chunk, list(chunk.folded_rows()), ())) if is_folded and chunk.folded_rows else []
    return ShownChunk(index, heading, preview[bool(heading) :], shown, more, chunk.path(), chunk.margin)


def _shown(chunk: Chunk, rows: Sequence[Row], notes: Notes) -> Iterator[ShownRow]:
    source = chunk.source
    for row in rows:
        if row.kind == "blank" and not row.label:
            continue
        if row.label is not None:
            pieces = [piece for text, style in row.label for piece in styled(text, (), style)]
            pieces += [("  ", ""), *row.aside] if row.aside else []
        else:
            if row.block and row.block.spans is None:
                row.block.colour()
            text = row.text(source)
            pieces = styled(text, spans_of(row, text), tab=8 if row.kind in ("output", "failure") else 4)
        line = row.line + 1 if row.kind not in ("surrounding", "fold", "warning", "skipped") else 0
        is_whole = row.label is not None or row.end == len(source.lines[row.line])
        own = [each for each in notes if each[1].last == line and is_whole]
        new = line if row.kind == "numbered" else row.new
        yield ShownRow(row.kind, pieces, line, row.old, new, source.images.get(line - 1, ""), own)
