"""The facts of a study that decide what may be claimed from it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from reviewer.results.comparison.guess_figures import Guesses
from reviewer.review.agreement.figures import Agreement


@dataclass(frozen=True)
class Grounds:
    is_study: bool
    agreement: Agreement | None  # None on a judge's answers
    required: Collection[str]  # criteria that should have answers
    single_items: int  # with fewer than two independent reviewers
    protocol: Mapping[str, Any] = field(default_factory=dict)
    judge: str | None = None
    open_disputes: int = 0
    unfinished: int = 0
    partly_scored: int = 0  # unfinished, with some answer that counts
    changed_after_unblinding: int = 0  # items
    amended_after_unblinding: bool = False
    unreadable: int = 0
    tasks: int = 0
    attempts: frozenset[int] = frozenset()  # how many runs a system has of a task
    late_systems: Sequence[str] = ()
    lacking: Sequence[tuple[str, ...]] = ()  # systems, and what only other systems' runs showed
    harnesses: int = 0
    models: int = 0
    audit: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by stage
    guesses: Guesses | None = None

    @property
    def weak_criteria(self) -> dict[str, float]:
        criteria = self.agreement.criteria if self.agreement else {}
        return {name: each.alpha or 0.0 for name, each in criteria.items() if each.verdict == "low"}

    @property
    def unmeasured_criteria(self) -> list[str]:
        """Those without an alpha where others have one, unless every answer is the same or none was due."""
        criteria = self.agreement.criteria if self.agreement else {}
        if not any(each.items for each in criteria.values()):
            return []
        return [
            name
            for name, each in criteria.items()
            if each.alpha is None
            and (sum(map(bool, each.spread.values())) > 1 or (not each.items and name in self.required))
        ]
