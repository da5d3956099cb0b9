"""One reviewer's scoring session. It loads nobody else's answers."""

from collections import Counter, deque
from functools import lru_cache, partial
from typing import Literal, NamedTuple

from reviewer.model.errors import ReviewerError
from reviewer.model.item import STAGES, Item, Stage
from reviewer.model.record import CLOSING_FLAGS, Sheet
from reviewer.review.opinions import opinion_of
from reviewer.review.practice import Feedback, PracticeItem, practice_items, record_practice
from reviewer.review.sheets import gaps, turned_sheet
from reviewer.review.submit import record_judgment
from reviewer.review.work import Work, item_as_shown, prepare, stage_reached, visible_stages
from reviewer.store.assignments import Slot
from reviewer.store.study import Study

_PACE_SAMPLE = 30
_FEWEST_FOR_A_PACE = 3


class Progress(NamedTuple):
    done: int
    total: int
    share: float  # of all stages of all items
    seconds_left: float | None  # None until there is a pace to go by
    begun: int  # items with a later stage to go


class OwnItem(NamedTuple):
    position: int
    code: str
    state: Literal["done", "flagged", "skipped", "started", "to do"]


class ScoringSession:
    """Its methods may be called from any thread. A save that fails raises ReviewerError."""

    def __init__(self, study: Study, name: str) -> None:
        if study.packet and study.packet.role != "reviewer":
            raise ReviewerError(
                "this is an adjudicator's packet", "Open it with `reviewer adjudicate`.", str(study.path)
            )
        self.study = study
        self.reviewer = study.reviewer(name)
        study.database.check_writable()
        study.database.stay_small()
        practised = study.log.items_with("practice", role="reviewer", author=self.reviewer)
        self._practice = practice_items(study)
        self._to_practise = [each for each in self._practice if each.item.code not in practised]
        earlier = study.log.some_judgments(self.reviewer, _PACE_SAMPLE)
        # True until their first submission: the time to show the rubric's instructions.
        self.is_new = not earlier and not practised
        self._pace = deque((j.sheet.seconds for j in earlier if j.sheet.seconds), _PACE_SAMPLE)
        # Counted once and then kept up, so that a submission takes no longer in a large study.
        self._due = Counter[Stage | None](
            {s: study.assignments.count_due(self.reviewer, s) for s in study.stages[1:]}
        )
        self._due[study.stages[0]] = study.assignments.unfinished(self.reviewer) - self._due.total()
        self._tasks_seen: set[str] = set()
        self._trail: list[tuple[str, Stage]] = []
        self._item = lru_cache(maxsize=3)(partial(item_as_shown, study))

    def start(self) -> Work | None:
        """Where they left half-given answers, or else what is next."""
        draft = None if self._to_practise else self.study.drafts.latest(self.reviewer)
        slot = self.study.assignments.get(self.reviewer, draft[0]) if draft else None
        if draft and slot and not slot.skipped:
            return self.open(*draft)
        return self.next()

    def next(self) -> Work | None:
        """The first unscored item, skipped ones last. None when all is done."""
        if self._to_practise:
            return self._practice_work(self._to_practise[0])
        with self.study.transaction(write=False):
            ready = self.study.assignments.ready(self.reviewer, 1)
            return self.open(ready[0].item) if ready else None

    def upcoming(self, work: Work) -> Item | None:
        """Load the item likely to follow, so that `next` returns this very object without waiting."""
        for slot in self.study.assignments.ready(self.reviewer, 2):
            if slot.item != work.item.code and slot.due:
                return self._item(slot.item, visible_stages(self.study, slot.due), slot.swapped)
        return None

    def open(self, code: str, stage: Stage | None = None) -> Work:
        """One of their own items: at the stage that is due, and never at one that is not open yet."""
        with self.study.transaction(write=False):
            slot = self._slot(code)
            wanted = (
                (stage if stage in self.study.stages else None) or slot.due or self._stage_to_revisit(slot)
            )
            stage = min(wanted, stage_reached(self.study, slot), key=STAGES.index)
            item = self._item(slot.item, visible_stages(self.study, stage), slot.swapped)
            return prepare(self.study, slot, stage, item, self._first_sight_of_task(slot, item))

    def previous(self, work: Work | None) -> Work | None:
        """One step back from `work`, or from the end: through this session, then up the list."""
        if work and work.practice:
            return None
        here = (work.item.code, work.stage) if work else None
        trail = self._trail[: self._trail.index(here)] if here in self._trail else self._trail
        if trail and (here in self._trail or not work or work.submitted is None):
            return self.open(*trail[-1])
        position = work.position - 1 if work else self.study.assignments.total(self.reviewer)
        slot = self.study.assignments.at(self.reviewer, position)
        return self.open(slot.item) if slot else None

    def is_amended(self, work: Work) -> bool:
        """Whether it is back because a question changed, and not because an import left one unanswered."""
        if work.submitted is None or not (open_again := gaps(work.criteria, work.submitted)):
            return False
        changed = max(self.study.revisions.since.get(gap.criterion, 0) for gap in open_again)
        own = self.study.log.judgments(author=self.reviewer, item=work.item.code)
        return any(judgment.revision < changed for judgment in own)

    def save_draft(self, work: Work, sheet: Sheet) -> None:
        """Keep half-given answers. A sheet that says nothing new leaves no draft."""
        place = (self.reviewer, work.item.code, work.stage)
        if sheet._replace(seconds=0.0) == (work.submitted or Sheet()):
            if self.study.drafts.get(*place):
                self.study.drafts.discard(*place)
        else:
            self.study.drafts.put(*place, work.revision, self._as_stored(work, sheet))

    def submit(self, work: Work, sheet: Sheet) -> Feedback | None:
        """On disk when this returns. Check `sheets.gaps` first. A practice item gives feedback."""
        sheet = self._checked(work, sheet)
        if work.practice:
            feedback = record_practice(self.study, self.reviewer, work.practice, sheet)
            self._leave(work)
            self.is_new = False
            return feedback
        code, assignments = work.item.code, self.study.assignments
        with self.study.transaction():
            before = assignments.get(self.reviewer, code)
            if before and before.due != work.stage and sheet._replace(seconds=0.0) == work.submitted:
                self.study.drafts.discard(self.reviewer, code, work.stage)
            else:
                stored = self._as_stored(work, sheet)
                record_judgment(
                    self.study,
                    self.reviewer,
                    "reviewer",
                    work.item.head,
                    work.stage,
                    stored,
                    revision=work.revision,
                )
            after = assignments.get(self.reviewer, code)
        if before and after:
            self._due[before.due] -= 1
            self._due[after.due] += 1
        if work.submitted is None and sheet.seconds:
            self._pace.append(sheet.seconds)
        self.is_new = False
        self._leave(work)
        return None

    def skip(self, work: Work) -> None:
        """Leave it for last. A skipped practice item comes again in the next session."""
        if not work.practice:
            with self.study.transaction():
                self.study.assignments.skip(self.reviewer, work.item.code)
        self._leave(work)

    def progress(self) -> Progress:
        total, stages = self.study.assignments.total(self.reviewer), self.study.stages
        left = min(sum(self._due[stage] for stage in stages), total)
        steps_left = sum(self._due[stage] * (len(stages) - place) for place, stage in enumerate(stages))
        # The median, so that one item left open over lunch changes nothing.
        pace = sorted(self._pace)[len(self._pace) // 2] if len(self._pace) >= _FEWEST_FOR_A_PACE else None
        share = max(0.0, 1 - steps_left / (total * len(stages))) if total else 0.0
        begun = max(left - self._due[stages[0]], 0)
        return Progress(total - left, total, share, pace and pace * steps_left, begun)

    def own_items(self) -> list[OwnItem]:
        first_stage = self.study.stages[0]
        return [
            OwnItem(
                slot.position,
                slot.item,
                ("skipped" if slot.skipped else "to do" if slot.due == first_stage else "started")
                if slot.due
                else ("flagged" if slot.flag else "done"),
            )
            for slot in self.study.assignments.pages_of(self.reviewer)
        ]

    def _slot(self, code: str) -> Slot:
        slot = self.study.assignments.get(self.reviewer, code)
        if slot is None:
            raise ReviewerError(f"{code} is not among your items", "It may have been handed to someone else.")
        return slot

    def _stage_to_revisit(self, slot: Slot) -> Stage:
        """The stage that holds a closing flag, so that it can be lifted; else the last with a rubric."""
        own = self.study.log.judgments(author=self.reviewer, item=slot.item)
        closer = opinion_of(self.reviewer, own, self.study.revisions).closed_by
        return closer.stage if closer else self.study.rubric.stages[-1]

    def _first_sight_of_task(self, slot: Slot, item: Item) -> bool:
        if slot.task in self._tasks_seen:
            return False
        self._tasks_seen.add(slot.task)
        return any(section.kind == "task" for section in item.sections) and not any(
            self.study.log.has("judgment", role="reviewer", author=self.reviewer, item=sibling.item)
            for sibling in self.study.assignments.of_task(self.reviewer, slot.task)
        )

    def _practice_work(self, practice: PracticeItem) -> Work:
        revisions = self.study.revisions
        draft = self.study.drafts.get(self.reviewer, practice.item.code, "product")
        return Work(
            item=practice.item,
            stage="product",
            position=self._practice.index(practice) + 1,
            total=len(self._practice),
            criteria=tuple(c for c in revisions.current.criteria if c.id in practice.reference),
            sheet=draft[1] if draft and draft[0] == revisions.number else Sheet(),
            revision=revisions.number,
            new_task=any(section.kind == "task" for section in practice.item.sections),
            practice=practice,
        )

    def _checked(self, work: Work, sheet: Sheet) -> Sheet:
        if sheet.flag in CLOSING_FLAGS and work.stage != "guess":
            return sheet._replace(answers={})
        asked = {criterion.id: criterion for criterion in work.criteria}
        known = asked if work.stage == "guess" else self.study.revisions.at(work.revision).by_id
        answers = {name: known[name].parse(given) for name, given in sheet.answers.items() if given != ""}
        notes = {name: note for name, note in sheet.notes.items() if note.strip()}
        sheet = sheet._replace(answers=answers, notes=notes)
        for gap in gaps(work.criteria, sheet):
            missing = "an answer" if gap.needs == "answer" else "a note"
            raise ReviewerError(f'"{asked[gap.criterion].question}" needs {missing}', "Give it, then submit.")
        return sheet

    def _as_stored(self, work: Work, sheet: Sheet) -> Sheet:
        return turned_sheet(sheet, self.study.revisions.at(work.revision)) if work.swapped else sheet

    def _leave(self, work: Work) -> None:
        if work.practice:
            self._to_practise = [each for each in self._to_practise if each is not work.practice]
        elif (work.item.code, work.stage) not in self._trail:
            self._trail.append((work.item.code, work.stage))
