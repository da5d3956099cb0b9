"""Putting a judgment on the record. Reads no answers but its author's own."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from reviewer.model.errors import ReviewerError
from reviewer.model.item import ItemHead, Stage
from reviewer.model.record import Judgment, Mark, Role, Sheet
from reviewer.review.opinions import opinion_of, unsuperseded
from reviewer.review.progress import is_locked, own_judgments, own_slots, record_opening, store_progress
from reviewer.store.assignments import Slot
from reviewer.store.entries import Entry, judgment_entry, new_id, now
from reviewer.store.log import by_item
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
    study: Study, role: Role, submissions: Sequence[Submission], *, revision: int, imported: bool = False
) -> None:
    """In one transaction, with at most one submission for each author and item."""
    wanted = [(each.author, each.item.code) for each in submissions]
    with study.transaction():
        revisions, at = study.revisions, now()
        earlier = own_judgments(study, role, wanted)
        slots = own_slots(study, wanted) if role == "reviewer" else {}
        sights = by_item(study.log.entries_on([code for _, code in wanted], "sight"))
        for_all: list[Mark] = ["after-unblinding"] if study.unblinded else []
        entries, advanced = [], []
        for author, item, stage, sheet, details in submissions:
            if not imported and study.items.find(item.code) != item:
                raise ReviewerError(
                    f"{item.code} was blinded again after it was shown", "Quit, and start again."
                )
            own, slot, marks = earlier[author, item.code], slots.get((author, item.code)), for_all
            revised = tuple(sorted([j.id for j in unsuperseded(own) if j.stage == stage])) if own else ()
            if role == "reviewer":
                # An import does not say when its answers were given, so only a change is known to be late.
                late = (bool(revised) or not imported) and is_locked(study, author, item.task, stage)
                marks = for_all + _influences(study, author, sights.get(item.code, ()), slot, late)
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
                record_opening(study, author, item.task, stage)
            if slot:
                study.drafts.discard(author, item.code, stage)
                advanced.append((slot, opinion_of(author, [*own, judgment], revisions)))
        study.log.append(*entries)
        store_progress(study, advanced)


def _influences(
    study: Study, reviewer: str, sights: Sequence[Entry], slot: Slot | None, late: bool
) -> list[Mark]:
    marks: list[Mark] = []
    # A ruling always comes with its author's sight of the item.
    if sights and study.log.has("ruling", item=sights[0].item):
        marks.append("after-ruling")
    if reviewer.casefold() in [sight.author.casefold() for sight in sights]:
        marks.append("after-adjudicating")
    if slot and slot.third_opinion:
        marks.append("third-opinion")
    if late:
        marks.append("after-lock")
    return marks
