"""From evidence to a calibration: every judge and both floors, on the whole and in each group."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reviewer.model.text import count
from reviewer.results.calibration.accuracy import against_standard, beside_people, rate, stand_in_test
from reviewer.results.calibration.evidence import Candidate, Evidence
from reviewer.results.calibration.figures import (
    DROP_ALL,
    KEEP_ALL,
    Calibration,
    CriterionCalibration,
    Group,
    JudgeCalibration,
    Rate,
)
from reviewer.results.calibration.leanings import leanings
from reviewer.results.calibration.questions import Question, questions_in
from reviewer.results.calibration.readings import reading
from reviewer.stats.arrays import Floats, Ints, groups, numbered
from reviewer.stats.clustered import Mask, clustered_gap


class _Column(NamedTuple):
    """One judge's answers to one question."""

    question: Question
    judged: Floats
    failed: Mask


def measure(evidence: Evidence, margin: float) -> Calibration:
    questions = list(questions_in(evidence))
    settled = np.zeros(len(evidence.cases), bool)
    for question in questions:
        settled |= ~np.isnan(question.standard)
    questions = [question for question in questions if not np.isnan(question.standard).all()]
    entrants = _entrants(evidence.candidates, questions)

    def in_group(among: Ints) -> Group:
        judges = {
            name: JudgeCalibration(
                candidate.kind, {c.question.name: against_standard(*c, among) for c in columns}
            )
            for name, (candidate, columns) in entrants.items()
        }
        return Group(int(settled[among].sum()), judges)

    by = {}
    for field, values in evidence.splits.items():
        place, names = numbered(values, sorted(set(values)))
        by[field] = {names[n]: in_group(among) for n, among in groups(place) if settled[among].any()}
    judges = {
        name: JudgeCalibration(
            candidate.kind,
            {column.question.name: _in_full(evidence, candidate, column, margin) for column in columns},
            candidate.model,
            candidate.prompt_sha256,
            dict(Counter(candidate.failures.values()).most_common()),
        )
        for name, (candidate, columns) in entrants.items()
    }
    notes = (*_unsettled(questions), *evidence.notes)
    return Calibration(evidence.against, int(settled.sum()), judges, by, notes)


def _entrants(
    candidates: Sequence[Candidate], questions: list[Question]
) -> dict[str, tuple[Candidate, list[_Column]]]:
    entrants: dict[str, tuple[Candidate, list[_Column]]] = {}
    for candidate in candidates:
        name = candidate.name
        while name in (*entrants, KEEP_ALL, DROP_ALL):
            name += f" ({candidate.kind})"
        entrants[name] = candidate, [_column(question, candidate) for question in questions]
    for name, end in ((KEEP_ALL, 1), (DROP_ALL, 0)):
        floors = [
            _Column(
                question, np.full(question.task.size, question.span[end]), np.zeros(question.task.size, bool)
            )
            for question in questions
            if question.kind == "keep-or-drop"
        ]
        entrants[name] = Candidate(name, "floor", {}), floors
    return entrants


def _column(question: Question, candidate: Candidate) -> _Column:
    judged, stage = question.numbers(candidate.answers), question.criterion.stage
    failed = np.array([(case.code, stage) in candidate.failures for case in question.cases], bool)
    return _Column(question, judged, failed & np.isnan(judged))


def _in_full(
    evidence: Evidence, candidate: Candidate, column: _Column, margin: float
) -> CriterionCalibration:
    question, judged, _ = column
    figures = against_standard(*column, np.arange(judged.size))
    if candidate.kind == "floor":
        return figures
    if candidate.kind == "model":
        figures = replace(
            figures,
            beside_people=beside_people(question, judged),
            alt_test=stand_in_test(question, judged, margin),
            orders_agree=_orders_agree(question, candidate),
            leanings=leanings(evidence, question, candidate, judged),
        )
    beyond_chance = None
    if question.kind == "keep-or-drop":
        both = ~np.isnan(judged - question.standard)
        good = question.standard[both] == question.span[1]
        beyond_chance = clustered_gap(judged[both], good, question.task[both])
    return replace(figures, reading=reading(figures, evidence.against, beyond_chance))


def _orders_agree(question: Question, candidate: Candidate) -> Rate | None:
    if not candidate.orders:
        return None
    one, other = (
        question.numbers({item: both[n] for item, both in candidate.orders.items()}) for n in (0, 1)
    )
    asked = ~np.isnan(one - other)
    return rate((one == other)[asked], question.task[asked])


def _unsettled(questions: list[Question]) -> list[str]:
    """Only where people were the standard and had no way to settle a split."""
    notes = []
    for question in questions:
        if question.cases[0].standard is None:
            split = np.isnan(question.standard[np.unique(question.people[0])]).sum()
            if split:
                notes.append(
                    f"{question.name}: people split evenly on {count(int(split), 'item')}, left out."
                )
    return notes
