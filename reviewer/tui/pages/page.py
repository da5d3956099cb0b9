"""What every screen has: a header, a footer, help, the palette, and keys handled strictly in order."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

from reviewer.model.errors import ReviewerError
from reviewer.tui.bindings import Keymap
from reviewer.tui.lines import Line, crop, fit, pad, paragraph, tinted, width_of
from reviewer.tui.parts.dialogs import Choices, Dialog, Leaflet, Picker, Prompt
from reviewer.tui.parts.help import key_lines
from reviewer.tui.reading.syntax import Highlighter
from reviewer.tui.settings import Settings

_SMALLEST = (40, 12)
_WHEEL = 3
_DIALOG_KEYS = {"enter": "enter", "esc": "escape"}


class Chore(NamedTuple):
    """Work for another thread, once the screen has been still for a moment."""

    after: float
    work: Callable[[], None]


class Page(ABC):
    """A key runs the method `do_ACTION`; a click on "@ACTION:N" runs it with the number."""

    groups: Sequence[str]

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.keymap = Keymap(settings.bindings, self.groups)
        self.theme = settings.theme
        self.highlighter = Highlighter()
        self.dialog: Dialog | None = None
        self.message: tuple[str, str] | None = None
        self.finished = False
        self.successor: Page | None = None
        # When what is now to be judged reached the terminal, and when the key in hand arrived.
        self._painted_at, self._pressed_at = math.inf, 0.0
        self._in_view = False
        self._refused = self._refused_before = ""
        self.insisting = False  # this action was refused a key ago, and is being asked for again

    @abstractmethod
    def header(self, width: int) -> Line: ...

    @abstractmethod
    def body(self, width: int, height: int) -> list[Line]: ...

    @abstractmethod
    def hints(self) -> list[str]:
        """The actions for the footer, the most needed first."""

    def help(self, width: int) -> list[Line]:
        return key_lines(self.keymap, width)

    def rest(self) -> None:
        """A frame has just gone out: the moment for a little work that no key then has to wait for."""
        self.highlighter.start()

    def chore(self) -> Chore | None:
        return None

    def leave(self) -> None:  # noqa: B027  (only some pages hold anything to keep)
        """Keep what would otherwise be lost. Called however the program ends."""

    def say(self, text: str, ink: str = "warning") -> None:
        self.message = (text, ink)

    def attempt(self, work: Callable[..., object], *arguments: object) -> bool:
        try:
            work(*arguments)
        except ReviewerError as error:
            self.say(
                " ".join(filter(None, [f"{error.cause[:1].upper()}{error.cause[1:]}.", error.cure])), "bad"
            )
            return False
        return True

    def note_press(self, at: float) -> None:
        self.message, self._pressed_at = None, at
        self._refused_before, self._refused = self._refused, ""

    def press(self, key: str, at: float) -> None:
        self.note_press(at)
        action = self.keymap.actions.get(key, "")
        if self.dialog and not (action == "quit" and key.startswith("ctrl+")):
            self._in_dialog(self.dialog.press, key)
        elif key in tuple("0123456789"):
            self.run("answer", int(key))
        else:
            self.run(action)

    def _in_dialog(self, work: Callable[..., object], given: object) -> None:
        self.attempt(work, given)
        if self.dialog and self.dialog.closed:
            self.dialog = None

    def paste(self, text: str) -> None:
        if self.dialog:
            self.attempt(self.dialog.paste, text)

    def click(self, target: str, at: float) -> None:
        self.note_press(at)
        action, *numbers = target.split(":")
        if self.dialog and action == "pick":
            self._in_dialog(self.dialog.click, int(numbers[0]))
        elif self.dialog and action in _DIALOG_KEYS.values():
            self._in_dialog(self.dialog.press, action)
        elif action != "dialog":
            self.dialog = None
            self.run(action, *map(int, numbers))

    def wheel(self, step: int, target: str) -> None:
        for _ in range(_WHEEL if isinstance(self.dialog, Leaflet) else 1):
            if self.dialog:
                self.dialog.press("down" if step > 0 else "up")
            else:
                self.run("next_row" if step > 0 else "previous_row")

    def drag(self, target: str) -> None:  # noqa: B027
        pass

    def run(self, action: str, *numbers: int) -> None:
        if handler := getattr(self, f"do_{action}", None):
            self.insisting = action == self._refused_before
            self._refused = "" if self.attempt(handler, *numbers) else action

    def await_paint(self) -> None:
        """There is something new to judge: no key may do so until it has been on screen."""
        self._painted_at, self._in_view = math.inf, False

    def painted(self, at: float) -> None:
        if self._in_view:
            self._painted_at = min(self._painted_at, at)

    @property
    def seconds_in_view(self) -> float:
        return max(time.monotonic() - self._painted_at, 0.0)

    @property
    def typed_ahead(self) -> bool:
        return self._pressed_at < self._painted_at

    def draw(self, width: int, height: int) -> list[Line]:
        self._in_view = False
        if width < _SMALLEST[0] or height < _SMALLEST[1]:
            return paragraph("Make the window larger: {} by {} at least.".format(*_SMALLEST), width)
        foot = self._footer(width)[: height // 4]
        if isinstance(self.dialog, Prompt):
            foot = [tinted(line, "@dialog") for line in self.dialog.draw(width, height)] + foot
        body = self.body(width, height - 1 - len(foot))
        if self.dialog and not isinstance(self.dialog, Prompt):
            body = _overlaid(body, self.dialog.draw(width, len(body)), width)
        else:
            self._in_view = True
        return [fit(self.header(width), width), *body, *foot]

    def hint(self, action: str) -> tuple[str, str]:
        return self.keymap.key(action), self.keymap.bindings[action].label

    def _footer(self, width: int) -> list[Line]:
        if self.message:
            text, ink = self.message
            return paragraph(text, width - 1, ink, [(" ", "")])
        if self.dialog:
            hints = (_hint(key, label, _DIALOG_KEYS.get(key, "dialog")) for key, label in self.dialog.hints())
            return [[piece for hint in hints for piece in hint]]
        ending = [piece for action in ("help", "quit") for piece in _hint(*self.hint(action), action)]
        line: Line = []
        for action in self.hints():
            hint = _hint(*self.hint(action), "" if action == "answer" else action)
            if width_of(line + hint + ending) <= width + 2:
                line += hint
        return [crop(line + ending, 0, width)]

    def do_quit(self) -> None:
        self.finished = True

    def do_theme(self) -> None:
        if self.theme == "plain":
            self.say("Colour is off, by NO_COLOR or by the settings file.")
        else:
            self.theme = "light" if self.theme == "dark" else "dark"

    def do_palette(self) -> None:
        bindings = [
            each for each in self.keymap.bindings.values() if each.action not in ("answer", "palette")
        ]
        lines = [[(f"{self.keymap.key(each.action):<10}", "key"), (each.help, "")] for each in bindings]
        self.dialog = Picker("Commands", Choices.of(lines), lambda index: self.run(bindings[index].action))

    def do_help(self) -> None:
        self.dialog = Leaflet("Help", self.help, self.keymap)


def _hint(key: str, label: str, action: str) -> Line:
    return [(f" {key}", f"key @{action}"), (f" {label}", f"muted @{action}"), ("  ", "")] if key else []


def _overlaid(lines: list[Line], box: list[Line], width: int) -> list[Line]:
    size = width_of(box[0])
    left, top = (width - size) // 2, (len(lines) - len(box)) // 3
    # What lies behind is faded, and a click on it only closes the box.
    lines = [[(text, "border") for text, _ in pad(line, width)] for line in lines]
    for index, row in enumerate(box, top):
        lines[index] = (
            crop(lines[index], 0, left) + tinted(row, "@dialog") + crop(lines[index], left + size, width)
        )
    return lines
