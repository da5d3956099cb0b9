"""The application: a user's keys and theme, and input handled strictly in the order it came."""

import asyncio
import gc
import math
import os
import signal
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, ClassVar, cast

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.actions import SkipAction
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.color import Color
from textual.command import CommandPalette
from textual.dom import DOMNode
from textual.filter import LineFilter, NoColor
from textual.message import Message
from textual.screen import Screen
from textual.widgets import TextArea

from reviewer.model.errors import ReviewerError
from reviewer.model.text import one_line, visible
from reviewer.reading.lines import Line
from reviewer.tui import keys
from reviewer.tui.settings import Settings
from reviewer.tui.theme import text_style, textual_theme
from reviewer.tui.widgets.inputs import PromptField

if TYPE_CHECKING:
    from reviewer.tui.screens.base import BaseScreen

# Nobody reads faster. Keys that come sooner after an item is drawn were typed ahead, or held down.
READING_DELAY = 0.15


def now() -> float:
    """By the clock that stamps keys and messages. On Windows, that is not `time.monotonic`."""
    return Message().time


class DropControlCharacters(LineFilter):
    """Our widgets show these as marks. Textual's would pass a pasted escape on to the terminal."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        if "".join([segment.text for segment in segments]).isprintable():
            return segments
        return [each._replace(text="".join(c for c in each.text if visible(c) == c)) for each in segments]


class ReviewApp(App[None], inherit_bindings=False):
    CSS_PATH = "reviewer.tcss"
    # The palette has a binding of our own, which a user can move.
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,super+c", "copy_selection", priority=True),
        *keys.DIGITS,
        *(binding for binding in keys.EVERYWHERE if binding.action != "cancel"),
    ]

    def __init__(self, first: "BaseScreen", settings: Settings, restricted: bool = False) -> None:
        super().__init__(ansi_color=True)
        self.settings, self.restricted = settings, restricted
        self.crash: Exception | None = None
        self.input_time = 0.0  # when the key or click in hand arrived
        self._first, self._ignore_until = first, -math.inf
        self._line_filters = [DropControlCharacters(), *[NoColor()] * (settings.theme == "plain")]
        self.animation_level = "none"
        for name in ("dark", "light", "plain"):
            self.register_theme(textual_theme(name, self.console.color_system))
        # Without the watcher, which would parse all the styles a second time.
        self.set_reactive(App.theme, settings.theme)
        self.stylesheet.set_variables(self.get_css_variables())

    def on_load(self) -> None:
        # Textual cannot unbind an action, so one without keys gets a key that no keyboard has.
        self.set_keymap(
            {
                action: ",".join("comma" if key == "," else key for key in own) or f"no_key_for_{action}"
                for action, own in self.settings.keys.items()
                if own != keys.DEFAULT_KEYS[action]
            }
        )

    def get_default_screen(self) -> "BaseScreen":
        return self._first

    def get_line_filters(self) -> Sequence[LineFilter]:
        return self._line_filters

    @property
    def base_screen(self) -> "BaseScreen":
        """The screen in use, or the one behind a dialog."""
        return cast("BaseScreen", next(each for each in reversed(self.screen_stack) if not each.is_modal))

    def key_for(self, action: str) -> str:
        """The key to tell people about."""
        return next(iter(self.settings.keys[action]), "").replace("escape", "esc")

    def text(self, *lines: Line) -> Text:
        """For Textual's own widgets, which would take a plain string for markup."""
        style = partial(text_style, self.theme, self.console.color_system)
        pieces = ([(one_line(text), style(names)) for text, names in line] for line in lines)
        return Text("\n").join(Text.assemble(*line) for line in pieces)

    # Input

    async def on_event(self, event: events.Event) -> None:
        key = event if isinstance(event, events.Key) else None
        if event.is_forwarded or not isinstance(event, events.Key | events.MouseDown | events.Paste):
            await super().on_event(event)
            return
        self.input_time = event.time
        if event.time < self._ignore_until and not (key and self.is_for("quit", key)):
            self.ignore_rest_of_burst()
        elif key and key.is_printable and isinstance(self.focused, PromptField):
            self.base_screen.type(key.character or "")
        else:
            if isinstance(self.focused, PromptField):
                await self._drain_queues()
            if key and key.key == "enter" and isinstance(self.screen, CommandPalette):
                searches = [worker.wait() for worker in self.workers if worker.node is self.screen]
                await asyncio.gather(*searches, return_exceptions=True)
            self.base_screen.clear_status()
            await super().on_event(event)
            await self._drain_queues()

    def ignore_rest_of_burst(self) -> None:
        """Once one key is ignored, so are those close behind it, which may be the words of a note."""
        self._ignore_until = self.input_time + READING_DELAY

    def is_for(self, action: str, key: events.Key) -> bool:
        return not {key.key, key.character}.isdisjoint(self.settings.keys[action])

    async def _drain_queues(self) -> None:
        """Each widget has its own queue, so a key could overtake the text or the message before it."""
        nodes = (self.focused or self.screen).ancestors_with_self[:-1]
        for node in nodes if any(node.message_queue_size for node in nodes) else ():
            done = asyncio.get_running_loop().create_future()
            if node.call_later(done.set_result, None):
                await asyncio.wait([done, node.task], return_when=asyncio.FIRST_COMPLETED)

    async def run_action(self, *arguments: Any, **named: Any) -> bool:
        return await self.attempt(partial(super().run_action, *arguments, **named)) is not False

    async def attempt(self, work: Callable[..., object], *arguments: object) -> object:
        """Run an action or a callback, async or not. Show its refusal if it raises one, and redraw."""
        try:
            result = work(*arguments)
            result = await result if isawaitable(result) else result
        except ReviewerError as error:
            result = None
            self.base_screen.report(error)
        if result is not False and self.is_running:
            self.base_screen.redraw()
        return result

    # Actions

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action in ("palette", "help") and self.screen.is_modal)

    async def action_palette(self) -> None:
        await self.push_screen(CommandPalette())

    def commands(self) -> list[tuple[Binding, DOMNode]]:
        """The actions of the screen in use, in the order of the table of keys, each with what handles it."""
        handlers = {
            binding.id: node
            for node in (self.base_screen.focused or self.base_screen).ancestors_with_self
            for kind in type(node).mro()
            for binding in vars(kind).get("BINDINGS", ())
            if isinstance(binding, Binding)
        }
        return [(binding, handlers[name]) for name, binding in keys.BY_ACTION.items() if name in handlers]

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """In place of Textual's, one of which writes a screenshot to disk."""
        for binding, node in self.commands():
            key = self.key_for(binding.id or "").replace("[", "\\[")
            title = f"{binding.tooltip}  ({key})" if key else binding.tooltip
            if binding.action != "palette":
                yield SystemCommand(title, "", partial(self.run_action, binding.action, node))

    async def action_help(self) -> None:
        await self.base_screen.show_help()

    def action_theme(self) -> None:
        if self.theme == "plain":
            raise ReviewerError("colour is off, by NO_COLOR or by the settings file")
        self.theme = "light" if self.theme == "dark" else "dark"

    def action_copy_selection(self) -> None:
        text = self.focused.selected_text if isinstance(self.focused, TextArea) else ""
        if not (text := text or self.screen.get_selected_text() or ""):
            raise SkipAction
        self.copy_to_clipboard(text)
        self.screen.clear_selection()
        self.base_screen.say("Copied.", "muted")

    async def action_quit(self) -> None:
        self.base_screen.leave()

    # Endings

    def on_mount(self) -> None:
        if not self.is_headless:
            loop = asyncio.get_running_loop()
            for name in {"SIGHUP", "SIGTERM", "SIGINT"}.intersection(dir(signal)):
                signal.signal(getattr(signal, name), lambda *_: loop.call_soon_threadsafe(self._stop))
            # On SIGCONT, Textual would start a second reader of keys, which never ends.
            for name in {"SIGTSTP", "SIGCONT"}.intersection(dir(signal)):
                signal.signal(getattr(signal, name), signal.SIG_DFL)
            # A terminal that is not the controlling one closes without a signal.
            self.set_interval(1, lambda: None if os.isatty(0) else self._stop())

    def on_ready(self) -> None:
        gc.enable()  # `launch.run` stops it while starting

    def _stop(self) -> None:
        if not os.isatty(0):
            # A write to a closed terminal would hang Textual, or turn a clean exit into an error.
            for descriptor in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        self.exit()

    def _handle_exception(self, error: Exception) -> None:
        """A private hook. Textual's own report prints local variables, which hold the study's text."""
        self.crash = self.crash or getattr(error, "error", error)
        self.panic()
