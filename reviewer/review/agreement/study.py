"""Agreement in a study: on independent answers alone, with what was left out and who hurried."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from reviewer.model.record import Mark
from reviewer.model.rubric import Rubric
from reviewer.model.text import count
from reviewer.review.agreement.figures import Agreement
from reviewer.review.agreement.measure import Column, agreement_in
from reviewer.review.standing import Standing, standings
from reviewer.stats.arrays import numbered
from reviewer.store.study import Study

_WHY: dict[Mark, str] = {
    "third-opinion": "asked for because of a dispute",
    "after-unblinding": "given after unblinding",
    "after-ruling": "given after a ruling on the item",
    "after-adjudicating": "given after seeing the item as adjudicator",
    "after-lock": "given after a later stage had opened",
}
_FEWEST_TIMED = 5
_TOO_FAST_SECONDS = 2.0
_TIMES_FASTER = 5


def study_agreement(study: Study, full: bool = False, items: Sequence[Standing] | None = None) -> Agreement:
    """`items` saves reading the study again, for a caller who has its `standings`."""
    items = standings(study) if items is None else items
    found = independent_agreement(study.rubric, items, full)
    left_out = Counter(_left_out(items, study))
    return replace(found, warnings=(*found.warnings, *_hurried(items)), left_out=dict(left_out))


def independent_agreement(rubric: Rubric, items: Sequence[Standing], full: bool = False) -> Agreement:
    """Straight into columns: making a row of each answer would take longer than all the statistics."""
    place, authors, sheets = [], [], []
    for number, standing in enumerate(items):
        for opinion in standing.opinions:
            if opinion.independent:
                place.append(number)
                authors.append(opinion.author)
                sheets.append(opinion.independent)
    item, (rater, reviewers) = np.array(place, np.intp), numbered(authors, sorted(set(authors)))
    columns = {}
    for name in rubric.by_id:
        answers = [sheet.get(name) for sheet in sheets]
        given = np.array([answer is not None for answer in answers], np.bool_)
        columns[name] = Column(item[given], rater[given], [each for each in answers if each is not None])
    return agreement_in(rubric, columns, numbered([each.item.task for each in items])[0], reviewers, full)


def _left_out(items: Sequence[Standing], study: Study) -> Iterator[str]:
    """One reason for each answer. One that its author freely revised is not left out, but replaced."""
    since = study.revisions.since
    counted = {criterion.id for criterion in study.rubric.criteria if criterion.type != "text"}
    for item in items:
        for opinion in item.opinions:
            if opinion.clashing:
                replaced = {name for judgment in item.judgments for name in judgment.supersedes}
                for each in item.judgments:
                    if each.author == opinion.author and each.stage not in opinion.latest:
                        answers = () if each.id in replaced else counted & each.sheet.answers.keys()
                        yield from ("in a clash that the reviewer has yet to settle" for _ in answers)
            for judgment in opinion.latest.values():
                if not judgment.marks and judgment.sheet.answers == opinion.independent:
                    continue
                for name in counted & judgment.sheet.answers.keys():
                    if judgment.revision < since[name]:
                        yield "given before the criterion was amended"
                    elif opinion.closed_by and name not in opinion.independent:
                        yield "on an item that the reviewer flagged as broken or a conflict"
                    elif opinion.independent.get(name) != judgment.sheet.answers[name]:
                        yield next((why for mark, why in _WHY.items() if mark in judgment.marks), "revised")


def _hurried(items: Sequence[Standing]) -> Iterator[str]:
    """Imported answers have no times, and flagging an item is rightly quick."""
    times: defaultdict[str, list[float]] = defaultdict(list)
    for item in items:
        spent: dict[str, float] = {}
        for judgment in item.judgments:
            sheet = judgment.sheet
            if sheet.seconds and sheet.answers and judgment.stage != "guess":
                spent[judgment.author] = spent.get(judgment.author, 0.0) + sheet.seconds
        for author, seconds in spent.items():
            times[author].append(seconds)
    usual = {name: median(each) for name, each in sorted(times.items()) if len(each) >= _FEWEST_TIMED}
    for name, seconds in usual.items():
        others = [each for other, each in usual.items() if other != name]
        theirs = median(others) if others else 0.0
        if seconds < _TOO_FAST_SECONDS or seconds * _TIMES_FASTER < theirs:
            beside = f", where the others took {theirs:.1f} s" if round(theirs, 1) > round(seconds, 1) else ""
            yield (
                f"{name} was implausibly fast: a median of {seconds:.1f} s over "
                f"{count(len(times[name]), 'item')}{beside}. Check that the items were read."
            )
