"""One stage of one item, made ready for one reviewer."""

from dataclasses import dataclass, replace

from reviewer.model.item import Item, Stage
from reviewer.model.record import Sheet
from reviewer.model.revisions import Revisions
from reviewer.model.rubric import Criterion
from reviewer.review.opinions import opinion_of, unsuperseded
from reviewer.review.practice import PracticeItem
from reviewer.review.progress import is_locked
from reviewer.review.sheets import guess_criteria, turned_item, turned_sheet
from reviewer.store.assignments import Slot
from reviewer.store.study import Study


@dataclass(frozen=True)
class Work:
    """A pair comes as this reviewer is to see it: side `a` is on the left, and answer `a` means that one."""

    item: Item  # with the sections that are open in this stage, and no others
    stage: Stage
    position: int
    total: int
    criteria: tuple[Criterion, ...]  # to ask now; after an amendment, only those that changed
    sheet: Sheet  # the draft, else the earlier answers, else blank
    revision: int
    new_task: bool = False  # there is a prompt that this reviewer has not seen
    submitted: Sheet | None = None  # their earlier answers, when they come back to it
    locked: bool = False  # a change now is kept and marked, but left out of the headline figures
    clashing: tuple[Sheet, ...] = ()  # from two packets; submitting settles which one stands
    practice: PracticeItem | None = None
    swapped: bool = False


def prepare(study: Study, slot: Slot, stage: Stage, item: Item, new_task: bool) -> Work:
    revisions = study.revisions
    own = study.log.judgments(author=slot.reviewer, item=slot.item)
    criteria = guess_criteria(study) if stage == "guess" else revisions.by_stage[stage]

    def as_shown(revision: int, sheet: Sheet) -> Sheet:
        if stage != "guess":
            sheet = still_standing(sheet, revision, revisions)
        return turned_sheet(sheet, revisions.current) if slot.swapped else sheet

    earlier = [
        as_shown(judgment.revision, judgment.sheet._replace(seconds=0.0))
        for judgment in unsuperseded(own)
        if judgment.stage == stage
    ]
    submitted = earlier[0] if len(earlier) == 1 else None
    if submitted:
        owed = opinion_of(slot.reviewer, own, revisions).owed
        criteria = tuple(criterion for criterion in owed if criterion.stage == stage) or criteria
    draft = study.drafts.get(slot.reviewer, slot.item, stage)
    work = Work(
        item=item,
        stage=stage,
        position=slot.position,
        total=study.assignments.total(slot.reviewer),
        criteria=criteria,
        sheet=as_shown(*draft) if draft else submitted or Sheet(),
        revision=revisions.number,
        new_task=new_task,
        submitted=submitted,
        clashing=() if submitted else tuple(earlier),
        swapped=slot.swapped,
    )
    return replace(work, locked=is_locked(study, slot.reviewer, slot.task, stage))


def item_as_shown(study: Study, code: str, stages: tuple[Stage, ...], swapped: bool) -> Item:
    item = study.items.get(code, stages)
    return turned_item(item) if swapped else item


def still_standing(sheet: Sheet, revision: int, revisions: Revisions) -> Sheet:
    """The sheet without what it said of criteria that have changed since `revision`."""
    standing = {name for name, first in revisions.since.items() if first <= revision}
    return sheet._replace(
        answers={name: answer for name, answer in sheet.answers.items() if name in standing},
        notes={name: note for name, note in sheet.notes.items() if name in standing or not name},
    )


def visible_stages(study: Study, stage: Stage) -> tuple[Stage, ...]:
    """Whose sections are on screen while `stage` is answered."""
    return ("product",) if stage == "product" or "process" not in study.stages else ("product", "process")


def stage_reached(study: Study, slot: Slot) -> Stage:
    """The furthest stage of this item that is open to its reviewer."""
    return study.assignments.earliest_due(slot.reviewer, slot.task) or study.stages[-1]
