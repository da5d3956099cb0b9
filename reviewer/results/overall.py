"""One run's overall score: the weighted mean of its criteria and measured fields, each from 0 to 1."""

from collections.abc import Mapping

from reviewer.model.record import Final
from reviewer.model.rubric import Criterion, Measured, Rubric
from reviewer.results.run_fields import Fields, field_number


class Recipe:
    def __init__(self, rubric: Rubric) -> None:
        self.criteria: list[Criterion] = [
            each for each in rubric.criteria if each.weight > 0 and each.span and not each.is_preference
        ]
        self.measured: list[Measured] = [each for each in rubric.measured if each.weight > 0]
        self.weights = [each.weight for each in self.criteria] + [each.weight for each in self.measured]
        self._optional = [each.optional for each in self.criteria] + [False] * len(self.measured)

    def parts(self, finals: Mapping[str, Final], fields: Fields, empty: bool = False) -> list[float | None]:
        """Criteria, then measured fields. An empty run earns nothing for being quick or cheap."""
        if empty:
            return [0.0] * len(self.weights)
        parts: list[float | None] = []
        for criterion in self.criteria:
            final = finals.get(criterion.id)
            parts.append(None if final is None or final.value is None else criterion.scaled(final.value))
        for measured in self.measured:
            parts.append(_within_budget(measured, fields))
        return parts

    def score(self, parts: list[float | None], critical: bool) -> float | None:
        """0 after a critical failure. None where a part is missing, unless it is an optional criterion."""
        if critical:
            return 0.0
        earned = possible = 0.0
        for part, weight, optional in zip(parts, self.weights, self._optional, strict=True):
            if part is not None:
                earned += weight * part
                possible += weight
            elif not optional:
                return None
        return earned / possible if possible else None


def has_critical(finals: Mapping[str, Final]) -> bool:
    return True in [final.critical for final in finals.values()]


def _within_budget(measured: Measured, fields: Fields) -> float | None:
    spent = field_number(fields, measured.field)
    budget = field_number(fields, measured.budget) if isinstance(measured.budget, str) else measured.budget
    if spent is None or budget is None or budget <= 0 or spent < 0:
        return None
    return max(0.0, 1 - spent / budget)
