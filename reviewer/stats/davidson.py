"""Abilities from comparisons in pairs, with ties and a term for the side shown."""

from dataclasses import dataclass

import numpy as np

from reviewer.stats.arrays import Floats, Ints, components, sums

FIRST_WINS, TIE, SECOND_WINS = range(3)

# Past this many tasks, the jackknife leaves out one of this many groups of tasks.
_GROUPS = 200
_STEPS = 50
# A term this large is on its way to infinity: the data give it no finite best value.
_RUNAWAY = 20.0


@dataclass(frozen=True)
class Contests:
    """One entry for each answer. Systems and tasks count from 0."""

    first: Ints
    second: Ints
    outcome: Ints
    side: Ints  # 1 where `first` was on the left, −1 on the right, 0 where nobody knows or nobody looked
    task: Ints
    systems: int

    def connected(self) -> bool:
        return not components(self.first, self.second, self.systems).any()


@dataclass(frozen=True)
class Fit:
    """Row 0 of each array is from all the data; each later row leaves out one task."""

    ability: Floats  # log scale, the first system at 0
    nu: Floats  # 0 without ties
    left: Floats | None  # what being on the left adds to ability


def davidson(contests: Contests) -> Fit | None:
    """Davidson (1970) by maximum likelihood: win, tie and loss are as π_a : ν√(π_a π_b) : π_b.

    The left side's π is multiplied by a constant (Davidson and Beaver 1977). Without ties this is Bradley
    and Terry's model. None where the fit, or any replicate, has no single finite best value.
    """
    size = contests.systems
    keys = (contests.first * size + contests.second) * 3 + contests.side + 1
    kinds, kind = np.unique(keys, return_inverse=True)
    has_ties, has_sides = bool((contests.outcome == TIE).any()), bool(contests.side.any())

    # design[kind, outcome] · terms is that outcome's log weight. Terms: abilities, then side, then log ν.
    design = np.zeros((kinds.size, 3, size + 2))
    lead = np.eye(size + 2)[kinds // 3 // size] - np.eye(size + 2)[kinds // 3 % size]
    lead[:, size] = kinds % 3 - 1
    design[:, FIRST_WINS], design[:, SECOND_WINS], design[:, TIE, -1] = lead / 2, -lead / 2, 1
    free = np.array([False, *[True] * (size - 1), has_sides, has_ties])
    outcomes = [FIRST_WINS, TIE, SECOND_WINS] if has_ties else [FIRST_WINS, SECOND_WINS]
    design = design[:, outcomes][:, :, free]

    def counts(cells: Ints) -> Floats:
        return sums(cells, np.ones(cells.size), kinds.size * 3).reshape(-1, 3)[:, outcomes]

    cell = kind * 3 + contests.outcome
    group = np.unique(contests.task, return_inverse=True)[1] % _GROUPS
    whole = counts(cell)
    terms = np.zeros((int(group.max(initial=0)) + 2, size + 2))
    for row in range(len(terms)):
        found = _newton(design, whole - counts(cell[group == row - 1]), terms[0, free])
        if found is None:
            return None
        terms[row, free] = found
    return Fit(terms[:, :size], np.exp(terms[:, -1]) * has_ties, terms[:, size] if has_sides else None)


def margin(lead: Floats, nu: Floats | float) -> Floats:
    """P(win) − P(loss) for a system whose ability is higher by `lead`, sides being equal."""
    found: Floats = 2 * np.sinh(lead / 2) / (2 * np.cosh(lead / 2) + nu)
    return found


def _newton(design: Floats, counts: Floats, start: Floats) -> Floats | None:
    terms, totals = start.copy(), counts.sum(axis=1, keepdims=True)
    flat = design.reshape(-1, terms.size)
    for _ in range(_STEPS):
        weights = np.exp(design @ terms)
        chances = weights / weights.sum(axis=1, keepdims=True)
        expected = (totals * chances).ravel()
        means = np.einsum("ko,kot->kt", chances, design)
        information = (flat.T * expected) @ flat - (means * totals).T @ means
        if np.linalg.eigvalsh(information)[0] < 1e-7:
            return None
        step = np.linalg.solve(information, flat.T @ (counts.ravel() - expected))
        longest = np.abs(step).max()
        terms += step / max(1.0, longest / 2)
        if longest < 1e-7:
            return terms
        if np.abs(terms).max() > _RUNAWAY:
            break
    return None
