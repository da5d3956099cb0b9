"""The adjudication screen: the queue, an item, what its reviewers said under letters, and the ruling."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from reviewer.model.item import Item, Section
from reviewer.model.record import Sheet
from reviewer.model.rubric import UNSCORABLE
from reviewer.model.text import count
from reviewer.reading.lines import Line
from reviewer.review.adjudication import AdjudicationSession, Case, DisputeQueue
from reviewer.review.sheets import open_points
from reviewer.review.work import unseen_work
from reviewer.store.drafts import RulingDraft
from reviewer.tui import keys
from reviewer.tui.form import Form
from reviewer.tui.screens.answering import AnsweringScreen, annotations
from reviewer.tui.screens.dialogs import Picker, TextDialog
from reviewer.tui.widgets.choice_list import ChoiceList
from reviewer.tui.widgets.inputs import Prompt
from reviewer.tui.widgets.lines_view import Box
from reviewer.tui.widgets.ruling_form import RulingForm, all_answers, describe_ruling

_QUEUE_WIDTH, _QUEUE_BESIDE, _QUEUE_BESIDE_A_PAIR = 24, 144, 184


def dispute_line(queue: DisputeQueue, code: str) -> Line:
    if not queue.is_open(code):
        return [(code, "muted"), ("  ✓ ruled", "good")]
    if dispute := queue.disputes.get(code):
        return [(code, ""), (" !" * dispute.critical, "bad"), ("  " + ", ".join(dispute.criteria), "muted")]
    return [(code, ""), ("  reopened", "muted")]


class AdjudicationScreen(AnsweringScreen):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.ADJUDICATING]
    panel: RulingForm

    def __init__(self, session: AdjudicationSession, repositories: Mapping[str, str] = {}) -> None:
        super().__init__(session.study, repositories, RulingForm())
        self.session, self._study_name = session, session.study.name
        self.queue = DisputeQueue((), ())
        self._list = ChoiceList(self._line, id="queue", classes="panel")
        self._at: int | None = None
        self._history: list[int] = []

    def compose_body(self) -> ComposeResult:
        body, ending = super().compose_body()
        self._list.border_title = "Queue"
        yield Box(self._list, body, ending, id="beside-queue")

    async def on_mount(self) -> None:
        def load() -> tuple[DisputeQueue, int | None, Case | None]:
            queue = DisputeQueue(self.session.queue(), self.session.ruled())
            drafted = (queue.codes.index(code) for code in self.session.drafted() if code in queue.codes)
            index = next(drafted, queue.next_open(-1))
            return queue, index, None if index is None else self.session.open(queue.codes[index])

        def then(loaded: tuple[DisputeQueue, int | None, Case | None]) -> None:
            self.queue = loaded[0]
            self._show(*loaded[1:])

        await self.begin(load, then)

    @property
    def case(self) -> Case:
        assert self.panel.case, "`check_action` lets no answering action run without an item"
        return self.panel.case

    # Showing

    def _line(self, code: str) -> Line:
        return dispute_line(self.queue, code)

    def _show(self, index: int | None, case: Case | None) -> None:
        self._at = index
        self._set_case(case)
        self.set_item(*(case.item, self.form.current.stage) if case and self.has_item else (None,))
        self.item_view.annotations = [
            each
            for v in (case.voices if case else ())
            for each in annotations(v.letter, v.line_notes, v.tags)
        ]

    def _set_case(self, case: Case | None) -> None:
        """Go to the question that was left unfinished, or else on the first that is still open."""
        self.panel.case = case
        if case is None:
            self.set_form(Form(lambda _: (), Sheet()))
            return
        criteria = [question.criterion for question in case.questions]
        points = {question.criterion.id: question.open_points for question in case.questions}
        self.set_form(Form(lambda _: criteria, case.sheet(), points))
        urgency = [(q.criterion.id in case.drafts, q.split is not None) for q in case.questions]
        if urgency:
            self.form.go(urgency.index(max(urgency)))
        self.rubric = case.rubric
        self.queue.mark(case.item.code, is_open=case.is_open)
        if case.draft_outdated:
            self.say("Your unfinished ruling was dropped: an answer, a ruling or the question changed.")

    def next_item_loader(self) -> Callable[[], Item | None]:
        index = self.queue.next_open(self._at or 0)
        return lambda: None if index is None else self.session.item(self.queue.codes[index])

    def unseen(self) -> Section | None:
        return unseen_work(self.case.item, self.form.current.stage, self.item_view.seen)

    @property
    def _shows_queue(self) -> bool:
        room = _QUEUE_BESIDE_A_PAIR if self.item_view.is_pair else _QUEUE_BESIDE
        return self.has_item and not self.item_view.zoomed and self.app.size.width >= room

    def work_width(self) -> int:
        return self.app.size.width - _QUEUE_WIDTH * self._shows_queue

    def form_rows(self, height: int) -> int:
        extra = len(self.case.voices) if self.form.points else 0
        return min(super().form_rows(height) + len(self.case.voices), height // 2 + extra)

    def redraw(self) -> None:
        self.panel.is_typing = self.prompt is not None
        self._list.display = self._shows_queue
        self._list.choices, self._list.at = self.queue.codes, self._at or 0
        self._list.redraw()
        super().redraw()
        role = f" · {self.session.adjudicator} · adjudicating{' by consensus' * self.session.consensus}"
        counts = [(f"{self.queue.open:,} open", "strong"), (f" · {self.queue.ruled:,} ruled", "muted")]
        self.title_bar.show([(self._study_name, "strong"), (role, "muted")], counts if self.is_loaded else [])

    def ending_text(self) -> list[str]:
        key, withheld, ruled = self.app.key_for, self.session.withheld, self.queue.ruled
        if case := self.panel.case:
            return [f"{case.item.code} is no longer in dispute", f"Press {key('items')} for the queue."]
        saved = "Every ruling is saved." + " Send this file back to the organiser." * bool(self.study.packet)
        words = ["No open disputes" + " for you" * bool(withheld)]
        words.append(
            saved if ruled else "An item comes here once all its reviewers are done, if they differ."
        )
        if withheld:
            words.append(
                f"Left out, because you scored them: {count(withheld, 'dispute')}. "
                "Ask someone else to rule, or run `reviewer adjudicate` with --consensus."
            )
        revisit = f", or {key('items')} to revisit a ruling" if ruled else ""
        return [*words, f"Press {key('quit')} to quit{revisit}."]

    def hints(self) -> dict[str, str]:
        if not self.has_item:
            return {"back": "", "items": "queue"} if self.queue.codes else {}
        form, view = self.form, self.item_view
        ruling = {} if form.current.type == "text" else {"answer": "rule"}
        if form.typed or form.answer is not None:
            ruling["submit"] = "reason"
        rest = ["unscorable", *["next_note"] * bool(view.annotations), *view.hints(), "read_answers", "skip"]
        later = dict.fromkeys(("back", "search", "pin", "palette"), "")
        return ({} if view.zoomed else ruling) | dict.fromkeys(rest, "") | {"items": "queue"} | later

    # Ruling

    def _drafts(self) -> dict[str, RulingDraft]:
        """An answer of one key is not kept without its reason, so that emptying the reason gives it up."""
        slow = {each.id for each in self.form.criteria if each.type == "text" or each.options_from}
        drafts = self.case.drafts_in(self.form.sheet)
        return {name: draft for name, draft in drafts.items() if draft.reason or name in slow}

    def draft_writer(self) -> Callable[[], None]:
        return partial(self.session.save_drafts, self.case, self._drafts())

    def answered(self) -> None:
        if not self.form.takes_ticks:
            self.action_reason()

    def action_unscorable(self) -> None:
        if self.has_seen_work():
            self.form.set_answer(UNSCORABLE)
            self.action_reason()

    def action_write(self) -> None:
        form = self.form
        text = "" if form.answer == UNSCORABLE else str(form.answer or "")
        self.ask(Prompt(form.current.question, text, form.set_answer, lambda _: self.action_reason(), "next"))

    def action_submit(self) -> None:
        form = self.form
        if form.typed:
            form.end_typing()
            self.answered()
        elif form.current.type == "text":
            self.action_write()
        else:
            if form.takes_ticks:
                form.set_answer(form.answer or [])
            self.action_reason()

    def action_reason(self) -> None:
        form, criterion = self.form, self.form.current
        if not self.has_seen_work():
            return
        if open_points(criterion, form.sheet):
            self.say("Decide every point first, with 1 for no or 2 for yes.")
        elif form.answer is None:
            self.say(
                f"Choose an answer first, or press {self.app.key_for('unscorable')} if there can be none."
            )
        else:
            title = f"Reason for ruling “{describe_ruling(criterion, form.answer)}”"
            reason = form.sheet.notes.get(criterion.id, "")
            on_change = partial(form.set_note, criterion.id)
            self.ask(Prompt(title, reason, on_change, self._rule, "rule", is_reason=True))

    def _rule(self, reason: str) -> None:
        if not reason.strip() or reason.strip().isdigit():  # digits alone were meant as another answer
            self.form.set_note(self.form.current.id, "")
            self.action_reason()
            self.say("A ruling needs a reason, in a few words. Press esc to choose another answer.")
            return
        ruled, at = self.form.current, self._at or 0
        answer = None if self.form.answer == UNSCORABLE else self.form.answer
        rule = partial(self.session.rule, self.case, ruled.id, answer, reason, self._drafts())
        following = None if self.queue.next_open(at) == at else self.queue.next_open(at)

        def rule_and_go_on() -> tuple[Case, Case | None]:
            case = rule()
            return case, None if case.is_open else self._open(following)

        def then(cases: tuple[Case, Case | None]) -> None:
            self.times_answered += 1
            self._set_case(cases[0])
            if not cases[0].is_open:
                self._history.append(at)
                self._show(following, cases[1])
            elif self.form.current.id == ruled.id:
                self.say("The answers changed while you were ruling. Look again.")
            elif self.form.current.stage != ruled.stage:
                self._show(at, cases[0])

        self.save_or_load(rule_and_go_on, then)

    async def action_read_answers(self) -> None:
        await self.app.push_screen(TextDialog("What the reviewers said", partial(all_answers, self.case)))

    # Moving between items

    def _open(self, index: int | None) -> Case | None:
        return None if index is None else self.session.open(self.queue.codes[index])

    def _go(self, index: int | None, is_back: bool = False) -> None:
        def then(case: Case | None) -> None:
            if is_back:
                self._history.pop()
            elif self._at is not None:
                self._history.append(self._at)
            self._show(index, case)

        self.move_on(partial(self._open, index), then)

    def action_skip(self) -> None:
        following = self.queue.next_open(self._at or 0)
        if following == self._at:
            self.say("This is the only open dispute.", "muted")
        else:
            self._go(following)

    def action_back(self) -> None:
        if self._history:
            self._go(self._history[-1], is_back=True)
        else:
            self.say(
                f"Nothing came before this. Press {self.app.key_for('items')} for earlier rulings.", "muted"
            )

    def on_choice_list_chosen(self, message: ChoiceList.Chosen) -> None:
        if not self.busy:
            self._go(message.index)

    async def action_items(self) -> None:
        codes = self.queue.codes
        picker = Picker("Queue", range(len(codes)), lambda index: self._line(codes[index]), self._at or 0)
        await picker.open(self._go)
