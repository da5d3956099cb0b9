"""Places to type, and the messages by which a widget speaks to the user."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea


class TextField(TextArea):
    """A text area that a fast typist cannot outrun."""

    # With priority, a backspace acts in its turn. Otherwise it would wait behind the keys typed after it.
    BINDINGS: ClassVar[list[BindingType]] = [
        *(replace(each, priority=True) for each in TextArea.BINDINGS if isinstance(each, Binding)),
    ]

    def __init__(self, classes: str = "", placeholder: str = "") -> None:
        super().__init__(
            classes=classes, placeholder=placeholder, highlight_cursor_line=False, compact=not classes
        )
        self.cursor_blink = False
        self._typed = ""

    def type(self, character: str) -> None:
        """A burst goes in as one edit. One edit for each key would wrap the text again each time."""
        if not self._typed:
            self.call_later(self._insert_typed)
        self._typed += character

    def _insert_typed(self) -> None:
        typed, self._typed = self._typed, ""
        self.replace(typed, *self.selection, maintain_selection_offset=False)

    def action_delete_to_start_of_line(self) -> None:
        """All that is before the cursor, as in a shell."""
        self.delete((0, 0), self.cursor_location)


@dataclass
class Notice(Message):
    """A few words for the screen's status line."""

    text: str


@dataclass
class Prompt(Message):
    """A request for some text. Every change is passed on, so none is lost however the field closes."""

    title: str
    text: str = ""
    on_change: Callable[[str], object] = lambda _: None
    on_enter: Callable[[str], object] = lambda _: None  # after the field has closed; it may be async
    verb: str | Callable[[], str] = "done"  # what the footer says that enter does
    # It opens on an answer's digit, to ask why. More digits were most likely meant as answers too.
    is_reason: bool = False


class PromptField(TextField):
    """The field at the foot of a screen, open for one `Prompt` at a time."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.close_prompt(True)", "done", priority=True),
        Binding("escape", "screen.close_prompt(False)", "close", key_display="esc", priority=True),
        Binding("ctrl+j,shift+enter,alt+enter", "new_line", "new line", priority=True),
    ]

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return key not in ("ctrl+c", "super+c", "ctrl+q")

    def action_new_line(self) -> None:
        self.insert("\n")
