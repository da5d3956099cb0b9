"""Whether guesses at a run's system beat chance.

A table has a column for each true system, a row for each system guessed, and a last row for "don't know".
"""

import math
from typing import NamedTuple

import numpy as np

from reviewer.stats.arrays import Floats, Interval, Ints, sums, tabulate
from reviewer.stats.student import NEGLIGIBLE, NORMAL_975

_SHUFFLES = 9_999
_BATCH = 101
_MOST_SHUFFLED = 500  # runs


class Index(NamedTuple):
    value: float
    se: float

    @property
    def ci(self) -> Interval:
        return self.value - NORMAL_975 * self.se, self.value + NORMAL_975 * self.se


class GuessTest(NamedTuple):
    right: int
    expected: float  # by chance, given the names that people favoured
    p: float | None  # None where no shuffle can change the number right


def bang_index(table: Floats, system: int) -> Index | None:
    """Bang, Ni and Davis (2004): 1 if a system's runs are always named, 0 at chance, below 0 if mistaken.

    With k systems a wrong guess counts −1 ÷ (k − 1), which keeps chance at 0 and is Bang's −1 for two.
    None where nobody ventured a name.
    """
    guesses, systems = table[:, system], table.shape[1]
    if not guesses[:-1].sum() or systems < 2:
        return None
    worth = np.append(np.where(np.arange(systems) == system, 1, -1 / (systems - 1)), 0)
    return Index(float(worth @ guesses / guesses.sum()), _multinomial_error(worth, guesses))


def james_index(table: Floats) -> Index | None:
    """James and others (1996): 0 if every guess is right, ½ at chance, 1 if nobody knows.

    All wrong guesses weigh the same. The standard error is by the delta method, as theirs is.
    """
    if not table.sum():
        return None
    shares = table[:-1] / table.sum()
    guessed, wrong = shares.sum(), 1 - np.eye(table.shape[1])
    if not guessed:
        return Index(1.0, 0.0)
    named, true = shares.sum(axis=1), shares.sum(axis=0)
    observed, chance = np.sum(wrong * shares), named @ wrong @ true
    if chance < NEGLIGIBLE:
        return None
    ratio = guessed**2 * observed / chance
    chance_slope = (wrong @ true)[:, None] + named @ wrong
    slope = (2 * guessed * observed + guessed**2 * wrong - ratio * chance_slope) / chance / 2 - 1
    error = _multinomial_error(np.append(slope, np.zeros(table.shape[1])), table.ravel())
    return Index(float(1 - guessed + ratio / 2), error)


def _multinomial_error(worth: Floats, counts: Floats) -> float:
    shares = counts / counts.sum()
    return math.sqrt(float(shares @ (worth - shares @ worth) ** 2 / counts.sum()))


def shuffle_test(votes: Floats, system: Ints, task: Ints) -> GuessTest:
    """One-sided permutation test of the number of right guesses, shuffling systems within tasks.

    `votes[run, system]` counts the guesses. Up to 500 runs, p is from 9,999 seeded shuffles; beyond, from
    the shuffles' exact mean and variance (Hoeffding 1951) and the normal curve.
    """
    runs = np.arange(system.size)
    right = int(votes[runs, system].sum())
    sizes = np.bincount(task)
    present = tabulate(task, system, votes.shape[1])
    shares = np.zeros((sizes.size, votes.shape[1]))
    shares[present.row, present.column] = present.count / sizes[present.row]
    by_luck = np.sum(votes * shares[task], axis=1, keepdims=True)
    centred = votes - by_luck
    centred -= np.stack([sums(task, column, sizes.size)[task] / sizes[task] for column in centred.T], axis=1)
    scale = sizes[task] / np.maximum(sizes[task] - 1, 1)
    expected, variance = float(by_luck.sum()), float(scale @ np.sum(centred**2 * shares[task], axis=1))
    if variance < NEGLIGIBLE:
        return GuessTest(right, expected, None)
    if system.size > _MOST_SHUFFLED:
        return GuessTest(right, expected, math.erfc((right - 0.5 - expected) / math.sqrt(2 * variance)) / 2)

    random, by_task, as_many = np.random.default_rng(0), np.argsort(task), 0
    for _ in range(_SHUFFLES // _BATCH):
        shuffled = np.argsort(task + random.random((_BATCH, task.size)), axis=1)
        as_many += int(np.count_nonzero(votes[by_task, system[shuffled]].sum(axis=1) >= right))
    return GuessTest(right, expected, (as_many + 1) / (_SHUFFLES + 1))
