"""The questions that reviewers answer, and what each answer is worth."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.hashing import digest
from reviewer.model.item import Stage
from reviewer.model.text import listed

CriterionType = Literal["scale", "choice", "checklist", "number", "text"]
Level = Literal["nominal", "ordinal", "interval", "ratio"]

# An option's id, a checklist's ticked ids in the rubric's order, a number, or free text.
Answer = str | list[str] | float

# A reviewer's "can't tell", or a ruling that the item can have no answer. It has no value.
UNSCORABLE = "unscorable"

# A pair's answers, and what each is worth to run `a`.
PREFERENCE_VALUES = {"a": 1.0, "tie": 0.5, "b": 0.0}


def as_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in text else None


def answer_spelling(given: object) -> str:
    """The same for answers that differ only in case, spacing, or how a number is written."""
    text = " ".join(str(given).split()).casefold()
    number = as_number(text)
    return text if number is None else repr(number)


@dataclass(frozen=True)
class Option:
    id: str
    label: str
    help: str = ""
    value: float | None = None
    critical: bool = False
    needs_note: bool = False


@dataclass(frozen=True)
class Criterion:
    id: str
    question: str
    type: CriterionType
    options: tuple[Option, ...] = ()
    help: str = ""
    min: float = 0.0
    max: float = 0.0
    level: Level = "nominal"
    tolerance: float = 0.0
    weight: float = 0.0
    stage: Stage = "product"
    optional: bool = False
    # The field of the task that lists its own points. They become `options` in `Rubric.criteria_for`.
    options_from: str = ""
    # Asked only if each of these earlier criteria was given one of these options.
    when: tuple[tuple[str, frozenset[str]], ...] = ()

    @cached_property
    def by_id(self) -> dict[str, Option]:
        return {option.id: option for option in self.options}

    @cached_property
    def rank(self) -> dict[str, int]:
        return {option.id: place for place, option in enumerate(self.options)}

    @cached_property
    def is_preference(self) -> bool:
        return self.type != "checklist" and self.by_id.keys() == PREFERENCE_VALUES.keys()

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """The worst and the best value, or None where answers have no value."""
        if self.type == "number":
            return self.min, self.max
        if self.options_from:
            return 0.0, 1.0
        values = [option.value for option in self.options if option.value is not None]
        if not values or self.type == "text":
            return None
        if self.type == "checklist":
            return sum(v for v in values if v < 0), sum(v for v in values if v > 0)
        return min(values), max(values)

    @cached_property
    def meaning(self) -> str:
        """Stays the same under rewording, and changes when old answers can no longer stand."""
        options = [(option.id, option.value, option.critical) for option in self.options]
        return digest([self.type, self.stage, options, self.min, self.max, self.options_from])

    def applies(self, answers: Mapping[str, Answer | None]) -> bool:
        """Whether these answers to earlier criteria meet its `when`."""
        given = ((answers.get(name), wanted) for name, wanted in self.when)
        return all(not wanted.isdisjoint(a if isinstance(a, list) else [a]) for a, wanted in given)

    def chosen(self, answer: Answer) -> list[Option]:
        if not self.options or answer == UNSCORABLE:
            return []
        return [self.by_id[each] for each in (answer if isinstance(answer, list) else [str(answer)])]

    def value(self, answer: Answer) -> float | None:
        if self.span is None or answer == UNSCORABLE:
            return None
        if not isinstance(answer, list):
            return self.by_id[answer].value if isinstance(answer, str) else float(answer)
        ticked = math.fsum(option.value or 0.0 for option in self.chosen(answer))
        if not self.options_from:
            return ticked
        possible = math.fsum(max(point.value or 0.0, 0.0) for point in self.options)
        return 0.0 if self.is_critical(answer) else max(ticked / possible, 0.0)

    def scaled(self, value: float) -> float:
        """A value on the range from 0 (worst) to 1 (best)."""
        worst, best = self.span or (0.0, 0.0)
        return (value - worst) / (best - worst) if best > worst else 0.0

    def is_critical(self, answer: Answer) -> bool:
        if self.options_from and isinstance(answer, list):
            # A point is missed if it is unticked or, where its weight makes it a fault, ticked.
            return any(p.critical and (p.id in answer) == ((p.value or 0.0) < 0) for p in self.options)
        return any(option.critical for option in self.chosen(answer))

    def needs_note(self, answer: Answer) -> bool:
        if answer == UNSCORABLE:
            return self.is_cant_tell(answer)
        return self._asks_for_notes and any(option.needs_note for option in self.chosen(answer))

    @cached_property
    def _asks_for_notes(self) -> bool:
        return any(option.needs_note for option in self.options)

    def is_cant_tell(self, answer: Answer | None) -> bool:
        return answer == UNSCORABLE and self.type != "text"

    def is_off_scale(self, answer: Answer) -> bool:
        """Whether it is a scale's option with `value: null`, and so has no place in its order."""
        return self.type == "scale" and any(option.value is None for option in self.chosen(answer))

    def describe(self, answer: Answer) -> str:
        if self.is_cant_tell(answer):
            return "Can't tell"
        if self.options:
            return ", ".join(option.label for option in self.chosen(answer)) or "None of these"
        return answer if isinstance(answer, str) else f"{answer:g}"

    def parse(self, given: object) -> Answer:
        """The answer that a typed or imported value means: an id or label in any case, `4.0` for `4`."""
        if self.type == "text":
            return str(given)
        if isinstance(given, str) and given.strip().lower() == UNSCORABLE and self.stage != "guess":
            return self._spellings.get(UNSCORABLE, UNSCORABLE)  # an option may have it as its label
        if self.type == "number":
            return self._parse_number(given)
        if self.type != "checklist":
            return self._parse_option(given)
        if isinstance(given, Sequence) and not isinstance(given, str):
            parts = list(given)
        elif answer_spelling(given) in self._spellings:
            parts = [given]
        elif answer_spelling(given) in ("none", "-", "[]"):
            parts = []
        else:
            parts = [p for p in str(given).replace("|", ";").replace(",", ";").split(";") if p.strip()]
        return sorted({self._parse_option(part) for part in parts}, key=self.rank.__getitem__)

    def _parse_number(self, given: object) -> float:
        number = None if isinstance(given, bool) else as_number(str(given))
        if number is None or not self.min <= number <= self.max:
            raise ReviewerError(
                f'"{given}" is not an answer to {self.id}',
                f"Give a number from {self.min:g} to {self.max:g}.",
            )
        return number

    def _parse_option(self, given: object) -> str:
        if isinstance(given, str) and given in self.by_id:
            return given
        found = self._spellings.get(answer_spelling(given))
        if found is None:
            raise ReviewerError(
                f'"{given}" is not an answer to {self.id}',
                f"{did_you_mean(str(given), self.by_id)}Its options are {listed(self.by_id, 20)}.",
            )
        return found

    @cached_property
    def _spellings(self) -> dict[str, str]:
        aliases = {"true": "yes", "false": "no", "model_a": "a", "model_b": "b"}
        return {
            **{alias: target for alias, target in aliases.items() if target in self.by_id},
            **{answer_spelling(option.label): option.id for option in self.options},
            **{answer_spelling(option.id): option.id for option in self.options},
        }


@dataclass(frozen=True)
class Measured:
    """A field of the run that counts in the overall score as max(0, 1 − field ÷ budget)."""

    id: str
    field: str
    budget: float | str  # a number, or the name of the field that holds it
    weight: float = 1.0


@dataclass(frozen=True)
class Rubric:
    name: str
    version: str
    criteria: tuple[Criterion, ...]
    document: Mapping[str, Any]  # the checked source, from which all the rest is derived
    instructions: str = ""
    measured: tuple[Measured, ...] = ()
    tags: tuple[str, ...] = ()  # failure kinds to start from

    @cached_property
    def sha256(self) -> str:
        return digest(self.document)

    @cached_property
    def by_id(self) -> dict[str, Criterion]:
        return {criterion.id: criterion for criterion in self.criteria}

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        return tuple(
            stage for stage in ("product", "process") if any(c.stage == stage for c in self.criteria)
        )

    @cached_property
    def has_conditions(self) -> bool:
        return any(criterion.when for criterion in self.criteria)

    @cached_property
    def point_fields(self) -> tuple[str, ...]:
        """The fields of a task that `options_from` names."""
        return tuple(dict.fromkeys(each.options_from for each in self.criteria if each.options_from))

    def criteria_for(
        self, points: str, stage: Stage | None = None, answers: Mapping[str, Answer] | None = None
    ) -> tuple[Criterion, ...]:
        """An item's criteria, in one stage or in all. `points` is the item's own, as `Item.points`.

        Given one person's `answers` so far, from every stage, it leaves out what `when` does not ask of them.
        """
        return tuple(
            _with_points(criterion, points) if criterion.options_from else criterion
            for criterion in (self.criteria if answers is None else self.asked(answers))
            if stage in (None, criterion.stage)
        )

    def asked(self, answers: Mapping[str, Answer]) -> tuple[Criterion, ...]:
        """The criteria whose `when` these answers meet. An answer that was not asked for meets none."""
        if not self.has_conditions:
            return self.criteria
        counted: dict[str, Answer | None] = {}
        for criterion in self.criteria:
            if criterion.applies(counted):
                counted[criterion.id] = answers.get(criterion.id)
        return tuple(self.by_id[name] for name in counted)

    def criterion(self, name: str) -> Criterion:
        if name not in self.by_id:
            raise ReviewerError(
                f'the rubric has no criterion "{name}"',
                f"{did_you_mean(name, self.by_id)}It has {listed(self.by_id, 20)}.",
            )
        return self.by_id[name]


@lru_cache(maxsize=256)
def _with_points(criterion: Criterion, points: str) -> Criterion:
    """`points` is written by `model.points.points_text`."""
    own = json.loads(points or "{}").get(criterion.options_from, ())
    options = [Option(p["id"], p["text"], value=p["weight"], critical=p["critical"]) for p in own]
    return replace(criterion, options=tuple(options))
