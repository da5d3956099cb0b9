"""A page with an item to read, and all that the reading keys do there."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable

from reviewer.tui.pages.page import Page
from reviewer.tui.parts.dialogs import Choices, Picker, Prompt
from reviewer.tui.parts.evidence import Evidence, Habits
from reviewer.tui.reading import moves
from reviewer.tui.reading.document import Place
from reviewer.tui.reading.search import Hit, hits, pattern_for
from reviewer.tui.reading.viewport import Viewport
from reviewer.tui.settings import Settings

_WHEEL, _PAN = 3, 16


class ReadingPage(Page):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.habits = Habits(self.highlighter, self.keymap.key("fold"))
        self.evidence = Evidence("", (), self.habits)

    @property
    def view(self) -> Viewport:
        return self.evidence.view

    def rest(self) -> None:
        if not self.highlighter.busy:
            for view in self.evidence.views:
                view.read_ahead()
        # Last, since reading ahead asks for colour too.
        super().rest()

    def reading_hints(self) -> list[str]:
        parts = self.view.document.parts
        wanted = {
            "zoom": self.habits.zoom,
            "next_match": self.habits.query,
            "next_section": len(self.evidence.tabs) > 1,
            "other_side": len(self.evidence.views) > 1,
            "next_failure": any(part.failed for part in parts),
        }
        return [action for action, shown in wanted.items() if shown]

    def _need(self, found: bool, what: str) -> None:
        if not found:
            self.say(f"No {what}.", "muted")

    def do_section(self, index: int) -> None:
        self.evidence.at = index % len(self.evidence.tabs)

    def do_side(self, side: int) -> None:
        self.evidence.side = side

    def do_next_section(self) -> None:
        self.evidence.turn(1)

    def do_previous_section(self) -> None:
        self.evidence.turn(-1)

    def do_other_side(self) -> None:
        self._need(len(self.evidence.views) > 1, "second run here")
        if len(self.evidence.views) > 1:
            self.evidence.side = 1 - self.evidence.side

    def do_down(self) -> None:
        self.view.move(1)

    def do_up(self) -> None:
        self.view.move(-1)

    def _page(self, pages: float) -> None:
        """Runs that stand side by side turn together."""
        for view in self.evidence.in_sight:
            view.scroll(int(pages * max(view.height - 2, 2)))

    def do_page_down(self) -> None:
        """From the end of the task, reading goes on into the work, and from the end of run A into B."""
        evidence, extent = self.evidence, self.view.extent()
        at_end = extent is None or extent[1] >= 1
        if at_end and self.view.document.has("task"):
            evidence.turn(1)
        elif at_end and evidence.takes_turns(evidence.at) and evidence.side == 0:
            evidence.turn(1)
            self.do_top()
        else:
            self._page(1)

    def do_page_up(self) -> None:
        self._page(-1)

    def do_half_down(self) -> None:
        self._page(0.5)

    def do_half_up(self) -> None:
        self._page(-0.5)

    def do_top(self) -> None:
        for view in self.evidence.in_sight:
            view.go(Place())

    def do_bottom(self) -> None:
        for view in self.evidence.in_sight:
            view.go_to_end()

    def do_next_stop(self) -> None:
        self._need(moves.to_stop(self.view, 1), "hunk, step or heading below")

    def do_previous_stop(self) -> None:
        self._need(moves.to_stop(self.view, -1), "hunk, step or heading above")

    def _to_file(self, step: int) -> None:
        found = moves.to_part(self.view, step, lambda part: bool(part.noun))
        self._need(found, f"file or step {'below' if step > 0 else 'above'}")
        self._bring_other_run()

    def _open_part(self, index: int) -> None:
        self.view.go(Place(index), above=0)
        self._bring_other_run()

    def _bring_other_run(self) -> None:
        for view in self.evidence.views:
            if view is not self.view:
                moves.to_same_file(view, self.view)

    def do_next_file(self) -> None:
        self._to_file(1)

    def do_previous_file(self) -> None:
        self._to_file(-1)

    def do_next_failure(self) -> None:
        self._need(moves.to_part(self.view, 1, lambda part: part.failed), "failed step below")

    def do_previous_failure(self) -> None:
        self._need(moves.to_part(self.view, -1, lambda part: part.failed), "failed step above")

    def do_outline(self) -> None:
        view, parts = self.view, self.view.document.parts
        named = [index for index, part in enumerate(parts) if part.noun]
        self._need(bool(named), "files or steps in this section")
        if named:
            self.dialog = Picker(
                f"{parts[named[0]].noun.capitalize()}s",
                Choices(len(named), lambda index: parts[named[index]].title()),
                lambda index: self._open_part(named[index]),
                at=max(bisect_right(named, view.cursor.part) - 1, 0),
            )

    def do_fold(self) -> None:
        if not self._follow_link():
            self._need(moves.fold(self.view), "file or long step in view to fold")

    def _follow_link(self) -> bool:
        document, cursor = self.view.document, self.view.cursor
        link = document.row(cursor).link
        if link >= 0:
            self._open_part(document.first_part(document.parts[cursor.part].source) + link)
        return link >= 0

    def do_fold_all(self) -> None:
        self._need(moves.fold_all(self.view), "file or long step to fold")

    def do_wrap(self) -> None:
        self.habits.wrap = not self.habits.wrap
        sideways = f"{self.keymap.key('left')} and {self.keymap.key('right')} scroll sideways"
        self.say("Long lines wrap." if self.habits.wrap else f"Long lines run on: {sideways}.", "muted")

    def _pan(self, step: int) -> None:
        view = self.view
        if view.look.pan is not None:
            view.restyle(view.look._replace(pan=max(view.look.pan + step * _PAN, 0)), view.height)
        elif len(self.evidence.views) > 1:
            self.evidence.side = max(step, 0)

    def do_left(self) -> None:
        self._pan(-1)

    def do_right(self) -> None:
        self._pan(1)

    def do_split(self) -> None:
        evidence = self.evidence
        if len(evidence.views) > 1 and not self.habits.zoom:
            self.habits.abreast = evidence.takes_turns(evidence.at)
        elif self.view.document.has("diff"):
            self.habits.split = not self.view.document.split
        else:
            self.say("No diff in this section.", "muted")

    def do_zoom(self) -> None:
        self.habits.zoom = not self.habits.zoom

    def do_cancel(self) -> None:
        if self.view.anchor:
            self.view.anchor = None
        elif self.habits.query:
            self.habits.query = ""
        else:
            self.habits.zoom = False

    def do_search(self) -> None:
        def typed(query: str) -> None:
            self.habits.query = query

        self.habits.query = ""
        self.dialog = Prompt("Search", "", typed)
        self.dialog.on_enter(lambda: self._match(1, from_here=True), lambda: "find")

    def do_next_match(self) -> None:
        self._match(1)

    def do_previous_match(self) -> None:
        self._match(-1)

    def _match(self, step: int, from_here: bool = False) -> None:
        pattern = pattern_for(self.habits.query)
        if pattern is None:
            self.say(f"Press {self.keymap.key('search')} to search.", "muted")
        else:
            self._jump(
                lambda view: hits(view.document, pattern), step, from_here, "match for " + self.habits.query
            )

    def _to_note(self, step: int) -> None:
        def notes(view: Viewport) -> list[Hit]:
            view.annotate(self.evidence.remarks)
            return sorted({Hit(view.document.sources.index(s), r.note.last - 1) for s, r in view.remarks})

        self._jump(notes, step, False, "line notes on this item")

    def do_next_note(self) -> None:
        self._to_note(1)

    def do_previous_note(self) -> None:
        self._to_note(-1)

    def _jump(self, find: Callable[[Viewport], list[Hit]], step: int, from_here: bool, what: str) -> None:
        """To the nearest hit in that direction, through every section and round again."""
        evidence = self.evidence
        start = (evidence.at, evidence.side % len(evidence.views), moves.position(self.view))
        found = [
            (tab, side, hit)
            for tab in range(len(evidence.tabs))
            for side, view in enumerate(evidence.views_of(tab))
            for hit in find(view)
        ]
        self._need(bool(found), what)
        if found:
            index = (bisect_left if from_here or step < 0 else bisect_right)(found, start) - (step < 0)
            evidence.at, evidence.side, hit = found[index % len(found)]
            moves.to_hit(self.view, hit)
            wrapped = "" if 0 <= index < len(found) else f", going on from the {'top' if step > 0 else 'end'}"
            self.say(f"{index % len(found) + 1:,} of {len(found):,}{wrapped}", "muted")

    def do_line(self, side: int, index: int) -> None:
        """A click in a viewport."""
        self.evidence.side = side
        view = self.view
        if 0 <= index < len(view.shown):
            view.cursor, view.anchor = view.shown[index], None
            if view.document.row(view.cursor).kind in ("entry", "fold", "file"):
                self.do_fold()

    def wheel(self, step: int, target: str) -> None:
        if self.dialog and not isinstance(self.dialog, Prompt):
            super().wheel(step, target)
        else:
            side = int(target.split(":")[1]) if target.startswith("line:") else self.evidence.side
            self.evidence.views[side % len(self.evidence.views)].scroll(step * _WHEEL)
