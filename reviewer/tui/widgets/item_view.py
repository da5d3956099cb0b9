"""An item to read: its tabs, one run or a pair's two, and all that the reading keys do."""

import asyncio
import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import ClassVar

from textual import getters, work
from textual.app import ComposeResult
from textual.binding import BindingType

from reviewer.model.item import Item, Section
from reviewer.reading.document import Hit, Place, pattern_for
from reviewer.reading.layout import ViewOptions
from reviewer.reading.lines import Line, width_of
from reviewer.reading.syntax import CodeBlock
from reviewer.reading.tabs import Tab, judged_tab, tabs_of
from reviewer.reading.viewport import Annotation, Viewport
from reviewer.tui import keys
from reviewer.tui.app import ReviewApp, now
from reviewer.tui.screens.dialogs import Picker
from reviewer.tui.widgets.document_view import DocumentView
from reviewer.tui.widgets.inputs import Notice, Prompt
from reviewer.tui.widgets.lines_view import Box

_ROOM_FOR_TWO, _ROOM_BESIDE_THE_TASK = 120, 100
_BESIDE_THE_CODE = 9  # a frame, a cursor, a line number and a scroll bar
_PAN = 16
_WAY = {1: "below", -1: "above"}
# For a frame to leave before a worker starts to compete with it.
HEAD_START = 0.01


class ItemView(Box, can_focus=True):
    """Call `show`, and `redraw` after any change. How the user likes to read lasts from item to item."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.READING]
    app = getters.app(ReviewApp)

    def __init__(self) -> None:
        super().__init__()
        self._task_pane = DocumentView("task")
        self._panes = DocumentView("a"), DocumentView("b")
        self._task_pane.display = self._panes[1].display = False
        self.side_names: Sequence[str] = "AB"
        self.wraps, self.zoomed, self.pinned = True, False, False
        self._split: bool | None = None  # a diff's old and new side by side; None: where there is room
        self._side_by_side: bool | None = None  # the runs of a pair; None: where there is room
        self._prepared: tuple[Item, list[Tab]] | None = None
        self._colouring: list[CodeBlock] = []
        self.show(Item("", "", ""))

    def compose(self) -> ComposeResult:
        yield self._task_pane
        yield Box(*self._panes, id="runs")

    def show(self, item: Item, stage: str = "product", task_first: bool = False, title: str = "") -> None:
        """On what `stage` asks about, or on the task. `title` stands in place of the item's code."""
        prepared, self._prepared = self._prepared, None
        self.item, self._title = item, title or item.code
        self.tabs = prepared[1] if prepared and prepared[0] is item else tabs_of(item.sections)
        self.annotations: Sequence[Annotation] = ()
        self._first_seen: dict[Section, float] = {}
        self.searched, self.side, self.first_painted_at = "", 0, math.inf
        self.at = judged_tab(self.tabs, stage)
        if task_first and not self.pinned and self._task_tab:
            self.at = self.tabs.index(self._task_tab)
        self.await_paint()

    def prepare(self, item: Item, stage: str = "product") -> None:
        """Lay out its first page ahead of `show`. For a worker thread."""
        if not (self._prepared and self._prepared[0] is item):
            tabs = tabs_of(item.sections)
            for viewport in tabs[judged_tab(tabs, stage)].views:
                self._panes[0].configure(viewport, *self._panes[0].drawn_size)
            self._prepared = item, tabs

    def await_paint(self) -> None:
        """There is something new to judge: `painted_at` will say when it reached the terminal."""
        self.painted_at, self._awaited_since = math.inf, now()
        self._panes[0].refresh()

    def bring_up(self, section: Section) -> None:
        for index, tab in enumerate(self.tabs):
            for side, column in enumerate(tab.columns):
                if section in column:
                    self.at, self.side = index, side
        self.await_paint()

    def say(self, text: str) -> None:
        self.post_message(Notice(text))

    # What is in view

    @property
    def tab(self) -> Tab:
        return self.tabs[self.at]

    @property
    def viewport(self) -> Viewport:
        return self.tab.views[self.side % len(self.tab.views)]

    @property
    def seen(self) -> set[Section]:
        """What had been on screen by the time that the key in hand was pressed."""
        return {section for section, at in self._first_seen.items() if at <= self.app.input_time}

    @property
    def is_pair(self) -> bool:
        return any(len(tab.columns) > 1 for tab in self.tabs)

    @property
    def _task_tab(self) -> Tab | None:
        return next((tab for tab in self.tabs if tab.main.kind == "task"), None)

    @property
    def _shows_task(self) -> bool:
        return self.pinned and not self.zoomed and self._task_tab not in (None, self.tab)

    @property
    def _runs_width(self) -> int:
        width = self.size.width or self.app.size.width
        return width * 2 // 3 if self._shows_task and width >= _ROOM_BESIDE_THE_TASK else width

    @property
    def _takes_turns(self) -> bool:
        """Whether a pair's runs show one at a time, as code is unreadable in half of a narrow pane."""
        if len(self.tab.columns) == 1 or self.zoomed:
            return len(self.tab.columns) > 1
        if self._side_by_side is not None:
            return not self._side_by_side
        width = self._runs_width
        return width < _ROOM_FOR_TWO and self.tab.code_width > width // 2 - _BESIDE_THE_CODE

    @property
    def _in_sight(self) -> list[Viewport]:
        return [self.viewport] if self._takes_turns else self.tab.views

    def hints(self) -> list[str]:
        """The actions worth a place in the footer now."""
        wanted = {
            "copy": self.viewport.anchor,
            "zoom": self.zoomed,
            "next_match": self.searched,
            "next_section": len(self.tabs) > 1,
            "other_side": len(self.tab.views) > 1,
            "next_failure": any(chunk.failed for chunk in self.viewport.document.chunks),
        }
        return [action for action, is_shown in wanted.items() if is_shown]

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        self.set_class(self.pinned and self.size.width < _ROOM_BESIDE_THE_TASK, "-narrow")
        in_sight, task = self._in_sight, self._task_tab if self._shows_task else None
        if task:
            # Above the work, a short task takes no more rows than it needs.
            rows = sum(len(line) // 60 + 1 for line in task.main.text[:5000].split("\n")) + 2
            self._task_pane.styles.max_height = rows if self.has_class("-narrow") else None
        self._fill(
            self._task_pane, task.views[self.side % len(task.views)] if task else None, [("Task", "strong")]
        )
        self._fill(self._panes[0], in_sight[0], self._tab_bar())
        second = self._tab_label(self.at, 1) if len(in_sight) > 1 else []
        self._fill(self._panes[1], in_sight[1] if second else None, second)

    def _fill(self, pane: DocumentView, viewport: Viewport | None, title: Line) -> None:
        if pane.display != bool(viewport):
            pane.display = bool(viewport)
        if viewport:
            viewport.annotate(self.annotations)
        if pane.text_selection and pane.viewport is not viewport:
            self.screen.clear_selection()
        pane.viewport, pane.title, pane.split = viewport, title, self._split
        pane.has_cursor = viewport is self.viewport
        image_key = "" if self.app.restricted else self.app.key_for("image")
        pan = None if self.wraps else 0
        pane.options = ViewOptions(0, pan, pattern_for(self.searched), self.app.key_for("fold"), image_key)
        pane.redraw()

    def _tab_bar(self) -> Line:
        labels = []
        for index, tab in enumerate(self.tabs):
            is_open_pair = index == self.at and len(tab.columns) > 1
            sides = [None] if not is_open_pair else [0, 1] if self._takes_turns else [0]
            labels.append([piece for side in sides for piece in self._tab_label(index, side)])
        code, first = [(self._title, "strong"), (" ", "")], 0
        room = self._runs_width // len(self._in_sight)
        while first < self.at and width_of(code) + sum(map(width_of, labels[first : self.at + 1])) > room - 8:
            first += 1
        return [*code, (" …" * bool(first), "muted"), *chain(*labels[first:])][:-1]

    def _tab_label(self, index: int, side: int | None) -> Line:
        tab = self.tabs[index]
        columns = tab.columns if side is None else [tab.columns[side]]
        name = tab.title if side is None else f"{columns[0][-1].title} {self.side_names[side]}"
        sections = {(section.title, section.side) for column in columns for section in column}
        is_noted = any((note.section, note.side) in sections for _, note in self.annotations)
        is_open = index == self.at and side in (None, self.side)
        text = f" {name}{' (identical)' * (side == 1 and tab.identical)}{' ✎' * is_noted} "
        return [(text, f"{'tab' if is_open else 'muted'} @section({index},{side or 0})"), (" ", "")]

    def on_document_view_painted(self, message: DocumentView.Painted) -> None:
        if message.time < self._awaited_since:
            return
        stands_for_both = self.tab.identical and message.viewport in self.tab.views
        for viewport in self.tab.views if stands_for_both else [message.viewport]:
            for source in viewport.document.sources:
                self._first_seen.setdefault(source.section, message.time)
        self.painted_at = min(self.painted_at, message.time)
        self.first_painted_at = min(self.first_painted_at, message.time)
        self.colour([message.viewport, *self.tab.views])

    def on_document_view_pointed(self, message: DocumentView.Pointed) -> None:
        if (viewport := message.viewport) in self.tab.views:
            self.side = self.tab.views.index(viewport) if len(self.tab.views) > 1 else self.side
            if message.is_click and viewport.document.row(viewport.cursor).kind in ("entry", "fold", "file"):
                self.action_fold()
            self.redraw()

    def on_document_view_tab_clicked(self, message: DocumentView.TabClicked) -> None:
        self.at, self.side = message.index % len(self.tabs), message.side
        self.redraw()

    def colour(self, viewports: Iterable[Viewport] = ()) -> None:
        """Give syntax colour to what they show and will show next, and to the item that is prepared."""
        ahead = self._prepared_views()
        blocks = [block for each in dict.fromkeys([*viewports, *ahead]) for block in each.uncoloured()]
        if not set(blocks).issubset(self._colouring):
            self._colouring = blocks
            self._colour(blocks)

    def _prepared_views(self) -> list[Viewport]:
        tabs = self._prepared[1] if self._prepared else []
        return [viewport for tab in tabs if tab.is_laid_out for viewport in tab.views]

    @work(group="colour", exclusive=True, description="colour")
    async def _colour(self, blocks: list[CodeBlock]) -> None:
        def colour() -> None:
            for block in blocks:
                if block.spans is None:
                    block.colour()

        await asyncio.sleep(HEAD_START)
        await asyncio.to_thread(colour)
        self._colouring = []
        self.redraw()
        for viewport in self._prepared_views():
            for place in viewport.shown:
                viewport.lines(place)

    # Sections and pages

    def _need(self, found: object, what: str) -> None:
        if not found:
            self.say(f"No {what}.")

    def action_turn(self, step: int) -> None:
        """To the next tab, or first to the other run where they take turns."""
        if self._takes_turns and self.side + step in (0, 1):
            self.side += step
        else:
            self.at = (self.at + step) % len(self.tabs)
            self.side = int(step < 0) if self._takes_turns else self.side

    def action_other_side(self) -> None:
        self._need(len(self.tab.views) > 1, "second run here")
        self.side = (self.side + 1) % len(self.tab.views)

    def action_move(self, step: int) -> None:
        self.viewport.move(step)

    def action_page(self, pages: float, viewports: Iterable[Viewport] = ()) -> None:
        """Runs that stand side by side turn together."""
        for viewport in viewports or self._in_sight:
            viewport.scroll(int(pages * max(viewport.height - 2, 2)))

    def action_page_down(self) -> None:
        """From the end of the task, reading goes on into the work, and from the end of run A into B."""
        extent = self.viewport.extent()
        at_end = extent is None or extent[1] >= 1
        if at_end and self.tab is self._task_tab:
            self.action_turn(1)
        elif at_end and self._takes_turns and self.side == 0:
            self.action_turn(1)
            self.action_top()
        else:
            self.action_page(1)

    def action_page_up(self) -> None:
        self.action_page(-1)

    def action_top(self) -> None:
        for viewport in self._in_sight:
            viewport.go(Place())

    def action_bottom(self) -> None:
        for viewport in self._in_sight:
            viewport.to_end()

    def action_pin(self) -> None:
        self._need(self._task_tab, "task to pin")
        self.pinned = not self.pinned
        if self.pinned and self.tab is self._task_tab:
            self.action_turn(1)

    def action_page_task(self, pages: int) -> None:
        self._need(self._shows_task, "pinned task in view")
        if self._task_pane.viewport:
            self.action_page(pages, [self._task_pane.viewport])

    # Files, hunks and steps

    def action_stop(self, step: int) -> None:
        self._need(self.viewport.to_stop(step), f"hunk, step or heading {_WAY[step]}")

    def action_failure(self, step: int) -> None:
        self._need(self.viewport.to_chunk(step, lambda chunk: chunk.failed), f"failed step {_WAY[step]}")

    def action_file(self, step: int) -> None:
        found = self.viewport.to_chunk(step, lambda chunk: chunk.noun)
        self._need(found, f"file or step {_WAY[step]}")
        if found:
            self._open_chunk(self.viewport.cursor.chunk)

    def _open_chunk(self, index: int) -> None:
        """The other run of a pair comes to the same file, if it touched that file too."""
        path = self.viewport.document.chunks[index].path()
        for viewport in self.tab.views if path else ():
            paths = [chunk.path() for chunk in viewport.document.chunks]
            if path in paths:
                viewport.go(Place(paths.index(path)), above=0)
        self.viewport.go(Place(index), above=0)

    async def action_outline(self) -> None:
        chunks = self.viewport.document.chunks
        named = [index for index, chunk in enumerate(chunks) if chunk.noun]
        self._need(named, "files or steps in this section")
        if named:
            at = max(bisect_right(named, self.viewport.cursor.chunk) - 1, 0)
            title = f"{chunks[named[0]].noun.capitalize()}s"
            await Picker(title, named, lambda index: chunks[index].title(), at).open(self._open_chunk)

    def action_fold(self) -> None:
        """On an entry in the list of files, go to that file."""
        document, cursor = self.viewport.document, self.viewport.cursor
        if (link := document.row(cursor).link) >= 0:
            self._open_chunk(document.first_chunk(document.chunks[cursor.chunk].source) + link)
        else:
            self._need(self.viewport.fold(), "file or long step in view to fold")

    def action_fold_all(self) -> None:
        self._need(self.viewport.fold_all(), "file or long step to fold")

    # Ways to look

    def action_wrap(self) -> None:
        self.wraps = not self.wraps
        sideways = f"{self.app.key_for('left')} and {self.app.key_for('right')} scroll sideways"
        self.say("Long lines wrap." if self.wraps else f"Long lines run on: {sideways}.")

    def action_pan(self, step: int) -> None:
        if (pan := self.viewport.options.pan) is not None:
            self.viewport.pan(pan + step * _PAN)
        elif len(self.tab.views) > 1:
            self.side = max(step, 0)

    def action_split(self) -> None:
        if len(self.tab.views) > 1 and not self.zoomed:
            self._side_by_side = self._takes_turns
        elif self.viewport.document.has("diff"):
            self._split = not self.viewport.document.split
        else:
            self.say("No diff in this section.")

    def action_zoom(self) -> None:
        self.zoomed = not self.zoomed

    def action_select(self) -> None:
        self.screen.clear_selection()
        self.viewport.anchor = None if self.viewport.anchor else self.viewport.cursor

    def action_copy(self) -> None:
        lines = self.viewport.selected_lines(longest=None)
        if text := self.screen.get_selected_text() or (lines and lines.quote):
            self.app.copy_to_clipboard(text)
            self.drop_selection()
        self.say("Copied." if text else "No text at the cursor.")

    def drop_selection(self) -> None:
        self.screen.clear_selection()
        self.viewport.anchor = None

    def cancel(self) -> bool:
        """Undo the innermost of a selection, a search and the zoom. False if there was none."""
        if self.viewport.anchor:
            self.drop_selection()
        elif self.searched:
            self.searched = ""
        elif self.zoomed:
            self.zoomed = False
        else:
            return False
        return True

    # Searching

    def action_search(self) -> None:
        self.searched = ""
        on_change = partial(setattr, self, "searched")
        self.post_message(Prompt("Search", "", on_change, lambda _: self.action_match(0), "find"))

    def action_match(self, step: int) -> None:
        if pattern := pattern_for(self.searched):
            self._jump(lambda viewport: viewport.document.search(pattern), step, f"match for {self.searched}")
        else:
            self.say(f"Press {self.app.key_for('search')} to search.")

    def action_annotation(self, step: int) -> None:
        def notes(viewport: Viewport) -> list[Hit]:
            viewport.annotate(self.annotations)
            sources = viewport.document.sources
            return sorted({Hit(sources.index(at), each.note.last - 1) for at, each in viewport.annotations})

        self._jump(notes, step, "line notes on this item")

    def _jump(self, find: Callable[[Viewport], list[Hit]], step: int, what: str) -> None:
        """To the nearest hit in that direction, through every section and round again. 0 is from here on."""
        start = (self.at, self.side % len(self.tab.views), self.viewport.position())
        found = [
            (index, side, hit)
            for index, tab in enumerate(self.tabs)
            for side, viewport in enumerate(tab.views)
            for hit in find(viewport)
        ]
        self._need(found, what)
        if found:
            index = (bisect_right if step > 0 else bisect_left)(found, start) - (step < 0)
            self.at, self.side, hit = found[index % len(found)]
            self.redraw()
            self.viewport.to_hit(hit)
            wrapped = "" if 0 <= index < len(found) else f", going on from the {'end' if step < 0 else 'top'}"
            self.say(f"{index % len(found) + 1:,} of {len(found):,}{wrapped}")
