"""The figures behind alpha: other coefficients, pairs of reviewers, severity and confused options."""

from collections.abc import Iterator, Sequence

import numpy as np

from reviewer.model.rubric import Level
from reviewer.review.agreement.figures import Confusion, FullAgreement, ReviewerPair, Severity
from reviewer.stats.arrays import Answers, groups, joined, numbered
from reviewer.stats.kappa import cohen_kappa, fleiss_kappa, gwet_ac
from reviewer.stats.raters import Icc, confusions, icc, severity


def in_full(answers: Answers, level: Level, options: Sequence[str], reviewers: list[str]) -> FullAgreement:
    """Figures that need declared options, or ordered answers, are None without them."""
    ordered = level != "nominal" and answers.item.size > 0
    correlation = icc(answers) if ordered else Icc(None, None, 0)
    return FullAgreement(
        fleiss_kappa=fleiss_kappa(answers) if options else None,
        gwet_ac1=gwet_ac(answers) if options else None,
        gwet_ac2_linear=gwet_ac(answers, "linear") if options and ordered else None,
        gwet_ac2_quadratic=gwet_ac(answers, "quadratic") if options and ordered else None,
        icc_2_1=correlation.single,
        icc_2_k=correlation.average,
        icc_items=correlation.items,
        pairs=tuple(_pairs(answers, ordered, reviewers)),
        severity=_severities(answers, reviewers) if ordered else (),
        confusions=_confusions(answers, options) if options else (),
    )


def _pairs(answers: Answers, ordered: bool, reviewers: list[str]) -> Iterator[ReviewerPair]:
    left, right = joined(answers.side_by_side())
    for pair, shared in groups(answers.rater[left] * len(reviewers) + answers.rater[right]):
        a, b = divmod(pair, len(reviewers))
        first, second = answers.option[left[shared]], answers.option[right[shared]]
        values = answers.values[first], answers.values[second]
        yield ReviewerPair(
            a=reviewers[a],
            b=reviewers[b],
            items=shared.size,
            percent_agreement=float(np.mean(first == second)),
            kappa=cohen_kappa(first.astype(np.float64), second.astype(np.float64)),
            kappa_linear=cohen_kappa(*values, "linear") if ordered else None,
            kappa_quadratic=cohen_kappa(*values, "quadratic") if ordered else None,
        )


def _severities(answers: Answers, reviewers: list[str]) -> tuple[Severity, ...]:
    effects, group = severity(answers)
    given = np.bincount(answers.rater)
    known = np.flatnonzero(~np.isnan(effects))
    numbers, _ = numbered(group[known].tolist())
    found = [
        Severity(reviewers[rater], float(effects[rater]), int(given[rater]), int(number) + 1)
        for rater, number in zip(known, numbers, strict=True)
    ]
    return tuple(sorted(found, key=lambda each: (each.group, each.effect)))


def _confusions(answers: Answers, options: Sequence[str]) -> tuple[Confusion, ...]:
    cells = confusions(answers)
    total = cells.count.sum()
    return tuple(
        Confusion(
            options[cells.row[n]],
            options[cells.column[n]],
            int(cells.count[n]),
            float(cells.count[n] / total),
        )
        for n in np.argsort(-cells.count, kind="stable")
    )
