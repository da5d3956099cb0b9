"""Screens run under Textual's Pilot. After each key or click, it waits for the workers and the next frame."""

import asyncio
import gc
import io
from contextlib import asynccontextmanager, contextmanager
from unittest.mock import patch

from rich.cells import cell_len
from rich.console import Console
from textual import events
from textual.keys import key_to_character

from reviewer.review.adjudication import AdjudicationSession
from reviewer.review.scoring import ScoringSession
from reviewer.store.study import Study
from reviewer.tui.app import ReviewApp
from reviewer.tui.screens.adjudication import AdjudicationScreen
from reviewer.tui.screens.scoring import ScoringScreen
from reviewer.tui.settings import load_settings
from reviewer.tui.widgets.lines_view import LinesView

_PATIENCE = 60
_KEY_NAMES = {" ": "space", "/": "slash", ":": "colon", "?": "question_mark", "-": "minus", ",": "comma"}


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def settle(self):
        async with asyncio.timeout(_PATIENCE):
            calm = 0
            while calm < 2 and self.app.is_running and not self.has_quit:
                await asyncio.gather(*(worker.wait() for worker in self.app.workers), return_exceptions=True)
                await self.pilot.pause(0.002)
                calm = 0 if self.app.workers or self.app.message_queue_size else calm + 1
        if self.app.crash:
            raise self.app.crash

    @property
    def has_quit(self):
        return self.app.return_code is not None

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def burst(self, *keys):
        """Keys that all arrive before the screen can answer any, which `pilot.press` cannot send."""
        for key in keys:
            character = key if len(key) == 1 else key_to_character(key) if key == "space" else None
            self.app.post_message(events.Key(_KEY_NAMES.get(key, key), character))
        await self.settle()

    def where(self, text):
        line = self.line_with(text)
        return cell_len(line[: line.index(text)]), self.lines.index(line)

    async def click(self, text):
        await self.pilot.click(offset=self.where(text))
        await self.settle()

    async def drag(self, start, end):
        """From the first character of one text to just past the last of another."""
        (x, y), first = self.where(end), self.where(start)
        await self.pilot.mouse_down(offset=first)
        await self.pilot.hover(offset=(x + len(end) - 1, y))
        await self.pilot.mouse_up(offset=(x + len(end) - 1, y))
        await self.settle()

    def _frame(self):
        """As `App.export_screenshot` takes it, which gives only SVG."""
        screen, behind = self.app.screen, self.app.screen_stack[-2:-1] if self.app.screen.is_modal else []
        return screen._compositor.render_update(full=True, screen_stack=behind)

    @property
    def lines(self):
        console = Console(file=io.StringIO(), width=self.app.size.width, color_system=None)
        return "".join(part.text for part in console.render(self._frame()) if not part.control).split("\n")

    @property
    def text(self):
        return "\n".join(self.lines)

    def line_with(self, text):
        found = [line for line in self.lines if text in line]
        assert found, f"no {text!r} in\n{self.text}"
        return found[0]

    def styled(self, style):
        """The pieces of text that our own widgets draw in this style, their borders' titles first."""
        views = [view for view in self.app.screen.query(LinesView) if view.display]
        lines = [line for view in views for line in (getattr(view, "title", []), *view.lines)]
        return [text for line in lines for text, styles in line if style in styles.split()]

    @property
    def item(self):
        return self.app.base_screen.item_view.item.code


@contextmanager
def _without_collecting():
    """A sixth of these tests' time would go on searching the whole test session for garbage."""
    gc.set_threshold(0)
    try:
        yield
    finally:
        gc.collect(0)
        gc.set_threshold(700)


@asynccontextmanager
async def showing(screen, size=(120, 36), restricted=False):
    """Keys count from the moment of the paint. Tests in a real terminal cover the delay after it."""
    pauses = patch.multiple(
        "reviewer.tui.screens.answering", PAUSE_IN_ANSWERING=0, PAUSE_IN_TYPING=0, HEAD_START=0
    )
    # Pilot sleeps 40 ms after every key, to guess when the app is idle. `settle` knows.
    no_guessing = patch("textual.app.wait_for_idle", asyncio.sleep)
    with patch("reviewer.tui.app.READING_DELAY", 0.002), pauses, no_guessing, _without_collecting():
        async with ReviewApp(screen, load_settings(), restricted).run_test(size=size) as pilot:
            user = User(pilot)
            await user.settle()
            yield user


@asynccontextmanager
async def scoring(study, name="ana", size=(120, 36), repositories={}, restricted=False, on_work=True):  # noqa: B006
    """With `on_work`, it turns from a new task to the work, as one has to before answering."""
    with Study.open(study, packets=True) as opened:
        async with showing(
            ScoringScreen(ScoringSession(opened, name), repositories), size, restricted
        ) as user:
            if on_work and user.styled("tab") == [" Task "]:
                await user.press("tab")
            yield user


@asynccontextmanager
async def adjudicating(study, name="jo", size=(160, 36), consensus=False):
    with Study.open(study, packets=True) as opened:
        async with showing(AdjudicationScreen(AdjudicationSession(opened, name, consensus)), size) as user:
            yield user
