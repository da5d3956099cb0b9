"""What a study will cost in people's time, and what it can show. It needs no key."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import Any

from reviewer.model.rubric import Criterion, Rubric
from reviewer.model.text import count
from reviewer.review.progress import seconds_by_item
from reviewer.review.settling import Standing
from reviewer.review.standings import Standings
from reviewer.stats.planning import blind_sd, overlap_factor, rough_difference_shown
from reviewer.store.study import Study

ASSUMED_MINUTES = 3.0
# One reviewer's `sd`: from SummEval, from MT-Bench, and with 30% of tasks differing.
ASSUMED_SD = {"scales": 0.30, "preferences": 0.77, "pass or fail": 0.55}
PILOT_TASKS = 20

_ITEMS_FOR_OUTLOOK = 400  # so that `status` stays instant
_FEWEST_SAMPLED = 100  # judgments of each reviewer
_FEWEST_TIMED = 5
# An item that took longer than this many times the median was left open over a break.
_LONGEST = 5


@dataclass(frozen=True)
class Assumptions:
    """Scores run from 0 to 1. A judgment is one reviewer's answers on one item."""

    sd: float  # of a task's difference between two systems
    systems: int
    overlap: float  # the share of tasks with a second reviewer
    judgments_per_task: float
    minutes: float = ASSUMED_MINUTES  # for a judgment
    is_timed: bool = False  # `minutes` is the reviewers' own pace
    pilot_tasks: int = 0  # that are fully scored
    is_piloted: bool = False  # `sd` is theirs

    @property
    def pairs(self) -> int:
        return max(1, math.comb(self.systems, 2))

    def hours(self, judgments: float) -> float:
        return judgments * self.minutes / 60

    def with_overlap(self, overlap: float) -> "Assumptions":
        return replace(
            self,
            overlap=overlap,
            sd=self.sd * overlap_factor(overlap) / overlap_factor(self.overlap),
            judgments_per_task=self.judgments_per_task * (1 + overlap) / (1 + self.overlap),
        )


@dataclass(frozen=True)
class Outlook:
    hours: float  # of scoring still to do
    difference: float | None  # the smallest that the finished study would reliably show, if any
    assumptions: Assumptions

    def in_words(self) -> str:
        given, parts = self.assumptions, []
        if self.hours:
            time = (
                f"{self.hours:,.1f} hours" if self.hours >= 1 else count(math.ceil(self.hours * 60), "minute")
            )
            pace = "the pace so far" if given.is_timed else f"an assumed {given.minutes:g} minutes an item"
            parts.append(f"About {time} of scoring to go, at {pace}.")
        if self.difference is not None:
            spread = "by the answers so far" if given.is_piloted else "if tasks vary as they usually do"
            parts.append(f"The study can show a difference of about {self.difference:.2f} (of 1), {spread}.")
        elif given.systems > 1:
            parts.append("The study has too few tasks to show a difference reliably.")
        return " ".join(parts)

    def to_json(self) -> dict[str, Any]:
        return {"hours_to_go": self.hours, "detectable": self.difference}


def kind_of_answers(rubric: Rubric | None) -> str:
    """A key of ASSUMED_SD."""
    scored = _scored(rubric.criteria) if rubric else []
    if any(criterion.is_preference for criterion in scored):
        return "preferences"
    is_binary = len(scored) == 1 and scored[0].type != "checklist" and len(scored[0].options) == 2
    return "pass or fail" if is_binary else "scales"


def assumed(rubric: Rubric | None, systems: int, overlap: float) -> Assumptions:
    """Before there is a study: one run of each system on each task."""
    kind = kind_of_answers(rubric)
    items = math.comb(systems, 2) if kind == "preferences" else systems
    return Assumptions(ASSUMED_SD[kind], systems, 0.0, items).with_overlap(overlap)


def measured(study: Study, most_items: int = 20_000) -> Assumptions:
    """The study's own spread and pace, where it has enough answers. It reads about `most_items` at most."""
    design = study.design
    found = assumed(study.rubric, study.census.systems, design.overlap or float(design.per_item > 1))
    if dealt := sum(map(study.assignments.total, study.people("reviewer"))):
        found = replace(found, judgments_per_task=dealt / tasks_for_people(study))
    seconds = [each for name in study.people("reviewer") for each in seconds_by_item(study, name)]
    if len(seconds) >= _FEWEST_TIMED:
        longest = _LONGEST * median(seconds)
        found = replace(found, minutes=fmean(min(each, longest) for each in seconds) / 60, is_timed=True)
    tasks = _scores_by_task(study, _finished_items(study, most_items))
    found = replace(found, pilot_tasks=len(tasks))
    if len(tasks) < PILOT_TASKS:
        return found
    if design.pairs:
        sd = math.sqrt(fmean(fmean((2 * share - 1) ** 2 for share in task) for task in tasks))
    else:
        sd = blind_sd(tasks)
    return replace(found, sd=sd, is_piloted=True) if sd > 1e-9 else found


def outlook(study: Study) -> Outlook:
    """For `new`, `add` and `status`. Not for a packet, which holds one person's share."""
    given, difference = measured(study, _ITEMS_FOR_OUTLOOK), None
    if given.systems > 1:
        difference = rough_difference_shown(tasks_for_people(study), given.sd, given.pairs)
    left = sum(map(study.assignments.unfinished, study.people("reviewer")))
    return Outlook(given.hours(left), difference if difference and difference <= 1 else None, given)


def tasks_for_people(study: Study) -> int:
    return max(1, round(study.census.tasks * study.design.human_share))


def _scored(criteria: Sequence[Criterion]) -> list[Criterion]:
    """Those that the result will be about."""
    preferences = [each for each in criteria if each.is_preference]
    valued = [each for each in criteria if each.span]
    return preferences[:1] or [each for each in valued if each.weight > 0] or valued[:1]


def _finished_items(study: Study, most: int) -> list[str]:
    """Those of a random sample of the tasks on which no reviewer has work left."""
    reviewers = study.people("reviewer")
    each = max(most // max(1, len(reviewers)), _FEWEST_SAMPLED)
    judged = {judgment.item for name in reviewers for judgment in study.log.some_judgments(name, each)}
    tasks = {slot.task for slot in study.assignments.on(sorted(judged))}
    items = study.items.codes_by_task(sorted(tasks))
    codes: list[str] = []
    finished = (
        own for _, own in sorted(items.items()) if not any(slot.due for slot in study.assignments.on(own))
    )
    for place, own in enumerate(finished):
        if len(codes) >= most and place >= 2 * PILOT_TASKS:
            break
        codes += own
    return codes


def _scores_by_task(study: Study, codes: Sequence[str]) -> list[list[float]]:
    criteria, scores = _scored(study.rubric.criteria), defaultdict(list)
    for standing in Standings(study, codes) if codes else ():
        if (score := _score(criteria, standing)) is not None:
            scores[standing.item.task].append(score)
    fewest = 1 if study.design.pairs else 2
    return [each for each in scores.values() if len(each) >= fewest]


def _score(criteria: Sequence[Criterion], standing: Standing) -> float | None:
    """The overall score, without the measured fields, which are in the key."""
    if any(final.critical for final in standing.finals.values()):
        return 0.0
    valued = [(each, value) for each in criteria if (value := standing.finals[each.id].value) is not None]
    if not valued:
        return None
    return fmean([each.scaled(value) for each, value in valued], [each.weight or 1 for each, _ in valued])
