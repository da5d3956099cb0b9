"""Which items and stages someone may read, away from the scoring screen."""

from collections.abc import Iterator

from reviewer.model.errors import ReviewerError
from reviewer.model.item import Item
from reviewer.review.work import item_as_shown, stage_reached, visible_stages
from reviewer.store.study import Study

Seen = tuple[Item, bool]  # and whether a pair is turned round


def items_as_seen(study: Study, person: str | None, code: str | None) -> Iterator[Seen]:
    """One item or all, loaded as they are read. A reviewer's packet opens no stage early, whoever asks."""
    if study.packet and study.packet.role == "reviewer":
        person = person or study.packet.holder
    return _open_to(study, study.reviewer(person), code) if person else _in_both_stages(study, code)


def _in_both_stages(study: Study, code: str | None) -> Iterator[Seen]:
    stages = visible_stages(study, "process")
    codes = [study.items.head(code).code] if code else sorted(study.items.tasks_of_open())
    return ((item, False) for item in study.items.each(codes, stages))


def _open_to(study: Study, reviewer: str, code: str | None) -> Iterator[Seen]:
    slots = study.assignments.of(reviewer)
    if code:
        wanted = study.items.head(code).code
        if not (slots := [slot for slot in slots if slot.item == wanted]):
            raise ReviewerError(f"{wanted} is not among {reviewer}'s items", "Leave out --as to see it.")
    staged = ((slot, visible_stages(study, stage_reached(study, slot))) for slot in slots)
    return ((item_as_shown(study, slot.item, stages, slot.swapped), slot.swapped) for slot, stages in staged)
