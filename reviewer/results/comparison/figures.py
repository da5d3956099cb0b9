"""What `compare` finds, as plain values. Every interval is 95%; None means that there is none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from reviewer.model.numbers import decimal
from reviewer.results.plain import plain
from reviewer.stats.student import RELIABLE_TASKS, SIGNIFICANT

Interval = tuple[float, float]

# `unpaired`: no task is shared. `synthetic`: every run is. Neither has pairs.
Design = Literal["paired", "preference", "unpaired", "synthetic"]
Method = Literal["paired t", "McNemar", "Davidson"]

SPLIT = "(split)"  # among `Measure.answers`: reviewers differ, and nobody has ruled


@dataclass(frozen=True)
class Score:
    """One system on one measure. For a preference, the mean is its share of wins, a tie being half."""

    mean: float | None
    ci: Interval | None
    runs: int  # that have a value; for a preference, pairs
    tasks: int
    attempt_sd: float | None = None  # between attempts at one task, pooled over `repeated_tasks`
    repeated_tasks: int = 0

    def differs_from(self, other: "Score") -> bool:
        """Not by the interval alone, whose method can change with other systems' runs."""
        return (self.mean, self.runs, self.tasks) != (other.mean, other.runs, other.tasks)


@dataclass(frozen=True)
class Check:
    """A pair's difference, counted in another way. Its p is not corrected."""

    tasks: int
    difference: float | None
    ci: Interval | None
    p: float | None


@dataclass(frozen=True)
class WinnerChecks:
    """A winner stands only where each that applies agrees. One that does not apply is None."""

    same_reviewers: Check | None = None  # within each reviewer who scored both systems on a task
    unscored_as_worst: Check | None = None
    without_rulings: Check | None = None


@dataclass(frozen=True)
class Assisted:
    """People's difference, narrowed by an automatic score that covers more tasks."""

    difference: float
    ci: Interval | None
    p: float | None
    correlation: float | None  # between people's differences and the automatic ones
    tasks: int  # that people scored
    all_tasks: int
    worth: float | None  # people alone would need this many times the tasks for as narrow an interval
    p_holm: float | None = None


@dataclass(frozen=True)
class Difference:
    a: str
    b: str
    tasks: int
    difference: float | None  # a − b
    ci: Interval | None  # for this pair alone, without Holm's correction
    p: float | None
    p_holm: float | None
    p_sign_flip: float | None
    method: Method
    winner: str | None  # None is inconclusive, which is not "no difference"
    detectable: float | None  # the smallest difference that the study would find four times in five
    differing_tasks: int  # on which the difference is not 0
    p_holm_all: float | None = None  # corrected across criteria too, which the overall score has no need of
    checks: WinnerChecks = WinnerChecks()
    removed_by: tuple[str, ...] = ()  # the checks that took its winner away
    reviewers: Mapping[str, Check] = field(default_factory=dict)  # each one's own difference
    reviewers_apart: tuple[str, ...] = ()  # two whose own differences clearly differ
    assisted: Assisted | None = None

    @property
    def loser(self) -> str:
        """Of a pair that has a winner."""
        return self.b if self.winner == self.a else self.a

    @property
    def assisted_winner(self) -> str | None:
        """Its interval must also miss 0 when moved as far as each check moves people's difference."""
        own, same = self.assisted, self.checks.same_reviewers
        if not (own and own.ci) or own.p_holm is None or own.p_holm >= SIGNIFICANT:
            return None
        checks = [check for check in vars(self.checks).values() if check]
        moves = [(check.difference or 0.0) - (self.difference or 0.0) for check in checks]
        if (same and same.tasks < RELIABLE_TASKS) or any(
            (end + move) * own.difference <= 0 for end in own.ci for move in moves
        ):
            return None
        return self.a if own.difference > 0 else self.b

    @property
    def is_unreliable(self) -> bool:
        """Its interval is likely too narrow."""
        return self.ci is not None and self.differing_tasks < RELIABLE_TASKS

    def differs_from(self, other: "Difference") -> bool:
        return (self.tasks, self.difference, self.winner) != (other.tasks, other.difference, other.winner)


@dataclass(frozen=True)
class View:
    """One way of counting the runs."""

    systems: Mapping[str, Score]  # highest mean first, as the runs stand; other views keep that order
    pairs: tuple[Difference, ...]


@dataclass(frozen=True)
class Preference:
    left_chosen: int  # of answers that were no tie, and whose sides are known
    right_chosen: int
    connected: bool  # every system met every other, if only through others
    # From Davidson's model, with three or more systems, where it can be fitted.
    ability: Mapping[str, float] = field(default_factory=dict)  # log scale, centred on 0
    nu: float | None = None
    left_advantage: float | None = None
    left_advantage_ci: Interval | None = None


@dataclass(frozen=True)
class Measure(View):
    """A criterion, or the overall score. Empty runs take the worst value; missing ones are left out."""

    name: str
    question: str
    span: Interval | None  # worst and best. None where answers have no value, and only `answers` tells
    without_empty: View | None = None  # None where no run is empty
    missing_as_worst: View | None = None  # None where no system lacks a task
    with_rulings: View | None = None  # under partial overlap, where the rest leaves rulings out
    by_task: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # task, then system
    answers: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # runs, by system and option
    critical: Mapping[str, int] = field(default_factory=dict)  # runs by system, where an option is critical
    preference: Preference | None = None
    digits: int = 2  # decimal places worth showing

    def figure(self, value: float, sign: str = "") -> str:
        """A mean or, with a `sign` of "+", a difference. One more digit shows which side of 0 it is on."""
        digits = self.digits + (not round(value, self.digits) and bool(round(value, self.digits + 1)))
        return decimal(value, digits, sign)

    @property
    def width(self) -> float:
        """The largest difference there can be."""
        return (self.span[1] - self.span[0] if self.span else 0) or 1

    def possible(self, ci: Interval | None) -> Interval | None:
        """A difference's interval as people read it: t's, on few tasks, runs far off the scale."""
        return ci and (max(ci[0], -self.width), min(ci[1], self.width))

    def is_boundless(self, ci: Interval | None) -> bool:
        return self.possible(ci) == (-self.width, self.width)

    def foremost_pairs(self) -> list[int]:
        """The places of a few pairs to show: the highest mean's, passing over any with under two tasks."""
        places = sorted(range(len(self.pairs)), key=lambda place: -min(self.pairs[place].tasks, 2))
        return sorted(places[: len(self.systems) - 1])

    def other_views(self) -> list[tuple[str, View]]:
        views = ("without empty runs", self.without_empty), ("missing as worst", self.missing_as_worst)
        return [(how, view) for how, view in (*views, ("with rulings", self.with_rulings)) if view]

    def findable(self, pair: Difference) -> float | None:
        """Its detectable difference, if the interval is reliable and the scale has room for one so large."""
        size = pair.detectable
        return None if size is None or size > self.width or pair.is_unreliable else size


@dataclass(frozen=True)
class ScorePart:
    """A criterion or a measured field, as it enters the overall score."""

    weight: float  # a share of 1
    measured: bool
    means: Mapping[str, float | None]  # by system, from 0 to 1


@dataclass(frozen=True)
class Spending:
    runs: int  # that had the figure
    per_run: float
    successes: int  # among them
    per_success: float | None


@dataclass(frozen=True)
class RunCounts:
    """What became of one system's runs."""

    runs: int  # synthetic ones aside
    tasks: int
    empty: int
    failed: int  # known to have ended badly
    incomplete: int  # not known to have ended
    unscored: int  # have content and no answer
    unscorable: int  # ruled so, on some criterion
    cant_tell: int  # some reviewer said so, on some criterion
    critical: int
    critical_disputed: int  # some reviewers saw a critical failure, some did not, and nobody has ruled
    synthetic: int
    missing_tasks: tuple[str, ...]
    cost_usd: Spending | None
    seconds: Spending | None


ClaimLevel = Literal["uncontrolled", "illustrative", "suite", "bounded"]

PERMITS: dict[ClaimLevel, str] = {
    "uncontrolled": "inspection, and no ranking",
    "illustrative": "saying what happened in these runs",
    "suite": "a repeatable difference on this suite, at these versions",
    "bounded": "a conclusion for the stated workflow",
}


@dataclass(frozen=True)
class Fact:
    needed_for: ClaimLevel
    holds: bool
    text: str  # what is so, whether or not it suffices
    remedy: str = ""  # where it does not hold


@dataclass(frozen=True)
class Claim:
    level: ClaimLevel
    permits: str
    declared: tuple[Fact, ...]  # taken on the organiser's word
    checked: tuple[Fact, ...]  # found in the record
    next_level: ClaimLevel | None
    to_raise: tuple[str, ...]  # all that the next level still needs
    limits: tuple[str, ...]  # what no level permits
    question: str = ""
    workflow: str = ""


@dataclass(frozen=True)
class SystemGuesses:
    right: int
    wrong: int
    dont_know: int
    bang: float | None  # 1 always named, 0 chance, below 0 taken for another
    bang_ci: Interval | None


@dataclass(frozen=True)
class Guesses:
    finding: str
    guessable: bool | None  # None where the guesses cannot be tested
    guesses: int  # that named a system
    right: int
    expected: float  # right by chance
    dont_know: int
    p: float | None
    james: float | None  # 0 all right, ½ chance, 1 nobody knows
    james_ci: Interval | None
    systems: Mapping[str, SystemGuesses]
    left_out: int  # made after unblinding or adjudicating

    def to_json(self) -> dict[str, Any]:
        return dict(plain(self))


@dataclass(frozen=True)
class VerdictGroup:
    runs: int  # that people scored
    mean: float


@dataclass(frozen=True)
class Conflict:
    item: str
    system: str
    task: str
    verdict: str
    value: float  # people's overall score
    passed: bool


@dataclass(frozen=True)
class Verdicts:
    """People's overall scores against an automatic verdict."""

    field: str
    systems: Mapping[str, Mapping[str, VerdictGroup]]  # by system, then by the field's value
    conflicts: tuple[Conflict, ...]  # those that passed come first, and the widest first among them
    without_verdict: Mapping[str, int]  # scored runs, by system


@dataclass(frozen=True)
class Comparison:
    finding: str
    claim: Claim
    design: Design
    tasks: int
    systems: Mapping[str, RunCounts]  # by name
    criteria: Mapping[str, Measure]
    overall: Measure | None
    parts: Mapping[str, ScorePart]  # of the overall score, which is never shown without them
    success: str  # what counts as one, in words
    notes: tuple[str, ...]  # what a sceptical reader must be told
    judge: str | None = None  # where set, every figure is model-labelled
    guesses: Guesses | None = None  # where reviewers were asked which system made each run
    is_synthetic: bool = False  # every run is
    # Where answers were retracted after unblinding: the result without them. The rest still counts them.
    after_retractions: "Comparison | None" = None
    verdict: Verdicts | None = None
    assisted_by: str | None = None
    by_field: str | None = None
    by: Mapping[str, "Comparison"] = field(default_factory=dict)  # for each value of that field

    @property
    def headline(self) -> Measure | None:
        """What the finding is about."""
        return headline_of(self.criteria, self.overall, self.parts)

    def to_json(self) -> dict[str, Any]:
        return {"claim_level": self.claim.level, "model_labelled": self.judge is not None, **plain(self)}


def headline_of(
    criteria: Mapping[str, Measure], overall: Measure | None, parts: Mapping[str, ScorePart]
) -> Measure | None:
    """The overall score, unless it only repeats one criterion."""
    if overall and (len(parts) > 1 or any(any(each.critical.values()) for each in criteria.values())):
        return overall
    valued = [each for each in criteria.values() if any(s.mean is not None for s in each.systems.values())]
    return max(valued, key=lambda each: each.name in parts, default=None)
