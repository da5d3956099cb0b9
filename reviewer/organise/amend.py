"""Revising the rubric of a study under way."""

from dataclasses import dataclass
from io import StringIO

from reviewer.model.errors import ReviewerError
from reviewer.model.revisions import Revisions, changes_between
from reviewer.model.rubric import Rubric
from reviewer.model.rubric_document import rubric_from
from reviewer.organise.planning import Roster
from reviewer.organise.rubric_fit import check_fit
from reviewer.review.progress import is_locked, update_progress
from reviewer.review.queue import refresh_disputes
from reviewer.store.entries import event
from reviewer.store.study import Study

_FIRST_KEYS = ("name", "version", "instructions", "id", "label", "question", "help", "type", "stage")


@dataclass(frozen=True)
class Amendment:
    version: str
    # As in Changes.
    reworded: list[str]
    changed: list[str]
    added: list[str]
    removed: list[str]
    reopened: int  # assignments sent back to a stage that they had finished
    not_independent: int  # of those, the ones whose new answers will stay out of agreement
    absent: list[str]  # who has reopened assignments, but has left


def amend(study: Study, rubric: Rubric, reason: str = "", dry_run: bool = False) -> Amendment | None:
    """None if the rubric is the one in force."""
    check_fit(rubric, study.design.pairs)
    with study.transaction(keep=not dry_run):
        revisions = study.revisions
        old = revisions.current
        if (
            rubric.sha256 == old.sha256
            or _versioned(rubric, old.document.get("version")).sha256 == old.sha256
        ):
            return None
        if "process" in rubric.stages and "process" not in revisions.at(1).stages:
            raise ReviewerError(
                "it adds a process stage, and this study's items were made without their steps",
                "Leave `stage: process` out, or make a new study with this rubric.",
                f"rubric {rubric.name}",
            )
        rubric = _with_unused_version(rubric, revisions)
        changes = changes_between(old, rubric)._asdict()
        study.log.append(event("rubric", {"rubric": rubric.document, "reason": reason, **changes}))
        slots = study.assignments.all()
        update_progress(study, slots)
        refresh_disputes(study, study.log.items_answered_after(0))
        due_before = {(slot.reviewer, slot.item): slot.due for slot in slots}
        again = [
            (s, s.due) for s in study.assignments.all() if s.due and s.due != due_before[s.reviewer, s.item]
        ]
        ruled, active = study.log.items_with("ruling"), Roster.of(study).reviewers
        return Amendment(
            rubric.version,
            **changes,
            reopened=len(again),
            not_independent=sum(
                study.unblinded or slot.item in ruled or is_locked(study, slot.reviewer, slot.task, due)
                for slot, due in again
            ),
            absent=sorted({slot.reviewer for slot, _ in again}.difference(active)),
        )


def rubric_as_yaml(rubric: Rubric) -> str:
    """To edit and give back to `amend`."""
    from ruamel.yaml import YAML

    def in_reading_order(value: object) -> object:
        if isinstance(value, list):
            return [in_reading_order(each) for each in value]
        if not isinstance(value, dict):
            return value
        keys = [key for key in _FIRST_KEYS if key in value] + [key for key in value if key not in _FIRST_KEYS]
        return {key: in_reading_order(value[key]) for key in keys}

    yaml, text = YAML(), StringIO()
    yaml.indent(sequence=4, offset=2)
    yaml.width = 100
    yaml.dump(in_reading_order(dict(rubric.document)), text)
    return text.getvalue()


def _with_unused_version(rubric: Rubric, revisions: Revisions) -> Rubric:
    """Two different rubrics never share a version, even if the file's was left as it was."""
    used = {earlier.version for earlier in revisions.rubrics}
    if rubric.version not in used:
        return rubric
    return _versioned(rubric, 1 + max(revisions.number, *(int(v) if v.isdecimal() else 0 for v in used)))


def _versioned(rubric: Rubric, version: object) -> Rubric:
    return rubric if version is None else rubric_from({**rubric.document, "version": version})
