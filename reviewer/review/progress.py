"""What each assignment still needs, and which stages have opened. Reads no answers but its reviewer's own."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType

from reviewer.model.item import STAGES, Stage
from reviewer.model.record import Flag, Judgment, Role
from reviewer.model.revisions import Revisions
from reviewer.review.opinions import Opinion, opinion_of
from reviewer.store.assignments import Slot
from reviewer.store.database import pages
from reviewer.store.entries import Entry, event, judgments_from
from reviewer.store.study import Study

_MOST_TIMED = 200


@dataclass
class Writes:
    """Changes that were worked out by reading alone, so that the lock is held only to store them."""

    entries: list[Entry] = field(default_factory=list)
    # By reviewer and item: the stage now due, and the flag.
    progress: dict[tuple[str, str], tuple[Stage | None, Flag]] = field(default_factory=dict)
    # By reviewer and task: the furthest stage that it has now opened, or its first.
    tasks: dict[tuple[str, str], Stage] = field(default_factory=dict)
    # The reviewers and tasks in which an item starts or stops waiting for the others to finish a stage.
    waiting: list[tuple[str, str]] = field(default_factory=list)
    spent_drafts: list[tuple[str, str, Stage]] = field(default_factory=list)  # by reviewer, item and stage

    def note(self, slot: Slot, opinion: Opinion, guess: bool) -> None:
        who, progress = (slot.reviewer, slot.item), (due_from(opinion, guess), opinion.flag)
        if progress != self.progress.get(who, (slot.due, slot.flag)):
            self.progress[who] = progress
        self.tasks.setdefault((slot.reviewer, slot.task), "product")

    def reach(self, reviewer: str, task: str, stage: Stage) -> None:
        if STAGES.index(stage) > STAGES.index(self.tasks.setdefault((reviewer, task), stage)):
            self.tasks[reviewer, task] = stage

    def open_stages(self, study: Study, revisions: Revisions) -> None:
        """Call it last. A task's next stage opens once all its items have finished the one before."""
        stages = {stage for rubric in revisions.rubrics for stage in rubric.stages}
        if len(stages) == 1 and not study.design.guess:
            return
        for page in pages(sorted(self.tasks)):
            for reviewer, tasks in _items_by_author(page).items():
                opened = _furthest_opened(study, reviewer, tasks)
                for task, slots in study.assignments.of_tasks(reviewer, tasks).items():
                    self._open_stage(reviewer, task, slots, revisions.current.stages[0], opened[task])

    def _open_stage(self, reviewer: str, task: str, slots: Sequence[Slot], first: Stage, opened: int) -> None:
        dues = [self.progress.get((reviewer, slot.item), (slot.due,))[0] for slot in slots]
        earliest = min(filter(None, dues), key=STAGES.index, default=first)
        if any(slot.waiting != (due not in (None, earliest)) for slot, due in zip(slots, dues, strict=True)):
            self.waiting.append((reviewer, task))
        stage = max(first, earliest, self.tasks[reviewer, task], key=STAGES.index)
        # On the record, since a late run or an amendment sends the task back to its first stage.
        if stage != first and opened < STAGES.index(stage):
            self.entries.append(event("opened", {"stage": stage}, reviewer, "reviewer", task))

    def store(self, study: Study) -> None:
        with study.transaction():
            if self.entries:
                study.log.append(*self.entries)
            study.assignments.set_progress((*who, *progress) for who, progress in self.progress.items())
            for reviewer, task in self.waiting:
                study.assignments.update_waiting(reviewer, task)
            study.drafts.discard(*self.spent_drafts)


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


def prepare_progress(study: Study, slots: Iterable[Slot], revisions: Revisions | None = None) -> Writes:
    """What each of these assignments still needs, under the rubric in force or another."""
    revisions, writes = revisions or study.revisions, Writes()
    add_progress(writes, study, slots, revisions)
    writes.open_stages(study, revisions)
    return writes


def add_progress(
    writes: Writes,
    study: Study,
    slots: Iterable[Slot],
    revisions: Revisions,
    incoming: Mapping[tuple[str, str], Sequence[Entry]] = MappingProxyType({}),
) -> None:
    """`incoming` has, by reviewer and item, judgments that are not yet on the record."""
    guess = study.design.guess
    for page in pages(slots):
        places = [(slot.reviewer, slot.item) for slot in page]
        own = own_judgments(study, "reviewer", places)
        for judgment in judgments_from([entry for place in places for entry in incoming.get(place, ())]):
            own[judgment.author, judgment.item].append(judgment)
        for slot, place in zip(page, places, strict=True):
            writes.note(slot, opinion_of(slot.reviewer, own[place], revisions), guess)


def update_progress(study: Study, slots: Iterable[Slot]) -> None:
    prepare_progress(study, slots).store(study)


def seconds_by_item(study: Study, reviewer: str) -> list[float]:
    """The time that they spent on each of a random sample of items. Imported answers have none."""
    spent: defaultdict[str, float] = defaultdict(float)
    for judgment in study.log.some_judgments(reviewer, _MOST_TIMED):
        spent[judgment.item] += judgment.sheet.seconds
    return list(filter(None, spent.values()))


def is_locked(study: Study, reviewer: str, task: str, stage: Stage) -> bool:
    """Whether a later stage of the task has ever opened for this reviewer."""
    return stage != study.stages[-1] and _furthest_opened(study, reviewer, [task])[task] > STAGES.index(stage)


def _furthest_opened(study: Study, reviewer: str, tasks: Sequence[str]) -> dict[str, int]:
    """By task, as a place in STAGES."""
    entries = study.log.entries_on(tasks, "opened", role="reviewer", author=reviewer)
    openings = [(entry, entry.data) for entry in entries]
    undone = {data.get("undoes") for _, data in openings}  # by the retraction of an import
    furthest = dict.fromkeys(tasks, 0)
    for entry, data in openings:
        if entry.id not in undone:
            furthest[entry.item] = max(furthest[entry.item], STAGES.index(data["stage"]))
    return furthest
