"""The scoring screen. The rules are the session's; here are the keys."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Static

from reviewer.model.errors import ReviewerError
from reviewer.model.item import Item, Section
from reviewer.model.record import CLOSING_FLAGS, Sheet, Tag
from reviewer.model.rubric import UNSCORABLE
from reviewer.model.text import count
from reviewer.reading.lines import Line
from reviewer.review.practice import Feedback
from reviewer.review.scoring import OwnItem, Progress, ScoringSession
from reviewer.review.sheets import gaps
from reviewer.review.work import STAGE_NAMES, Work
from reviewer.tui import keys, remarks
from reviewer.tui.form import Form, is_typed
from reviewer.tui.help import instruction_lines
from reviewer.tui.screens.answering import AnsweringScreen, annotations
from reviewer.tui.screens.dialogs import Picker
from reviewer.tui.widgets.inputs import Prompt
from reviewer.tui.widgets.score_form import ScoreForm, feedback_lines

_USUAL_HINTS = ("note", "cant_tell", "tag", "search", "back", "skip", "flag", "line_note", "pin", "items")
_STATES = {
    "done": ("✓", "good"),
    "flagged": ("⚑", "warning"),
    "skipped": ("»", "warning"),
    "started": ("◐", "accent"),
    "reopened": ("↺", "accent"),
    "to do": ("○", "muted"),
}


class ScoringScreen(AnsweringScreen):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.SCORING]
    panel: ScoreForm

    def __init__(self, session: ScoringSession, repositories: Mapping[str, str] = {}) -> None:
        super().__init__(session.study, repositories, ScoreForm())
        self.session, self._study_name = session, session.study.name
        self.progress: Progress | None = None
        self._has_stages = False
        self._tag_names: list[str] = []  # in a fixed order, so that each keeps its digit
        self._submitted: Counter[str] = Counter()  # by stage, since the screen opened
        self._instructions = Static(id="instructions", classes="panel prominent")
        self._view_at_start: object = (
            None  # what was in view at the start; the instructions go once it changes
        )

    def compose_body(self) -> ComposeResult:
        yield self._instructions
        yield from super().compose_body()

    async def on_mount(self) -> None:
        def start() -> Work | None:
            self._tag_names = self.session.tag_names()
            return self.session.start()

        await self.begin(self._loading(start), self._show_first)

    @property
    def work(self) -> Work:
        assert self.panel.work, "`check_action` lets no answering action run without an item"
        return self.panel.work

    # Showing

    def _loading(self, find: Callable[[], Work | None]) -> Callable[[], tuple[Work | None, Progress]]:
        def load() -> tuple[Work | None, Progress]:
            if work := find():
                self.item_view.prepare(work.item, work.stage)
            self._has_stages = len(self.study.stages) > 1
            return work, self.session.progress()

        return load

    def _show(self, loaded: tuple[Work | None, Progress]) -> None:
        work, self.progress = loaded
        self.panel.work, self.panel.feedback = work, None
        self.set_form(Form(work.asked, work.sheet) if work else Form(lambda _: (), Sheet()))
        self.set_item(*(work.item, work.stage, work.new_task) if work else (None,))
        if work:
            self.rubric, self.times_answered = work.rubric, self._submitted[work.stage]

    def _show_first(self, loaded: tuple[Work | None, Progress]) -> None:
        self._show(loaded)
        if self.session.is_new and self.rubric and self.rubric.instructions.strip():
            panel, key = self._instructions, self.app.key_for
            lines = instruction_lines(self.rubric, self.app.size.width - 4)
            more = f"{key('help')} shows the rest · " * (len(lines) > self.app.size.height // 3 - 2)
            panel.border_title = "Before you start"
            panel.border_subtitle = self.app.text([(f"{more}{key('cancel')} hides this", "muted")])
            panel.update(self.app.text(*lines))
            panel.display, self._view_at_start = True, self._view()

    def _view(self) -> object:
        view = self.item_view
        return view.item.code, view.at, view.zoomed, view.viewport.cursor, self.form.sheet.answers

    def next_item_loader(self) -> Callable[[], Item | None]:
        return partial(self.session.upcoming, self.work)

    def unseen(self) -> Section | None:
        return self.work.unseen(self.item_view.seen)

    def redraw(self) -> None:
        sheet = self.form.sheet
        if self._view_at_start not in (None, self._view()):
            self._instructions.display, self._view_at_start = False, None
        notes, tags = annotations("note", sheet.line_notes, ()), annotations("tag", (), sheet.tags)
        self.item_view.annotations = notes + tags
        self.panel.is_saved = sheet == self.saved_sheet
        super().redraw()
        if self.progress:
            self._show_progress(self.panel.work, self.progress)

    def _show_progress(self, work: Work | None, progress: Progress) -> None:
        count_shown = (
            f"{work.position} of {work.total}" if work else f"{progress.done} of {progress.total} done"
        )
        place, who = [(count_shown, "strong")], f" · {self.session.reviewer}"
        if work and work.practice:
            place.insert(0, ("Practice ", "strong warning"))
        elif work and self._has_stages:
            place.insert(0, (f"{STAGE_NAMES[work.stage].capitalize()} · ", "accent"))
        if progress.reopened:
            who += f" · {progress.done + progress.reopened:,} scored, {progress.reopened:,} reopened"
        seconds = progress.seconds_left if work and self.app.size.width >= 70 else None
        left = [(f"  {_time_left(seconds)}", "muted")] if seconds else []
        self.title_bar.show([(self._study_name, "strong"), (who, "muted")], place, progress.share, left)

    def form_rows(self, height: int) -> int:
        return height // 2 if self.panel.feedback or self.work.earlier else super().form_rows(height)

    def ending_text(self) -> list[str]:
        done, key = self.progress.done if self.progress else 0, self.app.key_for
        return [
            f"All done: {count(done, 'item')} scored" if done else "Nothing is assigned to you",
            "Everything is saved." + " Send this file back to the organiser." * bool(self.study.packet),
            f"Press {key('quit')} to quit, or {key('items')} to look over your items.",
        ]

    def help_lines(self, width: int) -> list[Line]:
        feedback = self.panel.feedback
        return ([*feedback_lines(feedback, width), []] if feedback else []) + super().help_lines(width)

    def hints(self) -> dict[str, str]:
        if not self.has_item:
            return {"back": "", "items": ""}
        form, view = self.form, self.item_view
        reading = dict.fromkeys(view.hints(), "")
        if self.panel.feedback:
            return {"submit": "go on", **reading, "search": ""}
        if view.viewport.anchor:
            return {"note": "", "tag": "", "copy": "", "cancel": ""}
        is_text, is_open_ended = form.current.type == "text", form.takes_ticks or is_typed(form.current)
        moves_on = form.typed or (is_open_ended and self.work.gaps(form.sheet))
        answering = {"note": "write"} if is_text else {"answer": "answer"}
        answering = {} if view.zoomed else answering | {"submit": "next" if moves_on else ""}
        return answering | reading | {action: answering.get(action, "") for action in _USUAL_HINTS}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.panel.feedback and action not in ("submit", "cancel", "back", "items", "close_prompt"):
            return False
        return super().check_action(action, parameters)

    # Answering

    def _timed_sheet(self) -> Sheet:
        return self.form.sheet._replace(seconds=round(self.work.sheet.seconds + self.seconds_in_view, 2))

    def draft_writer(self) -> Callable[[], None]:
        if self.panel.feedback:
            return lambda: None
        return partial(self.session.save_draft, self.work, self._timed_sheet())

    def answered(self) -> None:
        criterion, answer = self.form.current, self.form.answer
        if answer is not None and criterion.needs_note(answer) and criterion.id not in self.form.sheet.notes:
            self._ask_why()
        elif not self.form.takes_ticks:
            self._advance()

    def _advance(self) -> None:
        self.form.advance()
        if self.form.current.type == "text" and gaps([self.form.current], self.form.sheet):
            self.action_write()

    def _ask_why(self) -> None:
        criterion = self.form.current
        title = f"Note needed: why “{criterion.describe(self.form.sheet.answers[criterion.id])}”?"
        on_change = partial(self.form.set_note, criterion.id)
        self._ask_for_answer(title, self.form.sheet.notes.get(criterion.id, ""), on_change)

    def action_write(self) -> None:
        if self.has_seen_work():
            form = self.form
            self._ask_for_answer(
                form.current.question, str(form.answer or ""), lambda text: form.set_answer(text.strip())
            )

    def _ask_for_answer(self, title: str, text: str, on_change: Callable[[str], None]) -> None:
        """The words are part of an answer, so enter goes on from it."""

        def ends_the_item() -> bool:
            return not (self.work.gaps(self.form.sheet) or self.form.takes_ticks)

        def on_enter(text: str) -> None:
            if not text.strip() and gaps([self.form.current], self.form.sheet):
                self._ask_for_answer(title, "", on_change)
                self.say("This needs a few words. Press esc to choose another answer.")
            elif ends_the_item():
                self._submit()
            elif not self.form.takes_ticks:
                self._advance()

        def verb() -> str:
            return "submit" if ends_the_item() else "next"

        self.ask(Prompt(title, text, on_change, on_enter, verb, is_reason=self.form.current.type != "text"))

    def action_cant_tell(self) -> None:
        if self.work.stage == "guess" or self.form.current.type == "text":
            raise ReviewerError("this question takes no “can't tell”")
        if self.has_seen_work():
            self.form.set_answer(UNSCORABLE)
            self._ask_why()

    def action_submit(self) -> None:
        form = self.form
        if self.panel.feedback:
            self.save_or_load(self._loading(self.session.next), self._show)
        elif form.sheet.flag not in CLOSING_FLAGS and not self.has_seen_work():
            return
        elif form.typed:
            form.end_typing()
            self.answered()
        elif not self.work.gaps(form.sheet):
            self._submit()
        elif form.takes_ticks and all(gap.needs == "answer" for gap in gaps([form.current], form.sheet)):
            form.set_answer(form.answer or [])
            self._advance()
        else:
            self._point_to_gap()

    def _point_to_gap(self) -> None:
        gap = self.work.gaps(self.form.sheet)[0]
        self.form.go([criterion.id for criterion in self.form.criteria].index(gap.criterion))
        if gap.needs == "note":
            self._ask_why()
        elif self.form.current.type == "text":
            self.action_write()
        elif gap.point:
            self.say("Not submitted yet. Every point needs 1 for no or 2 for yes.")
        else:
            self.say(f"Not submitted yet. Answer this first: {self.form.current.question}")

    def _submit(self) -> None:
        work, sheet, load_next = self.work, self._timed_sheet(), self._loading(self.session.next)

        def then(result: Feedback | tuple[Work | None, Progress]) -> None:
            self._submitted[work.stage] += 1
            if isinstance(result, Feedback):
                self.panel.feedback = result
                self.set_form(self.form)
            else:
                self._show(result)

        self.save_or_load(lambda: self.session.submit(work, sheet) or load_next(), then)

    # Notes, tags and flags

    def action_note(self) -> None:
        if self.item_view.viewport.anchor:
            self.action_line_note()
        elif self.form.current.type == "text":
            self.action_write()
        else:
            self.ask(remarks.note_prompt(self.form, "Note on this item"))

    def action_answer_note(self) -> None:
        criterion = self.form.current
        self.ask(remarks.note_prompt(self.form, f"Note on “{criterion.question}”", criterion.id))

    def action_line_note(self) -> None:
        is_selection = self.item_view.viewport.anchor is not None
        self.ask(remarks.line_note_prompt(self.form, self.item_view.take_lines(), is_selection))

    async def action_tag(self) -> None:
        view = self.item_view
        if view.viewport.anchor:
            await self.action_line_tag()
        else:
            await self._pick_tag(Tag("", ("b" if view.side else "a") if view.is_pair else ""))

    async def action_line_tag(self) -> None:
        step, lines = self.item_view.viewport.step_number(), self.item_view.take_lines()
        await self._pick_tag(Tag("", lines.side, lines.section, lines.first, lines.last, lines.quote, step))

    async def _pick_tag(self, place: Tag) -> None:
        if not self.work.takes_tags:
            raise ReviewerError("only an item that is being scored can be tagged")
        await remarks.pick_tag(self.form, place, self._tag_names)

    async def action_flag(self) -> None:
        if not self.work.takes_tags:
            raise ReviewerError("only an item that is being scored can be flagged")

        def close_the_item() -> None:
            prompt = remarks.note_prompt(self.form, "What is the matter? (optional)")
            self.ask(replace(prompt, on_enter=lambda _: self._submit(), verb="submit"))

        await remarks.pick_flag(self.form, close_the_item)

    # Moving between items

    def action_cancel(self) -> None:
        if not self.item_view.cancel():
            self._instructions.display = False

    def action_skip(self) -> None:
        skipped = self.work

        def skip() -> Work | None:
            self.session.skip(skipped)
            return self.session.next()

        def then(loaded: tuple[Work | None, Progress]) -> None:
            self._show(loaded)
            if loaded[0] and loaded[0].item.code == skipped.item.code:
                self.say("Nothing else can be done before this one.")

        self.move_on(self._loading(skip), then)

    def action_back(self) -> None:
        def then(loaded: tuple[Work | None, Progress]) -> None:
            if loaded[0]:
                self._show(loaded)
            else:
                self.say("There is nothing before this one to go back to.", "muted")

        self.move_on(self._loading(partial(self.session.previous, self.panel.work)), then)

    async def action_items(self) -> None:
        work, digits = self.panel.work, len(str(self.progress.total if self.progress else 0))

        def line(item: OwnItem) -> Line:
            sign, style = _STATES[item.state]
            return [
                (f"{item.position:>{digits}}  ", "muted"),
                (item.code, ""),
                (f"  {sign} {item.state}", style),
            ]

        def picked(item: OwnItem) -> None:
            self.move_on(self._loading(partial(self.session.open, item.code)), self._show)

        at = work.position - 1 if work and not work.practice else 0
        await Picker("Your items", self.session.own_items, line, at).open(picked)


def _time_left(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 90:
        return f"about {minutes} min left" if minutes else "under a minute left"
    return f"about {round(minutes / 60):,} h left"
