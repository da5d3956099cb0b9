"""An item on screen: its tabs, one run or a pair's two, and which of its sections have been seen."""

import asyncio
import math
from collections.abc import Iterable, Sequence
from itertools import chain

from textual import getters, work
from textual.app import ComposeResult

from reviewer.model.item import Item, Section
from reviewer.reading.document import pattern_for
from reviewer.reading.layout import ViewOptions
from reviewer.reading.lines import Line, width_of
from reviewer.reading.syntax import CodeBlock
from reviewer.reading.tabs import Tab, judged_tab, tabs_of
from reviewer.reading.viewport import Annotation, Viewport
from reviewer.tui.app import ReviewApp, now
from reviewer.tui.widgets.document_view import DocumentView
from reviewer.tui.widgets.lines_view import Box

_ROOM_FOR_TWO, _ROOM_BESIDE_THE_TASK = 120, 100
_BESIDE_THE_CODE = 9  # a frame, a cursor, a line number and a scroll bar
# For a frame to leave before a worker starts to compete with it.
HEAD_START = 0.01


class ItemPanes(Box):
    """Call `show`, and `redraw` after any change. How the user likes to read lasts from item to item."""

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
        self.expect_paint()

    def prepare(self, item: Item, stage: str = "product") -> None:
        """Lay out its first page ahead of `show`. For a worker thread."""
        if not (self._prepared and self._prepared[0] is item):
            tabs = tabs_of(item.sections)
            for viewport in tabs[judged_tab(tabs, stage)].views:
                self._panes[0].configure(viewport, *self._panes[0].drawn_size)
            self._prepared = item, tabs

    def expect_paint(self) -> None:
        """There is something new to judge: `painted_at` will say when it reached the terminal."""
        self.painted_at, self._awaited_since = math.inf, now()
        self._panes[0].refresh()

    def show_section(self, section: Section) -> None:
        for index, tab in enumerate(self.tabs):
            for side, column in enumerate(tab.columns):
                if section in column:
                    self.at, self.side = index, side
        self.expect_paint()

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
    def _shows_one_run(self) -> bool:
        """Whether a pair's runs show one at a time, as code is unreadable in half of a narrow pane."""
        if len(self.tab.columns) == 1 or self.zoomed:
            return len(self.tab.columns) > 1
        if self._side_by_side is not None:
            return not self._side_by_side
        width = self._runs_width
        return width < _ROOM_FOR_TWO and self.tab.code_width > width // 2 - _BESIDE_THE_CODE

    @property
    def _visible_viewports(self) -> list[Viewport]:
        return [self.viewport] if self._shows_one_run else self.tab.views

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        self.set_class(self.pinned and self.size.width < _ROOM_BESIDE_THE_TASK, "-narrow")
        in_sight, task = self._visible_viewports, self._task_tab if self._shows_task else None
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
            sides = [None] if not is_open_pair else [0, 1] if self._shows_one_run else [0]
            labels.append([piece for side in sides for piece in self._tab_label(index, side)])
        code, first = [(self._title, "strong"), (" ", "")], 0
        room = self._runs_width // len(self._visible_viewports)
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
