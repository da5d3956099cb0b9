"""Auditing a study's stored items, with systems under numbers."""

import random
from collections import Counter
from dataclasses import dataclass
from typing import Any

from reviewer.blinding.audit.sample import AuditSample, pick_audit_sample
from reviewer.blinding.plan import PlanItem
from reviewer.key.key import Key, note_key_read
from reviewer.model.item import Side, Stage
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
        leaking = [_SEEN_IN[name] for name, stage in self.stages.items() if stage["leak"]]
        if leaking:
            return (
                "labels removed, but a leak remains: systems can be told "
                f"apart by {' and by '.join(leaking)}."
            )
        reasons = [stage["undefined"] for stage in self.stages.values() if stage["undefined"]]
        if len(reasons) == len(self.stages):
            return f"labels removed; leakage not measured: {reasons[0]}."
        return "labels removed; no leak found, which is not proof that there is none."


def run_audit(study: Study, key: Key, progress: Progress) -> Audit:
    """Measure, and keep the result in the key."""
    from reviewer.blinding.audit.stages import audit_stage, with_section_tells

    rng = random.Random(f"{key.get('seed')}/audit")
    systems = key.systems_by_run()
    names = sorted(set(systems.values()))
    numbered = {name: f"System {n}" for n, name in enumerate(rng.sample(names, len(names)), 1)}

    # A run in several pairs is read once.
    runs_by_item, shown = key.runs_by_item(), {}
    sides: tuple[Side, ...] = ("a", "b") if study.design.pairs else ("",)
    for head in study.items.heads():
        if head.state == "open":
            for run, side in zip(runs_by_item[head.code], sides, strict=True):
                shown[run] = PlanItem(f"{head.code} {side}", head.task, numbered[systems[run]])
    by_place = {item.code: item for item in shown.values()}
    places = pick_audit_sample(list(shown.values()), rng)
    # Task by task, in the random order of their codes, with those that compare systems first.
    rivals = Counter(task for task, _ in {by_place[place][1:] for place in places})
    places.sort(key=lambda place: (rivals[by_place[place].task] == 1, by_place[place].task))

    stages: tuple[Stage, ...] = ("product", "process") if "process" in study.stages else ("product",)
    samples: dict[Stage, list[AuditSample]] = {stage: [] for stage in stages}
    characters = 0
    for done, place in enumerate(places):
        if characters > _MOST_CHARACTERS and by_place[place].task != samples["product"][-1].task:
            break
        progress("Auditing", done, len(places))
        (code, _, side_shown), (_, task, system) = place.partition(" "), by_place[place]
        sections = [section for section in study.items.get(code).sections if section.side == side_shown]
        for stage in stages:
            seen = visible_stages(study, stage)
            samples[stage].append(AuditSample(task, system, [s for s in sections if s.stage in seen], stage))
        characters += len(samples[stages[-1]][-1].text)

    seed = rng.getrandbits(32)
    results = {}
    for stage, read in samples.items():
        tested = audit_stage(read, seed, len(stages))
        results[str(stage)] = with_section_tells(tested, read, len(read) == len(shown)).to_json()
    audit = Audit(results, {number: name for name, number in numbered.items()})
    key.set("audit", vars(audit))
    return audit


def read_audit(study: Study, key: Key, progress: Progress) -> Audit:
    """The audit for someone to read. Its tells can unblind them, so this goes on the record."""
    audit = run_audit(study, key, progress)
    note_key_read(study, "audit")
    return audit
