"""What reviewers' guesses say about the blind, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from reviewer.results.plain import plain


@dataclass(frozen=True)
class SystemGuesses:
    right: int
    wrong: int
    dont_know: int
    bang: float | None  # 1 always named, 0 chance, below 0 taken for another
    bang_ci: tuple[float, float] | None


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
    james_ci: tuple[float, float] | None
    systems: Mapping[str, SystemGuesses]
    left_out: int  # made after unblinding or adjudicating

    def to_json(self) -> dict[str, Any]:
        return dict(plain(self))
