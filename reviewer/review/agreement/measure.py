"""From columns of answers to each criterion's figures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reviewer.model.errors import ReviewerError
from reviewer.model.ratings import Rating
from reviewer.model.rubric import Answer, Criterion, Level, Rubric
from reviewer.review.agreement.figures import Agreement, CriterionAgreement
from reviewer.review.agreement.full import in_full
from reviewer.review.agreement.readings import reading_of, verdict_on
from reviewer.review.agreement.suspicions import identical_reviewers
from reviewer.stats.alpha import alpha
from reviewer.stats.arrays import Answers, Ints, groups, numbered
from reviewer.stats.kappa import percent_agreement

_LARGEST = 1e100  # sums of squares must not overflow
_RANGES = 5


@dataclass(frozen=True)
class _Question:
    """A criterion, or one option of a checklist."""

    name: str
    level: Level
    answers: Answers
    task_of_item: Ints | None
    options: Sequence[str]  # none for a number


class Column(NamedTuple):
    """One criterion's answers, with the number of each one's item and reviewer."""

    item: Ints
    rater: Ints
    answers: Sequence[Answer]


def agreement(rubric: Rubric, ratings: Iterable[Rating], full: bool = False) -> Agreement:
    """Where a reviewer answered the same question twice, the later answer counts."""
    rows = list(ratings)
    raters = [row.rater for row in rows]
    rater, reviewers = numbered(raters, sorted(set(raters)))
    item, items = numbered([row.item for row in rows])
    criterion, names = numbered([row.criterion for row in rows])
    task_of = {row.item: row.task for row in rows if row.task}
    task_of_item = numbered([task_of.get(name) or (name,) for name in items])[0] if task_of else None

    columns = {}
    for number, given in groups(criterion):
        _, last = np.unique((item[given] * len(reviewers) + rater[given])[::-1], return_index=True)
        kept = given[::-1][last]
        columns[names[number]] = Column(item[kept], rater[kept], [rows[n].answer for n in kept.tolist()])
    found = agreement_in(rubric, columns, task_of_item, reviewers, full)
    repeats = len(rows) - sum(column.item.size for column in columns.values())
    return replace(
        found, left_out={"replaced by the same reviewer's later answer": repeats} if repeats else {}
    )


def agreement_in(
    rubric: Rubric, columns: Mapping[str, Column], task_of_item: Ints | None, reviewers: list[str], full: bool
) -> Agreement:
    nothing = Column(np.empty(0, np.intp), np.empty(0, np.intp), ())
    questions = [
        question
        for criterion in rubric.criteria
        if criterion.type != "text"
        for question in _questions(criterion, columns.get(criterion.id, nothing), task_of_item)
    ]
    return Agreement(
        criteria={question.name: _figures(question, reviewers, full) for question in questions},
        reviewers=tuple(reviewers),
        suspicions=tuple(identical_reviewers([question.answers for question in questions], reviewers)),
    )


def _questions(criterion: Criterion, column: Column, task_of_item: Ints | None) -> Iterator[_Question]:
    item, rater, given = column
    if criterion.type == "checklist":
        for option in criterion.options:
            ticked = np.array([isinstance(each, list) and option.id in each for each in given], np.intp)
            answers = Answers(item, rater, ticked, np.arange(2.0))
            yield _Question(f"{criterion.id}.{option.id}", "nominal", answers, task_of_item, ("no", "yes"))
        return
    if criterion.type == "number":
        values, chosen = np.unique(np.array(given, np.float64), return_inverse=True)
    else:
        chosen, _ = numbered(list(map(str, given)), criterion.rank)
        declared = [option.value for option in criterion.options]
        values = np.arange(float(len(declared))) if None in declared else np.array(declared, np.float64)
    if np.abs(values).max(initial=0) > _LARGEST:
        cure = "Check that the column holds answers, or give them in larger units."
        raise ReviewerError(f"{criterion.id} has values beyond {_LARGEST:g}, too large to work with", cure)
    answers = Answers(item, rater, chosen, values)
    yield _Question(criterion.id, criterion.level, answers, task_of_item, list(criterion.rank))


def _figures(question: _Question, reviewers: list[str], full: bool) -> CriterionAgreement:
    answers = question.answers
    found = alpha(answers, question.level, question.task_of_item)
    matching, spread = percent_agreement(answers), _spread(question)
    return CriterionAgreement(
        level=question.level,
        alpha=found.value,
        alpha_ci=found.ci,
        percent_agreement=matching,
        items=found.items,
        undefined=found.undefined,
        answers=answers.item.size,
        reviewers=int(np.count_nonzero(np.bincount(answers.rater))),
        spread=spread,
        verdict=verdict_on(found),
        reading=reading_of(found, matching or 0.0, spread),
        full=in_full(answers, question.level, question.options, reviewers) if full else None,
    )


def _spread(question: _Question) -> dict[str, int]:
    answers = question.answers
    if question.options or answers.values.size <= _RANGES:
        names = question.options or [f"{value:.12g}" for value in answers.values]
        return dict(zip(names, np.bincount(answers.option, minlength=len(names)).tolist(), strict=True))
    counts, edges = np.histogram(answers.scores, _RANGES)
    digits = next(n for n in range(3, 18) if len({f"{edge:.{n}g}" for edge in edges}) == edges.size)
    ends = [repr(float(f"{edge:.{digits}g}")).removesuffix(".0") for edge in edges]
    return {f"{low}–{high}": int(n) for (low, high), n in zip(pairwise(ends), counts, strict=True)}
