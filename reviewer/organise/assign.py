"""Changing who reviews what. It needs no key, and never takes a judgment away."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from reviewer.blinding.plan import PlanItem
from reviewer.model.errors import ReviewerError
from reviewer.model.text import count
from reviewer.organise.dealing import Reordering, Roster, plan_reordering
from reviewer.organise.people import remove, rename
from reviewer.organise.recording import record_change
from reviewer.review.queue import note_change_of_reviewers, open_disputes, refresh_disputes
from reviewer.store.study import Study


@dataclass(frozen=True)
class Request:
    add: Sequence[str] = ()
    absent: str | None = None
    to: Sequence[str] = ()  # who may take the work; by default, every active reviewer
    no_replacement: bool = False
    per_item: int | None = None
    third_opinion: bool = False
    rename: Mapping[str, str] = field(default_factory=dict)
    remove: Sequence[str] = ()

    @property
    def moves_work(self) -> bool:
        return bool(self.add or self.absent or self.per_item or self.third_opinion)


@dataclass(frozen=True)
class Reassigned:
    given: dict[str, int]
    taken: dict[str, int]
    without_third: int  # disputes that everyone available has already seen
    repack: list[str]  # holders of packets that are now out of date


def assign(study: Study, request: Request) -> Reassigned:
    def write(moves: _PlanChange) -> None:
        for name in request.add:
            study.enrol(name, "reviewer")
        moves.write()
        for name in request.remove:
            remove(study, name)
        for old, new in request.rename.items():
            rename(study, old, new)

    moves = record_change(study, lambda: _plan(study, request), write)
    refresh_disputes(study)
    repack = [name for name in moves.given | moves.taken if _holds_packet(study, name)]
    return Reassigned(moves.given, moves.taken, moves.without_third, repack)


def _plan(study: Study, request: Request) -> "_PlanChange":
    roster = Roster.of(study)
    newcomers: dict[str, str] = {}
    added = [
        newcomers.setdefault(name.casefold(), study.name_to_enrol(name, "reviewer")) for name in request.add
    ]
    named = [newcomers.get(name.casefold()) or study.reviewer(name) for name in request.to]
    absent = study.reviewer(request.absent) if request.absent else None
    active = [name for name in dict.fromkeys([*roster.reviewers, *added, *named]) if name != absent]
    if not active:
        raise ReviewerError(f"{absent} is the only reviewer", "Name someone to take over with --add NAME.")
    takers = [name for name in named or active if name != absent]

    moves = _PlanChange(study, Roster(active, max(request.per_item or 0, roster.per_item)))
    left_short = moves.release(absent, roster.per_item) if absent else {}
    if not request.no_replacement:
        moves.top_up(left_short, takers)
    if request.per_item:
        moves.top_up(dict.fromkeys(moves.items, request.per_item), takers)
    if request.third_opinion:
        moves.ask_third_opinions(takers)
    if added and not (absent or request.per_item or request.third_opinion):
        moves.share_with(added, active)
    moves.order_lists()
    return moves


class _PlanChange:
    """A change to the plan, while it is worked out.

    A task moves whole, so that a harsh or lenient reviewer affects all systems alike.
    """

    def __init__(self, study: Study, roster: Roster) -> None:
        self.study, self.roster, self.rng = study, roster, random.Random()
        self.seen = _items_seen(study)
        slots = study.assignments.all()
        ruled = study.log.items_ruled() - {slot.item for slot in slots if slot.due not in (None, "guess")}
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
        self.asking: dict[str, list[PlanItem]] = defaultdict(list)  # third opinions
        self.taking: dict[str, list[str]] = defaultdict(list)
        self.without_third = 0
        self.lists: list[Reordering] = []

    @property
    def given(self) -> dict[str, int]:
        names = self.giving | self.asking
        return {name: len(self.giving.get(name, ())) + len(self.asking.get(name, ())) for name in names}

    @property
    def taken(self) -> dict[str, int]:
        return {name: len(codes) for name, codes in self.taking.items() if codes}

    def release(self, absent: str, per_item: int) -> dict[str, int]:
        """Gives the tasks that now lack their answers, with how many reviewers each is to have."""
        unfinished = [slot for slot in self.study.assignments.of(absent) if slot.due]
        # A missing guess needs no replacement. Under --overlap, each task keeps the number that it had.
        short = {
            slot.task: len(self.panels[slot.item]) if self.study.design.overlap else per_item
            for slot in unfinished
            if not slot.third_opinion and slot.due != "guess"
        }
        self._take([slot.item for slot in unfinished], absent)
        return short

    def top_up(self, wanted: Mapping[str, int], takers: Sequence[str]) -> None:
        """Bring each of these tasks up to its number of reviewers."""
        stranded = set()
        for task, per_item in self.rng.sample(list(wanted.items()), len(wanted)):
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

    def ask_third_opinions(self, takers: Sequence[str]) -> None:
        disputed = [dispute.item for dispute in open_disputes(self.study)]
        assigned, tasks = self.study.assignments.panels(disputed), self.study.items.tasks_of_open()
        # An item that is gaining a reviewer anyway leaves the queue until they have answered.
        gaining = {item.code for items in self.giving.values() for item in items}
        for code in (code for code in disputed if code not in gaining):
            free = [
                n for n in takers if n not in assigned.get(code, ()) and code not in self.seen[n.casefold()]
            ]
            if free:
                name = min(free, key=self.load.__getitem__)
                self.asking[name].append(PlanItem(code, tasks[code], ""))
                self.load[name] += 1
            else:
                self.without_third += 1

    def order_lists(self) -> None:
        """Call it last. Nobody both gives up items and takes some, so these lists leave nothing out."""
        for name in self.given:
            third = {item.code for item in self.asking[name]}
            listed = plan_reordering(self.study, name, self.giving[name] + self.asking[name], self.rng)
            added = [each._replace(third_opinion=each.item in third) for each in listed.added]
            self.lists.append(replace(listed, added=added))

    def write(self) -> None:
        study = self.study
        for name, codes in self.taking.items():
            study.assignments.remove(name, codes)
        for reordering in self.lists:
            reordering.store(study)
        given = {each.item for reordering in self.lists for each in reordering.added}
        note_change_of_reviewers(study, given.union(*self.taking.values()))
        if self.given or self.taken or self.roster != Roster.of(study):
            moves = {"given": self.given, "taken": self.taken, "third_opinion": any(self.asking.values())}
            study.seal("assigned", {"roster": vars(self.roster), **moves})

    def _not_begun(self, name: str) -> list[str]:
        begun = self.study.log.items_answered_by(name)
        tasks = [
            task
            for task, codes in self.items.items()
            if codes and begun.isdisjoint(codes) and all(name in self.panels[code] for code in codes)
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
