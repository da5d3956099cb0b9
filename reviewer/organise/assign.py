"""Changing who reviews what. It needs no key, and never takes a judgment away."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from reviewer.blinding.plan import PlanItem
from reviewer.model.errors import ReviewerError
from reviewer.model.text import count, listed
from reviewer.organise.planning import Roster, shuffle_in
from reviewer.review.queue import open_disputes, refresh_disputes
from reviewer.store.study import Study


@dataclass(frozen=True)
class Request:
    add: Sequence[str] = ()
    absent: str | None = None
    to: Sequence[str] = ()  # who may take the work; by default, every active reviewer
    per_item: int | None = None
    third_opinion: bool = False


@dataclass
class Reassigned:
    given: dict[str, int] = field(default_factory=dict)
    taken: dict[str, int] = field(default_factory=dict)
    without_third: int = 0  # disputes that everyone available has already seen
    repack: list[str] = field(default_factory=list)  # holders of packets that are now out of date


def assign(study: Study, request: Request) -> Reassigned:
    with study.transaction():
        roster = Roster.of(study)
        added = [study.enrol(name, "reviewer") for name in request.add]
        absent = study.reviewer(request.absent) if request.absent else None
        named = [study.reviewer(name) for name in request.to]
        active = [name for name in dict.fromkeys([*roster.reviewers, *added, *named]) if name != absent]
        if not active:
            raise ReviewerError(
                f"{absent} is the only reviewer", "Name someone to take over with --add NAME."
            )
        takers = [name for name in named or active if name != absent]

        desk = _Desk(study)
        if absent:
            desk.hand_over(absent, takers, roster.per_item)
        if request.per_item:
            desk.top_up(request.per_item, takers)
        if not (absent or request.per_item or request.third_opinion):
            for newcomer in added:
                desk.share_with(newcomer, active)
        result = desk.apply()
        if request.third_opinion:
            _ask_third_opinions(study, takers, result)

        changed = Roster(active, max(request.per_item or 0, roster.per_item))
        if result.given or result.taken or changed != roster:
            moves = {"given": result.given, "taken": result.taken, "third_opinion": request.third_opinion}
            study.seal("assigned", {"roster": vars(changed), **moves})
            refresh_disputes(study, everything=True)
        result.repack = [name for name in result.given | result.taken if _holds_packet(study, name)]
        return result


class _Desk:
    """The plan by task, while it is being changed. A task moves whole, so that raters favour no system."""

    def __init__(self, study: Study) -> None:
        self.study, self.rng = study, random.Random()
        self.seen = _items_seen(study)
        self.ruled = study.log.items_with("ruling")
        self.items: dict[str, set[str]] = defaultdict(set)
        self.holders: dict[str, set[str]] = defaultdict(set)  # third opinions too
        self.panels: dict[str, set[str]] = defaultdict(set)
        self.load: Counter[str] = Counter()  # unfinished items
        for slot in study.assignments.all():
            self.items[slot.task].add(slot.item)
            self.holders[slot.task].add(slot.reviewer)
            if not slot.third_opinion:
                self.panels[slot.task].add(slot.reviewer)
            self.load[slot.reviewer] += slot.due is not None
        self.giving: dict[str, list[PlanItem]] = defaultdict(list)
        self.taking: dict[str, list[str]] = defaultdict(list)

    def hand_over(self, absent: str, takers: Sequence[str], per_item: int) -> None:
        unfinished = [slot for slot in self.study.assignments.of(absent) if slot.due]
        self.taking[absent] += [slot.item for slot in unfinished]
        # A third opinion that was never given is simply not waited for, and only its author can guess.
        tasks = {slot.task for slot in unfinished if not slot.third_opinion and slot.due != "guess"}
        for task in tasks:
            self.panels[task].discard(absent)
        self._give_each([task for task in tasks if len(self.panels[task]) < per_item], takers)

    def top_up(self, per_item: int, takers: Sequence[str]) -> None:
        self._give_each([t for t, panel in self.panels.items() for _ in range(per_item - len(panel))], takers)

    def share_with(self, newcomer: str, active: Sequence[str]) -> None:
        """Take tasks not yet begun from the busiest. Those with a packet out may have begun any."""
        donors = [name for name in active if name != newcomer and not _holds_packet(self.study, name)]
        spare = {name: self._not_begun(name) for name in donors}
        while donors := [name for name in donors if spare[name]]:
            donor = max(donors, key=self.load.__getitem__)
            task = spare[donor].pop()
            size = len(self.items[task])
            if self._may_take(newcomer, task) and self.load[donor] - self.load[newcomer] > size:
                self.taking[donor] += self.items[task]
                self.load[donor] -= size
                self._give(task, newcomer)

    def apply(self) -> Reassigned:
        for name, codes in self.taking.items():
            self.study.assignments.remove(name, codes)
            self.study.assignments.reorder(name, [slot.item for slot in self.study.assignments.of(name)])
        for name, items in self.giving.items():
            shuffle_in(self.study, name, items, self.rng)
        given = {name: len(items) for name, items in self.giving.items() if items}
        return Reassigned(given, {name: len(codes) for name, codes in self.taking.items() if codes})

    def _not_begun(self, name: str) -> list[str]:
        seen = self.seen[name.casefold()]
        tasks = [t for t, panel in self.panels.items() if name in panel and seen.isdisjoint(self.items[t])]
        return self.rng.sample(tasks, len(tasks))

    def _may_take(self, name: str, task: str) -> bool:
        return name not in self.holders[task] and self.seen[name.casefold()].isdisjoint(self.items[task])

    def _give_each(self, tasks: Sequence[str], takers: Sequence[str]) -> None:
        stranded = 0
        for task in self.rng.sample(tasks, len(tasks)):
            if free := [name for name in takers if self._may_take(name, task)]:
                self._give(task, min(free, key=self.load.__getitem__))
            else:
                stranded += 1
        if stranded:
            raise ReviewerError(
                f"nobody can take {count(stranded, 'task')}: "
                f"{listed(takers) or 'all'} already had or saw them",
                "Nothing was changed. Bring someone in with --add NAME in the same command.",
            )

    def _give(self, task: str, name: str) -> None:
        # An answer given after a ruling would not be independent, and would reopen it.
        codes = self.items[task] - self.ruled
        self.giving[name] += [PlanItem(code, task, "") for code in codes]
        self.load[name] += len(codes)
        self.holders[task].add(name)
        self.panels[task].add(name)


def _ask_third_opinions(study: Study, takers: Sequence[str], result: Reassigned) -> None:
    refresh_disputes(study, everything=True)
    seen, assigned = _items_seen(study), study.assignments.reviewers_by_item()
    load = Counter({name: study.assignments.unfinished(name) for name in takers})
    asked: dict[str, list[PlanItem]] = defaultdict(list)
    for dispute in open_disputes(study):
        code = dispute.item
        if free := [n for n in takers if n not in assigned.get(code, ()) and code not in seen[n.casefold()]]:
            name = min(free, key=load.__getitem__)
            asked[name].append(PlanItem(code, study.items.head(code).task, ""))
            load[name] += 1
        else:
            result.without_third += 1
    for name, items in asked.items():
        shuffle_in(study, name, items, random.Random(), third_opinion=True)
        result.given[name] = result.given.get(name, 0) + len(items)


def _items_seen(study: Study) -> dict[str, set[str]]:
    """By name in any case: the items that each person has answered, or seen as adjudicator."""
    seen: dict[str, set[str]] = defaultdict(set)

    def note(name: str, codes: Iterable[str]) -> None:
        seen[name.casefold()].update(codes)

    for name in study.people("reviewer"):
        note(name, study.log.items_with("judgment", role="reviewer", author=name))
    for name in study.people("adjudicator"):
        note(name, study.log.items_with("sight", role="adjudicator", author=name))
    return seen


def _holds_packet(study: Study, name: str) -> bool:
    return study.log.has("packed", role="reviewer", author=name)
