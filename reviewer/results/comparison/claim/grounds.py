"""The facts of a study that decide what may be claimed from it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from reviewer.key.gaps import read_gaps
from reviewer.key.key import Key
from reviewer.model.ratings import RatingsTable
from reviewer.model.text import listed, one_line
from reviewer.results.comparison.guess_figures import Guesses
from reviewer.results.comparison.guesses import guesses
from reviewer.results.dataset import Dataset
from reviewer.review.agreement.figures import Agreement
from reviewer.review.agreement.measure import agreement
from reviewer.review.agreement.study import independent_agreement
from reviewer.review.standing import Standing
from reviewer.store.study import Study


@dataclass(frozen=True)
class Grounds:
    is_study: bool
    agreement: Agreement | None  # None on a judge's answers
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


def table_grounds(table: RatingsTable) -> Grounds:
    raters = Counter(item for item, _ in {(rating.item, rating.rater) for rating in table.ratings})
    return Grounds(False, agreement(table.rubric, table.ratings), sum(n < 2 for n in raters.values()))


def study_grounds(
    study: Study, key: Key, dataset: Dataset, judge: str | None, known: Agreement | None
) -> Grounds:
    items = [outcome.standing for outcome in dataset.outcomes]
    reviewed = [item for item in items if item.opinions]
    runs = [run for run in dataset.runs.values() if not run.synthetic]
    intakes, last_change = key.intakes(), study.log.latest("rubric", "unblinded")
    unfinished = [item for item in reviewed if "pending" in [final.basis for final in item.finals.values()]]
    return Grounds(
        is_study=True,
        agreement=None if judge else known or independent_agreement(dataset.rubric, reviewed),
        single_items=sum(map(_lacks_second_opinion, reviewed)),
        protocol=key.get("protocol") or {},
        judge=judge,
        open_disputes=sum(bool(item.disputes) for item in reviewed),
        unfinished=len(unfinished),
        partly_scored=sum(any(f.value is not None for f in item.finals.values()) for item in unfinished),
        changed_after_unblinding=sum(map(_changed_after_unblinding, items)),
        amended_after_unblinding=last_change is not None and last_change.kind == "rubric",
        unreadable=sum(len(intake.unreadable) for intake in intakes),
        tasks=len({run.task for run in runs}),
        attempts=frozenset(Counter((run.system, run.task) for run in runs).values()),
        late_systems=sorted({name for intake in intakes for name in intake.late_systems}),
        lacking=list(dict.fromkeys((one_line(listed(systems)), part) for systems, part in read_gaps(key))),
        harnesses=len({run.harness for run in runs} - {""}),
        models=len({run.model for run in runs} - {""}),
        audit=(key.get("audit") or {}).get("stages", {}),
        guesses=guesses(dataset),
    )


def _lacks_second_opinion(item: Standing) -> bool:
    """Someone who flagged the item did look, and sent it to an adjudicator."""
    looked = 0
    for opinion in item.opinions:
        if opinion.independent or opinion.closed_by:
            looked += 1
    return looked < 2


def _changed_after_unblinding(item: Standing) -> bool:
    for judgment in item.judgments:
        if "after-unblinding" in judgment.marks and judgment.stage != "guess":
            return True
    return bool(item.rulings) and any("after-unblinding" in ruling.marks for ruling in item.rulings)
