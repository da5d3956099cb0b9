"""What every screen has: a footer, a status line, a place to type, and workers that use the study."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import ClassVar, TypeVar

from textual import events, getters, work
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer, Static

from reviewer.model.errors import ReviewerError
from reviewer.reading.lines import Line
from reviewer.store.database import reporting_waits
from reviewer.tui import app, keys
from reviewer.tui.app import ReviewApp
from reviewer.tui.help import key_help
from reviewer.tui.screens.dialogs import TextDialog
from reviewer.tui.widgets.inputs import Notice, Prompt, PromptField
from reviewer.tui.widgets.title_bar import TitleBar

_Result = TypeVar("_Result")
WAITING = "Waiting: another program is holding the study file. You can read on meanwhile."


def _digits_count_from(opened_at: float) -> float:
    """Longer than the gap between two answers given by habit, and shorter than it takes to word a reason."""
    return opened_at + 3 * app.READING_DELAY


def in_sentences(error: ReviewerError) -> str:
    return f"{error.cause[:1].upper()}{error.cause[1:]}. {error.cure}".strip()


class BaseScreen(Screen[None], inherit_bindings=False):
    """Subclasses give `compose_body`, `hints` and `redraw`. The application redraws after every action."""

    BINDINGS: ClassVar[list[BindingType]] = [keys.BY_ACTION["cancel"]]
    BLANK = True
    app = getters.app(ReviewApp)

    class Waiting(Message):
        """A worker has been kept from the study for a second."""

    def __init__(self) -> None:
        super().__init__()
        self.title_bar = TitleBar()
        self.prompt: Prompt | None = None
        self.field = PromptField("panel prominent")
        self._status = Static(id="status")
        self._status_text = ""
        self._ignore_digits_until = 0.0
        self._footer: list[Binding] = []
        self._focus_before: Widget | None = None
        self._study_lock = asyncio.Lock()
        self.is_waiting = False  # for another program to let go of the study

    def compose(self) -> ComposeResult:
        yield self.title_bar
        yield from self.compose_body()
        yield self.field
        yield Footer(show_command_palette=False, compact=True)
        yield self._status
        yield Static("Make the window larger: 40 by 12 at least.", id="too-small")

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def hints(self) -> Mapping[str, str]:
        """The actions for the footer, the most needed first, each with a label or "" for its usual one."""
        return {}

    def redraw(self) -> None:
        self.set_class(self.app.size.width < 40 or self.app.size.height < 12, "-too-small")
        self.refresh_bindings()

    def leave(self) -> None:
        self.app.exit()

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    # The footer

    def refresh_bindings(self) -> None:
        """The footer is slow to rebuild, so it hears only of a change. It ignores any while out of focus."""
        if (footer := self._footer_bindings()) != self._footer and self.app.app_focus:
            self._footer = footer
            super().refresh_bindings()

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """The footer lists these. There are too many keys to list them all."""
        return {binding.key: ActiveBinding(self, binding, True) for binding in self._footer}

    def hint(self, action: str, label: str) -> Binding:
        key, label = (
            next(iter(self.app.settings.keys[action]), ""),
            label or keys.BY_ACTION[action].description,
        )
        return Binding(key, action, label, key_display=self.app.key_for(action))

    def _footer_bindings(self) -> list[Binding]:
        if self.prompt:
            verb = self.prompt.verb() if callable(self.prompt.verb) else self.prompt.verb
            hints = {"enter": verb, "escape": "close", "ctrl+j": "new line", "ctrl+u": "clear"}
            return [
                Binding(key, key, label, key_display=key.replace("escape", "esc"))
                for key, label in hints.items()
            ]
        shown, room = [self.hint("help", ""), self.hint("quit", "")], self.app.size.width + 1
        for binding in (self.hint(*each) for each in self.hints().items()):
            if sum(len(f"{each.key_display} {each.description}  ") for each in (*shown, binding)) <= room:
                shown.insert(-2, binding)
        return [binding for binding in shown if binding.key]

    # The status line

    def say(self, text: str, style: str = "warning") -> None:
        """Over the footer, until the next key."""
        self._status_text = text
        self._status.update(self.app.text([(text, style)]))
        self._status.display = True

    def report(self, error: ReviewerError) -> None:
        self.say(in_sentences(error), "bad")

    def clear_status(self) -> None:
        if self._status_text:
            self._status_text, self._status.display = "", False

    def on_notice(self, notice: Notice) -> None:
        self.say(notice.text, "muted")

    # Typing

    def on_prompt(self, prompt: Prompt) -> None:
        self.ask(prompt)

    def ask(self, prompt: Prompt) -> None:
        field, self.prompt = self.field, prompt
        field.border_title = self.app.text([(prompt.title, "")])
        with field.prevent(PromptField.Changed):
            field.text = prompt.text
        field.move_cursor(field.document.end)
        field.display = True
        self._ignore_digits_until = _digits_count_from(app.now()) if prompt.is_reason else 0.0
        self._focus_before = self._focus_before if self.focused is field else self.focused
        self.set_focus(field, scroll_visible=False)
        self.redraw()

    def type(self, character: str) -> None:
        """Into the open field. Digits that were typed ahead of it, or held down, are dropped."""
        self.clear_status()
        if character.isdigit() and self.app.input_time < self._ignore_digits_until:
            self._ignore_digits_until = _digits_count_from(self.app.input_time)
            self.say("A digit so soon after the answer was ignored. Say why, or press esc.", "muted")
        else:
            self._ignore_digits_until = 0.0
            self.field.type(character)

    def on_text_area_changed(self) -> None:
        if self.prompt:
            self.prompt.on_change(self.field.text)
            self.redraw()

    async def action_close_prompt(self, entered: bool) -> None:
        if prompt := self.prompt:
            self.prompt = None
            prompt.on_change(self.field.text)
            if entered:
                await self.app.attempt(prompt.on_enter, self.field.text)
            if self.prompt is None:  # it may have asked again
                self.field.display = False
                self.set_focus(self._focus_before, scroll_visible=False)

    async def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.prompt and event.widget is not self.field and event.screen_y < self.field.region.y:
            await self.app.run_action("close_prompt(False)", self)

    # Workers

    @work(description="start")
    async def start(self, job: Callable[..., object], *arguments: object) -> None:
        """`ReviewApp.attempt`, in a worker."""
        await self.app.attempt(job, *arguments)

    async def in_thread(self, job: Callable[[], _Result]) -> _Result:
        """Use the study off the screen's thread, after all that was asked of it before."""
        async with self._study_lock:
            try:
                with reporting_waits(self.waiting):
                    return await asyncio.to_thread(job)
            finally:
                self.is_waiting = False
                if self._status_text == WAITING:
                    self.clear_status()

    def waiting(self, study: Path) -> None:
        """Called from the thread that waits."""
        self.post_message(self.Waiting())

    def on_base_screen_waiting(self) -> None:
        self.is_waiting = self._study_lock.locked()
        if self.is_waiting and not self._status_text:
            self.say(WAITING)

    # Help

    async def show_help(self) -> None:
        await self.app.push_screen(TextDialog("Help", self.help_lines))

    def help_lines(self, width: int) -> list[Line]:
        return key_help(self.app, width)
