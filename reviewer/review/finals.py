"""The rules for one criterion of one item: when answers are in dispute, and what stands."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import combinations
from math import fsum
from typing import NamedTuple

from reviewer.model.item import ItemHead
from reviewer.model.record import Final, Ruling
from reviewer.model.rubric import Answer, Criterion

# 0.8 − 0.7 must not exceed a tolerance of 0.1.
_ROUNDING = 1e-9
_REMEMBERED = 4_096


class Split(NamedTuple):
    critical: bool
    width: float  # as a share of the widest possible gap
    why: str  # "apart", "critical", "flagged", "stale" or "rulings-clash"


def split_of(criterion: Criterion, answers: Sequence[Answer]) -> Split | None:
    """How the answers differ, if by more than the criterion allows."""
    if criterion.type == "text" or not answers or answers.count(answers[0]) == len(answers):
        return None
    gap, widest = _gap(criterion, answers)
    if len({criterion.is_critical(answer) for answer in answers}) > 1:
        return Split(True, gap / widest, "critical")
    return Split(False, gap / widest, "apart") if gap > criterion.tolerance + _ROUNDING else None


def _gap(criterion: Criterion, answers: Sequence[Answer]) -> tuple[float, float]:
    if criterion.type == "scale":
        ranks = [criterion.rank[str(answer)] for answer in answers]
        return max(ranks) - min(ranks), len(criterion.options) - 1
    if criterion.type == "number":
        numbers = [criterion.value(answer) or 0.0 for answer in answers]
        return max(numbers) - min(numbers), criterion.max - criterion.min
    if criterion.type == "checklist":
        ticked = [set(criterion.chosen(answer)) for answer in answers]
        return max(len(one ^ other) for one, other in combinations(ticked, 2)), len(criterion.options)
    return 1, 1


def from_reviewers(criterion: Criterion, answers: Sequence[Answer]) -> Final:
    """Their mean value, taking the answers to be complete and not in dispute."""
    if not answers:
        return Final(None, None, "unreviewed")
    critical, first = all(map(criterion.is_critical, answers)), answers[0]
    if answers.count(first) == len(answers):
        return Final(first, criterion.value(first), "unanimous" if len(answers) > 1 else "single", critical)
    values = [value for answer in answers if (value := criterion.value(answer)) is not None]
    return Final(None, fsum(values) / len(values) if values else None, "within-tolerance", critical)


def verdicts_on(criterion: Criterion) -> Callable[..., tuple[Split | None, Final]]:
    """From complete answers, one an argument, to what they come to."""

    def verdict(*answers: Answer) -> tuple[Split | None, Final]:
        return split_of(criterion, answers), from_reviewers(criterion, answers)

    # A large study repeats the same few combinations. A checklist's answers are lists, which cannot be keys.
    return verdict if criterion.type == "checklist" else lru_cache(_REMEMBERED)(verdict)


def from_ruling(criterion: Criterion, ruling: Ruling) -> Final:
    if ruling.answer is None:
        return Final(None, None, "unscorable")
    return Final(
        ruling.answer, criterion.value(ruling.answer), "ruling", criterion.is_critical(ruling.answer)
    )


def for_empty(criterion: Criterion, item: ItemHead) -> Final:
    """An empty run takes the worst value, and loses its pair unseen. It is no critical failure."""
    if item.forfeit and criterion.is_preference:
        return Final(item.forfeit, criterion.value(item.forfeit), "empty-run")
    if criterion.span is None:
        return Final(None, None, "empty-run")
    worst = criterion.span[0]
    if criterion.type == "number":
        return Final(worst, worst, "empty-run")
    options = [o.id for o in criterion.options if o.value == worst and criterion.type != "checklist"]
    return Final(options[0] if len(options) == 1 else None, worst, "empty-run")
