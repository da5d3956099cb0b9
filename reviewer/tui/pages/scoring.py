"""The scoring screen. The rules are the session's; here are the keys, and the sheet while it is filled in."""

from collections import Counter
from typing import Any

from reviewer.model.errors import ReviewerError
from reviewer.model.item import Item
from reviewer.model.record import CLOSING_FLAGS, Flag, LineNote, Sheet
from reviewer.review.practice import Feedback
from reviewer.review.scoring import ScoringSession
from reviewer.review.sheets import gaps
from reviewer.review.work import Work
from reviewer.tui.bindings import SCORING_KEYS
from reviewer.tui.lines import Line
from reviewer.tui.pages.judging import JudgingPage
from reviewer.tui.parts import scoresheet
from reviewer.tui.parts.autosave import Autosave
from reviewer.tui.parts.dialogs import Choices, Picker, Prompt
from reviewer.tui.parts.form import Form
from reviewer.tui.reading import moves
from reviewer.tui.reading.viewport import Remark
from reviewer.tui.settings import Settings

_GETTING_TO_WORK = frozenset(
    {"answer", "option", "section", "next_section", "previous_section", "zoom", "down", "bottom"}
    | {"page_down", "half_down", "next_stop", "next_file", "next_failure", "next_match", "outline"}
)


class ScoringPage(JudgingPage):
    groups = SCORING_KEYS

    def __init__(self, session: ScoringSession, settings: Settings) -> None:
        super().__init__(settings, session.study.rubric, Autosave(lambda: self.sheet, self._keep))
        self.session, self._study_name = session, session.study.name
        self._staged = len(session.study.stages) > 1
        self._instructing = session.is_new
        self._submitted: Counter[str] = Counter()  # by stage, since the screen opened
        self._show(session.start())

    def _show(self, work: Work | None) -> None:
        with self.autosave.lock:
            self.work, self._progress = work, self.session.progress()
            sheet = work.sheet if work else Sheet()
            self.form = Form(work.criteria if work else (), sheet.answers)
            self._notes, self._line_notes, self._flag = dict(sheet.notes), sheet.line_notes, sheet.flag
            self._feedback: Feedback | None = None
            self.autosave.take_as_saved()
        self.dialog = None
        self._amended = work is not None and self.session.is_amended(work)
        self.put_up(work.item if work else None)
        if work:
            self.rubric = self.session.study.revisions.at(work.revision)
            self.evidence.open_on(work.stage, work.new_task)

    def upcoming(self) -> Item | None:
        work = self.work
        return self.session.upcoming(work) if work else None

    @property
    def has_item(self) -> bool:
        return self.work is not None

    @property
    def times_answered(self) -> int:
        return self._submitted[self.work.stage] if self.work else 0

    @property
    def sheet(self) -> Sheet:
        return Sheet(dict(self.form.answers), dict(self._notes), self._line_notes, self._flag)

    def _timed(self, work: Work, sheet: Sheet) -> Sheet:
        return sheet._replace(seconds=round(work.sheet.seconds + self.seconds_in_view, 2))

    def _keep(self, sheet: Sheet) -> None:
        if self.work and not self._feedback:
            self.session.save_draft(self.work, self._timed(self.work, sheet))

    def header(self, width: int) -> Line:
        return scoresheet.header(
            self._study_name, self.session.reviewer, self.work, self._progress, width, self._staged
        )

    def body(self, width: int, height: int) -> list[Line]:
        if self.work is None:
            return self.ending(*scoresheet.farewell(self.session, self._progress, self.keymap), width, height)
        self.evidence.remarks = [Remark("note", note) for note in self._line_notes]
        banner = scoresheet.banner(self.rubric, self.keymap, width, height // 3) if self._instructing else []
        return banner + self.item_and_panel(width, height - len(banner))

    def _panel(self) -> scoresheet.Panel:
        assert self.work
        saved = self.autosave.saved
        return scoresheet.Panel(
            self.rubric.name, self.work, self.form, self.sheet, saved, self._feedback, self._amended
        )

    def panel_rows(self, height: int) -> int:
        return height // 2 if self._feedback else super().panel_rows(height)

    def panel_beside(self, width: int, height: int) -> list[Line]:
        return self._panel().beside(width, height)

    def panel_below(self, width: int, most: int) -> list[Line]:
        return self._panel().below(width, most)

    def help(self, width: int) -> list[Line]:
        explained = [*scoresheet.feedback_lines(self._feedback, width), []] if self._feedback else []
        return explained + super().help(width)

    def hints(self) -> list[str]:
        if self.work is None:
            return ["back", "items"]
        if self._feedback:
            return ["submit", *self.reading_hints(), "search"]
        if self.view.anchor:
            return ["note", "cancel"]
        usual = ["note", "search", "back", "skip", "flag", "line_note", "items", "outline", "fold", "palette"]
        return ["answer", "submit", *self.reading_hints(), *usual]

    def hint(self, action: str) -> tuple[str, str]:
        key, label = super().hint(action)
        if action == "note" and self.form.current.type == "text" and not self.view.anchor:
            return key, "write"
        return key, "go on" if self._feedback and action == "submit" else label

    def run(self, action: str, *numbers: int) -> None:
        if not self._feedback or action not in self.JUDGING - {"submit"}:
            super().run(action, *numbers)
        if action in _GETTING_TO_WORK and not self.typed_ahead:
            self._instructing = False

    def wheel(self, step: int, target: str) -> None:
        self._instructing = self._instructing and self.dialog is not None
        super().wheel(step, target)

    # Answering

    def answered(self) -> None:
        criterion = self.form.current
        if criterion.needs_note(self.form.answers[criterion.id]) and not self._notes.get(criterion.id):
            self._ask_why()
        elif criterion.type != "checklist":
            self._advance()

    def _advance(self) -> None:
        self.form.advance()
        criterion = self.form.current
        if criterion.type == "text" and not criterion.optional and criterion.id not in self.form.answers:
            self.do_write()

    def _complete(self) -> bool:
        return not gaps(self.form.criteria, self.sheet)

    def _ask_why(self) -> None:
        criterion = self.form.current
        title = f"Note needed: why “{criterion.describe(self.form.answers[criterion.id])}”?"
        self._ask(title, self._notes, criterion.id, then_on=True)

    def do_write(self) -> None:
        self._ask(self.form.current.question, self.form.answers, self.form.current.id, then_on=True)

    def _ask(self, title: str, book: dict[str, Any], name: str, then_on: bool = False) -> None:
        """Write under `name`. With `then_on` the words are part of an answer, and enter goes on from it."""

        def changed(text: str) -> None:
            book[name] = text.strip()
            if not book[name]:
                del book[name]

        def ends_the_item() -> bool:
            return self._complete() and self.form.current.type != "checklist"

        def entered() -> None:
            if name not in book and gaps([self.form.current], self.sheet):
                self._ask(title, book, name, then_on)
                self.say("This needs a few words. Press esc to choose another answer.")
            elif ends_the_item():
                self._submit()
            elif self.form.current.type != "checklist":
                self._advance()

        self.dialog = Prompt(title, book.get(name, ""), changed)
        if then_on:
            self.dialog.on_enter(entered, lambda: "submit" if ends_the_item() else "next")

    def do_submit(self) -> None:
        form, criterion = self.form, self.form.current
        if self._feedback:
            self._show(self.session.next())
        elif form.typed:
            form.end_typing()
            self.answered()
        elif self._complete():
            self._submit()
        elif criterion.type == "checklist" and all(
            g.needs == "answer" for g in gaps([criterion], self.sheet)
        ):
            form.answers.setdefault(criterion.id, [])
            self._advance()
        else:
            self._point_to_gap()

    def _point_to_gap(self) -> None:
        gap = gaps(self.form.criteria, self.sheet)[0]
        self.form.go([criterion.id for criterion in self.form.criteria].index(gap.criterion))
        if gap.needs == "note":
            self._ask_why()
        elif self.form.current.type == "text":
            self.do_write()
        else:
            self.say(f"Not submitted yet. Answer this first: {self.form.current.question}")

    def _submit(self) -> None:
        assert self.work
        with self.autosave.lock:
            with self.saving():
                self._feedback = self.session.submit(self.work, self._timed(self.work, self.sheet))
            self.autosave.take_as_saved()
            self._instructing = False
            self._submitted[self.work.stage] += 1
            if self._feedback:
                if self.view.document.has("task"):
                    self.evidence.open_on(self.work.stage, task_is_new=False)
                self.await_paint()
            else:
                self._show(self.session.next())

    # Notes and flags

    def do_note(self) -> None:
        if self.view.anchor:
            self.do_line_note()
        elif self.form.current.type == "text":
            self.do_write()
        else:
            self._ask("Note on this item", self._notes, "")

    def do_answer_note(self) -> None:
        self._ask(f"Note on “{self.form.current.question}”", self._notes, self.form.current.id)

    def do_select(self) -> None:
        self.view.anchor = None if self.view.anchor else self.view.cursor

    def drag(self, target: str) -> None:
        view, (action, *numbers) = self.view, target.split(":")
        if action == "line" and not self.dialog and 0 <= int(numbers[1]) < len(view.shown):
            place = view.shown[int(numbers[1])]
            if place != view.cursor:
                view.anchor, view.cursor = view.anchor or view.cursor, place

    def do_line_note(self) -> None:
        note = moves.note_at(self.view, self._line_notes)
        if note is None:
            raise ReviewerError("a line note needs lines of one section", "Move the cursor onto the text.")
        others = tuple(each for each in self._line_notes if each != note)

        def changed(text: str, note: LineNote = note) -> None:
            self._line_notes = (*others, note._replace(text=text.strip())) if text.strip() else others

        lines = "this line" if note.first == note.last else f"these {note.last - note.first + 1:,} lines"
        self.view.anchor, self.dialog = None, Prompt(f"Note on {lines}", note.text, changed)

    def do_flag(self) -> None:
        if self.work and (self.work.stage == "guess" or self.work.practice):
            raise ReviewerError("only an item that is being scored can be flagged")
        flags: list[Flag] = [flag for flag in scoresheet.FLAGS if flag or self._flag]

        def picked(index: int) -> None:
            self._flag = flags[index]
            if self._flag in CLOSING_FLAGS:
                self._ask("What is the matter? (optional)", self._notes, "")
                assert isinstance(self.dialog, Prompt)
                self.dialog.on_enter(self._submit, lambda: "submit")

        self.dialog = Picker(
            "Flag this item", Choices.of(list(map(scoresheet.flag_line, flags))), picked, 0, True
        )

    # Moving between items

    def do_cancel(self) -> None:
        self._instructing = self._instructing and bool(self.view.anchor or self.habits.query)
        super().do_cancel()

    def do_skip(self) -> None:
        assert self.work
        self.leave()
        skipped = self.work
        self.session.skip(skipped)
        self._show(self.session.next())
        if self.work and self.work.item.code == skipped.item.code:
            self.say("Nothing else can be done before this one.")

    def do_back(self) -> None:
        self.leave()
        if work := self.session.previous(self.work):
            self._show(work)
        else:
            self.say("There is nothing before this one to go back to.", "muted")

    def do_items(self) -> None:
        items = self.session.own_items()

        def picked(index: int) -> None:
            self.leave()
            self._show(self.session.open(items[index].code))

        at = self.work.position - 1 if self.work and not self.work.practice else 0
        choices = Choices(len(items), lambda index: scoresheet.own_item_line(items[index], len(items)))
        self.dialog = Picker("Your items", choices, picked, min(at, max(len(items) - 1, 0)))
