"""The size of a study, for a difference to be found or for the hours that there are."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from reviewer.model.errors import ReviewerError
from reviewer.model.rubric import Rubric
from reviewer.model.text import count
from reviewer.review.planning import (
    ASSUMED_SD,
    PILOT_TASKS,
    Assumptions,
    assumed,
    kind_of_answers,
    measured,
    tasks_for_people,
)
from reviewer.stats.planning import MOST_TASKS, REVIEWER_CORRELATION, difference_shown, tasks_needed
from reviewer.stats.student import FEWEST_TASKS, RELIABLE_TASKS
from reviewer.store.study import Study

# A pilot that happens to vary little must not end the study at once.
_FEWEST_AFTER_PILOT = 30
_SUGGESTED_OVERLAP = 0.25


class PlanRequest(NamedTuple):
    """One of `difference` and `hours`. The rest, where given, outrank what is assumed or measured."""

    difference: float | None = None
    hours: float | None = None
    systems: int | None = None
    overlap: float | None = None
    minutes: float | None = None
    sd: float | None = None
    at_hand: int | None = None  # tasks that have runs


@dataclass(frozen=True)
class StudyPlan:
    tasks: int
    ratings: int  # judgments, under the name that the JSON has
    hours: float
    difference: float
    sd: float
    more_tasks: int  # than the pilot's study has
    is_pairs: bool
    assumptions: tuple[str, ...]
    remarks: tuple[str, ...]

    @property
    def summary(self) -> str:
        size = f"{count(self.tasks, 'task')}, {count(self.ratings, 'judgment')} and {self.hours:,.1f} hours"
        return f"{size} {_can_show(self.difference)}."

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "is_pairs"}


def plan_from_scratch(rubric: Rubric | None, request: PlanRequest) -> StudyPlan:
    kind = kind_of_answers(rubric)
    given = assumed(rubric, request.systems or 2, 1.0)
    source = (
        f"{ASSUMED_SD[kind]:.2f} is usual with one reviewer on {kind}, "
        f"and two reviewers are taken to correlate {REVIEWER_CORRELATION}"
    )
    return _plan(given, request, source, kind == "preferences", 0)


def plan_from_pilot(study: Study, request: PlanRequest) -> StudyPlan:
    """The pilot's own tasks, judgments and hours are part of the plan's."""
    given, place = measured(study), str(study.path.parent)
    if request.systems not in (None, given.systems) or given.systems < 2:
        cure = "To plan for another number of systems, leave the study out and pass --systems N."
        raise ReviewerError(f"this study has {count(given.systems, 'system')}", cure, place)
    if not (given.is_piloted or request.sd):
        raise ReviewerError(*_not_yet_a_pilot(study, given), place)
    source = f"measured blind on {count(given.pilot_tasks, 'task')}, which errs on the large side"
    plan = _plan(given, request, source, study.design.pairs, tasks_for_people(study))
    # Of the tasks that `add` brings, people get only their share.
    return replace(plan, more_tasks=math.ceil(plan.more_tasks / (study.design.human_share or 1)))


def _not_yet_a_pilot(study: Study, given: Assumptions) -> tuple[str, str]:
    """The cause, and the ways forward."""
    usual = assumed(study.rubric, given.systems, given.overlap).sd
    meanwhile = f"To plan now, add --sd {usual:.2f}, which is usual for such a rubric."
    lacking = PILOT_TASKS - given.pilot_tasks
    if lacking <= 0:
        cause = "the pilot has no variance: within each task, every run scored the same"
        return cause, f"Score more tasks. {meanwhile}"
    cause = f"a pilot needs {PILOT_TASKS} fully scored tasks, and this study has {given.pilot_tasks:,}"
    to_go = sum(map(study.assignments.unfinished, study.people("reviewer")))
    steps = [f"score what is dealt ({count(to_go, 'judgment')} to go)"] * bool(to_go)
    # With nothing left to score, the tasks that do not count never will: they lack two scored runs.
    if (more := PILOT_TASKS - tasks_for_people(study) if to_go else lacking) > 0:
        sample = math.ceil(more / (study.design.human_share or 1))
        steps.append(f"grow it with `reviewer add STUDY SOURCE --sample {sample}`")
    return cause, f"First {', and '.join(steps)}. {meanwhile}"


def _plan(given: Assumptions, request: PlanRequest, source: str, is_pairs: bool, in_study: int) -> StudyPlan:
    if request.overlap is not None:
        given = given.with_overlap(request.overlap)
    if request.minutes:
        given = replace(given, minutes=request.minutes, is_timed=False)
    if request.sd:
        given, source = replace(given, sd=request.sd), "as given"
    tasks = _tasks(given, request)
    remarks = []
    if in_study and request.difference and tasks < _FEWEST_AFTER_PILOT:
        tasks = _FEWEST_AFTER_PILOT
        remarks.append(f"Fewer might do, but a study sized from its own pilot needs {tasks} tasks.")
    at_hand = request.at_hand or in_study
    if min(tasks, request.at_hand or tasks) < RELIABLE_TASKS:
        remarks.append(f"On fewer than {RELIABLE_TASKS} tasks, the result's interval will be unreliable.")
    elif RELIABLE_TASKS <= at_hand < tasks:
        whose = "at hand" if request.at_hand else "dealt so far"
        shown = _can_show(difference_shown(at_hand, given.sd, given.pairs))
        remarks.append(f"The {at_hand:,} tasks {whose} {shown}.")
    elif request.difference and not (in_study or request.sd) and request.overlap is None:
        lighter = given.with_overlap(_SUGGESTED_OVERLAP)
        more = _tasks(lighter, request)
        if more <= (at_hand or more):
            hours = lighter.hours(more * lighter.judgments_per_task)
            remarks.append(
                f"With --overlap {_SUGGESTED_OVERLAP}, it takes {more:,} tasks and {hours:,.1f} hours."
            )
    judgments = math.ceil(round(tasks * given.judgments_per_task, 6))
    return StudyPlan(
        tasks=tasks,
        ratings=judgments,
        hours=given.hours(judgments),
        difference=request.difference or difference_shown(tasks, given.sd, given.pairs),
        sd=given.sd,
        more_tasks=max(0, min(tasks, request.at_hand or tasks) - in_study) if in_study else 0,
        is_pairs=is_pairs,
        assumptions=_in_words(given, source, is_pairs),
        remarks=tuple(remarks),
    )


def _tasks(given: Assumptions, request: PlanRequest) -> int:
    if request.difference:
        if (tasks := tasks_needed(request.difference, given.sd, given.pairs)) < MOST_TASKS:
            return tasks
        cause = f"a difference of {request.difference:g} needs over {MOST_TASKS:,} tasks"
        raise ReviewerError(cause, "Ask for a larger one. Scores run from 0 to 1.", "--difference")
    judgments = math.floor(round((request.hours or 0) / given.hours(1), 6))
    tasks = math.floor(round(judgments / given.judgments_per_task, 6))
    if tasks < FEWEST_TASKS:
        least = given.hours(math.ceil(FEWEST_TASKS * given.judgments_per_task))
        cause = (
            f"that is time for {count(tasks, 'task')}, and no winner is named on fewer than {FEWEST_TASKS}"
        )
        raise ReviewerError(cause, f"Allow {math.ceil(least * 10) / 10:g} hours or more.", "--hours")
    return min(tasks, MOST_TASKS)


def _can_show(difference: float) -> str:
    if difference > 1:
        return "cannot reliably show a difference of any size"
    return f"can show a difference of {difference:.2g}"


def _in_words(given: Assumptions, source: str, is_pairs: bool) -> tuple[str, ...]:
    second = {0.0: "no task", 1.0: "every task"}.get(given.overlap, f"{given.overlap:.0%} of tasks")
    return (
        "A difference is the share of pairs won less the share lost."
        if is_pairs
        else "Scores run from 0 to 1.",
        "A true difference of that size is found four times in five, by a two-sided test at 5%"
        + (f", corrected for {given.pairs:,} pairs of systems." if given.pairs > 1 else "."),
        f"A task's difference has a standard deviation of {given.sd:.2f} (--sd): {source}.",
        f"{given.systems:,} systems, with a second reviewer on {second} (--overlap), "
        f"make {given.judgments_per_task:.3g} judgments a task.",
        f"A judgment, one reviewer on one item, takes {given.minutes:.2g} minutes"
        f"{', as timed so far' * given.is_timed} (--minutes).",
    )
