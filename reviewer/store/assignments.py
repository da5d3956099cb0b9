"""The stored plan, and how far each assignment has come."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from reviewer.model.item import STAGES, Stage
from reviewer.model.plan import Assignment
from reviewer.model.record import Flag
from reviewer.store.database import AMONG, Database
from reviewer.store.row_order import row_id

# `due` is stored as the stage's place in STAGES, or 3 for none. Partial indexes spell out these numbers.
_DONE = len(STAGES)
_PAGE = 2_000
_COLUMNS = "reviewer, position, item, task, swapped, third_opinion, due, waiting, skipped, flag"


class Slot(NamedTuple):
    """An assignment with its progress, which is derived from that reviewer's own judgments."""

    reviewer: str
    position: int
    item: str
    task: str
    swapped: bool
    third_opinion: bool
    due: Stage | None
    waiting: bool  # for the task's other items to finish an earlier stage
    skipped: bool
    flag: Flag


def _slot(row: Any) -> Slot:
    reviewer, position, item, task, swapped, third, due, waiting, skipped, flag = row
    stage = STAGES[due] if due < _DONE else None
    return Slot(reviewer, position, item, task, swapped > 0, third > 0, stage, waiting > 0, skipped > 0, flag)


class Assignments:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, assignments: Iterable[Assignment], due: Stage) -> None:
        progress = (STAGES.index(due), 0, 0, "")
        # Whole numbers bind faster than booleans.
        rows = [
            (row_id(item, reviewer), reviewer, position, item, task, int(swapped), int(third), *progress)
            for reviewer, position, item, task, swapped, third in assignments
        ]
        self._database.insert(f"assignments (rowid, {_COLUMNS})", sorted(rows, key=itemgetter(0)))

    def remove(self, reviewer: str, items: Iterable[str]) -> None:
        """The rest of their list closes up."""
        sql = f"DELETE FROM assignments WHERE +reviewer = ? AND item {AMONG}"
        self._database.run(sql, reviewer, json.dumps(list(items)))
        sql = "SELECT item FROM assignments WHERE reviewer = ? ORDER BY position"
        self.move(reviewer, {item: at for at, item in enumerate(self._database.column(sql, reviewer), 1)})

    def move(self, reviewer: str, positions: Mapping[str, int]) -> None:
        sql = "UPDATE assignments SET position = ?3 WHERE reviewer = ?1 AND item = ?2 AND position != ?3"
        # By code, which is the order of the table's pages.
        self._database.run_many(sql, [(reviewer, item, positions[item]) for item in sorted(positions)])

    def all(self) -> list[Slot]:
        return self._slots("1")

    def on(self, items: Sequence[str], reviewer: str | None = None) -> list[Slot]:
        return self._slots(f"item {AMONG} AND (?2 IS NULL OR reviewer = ?2)", json.dumps(items), reviewer)

    def of(self, reviewer: str) -> list[Slot]:
        return self._slots("reviewer = ? ORDER BY position", reviewer)

    def positions_of(self, reviewer: str) -> list[tuple[int, str, str]]:
        """The position, item and task of each of their assignments, in order. Much quicker than `of`."""
        sql = "SELECT position, item, task FROM assignments WHERE reviewer = ? ORDER BY position"
        return self._database.rows(sql, reviewer)

    def pages_of(self, reviewer: str) -> Iterator[Slot]:
        """The same as `of`, a few at a time, for a screen that must stay small."""
        for after in range(0, self.total(reviewer), _PAGE):
            yield from self._slots(
                "reviewer = ? AND position > ? ORDER BY position LIMIT ?", reviewer, after, _PAGE
            )

    def of_task(self, reviewer: str, task: str) -> list[Slot]:
        return self.of_tasks(reviewer, [task])[task]

    def of_tasks(self, reviewer: str, tasks: Sequence[str]) -> dict[str, list[Slot]]:
        found: dict[str, list[Slot]] = {task: [] for task in tasks}
        for slot in self._slots(f"reviewer = ? AND task {AMONG}", reviewer, json.dumps(tasks)):
            found[slot.task].append(slot)
        return found

    def get(self, reviewer: str, item: str) -> Slot | None:
        return next(iter(self._slots("item = ? AND reviewer = ?", item, reviewer)), None)

    def at(self, reviewer: str, position: int) -> Slot | None:
        return next(iter(self._slots("reviewer = ? AND position = ?", reviewer, position)), None)

    def ready(self, reviewer: str, most: int) -> list[Slot]:
        """What can be worked on now: in order, with skipped items last, longest skipped first."""
        where = "reviewer = ? AND due < 3 AND waiting = 0 ORDER BY skipped, position LIMIT ?"
        return self._slots(where, reviewer, most)

    def panels(self, items: Iterable[str] | None = None) -> dict[str, tuple[str, ...]]:
        """The reviewers of each of these items, or of all, that has any."""
        where, values = ("", []) if items is None else (f"WHERE item {AMONG}", [json.dumps(sorted(items))])
        sql = f"SELECT item, json_group_array(reviewer) FROM assignments {where} GROUP BY item"
        panel = cache(lambda names: tuple(json.loads(names)))
        return {item: panel(names) for item, names in self._database.rows(sql, *values)}

    def awaited(self, items: Iterable[str]) -> set[str]:
        """Those of these items on which a reviewer still owes an answer, other than a guess."""
        sql = f"SELECT item FROM assignments WHERE item {AMONG} AND +due < ?"
        return set(self._database.column(sql, json.dumps(sorted(items)), STAGES.index("guess")))

    def total(self, reviewer: str) -> int:
        return self._database.value("SELECT max(position) FROM assignments WHERE reviewer = ?", reviewer) or 0

    def unfinished(self, reviewer: str) -> int:
        sql = "SELECT count(*) FROM assignments INDEXED BY open_assignments WHERE reviewer = ? AND due < 3"
        return int(self._database.value(sql, reviewer))

    def count_due(self, reviewer: str, stage: Stage) -> int:
        """Of a stage after `product`."""
        sql = "SELECT count(*) FROM assignments WHERE reviewer = ? AND due = ? AND due IN (1, 2)"
        return int(self._database.value(sql, reviewer, STAGES.index(stage)))

    def earliest_due(self, reviewer: str, task: str) -> Stage | None:
        due = self._database.value(
            "SELECT min(due) FROM assignments WHERE reviewer = ? AND task = ?", reviewer, task
        )
        return None if due is None or due == _DONE else STAGES[int(due)]

    def set_progress(self, changes: Iterable[tuple[str, str, Stage | None, Flag]]) -> None:
        """Each is a reviewer, an item, the stage now due, and a flag."""
        alike = defaultdict(list)
        for reviewer, item, due, flag in changes:
            alike[STAGES.index(due) if due else _DONE, flag, reviewer].append(item)
        sql = f"UPDATE assignments SET due = ?, flag = ?, skipped = 0 WHERE +reviewer = ? AND item {AMONG}"
        for values, items in alike.items():
            self._database.run(sql, *values, json.dumps(sorted(items)))

    def update_waiting(self, reviewer: str, task: str) -> None:
        waits = "(due < 3 AND due > (SELECT min(due) FROM assignments WHERE reviewer = ?1 AND task = ?2))"
        self._database.run(
            f"UPDATE assignments SET waiting = {waits} "
            f"WHERE reviewer = ?1 AND task = ?2 AND waiting != {waits}",
            *(reviewer, task),
        )

    def skip(self, reviewer: str, item: str) -> None:
        self._database.run(
            "UPDATE assignments SET skipped = 1 + (SELECT max(skipped) FROM assignments "
            "WHERE reviewer = ?1 AND due < 3 AND waiting = 0) "
            "WHERE item = ?2 AND reviewer = ?1 AND due < 3 AND waiting = 0",
            *(reviewer, item),
        )

    def first_wrongly_waiting(self) -> Slot | None:
        """One whose `waiting` does not follow from the stages that are due, or whose stage is none at all."""
        earliest = "SELECT min(due) FROM assignments AS t WHERE (t.reviewer, t.task) = (a.reviewer, a.task)"
        wrong = f"waiting IS NOT iif(due IN (1, 2), due > ({earliest}), 0) OR due NOT IN (0, 1, 2, 3)"
        rows = self._database.rows(f"SELECT {_COLUMNS} FROM assignments AS a WHERE {wrong} LIMIT 1")
        return _slot(rows[0]) if rows else None

    def seal(self) -> str:
        """One hash over the plan, without its progress."""
        planned = "reviewer, position, item, task, swapped, third_opinion"
        return self._database.seal(planned, "assignments ORDER BY item, reviewer")

    def _slots(self, where: str, *values: object) -> list[Slot]:
        return list(
            map(_slot, self._database.rows(f"SELECT {_COLUMNS} FROM assignments WHERE {where}", *values))
        )
