"""Items that need no review of their own: identical ones (--once), and those settled before (--reuse)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from reviewer.blinding.plan import PlanItem, group_by_task
from reviewer.key.key import Key
from reviewer.model.item import content_hashes
from reviewer.model.rubric import Rubric
from reviewer.review.origins import Matches, obstacles_to_reuse
from reviewer.store.study import Study


class Identical(NamedTuple):
    copies: Matches  # of another item of the same task
    ties: list[str]  # pairs whose two runs are identical

    def codes(self) -> set[str]:
        return {*self.copies, *self.ties}


class _Contents:
    """Finds items by what they show, whichever way round a pair is."""

    def __init__(self, items: Iterable[PlanItem] = ()) -> None:
        self._codes = {(item.task, item.content): item.code for item in items}

    def add(self, item: PlanItem) -> None:
        self._codes[item.task, item.content] = item.code

    def match(self, item: PlanItem) -> tuple[str, bool] | None:
        if code := self._codes.get((item.task, item.content)):
            return code, False
        code = self._codes.get((item.task, item.content[::-1]))
        return (code, True) if code else None


def find_identical(items: Sequence[PlanItem], dealt: Iterable[PlanItem] = ()) -> Identical:
    """`dealt` are items that reviewers have already. Of the others, the first by code is the one reviewed."""
    seen, copies, ties = _Contents(dealt), {}, []
    for item in items:
        if len(item.content) == 2 and item.content[0] == item.content[1]:
            ties.append(item.code)
        elif match := seen.match(item):
            copies[item.code] = match
        else:
            seen.add(item)
    return Identical(copies, ties)


def sampled_tasks(earlier: Study, earlier_key: Path | None) -> frozenset[str]:
    """Its tasks, if it drew them at random. A sample that took any others first would not be random."""
    with Key.open(earlier, earlier_key, read_only=True) as key:
        return frozenset(key.task_codes() if any(each.outside_sample for each in key.intakes()) else ())


def find_reusable(
    items: Sequence[PlanItem], key: Key, rubric: Rubric, earlier: Study, earlier_key: Path | None
) -> tuple[Matches, Counter[str]]:
    """Whole tasks only: scoring just a task's new runs would tell reviewers whose they are.

    Also counts the other tasks, by what keeps them from being reused."""
    with Key.open(earlier, earlier_key, read_only=True) as opened:
        codes = key.task_codes()
        tasks = {code: codes[name] for name, code in opened.task_codes().items() if name in codes}
    obstacles = obstacles_to_reuse(earlier, rubric)
    shown = [
        PlanItem(code, tasks[task], "", content_hashes(earlier.items.get(code)))
        for code, task in sorted(earlier.items.tasks_of_open().items())
        if task in tasks
    ]
    seen, settled = _Contents(shown), _Contents(item for item in shown if not obstacles[item.code])
    matches: dict[str, tuple[str, bool]] = {}
    others, known = Counter[str](), set(tasks.values())
    for task in group_by_task(items):
        found = {item.code: match for item in task if (match := settled.match(item))}
        if len(found) == len(task):
            matches |= found
        elif task[0].task not in known:
            others["not in that study under the same name"] += 1
        elif not all(map(seen.match, task)):
            others["with an item that is new or looks different"] += 1
        else:
            unsettled = filter(None, (seen.match(item) for item in task if item.code not in found))
            others[obstacles[next(unsettled)[0]]] += 1
    return matches, others
