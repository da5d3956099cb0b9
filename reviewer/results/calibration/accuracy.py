"""One judge's answers to one question, set against the standard and beside people's."""

from dataclasses import replace

import numpy as np

from reviewer.results.calibration.figures import (
    FEW,
    AltTest,
    BesidePeople,
    ConfusionTable,
    CriterionCalibration,
    Filtering,
    Rate,
)
from reviewer.results.calibration.questions import Question
from reviewer.stats.alt_test import alt_test
from reviewer.stats.arrays import Cells, Floats, Ints
from reviewer.stats.clustered import Mask, clustered_mean, share_interval
from reviewer.stats.kappa import cohen_kappa


def against_standard(question: Question, judged: Floats, failed: Mask, among: Ints) -> CriterionCalibration:
    among = among[~np.isnan(question.standard[among])]
    both = among[~np.isnan(judged[among])]
    right, given, task = question.standard[both], judged[both], question.task[both]
    options = np.array(list(question.options.values()))
    rows, columns = (_nearest(options, each) if options.size else each for each in (right, given))
    figures = CriterionCalibration(
        kind=question.kind,
        items=both.size,
        failed=int(failed[among].sum()),
        matches=rate(rows == columns, task),
        kappa=_kappa(question, given, right),
        confusion=_confusion(question, rows.astype(np.intp), columns.astype(np.intp)),
    )
    if question.kind == "scale":
        bias = clustered_mean(given - right, task)
        return replace(
            figures, bias=bias.value, bias_ci=bias.ci, widest_bias=question.span[1] - question.span[0]
        )
    if question.kind == "keep-or-drop":
        good, kept = right == question.span[1], given == question.span[1]
        own, floor = _filtering(good, kept, task), _filtering(good, np.ones_like(kept), task)
        below = floor.f1 is not None and (own.f1 or 0.0) < floor.f1
        return replace(figures, filtering=own, keep_all=floor, below_keep_all=below)
    return figures


def beside_people(question: Question, judged: Floats) -> BesidePeople | None:
    item, person, answer = question.people
    shared = (np.bincount(item, minlength=judged.size)[item] > 1) & ~np.isnan(judged[item])
    if not shared.any():
        return None
    item, answer = item[shared], answer[shared]
    left, right = Cells(item, person[shared], answer).all_pairs()
    one, other = np.concatenate([left, right]), np.concatenate([right, left])
    # The judge takes the place of one of each two people, so both figures weigh the items alike.
    return BesidePeople(
        items=np.unique(item).size,
        judge_to_human=_kappa(question, judged[item[one]], answer[other]),
        human_to_human=_kappa(question, answer[one], answer[other]),
    )


def stand_in_test(question: Question, judged: Floats, margin: float) -> AltTest | None:
    found = alt_test(*question.people, judged, ordered=question.kind == "scale", margin=margin)
    if found is None:
        return None
    winning_rate = found.won / found.people
    return AltTest(found.people, found.won, winning_rate, found.advantage, winning_rate >= 0.5, margin)


def rate(hits: Mask, task: Ints) -> Rate:
    n, d = int(hits.sum()), hits.size
    return Rate(n, d, n / d if d else None, share_interval(hits, task), d < FEW)


def _filtering(good: Mask, kept: Mask, task: Ints) -> Filtering:
    retention, precision = rate(kept[good], task[good]), rate(good[kept], task[kept])
    f1 = 2 * retention.n / (retention.d + precision.d) if retention.d and precision.d else None
    return Filtering(retention, rate(~kept[~good], task[~good]), precision, f1)


def _kappa(question: Question, first: Floats, second: Floats) -> float | None:
    return cohen_kappa(first, second, "quadratic" if question.kind == "scale" else "none")


def _nearest(options: Floats, numbers: Floats) -> Ints:
    """A mean halfway between two options goes to the earlier."""
    places: Ints = np.abs(numbers[:, None] - options).round(9).argmin(axis=1)
    return places


def _confusion(question: Question, rows: Ints, columns: Ints) -> ConfusionTable | None:
    size = len(question.options)
    if not size:
        return None
    counts = np.bincount(rows * size + columns, minlength=size**2).reshape(size, size)
    return ConfusionTable(tuple(question.options), tuple(map(tuple, counts.tolist())))
