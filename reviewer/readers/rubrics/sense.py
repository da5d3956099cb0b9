"""What a schema cannot see: a rubric that is well formed and still makes no sense."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.rubric import UNSCORABLE, Criterion, Rubric, answer_spelling
from reviewer.model.text import listed
from reviewer.readers.tables.cells import column_key

Fault = tuple[tuple[str | int, ...], ReviewerError]

_NEEDED = {"number": ("min", "max"), "text": ()}
_MEANINGLESS = {"number": ("options",), "text": ("options", "min", "max", "level", "tolerance")}


def faults_in(rubric: Rubric) -> Iterator[Fault]:
    """Each with its path in the rubric's document."""
    seen: set[str] = set()
    for part in ("criteria", "measured"):
        for place, entry in enumerate(rubric.document.get(part, ())):
            # Compared as a table's columns are, where each must have one of its own.
            if column_key(entry["id"]) in seen:
                yield (part, place), ReviewerError(f'the id "{entry["id"]}" is used twice', "Rename one.")
            if not entry["id"].isprintable():
                yield (part, place), ReviewerError("its id holds a control character", "Retype the id.")
            seen.add(column_key(entry["id"]))
    for place, (criterion, entry) in enumerate(
        zip(rubric.criteria, rubric.document["criteria"], strict=True)
    ):
        conditions = _of_conditions(criterion, rubric.criteria[:place])
        for faults in (_of_keys(criterion, entry), _of_options(criterion), _of_values(criterion), conditions):
            for where, error in faults:
                yield ("criteria", place, *where), error


def _of_keys(criterion: Criterion, entry: Mapping[str, Any]) -> Iterator[Fault]:
    kind = criterion.type
    if criterion.options_from and (kind != "checklist" or "options" in entry or criterion.level != "nominal"):
        cause = '"options_from" is for a checklist that has no "options" or "level" of its own'
        yield ("options_from",), ReviewerError(cause, "Set `type: checklist`, and remove those.")
    for key in _NEEDED.get(kind, ("options",)):
        if key not in entry and not criterion.options_from:
            yield (), ReviewerError(f'a {kind} criterion needs "{key}"', "Add it, or change the type.")
    for key in _MEANINGLESS.get(kind, ("min", "max")):
        if key in entry:
            yield (
                (key,),
                ReviewerError(f'a {kind} criterion takes no "{key}"', "Remove it, or change the type."),
            )
    if kind == "number" and not 0 < criterion.max - criterion.min < math.inf:
        cause = f"min ({criterion.min:g}) is not below max ({criterion.max:g})"
        yield ("min",), ReviewerError(cause, "Give the worst value as min and the best as max.")
    if kind in ("scale", "choice") and len(criterion.options) < 2:
        yield ("options",), ReviewerError("one option leaves nothing to choose", "Give at least two.")


def _of_options(criterion: Criterion) -> Iterator[Fault]:
    owners: dict[str, int] = {}
    for place, option in enumerate(criterion.options):
        where = ("options", place)
        for word in (option.id, option.label):
            if owners.setdefault(answer_spelling(word), place) != place:
                cure = "Give each option an id and a label of its own; case does not tell them apart."
                yield where, ReviewerError(f'"{word}" could mean either of two options', cure)
        if not option.id.isprintable():
            yield where, ReviewerError("its id holds a control character", "Retype the id.")
        if answer_spelling(option.id) == UNSCORABLE:
            yield (
                where,
                ReviewerError(
                    f'"{UNSCORABLE}" is kept for rulings and "can\'t tell"', "Give the option another id."
                ),
            )
        if criterion.type == "checklist" and any(mark in option.id for mark in ",;|"):
            cause = "in a table, commas, semicolons and bars separate a checklist's ticks"
            yield where, ReviewerError(cause, "Give it a short id, and keep this wording as its label.")


def _of_values(criterion: Criterion) -> Iterator[Fault]:
    values = {place: each.value for place, each in enumerate(criterion.options) if each.value is not None}
    if criterion.type == "scale" and len(values) < 2:
        yield ("options",), ReviewerError("a scale needs two options with a score", "Give them values.")
    if criterion.type == "scale" and not criterion.is_preference:
        for (_, before), (place, after) in pairwise(values.items()):
            if after < before:
                cause = f"a scale goes from worst to best, but {after:g} comes after {before:g}"
                cure = "List the options worst first, or give each a value that rises with merit."
                yield ("options", place), ReviewerError(cause, cure)
    worst, best = criterion.span or (0.0, 0.0)
    if criterion.weight and worst == best:
        cause = "it has a weight, but no answer scores more than another"
        yield (), ReviewerError(cause, "Give its options different values, or set its weight to 0.")
    if (
        criterion.level in ("interval", "ratio")
        and criterion.type != "scale"
        and len(values) < len(criterion.options)
    ):
        cause = f"the {criterion.level} level needs a value for every option"
        yield ("level",), ReviewerError(cause, "Give the values, or use nominal or ordinal.")
    if criterion.level == "ratio" and worst < 0:
        yield ("level",), ReviewerError("the ratio level allows no value below 0", "Use interval.")


def _of_conditions(criterion: Criterion, before: Sequence[Criterion]) -> Iterator[Fault]:
    earlier = {each.id: each for each in before if (each.stage, criterion.stage) != ("process", "product")}
    for name, wanted in criterion.when:
        where, other = ("when", name), earlier.get(name)
        if other is None:
            cure = f"{did_you_mean(name, earlier)}Name one above it, in the same stage or an earlier one."
            yield where, ReviewerError(f'no criterion "{name}" is asked before this one', cure)
        elif not other.options:
            cure = "Name a scale, a choice, or a checklist with its own options."
            yield where, ReviewerError(f'"{name}" has no options to depend on', cure)
        elif unknown := sorted(wanted - other.by_id.keys()):
            cure = f"{did_you_mean(unknown[0], other.by_id)}Its options are {listed(other.by_id, 20)}."
            yield where, ReviewerError(f'"{unknown[0]}" is not an option of {name}', cure)
        elif other.is_preference and ("a" in wanted) != ("b" in wanted):
            cause = "reviewers see a pair either way round, so a question cannot depend on one side"
            yield where, ReviewerError(cause, "Give both a and b, or neither.")
