"""Making a study: read, blind, plan and audit, all or nothing."""

import secrets
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reviewer.blinding.survey import Survey
from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.plan import Order
from reviewer.model.rubric import Rubric
from reviewer.model.rubric_document import rubric_from
from reviewer.model.text import count
from reviewer.organise.audit import run_audit
from reviewer.organise.dealing import Roster, deal, start_lists
from reviewer.organise.making.building import (
    blind_items,
    blind_unpaired,
    blinder_for,
    choose_recipes,
    record_survey,
)
from reviewer.organise.making.gathering import Sources, draw, gather
from reviewer.organise.making.joining import about_unused_columns
from reviewer.organise.making.practice import read_practice, store_practice
from reviewer.organise.making.remembered import remember
from reviewer.organise.making.repeats import find_identical, find_reusable, sampled_tasks
from reviewer.organise.making.summary import Summary, census_of, summarise
from reviewer.organise.progress import Progress, no_progress
from reviewer.organise.rubric_fit import check_fit, fitting_rubric
from reviewer.readers.documents.loading import load_checked
from reviewer.readers.rubrics.loading import load_rubric
from reviewer.repository.git import repository_paths
from reviewer.review.origins import record_reused, record_same_as
from reviewer.review.people import login_name
from reviewer.store.entries import event, new_id
from reviewer.store.location import REVIEW_FILE
from reviewer.store.study import Design, Study
from reviewer.store.whole_files import refuse_if_taken, staged


@dataclass(frozen=True)
class Choices:
    """The options of `reviewer new`. Under --like, the rubric, protocol and practice come already read."""

    rubric: str | Rubric | None = None
    reviewers: Sequence[str] = ()
    per_item: int | None = None
    overlap: float | None = None
    seed: int | None = None
    order: Order = "by-task"
    show: Sequence[str] = ()
    hide: Sequence[str] = ()
    repos: Sequence[str] = ()
    pairs: bool = False
    guess: bool = False
    one_stage: bool = False
    human_share: float = 1.0
    protocol: Path | Mapping[str, Any] | None = None
    practice: Path | Sequence[str] | None = None
    once: bool = False
    # An earlier study to look for settled tasks in. Without `reuse`, the summary only counts them.
    earlier: str | None = None
    earlier_key: Path | None = None
    reuse: bool = False


def make_study(
    folder: Path, sources: Sources, choices: Choices, progress: Progress = no_progress, dry_run: bool = False
) -> Summary:
    if (folder / REVIEW_FILE).exists():
        cure = "Choose another name, or bring more runs in with `reviewer add`."
        raise ReviewerError("a study already exists there", cure, str(folder))
    refuse_if_taken(folder, "Choose another name.")
    if dry_run:
        with tempfile.TemporaryDirectory() as scratch:
            return _make(Path(scratch), sources, choices, progress)
    with staged(folder) as staging:
        staging.mkdir()
        return _make(staging, sources, choices, progress)


def _make(folder: Path, sources: Sources, choices: Choices, progress: Progress) -> Summary:
    # Whatever can be refused without reading the runs is refused first.
    roster = _roster(choices)
    rubric = load_rubric(choices.rubric) if isinstance(choices.rubric, str) else choices.rubric
    if rubric:
        check_fit(rubric, choices.pairs)
    protocol, practice = choices.protocol, choices.practice
    settings = {
        "study": new_id(),
        "salt": new_id(),
        "seed": secrets.randbits(128) if choices.seed is None else choices.seed,
        "hide": choices.hide,
        "show": choices.show,
        "repos": repository_paths(choices.repos),
        "protocol": load_checked(protocol, "protocol") if isinstance(protocol, Path) else protocol,
    }
    with (
        Study.open(choices.earlier, read_only=True) if choices.earlier else nullcontext() as earlier,
        Study.create(folder / REVIEW_FILE) as study,
        Key.create(study) as key,
    ):
        with study.transaction(), key.transaction():
            for name, value in settings.items():
                key.set(name, value)
            remember(key, sources, choices.one_stage)
            if isinstance(practice, Path):
                read_practice(key, practice)
            elif practice:
                key.set("practice", practice)
            summary = _fill(study, key, sources, choices, roster, rubric, earlier, progress)
            summary = replace(summary, audit=run_audit(study, key, progress))
            key.confirm_batches()
        if summary.intake.outside_sample or summary.intake.left_out:
            key.database.shrink()
    return summary


def _fill(
    study: Study,
    key: Key,
    sources: Sources,
    choices: Choices,
    roster: Roster,
    rubric: Rubric | None,
    earlier: Study | None,
    progress: Progress,
) -> Summary:
    design = Design(
        roster.per_item,
        choices.order,
        choices.pairs,
        choices.guess,
        choices.human_share,
        overlap=(choices.overlap or 0.0) if roster.per_item == 1 else 0.0,
        once=choices.once,
        one_stage=choices.one_stage,
    )
    key.begin_batch(study)
    if earlier and choices.reuse and sources.sample:
        sources = replace(sources, drawn_before=sampled_tasks(earlier, choices.earlier_key))
    gathered = gather(key, sources, (), progress)
    rubric = rubric or load_rubric(fitting_rubric(gathered.survey, design.pairs))
    rubric = rubric_from(rubric.document, one_stage=design.one_stage)
    blinder = blinder_for(key, gathered.survey, gathered.briefs, rubric)
    record_survey(key, blinder)
    recipes = choose_recipes(key, gathered, (), design.pairs)
    if not recipes:
        raise ReviewerError("no two runs can be paired", "--pairs needs tasks that two systems ran.")
    items = blind_items(key, blinder, recipes, study.items.put, progress)
    blind_unpaired(key, blinder, gathered.labels, recipes)
    practice_items = store_practice(study, key, gathered.survey.names, rubric, design.pairs)
    reusable, not_reusable = (
        find_reusable(items, key, rubric, earlier, choices.earlier_key) if earlier else ({}, Counter[str]())
    )
    reused = reusable if choices.reuse else {}
    items = [item for item in items if item.code not in reused]
    identical = find_identical(items)
    copied = identical.codes() if design.once else set()
    items = [item for item in items if item.code not in copied]
    rng = draw(key, "plan")
    shares = deal(items, roster, design, rng)
    start_lists(study, shares, design, rubric.stages[0], rng)

    intake = gathered.intake.with_remarks(
        about_unused_columns(key, gathered.briefs, rubric),
        [
            *blinder.warnings,
            *_about_protocol(key, gathered.survey.systems),
        ],
    )
    if choices.reuse and not_reusable:
        causes = "; ".join(f"{count(tasks, 'task')} {why}" for why, tasks in not_reusable.most_common())
        if reused:
            intake = intake.with_remarks([f"not reused: {causes}"], ())
        else:
            intake = intake.with_remarks((), [f"--reuse found nothing: {causes}."])
    systems = key.count_systems()
    census = census_of(systems, study.items.count_open(), design.guess)
    opening = {"design": vars(design), "roster": vars(roster), "census": vars(census)}
    study.seal(
        "created",
        {"study": key.get("study"), "salt": new_id(), **opening, "key_sha256": key.seal_batch(intake)},
    )
    study.log.append(event("rubric", {"rubric": rubric.document}))
    for name in roster.reviewers:
        study.enrol(name, "reviewer")
    if earlier and reused:
        record_reused(study, earlier, reused)
    if copied:
        record_same_as(study, *identical)

    judgments = Counter(item.code for share in shares.values() for item in share)
    savings = {
        "--once": sum(judgments[code] for code in identical.codes()),
        "--reuse": sum(judgments[code] for code in reusable),
        "--overlap 0.25": judgments.total() - round(1.25 * len(judgments)) if design.per_item > 1 else 0,
    }
    return replace(
        summarise(study, systems, intake, census.runs),
        practice_items=practice_items,
        for_judges=len(items) - len(judgments),
        locks_verdict=_locks_verdict_before_evidence(gathered.survey, rubric),
        same_as=len(copied),
        reused=len(reused),
        savings={option: saved for option, saved in savings.items() if saved > 0},
    )


def _about_protocol(key: Key, systems: Collection[str]) -> Iterator[str]:
    for name in (key.get("protocol") or {}).get("systems") or ():
        if name not in systems:
            yield f'The protocol describes "{name}", which has no runs. {did_you_mean(name, systems)}'.strip()


def _locks_verdict_before_evidence(survey: Survey, rubric: Rubric) -> bool:
    """With no change to read, only the steps may be able to show whether an answer is right."""
    has_both = any({"steps", "answer"} <= system.parts for system in survey.systems.values())
    return len(rubric.stages) > 1 and has_both and not survey.tasks_with_changes


def _roster(choices: Choices) -> Roster:
    names = [name.strip() for name in choices.reviewers] or [login_name()]
    folded = [name.casefold() for name in names]
    for name in names:
        if folded.count(name.casefold()) > 1:
            cure = "Give each reviewer a name of their own."
            raise ReviewerError(f'"{name}" is named twice', cure, "--reviewers")
    if choices.overlap is None:
        per_item = choices.per_item or min(2, len(names))
    elif choices.per_item not in (None, 1):
        cause = "it gives a task one reviewer or two, which --per-item contradicts"
        raise ReviewerError(cause, "Give one of the two options.", "--overlap")
    elif choices.overlap and len(names) < 2:
        raise ReviewerError(
            "a second judgment needs a second reviewer", "Name more --reviewers.", "--overlap"
        )
    else:
        per_item = 2 if choices.overlap == 1 else 1
    if per_item > len(names):
        cause = f"each item cannot go to {per_item} of {count(len(names), 'reviewer')}"
        raise ReviewerError(cause, "Name more --reviewers, or lower the number.", "--per-item")
    return Roster(names, per_item)
