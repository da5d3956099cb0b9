"""People beside an automatic score, such as tests or a model judge: where they conflict, and how it helps."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.rubric import answer_spelling, as_number
from reviewer.model.text import count, listed, natural_order
from reviewer.results.comparison.evidence import Evidence, ScoredRun
from reviewer.results.comparison.figures import (
    Assisted,
    Comparison,
    Conflict,
    Measure,
    VerdictGroup,
    Verdicts,
)
from reviewer.results.comparison.from_study import StudyEvidence
from reviewer.results.comparison.values import TaskTable
from reviewer.results.dataset import Dataset
from reviewer.results.run_fields import field_text, no_such_field
from reviewer.stats.arrays import Floats, Mask
from reviewer.stats.assisted import FEWEST_SCORED, assisted_mean
from reviewer.stats.paired import holm, mean_of

_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_MOST_GROUPS = 12


def read_verdicts(runs: Sequence[ScoredRun], given: str, option: str) -> tuple[list[str], Floats]:
    """For FIELD or FIELD=VALUE: each run's value as text, and as a number from 0 to 1 or NaN."""
    field, wanted = given, None
    if "=" in given and not any(given in run.fields for run in runs):
        field, wanted = map(str.strip, given.split("=", 1))
    texts = [field_text(run.fields, field) for run in runs]
    values = sorted(set(texts) - {""}, key=natural_order)
    if not values:
        raise no_such_field(field, {name for run in runs for name in run.fields}, option)
    numbers: dict[str, float | None]
    if wanted is None:
        numbers = {text: _TRUTHS.get(text.casefold(), as_number(text)) for text in values}
        if odd := [text for text, number in numbers.items() if number is None or not 0 <= number <= 1]:
            raise ReviewerError(
                f'"{field}" holds "{odd[0][:60]}", which is neither true, false nor a number from 0 to 1',
                f"Name the value that passes, as {option} {field}=VALUE. It has {_some(values)}.",
                option,
            )
    else:
        numbers = {text: float(answer_spelling(text) == answer_spelling(wanted)) for text in values}
        if not any(numbers.values()):
            cure = f"{did_you_mean(wanted, values)}It has {_some(values)}."
            raise ReviewerError(f'no run has "{wanted}" in "{field}"', cure, option)
    return texts, np.array([numbers.get(text) for text in texts], np.float64)


def _some(values: Sequence[str]) -> str:
    return listed((text[:40] for text in values), _MOST_GROUPS)


def against_verdicts(evidence: Evidence, given: str) -> Verdicts:
    """A verdict passes from a half. People's overall score conflicts with it on the other side of a half."""
    table = TaskTable(evidence)
    texts, numbers = read_verdicts(evidence.runs, given, "--verdict")
    if evidence.pairs is not None or table.values.overall is None:
        why = "people compared pairs" if evidence.pairs is not None else "no run has one"
        cure = "Use --by FIELD to compare within each value of the field."
        raise ReviewerError(f"it needs each run's overall score, and {why}", cure, "--verdict")
    is_graded = len(set(texts)) > _MOST_GROUPS
    scores: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    conflicts, lacking = [], Counter[str]()
    for run, text, number, score in zip(
        evidence.runs, texts, numbers, table.values.overall.tolist(), strict=True
    ):
        if not math.isfinite(score):
            continue
        if not text:
            lacking[run.system] += 1
            continue
        passed = bool(number >= 0.5)
        scores[run.system][("passed" if passed else "failed") if is_graded else text].append(score)
        if round(score - 0.5, 9) * (1 if passed else -1) < 0:
            conflicts.append(Conflict(run.item, run.system, run.task, text, score, passed))
    conflicts.sort(
        key=lambda each: (not each.passed, -abs(each.value - 0.5), natural_order(each.task), each.system)
    )
    number_of = {"passed": 1.0, "failed": 0.0} | dict(zip(texts, numbers.tolist(), strict=True))
    systems = {
        system: {
            text: VerdictGroup(len(own[text]), fmean(own[text]))
            for text in sorted(own, key=lambda text: (-number_of[text], text))
        }
        for system, own in sorted(scores.items())
    }
    return Verdicts(given, systems, tuple(conflicts), dict(sorted(lacking.items())))


def assisted(found: Comparison, gathered: StudyEvidence, key: Key, source: str) -> Comparison:
    """`source` is a judge of the study, or else a field."""
    study, table = gathered.dataset.study, TaskTable(gathered.evidence().ranked()[0])
    if judge := study.find_person(source, "judge"):
        judged = TaskTable(StudyEvidence(Dataset(study, key, judge), has_facts=False).evidence().ranked()[0])
    else:
        means = table.means(read_verdicts(table.evidence.runs, source, "--assist")[1])

    def automatic(name: str | None, a: str, b: str) -> Floats:
        if judge:
            return judged.differences(name, a, b) / judged.width(name)
        gaps: Floats = means[table.row[a]] - means[table.row[b]]
        return gaps

    drawn, drawable = _draw(gathered)
    is_drawn, is_drawable = (
        np.array([task in each for task in table.tasks], np.bool_) for each in (drawn, drawable)
    )

    def helped(measure: Measure, name: str | None) -> Measure:
        width, estimates = table.width(name), []
        for pair in measure.pairs:
            people = table.differences(name, pair.a, pair.b) / width
            scores = np.nan_to_num(automatic(name, pair.a, pair.b))
            # A drawn task that turned out to have no value is left out, as it is of people's own result.
            among = is_drawable & table.shared(pair.a, pair.b) & (np.isfinite(people) | ~is_drawn)
            estimates.append(_estimate(people, scores, among & is_drawn, among, ~is_drawable, width))
        corrected = holm([each.p if each else None for each in estimates])
        pairs = [
            replace(pair, assisted=each and replace(each, p_holm=p))
            for pair, each, p in zip(measure.pairs, estimates, corrected, strict=True)
        ]
        return replace(measure, pairs=tuple(pairs))

    found = replace(
        found,
        criteria={name: helped(measure, name) for name, measure in found.criteria.items()},
        overall=found.overall and helped(found.overall, None),
        assisted_by=judge or source,
    )
    pairs = found.headline.pairs if found.headline else ()
    if not any(pair.assisted for pair in pairs):
        most = min(len(drawn), max((pair.tasks for pair in pairs), default=0))
        raise ReviewerError(
            f"people scored {count(most, 'shared task')}, and the method needs {FEWEST_SCORED}",
            "Leave --assist out. In the next study, give people a larger --human-share.",
            "--assist",
        )
    return found


def _draw(gathered: StudyEvidence) -> tuple[set[str], set[str]]:
    """The tasks that the study dealt to people, and those that it drew them from."""
    dataset, tasks = gathered.dataset, gathered.tasks
    drawn = {dataset.runs_of(code)[0].task for code in dataset.study.assignments.panels()}
    if chosen := tasks.answered - drawn:
        raise ReviewerError(
            f"people answered {count(len(chosen), 'task')} that the study did not draw at random for them",
            "Picked tasks can make any system win. Leave --assist out. `new --human-share F` draws them.",
            "--assist",
        )
    if unfinished := tasks.unfinished:
        raise ReviewerError(
            f"{count(len(unfinished), 'task')} dealt to people had not been finished at the unblinding",
            "Those that were finished need not be a random share. Leave --assist out.",
            "--assist",
        )
    return drawn, drawn | tasks.open


def _estimate(
    people: Floats, scores: Floats, drawn: Mask, among: Mask, settled: Mask, width: float
) -> Assisted | None:
    if drawn.sum() < FEWEST_SCORED:
        return None
    known = people[settled & np.isfinite(people)]
    found, correlation = assisted_mean(people[drawn], scores[drawn], scores[among], known)
    alone = mean_of(people[drawn]).se
    return Assisted(
        difference=width * (found.value or 0.0),
        ci=found.ci and (width * found.ci[0], width * found.ci[1]),
        p=found.p,
        correlation=correlation,
        tasks=int(drawn.sum()),
        all_tasks=int(among.sum()) + known.size,
        worth=(alone / found.se) ** 2 if alone and found.se else None,
    )
