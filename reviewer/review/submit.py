"""Putting a judgment on the record. Reads no answers but its author's own."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from reviewer.model.errors import ReviewerError
from reviewer.model.item import STAGES, ItemHead, Stage
from reviewer.model.record import Judgment, Mark, Role, Sheet
from reviewer.review.opinions import Opinion, opinion_of, unsuperseded
from reviewer.store.assignments import Slot
from reviewer.store.entries import event, judgment_entry, new_id, now
from reviewer.store.study import Study


class Submission(NamedTuple):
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
    record_judgments(study, role, [Submission(author, item, stage, sheet, details)], revision=revision)


def record_judgments(
    study: Study, role: Role, submissions: Iterable[Submission], *, revision: int, imported: bool = False
) -> None:
    """In one transaction, with at most one submission for each author and item."""
    with study.transaction():
        revisions, at = study.revisions, now()
        for_all: list[Mark] = ["after-unblinding"] if study.unblinded else []
        entries, advanced = [], []
        for author, item, stage, sheet, details in submissions:
            if not imported and study.items.find(item.code) != item:
                raise ReviewerError(
                    f"{item.code} was blinded again after it was shown", "Quit, and start again."
                )
            own = study.log.judgments(role, author=author, item=item.code)
            revised = tuple(sorted([j.id for j in unsuperseded(own) if j.stage == stage]))
            slot, marks = None, for_all
            if role == "reviewer":
                slot = study.assignments.get(author, item.code)
                # An import does not say when its answers were given, so only a change is known to be late.
                late = (bool(revised) or not imported) and is_locked(study, author, item.task, stage)
                marks = for_all + _influences(study, author, item, slot, late)
            judgment = Judgment(
                id=new_id(),
                author=author,
                role=role,
                item=item.code,
                stage=stage,
                sheet=sheet,
                item_sha256=item.sha256,
                rubric_sha256=revisions.at(revision).sha256,
                revision=revision,
                supersedes=revised,
                marks=tuple(marks),
                imported=imported,
                swapped=bool(slot and slot.swapped and not imported),
                at=at,
                details=details,
            )
            entries.append(judgment_entry(judgment))
            if role == "reviewer" and stage != revisions.current.stages[0]:
                _record_opening(study, author, item.task, stage)
            if slot:
                study.drafts.discard(author, item.code, stage)
                advanced.append((slot, opinion_of(author, [*own, judgment], revisions)))
        study.log.append(*entries)
        _store_progress(study, advanced)


def is_locked(study: Study, reviewer: str, task: str, stage: Stage) -> bool:
    """Whether a later stage of the task has ever opened for this reviewer."""
    return stage != study.stages[-1] and _furthest_opened(study, reviewer, task) > STAGES.index(stage)


def due_from(opinion: Opinion, guess: bool) -> Stage | None:
    """The stage that an assignment needs next."""
    if opinion.owed:
        return opinion.owed[0].stage
    return "guess" if guess and not opinion.closed_by and "guess" not in opinion.latest else None


def update_progress(study: Study, slots: Iterable[Slot]) -> None:
    """Work out afresh what each of these assignments still needs."""
    revisions = study.revisions

    def opinion(slot: Slot) -> Opinion:
        return opinion_of(slot.reviewer, study.log.judgments(author=slot.reviewer, item=slot.item), revisions)

    _store_progress(study, ((slot, opinion(slot)) for slot in slots))


def _store_progress(study: Study, opinions: Iterable[tuple[Slot, Opinion]]) -> None:
    tasks = set()
    for slot, opinion in opinions:
        progress = due_from(opinion, study.design.guess), opinion.flag
        if progress != (slot.due, slot.flag):
            study.assignments.set_progress(slot.reviewer, slot.item, *progress)
        tasks.add((slot.reviewer, slot.task))
    if len(study.stages) > 1 or study.revisions.number > 1:
        for reviewer, task in sorted(tasks):
            study.assignments.update_waiting(reviewer, task)
            if (due := study.assignments.earliest_due(reviewer, task)) and due != study.stages[0]:
                _record_opening(study, reviewer, task, due)


def _influences(study: Study, reviewer: str, item: ItemHead, slot: Slot | None, late: bool) -> list[Mark]:
    # A ruling always comes with its author's sight of the item.
    sights = study.log.entries("sight", item=item.code)
    found: dict[Mark, bool] = {
        "after-ruling": bool(sights) and study.log.has("ruling", item=item.code),
        "after-adjudicating": any(sight.author.casefold() == reviewer.casefold() for sight in sights),
        "third-opinion": bool(slot and slot.third_opinion),
        "after-lock": late,
    }
    return [mark for mark, holds in found.items() if holds]


def _record_opening(study: Study, reviewer: str, task: str, stage: Stage) -> None:
    """On the record, since a late run or an amendment sends the task back to its first stage."""
    if _furthest_opened(study, reviewer, task) < STAGES.index(stage):
        study.log.append(event("opened", {"stage": stage}, reviewer, "reviewer", task))


def _furthest_opened(study: Study, reviewer: str, task: str) -> int:
    openings = study.log.entries("opened", role="reviewer", author=reviewer, item=task)
    return max((STAGES.index(opening.data["stage"]) for opening in openings), default=0)
