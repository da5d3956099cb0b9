"""Krippendorff's alpha, with an interval from leaving out one task at a time.

alpha = 1 − (n − 1) · observed ÷ expected, where `observed` sums the distances between answers to
one item, each weighed by 1 ÷ (answers − 1), and `expected` sums them between all n answers.
No replicate is refitted: each is the whole less one task's share, so the cost is that of one fit.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from reviewer.model.rubric import Level
from reviewer.stats.arrays import Answers, Cells, Floats, Interval, Ints, sums, tabulate
from reviewer.stats.student import NEGLIGIBLE, jackknife_error, t_quantile

# Tables of option against option are made this many cells at a time.
_BLOCK = 1 << 20


@dataclass(frozen=True)
class Alpha:
    value: float | None
    items: int  # with two or more answers
    undefined: str | None = None
    se: float | None = None
    ci: Interval | None = None
    no_interval: str | None = None  # why a value has none


def alpha(answers: Answers, level: Level, task_of_item: Ints | None = None) -> Alpha:
    """Krippendorff (2011), "Computing Krippendorff's alpha-reliability".

    Items with one answer are left out; ordinal distances come from mid-ranks, afresh in each replicate.
    The 95% interval is tanh(atanh(a) ± t(G−1) · SE ÷ (1 − a²)) over G tasks; without tasks, each item
    is its own. There is none when the SE is 0 or a replicate is undefined.
    """
    items = int(np.count_nonzero(answers.item_sizes > 1))
    if not items:
        return Alpha(None, 0, _why_no_pairs(answers))
    tally = _tally(answers, level, task_of_item)
    if np.count_nonzero(tally.totals) < 2:
        return Alpha(None, items, "every answer is the same")
    if level == "ratio" and tally.values[tally.totals > 0].min() < 0:
        return Alpha(None, items, "a ratio scale cannot hold negative values")

    observed, expected, observed_without, expected_without = _LEVELS[level](tally)
    value = 1 - (tally.size - 1) * observed / expected
    unit = "item" if task_of_item is None else "task"
    if np.count_nonzero(tally.task_sizes) < 2:
        return Alpha(value, items, no_interval=f"it takes two {unit}s or more")
    if abs(value) >= 1:
        return Alpha(value, items, no_interval="alpha is at the end of its range")
    if _one_task_holds_all_variation(tally):
        return Alpha(value, items, no_interval=f"but for one {unit}, every answer is the same")
    replicates = 1 - (tally.size - tally.task_sizes - 1) * observed_without / expected_without
    replicates = replicates[tally.task_sizes > 0]
    se = jackknife_error(replicates)
    if se < NEGLIGIBLE:
        return Alpha(value, items, se=0.0, no_interval=f"alpha is the same whichever {unit} is left out")
    centre, reach = math.atanh(value), t_quantile(replicates.size - 1) * se / (1 - value**2)
    return Alpha(value, items, None, se, (math.tanh(centre - reach), math.tanh(centre + reach)))


def _why_no_pairs(answers: Answers) -> str:
    if not answers.item.size:
        return "no answers yet"
    return "only one reviewer" if np.ptp(answers.rater) == 0 else "no item has two answers"


@dataclass(frozen=True)
class _Tally:
    values: Floats
    totals: Floats  # answers by option
    size: float
    by_task: Cells
    task_sizes: Floats
    # One entry for each two different options given to one item.
    task: Ints
    low: Ints
    high: Ints
    weight: Floats
    low_cell: Ints  # its place in `by_task`
    high_cell: Ints

    def over_cells(self, each: Floats) -> Floats:
        return sums(self.by_task.row, each, self.task_sizes.size)

    def over_answers(self, of_option: Floats) -> Floats:
        return self.over_cells(self.by_task.count * of_option[self.by_task.column])

    def observed(self, distances: Floats | float) -> tuple[float, Floats]:
        """In all, and without each task."""
        shares = sums(self.task, self.weight * distances, self.task_sizes.size)
        whole = float(shares.sum())
        return whole, whole - shares

    def within_tasks(self, start: int, block: Floats) -> Floats:
        """For each task, Σ count(c) · count(k) · table[c, k] over c < k, for the rows of one block."""
        cells, found = self.by_task, np.zeros(self.task_sizes.size)
        among = None
        if len(block) < self.values.size:
            among = np.flatnonzero((cells.column >= start) & (cells.column < start + len(block)))
        for left, right in cells.pairs(among):
            entries = block[cells.column[left] - start, cells.column[right]]
            found += sums(cells.row[left], cells.count[left] * cells.count[right] * entries, found.size)
        return found

    def blocks(self) -> Iterator[tuple[int, int]]:
        options = self.values.size
        rows = max(1, _BLOCK // options)
        return ((start, min(start + rows, options)) for start in range(0, options, rows))


def _tally(answers: Answers, level: Level, task_of_item: Ints | None) -> _Tally:
    sizes, cells, values = answers.item_sizes, answers.by_item, answers.values
    if level in ("interval", "ratio") and np.unique(values).size < values.size:
        values, merged = np.unique(values, return_inverse=True)
        cells = tabulate(cells.row, merged[cells.column], values.size, cells.count)
    if (sizes == 1).any():
        kept = sizes[cells.row] > 1
        cells = Cells(cells.row[kept], cells.column[kept], cells.count[kept])

    left, right = cells.all_pairs()
    item = cells.row[left]
    weight = 2 * cells.count[left] * cells.count[right] / (sizes[item] - 1)
    by_task, task, low_cell, high_cell = cells, item, left, right
    if task_of_item is not None:
        tasks = task_of_item[cells.row]
        by_task = tabulate(tasks, cells.column, values.size, cells.count)
        place = by_task.find(tasks, cells.column, values.size)
        task, low_cell, high_cell = tasks[left], place[left], place[right]
    totals = sums(by_task.column, by_task.count, values.size)
    return _Tally(
        values=values,
        totals=totals,
        size=float(totals.sum()),
        by_task=by_task,
        task_sizes=sums(by_task.row, by_task.count, 0),
        task=task,
        low=cells.column[left],
        high=cells.column[right],
        weight=weight,
        low_cell=low_cell,
        high_cell=high_cell,
    )


def _one_task_holds_all_variation(tally: _Tally) -> bool:
    cells = tally.by_task
    options_lost = np.bincount(cells.row[cells.count == tally.totals[cells.column]])
    return bool(np.count_nonzero(tally.totals) - options_lost.max(initial=0) < 2)


# Observed and expected disagreement in all, then both without each task.
_Disagreement = tuple[float, float, Floats, Floats]


def _power_sums(tally: _Tally, power: int) -> tuple[float, Floats]:
    """n^p − Σ n_c^p, in all and without each task."""
    powers, cells = tally.totals**power, tally.by_task
    rest = tally.totals[cells.column] - cells.count
    rest_size = tally.size - tally.task_sizes
    # Products, as numpy's general power is many times slower.
    lost = tally.over_cells(powers[cells.column] - math.prod([rest] * (power - 1), start=rest))
    whole = float(powers.sum())
    return tally.size**power - whole, math.prod([rest_size] * (power - 1), start=rest_size) - whole + lost


def _nominal(tally: _Tally) -> _Disagreement:
    observed, observed_without = tally.observed(1.0)
    expected, expected_without = _power_sums(tally, 2)
    return observed, expected, observed_without, expected_without


def _interval(tally: _Tally) -> _Disagreement:
    centred = tally.values - tally.totals @ tally.values / tally.size
    observed, observed_without = tally.observed((centred[tally.high] - centred[tally.low]) ** 2)
    squares = float(tally.totals @ centred**2)
    squares_without = squares - tally.over_answers(centred**2)
    spread = (tally.size - tally.task_sizes) * squares_without - tally.over_answers(centred) ** 2
    return observed, 2 * tally.size * squares, observed_without, 2 * spread


def _ratio(tally: _Tally) -> _Disagreement:
    def distance(first: Floats, second: Floats) -> Floats:
        total = first + second
        return ((first - second) / np.where(total == 0, 1, total)) ** 2

    values = tally.values
    observed, observed_without = tally.observed(distance(values[tally.low], values[tally.high]))
    to_all, within = np.empty(values.size), np.zeros(tally.task_sizes.size)
    for start, stop in tally.blocks():
        block = distance(values[start:stop, None], values)
        to_all[start:stop] = block @ tally.totals
        within += tally.within_tasks(start, block)
    expected = float(tally.totals @ to_all)
    return observed, expected, observed_without, expected - 2 * tally.over_answers(to_all) + 2 * within


def _ordinal(tally: _Tally) -> _Disagreement:
    """Leaving a task out narrows each gap in mid-ranks by the task's answers that lie inside it.

    An answer at either end of the gap counts half. Σ weight · (gap − narrowing)² is expanded, so that
    each task needs only its own cells.
    """
    cells, options = tally.by_task, tally.values.size
    ranks = np.cumsum(tally.totals) - tally.totals / 2
    gap = ranks[tally.high] - ranks[tally.low]
    pull = tally.weight * gap
    observed = float(pull @ gap)

    def spanning(weights: Floats, at_ends: float) -> Floats:
        opens, closes = sums(tally.low, weights, options), sums(tally.high, weights, options)
        return np.cumsum(opens - closes) - opens + at_ends * (opens + closes)

    linear, square = spanning(pull, 0.5)[cells.column], spanning(tally.weight, 0.25)[cells.column]
    change = tally.over_cells(cells.count * (cells.count * square - 2 * linear))
    for start, block in _spanning_both(tally):
        change += 2 * tally.within_tasks(start, block)

    own_ranks = np.cumsum(cells.count) - cells.count / 2
    own_gap = gap - own_ranks[tally.high_cell] + own_ranks[tally.low_cell]
    own = sums(tally.task, tally.weight * own_gap**2, change.size)
    # The sum of squares of mid-ranks about their mean is (n³ − Σ n_c³) ÷ 12.
    cubes, cubes_without = _power_sums(tally, 3)
    expected_without = (tally.size - tally.task_sizes) * cubes_without / 6
    return observed, tally.size * cubes / 6, observed + change - own, expected_without


def _spanning_both(tally: _Tally) -> Iterator[tuple[int, Floats]]:
    """Blocks of the table whose [c, k], for c < k, is the weight of the gaps that span both options."""
    options = tally.values.size
    gaps = tabulate(tally.low, tally.high, options, tally.weight)
    earlier = np.zeros(options)
    for start, stop in tally.blocks():
        here = slice(*np.searchsorted(gaps.row, (start, stop)))
        table = np.zeros((stop - start, options))
        table[gaps.row[here] - start, gaps.column[here]] = gaps.count[here]
        opened = earlier + np.cumsum(table, axis=0) - table / 2
        earlier += table.sum(axis=0)
        yield start, np.cumsum(opened[:, ::-1], axis=1)[:, ::-1] - opened / 2


_LEVELS: dict[Level, Callable[[_Tally], _Disagreement]] = {
    "nominal": _nominal,
    "ordinal": _ordinal,
    "interval": _interval,
    "ratio": _ratio,
}
