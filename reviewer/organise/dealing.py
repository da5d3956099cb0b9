"""Dealing items to reviewers, in a new study or one under way."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from reviewer.blinding.plan import PlanItem, deal_tasks, order_items
from reviewer.model.item import Stage
from reviewer.model.plan import Assignment
from reviewer.review.progress import prepare_progress
from reviewer.store.study import Design, Study


@dataclass(frozen=True)
class Roster:
    """Who takes new work, and how many see each item."""

    reviewers: Sequence[str]
    per_item: int

    @classmethod
    def of(cls, study: Study) -> "Roster":
        return cls(**study.latest_data("created", "assigned")["roster"])


def deal(
    items: Sequence[PlanItem],
    roster: Roster,
    design: Design,
    rng: random.Random,
    panels: Mapping[str, set[str]] | None = None,
    load: Mapping[str, int] | None = None,
) -> dict[str, list[PlanItem]]:
    """Each reviewer's new items. `panels` has who holds the tasks of a study under way, if anyone does."""
    sizes = Counter(item.task for item in items if item.task not in (panels or {}))

    def drawn(tasks: Iterable[str], share: float) -> list[str]:
        wanted = share * len(listed := sorted(tasks))
        # Rounded by lot in a study under way, or many small additions would all fall the same way.
        return rng.sample(
            listed, max(round(wanted), wanted > 0) if panels is None else int(wanted + rng.random())
        )

    per_item, load = min(roster.per_item, len(roster.reviewers)), Counter(load)
    for_people = drawn(sizes, design.human_share)
    twice = set(
        drawn(for_people, design.overlap) if design.overlap and len(roster.reviewers) > per_item else ()
    )
    dealt: dict[str, Sequence[str]] = {}
    for tasks, panel_size in ((twice, per_item + 1), (set(for_people) - twice, per_item)):
        if tasks:
            dealt |= deal_tasks(
                {task: sizes[task] for task in tasks}, roster.reviewers, panel_size, rng, load
            )
        for task in tasks:
            for name in dealt[task]:
                load[name] += sizes[task]
    for task, panel in (panels or {}).items():
        # Someone who has left is replaced, for the new runs, by the least busy.
        others = sorted(set(roster.reviewers) - panel, key=lambda name: (load[name], name))
        dealt[task] = [*panel, *others[: max(0, per_item - len(panel))]] if panel else ()
    shares: dict[str, list[PlanItem]] = defaultdict(list)
    for item in items:
        for reviewer in dealt.get(item.task, ()):
            shares[reviewer].append(item)
    return dict(sorted(shares.items()))


def start_lists(
    study: Study, shares: Mapping[str, Sequence[PlanItem]], design: Design, first: Stage, rng: random.Random
) -> None:
    lists = (order_items(name, items, design.order, rng, design.pairs) for name, items in shares.items())
    with study.database.indexed_afterwards("assignments"):
        study.assignments.add((assignment for listed in lists for assignment in listed), first)


@dataclass(frozen=True)
class Reordering:
    """A reviewer's list with new items in it, ready to store."""

    reviewer: str
    added: list[Assignment]
    moved: dict[str, int]  # the new positions of items that they had
    # Items that may now have to wait for others of their task, or that were answered before being assigned.
    affected: list[str]

    def store(self, study: Study) -> None:
        study.assignments.add(self.added, study.stages[0])
        study.assignments.move(self.reviewer, self.moved)
        if self.affected:
            prepare_progress(study, study.assignments.on(self.affected, self.reviewer)).store(study)


def plan_reordering(
    study: Study,
    reviewer: str,
    new: Sequence[PlanItem],
    rng: random.Random,
    systems: Mapping[str, str] | None = None,
) -> Reordering:
    """Mix new items among those the reviewer has not begun, so that their place does not mark them out."""
    design, listed = study.design, study.assignments.positions_of(reviewer)
    answered = study.log.items_with("judgment", role="reviewer", author=reviewer)
    begun = {code: task for _, code, task in listed if code in answered}
    begun_tasks, growing = set(begun.values()), {item.task for item in new}
    by_task = design.order == "by-task"
    blocks = _blocks(((code, task) for _, code, task in listed if code not in begun), by_task)

    # A task that grows is arranged anew. Without the key, sides still take turns; a pair's own order is
    # random, so that balances the systems.
    siblings = [
        PlanItem(code, task, (systems or {}).get(code, ""))
        for task in (growing if by_task else ())
        for code in blocks.get(task, ())
    ]
    new = [item if item.system else item._replace(system="a|b") for item in new]
    arranged = order_items(reviewer, [*siblings, *new], design.order, rng, design.pairs)
    arriving = _blocks(((each.item, each.task) for each in arranged), by_task)
    for task in blocks.keys() & arriving:
        blocks[task] = arriving.pop(task)
    under_way = [blocks.pop(task) for task in list(blocks) if task in begun_tasks]
    mixed = _mix(list(blocks.values()), list(arriving.values()), rng)
    positions = {code: position for position, code in enumerate(chain(begun, *under_way, *mixed), 1)}

    codes, touched = {item.code for item in new}, begun_tasks & growing
    return Reordering(
        reviewer,
        [each._replace(position=positions[each.item]) for each in arranged if each.item in codes],
        {code: positions[code] for position, code, _ in listed if position != positions[code]},
        [code for _, code, task in listed if task in touched]
        + [item.code for item in new if item.task in touched or item.code in answered],
    )


def _blocks(items: Iterable[tuple[str, str]], by_task: bool) -> dict[str, list[str]]:
    """From codes and their tasks: the codes that stay together, by their task; or each code alone."""
    blocks = defaultdict(list)
    for code, task in items:
        blocks[task if by_task else code].append(code)
    return dict(blocks)


def _mix(blocks: list[list[str]], arriving: Sequence[list[str]], rng: random.Random) -> list[list[str]]:
    """Put each arriving block at a random place, moving few others.

    It takes the place of a block of its own length, which goes to the end, as in the inside-out Fisher-Yates
    shuffle. Where such blocks are few that would crowd the end, so it is inserted instead."""
    places = defaultdict(list)
    for place, block in enumerate(blocks):
        places[len(block)].append(place)
    common = {size for size, number in Counter(map(len, arriving)).items() if len(places[size]) >= number}
    for block in arriving:
        if len(block) in common:
            places[len(block)].append(len(blocks))
            blocks.append(block)
            place = rng.choice(places[len(block)])
            blocks[place], blocks[-1] = block, blocks[place]
    for block in arriving:
        if len(block) not in common:
            blocks.insert(rng.randint(0, len(blocks)), block)
    return blocks
