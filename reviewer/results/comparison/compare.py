"""Systems side by side, from a study or a ratings table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from reviewer.judges.record import known_judge
from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.ratings import RatingsTable
from reviewer.model.text import listed
from reviewer.results.comparison.accounts import accounts, missing_tasks, success_in_words
from reviewer.results.comparison.claim.grounds import Grounds
from reviewer.results.comparison.claim.level import claim_for
from reviewer.results.comparison.criteria import criterion_measure
from reviewer.results.comparison.evidence import Evidence, ScoredRun
from reviewer.results.comparison.figures import Comparison, Design, Measure, Part, headline_of
from reviewer.results.comparison.finding import finding
from reviewer.results.comparison.from_study import StudyEvidence
from reviewer.results.comparison.from_table import table_evidence, table_grounds
from reviewer.results.comparison.notes import notes
from reviewer.results.comparison.overall import overall_of, weighted_criteria
from reviewer.results.comparison.preferences import preference_measure
from reviewer.results.comparison.scores import grid_of
from reviewer.results.dataset import Dataset, require_unblinded
from reviewer.results.run_fields import field_text
from reviewer.store.study import Study

NO_VALUE = "(none)"
_MOST_SPLITS = 200


def compare_study(study: Study, key: Key, by: str | None = None, judge: str | None = None) -> Comparison:
    """With `judge`, on that model's answers alone."""
    require_unblinded(study)
    judge = None if judge is None else known_judge(study, judge)

    def read(study: Study) -> tuple[Evidence, Grounds]:
        gathered = StudyEvidence(Dataset(study, key, judge))
        return gathered.evidence(), gathered.grounds(study, key)

    return compare(*study.at_one_moment(read), by)


def compare_table(table: RatingsTable, by: str | None = None) -> Comparison:
    return compare(table_evidence(table), table_grounds(table), by)


def compare(evidence: Evidence, grounds: Grounds, by: str | None) -> Comparison:
    # Worked out on the whole, since a run that falls in another split is not missing.
    missing = missing_tasks([run for run in evidence.runs if not run.synthetic])
    if evidence.pairs is not None and not grounds.is_study:
        missing = {}  # a table of pairs says who met, not who ran
    splits = {} if by is None else _split(evidence, by)
    return replace(
        _compare(evidence, grounds, missing, is_split=False),
        guesses=grounds.guesses,
        by_field=by,
        by={value: _compare(part, grounds, missing, is_split=True) for value, part in splits.items()},
    )


def _split(evidence: Evidence, field: str) -> dict[str, Evidence]:
    def value_of(*runs: ScoredRun) -> str:
        return " | ".join(sorted({field_text(run.fields, field) or NO_VALUE for run in runs}))

    runs, pairs = defaultdict(list), defaultdict(list)
    for pair in evidence.pairs or ():
        pairs[value_of(pair.a, pair.b)].append(pair)
    for run in evidence.runs if evidence.pairs is None else ():
        runs[value_of(run)].append(run)
    for value, met in pairs.items():
        runs[value] = list({id(run): run for pair in met for run in (pair.a, pair.b)}.values())
    if runs.keys() <= {NO_VALUE}:
        known = sorted({name for run in evidence.runs for name in run.fields})
        raise ReviewerError(
            f'no run has a field "{field}"',
            f"{did_you_mean(field, known)}Fields: {listed(known, 30)}.",
            "--by",
        )
    if len(runs) > _MOST_SPLITS:
        raise ReviewerError(
            f'"{field}" has {len(runs):,} different values, and the most is {_MOST_SPLITS}',
            "Split by a coarser field. --full gives a table by task.",
            "--by",
        )
    return {
        value: Evidence(evidence.rubric, runs[value], None if evidence.pairs is None else pairs[value])
        for value in sorted(runs, key=lambda value: (value == NO_VALUE, value))
    }


def _compare(
    evidence: Evidence, grounds: Grounds, missing: Mapping[str, list[str]], is_split: bool
) -> Comparison:
    real = [run for run in evidence.runs if not run.synthetic]
    runs = real or evidence.runs
    set_aside = [run for run in evidence.runs if run.synthetic] if real else []
    missing = defaultdict(list, missing if real else {})
    tasks = len({run.task for run in runs})
    design = _design(evidence, real, tasks)
    rubric = evidence.rubric
    overall = success = None
    criteria: dict[str, Measure] = {}
    parts: dict[str, Part] = {}
    if evidence.pairs is None:
        grid, values = grid_of(runs, missing, design == "paired"), {}
        for criterion in rubric.criteria:
            if criterion.type != "text":
                criteria[criterion.id], values[criterion.id] = criterion_measure(criterion, runs, grid)
        overall, parts = overall_of(rubric, runs, values, grid)
        success = max(weighted_criteria(rubric), key=lambda each: each.weight, default=None)
    else:
        pairs = [pair for pair in evidence.pairs if not (real and (pair.a.synthetic or pair.b.synthetic))]
        for criterion in rubric.criteria:
            if criterion.is_preference:
                criteria[criterion.id] = preference_measure(criterion, pairs, runs, missing, bool(real))
    systems = accounts(runs, set_aside, missing, success)
    found = Comparison(
        finding="",
        claim=claim_for(grounds, design, systems, headline_of(criteria, overall, parts), is_split),
        design=design,
        tasks=tasks,
        systems=systems,
        criteria=criteria,
        overall=overall,
        parts=parts,
        success=success_in_words(success),
        notes=(),
        judge=grounds.judge,
    )
    return replace(found, finding=finding(found), notes=tuple(notes(found, grounds, rubric, is_split)))


def _design(evidence: Evidence, real: Sequence[ScoredRun], tasks: int) -> Design:
    if not real and evidence.runs:
        return "synthetic"
    if evidence.pairs is not None:
        return "preference"
    return "paired" if len({(run.system, run.task) for run in real}) > tasks else "unpaired"
