"""Systems side by side, from a study or a ratings table."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reviewer.judges.record import known_judge
from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.ratings import RatingsTable
from reviewer.model.rubric import Criterion
from reviewer.model.text import listed
from reviewer.results.claim_grounds import Grounds, study_grounds, table_grounds
from reviewer.results.claims import claim_for
from reviewer.results.compare_accounts import accounts, missing_tasks, success_in_words
from reviewer.results.compare_figures import Comparison, Design, Measure, Part, Score, headline_of
from reviewer.results.compare_finding import finding
from reviewer.results.compare_notes import notes
from reviewer.results.compare_preferences import preference_measure
from reviewer.results.compare_scores import Grid, grid_of, measure_of, system_means
from reviewer.results.dataset import Dataset, load_dataset, require_unblinded
from reviewer.results.evidence import Evidence, ScoredRun, study_evidence, table_evidence
from reviewer.results.overall import Recipe, has_critical
from reviewer.results.run_fields import field_text
from reviewer.store.study import Study

NO_VALUE = "(none)"
SPLIT = "(split)"  # among `Measure.answers`: reviewers differ, and nobody has ruled
_MOST_SPLITS = 200


def compare_study(
    study: Study, key: Key, by: str | None = None, judge: str | None = None, dataset: Dataset | None = None
) -> Comparison:
    """With `judge`, on that model's answers alone. `dataset` saves loading the study again."""
    require_unblinded(study)
    judge = None if judge is None else known_judge(study, judge)
    dataset = dataset or load_dataset(study, key, judge)
    return _with_splits(study_evidence(dataset), study_grounds(study, key, dataset, judge), by)


def compare_table(table: RatingsTable, by: str | None = None) -> Comparison:
    return _with_splits(table_evidence(table), table_grounds(table), by)


def _with_splits(evidence: Evidence, grounds: Grounds, by: str | None) -> Comparison:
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
    recipe = Recipe(evidence.rubric)
    overall = None
    parts: dict[str, Part] = {}
    if evidence.pairs is None:
        grid = grid_of(runs, missing, design == "paired")
        scored = [criterion for criterion in evidence.rubric.criteria if criterion.type != "text"]
        criteria = {criterion.id: _criterion(criterion, runs, grid) for criterion in scored}
        overall, parts = _overall(recipe, runs, grid)
    else:
        pairs = [pair for pair in evidence.pairs if not (real and (pair.a.synthetic or pair.b.synthetic))]
        criteria = {
            criterion.id: preference_measure(criterion, pairs, runs, missing, design == "preference")
            for criterion in evidence.rubric.criteria
            if criterion.is_preference
        }
    success = (
        max(recipe.criteria, key=lambda each: each.weight, default=None) if evidence.pairs is None else None
    )
    systems = accounts(runs, set_aside, missing, success)
    headline = headline_of(criteria, overall, parts)
    claim = claim_for(grounds, design, systems, headline, is_split)
    found = Comparison(
        "",
        claim,
        design,
        tasks,
        systems,
        criteria,
        overall,
        parts,
        success_in_words(success),
        (),
        grounds.judge,
    )
    return replace(found, finding=finding(found), notes=tuple(notes(found, grounds, recipe, is_split)))


def _design(evidence: Evidence, real: Sequence[ScoredRun], tasks: int) -> Design:
    if not real and evidence.runs:
        return "synthetic"
    if evidence.pairs is not None:
        return "preference"
    return "paired" if len({(run.system, run.task) for run in real}) > tasks else "unpaired"


def _criterion(criterion: Criterion, runs: Sequence[ScoredRun], grid: Grid) -> Measure:
    name = criterion.id
    finals = [run.finals.get(name) for run in runs]
    answers = {system: Counter(dict.fromkeys(criterion.rank, 0)) for system in grid.systems}
    critical, answered = dict.fromkeys(grid.systems, 0), dict.fromkeys(grid.systems, 0)
    for run, final in zip(runs, finals, strict=True) if criterion.options else ():
        if final is None or final.basis in ("unreviewed", "unscorable", "empty-run", "pending"):
            critical[run.system] += bool(final and final.critical)
            continue
        answered[run.system] += 1
        critical[run.system] += final.critical
        if isinstance(final.answer, list):
            answers[run.system].update(final.answer)
        else:
            answers[run.system][SPLIT if final.answer is None else str(final.answer)] += 1

    if criterion.span is None:
        tasks = Counter(system for system, _ in {(run.system, run.task) for run in runs})
        scores = {system: Score(None, None, answered[system], tasks[system]) for system in grid.systems}
        found = Measure(scores, (), name, criterion.question, None)
    else:
        values = np.array([final and final.value for final in finals], np.float64)
        binary = criterion.type != "checklist" and len({option.value for option in criterion.options}) == 2
        found = measure_of(grid, values, name, criterion.question, criterion.span, binary)
    return replace(
        found,
        answers={system: dict(counts) for system, counts in answers.items()} if criterion.options else {},
        critical=critical if any(option.critical for option in criterion.options) else {},
    )


def _overall(recipe: Recipe, runs: Sequence[ScoredRun], grid: Grid) -> tuple[Measure | None, dict[str, Part]]:
    if not recipe.criteria:
        return None, {}
    parts = [recipe.parts(run.finals, run.fields, run.empty) for run in runs]
    # Zeros for empty runs and critical failures are not, by themselves, a score.
    earned = (recipe.score(each, False) for each, run in zip(parts, runs, strict=True) if not run.empty)
    if all(score is None for score in earned):
        return None, {}
    values = np.array(list(map(recipe.score, parts, (has_critical(run.finals) for run in runs))), np.float64)
    binary = len(recipe.weights) == 1 and len(recipe.criteria[0].options) == 2
    overall = measure_of(grid, values, "overall", "The weighted mean of its parts", (0.0, 1.0), binary)
    columns = np.where(np.isnan(values), np.nan, np.array(parts, np.float64).T)
    names = [each.id for each in recipe.criteria] + [each.id for each in recipe.measured]
    return replace(overall, digits=4 if recipe.measured else 2), {
        name: Part(weight / sum(recipe.weights), place >= len(recipe.criteria), system_means(grid, column))
        for place, (name, weight, column) in enumerate(zip(names, recipe.weights, columns, strict=True))
    }
