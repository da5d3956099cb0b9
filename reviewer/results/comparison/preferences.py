"""Preferences between runs. A mean is a share of wins, and a difference is P(a wins) − P(b wins)."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from reviewer.model.rubric import Criterion
from reviewer.results.comparison.evidence import Evidence, ScoredRun, Vote
from reviewer.results.comparison.figures import (
    Check,
    Difference,
    Measure,
    Preference,
    Score,
    View,
    WinnerChecks,
)
from reviewer.results.comparison.meetings import Meeting, Meetings, meetings_of
from reviewer.results.comparison.scores import by_task
from reviewer.results.comparison.winners import (
    PairEstimate,
    checked,
    count_differing,
    decided,
    held_to_checks,
    highest_first,
    within,
)
from reviewer.stats.arrays import Floats, means_by
from reviewer.stats.davidson import Contests, Fit, davidson, margin
from reviewer.stats.paired import Estimate, mean_of, paired_t, t_estimate
from reviewer.stats.reviewers import Ratings
from reviewer.stats.student import jackknife_error

_SPAN = (0.0, 1.0)


def preference_measure(
    criterion: Criterion, evidence: Evidence, missing: Mapping[str, Collection[str]], compared: bool
) -> Measure:
    name, systems = criterion.id, sorted({run.system for run in evidence.runs})
    pairs = [pair for pair in evidence.pairs or () if name in pair.votes]
    meetings = meetings_of((pair, pair.votes[name]) for pair in pairs)
    tournament = _Tournament(meetings, systems)
    standing = tournament.view(None, compared)

    def other(applies: object, meetings: Sequence[Meeting]) -> View | None:
        return _Tournament(meetings, systems).view(list(standing.systems), compared) if applies else None

    # Both runs of a pair without an answer take the worst value, so it is a tie.
    unscored = meetings_of((pair, [Vote(0.5)]) for pair in pairs if pair.assigned and not pair.votes[name])
    as_worst = other(unscored, meetings + unscored)
    is_ruled = any(name in pair.alternative for pair in pairs)
    recounted = meetings_of(
        (pair, pair.alternative.get(name, pair.votes[name])) for pair in pairs if is_ruled
    )
    alternative = other(is_ruled, recounted)
    unruled = alternative if evidence.counts_rulings else None
    reviewers, own = _own_margins(recounted if unruled else meetings)
    found = tuple(
        checked(
            pair,
            WinnerChecks(None, _check(as_worst, place), _check(unruled, place)),
            own(pair.a, pair.b),
            reviewers,
        )
        for place, pair in enumerate(standing.pairs)
    )

    seen = meetings_of((pair, pair.votes[name]) for pair in pairs if not (pair.a.empty or pair.b.empty))
    walkovers = _walkovers(evidence.runs, missing)
    return Measure(
        systems=standing.systems,
        pairs=found,
        name=name,
        question=criterion.question,
        span=_SPAN,
        without_empty=held_to_checks(other(len(seen) < len(meetings), seen), found),
        missing_as_worst=held_to_checks(other(walkovers, meetings + walkovers), found),
        with_rulings=None if evidence.counts_rulings else held_to_checks(alternative, found),
        by_task=by_task(systems, tournament.tasks, tournament.shares),
        preference=tournament.preference(),
    )


def _check(view: View | None, place: int) -> Check | None:
    if view is None:
        return None
    pair = view.pairs[place]
    return Check(pair.tasks, pair.difference, pair.ci, pair.p)


def _own_margins(meetings: Sequence[Meeting]) -> tuple[list[str], Callable[[str, str], Ratings]]:
    """The reviewers, and for two systems each one's own margin on each task where they met."""
    reviewers = sorted({vote.reviewer for meeting in meetings for vote in meeting.votes} - {""})
    number, tasks = {name: place for place, name in enumerate(reviewers)}, dict[str, int]()
    said: defaultdict[tuple[str, str], list[tuple[int, float]]] = defaultdict(list)
    for task, a, b, votes in meetings:
        start = tasks.setdefault(task, len(tasks)) << 32
        said[a, b] += [(start | number[vote.reviewer], 2 * vote.value - 1) for vote in votes if vote.reviewer]

    def own(a: str, b: str) -> Ratings:
        both = said[a, b] + [(key, -margin) for key, margin in said[b, a]]
        keys, place = np.unique(np.array([key for key, _ in both], np.intp), return_inverse=True)
        margins = means_by(place, np.array([margin for _, margin in both]), keys.size)
        return Ratings(keys >> 32, keys & 0xFFFFFFFF, margins)

    return reviewers, own


def _walkovers(runs: Sequence[ScoredRun], missing: Mapping[str, Collection[str]]) -> list[Meeting]:
    """A missing run counts as an empty one: it loses to each run of its task that made something."""
    by_task: defaultdict[str, list[ScoredRun]] = defaultdict(list)
    for run in runs:
        by_task[run.task].append(run)
    return [
        Meeting(task, run.system, absent, [Vote(0.5 if run.empty else 1.0)])
        for absent in sorted({run.system for run in runs})
        for task in missing.get(absent, ())
        for run in by_task.get(task, ())
    ]


class _Tournament(Meetings):
    """With three or more systems, Davidson's model links those that seldom met."""

    def __init__(self, meetings: Sequence[Meeting], systems: list[str]) -> None:
        super().__init__(meetings, systems, sorted({each.task for each in meetings}))
        votes = [vote for each in meetings for vote in each.votes]
        of_vote = np.repeat(np.arange(len(meetings)), [len(each.votes) for each in meetings])
        outcome = np.array([round(2 - 2 * vote.value) for vote in votes], np.intp)
        side = np.array([vote.side for vote in votes], np.intp)
        self.contests = Contests(
            self.a[of_vote], self.b[of_vote], outcome, side, self.task[of_vote], len(systems)
        )
        self.fit = davidson(self.contests) if len(systems) > 2 and meetings else None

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
        trials = []
        for a, b in rivals:
            margins = self.margins(self.systems.index(a), self.systems.index(b))
            margins = margins[np.isfinite(margins)]
            trials.append(PairEstimate(a, b, paired_t(margins), "paired t", count_differing(margins)))
        return decided(trials)

    def _modelled(self, fit: Fit, rivals: list[tuple[str, str]]) -> tuple[Difference, ...]:
        trials = []
        for a, b in rivals:
            one, other = self.systems.index(a), self.systems.index(b)
            # Every task on which either took part bears on the difference, but the rarer one limits it.
            tasks = int(np.isfinite(self.shares[[one, other]]).sum(axis=1).min())
            found = _angle(margin(fit.ability[:, one] - fit.ability[:, other], fit.nu))
            decisive = np.isin(self.a, (one, other)) | np.isin(self.b, (one, other))
            differing = min(tasks, np.unique(self.task[decisive & (self.value != 0.5)]).size)
            trials.append(PairEstimate(a, b, replace(found, tasks=tasks), "Davidson", differing))
        return tuple(
            replace(
                pair,
                difference=pair.difference and _margin_of(pair.difference),
                ci=pair.ci and (_margin_of(pair.ci[0]), _margin_of(pair.ci[1])),
                detectable=pair.detectable and _margin_of(pair.detectable),
            )
            for pair in decided(trials)
        )


def _jackknifed(rows: Floats) -> Estimate:
    return t_estimate(float(rows[0]), jackknife_error(rows[1:]), rows.size - 1)


def _angle(margins: Floats) -> Estimate:
    """On the arcsine scale. On the scale of abilities, a very one-sided lead would seem the least sure."""
    return _jackknifed(np.arcsin(margins))


def _margin_of(angle: float) -> float:
    return math.sin(max(-math.pi / 2, min(math.pi / 2, angle)))
