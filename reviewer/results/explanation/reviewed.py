"""Every run of an unblinded study with its system, scores and answers, and all that people wrote about it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from reviewer.key.identity import Identity
from reviewer.model.item import Item, Section, Side
from reviewer.model.record import Judgment, Tag
from reviewer.results.comparison.evidence import ScoredPair, ScoredRun
from reviewer.results.comparison.from_study import StudyEvidence
from reviewer.results.comparison.values import TaskTable
from reviewer.results.dataset import Dataset
from reviewer.results.explanation.places import place_in_diff
from reviewer.review.people import is_simulated
from reviewer.review.settling import Standing
from reviewer.review.tags import tag_name
from reviewer.store.entries import tags_entry
from reviewer.store.study import Study


class Remark(NamedTuple):
    """A note, a tag or a ruling's reason, in a person's own words; or a task's point that a run missed."""

    kind: Literal["note", "tag", "ruling", "missed"]
    author: str
    text: str  # for a tag, its note
    about: str = ""  # a criterion, or the tag's name
    side: Side = ""  # of a pair, in the item's own order
    section: str = ""  # with `first`, `last` and `quote`, as in a LineNote
    first: int = 0
    last: int = 0
    quote: str = ""
    step: int = 0
    blind: bool = True
    swapped: bool = False  # its author saw the pair with `b` on the left, as "A"
    place: str = ""  # on a diff: the file, and the line of that file

    def source(self, run: str, side: str) -> str:
        """What it is about, in brackets, to follow its author's name. `run` has that side of the pair."""
        place = f"step {self.step}" if self.step else self.place or f"in {self.section}" * bool(self.section)
        details = ["ruling" * (self.kind == "ruling"), self.about * (self.kind != "tag"), place]
        details.append("not blind" * (not self.blind))
        if side and not self.side and self.kind == "note":
            details.append(f"saw {run} as {'A' if (side == 'a') != self.swapped else 'B'}")
        return f" ({known})" if (known := ", ".join(filter(None, details))) else ""


class ReviewedRun(NamedTuple):
    """`scored` has its task, system, fields, final answers, and each reviewer's own in `ratings`."""

    identity: Identity
    scored: ScoredRun
    score: float | None  # overall; in a pair study, none
    items: Sequence[tuple[str, Side]]  # its code; in a pair study, each of its pairs with its side there
    is_disputed: bool  # now, or before a ruling
    is_reviewed: bool  # somebody answered on it, or on an identical run


class ReviewedStudy:
    """One pass over the study, which must stay open. With `compares`, `gathered` serves a comparison too."""

    def __init__(
        self, dataset: Dataset, also: Callable[[Standing], None] | None = None, compares: bool = True
    ) -> None:
        self.dataset, self._also = dataset, also
        self._remarks: dict[str, list[Remark]] = {}
        self._disputed: set[str] = set()
        self.is_simulated = simulated_reviewers(dataset.study) > 0
        self.gathered = StudyEvidence(dataset, self._add, compares)
        self.evidence = self.gathered.evidence().ranked()[0]
        self.table = TaskTable(self.evidence)

    @cached_property
    def runs(self) -> list[ReviewedRun]:
        """In the order of the evidence. Synthetic runs are left out, unless there are no others."""
        overall, runs = self.table.values.overall, self.evidence.runs
        scores = [math.nan] * len(runs) if overall is None else overall.tolist()
        paired: defaultdict[str, list[tuple[str, Side]]] = defaultdict(list)
        for pair in self.evidence.pairs or ():
            paired[pair.a.id].append((pair.item, "a"))
            paired[pair.b.id].append((pair.item, "b"))
        found = []
        for run, score in zip(runs, scores, strict=True):
            items: Sequence[tuple[str, Side]] = [(run.item, "")] if run.item else paired.get(run.id, ())
            if run.item:
                disputed, reviewed = run.item in self._disputed, bool(run.ratings)
            else:
                disputed = any(code in self._disputed for code, _ in items)
                reviewed = any(_was_voted_on(self.pairs[code]) for code, _ in items)
            known = score if math.isfinite(score) else None
            found.append(ReviewedRun(self.dataset.runs[run.id], run, known, items, disputed, reviewed))
        return found

    @cached_property
    def by_task(self) -> dict[str, list[ReviewedRun]]:
        tasks: defaultdict[str, list[ReviewedRun]] = defaultdict(list)
        for run in self.runs:
            tasks[run.scored.task].append(run)
        return dict(tasks)

    @cached_property
    def valued_criteria(self) -> list[str]:
        is_pairs = self.evidence.pairs is not None
        return [
            each.id for each in self.evidence.rubric.criteria if each.span and each.is_preference == is_pairs
        ]

    @cached_property
    def main_criterion(self) -> str | None:
        """None for the overall score. Where there is no such score, the first criterion that has values."""
        if self.evidence.pairs is None and self.table.values.overall is not None:
            return None
        return next(
            (name for name in self.valued_criteria if np.isfinite(self.table.scores(name)).any()), None
        )

    @cached_property
    def pairs(self) -> dict[str, ScoredPair]:
        """By item. None but in a pair study."""
        return {pair.item: pair for pair in self.evidence.pairs or ()}

    def prompt_of(self, codes: Iterable[str]) -> str:
        """From the first of a task's items that shows one. An empty run's item does not."""
        items = (self.dataset.study.items.get(code, ["product"]) for code in codes)
        return next((each.text for item in items for each in item.sections if each.kind == "task"), "")

    def side_by_side(self, runs: Sequence[ReviewedRun]) -> Item:
        """One run, or two as a pair, as reviewers saw them. What the two have in common is shown once."""
        own = list(map(self._sections, runs))
        if len(own) == 1:
            return Item("", "", "", tuple(own[0]))
        tasks = [[each for each in sections if each.kind == "task"] for sections in own]
        shared = [each for each in own[0] if each in own[1] and not each.is_work and each.kind != "facts"]
        shared += [] if all(tasks) else tasks[0] or tasks[1]
        sides: tuple[Side, Side] = "a", "b"
        apart = [
            replace(each, side=side)
            for side, all_of in zip(sides, own, strict=True)
            for each in all_of
            if each not in shared
        ]
        return Item("", "", "", (*shared, *apart))

    def _sections(self, run: ReviewedRun) -> list[Section]:
        """In a pair study, from the first of its pairs that was shown."""
        for code, side in run.items:
            sections = self.dataset.study.items.get(code).sections
            if any(each.is_work and each.side == side for each in sections):
                return [replace(each, side="") for each in sections if each.side in ("", side)]
        why = (
            "This run produced nothing." if run.scored.empty else "Reviewers were shown nothing of this run."
        )
        return [Section("Nothing", "prose", "product", why)]

    def remarks_on(self, code: str) -> Sequence[Remark]:
        return self._remarks.get(code, ())

    def remarks_about(self, run: ReviewedRun) -> list[Remark]:
        """In a pair study, only those on its own side."""
        return [each for code, side in run.items for each in self.remarks_on(code) if each.side == side]

    def add_tag(self, author: str, code: str, tag: Tag) -> None:
        """Put it on the record, where it counts as not blind."""
        tag = tag._replace(name=tag_name(tag.name))
        self.dataset.study.log.append(tags_entry(author, "", code, [tag]))
        self._remarks.setdefault(code, []).extend(self._with_places(code, [_tagged(author, tag, False)]))

    def _add(self, item: Standing) -> None:
        code, seen = item.item.code, item.original or item
        remarks = _written(seen)
        if self.dataset.rubric.point_fields:
            remarks += _missed_points(item)
        if self.dataset.tags:
            remarks += self._tags(seen.item.code)
        if item.origin and item.origin.swapped:
            remarks = [each._replace(side=_OTHER[each.side], swapped=not each.swapped) for each in remarks]
        if item.original:
            remarks += self._tags(code)
        if remarks:
            self._remarks[code] = self._with_places(code, remarks)
        if seen.disputes or seen.in_force:
            self._disputed.add(code)
        if self._also:
            self._also(item)

    def _with_places(self, code: str, remarks: list[Remark]) -> list[Remark]:
        if not any(each.first for each in remarks):
            return remarks
        sections = self.dataset.study.items.get(code).sections
        diffs = {(each.title, each.side): each.text for each in sections if each.kind == "diff"}
        return [
            each._replace(place=place_in_diff(diff, each.first, each.quote))
            if each.first and (diff := diffs.get((each.section, each.side)))
            else each
            for each in remarks
        ]

    def _tags(self, code: str) -> Iterator[Remark]:
        return (_tagged(*given) for given in self.dataset.tags.get(code, ()))


_OTHER: dict[Side, Side] = {"": "", "a": "b", "b": "a"}


def simulated_reviewers(study: Study) -> int:
    """How many of those who answered are no people, as in the demo."""
    return sum(map(is_simulated, study.log.items_judged("reviewer")))


def _was_voted_on(pair: ScoredPair) -> bool:
    return any(vote.reviewer for own in (*pair.votes.values(), *pair.alternative.values()) for vote in own)


def _written(item: Standing) -> list[Remark]:
    found = []
    for opinion in item.opinions:
        for judgment in opinion.latest.values():
            if (judgment.sheet.notes or judgment.sheet.line_notes) and judgment.stage != "guess":
                found += _notes_in(judgment)
    for name, criterion in item.criteria.items():
        for opinion in item.opinions if criterion.type == "text" else ():
            if answer := opinion.answers.get(name):
                found.append(
                    Remark("note", opinion.author, str(answer), name, swapped=opinion.sources[name].swapped)
                )
    if item.in_force:
        found += [
            Remark("ruling", each.author, each.reason, name)
            for name, each in item.in_force.items()
            if each.reason
        ]
    return found


def _notes_in(judgment: Judgment) -> list[Remark]:
    author, swapped, sheet = judgment.author, judgment.swapped, judgment.sheet
    note = Remark("note", author, "", swapped=swapped)
    return [
        *(note._replace(**each._asdict()) for each in sheet.line_notes),
        *(note._replace(text=text, about=name) for name, text in sheet.notes.items() if text),
    ]


def _missed_points(item: Standing) -> Iterator[Remark]:
    """By the final answer or, where reviewers differ, by every one of them. The weightiest come first."""
    for name, criterion in item.criteria.items():
        if not criterion.options_from:
            continue
        final = item.finals[name].answer
        answers = (
            [each.answers.get(name) for each in (item.original or item).opinions]
            if final is None
            else [final]
        )
        ticks = [each for each in answers if isinstance(each, list)]
        for point in sorted(
            criterion.options, key=lambda point: (not point.critical, -abs(point.value or 0))
        ):
            if ticks and all((point.id in each) == ((point.value or 0) < 0) for each in ticks):
                yield Remark("missed", "", "", name, quote=point.label)


def _tagged(author: str, tag: Tag, blind: bool) -> Remark:
    place = tag.section, tag.first, tag.last, tag.quote, tag.step
    return Remark("tag", author, tag.note, tag.name, tag.side, *place, blind)
