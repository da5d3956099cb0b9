"""Scored runs and pairs in one shape, whether they come from a study or from a ratings table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reviewer.model.record import Final
from reviewer.model.rubric import Rubric
from reviewer.results.run_fields import Fields


class ScoredRun(NamedTuple):
    task: str
    system: str
    finals: Mapping[str, Final]  # none for a run of a pair study
    fields: Fields
    empty: bool = False
    failed: bool = False
    unscored: bool = False
    unscorable: bool = False
    critical: bool = False
    critical_disputed: bool = False
    synthetic: bool = False
    cost_usd: float | None = None
    seconds: float | None = None


class Vote(NamedTuple):
    value: float  # to run `a`: 1, ½ or 0
    side: int = 0  # 1 where `a` was on the left, −1 on the right, 0 where unknown or unseen


class ScoredPair(NamedTuple):
    a: ScoredRun
    b: ScoredRun
    votes: Mapping[str, Sequence[Vote]]  # by criterion


@dataclass(frozen=True)
class Evidence:
    rubric: Rubric
    runs: Sequence[ScoredRun]
    pairs: Sequence[ScoredPair] | None = None  # None unless answers are preferences


def has_critical(finals: Mapping[str, Final]) -> bool:
    return True in [final.critical for final in finals.values()]
