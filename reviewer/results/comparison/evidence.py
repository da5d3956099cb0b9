"""Scored runs and pairs in one shape, whether they come from a study or from a ratings table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reviewer.key.identity import Identity
from reviewer.model.errors import ReviewerError
from reviewer.model.ratings import Rating, RatingsTable
from reviewer.model.record import Final
from reviewer.model.rubric import Answer, Criterion, Rubric
from reviewer.results.dataset import Dataset
from reviewer.results.run_fields import Fields, RunFields
from reviewer.review.finals import from_reviewers
from reviewer.review.standing import Standing


class ScoredRun(NamedTuple):
    task: str
    system: str
    finals: Mapping[str, Final]  # none for a run of a pair study
    fields: Fields
    empty: bool = False
    failed: bool = False
    unscored: bool = False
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


def study_evidence(dataset: Dataset) -> Evidence:
    if not dataset.pairs:
        return Evidence(dataset.rubric, [_single(runs[0], item) for item, runs in dataset.outcomes])
    preferences = [criterion for criterion in dataset.rubric.criteria if criterion.is_preference]
    votes = [{c.id: _votes(c, item) for c in preferences} for item, _ in dataset.outcomes]
    scored = {
        run.id
        for outcome, cast in zip(dataset.outcomes, votes, strict=True)
        if any(cast.values())
        for run in outcome.runs
    }
    runs = {name: _run(run, {}, name not in scored, False) for name, run in dataset.runs.items()}
    pairs = [
        ScoredPair(runs[a.id], runs[b.id], cast)
        for (_, (a, b)), cast in zip(dataset.outcomes, votes, strict=True)
    ]
    return Evidence(dataset.rubric, list(runs.values()), pairs)


def _single(run: Identity, item: Standing) -> ScoredRun:
    unscored = True
    for final in item.finals.values():
        if final.value is not None or final.answer is not None or final.basis == "disputed":
            unscored = False
            break
    disputed = bool(item.disputes) and any(split.critical for split in item.disputes.values())
    return _run(run, item.finals, unscored, disputed)


def _run(run: Identity, finals: Mapping[str, Final], unscored: bool, disputed: bool) -> ScoredRun:
    empty = run.state == "empty"
    return ScoredRun(
        task=run.task,
        system=run.system,
        finals=finals,
        fields=RunFields(run),
        empty=empty,
        failed=run.status != "ok",
        unscored=unscored and not empty,
        critical=_has_critical(finals),
        critical_disputed=disputed,
        synthetic=run.synthetic,
        cost_usd=run.cost_usd,
        seconds=run.seconds,
    )


def _has_critical(finals: Mapping[str, Final]) -> bool:
    return True in [final.critical for final in finals.values()]


def _votes(criterion: Criterion, item: Standing) -> list[Vote]:
    """A ruling stands in for each of the answers under it."""
    final = item.finals[criterion.id]
    if final.value is None:
        return []
    judgments = [o.sources[criterion.id] for o in item.opinions if criterion.id in o.sources]
    if final.basis in ("ruling", "empty-run"):
        return [Vote(final.value)] * max(1, len(judgments))
    return [
        Vote(
            criterion.value(judgment.sheet.answers[criterion.id]) or 0.0,
            0 if judgment.imported or judgment.role == "judge" else -1 if judgment.swapped else 1,
        )
        for judgment in judgments
    ]


def table_evidence(table: RatingsTable) -> Evidence:
    """A table has no rulings, so each run takes its raters' mean. An item with no task is its own."""
    first: dict[str, Rating] = {}
    answers: defaultdict[str, dict[str, list[Answer]]] = defaultdict(dict)
    for rating in table.ratings:
        first.setdefault(rating.item, rating)
        answers[rating.item].setdefault(rating.criterion, []).append(rating.answer)
    preferences = [criterion for criterion in table.rubric.criteria if criterion.is_preference]
    can_fail = [c for c in table.rubric.criteria if any(option.critical for option in c.options)]
    runs, pairs = [], []
    for item, rating in first.items():
        given, task = answers[item], rating.task or item
        fields = {
            name: column[item] for name, column in (table.other_columns or {}).items() if item in column
        }
        fields["task"] = task
        if preferences:
            a, b = (ScoredRun(task, name, {}, fields) for name in _rivals(rating, table))
            votes = {c.id: [Vote(c.value(each) or 0.0) for each in given.get(c.id, ())] for c in preferences}
            pairs.append(ScoredPair(a, b, votes))
            continue
        if not rating.system:
            cure = "To compare systems, the table needs a `system` column, filled in for every item."
            raise ReviewerError(f'the item "{item}" names no system', cure, _place(rating, table))
        finals = {name: from_reviewers(table.rubric.by_id[name], each) for name, each in given.items()}
        disputed = any(len(set(map(c.is_critical, given.get(c.id, ())))) > 1 for c in can_fail)
        runs.append(
            ScoredRun(
                task,
                rating.system,
                finals,
                fields,
                critical=_has_critical(finals),
                critical_disputed=disputed,
            )
        )
    if preferences:
        return Evidence(table.rubric, [run for pair in pairs for run in (pair.a, pair.b)], pairs)
    return Evidence(table.rubric, runs)


def _rivals(rating: Rating, table: RatingsTable) -> list[str]:
    names = [name.strip() for name in rating.system.split("|")]
    if len(names) != 2 or not all(names) or names[0] == names[1]:
        raise ReviewerError(
            f'the pair "{rating.item}" does not name two different systems',
            "Write both in the `system` column, as A|B.",
            _place(rating, table),
        )
    return names


def _place(rating: Rating, table: RatingsTable) -> str:
    return f"{table.source}, row {rating.row}" if rating.row else table.source
