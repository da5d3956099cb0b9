"""What the reading keys and the mouse do to an item's panes."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from reviewer.model.errors import ReviewerError
from reviewer.model.record import LineNote
from reviewer.reading.document import Hit, Place, pattern_for
from reviewer.reading.viewport import Viewport
from reviewer.tui import keys
from reviewer.tui.screens.dialogs import Picker
from reviewer.tui.widgets.document_view import DocumentView
from reviewer.tui.widgets.inputs import Notice, Prompt
from reviewer.tui.widgets.item_panes import ItemPanes

_PAN = 16
_DIRECTIONS = {1: "below", -1: "above"}


class ItemView(ItemPanes, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.READING]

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

    def say(self, text: str) -> None:
        self.post_message(Notice(text))

    def on_document_view_pointed(self, message: DocumentView.Pointed) -> None:
        if (viewport := message.viewport) in self.tab.views:
            self.side = self.tab.views.index(viewport) if len(self.tab.views) > 1 else self.side
            if message.is_click and viewport.document.row(viewport.cursor).kind in ("entry", "fold", "file"):
                self.action_fold()
            self.redraw()

    def on_document_view_tab_clicked(self, message: DocumentView.TabClicked) -> None:
        self.at, self.side = message.index % len(self.tabs), message.side
        self.redraw()

    # Sections and pages

    def _say_if_missing(self, found: object, what: str) -> None:
        if not found:
            self.say(f"No {what}.")

    def action_change_section(self, step: int) -> None:
        """To the next tab, or first to the other run where they take turns."""
        if self._shows_one_run and self.side + step in (0, 1):
            self.side += step
        else:
            self.at = (self.at + step) % len(self.tabs)
            self.side = int(step < 0) if self._shows_one_run else self.side

    def action_other_side(self) -> None:
        self._say_if_missing(len(self.tab.views) > 1, "second run here")
        self.side = (self.side + 1) % len(self.tab.views)

    def action_move(self, step: int) -> None:
        self.viewport.move(step)

    def action_page(self, pages: float, viewports: Iterable[Viewport] = ()) -> None:
        """Runs that stand side by side turn together."""
        for viewport in viewports or self._visible_viewports:
            viewport.scroll(int(pages * max(viewport.height - 2, 2)))

    def action_page_down(self) -> None:
        """From the end of the task, reading goes on into the work, and from the end of run A into B."""
        extent = self.viewport.extent()
        at_end = extent is None or extent[1] >= 1
        if at_end and self.tab is self._task_tab:
            self.action_change_section(1)
        elif at_end and self._shows_one_run and self.side == 0:
            self.action_change_section(1)
            self.action_top()
        else:
            self.action_page(1)

    def action_page_up(self) -> None:
        self.action_page(-1)

    def action_top(self) -> None:
        for viewport in self._visible_viewports:
            viewport.go(Place())

    def action_bottom(self) -> None:
        for viewport in self._visible_viewports:
            viewport.to_end()

    def action_pin(self) -> None:
        self._say_if_missing(self._task_tab, "task to pin")
        self.pinned = not self.pinned
        if self.pinned and self.tab is self._task_tab:
            self.action_change_section(1)

    def action_page_task(self, pages: int) -> None:
        self._say_if_missing(self._shows_task, "pinned task in view")
        if self._task_pane.viewport:
            self.action_page(pages, [self._task_pane.viewport])

    # Files, hunks and steps

    def action_stop(self, step: int) -> None:
        self._say_if_missing(self.viewport.to_stop(step), f"hunk, step or heading {_DIRECTIONS[step]}")

    def action_failure(self, step: int) -> None:
        self._say_if_missing(
            self.viewport.to_chunk(step, lambda chunk: chunk.failed), f"failed step {_DIRECTIONS[step]}"
        )

    def action_file(self, step: int) -> None:
        found = self.viewport.to_chunk(step, lambda chunk: chunk.noun)
        self._say_if_missing(found, f"file or step {_DIRECTIONS[step]}")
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
        self._say_if_missing(named, "files or steps in this section")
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
            self._say_if_missing(self.viewport.fold(), "file or long step in view to fold")

    def action_fold_all(self) -> None:
        self._say_if_missing(self.viewport.fold_all(), "file or long step to fold")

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
            self._side_by_side = self._shows_one_run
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

    def take_lines(self) -> LineNote:
        """The selection, which is then dropped, or else the line at the cursor."""
        lines = self.viewport.selected_lines()
        if lines is None:
            raise ReviewerError("this needs lines of one section", "Move the cursor onto the text.")
        self.drop_selection()
        return lines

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
        self._say_if_missing(found, what)
        if found:
            index = (bisect_right if step > 0 else bisect_left)(found, start) - (step < 0)
            self.at, self.side, hit = found[index % len(found)]
            self.redraw()
            self.viewport.to_hit(hit)
            wrapped = "" if 0 <= index < len(found) else f", going on from the {'end' if step < 0 else 'top'}"
            self.say(f"{index % len(found) + 1:,} of {len(found):,}{wrapped}")
