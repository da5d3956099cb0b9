"""Auditing a study's stored items, with systems under numbers."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial, reduce
from itertools import groupby
from operator import and_, attrgetter
from typing import Any

from reviewer.blinding.audit.sample import AuditSample, pick_audit_sample
from reviewer.blinding.plan import PlanItem
from reviewer.key.key import Key, note_key_read
from reviewer.model.item import Section, Stage
from reviewer.organise.progress import Progress
from reviewer.review.work import visible_stages
from reviewer.store.study import Study

# Of all sampled runs together: long transcripts need fewer runs to show a leak, and far more memory.
_MOST_CHARACTERS = 4_000_000
_SEEN_IN = {"product": "the work product", "process": "the steps"}


@dataclass(frozen=True)
class Audit:
    stages: dict[str, dict[str, Any]]  # StageAudit.to_json(), for the stages that reviewers see
    systems: dict[str, str]  # "System 1" to its name

    @property
    def leak(self) -> bool:
        return any(stage["leak"] for stage in self.stages.values())

    @property
    def verdict(self) -> str:
        """One line that gives no tell away."""
        stages = self.stages.values()
        leaking = [_SEEN_IN[name] for name, stage in self.stages.items() if stage["leak"]]
        reasons = [stage["undefined"] for stage in stages if stage["undefined"]]
        if leaking:
            found = f", but a leak remains: systems can be told apart by {' and by '.join(leaking)}."
        elif len(reasons) == len(stages):
            found = f"; leakage not measured: {reasons[0]}."
        elif reasons or any(stage.get("small_sample") for stage in stages):
            found = "; no leak found, but the sample is too small to find any but a glaring one."
        else:
            found = "; no leak found, which is not proof that there is none."
        images = any(stage.get("has_images") for stage in stages)
        return f"labels removed{found}" + " The audit has not looked at the images." * images


def run_audit(study: Study, key: Key, progress: Progress) -> Audit:
    """Measure, and keep the result in the key."""
    audit = _measure(study, key, progress)
    key.set("audit", vars(audit))
    return audit


def audit_unless_stopped(study: Study, key: Key, progress: Progress) -> Audit | None:
    """For after a change is committed, when Ctrl-C must not report that the change itself was stopped."""
    try:
        return run_audit(study, key, progress)
    except KeyboardInterrupt:
        return None


def read_audit(study: Study, key: Key, progress: Progress) -> Audit:
    """The audit for someone to read. Its tells can unblind them, so this goes on the record."""
    audit = _measure(study, key, progress)
    note_key_read(study, "audit")
    return audit


def _measure(study: Study, key: Key, progress: Progress) -> Audit:
    from reviewer.blinding.audit.stages import audit_stage, with_section_tells

    rng = random.Random(f"{key.get('seed')}/audit")
    systems = key.systems_by_run()
    names = sorted(set(systems.values()))
    numbered = {name: f"System {n}" for n, name in enumerate(rng.sample(names, len(names)), 1)}
    shown = _runs_shown(study, key, {run: numbered[system] for run, system in systems.items()})
    samples = _read(study, pick_audit_sample(shown, rng), progress)

    seed = rng.getrandbits(32)
    results = {}
    for stage, read in samples.items():
        tested = audit_stage(read, seed, len(samples))
        results[str(stage)] = with_section_tells(tested, read, len(read) == len(shown)).to_json()
    return Audit(results, {number: name for name, number in numbered.items()})


def _runs_shown(study: Study, key: Key, systems: Mapping[str, str]) -> list[PlanItem]:
    """Each under its item's code, with its side after a space in a pair. A run in several is there once."""
    sides = (" a", " b") if study.design.pairs else ("",)
    tasks = study.items.tasks_of_open()
    shown = {}
    for code, place, run in key.placed_runs():
        if code in tasks:
            shown[run] = PlanItem(code + sides[place], tasks[code], systems[run])
    return list(shown.values())


def _read(study: Study, picked: Sequence[PlanItem], progress: Progress) -> dict[Stage, list[AuditSample]]:
    """Task by task, in the random order of their codes, with those that compare systems first."""
    rivals = Counter(task for task, _ in {(run.task, run.system) for run in picked})
    stages: tuple[Stage, ...] = ("product", "process") if "process" in study.stages else ("product",)
    seen_by = {stage: visible_stages(study, stage) for stage in stages}
    samples: dict[Stage, list[AuditSample]] = {stage: [] for stage in stages}
    characters, sections_of = 0, lru_cache(8)(partial(_sections, study))
    in_order = sorted(picked, key=lambda run: (rivals[run.task] == 1, run.task))
    for runs in (list(group) for _, group in groupby(in_order, attrgetter("task"))):
        if characters > _MOST_CHARACTERS:
            break
        progress("Auditing", len(samples["product"]), len(picked))
        # A prompt or a field that all of a task's runs show cannot tell them apart.
        beside = ({s for s in sections_of(run) if s.kind == "task" or s.is_field} for run in runs)
        common = {section for section in reduce(and_, beside) if not section.images}
        for run in runs:
            sections = [section for section in sections_of(run) if section not in common]
            for stage, seen in seen_by.items():
                visible = [section for section in sections if section.stage in seen]
                samples[stage].append(AuditSample(run.task, run.system, visible, stage))
            characters += len(samples[stages[-1]][-1].text)
    return samples


def _sections(study: Study, run: PlanItem) -> list[Section]:
    code, _, side = run.code.partition(" ")
    return [replace(s, side="") for s in study.items.get(code).sections if s.side in ("", side)]
