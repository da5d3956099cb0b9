"""All that the report says is read here, once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from reviewer.key.key import Key
from reviewer.model.record import Basis, Judgment
from reviewer.results.calibration.figures import Calibration
from reviewer.results.comparison.compare import compare_study
from reviewer.results.comparison.figures import Comparison
from reviewer.results.comparison.guess_figures import Guesses
from reviewer.results.dataset import Dataset, load_dataset, require_unblinded
from reviewer.results.publishing.redaction import Redactor, is_simulated
from reviewer.results.publishing.said import ruling_state
from reviewer.review.agreement.figures import Agreement
from reviewer.review.agreement.study import study_agreement
from reviewer.review.standing import Standing, standings
from reviewer.store.study import Study

Extra = Literal["names", "notes", "prompts", "code"]


@dataclass
class Effort:
    """One reviewer's work."""

    items: int = 0
    imported: int = 0
    seconds: list[float] = field(default_factory=list)  # for each timed item, revisions included


@dataclass
class Tally:
    efforts: defaultdict[str, Effort] = field(default_factory=lambda: defaultdict(Effort))
    bases: Counter[tuple[str, Basis]] = field(default_factory=Counter)  # items, by criterion and basis
    flags: Counter[str] = field(default_factory=Counter)
    marks: Counter[str] = field(default_factory=Counter)  # judgments
    revisions: Counter[int] = field(default_factory=Counter)  # judgments, by the rubric they began under
    revised: int = 0
    rulings: Counter[str] = field(default_factory=Counter)  # by state, and those in force by kind too
    adjudicators: set[str] = field(default_factory=set)
    open_disputes: int = 0
    ruled_items: int = 0

    @property
    def judgments(self) -> int:
        return sum(effort.items for effort in self.efforts.values())

    @property
    def imported(self) -> int:
        return sum(effort.imported for effort in self.efforts.values())


@dataclass(frozen=True)
class Unblinded:
    key: Key
    dataset: Dataset
    comparison: Comparison
    guesses: Guesses | None
    event: Mapping[str, Any]


@dataclass(frozen=True)
class Facts:
    study: Study
    head: str
    length: int
    items: Sequence[Standing]
    tally: Tally
    agreement: Agreement
    calibrations: Sequence[Calibration]
    redactor: Redactor
    extras: Collection[Extra]
    unblinded: Unblinded | None

    @property
    def simulated(self) -> int:
        """Reviewers whose names say so. Taking the names away must not pass them off as people."""
        return sum(is_simulated(name) for name, effort in self.tally.efforts.items() if effort.items)

    @property
    def who(self) -> str:
        everyone = sum(effort.items > 0 for effort in self.tally.efforts.values())
        return "simulated reviewer" if 0 < self.simulated == everyone else "reviewer"


def gather(study: Study, key: Key | None, extras: Collection[Extra], by: str | None) -> Facts:
    """Pass the key only when the study is unblinded."""
    if key or by:
        require_unblinded(study)
    with study.transaction(write=False):
        head, length = study.log.head, study.log.length
    dataset = load_dataset(study, key) if key else None
    items = [outcome.standing for outcome in dataset.outcomes] if dataset else standings(study)
    agreement, unblinded = study_agreement(study, items=items), None
    if key and dataset:
        comparison = compare_study(study, key, by, dataset=dataset, agreement=agreement)
        unblinded = Unblinded(key, dataset, comparison, comparison.guesses, study.latest_data("unblinded"))
    return Facts(
        study=study,
        head=head,
        length=length,
        items=items,
        tally=_tally(items),
        agreement=agreement,
        calibrations=_calibrations(study, dataset),
        redactor=Redactor(study, anonymous="names" not in extras),
        extras=extras,
        unblinded=unblinded,
    )


def _calibrations(study: Study, dataset: Dataset | None) -> list[Calibration]:
    """Most studies have nothing to calibrate, and need not wait for the import."""
    if not (study.people("judge") or (dataset and any(run.reference for run in dataset.runs.values()))):
        return []
    from reviewer.results.calibration.study import calibrations

    return calibrations(study, dataset)


def _tally(items: Sequence[Standing]) -> Tally:
    tally = Tally()
    tally.bases.update((name, final.basis) for item in items for name, final in item.finals.items())
    for item in items:
        tally.open_disputes += bool(item.disputes)
        _tally_judgments(tally, item)
        if item.rulings:
            _tally_rulings(tally, item)
    return tally


def _tally_judgments(tally: Tally, item: Standing) -> None:
    """As everywhere, a judgment is one reviewer on one item, whatever its stages and revisions."""
    by_author: dict[str, list[Judgment]] = {}
    flagged = False
    for judgment in item.judgments:
        flagged = flagged or bool(judgment.sheet.flag)
        by_author.setdefault(judgment.author, []).append(judgment)
    for author, own in by_author.items():
        effort, first = tally.efforts[author], own[0]
        effort.items += 1
        effort.imported += first.imported
        tally.revisions[first.revision] += 1
        if seconds := first.sheet.seconds if len(own) == 1 else sum([j.sheet.seconds for j in own]):
            effort.seconds.append(seconds)
        if len(own) > 1 or first.marks:
            scores = [judgment for judgment in own if judgment.stage != "guess"]
            tally.marks.update({mark for judgment in scores for mark in judgment.marks})
            tally.revised += any(judgment.supersedes for judgment in scores)
    if flagged:
        tally.flags.update(opinion.flag for opinion in item.opinions if opinion.flag)


def _tally_rulings(tally: Tally, item: Standing) -> None:
    tally.ruled_items += bool(item.in_force)
    tally.rulings.update(ruling_state(ruling, item) for ruling in item.rulings)
    for ruling in item.in_force.values():
        tally.adjudicators.add(ruling.author)
        tally.rulings.update(ruling.marks)
        tally.rulings["consensus"] += ruling.consensus
        tally.rulings["imported"] += ruling.imported
        tally.rulings["unscorable"] += ruling.answer is None
