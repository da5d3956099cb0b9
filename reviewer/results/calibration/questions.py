"""Each criterion's answers as numbers, in arrays with one place an item and NaN for no answer."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reviewer.model.rubric import PREFERENCE_VALUES, Criterion
from reviewer.results.calibration.evidence import Answers, Case, Evidence
from reviewer.results.calibration.figures import Kind
from reviewer.stats.arrays import Floats, Ints, numbered


@dataclass(frozen=True)
class Question:
    """A criterion, or one option of a checklist."""

    name: str
    criterion: Criterion
    kind: Kind
    options: Mapping[str, float]  # each one's number; none for a criterion that is a number
    cases: Sequence[Case]
    task: Ints
    ticked: str = ""  # the option of a checklist

    def number(self, answers: Answers | None) -> float:
        answer = answers.get(self.criterion.id) if answers else None
        if answer is None:
            return math.nan
        if isinstance(answer, list):
            return float(self.ticked in answer)
        return self.options[answer] if isinstance(answer, str) else answer

    def numbers(self, by_item: Mapping[str, Answers]) -> Floats:
        return np.array([self.number(by_item.get(case.code)) for case in self.cases], np.float64)

    @cached_property
    def span(self) -> tuple[float, float]:
        if not self.options:
            return self.criterion.min, self.criterion.max
        return min(self.options.values()), max(self.options.values())

    @cached_property
    def standard(self) -> Floats:
        return np.array([self._standard(case) for case in self.cases], np.float64)

    @cached_property
    def people(self) -> tuple[Ints, Ints, Floats]:
        """Item, person and number, one entry an answer, in order of item."""
        said = [
            (place, person, number)
            for place, case in enumerate(self.cases)
            for person, answers in case.people.items()
            if not math.isnan(number := self.number(answers))
        ]
        person, _ = numbered([each[1] for each in said])
        return np.array([each[0] for each in said], np.intp), person, np.array([each[2] for each in said])

    def _standard(self, case: Case) -> float:
        """Where nobody has settled it: the mean on a scale, else the commonest answer, if there is one."""
        if case.standard is not None:
            return self.number(case.standard)
        given = [number for number in map(self.number, case.people.values()) if not math.isnan(number)]
        if not given:
            return math.nan
        if self.kind == "scale":
            return math.fsum(given) / len(given)
        (commonest, most), *rest = Counter(given).most_common(2)
        return math.nan if rest and rest[0][1] == most else commonest


def questions_in(evidence: Evidence) -> Iterator[Question]:
    cases = evidence.cases
    task, _ = numbered([case.task or (case.code,) for case in cases])
    for criterion in evidence.rubric.criteria:
        if criterion.type == "checklist":
            for option in criterion.options:
                name = f"{criterion.id}.{option.id}"
                yield Question(name, criterion, "choice", {"no": 0.0, "yes": 1.0}, cases, task, option.id)
        elif criterion.type != "text":
            yield Question(criterion.id, criterion, kind_of(criterion), _numbers_of(criterion), cases, task)


def kind_of(criterion: Criterion) -> Kind:
    if criterion.is_preference or criterion.type not in ("scale", "number"):
        return "choice"
    return "keep-or-drop" if len(criterion.options) == 2 else "scale"


def _numbers_of(criterion: Criterion) -> dict[str, float]:
    if criterion.is_preference:
        return PREFERENCE_VALUES
    if kind_of(criterion) == "choice":
        return {name: float(place) for name, place in criterion.rank.items()}
    return {option.id: option.value or 0.0 for option in criterion.options}
