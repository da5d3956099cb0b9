"""Changing who reviews what. It needs no key, and never takes a judgment away."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from reviewer.blinding.plan import PlanItem
from reviewer.model.errors import ReviewerError
from reviewer.model.text import count
from reviewer.organise.planning import Roster, shuffle_in
from reviewer.review.queue import open_disputes, refresh_disputes
from reviewer.store.study import Study


@dataclass(frozen=True)
class Request:
    add: Sequence[str] = ()
    absent: str | None = None
    to: Sequence[str] = ()  # who may take the work; by default, every active reviewer
    no_replacement: bool = False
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
        left_short = desk.release(absent) if absent else set()
        if not request.no_replacement:
            desk.top_up(left_short, roster.per_item, takers)
        if request.per_item:
            desk.top_up(desk.items.keys(), request.per_item, takers)
        if not (absent or request.per_item or request.third_opinion):
            desk.share_with(added, active)
        result = desk.apply()
        if request.third_opinion:
            _ask_third_opinions(study, takers, result)

        changed = Roster(active, max(request.per_item or 0, roster.per_item))
        if result.given or result.taken or changed != roster:
            moves = {"given": result.given, "taken": result.taken, "third_opinion": request.third_opinion}
            study.seal("assigned", {"roster": vars(changed), **moves})
        result.repack = [name for name in result.given | result.taken if _holds_packet(study, name)]
        return result


class _Desk:
    """The plan by task, while it is being changed. A task moves whole, so that raters favour no system."""

    def __init__(self, study: Study) -> None:
        self.study, self.rng = study, random.Random()
        self.seen = _items_seen(study)
        slots = study.assignments.all()
        ruled = study.log.items_with("ruling") - {
            slot.item for slot in slots if slot.due not in (None, "guess")
        }
        # Without items that are finished and ruled on: a later answer would only reopen the ruling.
        self.items: dict[str, set[str]] = defaultdict(set)
        self.holders: dict[str, set[str]] = defaultdict(set)  # by task: all who have or had any of it
        self.panels: dict[str, set[str]] = defaultdict(set)  # by item, without third opinions
        self.load: Counter[str] = Counter()  # unfinished items
        for slot in slots:
            self.holders[slot.task].add(slot.reviewer)
            self.load[slot.reviewer] += slot.due is not None
            if slot.item not in ruled:
                self.items[slot.task].add(slot.item)
            if not slot.third_opinion:
                self.panels[slot.item].add(slot.reviewer)
        self.giving: dict[str, list[PlanItem]] = defaultdict(list)
        self.taking: dict[str, list[str]] = defaultdict(list)

    def release(self, absent: str) -> set[str]:
        """Gives the tasks that now lack their answers. Only its author could have made a guess."""
        unfinished = [slot for slot in self.study.assignments.of(absent) if slot.due]
        self._take([slot.item for slot in unfinished], absent)
        return {slot.task for slot in unfinished if not slot.third_opinion and slot.due != "guess"}

    def top_up(self, tasks: Collection[str], per_item: int, takers: Sequence[str]) -> None:
        stranded = set()
        for task in self.rng.sample(list(tasks), len(tasks)):
            fewest = min((len(self.panels[code]) for code in self.items[task]), default=per_item)
            for _ in range(per_item - fewest):
                if free := [name for name in takers if self._may_take(name, task)]:
                    self._give(task, min(free, key=self.load.__getitem__))
                else:
                    stranded.add(task)
        if stranded:
            raise ReviewerError(
                f"nobody can take {count(len(stranded), 'task')}: the others already had or saw them",
                "Nothing was changed. Use --add NAME too, or let --from go on with --no-replacement.",
            )

    def share_with(self, newcomers: Sequence[str], active: Sequence[str]) -> None:
        """Take tasks not yet begun from the busiest. Those with a packet out may have begun any."""
        donors = [name for name in active if name not in newcomers and not _holds_packet(self.study, name)]
        spare = {name: self._not_begun(name) for name in donors}
        while donors := [name for name in donors if spare[name]]:
            donor = max(donors, key=self.load.__getitem__)
            task = spare[donor].pop()
            lighter = self.load[donor] - len(self.items[task])
            if free := [n for n in newcomers if self.load[n] < lighter and self._may_take(n, task)]:
                self._take(self.items[task], donor)
                self._give(task, min(free, key=self.load.__getitem__))

    def apply(self) -> Reassigned:
        for name, codes in self.taking.items():
            self.study.assignments.remove(name, codes)
            self.study.assignments.reorder(name, [slot.item for slot in self.study.assignments.of(name)])
        for name, items in self.giving.items():
            shuffle_in(self.study, name, items, self.rng)
        moved = [*chain(*self.taking.values()), *(item.code for item in chain(*self.giving.values()))]
        refresh_disputes(self.study, moved)
        given = {name: len(items) for name, items in self.giving.items()}
        return Reassigned(given, {name: len(codes) for name, codes in self.taking.items() if codes})

    def _not_begun(self, name: str) -> list[str]:
        seen = self.seen[name.casefold()]
        tasks = [
            task
            for task, codes in self.items.items()
            if codes and seen.isdisjoint(codes) and all(name in self.panels[code] for code in codes)
        ]
        return self.rng.sample(tasks, len(tasks))

    def _may_take(self, name: str, task: str) -> bool:
        return name not in self.holders[task] and self.seen[name.casefold()].isdisjoint(self.items[task])

    def _take(self, codes: Collection[str], name: str) -> None:
        self.taking[name] += codes
        self.load[name] -= len(codes)
        for code in codes:
            self.panels[code].discard(name)

    def _give(self, task: str, name: str) -> None:
        self.giving[name] += [PlanItem(code, task, "") for code in self.items[task]]
        self.load[name] += len(self.items[task])
        self.holders[task].add(name)
        for code in self.items[task]:
            self.panels[code].add(name)


def _ask_third_opinions(study: Study, takers: Sequence[str], result: Reassigned) -> None:
    seen, assigned = _items_seen(study), study.assignments.panels()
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
    refresh_disputes(study, [item.code for item in chain(*asked.values())])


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
