"""Putting a judgment on the record. Reads no answers but its author's own."""

from collections.abc import Iterable, Mapping
from typing import Any

from reviewer.model.item import STAGES, ItemHead, Stage
from reviewer.model.record import Judgment, Mark, Role, Sheet
from reviewer.review.opinions import Opinion, opinion_of, unsuperseded
from reviewer.store.assignments import Slot
from reviewer.store.entries import judgment_entry, new_id, now
from reviewer.store.study import Study


def record_judgment(
    study: Study,
    author: str,
    role: Role,
    item: ItemHead,
    stage: Stage,
    sheet: Sheet,
    *,
    revision: int,
    imported: bool = False,
    details: Mapping[str, Any] | None = None,
) -> Judgment:
    """On disk when this returns. `revision` is that of the rubric which the author was shown."""
    with study.transaction():
        own = study.log.judgments(role, author=author, item=item.code)
        revised = [judgment.id for judgment in unsuperseded(own) if judgment.stage == stage]
        slot = study.assignments.get(author, item.code) if role == "reviewer" else None
        marks: list[Mark] = ["after-unblinding"] if study.unblinded else []
        if role == "reviewer":
            marks += _influences(study, author, item, slot)
            # An import does not say when its answers were given, so only a change is known to be late.
            if imported:
                late = bool(revised) and _answered_later_stage(study, author, item, stage)
            else:
                late = is_locked(study, author, item, stage)
            marks += ["after-lock"] if late else []
        judgment = Judgment(
            id=new_id(),
            author=author,
            role=role,
            item=item.code,
            stage=stage,
            sheet=sheet,
            item_sha256=item.sha256,
            rubric_sha256=study.revisions.at(revision).sha256,
            revision=revision,
            supersedes=tuple(revised),
            marks=tuple(marks),
            imported=imported,
            swapped=bool(slot and slot.swapped and not imported),
            at=now(),
            details=details,
        )
        study.log.append(judgment_entry(judgment))
        if slot:
            study.drafts.discard(author, item.code, stage)
            update_progress(study, [slot])
    return judgment


def is_locked(study: Study, reviewer: str, item: ItemHead, stage: Stage) -> bool:
    """Whether a later stage of the item's task has opened for this reviewer."""
    if stage == study.stages[-1]:
        return False
    due = study.assignments.earliest_due(reviewer, item.task)
    if due and STAGES.index(due) > STAGES.index(stage):
        return True
    return _answered_later_stage(study, reviewer, item, stage)


def due_from(opinion: Opinion, guess: bool) -> Stage | None:
    """The stage that an assignment needs next."""
    if opinion.owed:
        return opinion.owed[0].stage
    return "guess" if guess and not opinion.closed_by and "guess" not in opinion.latest else None


def update_progress(study: Study, slots: Iterable[Slot]) -> None:
    """Work out afresh what each of these assignments still needs."""
    revisions, tasks = study.revisions, set()
    for slot in slots:
        own = study.log.judgments(author=slot.reviewer, item=slot.item)
        opinion = opinion_of(slot.reviewer, own, revisions)
        due = due_from(opinion, study.design.guess)
        if (due, opinion.flag) != (slot.due, slot.flag):
            study.assignments.set_progress(slot.reviewer, slot.item, due, opinion.flag)
        tasks.add((slot.reviewer, slot.task))
    if len(study.stages) > 1 or revisions.number > 1:
        for reviewer, task in tasks:
            study.assignments.update_waiting(reviewer, task)


def _influences(study: Study, reviewer: str, item: ItemHead, slot: Slot | None) -> list[Mark]:
    found: dict[Mark, bool] = {
        "after-ruling": study.log.has("ruling", item=item.code),
        "after-adjudicating": any(
            sight.author.casefold() == reviewer.casefold()
            for sight in study.log.entries("sight", item=item.code)
        ),
        "third-opinion": bool(slot and slot.third_opinion),
    }
    return [mark for mark, holds in found.items() if holds]


def _answered_later_stage(study: Study, reviewer: str, item: ItemHead, stage: Stage) -> bool:
    if stage == study.stages[-1]:
        return False
    codes = {item.code, *(slot.item for slot in study.assignments.of_task(reviewer, item.task))}
    return any(
        STAGES.index(judgment.stage) > STAGES.index(stage)
        for code in codes
        for judgment in study.log.judgments(author=reviewer, item=code)
    )
