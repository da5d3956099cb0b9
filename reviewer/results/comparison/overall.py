"""The overall score: the weighted mean of criteria and measured fields, each scaled from 0 to 1."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reviewer.model.rubric import Criterion, Measured, Rubric
from reviewer.results.comparison.evidence import ScoredRun
from reviewer.results.comparison.figures import Measure, Part
from reviewer.results.comparison.scores import Grid, is_binary, measure_of, system_means
from reviewer.results.run_fields import Fields, field_number
from reviewer.stats.arrays import Floats


def weighted_criteria(rubric: Rubric) -> list[Criterion]:
    return [each for each in rubric.criteria if each.weight > 0 and each.span and not each.is_preference]


def overall_of(
    rubric: Rubric, runs: Sequence[ScoredRun], values: Mapping[str, Floats], grid: Grid
) -> tuple[Measure | None, dict[str, Part]]:
    """`values` has each criterion's value for each run, NaN for none.

    A critical failure makes a run's score 0. A run that lacks a part, other than an optional criterion,
    has no score. An empty run earns nothing for being quick or cheap.
    """
    criteria, measured = weighted_criteria(rubric), [each for each in rubric.measured if each.weight > 0]
    if not criteria:
        return None, {}
    weights = np.array([each.weight for each in criteria] + [each.weight for each in measured])
    columns = [_scaled(each, values[each.id]) for each in criteria]
    columns += [np.array([_within_budget(each, run.fields) for run in runs], np.float64) for each in measured]
    parts = np.where(grid.empty[:, None], 0.0, np.stack(columns, axis=1))

    known = np.isfinite(parts)
    optional = np.array([each.optional for each in criteria] + [False] * len(measured))
    complete = (known | optional).all(axis=1) & known[:, : len(criteria)].any(axis=1)
    # Zeros for empty runs and critical failures are not, by themselves, a score.
    if not (complete & ~grid.empty).any():
        return None, {}
    scores = np.nansum(parts * weights, axis=1) / np.where(complete, np.sum(known * weights, axis=1), np.nan)
    scores[np.array([run.critical for run in runs])] = 0
    parts[np.isnan(scores)] = np.nan

    binary = weights.size == 1 and is_binary(criteria[0])
    overall = measure_of(grid, scores, "overall", "The weighted mean of its parts", (0.0, 1.0), binary)
    names = [each.id for each in criteria] + [each.id for each in measured]
    return replace(overall, digits=4 if measured else 2), {
        name: Part(float(weights[n] / weights.sum()), n >= len(criteria), system_means(grid, parts[:, n]))
        for n, name in enumerate(names)
    }


def _scaled(criterion: Criterion, values: Floats) -> Floats:
    worst, best = criterion.span or (0.0, 0.0)
    return (values - worst) / (best - worst or 1)


def _within_budget(measured: Measured, fields: Fields) -> float | None:
    spent = field_number(fields, measured.field)
    budget = field_number(fields, measured.budget) if isinstance(measured.budget, str) else measured.budget
    if spent is None or budget is None or budget <= 0 or spent < 0:
        return None
    return max(0.0, 1 - spent / budget)
