"""The pane where an item is read: its tabs, and one viewport or a pair's two."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.model.item import STAGES, Section
from reviewer.tui.lines import Line, beside, ending, fit, plain, tinted
from reviewer.tui.parts.frame import frame
from reviewer.tui.parts.tabs import opening_tab, tabs_of
from reviewer.tui.reading import moves
from reviewer.tui.reading.document import Document
from reviewer.tui.reading.search import pattern_for
from reviewer.tui.reading.syntax import Highlighter
from reviewer.tui.reading.typeset import Look
from reviewer.tui.reading.viewport import Remark, Viewport

_WIDE = 140
_ROOM_FOR_TWO = 120
_BESIDE_THE_CODE = 8  # a frame, a cursor and a line number


@dataclass
class Habits:
    """How this person likes to read. They last from one item to the next."""

    highlighter: Highlighter
    fold_key: str
    wrap: bool = True
    split: bool | None = None  # None: where there is room
    abreast: bool | None = None  # the runs of a pair; None: where there is room
    zoom: bool = False
    query: str = ""


class Evidence:
    def __init__(self, code: str, sections: Sequence[Section], habits: Habits) -> None:
        self.code, self._habits = code, habits
        self.tabs = tabs_of(sections)
        self.at = self.side = 0
        self.remarks: Sequence[Remark] = ()
        self._width = _ROOM_FOR_TWO  # as last drawn
        self._seen: set[tuple[int, int]] = set()  # by tab and side

    def open_on(self, stage: str, task_is_new: bool) -> None:
        self.at = opening_tab(self.tabs, stage, task_is_new)

    def prepare(self, width: int, height: int) -> None:
        """Lay out the first screen of each tab that it might open on."""
        for index in {opening_tab(self.tabs, stage, new) for stage in STAGES for new in (False, True)}:
            self.at = index
            self.draw(width, height)
        self._seen.clear()

    @property
    def is_pair(self) -> bool:
        return any(len(tab.columns) > 1 for tab in self.tabs)

    @property
    def views(self) -> list[Viewport]:
        return self.views_of(self.at)

    def views_of(self, index: int) -> list[Viewport]:
        tab = self.tabs[index]
        tab.views = tab.views or [Viewport(Document(each), self._habits.highlighter) for each in tab.columns]
        return tab.views

    @property
    def view(self) -> Viewport:
        return self.views[self.side % len(self.views)]

    @property
    def in_sight(self) -> list[Viewport]:
        return [self.view] if self.takes_turns(self.at) else self.views

    def takes_turns(self, index: int) -> bool:
        """Whether it shows two runs one at a time, as code is unreadable in half of a narrow pane."""
        tab, habits = self.tabs[index], self._habits
        if len(tab.columns) == 1 or habits.zoom:
            return len(tab.columns) > 1
        if habits.abreast is not None:
            return not habits.abreast
        return self._width < _ROOM_FOR_TWO and tab.code_width > self._width // 2 - _BESIDE_THE_CODE

    def turn(self, step: int) -> None:
        """To the next tab, or first to the other run where they take turns."""
        if self.takes_turns(self.at) and self.side + step in (0, 1):
            self.side += step
        else:
            self.at = (self.at + step) % len(self.tabs)
            if self.takes_turns(self.at):
                self.side = int(step < 0)

    def turn_to_unseen(self) -> bool:
        """To a run that has not been drawn though its rival has. False if there is none."""
        for index, side in sorted(self._seen):
            if (index, 1 - side) not in self._seen:
                self.at, self.side = index, 1 - side
                return True
        return False

    def draw(self, width: int, height: int) -> list[Line]:
        self._width = width
        if len(self.views) == 1:
            return self._column(0, width, height, self._title())
        if self.takes_turns(self.at):
            self._seen.add((self.at, self.side))
            return self._column(self.side, width, height, self._title())
        self._seen |= {(self.at, 0), (self.at, 1)}
        widths = enumerate((width // 2, width - width // 2))
        columns = (self._column(side, room, height - 1, self._letter(side)) for side, room in widths)
        return [fit([("   ", ""), *self._title()], width), *beside(*columns)]

    def _title(self) -> Line:
        title = [(self.code, "strong"), ("  ", "")]
        for index, tab in enumerate(self.tabs):
            if index == self.at and self.takes_turns(index):
                for side, column in enumerate(tab.columns):
                    name = f"{column[-1].title} {'AB'[side]}"
                    title += self._tab(name, [column], side == self.side, f"side:{side}")
            else:
                title += self._tab(tab.title, tab.columns, index == self.at, f"section:{index}")
        return title[:-1]

    def _tab(self, name: str, columns: list[list[Section]], is_open: bool, action: str) -> Line:
        names = {(section.title, section.side) for column in columns for section in column}
        noted = any((note.section, note.side) in names for _, note in self.remarks)
        return [(f" {name}{' ✎' * noted} ", f"{'tab' if is_open else 'muted'} @{action}"), (" ", "")]

    def _letter(self, side: int) -> Line:
        return [(f" {'AB'[side]} ", "tab" if side == self.side else "strong")]

    def _column(self, side: int, width: int, height: int, title: Line) -> list[Line]:
        view, habits = self.views[side], self._habits
        split = view.document.has("diff") and (width >= _WIDE if habits.split is None else habits.split)
        if split != view.document.split:
            moves.rearrange(view, split)
        pan = None if habits.wrap else view.look.pan or 0
        view.restyle(Look(width - 3, pan, pattern_for(habits.query), habits.fold_key), max(height - 2, 1))
        view.annotate(self.remarks)
        lines = view.draw(with_cursor=view is self.view)
        extent = view.extent()
        box = frame(lines, width, height, title, status=_whereabouts(view, extent, width), extent=extent)
        return [tinted(line, f"@line:{side}:{index - 1}") for index, line in enumerate(box)]


def _whereabouts(view: Viewport, extent: tuple[float, float] | None, width: int) -> Line:
    parts = view.document.parts
    named = [index for index, part in enumerate(parts) if part.noun]
    reached = sum(index <= view.cursor.part for index in named)
    words = []
    if named:
        part = parts[named[max(reached, 1) - 1]]
        if part.noun == "file" and reached and view.top[:2] > (view.cursor.part, 0):
            words.append(plain(ending(part.title()[:1], max(width - 36, 2))))
        words.append(f"{part.noun} {max(reached, 1):,} of {len(named):,}")
    if extent:
        words.append("end" if extent[1] >= 1 else f"{extent[1]:.0%}")
    failures = sum(part.failed for part in parts)
    line = [(f"✗ {failures} failed", "bad @next_failure"), (" · ", "muted")] if failures else []
    return [*line, (" · ".join(words), "muted")] if words else []
