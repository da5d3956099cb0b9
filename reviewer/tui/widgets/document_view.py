"""One document in a frame: a window of its lines, with a cursor, a selection and a scroll bar."""

from dataclasses import dataclass

from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.selection import Selection
from textual.strip import Strip

from reviewer.reading.layout import ViewOptions
from reviewer.reading.lines import Line, pad, plain, shorten_start, with_style
from reviewer.reading.viewport import Viewport
from reviewer.tui.widgets.lines_view import LinesView

_ROOM_TO_SPLIT = 138
_WHEEL = 3


class DocumentView(LinesView):
    ALLOW_SELECT = True

    @dataclass
    class Painted(Message):
        """The viewport is about to reach the terminal, with no dialog over it."""

        viewport: Viewport

    @dataclass
    class Pointed(Message):
        """The mouse has put the cursor on a line, by a click or by selecting."""

        viewport: Viewport
        is_click: bool

    @dataclass
    class TabClicked(Message):
        index: int
        side: int

    def __init__(self, id: str) -> None:
        super().__init__(id, "panel")
        self.viewport: Viewport | None = None
        self.title: Line = []
        self.options = ViewOptions(0)  # its width is ignored
        self.split: bool | None = None  # None: where there is room
        self.has_cursor = False
        self._is_dragged = self._is_painting = False

    def configure(self, viewport: Viewport, width: int, height: int) -> None:
        """Fit a viewport to this pane. One cell is for the cursor, and one for the scroll bar."""
        pan = None if self.options.pan is None else viewport.options.pan or 0
        split = viewport.document.has("diff") and (
            width >= _ROOM_TO_SPLIT if self.split is None else self.split
        )
        viewport.configure(self.options._replace(width=max(width - 2, 12), pan=pan), max(height, 1), split)

    def draw(self, width: int, height: int) -> list[Line]:
        if (viewport := self.viewport) is None:
            return []
        self.configure(viewport, width, height)
        first, last = sorted((viewport.anchor or viewport.cursor, viewport.cursor))
        extent, dragged, lines = viewport.extent(), self.text_selection, []
        thumb = _thumb(extent, height)
        for y, place in enumerate(viewport.shown):
            line = viewport.lines(place)[place.wrap]
            if dragged and (span := dragged.get_span(y)):
                line = [
                    (text, f"{style} selected" if is_in else style) for text, style, is_in in _cut(line, span)
                ]
            elif viewport.anchor and not dragged and first[:2] <= place[:2] <= last[:2]:
                line = with_style(pad(line, width - 1), "selected")
            if self.has_cursor and place == viewport.cursor:
                line = [("▌" + line[0][0][1:], "accent decoration"), *line[1:]]
            if y in thumb:
                line = [*pad(line, width - 1, "decoration"), ("▐", "border decoration")]
            lines.append(line)
        self.set_labels(self.title, _position_label(viewport, extent, width))
        return lines

    def render_lines(self, crop: Region) -> list[Strip]:
        self._is_painting = True
        strips = super().render_lines(crop)
        self._is_painting = False
        if self.viewport and self.size and self.screen.is_active:
            self.post_message(self.Painted(self.viewport))
        return strips

    def render_line(self, y: int) -> Strip:
        # Textual selects by offsets, which cost more than the rest of a frame. It asks for them by line.
        strip = super().render_line(y)
        return strip if self._is_painting else strip.apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        """The text as it was written, without line numbers, or the breaks that wrapping made."""
        text = ""
        for y, place in enumerate(self.viewport.shown if self.viewport else ()):
            if self.viewport and (span := selection.get_span(y)):
                pieces = _cut(self.viewport.lines(place)[place.wrap], span)
                text += "\n" if text and not place.wrap else ""
                text += "".join(
                    piece for piece, style, is_in in pieces if is_in and "decoration" not in style
                )
        return text, "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        if self.viewport and selection:
            places = [place for y, place in enumerate(self.viewport.shown) if selection.get_span(y)]
            if places:
                self.viewport.anchor, self.viewport.cursor = places[0], places[-1]
                self.post_message(self.Pointed(self.viewport, is_click=False))
        elif self.viewport and self._is_dragged:
            self.viewport.anchor = None
        self._is_dragged = selection is not None
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if self.viewport and offset and not self.text_selection and offset.y < len(self.viewport.shown):
            self.viewport.cursor, self.viewport.anchor = self.viewport.shown[offset.y], None
            self.post_message(self.Pointed(self.viewport, is_click=True))

    def action_section(self, index: int, side: int) -> None:
        self.post_message(self.TabClicked(index, side))

    def on_mouse_scroll_down(self) -> None:
        self._wheel(_WHEEL)

    def on_mouse_scroll_up(self) -> None:
        self._wheel(-_WHEEL)

    def _wheel(self, lines: int) -> None:
        if self.viewport:
            self.screen.clear_selection()
            self.viewport.scroll(lines)
            self.redraw()


def _cut(line: Line, span: tuple[int, int]) -> list[tuple[str, str, bool]]:
    """A line's pieces, cut where a selection starts and ends, and whether each is inside it."""
    start, end = span[0], len(plain(line)) if span[1] < 0 else span[1]
    pieces, at = [], 0
    for text, style in line:
        left, right = max(start - at, 0), max(end - at, 0)
        pieces += [(text[:left], style, False), (text[left:right], style, True), (text[right:], style, False)]
        at += len(text)
    return [piece for piece in pieces if piece[0]]


def _thumb(extent: tuple[float, float] | None, rows: int) -> range:
    if extent is None:
        return range(0)
    size = min(max(round((extent[1] - extent[0]) * rows), 1), rows - 1)
    start = rows - size if extent[1] >= 1 else min(int(extent[0] * rows), rows - size - 1)
    return range(start, start + size)


def _position_label(viewport: Viewport, extent: tuple[float, float] | None, width: int) -> Line:
    chunks, cursor = viewport.document.chunks, viewport.cursor
    named = [index for index, chunk in enumerate(chunks) if chunk.noun]
    reached = sum(index <= cursor.chunk for index in named)
    words = []
    if named:
        chunk = chunks[named[max(reached, 1) - 1]]
        if chunk.noun == "file" and reached and viewport.top[:2] > (cursor.chunk, 0):
            words.append(plain(shorten_start(chunk.title()[:1], max(width - 34, 2))))
        words.append(f"{chunk.noun} {max(reached, 1):,} of {len(named):,}")
    if extent:
        words.append("end" if extent[1] >= 1 else f"{extent[1]:.0%}")
    failures = sum(chunk.failed for chunk in chunks)
    line = [(f"✗ {failures} failed", "bad @focused.failure(1)"), (" · ", "muted")] if failures else []
    return [*line, (" · ".join(words), "muted")] if words else []
