"""Bringing more runs into a study under way."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from reviewer.blinding.plan import PlanItem
from reviewer.key.gaps import note_gaps
from reviewer.key.identity import RunLabel
from reviewer.key.key import Key, note_key_read
from reviewer.model.item import Section
from reviewer.model.text import count, listed
from reviewer.organise.audit import run_audit
from reviewer.organise.making.building import Recipe, blind_unpaired, blinder_for, build_items, choose_recipes
from reviewer.organise.making.gathering import Gathered, Sources, draw, gather
from reviewer.organise.making.summary import Summary, census_of, loads_of
from reviewer.organise.planning import Roster, deal, shuffle_in
from reviewer.organise.progress import Progress
from reviewer.organise.reblind import is_frozen, rebuild_items
from reviewer.store.study import Study


class _Unchanged(Exception):
    """Undoes the batch: there was nothing new, or this is a dry run."""

    def __init__(self, summary: Summary) -> None:
        self.summary = summary


def add_runs(study: Study, key: Key, sources: Sources, progress: Progress, dry_run: bool = False) -> Summary:
    try:
        # Scoring goes on while the sources are read. The key commits first, and its batch counts
        # only once the study's log names it, so a kill between the two commits changes nothing.
        with ExitStack() as later, key.transaction():
            key.begin_batch(study)
            earlier = key.labels()
            gathered = gather(key, sources, progress)
            later.enter_context(study.transaction())
            if gathered.labels:
                gathered = _build(study, key, gathered, earlier, progress)
            summary = _summarise(study, key, gathered)
            if gathered.labels:
                data = {
                    "census": vars(summary.census),
                    "runs": summary.new_runs,
                    "key_sha256": key.seal_batch(gathered.intake),
                }
                study.seal("added", data | {"late_systems": len(gathered.intake.late_systems)})
                note_key_read(study, "add")
                summary = replace(summary, audit=run_audit(study, key, progress))
            if dry_run or not gathered.labels:
                raise _Unchanged(summary)
    except _Unchanged as unchanged:
        return unchanged.summary
    key.confirm_batches()
    return summary


def _build(
    study: Study, key: Key, gathered: Gathered, earlier: Sequence[RunLabel], progress: Progress
) -> Gathered:
    frozen, briefs = is_frozen(study), key.task_briefs()
    reworded = [
        task for task in key.task_codes() if gathered.briefs.get(task) not in (None, briefs.get(task))
    ]
    recipes = choose_recipes(key, gathered, earlier, study.design.pairs)
    blinder = blinder_for(key, gathered.survey, key.task_briefs(), study.revisions.at(1))
    note_gaps(key, blinder.gaps)
    if not frozen:
        # Nobody has seen the old items, so all can be masked alike, with the new names too.
        rebuild_items(study, key, gathered.survey, progress)
    prompts = _prompts_in_use(study, recipes)
    items = build_items(study, key, blinder, recipes, progress, prompts)
    blind_unpaired(key, blinder, gathered.labels, recipes)
    joining_begun = _extend_plan(study, key, items, set(prompts))
    study.hide_order_of_arrival()

    late = sorted({label.system for label in gathered.labels} - {label.system for label in earlier})
    late = late if frozen else []
    warnings = [*blinder.warnings, *_cautions(study, late, joining_begun)]
    if reworded:
        warnings.append(f"Prompts were ignored for {listed(reworded, 3)}: a task keeps the one it came with.")
    intake = replace(gathered.intake, warnings=warnings, late_systems=late)
    return replace(gathered, intake=intake)


def _prompts_in_use(study: Study, recipes: Sequence[Recipe]) -> dict[str, Sequence[Section]]:
    """All runs of a task show the same prompt, whenever they came."""
    wanted = {recipe.task for recipe in recipes}
    examples = {h.task: h.code for h in study.items.heads() if h.task in wanted and h.state == "open"}
    return {
        task: [section for section in study.items.get(code, ["product"]).sections if section.kind == "task"]
        for task, code in examples.items()
    }


def _extend_plan(study: Study, key: Key, items: Sequence[PlanItem], dealt_tasks: set[str]) -> int:
    """Gives how many of the items join a task that one of their reviewers has begun."""
    roster, rng = Roster.of(study), draw(key, "plan")
    holders = defaultdict(set)
    for slot in study.assignments.all():
        if not slot.third_opinion and slot.reviewer in roster.reviewers:
            holders[slot.task].add(slot.reviewer)
    # A task that --human-share left to the judges stays with them.
    settled = set(holders) if study.design.human_share == 1 else dealt_tasks
    shares = deal(
        items, roster, study.design, rng, {task: holders[task] for task in settled}, loads_of(study)
    )

    system_of = key.systems_by_run()
    systems = {code: "|".join(system_of[run] for run in runs) for code, runs in key.runs_by_item().items()}
    joining: set[str] = set()
    for reviewer, new in shares.items():
        answered = study.log.items_with("judgment", role="reviewer", author=reviewer)
        begun = {slot.task for slot in study.assignments.of(reviewer) if slot.item in answered}
        joining.update(item.code for item in new if item.task in begun)
        shuffle_in(study, reviewer, new, rng, systems)
    return len(joining)


def _cautions(study: Study, late_systems: Sequence[str], joining_begun: int) -> list[str]:
    cautions = []
    if late_systems:
        cautions.append(
            f"{listed(late_systems)} came after scoring began. Reviewers may tell a new system's runs "
            "by their late arrival, and the report will say so."
        )
    elif joining_begun:
        cautions.append(f"Reviewers may notice {count(joining_begun, 'late item')} on tasks they had begun.")
    if study.log.has("packed"):
        cautions.append("Packets already sent lack the new items. Merge them, then pack again.")
    if study.unblinded:
        cautions.append("The study is unblinded, so judgments of the new runs will be marked as such.")
    return cautions


def _summarise(study: Study, key: Key, gathered: Gathered) -> Summary:
    systems = key.count_systems()
    census = census_of(study, systems, study.design.guess)
    rubric, new_runs = study.rubric.name, len(gathered.labels)
    return Summary(
        census,
        systems,
        gathered.intake,
        new_runs,
        rubric,
        loads_of(study),
        already_read=gathered.already_read,
    )
