"""The Textual application: it passes keys and the mouse to one page, and paints the lines that changed.

A page is drawn whole into one widget, so an item, its code and its questions reach the terminal in
the same frame, and that frame's moment is known.
"""

import sys
import time
from asyncio import Task, TimerHandle, create_task, get_running_loop, to_thread
from contextlib import suppress
from functools import partial

from rich.console import RenderableType
from rich.segment import Segment
from textual import events
from textual._compositor import CompositorUpdate
from textual.app import App
from textual.driver import Driver
from textual.geometry import Region, Size
from textual.screen import Screen
from textual.strip import Strip

from reviewer.tui.lines import Line, fit, target_at
from reviewer.tui.pages.page import Chore, Page
from reviewer.tui.stall import StallWatch
from reviewer.tui.theme import ThemeName, style

# For a frame to leave before other threads start to compete with its writer.
_HEAD_START = 0.008


class Canvas(Screen[None]):
    DEFAULT_CSS = "Canvas { overflow: hidden; }"
    ALLOW_SELECT = False

    def __init__(self, page: Page) -> None:
        super().__init__()
        self.page = page
        self.lines: list[Line] = []
        self._strips: list[Strip] = []
        self._drawn_as: tuple[Size, ThemeName] | None = None

    def redraw(self) -> list[Region]:
        """Draw the page, and return the rows that differ."""
        width, height = size = self.app.size
        lines = self.page.draw(width, height)[:height]
        lines += [[]] * (height - len(lines))
        if self._drawn_as != (size, self.page.theme):
            self._drawn_as = (size, self.page.theme)
            self.lines, self._strips = [], [Strip([])] * height
        changed = [y for y, line in enumerate(lines) if y >= len(self.lines) or line != self.lines[y]]
        for y in changed:
            self._strips[y] = self._strip(lines[y], width)
        self.lines = lines
        return [Region(0, y, width, 1) for y in changed]

    def _strip(self, line: Line, width: int) -> Strip:
        ink_style = partial(style, self.page.theme, self.app.console.color_system)
        # Every character passes through `fit` on its way out, so no escape can, whoever forgets.
        segments = [Segment(text, ink_style(ink)) for text, ink in fit(line, width) if text]
        return Strip(Segment.simplify(segments), width)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._drawn_as is None or self._drawn_as[0] != self.app.size:
            self.redraw()
        strips = self._strips[crop.y : crop.bottom]
        return [strip.crop(crop.x, crop.right) for strip in strips]

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip([])

    def target(self, event: events.MouseEvent) -> str:
        return target_at(self.lines[event.y], event.x) if 0 <= event.y < len(self.lines) else ""


class ReviewApp(App[None], inherit_bindings=False):
    # Textual's own palette can write screenshots to disk.
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, page: Page) -> None:
        super().__init__()
        self.canvas = Canvas(page)
        self._stall = StallWatch(self._say_stalled)
        self._due = self._unsent = False
        self._timers_set: list[TimerHandle] = []
        self._chore: Task[None] | None = None

    @property
    def page(self) -> Page:
        return self.canvas.page

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from reviewer.tui.driver import TerminalDriver

        return TerminalDriver

    def get_default_screen(self) -> Canvas:
        return self.canvas

    def on_mount(self) -> None:
        self._turn_to(self.page)

    def _turn_to(self, page: Page) -> None:
        loop = get_running_loop()

        def colours_ready() -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(self._draw_soon)

        page.highlighter.on_ready = colours_ready
        page.theme, self.page.successor, self.canvas.page = self.page.theme, None, page

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.InputEvent | events.Paste):
            await super().on_event(event)
            return
        with self._stall.watching():
            handled = not self.page.finished and self._pass_on(event)
        if self._stall.warned:
            self.canvas.lines = []  # the warning was written over them
        if self.page.successor:
            self._turn_to(self.page.successor)
        if handled and self.page.finished:
            self.exit()
        elif handled:
            self._cancel_timers()
            self.page.highlighter.hold()
            self._draw_soon()

    def _say_stalled(self) -> None:
        if self._driver:
            words = " Still working. Another program may be holding the study file."[: self.size.width]
            self._driver.write(f"\x1b[{self.size.height};1H\x1b[2K{words}\x1b[1;1H")

    def _pass_on(self, event: events.Event) -> bool:
        page = self.page
        match event:
            case events.Key(character=str(character)) if _is_typed(event):
                page.press(character, event.time)
            case events.Key():
                page.press(event.key, event.time)
            case events.Paste():
                page.paste(event.text)
            case events.MouseDown(button=1):
                page.click(self.canvas.target(event), event.time)
            case events.MouseMove(button=1):
                page.drag(self.canvas.target(event))
            case events.MouseScrollDown() | events.MouseScrollUp():
                page.wheel(1 if isinstance(event, events.MouseScrollDown) else -1, self.canvas.target(event))
            case _:
                return False
        return True

    def _draw_soon(self) -> None:
        """Once the keys that are already waiting have been handled."""
        if not self._due:
            self._due = self.call_later(self._draw)

    def _draw(self) -> None:
        self._due = False
        if changed := self.canvas.redraw():
            self._unsent = True
            self.canvas.refresh(*changed)
        elif not self._unsent:
            self._frame_leaves()

    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        if isinstance(renderable, CompositorUpdate) and not self._batch_count:
            # Strips keep their escape sequences, so after this only the writing is left.
            renderable.render_segments(self.console)
            self._unsent = False
            self._frame_leaves()
        super()._display(screen, renderable)

    def _frame_leaves(self) -> None:
        getattr(self._driver, "read_waiting", lambda: None)()
        self.page.painted(time.monotonic())
        self._cancel_timers()
        later = get_running_loop().call_later
        self._timers_set.append(later(_HEAD_START, self.call_later, self.page.rest))
        if chore := self.page.chore():
            self._timers_set.append(later(_HEAD_START + chore.after, self._start_chore))

    def _cancel_timers(self) -> None:
        while self._timers_set:
            self._timers_set.pop().cancel()

    def _start_chore(self) -> None:
        # A timer can still fire while the loop shuts down, when no thread may start.
        if self.is_running and not self._chore and (chore := self.page.chore()):
            self._chore = create_task(self._do(chore))

    async def _do(self, chore: Chore) -> None:
        try:
            await to_thread(self.page.attempt, chore.work)
        except Exception as error:
            self._handle_exception(error)
        self._chore = None
        self._draw_soon()

    @property
    def settled(self) -> bool:
        """Whether all that keys have set going is done and on screen."""
        waiting = self._due or self._unsent or self._chore or not self.canvas.lines
        return not (waiting or self.page.highlighter.busy or self.page.chore())

    @property
    def crash(self) -> Exception | None:
        return self._exception

    def _set_pointer_shape(self, shape: str) -> None:
        """Left alone, so that the terminal is sent no operating-system command at all."""

    # Textual's crash report prints local variables, which hold the study's text and answers.

    def _fatal_error(self) -> None:
        self._close_messages_no_wait()

    def _print_error_renderables(self) -> None:
        self._exit_renderables.clear()


def _is_typed(event: events.Key) -> bool:
    return event.is_printable and event.character != " " and not event.key.startswith(("alt+", "ctrl+"))
