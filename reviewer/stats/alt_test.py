"""The alternative-annotator test: could a judge stand in for one of the people?

Calderon, Reichart and Dror (2025), "The Alternative Annotator Test for LLM-as-a-Judge".
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewer.stats.arrays import Floats, Ints, groups, sums
from reviewer.stats.student import NEGLIGIBLE, t_below

FEWEST_ITEMS = 30
FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True)
class Contest:
    people: int  # who had enough items to be left out
    won: int  # of them, those whom the judge could replace
    advantage: float  # how often the judge does at least as well, averaged over people


def alt_test(
    item: Ints, person: Ints, answer: Floats, judged: Floats, *, ordered: bool, margin: float
) -> Contest | None:
    """People's answers are one an entry; `judged` is by item, NaN where the judge gave none.

    Each person with 30 items is left out in turn, and they and the judge are scored against the rest:
    by negative RMSE if `ordered`, else by accuracy. A tie counts for both. A one-sided t test then asks
    whether the person's lead is below `margin`. None if nobody has enough items.
    """
    usable = (np.bincount(item, minlength=judged.size)[item] > 1) & ~np.isnan(judged[item])
    item, person, answer = item[usable], person[usable], answer[usable]
    lead = (_lead_in_closeness if ordered else _lead_in_matches)(item, answer, judged[item])
    p_values, advantages = [], []
    for _, theirs in groups(person):
        if theirs.size >= FEWEST_ITEMS:
            p_values.append(_p_below(lead[theirs], margin))
            advantages.append(float(np.mean(lead[theirs] <= 0)))
    if not p_values:
        return None
    return Contest(len(p_values), discoveries(p_values), sum(advantages) / len(advantages))


def discoveries(p_values: Sequence[float]) -> int:
    """How many hypotheses Benjamini and Yekutieli's (2001) step-up procedure rejects."""
    step = FALSE_DISCOVERIES / len(p_values) / sum(1 / rank for rank in range(1, len(p_values) + 1))
    return max((rank for rank, p in enumerate(sorted(p_values), 1) if p <= rank * step), default=0)


def _lead_in_closeness(item: Ints, answer: Floats, judge: Floats) -> Floats:
    """1 where the person beats the judge, −1 where they lose. Nearer the rest's mean is a lower RMSE."""
    rest = (sums(item, answer, 0)[item] - answer) / (np.bincount(item)[item] - 1)
    lead: Floats = np.sign(np.round(np.abs(judge - rest) - np.abs(answer - rest), 9))
    return lead


def _lead_in_matches(item: Ints, answer: Floats, judge: Floats) -> Floats:
    options, option = np.unique(answer, return_inverse=True)
    _, cell, alike = np.unique(item * options.size + option, return_inverse=True, return_counts=True)
    with_judge = (answer == judge).astype(np.float64)
    lead: Floats = np.sign((alike[cell] - 1) - (sums(item, with_judge, 0)[item] - with_judge))
    return lead


def _p_below(leads: Floats, margin: float) -> float:
    error = float(leads.std(ddof=1)) / math.sqrt(leads.size)
    if error < NEGLIGIBLE:
        return float(leads.mean() >= margin)
    return t_below((float(leads.mean()) - margin) / error, leads.size - 1)
