"""The adjudication screen: the queue, an item, what its reviewers said under letters, and the ruling."""

from reviewer.model.item import Item
from reviewer.model.text import count
from reviewer.review.adjudication import AdjudicationSession, Case
from reviewer.store.drafts import RulingDraft
from reviewer.tui.bindings import ADJUDICATING_KEYS
from reviewer.tui.lines import Line, beside, spread
from reviewer.tui.pages.judging import JudgingPage
from reviewer.tui.parts.autosave import Autosave
from reviewer.tui.parts.dialogs import Choices, Leaflet, Picker, Prompt
from reviewer.tui.parts.docket import Docket
from reviewer.tui.parts.form import Form
from reviewer.tui.parts.hearing import Hearing, all_answers
from reviewer.tui.reading.viewport import Remark
from reviewer.tui.settings import Settings

_QUEUE_WIDTH, _QUEUE_BESIDE, _QUEUE_BESIDE_A_PAIR = 24, 144, 184


class AdjudicationPage(JudgingPage):
    groups = ADJUDICATING_KEYS

    def __init__(self, session: AdjudicationSession, settings: Settings) -> None:
        super().__init__(settings, session.study.rubric, Autosave(self._drafts, self._keep))
        self.session, self._study_name = session, session.study.name
        self._docket = Docket(session.queue(), session.ruled())
        self._trail: list[int] = []
        self._rulings_made = 0
        codes = self._docket.codes
        drafted = (codes.index(code) for code in session.drafted() if code in codes)
        self._show(next(drafted, self._docket.next_open(-1)))

    def _show(self, index: int | None) -> None:
        case = None if index is None else self.session.open(self._docket.codes[index])
        self._at = index
        self._take(case)
        self.put_up(case.item if case else None)
        if case:
            self.evidence.remarks = [Remark(v.letter, note) for v in case.voices for note in v.line_notes]
            if case.questions:
                self.evidence.open_on(self.form.current.stage, task_is_new=False)

    def _take(self, case: Case | None) -> None:
        """Stand on the question that was left unfinished, or else on the first that is still open."""
        questions, drafts = (case.questions, case.drafts) if case else ((), {})
        ruled = {q.criterion.id: q.ruling.answer for q in questions if q.ruling and not q.split}
        answers = ruled | {name: draft.answer for name, draft in drafts.items()}
        unscorable = {name for name, answer in ruled.items() if answer is None and name not in drafts}
        with self.autosave.lock:
            self.case = case
            self.form = Form(
                [q.criterion for q in questions], {n: a for n, a in answers.items() if a is not None}
            )
            self._unscorable = unscorable | {name for name, draft in drafts.items() if draft.unscorable}
            self._reasons = {name: draft.reason for name, draft in drafts.items()}
            self.autosave.take_as_saved()
        urgency = [(q.criterion.id in drafts, q.split is not None) for q in questions]
        self.form.at = max(range(len(urgency)), key=urgency.__getitem__, default=0)
        if case:
            self.rubric = self.session.study.revisions.at(case.revision)
            self._docket.mark(case.item.code, is_open=any(question.split for question in questions))
            if case.draft_outdated:
                self.say("Your unfinished ruling was dropped: an answer, a ruling or the question changed.")
        self.await_paint()

    def _drafts(self) -> dict[str, RulingDraft]:
        """Where there are words to lose: a reason, or the answer to a text question."""
        drafts = {}
        for criterion, _, ruling, grounds in self.case.questions if self.case else ():
            name = criterion.id
            answer, reason = self.form.answers.get(name), self._reasons.get(name, "")
            is_written = criterion.type == "text" and answer and answer != (ruling and ruling.answer)
            if reason.strip() or is_written:
                drafts[name] = RulingDraft(answer, name in self._unscorable, reason, grounds)
        return drafts

    def _keep(self, drafts: dict[str, RulingDraft]) -> None:
        if self.case:
            self.session.save_drafts(self.case, drafts)

    def upcoming(self) -> Item | None:
        index = self._docket.next_open(self._at or 0)
        return None if index is None else self.session.item(self._docket.codes[index])

    @property
    def has_item(self) -> bool:
        return bool(self.case and self.case.questions)

    @property
    def times_answered(self) -> int:
        return self._rulings_made

    def header(self, width: int) -> Line:
        role = "adjudicating" + " by consensus" * self.session.consensus
        left = [(f" {self._study_name}", "strong"), (f" · {self.session.adjudicator} · {role}", "muted")]
        docket = self._docket
        return spread(
            left, [(f"{docket.open:,} open", "strong"), (f" · {docket.ruled:,} ruled ", "muted")], width
        )

    def body(self, width: int, height: int) -> list[Line]:
        if not self.has_item:
            return self.ending(*self._farewell(), width, height)
        if width < (_QUEUE_BESIDE_A_PAIR if self.evidence.is_pair else _QUEUE_BESIDE) or self.habits.zoom:
            return self.item_and_panel(width, height)
        queue = self._docket.draw(self._at or 0, _QUEUE_WIDTH, height)
        return beside(queue, self.item_and_panel(width - _QUEUE_WIDTH, height))

    def _farewell(self) -> tuple[str, list[str]]:
        key = self.keymap.key
        if self.case:
            return f"{self.case.item.code} is no longer in dispute", [f"Press {key('items')} for the queue."]
        words = ["An item comes here once all its reviewers are done, if they differ."]
        if self._docket.ruled:
            sending = " Send this file back to the organiser." * bool(self.session.study.packet)
            words = [f"Every ruling is saved.{sending}"]
        if withheld := self.session.withheld:
            words.append(
                f"Left out, because you scored them: {count(withheld, 'dispute')}. "
                "Ask someone else to rule, or run `reviewer adjudicate` with --consensus."
            )
        revisit = f", or {key('items')} to revisit a ruling" if self._docket.ruled else ""
        return "No open disputes" + " for you" * bool(withheld), [
            *words,
            f"Press {key('quit')} to quit{revisit}.",
        ]

    def _hearing(self) -> Hearing:
        assert self.case
        name = self.form.current.id
        reason = "" if isinstance(self.dialog, Prompt) else self._reasons.get(name, "").strip()
        return Hearing(self.case, self.form, self._unscorable, reason, self.keymap)

    def panel_rows(self, height: int) -> int:
        assert self.case
        return min(super().panel_rows(height) + len(self.case.voices), height // 2)

    def panel_beside(self, width: int, height: int) -> list[Line]:
        return self._hearing().beside(width, height)

    def panel_below(self, width: int, most: int) -> list[Line]:
        return self._hearing().below(width, most)

    def hints(self) -> list[str]:
        if not self.has_item:
            return ["back", "items"] if self._docket.codes else []
        notes = ["next_note"] if self.evidence.remarks else []
        usual = ["read_answers", "skip", "items", "back", "search", "outline", "fold", "palette"]
        ends = ["submit"] if self.form.typed or self._has_answer() else []
        return ["answer", *ends, "unscorable", *notes, *self.reading_hints(), *usual]

    def hint(self, action: str) -> tuple[str, str]:
        key, label = super().hint(action)
        return key, {"answer": "rule", "submit": "reason", "items": "queue"}.get(action, label)

    def answered(self) -> None:
        self._unscorable.discard(self.form.current.id)
        if self.form.current.type != "checklist":
            self.do_reason()

    def do_unscorable(self) -> None:
        self._unscorable.add(self.form.current.id)
        self.form.answers.pop(self.form.current.id, None)
        self.do_reason()

    def do_write(self) -> None:
        name = self.form.current.id

        def changed(text: str) -> None:
            self.form.answers[name] = text

        self.dialog = Prompt(self.form.current.question, str(self.form.answers.get(name, "")), changed)
        self.dialog.on_enter(self.answered, lambda: "next")

    def do_submit(self) -> None:
        criterion = self.form.current
        if self.form.typed:
            self.form.end_typing()
            self.answered()
        elif criterion.type == "text":
            self.do_write()
        else:
            if criterion.type == "checklist" and criterion.id not in self._unscorable:
                self.form.answers.setdefault(criterion.id, [])
            self.do_reason()

    def do_erase(self) -> None:
        if self.form.current.id in self._unscorable and not self.form.typed:
            self._unscorable.remove(self.form.current.id)
        else:
            super().do_erase()

    def _has_answer(self) -> bool:
        return self.form.current.id in self.form.answers or self.form.current.id in self._unscorable

    def do_reason(self) -> None:
        criterion = self.form.current
        answer = self.form.answers.get(criterion.id)
        if not self._has_answer():
            self.say(
                f"Choose an answer first, or press {self.keymap.key('unscorable')} if there can be none."
            )
            return

        def changed(text: str) -> None:
            self._reasons[criterion.id] = text

        ruling = "Unscorable" if answer is None else criterion.describe(answer)
        self.dialog = Prompt(f"Reason for ruling “{ruling}”", self._reasons.get(criterion.id, ""), changed)
        self.dialog.on_enter(self._rule, lambda: "rule")

    def _rule(self) -> None:
        assert self.case and self._at is not None
        name = self.form.current.id
        if not self._reasons.get(name, "").strip():
            self.do_reason()
            self.say("A ruling needs a reason. Say why, in a few words.")
            return
        with self.autosave.lock:
            answer, reason = self.form.answers.get(name), self._reasons[name]
            with self.saving():
                case = self.session.rule(self.case, name, answer, reason, self._drafts())
            self._take(case)
        self._rulings_made += 1
        if not any(question.split for question in case.questions):
            self._go(self._docket.next_open(self._at))
        elif self.form.current.id == name:
            self.say("The answers changed while you were ruling. Look again.")
        elif self.form.current.stage != self.rubric.by_id.get(name, self.form.current).stage:
            self.evidence.open_on(self.form.current.stage, task_is_new=False)

    def _go(self, index: int | None) -> None:
        self.leave()
        left = self._at
        self._show(index)
        self._trail += [] if left is None else [left]

    def do_skip(self) -> None:
        following = self._docket.next_open(self._at or 0)
        if following == self._at:
            self.say("This is the only open dispute.", "muted")
        else:
            self._go(following)

    def do_back(self) -> None:
        if self._trail:
            self.leave()
            self._show(self._trail.pop())
        else:
            self.say(
                f"Nothing came before this one. Press {self.keymap.key('items')} for earlier rulings.",
                "muted",
            )

    def do_case(self, index: int) -> None:
        self._go(index)

    def do_items(self) -> None:
        self.dialog = Picker(
            "Queue", Choices(len(self._docket.codes), self._docket.line), self._go, self._at or 0
        )

    def do_read_answers(self) -> None:
        case = self.case
        assert case
        self.dialog = Leaflet(
            "What the reviewers said", lambda w: all_answers(case, self.rubric, w), self.keymap
        )
