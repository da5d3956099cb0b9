"""Signs that reviewers did not work apart, or did not read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median

import numpy as np

from reviewer.model.text import count
from reviewer.review.agreement.figures import Suspicion
from reviewer.stats.arrays import Answers, tabulate

# Two honest reviewers can match throughout by luck; warn only when that is this unlikely.
_IDENTICAL_BY_LUCK = 0.01
# That luck is reckoned for careful reviewers, whose kappa is this high.
_CAREFUL = 0.5

_FEWEST_TIMED = 5
_TOO_FAST_SECONDS = 2.0
_TIMES_FASTER = 5


def identical_reviewers(questions: Iterable[Answers], reviewers: Sequence[str]) -> Iterator[Suspicion]:
    shared: Counter[tuple[int, int]] = Counter()
    luck: defaultdict[tuple[int, int], float] = defaultdict(lambda: 1.0)
    differed: set[tuple[int, int]] = set()
    for answers in questions:
        by_chance = float(np.sum((np.bincount(answers.option) / max(1, answers.option.size)) ** 2))
        for left, right in answers.side_by_side():
            first, second = answers.rater[left], answers.rater[right]
            apart = answers.option[left] != answers.option[right]
            split = tabulate(first[apart], second[apart], len(reviewers))
            differed.update(zip(split.row.tolist(), split.column.tolist(), strict=True))
            met = tabulate(first, second, len(reviewers))
            for a, b, times in zip(met.row.tolist(), met.column.tolist(), met.count.tolist(), strict=True):
                shared[a, b] += int(times)
                luck[a, b] *= (by_chance + _CAREFUL * (1 - by_chance)) ** times
    for a, b in sorted(shared.keys() - differed):
        if luck[a, b] < _IDENTICAL_BY_LUCK:
            yield Suspicion(
                (reviewers[a], reviewers[b]),
                f"gave the same answer all {shared[a, b]:,} times. "
                "Check that they worked apart, and that one's answers were not entered twice.",
            )


def hurried_reviewers(times: Mapping[str, Sequence[float]]) -> Iterator[Suspicion]:
    """`times` has the seconds that each reviewer spent on each item."""
    usual = {name: median(each) for name, each in sorted(times.items()) if len(each) >= _FEWEST_TIMED}
    for name, seconds in usual.items():
        others = [each for other, each in usual.items() if other != name]
        theirs = median(others) if others else 0.0
        if seconds < _TOO_FAST_SECONDS or seconds * _TIMES_FASTER < theirs:
            beside = f", where the others took {theirs:.1f} s" if round(theirs, 1) > round(seconds, 1) else ""
            yield Suspicion(
                (name,),
                f"was implausibly fast: a median of {seconds:.1f} s over "
                f"{count(len(times[name]), 'item')}{beside}. Check that the items were read.",
            )
