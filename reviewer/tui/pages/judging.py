"""What scoring and adjudicating share: an item beside a form, drafts, and no answer to what was not seen."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from reviewer.model.errors import ReviewerError
from reviewer.model.item import Item
from reviewer.model.rubric import Rubric
from reviewer.store.database import StorageError
from reviewer.tui.lines import Line, beside, paragraph
from reviewer.tui.pages.page import Chore
from reviewer.tui.pages.reading import ReadingPage
from reviewer.tui.parts.autosave import Autosave
from reviewer.tui.parts.evidence import Evidence
from reviewer.tui.parts.form import Form, is_typed, option_keys
from reviewer.tui.parts.frame import frame, inset
from reviewer.tui.parts.help import full_help
from reviewer.tui.settings import Settings

_PANEL_BESIDE, _PANEL_BESIDE_A_PAIR = 120, 200
_PAUSE_IN_ANSWERING, _PAUSE_IN_TYPING = 0.03, 0.25
_TIMES_TO_LEARN = 3
_TOUCH_THE_FORM = ("answer", "erase", "submit", "next_question", "previous_question", "unscorable")


class JudgingPage(ReadingPage):
    # The actions that need an item, and one that has been on screen.
    JUDGING = frozenset(
        {*_TOUCH_THE_FORM, "option", "question", "write", "skip", "reason", "read_answers"}
        | {"note", "answer_note", "line_note", "select", "flag"}
    )

    def __init__(self, settings: Settings, rubric: Rubric, autosave: Autosave[Any]) -> None:
        super().__init__(settings)
        self.rubric, self.autosave = rubric, autosave
        self.form = Form((), {})
        self.evidence_size = (80, 20)
        self._ahead: tuple[Item, Evidence] | None = None
        self._looked_ahead = False
        self._discarding = False

    @property
    @abstractmethod
    def has_item(self) -> bool: ...

    @property
    @abstractmethod
    def times_answered(self) -> int:
        """How often the questions now asked have been dealt with since the screen opened."""

    @abstractmethod
    def upcoming(self) -> Item | None:
        """The item likely to follow. Called on another thread."""

    @abstractmethod
    def panel_beside(self, width: int, height: int) -> list[Line]: ...

    @abstractmethod
    def panel_below(self, width: int, most: int) -> list[Line]: ...

    @abstractmethod
    def answered(self) -> None:
        """The current question has just been given an answer."""

    def put_up(self, item: Item | None) -> None:
        ahead, self._ahead, self._looked_ahead, self.habits.query = self._ahead, None, False, ""
        if item is None:
            self.evidence = Evidence("", (), self.habits)
        elif ahead and ahead[0] is item:
            self.evidence = ahead[1]
        else:
            self.evidence = Evidence(item.code, item.sections, self.habits)
        self.await_paint()

    def chore(self) -> Chore | None:
        if self.has_item and not self._looked_ahead:
            return Chore(0, self._look_ahead)
        if self.has_item and self.autosave.due:
            return Chore(_PAUSE_IN_TYPING if self.dialog else _PAUSE_IN_ANSWERING, self._save_draft)
        return None

    def _look_ahead(self) -> None:
        self._looked_ahead = True
        if item := self.upcoming():
            evidence = Evidence(item.code, item.sections, self.habits)
            evidence.prepare(*self.evidence_size)
            self._ahead = (item, evidence)

    def _save_draft(self) -> None:
        with self.saving():
            self.autosave.save()

    def leave(self) -> None:
        if self.autosave.saved:
            with suppress(ReviewerError):  # nothing that was typed is new
                self._save_draft()
        else:
            self._save_draft()

    def do_quit(self) -> None:
        if not self.insisting:
            try:
                self.leave()
            except ReviewerError as error:
                raise ReviewerError(error.cause, f"{error.cure} Quit again to give them up.") from None
        super().do_quit()

    @contextmanager
    def saving(self) -> Iterator[None]:
        try:
            yield
        except StorageError as error:
            cure = f"Your answers are still here. {error.cure}"
            raise ReviewerError(f"not saved: {error.cause}", cure) from None

    def help(self, width: int) -> list[Line]:
        return full_help(self.keymap, self.rubric, width)

    def panel_rows(self, height: int) -> int:
        """The most that the panel may take when it is under the item.

        Options' descriptions give their room to a pair, and to any item once read a few times.
        """
        rows = (height // 2, max(height // 3, 7), max(height // 5, 4))
        return rows[(len(self.evidence.views) > 1) + (self.times_answered >= _TIMES_TO_LEARN)]

    def item_and_panel(self, width: int, height: int) -> list[Line]:
        if self.habits.zoom:
            return self.evidence.draw(width, height)
        if width >= (_PANEL_BESIDE_A_PAIR if self.evidence.is_pair else _PANEL_BESIDE):
            side = min(max(width * 3 // 10, 40), 56)
            self.evidence_size = (width - side, height)
            return beside(self.evidence.draw(*self.evidence_size), self.panel_beside(side, height))
        panel = self.panel_below(width, max(min(self.panel_rows(height), height - 5), 3))
        self.evidence_size = (width, max(height - len(panel), 4))
        return (self.evidence.draw(*self.evidence_size) + panel)[:height]

    def ending(self, heading: str, words: list[str], width: int, height: int) -> list[Line]:
        """In place of an item, when none is left."""
        margin = [(" " * max((width - 64) // 2, 0), "")]
        lines = paragraph(heading, width - 4, "strong good", [*margin, ("✓ ", "good")])
        for text in words:
            lines += [
                [],
                *paragraph(text, min(width - 4, len(margin[0][0]) + 64), lead=[*margin, ("  ", "")]),
            ]
        return frame([[]] * max((height - len(lines)) // 3, 0) + inset(lines), width, height)

    def run(self, action: str, *numbers: int) -> None:
        # Once one key is discarded so are those behind it, which may be the words of a note.
        self._discarding = self.typed_ahead and (self._discarding or action in self.JUDGING)
        if self._discarding and action != "quit":
            if self.has_item:
                self.say("Keys pressed before this was shown were ignored.", "muted")
            return
        if action in self.JUDGING and not self.has_item:
            return
        if action in _TOUCH_THE_FORM:
            self.habits.zoom = False
        prefers = action in ("answer", "option") and self.form.current.is_preference
        super().run(action, *numbers)
        # Where runs show one at a time, it is easy to forget that there is another.
        if prefers and self.evidence.turn_to_unseen():
            self.say(f"This is run {'AB'[self.evidence.side]}, which you had not seen.")

    def press(self, key: str, at: float) -> None:
        part_of_number = key in (".", ",", "-") and self.has_item and self.form.current.type == "number"
        if part_of_number and not self.dialog:
            self.note_press(at)
            if not self.typed_ahead:
                self.form.type(key)
        else:
            super().press(key, at)

    def hint(self, action: str) -> tuple[str, str]:
        key, label = super().hint(action)
        criterion = self.form.current if self.has_item else None
        if self.habits.zoom and action in ("answer", "submit", "zoom"):
            return (key, "show the question") if action == "zoom" else ("", "")
        if action == "answer" and criterion and criterion.options:
            keys = sorted(option_keys(criterion), key=int)
            return f"{keys[0]}-{keys[-1]}", "tick" if criterion.type == "checklist" else label
        if action == "answer" and criterion and criterion.type == "text":
            return "", ""
        if action == "submit" and criterion and (self.form.typed or self._enter_moves_on()):
            return key, "next"
        return key, label

    def _enter_moves_on(self) -> bool:
        criterion = self.form.current
        open_ended = criterion.type == "checklist" or is_typed(criterion)
        return open_ended and any(
            not c.optional and c.id not in self.form.answers for c in self.form.criteria
        )

    def do_answer(self, digit: int) -> None:
        if self.form.current.type == "text":
            self.run("write")
            if self.dialog:
                self.dialog.press(str(digit))
        elif self.form.type(str(digit)):
            self.answered()

    def do_option(self, index: int) -> None:
        if index < len(self.form.current.options):
            self.form.choose(index)
            self.answered()

    def do_question(self, index: int) -> None:
        self.form.go(index)

    def do_next_question(self) -> None:
        self.do_question(self.form.at + 1)

    def do_previous_question(self) -> None:
        self.do_question(self.form.at - 1)

    def do_erase(self) -> None:
        self.form.erase()
