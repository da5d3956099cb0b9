"""Putting judgments on the record. Reads no answers but their authors' own."""

from collections.abc import Mapping, Sequence
from typing import Any

from reviewer.model.errors import ReviewerError
from reviewer.model.frozen import Frozen
from reviewer.model.item import ItemHead, Stage
from reviewer.model.record import Judgment, Mark, Role, Sheet
from reviewer.review.opinions import opinion_of, unsuperseded
from reviewer.review.progress import Writes, is_locked, own_judgments, own_slots
from reviewer.store.assignments import Slot
from reviewer.store.entries import Entry, judgment_entry, new_id, now
from reviewer.store.log import by_item
from reviewer.store.study import Study


class Submission(Frozen, frozen=True):
    author: str
    item: ItemHead
    stage: Stage
    sheet: Sheet
    details: Mapping[str, Any] | None = None


def record_judgment(
    study: Study,
    author: str,
    role: Role,
    item: ItemHead,
    stage: Stage,
    sheet: Sheet,
    *,
    revision: int,
    details: Mapping[str, Any] | None = None,
) -> None:
    """On disk when this returns. `revision` is that of the rubric which the author was shown."""
    with study.transaction():
        if study.items.find(item.code) != item:
            raise ReviewerError(f"{item.code} was blinded again after it was shown", "Quit, and start again.")
        writes = Writes()
        add_judgments(
            writes, study, role, [Submission(author, item, stage, sheet, details)], revision=revision
        )
        writes.open_stages(study, study.revisions)
        writes.store(study)


def add_judgments(
    writes: Writes,
    study: Study,
    role: Role,
    submissions: Sequence[Submission],
    *,
    revision: int,
    imported: bool = False,
) -> None:
    """It only reads the study. All of one author's submissions on one item must come in one call."""
    revisions, at, guess = study.revisions, now(), study.design.guess
    rubric_sha256 = revisions.at(revision).sha256
    for_all: tuple[Mark, ...] = ("after-unblinding",) if study.unblinded else ()
    wanted = dict.fromkeys((each.author, each.item.code) for each in submissions)
    earlier, drafted = own_judgments(study, role, wanted), study.drafts.places()
    slots = own_slots(study, wanted) if role == "reviewer" else {}
    sights = by_item(study.log.entries_on([code for _, code in wanted], "sight"))
    for each in submissions:
        author, item, stage = each.author, each.item, each.stage
        own, slot, marks = earlier[author, item.code], slots.get((author, item.code)), for_all
        revised = tuple(sorted([j.id for j in unsuperseded(own) if j.stage == stage])) if own else ()
        if role == "reviewer":
            # An import does not say when its answers were given, so only a change is known to be late.
            late = (bool(revised) or not imported) and is_locked(study, author, item.task, stage)
            marks += _influences(study, author, sights.get(item.code, ()), slot, late)
            writes.reach(author, item.task, stage)
        judgment = Judgment(
            id=new_id(),
            author=author,
            role=role,
            item=item.code,
            stage=stage,
            sheet=each.sheet,
            item_sha256=item.sha256,
            rubric_sha256=rubric_sha256,
            revision=revision,
            supersedes=revised,
            marks=marks,
            imported=imported,
            swapped=bool(slot and slot.swapped and not imported),
            at=at,
            details=each.details,
        )
        writes.entries.append(judgment_entry(judgment))
        own.append(judgment)
        if slot:
            if (author, item.code, stage) in drafted:
                writes.spent_drafts.append((author, item.code, stage))
            writes.note(slot, opinion_of(author, own, revisions), guess)


def _influences(
    study: Study, reviewer: str, sights: Sequence[Entry], slot: Slot | None, late: bool
) -> tuple[Mark, ...]:
    marks: list[Mark] = []
    # A ruling always comes with its author's sight of the item.
    if sights and study.log.has("ruling", item=sights[0].item):
        marks.append("after-ruling")
    if sights and reviewer.casefold() in [sight.author.casefold() for sight in sights]:
        marks.append("after-adjudicating")
    if slot and slot.third_opinion:
        marks.append("third-opinion")
    if late:
        marks.append("after-lock")
    return tuple(marks)
