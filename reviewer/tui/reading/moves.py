"""What the reading keys do to a viewport: jumps, folds and selections."""

from collections.abc import Callable, Sequence

from reviewer.model.record import LineNote
from reviewer.tui.lines import cells
from reviewer.tui.reading.document import Place
from reviewer.tui.reading.rows import Part
from reviewer.tui.reading.search import Hit
from reviewer.tui.reading.viewport import Viewport

_STOPS = ("hunk", "step", "heading")
_LONGEST_QUOTE = 2000


def to_stop(view: Viewport, step: int) -> bool:
    document = view.document
    for place in document.beyond(view.cursor, step):
        if document.row(place).kind in _STOPS or (
            document.parts[place.part].folded and _is_file(view, place)
        ):
            view.go(place, above=int(document.row(place).kind == "hunk"))
            return True
    return False


def _is_file(view: Viewport, place: Place) -> bool:
    return view.document.row(place).kind == "file"


def to_part(view: Viewport, step: int, wanted: Callable[[Part], bool]) -> bool:
    places = [Place(index) for index, part in enumerate(view.document.parts) if wanted(part)]
    ahead = [place for place in places[::step] if (place > view.cursor if step > 0 else place < view.cursor)]
    if ahead:
        view.go(ahead[0], above=0)
    return bool(ahead)


def to_same_file(view: Viewport, leader: Viewport) -> None:
    """Bring one run of a pair to the file that the other is at, if it touched that file too."""
    there = leader.document.parts[leader.cursor.part]
    for index, part in enumerate(view.document.parts):
        if part.noun == there.noun == "file" and part.title()[0] == there.title()[0]:
            view.go(Place(index), above=0)


def position(view: Viewport) -> Hit:
    if view.landed and view.landed[0] == view.cursor:
        return view.landed[1]
    source, row = view.document.parts[view.cursor.part].source, view.document.row(view.cursor)
    return Hit(view.document.sources.index(source), row.line, row.start if row.start > 1 else 0)


def to_hit(view: Viewport, hit: Hit) -> None:
    source = view.document.sources[hit.source]
    place = view.document.locate(source, hit.line, hit.column)
    view.reset()
    row = view.document.row(place)
    if view.look.pan is None:
        share = max(hit.column - row.start, 0) / max(row.end - row.start, 1) if row.label is None else 0
        wraps = len(view.lines(place))
        place = place._replace(wrap=min(int(share * wraps), wraps - 1))
    else:
        column = cells(source.lines[hit.line][row.start : hit.column])
        view.restyle(view.look._replace(pan=max(column - view.look.width // 4, 0)), view.height)
    view.go(place, above=view.height // 3)
    view.landed = (place, hit)


def fold(view: Viewport) -> bool:
    """Fold or unfold the part at the cursor, or else the first in sight that can be."""
    parts = view.document.parts
    in_sight = [view.cursor.part, *(place.part for place in view.shown if place > view.cursor)]
    index = next((index for index in in_sight if parts[index].brief), None)
    if index is not None:
        parts[index].folded = not parts[index].folded
        view.cursor, view.anchor = Place(index), None
        view.top = min(view.top, view.cursor)
        view.reset()
    return index is not None


def fold_all(view: Viewport) -> bool:
    parts = [part for part in view.document.parts if part.brief]
    folded = not any(part.folded for part in parts)
    for part in parts:
        part.folded = folded
    if parts:
        view.top = view.cursor = Place(view.cursor.part)
        view.anchor = None
        view.reset()
        view.go(view.cursor)
    return bool(parts)


def rearrange(view: Viewport, split: bool) -> None:
    """Side by side or not, keeping the line at the cursor and what is folded."""
    document = view.document
    was, at_start, folds = position(view), view.cursor == Place(), [part.folded for part in document.parts]
    document.arrange(split)
    for part, folded in zip(document.parts, folds, strict=True):
        part.folded = folded
    view.top = view.cursor = Place()
    view.anchor = view.landed = None
    view.reset()
    if not at_start and was.line >= 0:
        to_hit(view, was)


def note_at(view: Viewport, notes: Sequence[LineNote]) -> LineNote | None:
    """The note on the selection or on the line at the cursor: one of `notes`, or a new one without words."""
    document = view.document
    first, last = sorted((view.anchor or view.cursor, view.cursor))
    source = document.parts[first.part].source
    if document.parts[last.part].source is not source:
        return None
    start, end = document.row(first), document.row(last)
    lines = [*start.lines, *end.lines] if view.anchor else [start.lines[-1]]
    if min(lines) < 0:
        return None
    low, high = min(lines), max(lines)
    high = len(source.lines) - 1 if end.kind == "facts" else high
    quote = "\n".join(source.lines[low : high + 1])[start.start if start.start > 1 else 0 :][:_LONGEST_QUOTE]
    new = LineNote(source.section.title, source.section.side, low + 1, high + 1, quote, "")
    for note in notes:
        within = note[:2] == new[:2] and note.first <= new.first <= note.last
        if note[:4] == new[:4] or (within and not view.anchor):
            return note
    return new
