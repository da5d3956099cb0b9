"""What a calibration is made from, whether it came from a study or from two tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reviewer.model.item import Stage
from reviewer.model.rubric import Answer, Rubric
from reviewer.results.calibration.figures import Against, JudgeKind

Answers = Mapping[str, Answer]  # by criterion


class Case(NamedTuple):
    """One item."""

    code: str
    task: str
    # By criterion: the right answer, or a float for a mean that falls between the options of a scale.
    # None where each criterion's is to be drawn from `people`.
    standard: Answers | None
    people: Mapping[str, Answers]  # each person's independent answers
    systems: tuple[str, ...] = ()  # none while they are sealed
    swapped_for: frozenset[str] = frozenset()  # people who saw this pair with `b` first


@dataclass(frozen=True)
class Candidate:
    """Someone to be measured."""

    name: str
    kind: JudgeKind
    answers: Mapping[str, Answers]  # by item
    failures: Mapping[tuple[str, str], str] = field(default_factory=dict)  # reasons, by item and stage
    # By item: a pair's answers with `a` first and with `b` first, both in the item's own terms.
    orders: Mapping[str, Sequence[Answers]] = field(default_factory=dict)
    model: str = ""
    prompt_sha256: str = ""


@dataclass(frozen=True)
class Evidence:
    rubric: Rubric
    against: Against
    cases: Sequence[Case]
    candidates: Sequence[Candidate]
    # Of an item and stage: the length of each run's work, or none if unknown.
    lengths: Callable[[str, Stage], tuple[float, ...]]
    splits: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by field: each case's value
    notes: Sequence[str] = ()
