"""What the key knows of a run, short of its content."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from reviewer.model.frozen import Frozen
from reviewer.model.item import ItemState
from reviewer.model.run import Status

# `unpaired`: in a pair study, no other system ran its task.
RunState = ItemState | Literal["unpaired"]


class RunLabel(NamedTuple):
    id: str
    task: str
    system: str


class SystemCount(NamedTuple):
    system: str
    runs: int
    empty: int
    failed: int  # known to have ended in any way but `ok`
    repeated: int  # further attempts at a task
    missing: int  # tasks that it has no run for
    unreviewed: int  # came without content
    unpaired: int
    incomplete: int = 0  # not known to have ended


class Identity(Frozen, frozen=True):
    id: str
    task: str
    system: str
    attempt: str
    harness: str
    model: str
    status: Status
    format: str
    source: str
    source_sha256: str
    cost_usd: float | None
    seconds: float | None
    batch: int  # 1 for `new`, then one more for each `add`
    state: RunState
    # Both stay JSON until asked for: most commands never look, and a study can hold 100,000.
    extras_json: str
    changes_json: str

    @property
    def reference(self) -> dict[str, Any]:
        """Known right answers by criterion, as they came: pass them through `Criterion.parse`."""
        return dict(_part(self.extras_json, "reference") or {})

    @property
    def fields(self) -> dict[str, Any]:
        return dict(_part(self.extras_json, "fields") or {})

    @property
    def record(self) -> dict[str, Any] | None:
        record: dict[str, Any] | None = _part(self.extras_json, "record")
        return record

    @property
    def setup(self) -> dict[str, str]:
        """The harness's version, effort and other settings, as far as the run's file gives them."""
        return dict(_part(self.extras_json, "setup") or {})

    @property
    def synthetic(self) -> bool:
        return bool(_part(self.extras_json, "synthetic"))

    @property
    def masked(self) -> dict[str, int]:
        return dict(_part(self.changes_json, "masked") or {})

    @property
    def withheld(self) -> list[str]:
        """The harness's own files that were left out of its diff."""
        return list(_part(self.changes_json, "withheld") or ())


class Blinding(NamedTuple):
    """What blinding did to a run."""

    run: str
    state: ItemState
    masked: Mapping[str, int]
    withheld: tuple[str, ...]


def _part(text: str, name: str) -> Any:
    return json.loads(text).get(name) if f'"{name}"' in text else None


@dataclass(frozen=True)
class Intake:
    """What reading one batch of sources found, beside its runs."""

    sources: list[str]
    files: Mapping[str, str]  # identity hash to path
    downloads: Mapping[str, str]  # URL to sha256
    unreadable: list[str]  # one message for each record that --skip-bad went past
    passed_over: list[str]
    notices: Mapping[str, int]
    repeats: int  # the same id with the same content, read once
    outside_sample: int  # runs of tasks that --sample did not draw
    warnings: list[str] = field(default_factory=list)
    # Systems that came after scoring began, whose late arrival may mark them out.
    late_systems: list[str] = field(default_factory=list)
    left_out: Mapping[str, int] = field(default_factory=dict)  # runs, by option, such as --systems
    # By option: runs of files that were read again, which an earlier batch had counted as left out.
    counted_before: Mapping[str, int] = field(default_factory=dict)
    unread: Mapping[str, int] = field(default_factory=dict)  # content that readers passed over, by kind
    # Each set-up that was met: the system that its files name, the set-up, and the system it was filed under.
    setups: list[tuple[str, dict[str, str], str]] = field(default_factory=list)

    def with_remarks(self, notices: Iterable[str], warnings: Iterable[str]) -> "Intake":
        noted = {**self.notices, **dict.fromkeys(notices, 1)}
        return replace(self, notices=noted, warnings=[*self.warnings, *warnings])


def runs_left_out(intakes: Iterable[Intake]) -> Counter[str]:
    """Those still outside the study, by the option that left them out, such as "--sample"."""
    runs = Counter[str]()
    for intake in intakes:
        runs.update({"--sample": intake.outside_sample, **intake.left_out})
        runs.subtract(intake.counted_before)
    return +runs
