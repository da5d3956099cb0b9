"""Pages run under Textual's Pilot. After each key or click it waits until the screen has settled."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from reviewer.review.adjudication import AdjudicationSession
from reviewer.review.scoring import ScoringSession
from reviewer.store.study import Study
from reviewer.tui.app import ReviewApp
from reviewer.tui.lines import cells
from reviewer.tui.pages.adjudication import AdjudicationPage
from reviewer.tui.pages.scoring import ScoringPage
from reviewer.tui.settings import load_settings

_PATIENCE = 60


class Screen:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def settle(self):
        async with asyncio.timeout(_PATIENCE):
            await self.pilot.pause(0)
            # Twice running, as another thread's last word may still be on its way.
            calm = 0
            while calm < 2 and not (self.app.page.finished or self.app.crash):
                calm = calm + 1 if self.app.settled else 0
                await asyncio.sleep(0.001)
        if self.app.crash:
            raise self.app.crash

    async def press(self, *keys):
        for key in keys:
            await self.burst(key)

    async def burst(self, *keys):
        """Keys that all arrive before the screen can answer any."""
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await self.settle()

    async def type(self, text):
        await self.burst(*("space" if character == " " else character for character in text))

    async def mouse(self, kind, text, button=1):
        """A mouse event on the first place where `text` shows."""
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        self.app.post_message(
            kind(None, cells(line[: line.index(text)]), y, 0, 0, button, False, False, False)
        )
        await self.settle()

    async def click(self, text):
        await self.mouse(events.MouseDown, text)

    @property
    def lines(self):
        return [self.app.canvas.render_line(y).text for y in range(self.app.size.height)]

    @property
    def text(self):
        return "\n".join(self.lines)

    def line_with(self, text):
        found = [line for line in self.lines if text in line]
        assert found, f"no {text!r} in\n{self.text}"
        return found[0]

    def inked(self, ink):
        """The pieces of text on screen that are drawn in this ink."""
        return [text for line in self.app.canvas.lines for text, inks in line if ink in inks.split()]

    @property
    def item(self):
        return self.app.page.evidence.code


@asynccontextmanager
async def showing(page, size=(120, 36)):
    async with ReviewApp(page).run_test(size=size) as pilot:
        screen = Screen(pilot)
        await screen.settle()
        yield screen


@asynccontextmanager
async def scoring(study, name="ana", size=(120, 36)):
    with Study.open(study, packets=True) as opened:
        async with showing(ScoringPage(ScoringSession(opened, name), load_settings()), size) as screen:
            yield screen


@asynccontextmanager
async def adjudicating(study, name="jo", size=(160, 36), consensus=False):
    with Study.open(study, packets=True) as opened:
        page = AdjudicationPage(AdjudicationSession(opened, name, consensus), load_settings())
        async with showing(page, size) as screen:
            yield screen
