"""The adjudication screen: the queue, an item, what its reviewers said under letters, and the ruling."""

from reviewer.model.errors import ReviewerError
from reviewer.model.item import Item
from reviewer.model.text import count
from reviewer.review.adjudication import AdjudicationSession, Case
from reviewer.tui.bindings import ADJUDICATING_KEYS
from reviewer.tui.lines import Line, beside, spread
from reviewer.tui.pages.judging import JudgingPage
from reviewer.tui.pages.page import Chore
from reviewer.tui.parts.dialogs import Choices, Leaflet, Picker, Prompt
from reviewer.tui.parts.docket import Docket
from reviewer.tui.parts.evidence import Evidence
from reviewer.tui.parts.form import Form
from reviewer.tui.parts.hearing import Hearing, all_answers
from reviewer.tui.reading.viewport import Remark
from reviewer.tui.settings import Settings

_QUEUE_WIDTH, _ROOM_FOR_QUEUE = 24, 144


class AdjudicationPage(JudgingPage):
    groups = ADJUDICATING_KEYS

    def __init__(self, session: AdjudicationSession, settings: Settings) -> None:
        super().__init__(settings, session.study.rubric)
        self.session, self._study_name = session, session.study.name
        self._docket = Docket(session.queue(), session.ruled())
        self._trail: list[int] = []
        self._ahead: tuple[Item, Evidence] | None = None
        self._show(self._docket.next_open(-1))

    def _show(self, index: int | None) -> None:
        self.case: Case | None = None if index is None else self.session.open(self._docket.codes[index])
        self._at, self._looked_ahead, self.habits.query = index, False, ""
        ahead, self._ahead = self._ahead, None
        self._reasons: dict[str, str] = {}
        self._unscorable: set[str] = set()
        self.evidence = Evidence("", (), self.habits)
        if self.case:
            item = self.case.item
            self.evidence = (
                ahead[1] if ahead and ahead[0] is item else Evidence(item.code, item.sections, self.habits)
            )
            self.evidence.remarks = [
                Remark(v.letter, note) for v in self.case.voices for note in v.line_notes
            ]
            self._take(self.case)
            if self.case.questions:
                self.evidence.open_on(self.form.current.stage, task_is_new=False)
        self.await_paint()

    def _take(self, case: Case) -> None:
        """Stand on the first question that is still open."""
        self.case = case
        self._docket.mark(case.item.code, is_open=any(question.split for question in case.questions))
        ruled = {q.criterion.id: q.ruling.answer for q in case.questions if q.ruling and not q.split}
        self._unscorable = {name for name, answer in ruled.items() if answer is None}
        self.form = Form(
            [q.criterion for q in case.questions], {n: a for n, a in ruled.items() if a is not None}
        )
        self.form.at = next((n for n, question in enumerate(case.questions) if question.split), 0)
        self.await_paint()

    @property
    def has_item(self) -> bool:
        return bool(self.case and self.case.questions)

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
        if width < _ROOM_FOR_QUEUE or self.habits.zoom:
            return self.item_and_panel(width, height)
        queue = self._docket.draw(self._at or 0, _QUEUE_WIDTH, height)
        return beside(queue, self.item_and_panel(width - _QUEUE_WIDTH, height))

    def _farewell(self) -> tuple[str, list[str]]:
        key = self.keymap.key
        if self.case:
            return f"{self.case.item.code} is no longer in dispute", [f"Press {key('items')} for the queue."]
        words = [
            "Every ruling is saved."
            + " Send this file back to the organiser." * bool(self.session.study.packet)
        ]
        words = (
            words
            if self._docket.ruled
            else ["An item comes here once all its reviewers are done, if they differ."]
        )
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
        return Hearing(self.case, self.form, name in self._unscorable, self.keymap)

    def panel_beside(self, width: int, height: int) -> list[Line]:
        return self._hearing().beside(width, height)

    def panel_below(self, width: int, most: int) -> list[Line]:
        return self._hearing().below(width, most)

    def hints(self) -> list[str]:
        if not self.has_item:
            return ["back", "items"] if self._docket.codes else []
        notes = ["next_note"] if self.evidence.remarks else []
        usual = ["read_answers", "skip", "items", "back", "search", "outline", "fold", "palette"]
        ends = ["submit"] if self.form.typed or self.form.current.id in self.form.answers else []
        return ["answer", *ends, "unscorable", *notes, *self.reading_hints(), *usual]

    def hint(self, action: str) -> tuple[str, str]:
        key, label = super().hint(action)
        return key, {"answer": "rule", "submit": "reason", "items": "queue"}.get(action, label)

    def chore(self) -> Chore | None:
        return Chore(0, self._look_ahead) if self.has_item and not self._looked_ahead else None

    def _look_ahead(self) -> None:
        self._looked_ahead = True
        if (index := self._docket.next_open(self._at or 0)) is not None:
            item = self.session.item(self._docket.codes[index])
            evidence = Evidence(item.code, item.sections, self.habits)
            evidence.prepare(*self.evidence_size)
            self._ahead = (item, evidence)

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

    def do_reason(self) -> None:
        criterion = self.form.current
        answer = self.form.answers.get(criterion.id)
        if answer is None and criterion.id not in self._unscorable:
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
        with self.saving():
            case = self.session.rule(self.case, name, self.form.answers.get(name), self._reasons[name])
        del self._reasons[name]
        self._take(case)
        if not any(question.split for question in case.questions):
            self._go(self._docket.next_open(self._at))
        elif self.form.current.id == name:
            self.say("The answers changed while you were ruling. Look again.")
        elif self.form.current.stage != self.rubric.by_id.get(name, self.form.current).stage:
            self.evidence.open_on(self.form.current.stage, task_is_new=False)

    def _mind_unsaved(self) -> None:
        if any(map(str.strip, self._reasons.values())) and not self.insisting:
            raise ReviewerError(
                "your reason is not saved until you rule", "Press the key again to give it up."
            )

    def _go(self, index: int | None) -> None:
        left = self._at
        self._show(index)
        self._trail += [] if left is None else [left]

    def do_skip(self) -> None:
        self._mind_unsaved()
        following = self._docket.next_open(self._at or 0)
        if following == self._at:
            self.say("This is the only open dispute.", "muted")
        else:
            self._go(following)

    def do_back(self) -> None:
        self._mind_unsaved()
        if self._trail:
            self._show(self._trail.pop())
        else:
            self.say(
                f"Nothing came before this one. Press {self.keymap.key('items')} for earlier rulings.",
                "muted",
            )

    def do_case(self, index: int) -> None:
        self._mind_unsaved()
        self._go(index)

    def do_items(self) -> None:
        self._mind_unsaved()
        self.dialog = Picker(
            "Queue", Choices(len(self._docket.codes), self._docket.line), self._go, self._at or 0
        )

    def do_read_answers(self) -> None:
        case = self.case
        assert case
        self.dialog = Leaflet(
            "What the reviewers said", lambda w: all_answers(case, self.rubric, w), self.keymap
        )

    def do_quit(self) -> None:
        self._mind_unsaved()
        super().do_quit()
