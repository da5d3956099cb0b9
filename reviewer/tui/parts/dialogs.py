"""What can be open over a page and takes its keys: a prompt, a list to pick from, a text to read."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

from reviewer.tui.bindings import Keymap
from reviewer.tui.lines import Line, fit, plain, tinted
from reviewer.tui.parts.field import Field
from reviewer.tui.parts.frame import extent_of, frame, inset, window

Hint = tuple[str, str]


class Dialog(ABC):
    closed = False

    @abstractmethod
    def press(self, key: str) -> None: ...

    @abstractmethod
    def draw(self, width: int, height: int) -> list[Line]:
        """A box that fits within the given size."""

    @abstractmethod
    def hints(self) -> list[Hint]: ...

    def paste(self, text: str) -> None:  # noqa: B027  (only some take text)
        pass

    def click(self, row: int) -> None:  # noqa: B027
        pass


class Prompt(Dialog):
    """Text typed at the foot of the page. Every change is passed on, so none is lost however it closes."""

    def __init__(self, title: str, text: str, changed: Callable[[str], None]) -> None:
        self.title, self.field, self._changed = title, Field(text), changed
        self.on_enter(lambda: None, lambda: "done")

    def on_enter(self, entered: Callable[[], None], verb: Callable[[], str]) -> None:
        """What enter does after closing it, and what the footer calls that."""
        self._entered, self._verb = entered, verb

    def press(self, key: str) -> None:
        if key in ("enter", "escape"):
            self.closed = True
            if key == "enter":
                self._entered()
        else:
            self.field.press(key)
            self._changed(self.field.text)

    def paste(self, text: str) -> None:
        self.field.insert(text)
        self._changed(self.field.text)

    def draw(self, width: int, height: int) -> list[Line]:
        rows = self.field.draw(width - 4, max(height // 4, 1))
        return frame(inset(rows), width, len(rows) + 2, [(self.title, "strong")], ink="accent")

    def hints(self) -> list[Hint]:
        return [("enter", self._verb()), ("esc", "close"), ("ctrl+j", "new line"), ("ctrl+u", "clear")]


class Choices(NamedTuple):
    """Rows that are drawn only when in view, as there may be 100,000."""

    size: int
    line: Callable[[int], Line]

    @staticmethod
    def of(lines: Sequence[Line]) -> "Choices":
        return Choices(len(lines), lines.__getitem__)


class Picker(Dialog):
    """A list that typing narrows. A short menu is `numbered` instead, and a digit picks."""

    def __init__(
        self, title: str, choices: Choices, picked: Callable[[int], None], at: int = 0, numbered: bool = False
    ) -> None:
        self._title, self._choices, self._picked, self._numbered = title, choices, picked, numbered
        self._query = Field()
        self._kept: Sequence[int] = range(choices.size)
        self._words: list[str] = []
        self._at, self._rows = at, 10

    def press(self, key: str) -> None:
        moves = {"down": 1, "ctrl+n": 1, "tab": 1, "up": -1, "ctrl+p": -1, "shift+tab": -1}
        moves |= {
            "pagedown": self._rows,
            "pageup": -self._rows,
            "home": -len(self._kept),
            "end": len(self._kept),
        }
        if self._numbered:
            moves |= {"j": 1, "k": -1}
        if key in moves:
            self._at = max(min(self._at + moves[key], len(self._kept) - 1), 0)
        elif key == "enter":
            self.click(self._at)
        elif key == "escape" or (self._numbered and key == "q"):
            self.closed = True
        elif not self._numbered:
            self._query.press(key)
            self._narrow()
        elif key.isdecimal():
            self.click(int(key) - 1)

    def paste(self, text: str) -> None:
        if not self._numbered:
            self._query.insert(text)
            self._narrow()

    def _narrow(self) -> None:
        self._words = self._words or [
            plain(self._choices.line(n)).casefold() for n in range(self._choices.size)
        ]
        kept: Sequence[int] = range(self._choices.size)
        for word in self._query.text.casefold().split():
            kept = [index for index in kept if word in self._words[index]]
        if kept != self._kept:
            self._kept, self._at = kept, 0

    def click(self, row: int) -> None:
        if 0 <= row < len(self._kept):
            self.closed = True
            self._picked(self._kept[row])

    def draw(self, width: int, height: int) -> list[Line]:
        width, size = min(width - 4, 92), len(self._kept)
        body = [] if self._numbered else [[(" › ", "accent"), *self._query.draw(width - 6, 1)[0]]]
        if body and not self._query.text:
            body[0].append(("type to narrow the list", "faint"))
        self._rows = rows = max(min(self._choices.size, height - 4 - len(body)), 1)
        start = window(size, rows, self._at, self._at)
        height = rows + len(body) + 2
        for at in range(start, min(start + rows, size)):
            lead = [
                ("▸ " if at == self._at else "  ", "key"),
                (f"{at + 1}  " if self._numbered else "", "key"),
            ]
            line = fit([(" ", ""), *lead, *self._choices.line(self._kept[at])], width - 2)
            body.append(tinted(line, f"@pick:{at}" + " selected" * (at == self._at)))
        status = f"{self._at + 1:,} of {size:,}" if size else "nothing matches"
        return frame(
            body,
            width,
            height,
            [(self._title, "strong")],
            status=None if self._numbered else [(status, "muted")],
            extent=extent_of(start, rows, size),
            ink="accent",
        )

    def hints(self) -> list[Hint]:
        digits = [(f"1-{self._choices.size}", "choose")] if self._numbered else []
        return [*digits, ("↑↓", "move"), ("enter", "choose"), ("esc", "close")]


class Leaflet(Dialog):
    """A text to scroll through and close."""

    def __init__(self, title: str, text: Callable[[int], list[Line]], keymap: Keymap) -> None:
        self._title, self._text, self._keymap = title, text, keymap
        self._start, self._rows = 0, 10

    def press(self, key: str) -> None:
        action = self._keymap.actions.get(key, "")
        moves = {"down": 1, "next_row": 1, "up": -1, "previous_row": -1, "top": -self._start, "bottom": 10**9}
        moves |= {"page_down": self._rows, "page_up": -self._rows}
        if key in ("escape", "enter") or action in ("quit", "help", "read_answers"):
            self.closed = True
        else:
            self._start = max(self._start + moves.get(action, moves.get(key, 0)), 0)

    def draw(self, width: int, height: int) -> list[Line]:
        width = min(width, 156)
        lines = self._text(width - 4)
        self._rows = rows = min(len(lines), height - 2)
        self._start = start = min(self._start, len(lines) - rows)
        return frame(
            inset(lines[start : start + rows]),
            width,
            rows + 2,
            [(self._title, "strong")],
            status=[("more below", "muted")] if start + rows < len(lines) else None,
            extent=extent_of(start, rows, len(lines)),
            ink="accent",
        )

    def hints(self) -> list[Hint]:
        return [("↑↓", "scroll"), ("esc", "close")]
