"""How much a result may be said to show, as plain values."""

from dataclasses import dataclass
from typing import Literal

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


def fact(level: ClaimLevel, holds: object, if_so: str, if_not: str, remedy: str) -> Fact:
    return Fact(level, True, if_so) if holds else Fact(level, False, if_not, remedy)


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
