"""Pairs of runs that have votes, as arrays, and what they come to on each task."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from reviewer.results.comparison.evidence import ScoredPair, Vote
from reviewer.stats.arrays import Floats, means_by, numbered


class Meeting(NamedTuple):
    task: str
    a: str
    b: str
    votes: Sequence[Vote]


def meetings_of(voted: Iterable[tuple[ScoredPair, Sequence[Vote]]]) -> list[Meeting]:
    return [Meeting(pair.a.task, pair.a.system, pair.b.system, votes) for pair, votes in voted if votes]


class Meetings:
    """One entry a meeting: `a` and `b` are places in `systems`, and `value` is its mean vote."""

    def __init__(self, meetings: Sequence[Meeting], systems: list[str], tasks: list[str]) -> None:
        self.systems, self.tasks = systems, tasks
        self.task = numbered([each.task for each in meetings], tasks)[0]
        self.a = numbered([each.a for each in meetings], systems)[0]
        self.b = numbered([each.b for each in meetings], systems)[0]
        self.value = np.array([sum(vote.value for vote in each.votes) / len(each.votes) for each in meetings])
        cell = np.concatenate([self.a, self.b]) * len(tasks) + np.tile(self.task, 2)
        shares = means_by(cell, np.concatenate([self.value, 1 - self.value]), len(systems) * len(tasks))
        self.shares = shares.reshape(len(systems), len(tasks))  # of its pairs that each won, or NaN

    def margins(self, one: int, other: int) -> Floats:
        """On each task, from +1 where `one` always beat `other` to −1. NaN where they did not meet."""
        as_a, as_b = (self.a == one) & (self.b == other), (self.a == other) & (self.b == one)
        margins = np.concatenate([2 * self.value[as_a] - 1, 1 - 2 * self.value[as_b]])
        return means_by(np.concatenate([self.task[as_a], self.task[as_b]]), margins, len(self.tasks))
