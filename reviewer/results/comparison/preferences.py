"""Preferences between runs. A mean is a share of wins, and a difference is P(a wins) − P(b wins)."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reviewer.model.rubric import Criterion
from reviewer.results.comparison.evidence import ScoredPair, ScoredRun, Vote
from reviewer.results.comparison.figures import Difference, Measure, Preference, Score, View
from reviewer.results.comparison.scores import by_task
from reviewer.results.comparison.verdicts import Trial, decided, highest_first, within
from reviewer.stats.arrays import Floats, Ints, groups, numbered, sums
from reviewer.stats.davidson import Contests, Fit, davidson, margin
from reviewer.stats.paired import Estimate, mean_of, paired_t, t_estimate
from reviewer.stats.student import jackknife_error

_SPAN = (0.0, 1.0)


class _Meeting(NamedTuple):
    task: str
    a: str
    b: str
    votes: Sequence[Vote]


def preference_measure(
    criterion: Criterion,
    pairs: Sequence[ScoredPair],
    runs: Sequence[ScoredRun],
    missing: Mapping[str, Collection[str]],
    compared: bool,
) -> Measure:
    systems = sorted({run.system for run in runs})
    answered = [pair for pair in pairs if pair.votes[criterion.id]]
    meetings = [_Meeting(a.task, a.system, b.system, votes[criterion.id]) for a, b, votes in answered]
    seen = [each for each, (a, b, _) in zip(meetings, answered, strict=True) if not (a.empty or b.empty)]
    walkovers = _walkovers(runs, missing)

    table = _Table(meetings, systems)
    standing = table.view(None, compared)
    order = list(standing.systems)
    return Measure(
        systems=standing.systems,
        pairs=standing.pairs,
        name=criterion.id,
        question=criterion.question,
        span=_SPAN,
        without_empty=_Table(seen, systems).view(order, compared) if len(seen) < len(meetings) else None,
        missing_as_worst=_Table(meetings + walkovers, systems).view(order, compared) if walkovers else None,
        by_task=by_task(systems, table.tasks, table.shares),
        preference=table.preference(),
    )


def _walkovers(runs: Sequence[ScoredRun], missing: Mapping[str, Collection[str]]) -> list[_Meeting]:
    """A missing run counts as an empty one: it loses to each run of its task that made something."""
    by_task: defaultdict[str, list[ScoredRun]] = defaultdict(list)
    for run in runs:
        by_task[run.task].append(run)
    return [
        _Meeting(task, run.system, absent, [Vote(0.5 if run.empty else 1.0)])
        for absent in sorted({run.system for run in runs})
        for task in missing[absent]
        for run in by_task.get(task, ())
    ]


class _Table:
    def __init__(self, meetings: Sequence[_Meeting], systems: list[str]) -> None:
        self.systems = systems
        self.task, self.tasks = numbered([m.task for m in meetings], sorted({m.task for m in meetings}))
        self.a, self.b = (
            numbered(names, systems)[0] for names in ([m.a for m in meetings], [m.b for m in meetings])
        )
        of_vote = np.repeat(np.arange(len(meetings)), [len(meeting.votes) for meeting in meetings])
        votes = np.array([vote for meeting in meetings for vote in meeting.votes], np.float64).reshape(-1, 2)
        self.value = _means(of_vote, votes[:, 0], len(meetings))
        outcome, side = np.rint(2 - 2 * votes[:, 0]).astype(np.intp), votes[:, 1].astype(np.intp)
        self.contests = Contests(
            self.a[of_vote], self.b[of_vote], outcome, side, self.task[of_vote], len(systems)
        )
        self.fit = davidson(self.contests) if len(systems) > 2 and meetings else None

        cell = np.concatenate([self.a, self.b]) * len(self.tasks) + np.tile(self.task, 2)
        shares = _means(cell, np.concatenate([self.value, 1 - self.value]), len(systems) * len(self.tasks))
        self.shares = shares.reshape(len(systems), len(self.tasks))

    def view(self, order: list[str] | None, compared: bool) -> View:
        met = np.bincount(np.concatenate([self.a, self.b]), minlength=len(self.systems))
        scores = {}
        for index, name in enumerate(self.systems):
            found = self._share(index)
            scores[name] = Score(found.value, within(found.ci, _SPAN), int(met[index]), found.tasks)
        order = order or highest_first({name: score.mean for name, score in scores.items()})
        rivals = list(combinations(order, 2)) if compared else []
        pairs = self._modelled(self.fit, rivals) if self.fit else self._direct(rivals)
        return View({name: scores[name] for name in order}, pairs)

    def preference(self) -> Preference:
        leaning = self.contests.side * (1 - self.contests.outcome)
        found = Preference(int(np.sum(leaning > 0)), int(np.sum(leaning < 0)), self.contests.connected())
        if not self.fit:
            return found
        centred = self.fit.ability[0] - self.fit.ability[0].mean()
        left = Estimate(None, 0) if self.fit.left is None else _jackknifed(self.fit.left)
        return replace(
            found,
            ability=dict(zip(self.systems, centred.tolist(), strict=True)),
            nu=float(self.fit.nu[0]),
            left_advantage=left.value,
            left_advantage_ci=left.ci,
        )

    def _share(self, system: int) -> Estimate:
        """With the model, against each rival equally often, whoever it happened to meet."""
        shares = self.shares[system][np.isfinite(self.shares[system])]
        if not self.fit:
            return mean_of(shares)
        leads = self.fit.ability[:, [system]] - np.delete(self.fit.ability, system, axis=1)
        found = _angle(margin(leads, self.fit.nu[:, None]).mean(axis=1))
        ci = found.ci and ((1 + _margin_of(found.ci[0])) / 2, (1 + _margin_of(found.ci[1])) / 2)
        return Estimate((1 + _margin_of(found.value or 0.0)) / 2, shares.size, ci=ci)

    def _direct(self, rivals: list[tuple[str, str]]) -> tuple[Difference, ...]:
        size, margins = len(self.systems), {}
        lower, higher = np.minimum(self.a, self.b), np.maximum(self.a, self.b)
        to_lower = np.where(self.a == lower, 1, -1) * (2 * self.value - 1)
        for key, met in groups(lower * size + higher):
            tasks, task = np.unique(self.task[met], return_inverse=True)
            one, other = self.systems[key // size], self.systems[key % size]
            margins[one, other] = _means(task, to_lower[met], tasks.size)
            margins[other, one] = 0 - margins[one, other]
        return decided(
            [Trial(a, b, paired_t(margins.get((a, b), np.empty(0))), "paired t") for a, b in rivals]
        )

    def _modelled(self, fit: Fit, rivals: list[tuple[str, str]]) -> tuple[Difference, ...]:
        trials = []
        for a, b in rivals:
            one, other = self.systems.index(a), self.systems.index(b)
            # Every task on which either took part bears on the difference, but the rarer one limits it.
            tasks = int(np.isfinite(self.shares[[one, other]]).sum(axis=1).min())
            found = _angle(margin(fit.ability[:, one] - fit.ability[:, other], fit.nu))
            trials.append(Trial(a, b, replace(found, tasks=tasks), "Davidson"))
        return tuple(
            replace(
                pair,
                difference=pair.difference and _margin_of(pair.difference),
                ci=pair.ci and (_margin_of(pair.ci[0]), _margin_of(pair.ci[1])),
                detectable=pair.detectable and _margin_of(pair.detectable),
            )
            for pair in decided(trials)
        )


def _means(group: Ints, values: Floats, size: int) -> Floats:
    counts = np.bincount(group, minlength=size)
    return sums(group, values, size) / np.where(counts > 0, counts, np.nan)


def _jackknifed(rows: Floats) -> Estimate:
    return t_estimate(float(rows[0]), jackknife_error(rows[1:]), rows.size - 1)


def _angle(margins: Floats) -> Estimate:
    """On the arcsine scale. On that of abilities, the error grows faster than a one-sided lead does."""
    return _jackknifed(np.arcsin(margins))


def _margin_of(angle: float) -> float:
    return math.sin(max(-math.pi / 2, min(math.pi / 2, angle)))
