"""Making a study: read, blind, plan and audit, all or nothing."""

import secrets
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reviewer.key.gaps import note_gaps
from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.plan import Order
from reviewer.model.rubric import Rubric
from reviewer.model.text import count
from reviewer.organise.audit import run_audit
from reviewer.organise.making.building import blind_unpaired, blinder_for, build_items, choose_recipes
from reviewer.organise.making.gathering import Sources, draw, gather
from reviewer.organise.making.practice import read_practice, store_practice
from reviewer.organise.making.summary import Summary, census_of, loads_of
from reviewer.organise.planning import Roster, deal, start_lists
from reviewer.organise.progress import Progress, no_progress
from reviewer.organise.rubric_fit import check_fit, fitting_rubric
from reviewer.readers.documents.loading import load_checked
from reviewer.readers.rubrics.loading import load_rubric
from reviewer.review.people import login_name
from reviewer.store.entries import event, new_id
from reviewer.store.location import KEY_FILE, REVIEW_FILE
from reviewer.store.study import Design, Study
from reviewer.store.whole_files import refuse_if_taken, staged


@dataclass(frozen=True)
class Choices:
    """The options of `reviewer new`."""

    rubric: str | None = None
    reviewers: Sequence[str] = ()
    per_item: int | None = None
    seed: int | None = None
    sample: int | None = None
    order: Order = "by-task"
    show: Sequence[str] = ()
    hide: Sequence[str] = ()
    pairs: bool = False
    guess: bool = False
    human_share: float = 1.0
    protocol: Path | None = None
    practice: Path | None = None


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
    rubric = load_rubric(choices.rubric) if choices.rubric else None
    if rubric:
        check_fit(rubric, choices.pairs)
    protocol = load_checked(choices.protocol, "protocol") if choices.protocol else None

    with Study.create(folder / REVIEW_FILE) as study, Key.create(folder / KEY_FILE) as key:
        with key.transaction(), study.transaction():
            key.set("study", new_id())
            key.set("salt", new_id())
            key.set("seed", secrets.randbits(128) if choices.seed is None else choices.seed)
            key.set("hide", choices.hide)
            key.set("show", choices.show)
            key.set("protocol", protocol)
            if choices.practice:
                read_practice(key, choices.practice)
            summary = _fill(study, key, sources, choices, roster, rubric, progress)
            summary = replace(summary, audit=run_audit(study, key, progress))
            key.confirm_batches()
        if summary.intake.outside_sample:
            key.database.shrink()
    return summary


def _fill(
    study: Study,
    key: Key,
    sources: Sources,
    choices: Choices,
    roster: Roster,
    rubric: Rubric | None,
    progress: Progress,
) -> Summary:
    design = Design(roster.per_item, choices.order, choices.pairs, choices.guess, choices.human_share)
    key.begin_batch(study)
    gathered = gather(key, sources, progress, choices.sample)
    rubric = rubric or load_rubric(fitting_rubric(gathered.survey, design.pairs))
    blinder = blinder_for(key, gathered.survey, gathered.briefs, rubric)
    note_gaps(key, blinder.gaps)
    recipes = choose_recipes(key, gathered, (), design.pairs)
    if not recipes:
        raise ReviewerError("no two runs can be paired", "--pairs needs tasks that two systems ran.")
    items = build_items(study, key, blinder, recipes, progress)
    blind_unpaired(key, blinder, gathered.labels, recipes)
    practice_items = store_practice(study, key, gathered.survey.names, rubric, design.pairs)
    rng = draw(key, "plan")
    shares = deal(items, roster, design, rng)
    start_lists(study, shares, design, rubric.stages[0], rng)

    intake = replace(
        gathered.intake, warnings=[*blinder.warnings, *_about_protocol(key, gathered.survey.systems)]
    )
    systems = key.count_systems()
    census = census_of(study, systems, design.guess)
    opening = {"design": vars(design), "roster": vars(roster), "census": vars(census)}
    study.seal(
        "created",
        {"study": key.get("study"), "salt": new_id(), **opening, "key_sha256": key.seal_batch(intake)},
    )
    study.log.append(event("rubric", {"rubric": rubric.document}))
    for name in roster.reviewers:
        study.enrol(name, "reviewer")
    for_judges = len(items) - sum(map(len, shares.values())) // roster.per_item
    loads = loads_of(study)
    return Summary(
        census,
        systems,
        intake,
        census.runs,
        rubric.name,
        loads,
        practice_items=practice_items,
        for_judges=for_judges,
    )


def _about_protocol(key: Key, systems: Collection[str]) -> list[str]:
    declared = (key.get("protocol") or {}).get("systems") or ()
    return [
        f'The protocol describes "{name}", which has no runs. {did_you_mean(name, systems)}'.strip()
        for name in declared
        if name not in systems
    ]


def _roster(choices: Choices) -> Roster:
    names = [name.strip() for name in choices.reviewers] or [login_name()]
    folded = [name.casefold() for name in names]
    for name in names:
        if folded.count(name.casefold()) > 1:
            raise ReviewerError(
                f'"{name}" is named twice', "Give each reviewer a name of their own.", "--reviewers"
            )
    per_item = choices.per_item or min(2, len(names))
    if per_item > len(names):
        cause = f"each item cannot go to {per_item} of {count(len(names), 'reviewer')}"
        raise ReviewerError(cause, "Name more --reviewers, or lower the number.", "--per-item")
    return Roster(names, per_item)
