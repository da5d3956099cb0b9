"""Each item's group under `--by`, and which splits would unblind a sealed study."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import filterfalse

from reviewer.key.identity import Identity
from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.text import listed
from reviewer.results.comparison.compare import NO_VALUE
from reviewer.results.run_fields import RunFields, field_text

_Runs = Sequence[tuple[Identity, ...]]  # of each item
_IDENTIFYING = ("system", "harness", "model")


def split_by(field: str, items: _Runs, sealed: bool) -> list[str]:
    if sealed and field in _IDENTIFYING:
        raise _would_unblind(field)
    values = [[_value(run, field) for run in runs] for runs in items]
    if all(value == NO_VALUE for each in values for value in each):
        known = sorted({name for runs in items for run in runs for name in RunFields(run)} | {"system"})
        if sealed:  # a field's name can hold a system's
            known = list(filterfalse(_system_names(items).search, known))
        cure = f"{did_you_mean(field, known)}Fields: {listed(known, 30)}."
        raise ReviewerError(f'no run has a field "{field}"', cure, "--by")
    if sealed and _tells_systems_apart(items, values):
        raise _would_unblind(field)
    return [" | ".join(sorted(set(each))) for each in values]


def aacr_halves(items: _Runs) -> list[str]:
    """Empty unless there are AACR-Bench comments."""
    if not any(map(is_aacr, (runs[0] for runs in items))):
        return []
    return [("AI" if runs[0].model else "human") if is_aacr(runs[0]) else NO_VALUE for runs in items]


def is_aacr(run: Identity) -> bool:
    return run.format == "aacr-bench"


def _value(run: Identity, field: str) -> str:
    return run.system if field == "system" else field_text(RunFields(run), field) or NO_VALUE


def _tells_systems_apart(items: _Runs, values: list[list[str]]) -> bool:
    """Whether a value names a system, or each value belongs to one system alone."""
    systems = defaultdict(set)
    for runs, each in zip(items, values, strict=True):
        for run, value in zip(runs, each, strict=True):
            systems[value].add(run.system)
    stands_in = len(systems) > 1 and all(len(each) == 1 for each in systems.values())
    several = len(set().union(*systems.values())) > 1
    return (stands_in and several) or any(map(_system_names(items).search, systems))


def _system_names(items: _Runs) -> re.Pattern[str]:
    names = {getattr(run, name) for runs in items for run in runs for name in _IDENTIFYING} - {""}
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, sorted(names)))})(?![^\W_])", re.IGNORECASE)


def _would_unblind(field: str) -> ReviewerError:
    return ReviewerError(
        f'the study is still blind, and a split by "{field}" would tell its systems apart',
        "Split by another field, or wait for `reviewer unblind`.",
        "--by",
    )
