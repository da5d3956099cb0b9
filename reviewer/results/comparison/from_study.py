"""The evidence and the grounds that a study gives, gathered in one pass over its items."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property

from reviewer.key.gaps import read_gaps
from reviewer.key.identity import Identity
from reviewer.key.key import Key
from reviewer.model.record import Final
from reviewer.model.rubric import Criterion
from reviewer.model.text import listed, one_line
from reviewer.results.comparison.claim.grounds import Grounds
from reviewer.results.comparison.evidence import Evidence, ScoredPair, ScoredRun, Vote, has_critical
from reviewer.results.comparison.guesses import Guess, guesses, guesses_in
from reviewer.results.dataset import Dataset
from reviewer.results.run_fields import RunFields
from reviewer.review.agreement.figures import Agreement
from reviewer.review.agreement.study import IndependentAnswers
from reviewer.review.settling import Standing
from reviewer.store.study import Study


class StudyEvidence:
    """`also` is given each item too, which saves its owner a pass."""

    def __init__(self, dataset: Dataset, also: Callable[[Standing], None] | None = None) -> None:
        self._dataset = dataset
        self._singles: list[ScoredRun] = []
        self._pairs: list[tuple[tuple[Identity, ...], dict[str, list[Vote]]]] = []
        self._unscorable: set[str] = set()  # runs of such pairs
        self._guesses: list[Guess] = []
        self._counts: Counter[str] = Counter()  # of items, by their names in Grounds
        preferences = [criterion for criterion in dataset.rubric.criteria if criterion.is_preference]
        self._independent = IndependentAnswers(dataset.standings.revisions)
        for item, runs in dataset.in_gist():
            if dataset.pairs:
                self._pairs.append((runs, {each.id: _votes(each, item) for each in preferences}))
                self._unscorable.update(run.id for run in runs if _is_unscorable(item))
            else:
                self._singles.append(_single(runs[0], item))
            if item.opinions:
                self._count_loose_ends(item)
            if dataset.guessed:
                self._guesses += guesses_in(item, runs)
            self._independent.add(item)
            if also:
                also(item)

    @cached_property
    def agreement(self) -> Agreement:
        return self._independent.agreement()

    def evidence(self) -> Evidence:
        dataset = self._dataset
        if not dataset.pairs:
            return Evidence(dataset.rubric, self._singles)
        scored = {run.id for runs, votes in self._pairs if any(votes.values()) for run in runs}
        runs = {
            name: _run(run, {}, name not in scored, name in self._unscorable, False)
            for name, run in dataset.runs.items()
        }
        pairs = [ScoredPair(runs[a.id], runs[b.id], votes) for (a, b), votes in self._pairs]
        return Evidence(dataset.rubric, list(runs.values()), pairs)

    def grounds(self, study: Study, key: Key) -> Grounds:
        dataset, counts = self._dataset, self._counts
        runs = [run for run in dataset.runs.values() if not run.synthetic]
        intakes, last_change = key.intakes(), study.log.latest("rubric", "unblinded")
        return Grounds(
            is_study=True,
            agreement=None if dataset.judge else self.agreement,
            required=dataset.standings.revisions.required,
            single_items=counts["single_items"],
            protocol=key.get("protocol") or {},
            judge=dataset.judge,
            open_disputes=counts["open_disputes"],
            unfinished=counts["unfinished"],
            partly_scored=counts["partly_scored"],
            changed_after_unblinding=counts["changed_after_unblinding"],
            amended_after_unblinding=last_change is not None and last_change.kind == "rubric",
            unreadable=sum(len(intake.unreadable) for intake in intakes),
            tasks=len({run.task for run in runs}),
            attempts=frozenset(Counter((run.system, run.task) for run in runs).values()),
            late_systems=sorted({name for intake in intakes for name in intake.late_systems}),
            lacking=list(
                dict.fromkeys((one_line(listed(systems)), part) for systems, part in read_gaps(key))
            ),
            harnesses=len({run.harness for run in runs} - {""}),
            models=len({run.model for run in runs} - {""}),
            audit=(key.get("audit") or {}).get("stages", {}),
            guesses=guesses(self._guesses, sorted({run.system for run in dataset.runs.values()})),
        )

    def _count_loose_ends(self, item: Standing) -> None:
        counts, finals = self._counts, item.finals.values()
        # Someone who flagged the item did look, and sent it to an adjudicator.
        if len([each for each in item.opinions if each.independent or each.closed_by]) < 2:
            counts["single_items"] += 1
        if item.disputes:
            counts["open_disputes"] += 1
        if "pending" in [final.basis for final in finals]:
            counts["unfinished"] += 1
            counts["partly_scored"] += any(final.value is not None for final in finals)
        if _changed_after_unblinding(item):
            counts["changed_after_unblinding"] += 1


def _changed_after_unblinding(item: Standing) -> bool:
    for judgment in item.judgments:
        if "after-unblinding" in judgment.marks and judgment.stage != "guess":
            return True
    return bool(item.rulings) and any("after-unblinding" in ruling.marks for ruling in item.rulings)


def _single(run: Identity, item: Standing) -> ScoredRun:
    unscored = True
    for final in item.finals.values():
        if final.value is not None or final.answer is not None or final.basis == "disputed":
            unscored = False
            break
    disputed = bool(item.disputes) and any(split.critical for split in item.disputes.values())
    return _run(run, item.finals, unscored, _is_unscorable(item), disputed)


def _is_unscorable(item: Standing) -> bool:
    return bool(item.in_force) and any(ruling.answer is None for ruling in item.in_force.values())


def _run(
    run: Identity, finals: Mapping[str, Final], unscored: bool, unscorable: bool, disputed: bool
) -> ScoredRun:
    empty = run.state == "empty"
    return ScoredRun(
        task=run.task,
        system=run.system,
        finals=finals,
        fields=RunFields(run),
        empty=empty,
        failed=run.status != "ok",
        unscored=unscored and not empty,
        unscorable=unscorable,
        critical=has_critical(finals),
        critical_disputed=disputed,
        synthetic=run.synthetic,
        cost_usd=run.cost_usd,
        seconds=run.seconds,
    )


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
