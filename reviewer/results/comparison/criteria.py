"""One criterion across systems: its values compared, and its answers counted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reviewer.model.record import Final
from reviewer.model.rubric import Criterion
from reviewer.results.comparison.evidence import ScoredRun
from reviewer.results.comparison.figures import SPLIT, Measure, Score
from reviewer.results.comparison.scores import Grid, is_binary, measure_of
from reviewer.stats.arrays import Floats

_NO_FINAL = Final(None, None, "unreviewed")
_UNANSWERED = ("unreviewed", "unscorable", "empty-run", "pending")


def criterion_measure(criterion: Criterion, runs: Sequence[ScoredRun], grid: Grid) -> tuple[Measure, Floats]:
    """The measure, and each run's value (NaN for none)."""
    name = criterion.id
    finals = [run.finals.get(name, _NO_FINAL) for run in runs]
    values = np.array([final.value for final in finals], np.float64)
    if criterion.span is None:
        answered = np.array([final.basis not in _UNANSWERED for final in finals], np.float64)
        rows = zip(grid.systems, grid.totals(answered), strict=True)
        scores = {system: Score(None, None, int(row.sum()), int(np.sum(row > 0))) for system, row in rows}
        found = Measure(scores, (), name, criterion.question, None)
    else:
        found = measure_of(grid, values, name, criterion.question, criterion.span, is_binary(criterion))
    if criterion.options:
        found = replace(found, answers=_answers(criterion, runs, finals, grid.systems))
    if any(option.critical for option in criterion.options):
        failed = Counter(run.system for run, final in zip(runs, finals, strict=True) if final.critical)
        found = replace(found, critical={system: failed[system] for system in grid.systems})
    return found, values


def _answers(
    criterion: Criterion, runs: Sequence[ScoredRun], finals: Sequence[Final], systems: Sequence[str]
) -> dict[str, dict[str, int]]:
    counts = {system: dict.fromkeys(criterion.rank, 0) for system in systems}
    for run, (answer, _, basis, _) in zip(runs, finals, strict=True):
        if basis not in _UNANSWERED:
            own = counts[run.system]
            for option in answer if isinstance(answer, list) else (SPLIT if answer is None else str(answer),):
                own[option] = own.get(option, 0) + 1
    return counts
