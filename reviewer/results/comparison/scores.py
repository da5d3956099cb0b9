"""Scores side by side: runs are averaged within a task, then systems are paired on the tasks they share."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from reviewer.model.rubric import Criterion
from reviewer.results.comparison.evidence import ScoredRun
from reviewer.results.comparison.figures import Interval, Measure, Score, View
from reviewer.results.comparison.verdicts import Trial, decided, highest_first, within
from reviewer.stats.arrays import Floats, Ints, numbered, sums
from reviewer.stats.paired import mean_of, paired_passes, paired_t, wilson


@dataclass(frozen=True)
class Grid:
    """Where each run falls in the table of systems by tasks."""

    systems: list[str]
    tasks: list[str]
    cell: Ints
    empty: NDArray[np.bool_]
    missing: NDArray[np.bool_]  # by system and task
    paired: bool

    def totals(self, values: Floats) -> Floats:
        """NaN, which is no value, adds nothing."""
        return sums(self.cell, np.nan_to_num(values), self.missing.size).reshape(self.missing.shape)

    def means(self, values: Floats) -> tuple[Floats, Floats]:
        """The mean of each cell, NaN where it has none, and how many values it holds."""
        counts = self.totals(np.isfinite(values).astype(np.float64))
        return self.totals(values) / np.where(counts > 0, counts, np.nan), counts


def grid_of(runs: Sequence[ScoredRun], missing: Mapping[str, Collection[str]], paired: bool) -> Grid:
    system, systems = numbered([run.system for run in runs], sorted({run.system for run in runs}))
    task, tasks = numbered([run.task for run in runs], sorted({run.task for run in runs}))
    lacking = np.zeros((len(systems), len(tasks)), np.bool_)
    for row, name in zip(lacking, systems, strict=True):
        if lacks := set(missing[name]):
            row[:] = [each in lacks for each in tasks]
    empty = np.array([run.empty for run in runs], np.bool_)
    return Grid(systems, tasks, system * len(tasks) + task, empty, lacking, paired)


def is_binary(criterion: Criterion) -> bool:
    """Each answer is a pass or a fail."""
    return criterion.type != "checklist" and len({option.value for option in criterion.options}) == 2


def system_means(grid: Grid, values: Floats) -> dict[str, float | None]:
    rows = zip(grid.systems, grid.means(values)[0], strict=True)
    return {name: float(np.nanmean(row)) if np.isfinite(row).any() else None for name, row in rows}


def measure_of(grid: Grid, values: Floats, name: str, question: str, span: Interval, binary: bool) -> Measure:
    """`values` has one entry a run, NaN for none."""
    order = highest_first(system_means(grid, values))
    means = grid.means(values)[0]

    def view(values: Floats, as_worst: NDArray[np.bool_] | bool = False) -> View:
        return _view(grid, values, as_worst, order, span, binary)

    # Nobody falls behind on a task that nobody has a score for.
    lacking = grid.missing & np.isfinite(means).any(axis=0)
    standing = view(values)
    return Measure(
        systems=standing.systems,
        pairs=standing.pairs,
        name=name,
        question=question,
        span=span,
        without_empty=view(np.where(grid.empty, np.nan, values)) if grid.empty.any() else None,
        missing_as_worst=view(values, lacking) if lacking.any() else None,
        by_task=by_task(grid.systems, grid.tasks, means),
        digits=max(0, 2 - math.floor(math.log10(span[1] - span[0] or 1))),
    )


def by_task(systems: Sequence[str], tasks: Sequence[str], means: Floats) -> dict[str, dict[str, float]]:
    table: dict[str, dict[str, float]] = {}
    columns, rows = np.nonzero(np.isfinite(means.T))
    for task, system, mean in zip(
        columns.tolist(), rows.tolist(), means[rows, columns].tolist(), strict=True
    ):
        table.setdefault(tasks[task], {})[systems[system]] = mean
    return table


def _view(
    grid: Grid,
    values: Floats,
    as_worst: NDArray[np.bool_] | bool,
    order: list[str],
    span: Interval,
    binary: bool,
) -> View:
    means, counts = grid.means(values)
    squares = grid.totals((values - means.ravel()[grid.cell]) ** 2)
    means = np.where(as_worst, span[0], means)
    row = {name: index for index, name in enumerate(grid.systems)}
    known = np.isfinite(means)
    passes = binary and bool(np.isin(means[known], span).all())
    scores = {
        name: _score(means[row[name]][known[row[name]]], counts[row[name]], squares[row[name]], span, passes)
        for name in order
    }
    trials = []
    for a, b in combinations(order, 2) if grid.paired else ():
        shared = known[row[a]] & known[row[b]]
        differences = means[row[a]][shared] - means[row[b]][shared]
        if passes:
            trials.append(Trial(a, b, paired_passes(differences, span[1] - span[0]), "McNemar"))
        else:
            trials.append(Trial(a, b, paired_t(differences), "paired t"))
    return View(scores, decided(trials))


def _score(means: Floats, counts: Floats, squares: Floats, span: Interval, passes: bool) -> Score:
    found = mean_of(means)
    ci = within(found.ci, span)
    if passes and means.size:
        low, high = wilson(float(np.mean(means == span[1])), means.size)
        ci = span[0] + low * (span[1] - span[0]), span[0] + high * (span[1] - span[0])
    repeated = counts > 1
    spread = float(np.sqrt(squares.sum() / (counts[repeated] - 1).sum())) if repeated.any() else None
    return Score(found.value, ci, int(counts.sum()), found.tasks, spread, int(repeated.sum()))
