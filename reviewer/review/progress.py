"""What each assignment still needs, and which stages have opened. Reads no answers but its reviewer's own."""

from collections import defaultdict
from collections.abc import Iterable

from reviewer.model.item import STAGES, Stage
from reviewer.model.record import Judgment, Role
from reviewer.review.opinions import Opinion, opinion_of
from reviewer.store.assignments import Slot
from reviewer.store.database import pages
from reviewer.store.entries import event
from reviewer.store.study import Study


def _items_by_author(wanted: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    items = defaultdict(list)
    for author, code in wanted:
        items[author].append(code)
    return items


def own_judgments(
    study: Study, role: Role, wanted: Iterable[tuple[str, str]]
) -> defaultdict[tuple[str, str], list[Judgment]]:
    """By author and item, for each such pair that is wanted."""
    found = defaultdict(list)
    for author, codes in _items_by_author(wanted).items():
        for judgment in study.log.judgments_on(codes, role, author=author):
            found[author, judgment.item].append(judgment)
    return found


def own_slots(study: Study, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Slot]:
    """By reviewer and item, for each wanted pair that is assigned."""
    return {
        (reviewer, slot.item): slot
        for reviewer, codes in _items_by_author(wanted).items()
        for slot in study.assignments.on(codes, reviewer)
    }


def due_from(opinion: Opinion, guess: bool) -> Stage | None:
    """The stage that an assignment needs next."""
    if opinion.owed:
        return opinion.owed[0].stage
    return "guess" if guess and not opinion.closed_by and "guess" not in opinion.latest else None


def update_progress(study: Study, slots: Iterable[Slot]) -> None:
    """Work out afresh what each of these assignments still needs."""
    revisions = study.revisions

    def with_opinions(page: list[Slot]) -> list[tuple[Slot, Opinion]]:
        own = own_judgments(study, "reviewer", [(slot.reviewer, slot.item) for slot in page])
        return [(slot, opinion_of(slot.reviewer, own[slot.reviewer, slot.item], revisions)) for slot in page]

    store_progress(study, (each for page in pages(slots) for each in with_opinions(page)))


def store_progress(study: Study, opinions: Iterable[tuple[Slot, Opinion]]) -> None:
    tasks, changes, guess = set(), [], study.design.guess
    for slot, opinion in opinions:
        progress = due_from(opinion, guess), opinion.flag
        if progress != (slot.due, slot.flag):
            changes.append((slot.reviewer, slot.item, *progress))
        tasks.add((slot.reviewer, slot.task))
    study.assignments.set_progress(changes)
    stages = study.stages
    if len(stages) > 1 or study.revisions.number > 1:
        for reviewer, task in sorted(tasks):
            study.assignments.update_waiting(reviewer, task)
            if (due := study.assignments.earliest_due(reviewer, task)) and due != stages[0]:
                record_opening(study, reviewer, task, due)


def is_locked(study: Study, reviewer: str, task: str, stage: Stage) -> bool:
    """Whether a later stage of the task has ever opened for this reviewer."""
    return stage != study.stages[-1] and _furthest_opened(study, reviewer, task) > STAGES.index(stage)


def record_opening(study: Study, reviewer: str, task: str, stage: Stage) -> None:
    """On the record, since a late run or an amendment sends the task back to its first stage."""
    if _furthest_opened(study, reviewer, task) < STAGES.index(stage):
        study.log.append(event("opened", {"stage": stage}, reviewer, "reviewer", task))


def _furthest_opened(study: Study, reviewer: str, task: str) -> int:
    openings = study.log.entries("opened", role="reviewer", author=reviewer, item=task)
    return max((STAGES.index(opening.data["stage"]) for opening in openings), default=0)
