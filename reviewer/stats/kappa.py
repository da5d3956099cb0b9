"""Percent agreement and the coefficients that correct it for chance. None means undefined."""

from typing import Literal

import numpy as np

from reviewer.stats.arrays import Answers, Floats, sums
from reviewer.stats.student import NEGLIGIBLE

Weights = Literal["none", "linear", "quadratic"]


def percent_agreement(answers: Answers, credit: Floats | None = None) -> float | None:
    """The mean, over items with two or more answers, of the share of agreeing pairs (Fleiss 1971).

    `credit[c, k]` is the part of an agreement that two different options earn.
    """
    sizes, cells = answers.item_sizes, answers.by_item
    shared = sizes > 1
    if not shared.any():
        return None
    agreeing = sums(cells.row, cells.count * (cells.count - 1), sizes.size)
    if credit is not None:
        for left, right in cells.pairs():
            earned = cells.count[left] * cells.count[right] * credit[cells.column[left], cells.column[right]]
            agreeing += 2 * sums(cells.row[left], earned, sizes.size)
    return float(np.mean(agreeing[shared] / (sizes * (sizes - 1))[shared]))


def fleiss_kappa(answers: Answers) -> float | None:
    """Fleiss (1971) in Gwet's form for missing answers (Handbook of Inter-Rater Reliability, 2014).

    No row is dropped: items with one answer still count towards how common each option is.
    """
    agreement = percent_agreement(answers)
    return None if agreement is None else _beyond_chance(agreement, float(np.sum(_prevalence(answers) ** 2)))


def gwet_ac(answers: Answers, weights: Weights = "none") -> float | None:
    """Gwet's AC1 (2008), or AC2 with weights. Chance is over the declared options, used or not."""
    options = answers.values.size
    credit = _credit(answers.values, weights)
    agreement = percent_agreement(answers, credit)
    if agreement is None or options < 2:
        return None
    shares = _prevalence(answers)
    return _beyond_chance(agreement, float(credit.sum() / (options * (options - 1)) * shares @ (1 - shares)))


def cohen_kappa(first: Floats, second: Floats, weights: Weights = "none") -> float | None:
    """Cohen (1960, 1968), for two raters' values on the items that both rated.

    Weights come from the values themselves, never from their sorted places.
    """
    values, codes = np.unique(np.concatenate([first, second]), return_inverse=True)
    if values.size < 2:
        return None
    if weights == "quadratic":
        by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
        return float(1 - np.mean((first - second) ** 2) / by_chance)
    one, other = (np.bincount(half, minlength=values.size) / first.size for half in np.split(codes, 2))
    if weights == "none":
        return float(1 - np.mean(first != second) / (1 - one @ other))
    # E|X − Y| = ∫ F(1 − G) + G(1 − F), which needs no table of value against value.
    below, other_below = np.cumsum(one)[:-1], np.cumsum(other)[:-1]
    by_chance = np.diff(values) @ (below + other_below - 2 * below * other_below)
    return float(1 - np.mean(np.abs(first - second)) / by_chance)


def _prevalence(answers: Answers) -> Floats:
    cells = answers.by_item
    shares = sums(cells.column, cells.count / answers.item_sizes[cells.row], answers.values.size)
    return shares / np.count_nonzero(answers.item_sizes)


def _credit(values: Floats, weights: Weights) -> Floats:
    if weights == "none":
        return np.eye(values.size)
    apart: Floats = np.abs(values[:, None] - values) / (np.ptp(values) or 1)
    return 1 - (apart if weights == "linear" else apart**2)


def _beyond_chance(agreement: float, chance: float) -> float | None:
    return None if 1 - chance < NEGLIGIBLE else (agreement - chance) / (1 - chance)
