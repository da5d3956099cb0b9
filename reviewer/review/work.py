"""One stage of one item, made ready for one reviewer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from reviewer.model.hashing import digest
from reviewer.model.item import Item, Section, Stage
from reviewer.model.record import CLOSING_FLAGS, Judgment, Sheet
from reviewer.model.revisions import Revisions
from reviewer.model.rubric import Answer, Criterion, Rubric
from reviewer.review.opinions import opinion_of, unsuperseded
from reviewer.review.practice import PracticeItem
from reviewer.review.progress import is_locked
from reviewer.review.sheets import (
    Missing,
    gaps,
    guess_criteria,
    item_with_sides_swapped,
    sheet_with_sides_swapped,
)
from reviewer.review.tags import own_tags
from reviewer.store.assignments import Slot
from reviewer.store.study import Study

STAGE_NAMES: dict[Stage, str] = {"product": "the work", "process": "the steps", "guess": "your guess"}


class EarlierAnswer(NamedTuple):
    criterion: Criterion  # as it was then
    answer: Answer
    stands: bool  # False if the question has changed, and is asked again


@dataclass(frozen=True)
class Work:
    """A pair comes as this reviewer is to see it: side `a` is on the left, and answer `a` means that one."""

    item: Item  # with the sections that are open in this stage, and no others
    stage: Stage
    position: int
    total: int
    rubric: Rubric
    revision: int
    # All that may be asked now; after an amendment, only what changed. `asked` says which of them apply.
    criteria: tuple[Criterion, ...]
    sheet: Sheet  # the draft, else `saved`
    saved: Sheet = field(default_factory=Sheet)  # on the record: any earlier answers, and their tags
    submitted: Sheet | None = None  # `saved`, if they have answered this stage before
    # Their answers that count, to the questions that are not asked now. `when` may depend on them.
    other_answers: Mapping[str, Answer] = field(default_factory=dict)
    amended: bool = False  # it is back because the rubric changed
    earlier: tuple[EarlierAnswer, ...] = ()  # to keep in view, where only some questions are asked again
    new_task: bool = False  # there is a prompt that this reviewer has not seen
    locked: bool = False  # a change now is kept and marked, but left out of the headline figures
    clashing: tuple[Sheet, ...] = ()  # their rival answers, given in two packets; submitting settles it
    practice: PracticeItem | None = None
    swapped: bool = False
    version: str = ""  # changes with the item, the rubric, and their answers on the record

    def asked(self, sheet: Sheet) -> tuple[Criterion, ...]:
        """The criteria that apply, given the answers on this sheet so far."""
        applying = {each.id for each in self.rubric.asked({**sheet.answers, **self.other_answers})}
        return tuple(each for each in self.criteria if not each.when or each.id in applying)

    def may_be_asked(self) -> tuple[Criterion, ...]:
        """`criteria`, without those that no answer given now could make apply."""
        here = {each.id for each in self.criteria}
        return tuple(
            each
            for each in self.criteria
            if replace(each, when=tuple(w for w in each.when if w[0] not in here)).applies(self.other_answers)
        )

    def without_unasked(self, sheet: Sheet) -> Sheet:
        """Without blank notes, and without what it says to questions that `when` does not ask."""
        applying = {each.id for each in self.rubric.asked({**sheet.answers, **self.other_answers})}
        unasked = {each.id for each in self.rubric.criteria if each.id not in applying}
        return sheet._replace(
            answers={name: answer for name, answer in sheet.answers.items() if name not in unasked},
            notes={name: note for name, note in sheet.notes.items() if note.strip() and name not in unasked},
        )

    def is_submitted_as(self, sheet: Sheet) -> bool:
        """Whether the sheet says just what is on the record, and that leaves nothing to answer."""
        said = sheet._replace(answers={}) if sheet.flag in CLOSING_FLAGS else self.without_unasked(sheet)
        return said._replace(seconds=0.0) == self.submitted and not self.gaps(said)

    def gaps(self, sheet: Sheet) -> list[Missing]:
        """What it still needs before it can be submitted."""
        return gaps(self.asked(sheet), sheet)

    @property
    def takes_tags(self) -> bool:
        """And flags. Neither a guess nor a practice item does."""
        return self.stage != "guess" and not self.practice

    def notices(self) -> list[str]:
        """Why it is asked again, and what becomes of the answers, where that is not as usual."""
        found = ["The rubric changed after you scored this. Only what changed is asked."] * self.amended
        if self.clashing:
            found.append("Your packets answered this differently. Submit the answers that should stand.")
        elif self.locked and self.submitted and not self.gaps(self.submitted):
            found.append("Locked by a later stage: a change is kept, but left out of the headline result.")
        elif self.locked:
            found.append("You have seen a later stage, so this will count, but not towards agreement.")
        return found

    def unseen(self, seen: Collection[Section]) -> Section | None:
        """What to bring up before a first answer is taken, so that nothing is judged unseen."""
        return None if self.submitted else unseen_work(self.item, self.stage, seen)


def main_sections(item: Item, stage: Stage) -> list[Section]:
    """For each run, the section that this stage's questions are about. It must be seen before an answer."""
    main: dict[str, Section] = {}
    for section in item.sections:
        if section.is_work and section.stage == stage:
            main.setdefault(section.side, section)
    return list(main.values())


def unseen_work(item: Item, stage: Stage, seen: Collection[Section]) -> Section | None:
    return next((each for each in main_sections(item, stage) if each not in seen), None)


def prepare(study: Study, slot: Slot, stage: Stage, item: Item, new_task: bool) -> Work:
    revisions, rubric = study.revisions, study.rubric
    own = study.log.judgments(author=slot.reviewer, item=slot.item)
    opinion, tags = opinion_of(slot.reviewer, own, revisions), own_tags(study, slot.reviewer, slot.item)
    heads = [judgment for judgment in unsuperseded(own) if judgment.stage == stage]

    def as_shown(sheet: Sheet) -> Sheet:
        return sheet_with_sides_swapped(sheet, rubric) if slot.swapped else sheet

    sheets = [as_shown(standing_sheet(each, revisions)._replace(tags=tags)) for each in heads]
    submitted = sheets[0] if len(sheets) == 1 else None
    sheet = saved = submitted or as_shown(Sheet(tags=tags))
    if draft := study.drafts.get(slot.reviewer, slot.item, stage):
        revision, drafted = draft
        sheet = as_shown(drafted if stage == "guess" else still_standing(drafted, revision, revisions))
    criteria = guess_criteria(study) if stage == "guess" else rubric.criteria_for(item.points, stage)
    owed = {each.id for each in opinion.owed if each.stage == stage} if submitted else set()
    if owed:
        criteria = _with_followers(criteria, owed)
    counted = as_shown(Sheet(opinion.answers)).answers
    return Work(
        item=item,
        stage=stage,
        position=slot.position,
        total=study.assignments.total(slot.reviewer),
        rubric=rubric,
        revision=revisions.number,
        criteria=criteria,
        sheet=sheet,
        saved=saved,
        submitted=submitted,
        other_answers={
            name: answer for name, answer in counted.items() if all(name != each.id for each in criteria)
        },
        amended=bool(owed) and heads[0].revision < revisions.number,
        earlier=_earlier_answers(heads[0], item, revisions, slot.swapped) if owed else (),
        new_task=new_task,
        locked=is_locked(study, slot.reviewer, slot.task, stage),
        clashing=() if submitted else tuple(sheets),
        swapped=slot.swapped,
        version=digest([item.sha256, stage, revisions.number, sorted(each.id for each in heads)])[:16],
    )


def _with_followers(criteria: Sequence[Criterion], names: Collection[str]) -> tuple[Criterion, ...]:
    """Those that are named, and those whose `when` depends on one of them."""
    kept: dict[str, Criterion] = {}
    for criterion in criteria:
        if criterion.id in names or any(name in kept for name, _ in criterion.when):
            kept[criterion.id] = criterion
    return tuple(kept.values())


def _earlier_answers(
    judgment: Judgment, item: Item, revisions: Revisions, swapped: bool
) -> tuple[EarlierAnswer, ...]:
    rubric, standing = revisions.at(judgment.revision), revisions.standing(judgment.revision, judgment.stage)
    answers = (sheet_with_sides_swapped(judgment.sheet, rubric) if swapped else judgment.sheet).answers
    then = rubric.criteria_for(item.points, judgment.stage)
    return tuple(EarlierAnswer(c, answers[c.id], c.id in standing) for c in then if c.id in answers)


def item_as_shown(study: Study, code: str, stages: tuple[Stage, ...], swapped: bool) -> Item:
    item = study.items.get(code, stages)
    return item_with_sides_swapped(item) if swapped else item


def still_standing(sheet: Sheet, revision: int, revisions: Revisions) -> Sheet:
    """The sheet without what it said of criteria that have changed since `revision`."""
    standing = {name for name, first in revisions.since.items() if first <= revision}
    return sheet._replace(
        answers={name: answer for name, answer in sheet.answers.items() if name in standing},
        notes={name: note for name, note in sheet.notes.items() if name in standing or not name},
        open_points={name: points for name, points in sheet.open_points.items() if name in standing},
    )


def standing_sheet(judgment: Judgment, revisions: Revisions) -> Sheet:
    """What still stands of a judgment, without the time that it took."""
    sheet = judgment.sheet._replace(seconds=0.0)
    return sheet if judgment.stage == "guess" else still_standing(sheet, judgment.revision, revisions)


def visible_stages(study: Study, stage: Stage) -> tuple[Stage, ...]:
    """Whose sections are on screen while `stage` is answered."""
    return ("product",) if stage == "product" or "process" not in study.stages else ("product", "process")


def stage_reached(study: Study, slot: Slot) -> Stage:
    """The furthest stage of this item that is open to its reviewer."""
    return study.assignments.earliest_due(slot.reviewer, slot.task) or study.stages[-1]
