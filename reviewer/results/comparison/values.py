"""Answers as arrays of values, by run and by task, and the overall score."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reviewer.model.record import SETTLED, Final
from reviewer.model.rubric import UNSCORABLE, Criterion, Measured, Rubric
from reviewer.results.comparison.evidence import Evidence, Finals, ScoredRun, has_critical
from reviewer.results.comparison.meetings import Meetings, meetings_of
from reviewer.results.run_fields import Fields, field_number
from reviewer.stats.arrays import Floats, Ints, Mask, means_by, numbered

# No value is due: the question is optional or was not asked, or the option has none. Like NaN, which is a
# value that is lacking, it is not finite and so stays out of every mean.
NOT_DUE = math.inf


class Values(NamedTuple):
    """One entry for each set of final answers."""

    criteria: dict[str, Floats]  # those whose answers have values
    overall: Floats | None  # None where nothing that people saw has one
    parts: Floats  # a column for each of `parts_of`


class TaskTable:
    """Systems by tasks. A measure's name is a criterion's id, or None for the overall score."""

    def __init__(self, evidence: Evidence) -> None:
        runs, self.evidence = evidence.runs, evidence
        self.system, self.systems = numbered([run.system for run in runs], sorted({r.system for r in runs}))
        self.task, self.tasks = numbered([run.task for run in runs], sorted({run.task for run in runs}))
        self.row = {name: place for place, name in enumerate(self.systems)}
        self.cell = self.system * len(self.tasks) + self.task
        self.shape = len(self.systems), len(self.tasks)
        self._met: dict[str | None, Meetings] = {}

    @cached_property
    def values(self) -> Values:
        return values_of(self.evidence.rubric, self.evidence.runs)

    def means(self, values: Floats) -> Floats:
        """From one value a run to one a system and task, with NaN where there is none."""
        return means_by(self.cell, values, math.prod(self.shape)).reshape(self.shape)

    def system_means(self, means: Floats) -> dict[str, float | None]:
        rows = zip(self.systems, means, strict=True)
        return {name: float(np.nanmean(row)) if np.isfinite(row).any() else None for name, row in rows}

    def scores(self, name: str | None) -> Floats:
        """By system and task. For a preference, the share of its pairs that the system won."""
        if self.evidence.pairs is not None:
            return self._meetings(name).shares
        values = self.values.overall if name is None else self.values.criteria[name]
        return np.full(self.shape, np.nan) if values is None else self.means(values)

    def differences(self, name: str | None, a: str, b: str) -> Floats:
        """a − b on each task, or NaN. For a preference, from their own pairs: +1, 0 or −1 on average."""
        if self.evidence.pairs is not None:
            return self._meetings(name).margins(self.row[a], self.row[b])
        scores = self.scores(name)
        gaps: Floats = scores[self.row[a]] - scores[self.row[b]]
        return gaps

    def width(self, name: str | None) -> float:
        """The largest difference there can be."""
        worst, best = (name and self.evidence.rubric.by_id[name].span) or (0.0, 1.0)
        return best - worst or 1.0

    def shared(self, a: str, b: str) -> Mask:
        """The tasks that both ran."""
        one, other = (
            np.bincount(self.task[self.system == self.row[n]], minlength=len(self.tasks)) for n in (a, b)
        )
        both: Mask = (one > 0) & (other > 0)
        return both

    def _meetings(self, name: str | None) -> Meetings:
        if name not in self._met:
            voted = ((pair, pair.votes.get(name or "", ())) for pair in self.evidence.pairs or ())
            self._met[name] = Meetings(meetings_of(voted), self.systems, self.tasks)
        return self._met[name]


def weighted_criteria(rubric: Rubric) -> list[Criterion]:
    return [each for each in rubric.criteria if each.weight > 0 and each.span and not each.is_preference]


def parts_of(rubric: Rubric) -> list[Criterion | Measured]:
    return [*weighted_criteria(rubric), *(each for each in rubric.measured if each.weight > 0)]


def values_of(
    rubric: Rubric,
    runs: Sequence[ScoredRun],
    finals: Sequence[Finals] | None = None,
    of_run: Ints | None = None,
) -> Values:
    """Of the runs' own final answers, or of other `finals`, each about the run at its place in `of_run`.

    The overall score is the weighted mean of its parts, each from 0 to 1.
    A critical failure makes the overall score 0, and a part that is lacking leaves none. An empty run
    earns nothing for being quick or cheap.
    """
    finals = [run.finals for run in runs] if finals is None else finals
    of_run = np.arange(len(runs)) if of_run is None else of_run
    # Runs that were answered alike often share their finals.
    place, distinct = numbered(list(map(id, finals)))[0], {id(each): each for each in finals}.values()
    criteria = {
        criterion.id: np.array([_value(criterion, each.get(criterion.id)) for each in distinct])[place]
        for criterion in rubric.criteria
        if criterion.span
    }
    asked = len(weighted_criteria(rubric))
    if not asked:
        return Values(criteria, None, np.empty((len(finals), 0)))
    columns = [
        _scaled(part, criteria[part.id])
        if isinstance(part, Criterion)
        else np.array([_within_budget(part, run.fields) for run in runs], np.float64)[of_run]
        for part in parts_of(rubric)
    ]
    empty = np.array([run.empty for run in runs], np.bool_)[of_run]
    parts = np.where(empty[:, None], 0.0, np.stack(columns, axis=1))

    known, weights = np.isfinite(parts), np.array([part.weight for part in parts_of(rubric)])
    lacking, answered = np.isnan(parts).any(axis=1), known[:, :asked].any(axis=1)
    # Zeros for empty runs and critical failures are not, by themselves, a score.
    if not (answered & ~lacking & ~empty).any():
        return Values(criteria, None, parts)
    total = np.sum(np.where(known, parts, 0) * weights, axis=1)
    overall = np.where(answered, total / np.maximum(np.sum(known * weights, axis=1), 1e-300), NOT_DUE)
    overall[lacking] = np.nan
    overall[np.array([has_critical(each) for each in distinct], np.bool_)[place]] = 0
    parts[~np.isfinite(overall)] = np.nan
    return Values(criteria, overall, parts)


def _value(criterion: Criterion, final: Final | None) -> float:
    if final is None:
        return NOT_DUE if criterion.optional or criterion.when else math.nan
    if final.value is not None:
        return final.value
    is_answered = final.basis in SETTLED and final.answer != UNSCORABLE
    return NOT_DUE if is_answered or criterion.optional or final.basis == "not-asked" else math.nan


def _scaled(criterion: Criterion, values: Floats) -> Floats:
    worst, best = criterion.span or (0.0, 0.0)
    return (values - worst) / (best - worst or 1)


def _within_budget(measured: Measured, fields: Fields) -> float | None:
    spent = field_number(fields, measured.field)
    budget = field_number(fields, measured.budget) if isinstance(measured.budget, str) else measured.budget
    if spent is None or budget is None or budget <= 0 or spent < 0:
        return None
    return max(0.0, 1 - spent / budget)
