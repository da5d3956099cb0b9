"""Turning the key's runs into the study's items."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from reviewer.blinding.codes import draw_codes, draw_task_codes
from reviewer.blinding.items import Blinded, Blinder, BlindOptions
from reviewer.blinding.pairs import choose_pairs
from reviewer.blinding.plan import PlanItem
from reviewer.blinding.survey import Survey
from reviewer.key.identity import Blinding, RunLabel
from reviewer.key.key import Key
from reviewer.key.originals import unpack_run, unpacked_size
from reviewer.model.item import Item, Section, Side, make_item
from reviewer.model.rubric import Rubric
from reviewer.model.run import Run, Task
from reviewer.organise.making.gathering import Gathered, draw
from reviewer.organise.making.parallel import in_batches, in_parallel
from reviewer.organise.progress import Progress
from reviewer.store.items import ItemRows, item_rows
from reviewer.store.study import Study

_SIDES: tuple[Side, ...] = ("a", "b")


class Recipe(NamedTuple):
    """Which run, or pair of runs, an item is made from."""

    code: str
    task: str  # its code
    runs: Sequence[RunLabel]


_Job = tuple[str, str, list[bytes]]  # an item's code, its task's code, and its runs as the key packed them


class _Built(NamedTuple):
    items: list[ItemRows]
    blindings: list[Blinding]
    unseen: list[str]  # the codes of items that go to nobody


def blinder_for(key: Key, survey: Survey, briefs: Mapping[str, Task], first_rubric: Rubric) -> Blinder:
    options = BlindOptions(tuple(key.get("hide")), tuple(key.get("show")), "process" in first_rubric.stages)
    return Blinder(survey, briefs, options)


def choose_recipes(key: Key, gathered: Gathered, earlier: Sequence[RunLabel], pairs: bool) -> list[Recipe]:
    """Give the new runs their codes, in the key. Neither codes nor their order owe anything to the input."""
    rng, task_codes = draw(key, "codes"), key.task_codes()
    tasks = {label.task for label in gathered.labels}
    new_tasks = sorted(tasks - task_codes.keys())
    rng.shuffle(new_tasks)
    new_codes = dict(
        zip(new_tasks, draw_task_codes(len(new_tasks), rng, set(task_codes.values())), strict=True)
    )
    key.put_tasks(new_codes, gathered.briefs)
    task_codes |= new_codes

    groups: list[Sequence[RunLabel]]
    if pairs:
        new = {label.id for label in gathered.labels}
        rivals = {label.id: label for label in (*earlier, *gathered.labels) if label.task in tasks}
        chosen = choose_pairs(list(rivals.values()), rng)
        groups = [(rivals[a], rivals[b]) for a, b in chosen if a in new or b in new]
    else:
        groups = [(label,) for label in gathered.labels]
    rng.shuffle(groups)
    codes = sorted(draw_codes(len(groups), rng, key.runs_by_item()))
    recipes = [Recipe(code, task_codes[runs[0].task], runs) for code, runs in zip(codes, groups, strict=True)]
    key.put_items((recipe.code, [run.id for run in recipe.runs]) for recipe in recipes)
    return recipes


def build_items(
    study: Study,
    key: Key,
    blinder: Blinder,
    recipes: Sequence[Recipe],
    progress: Progress,
    frozen_tasks: Mapping[str, Sequence[Section]] | None = None,
) -> list[PlanItem]:
    """Store the items, and give those that can be reviewed. `frozen_tasks` has prompts already in use."""
    build = partial(_build, blinder, frozen_tasks or {})
    jobs = ((code, task, [key.packed_run(run.id) for run in runs]) for code, task, runs in recipes)
    unseen, done = set(), 0
    for built in in_parallel(build, in_batches(jobs, lambda job: sum(map(unpacked_size, job[2])))):
        study.items.put(built.items)
        key.put_blindings(built.blindings)
        unseen.update(built.unseen)
        done += len(built.items)
        progress("Blinding", done, len(recipes))
    return [
        PlanItem(code, task, "|".join([run.system for run in runs]))
        for code, task, runs in recipes
        if code not in unseen
    ]


def _build(blinder: Blinder, frozen_tasks: Mapping[str, Sequence[Section]], jobs: list[_Job]) -> _Built:
    """Each step goes through the whole batch before the next, which keeps its code in the CPU's cache."""
    runs = [list(map(unpack_run, packed)) for _, _, packed in jobs]
    prompts = [
        frozen_tasks[task] if task in frozen_tasks else blinder.task_sections(own[0].task)
        for (_, task, _), own in zip(jobs, runs, strict=True)
    ]
    blinded = [list(map(blinder.blind, own)) for own in runs]
    items = [
        assemble(code, task, prompt, own)
        for (code, task, _), prompt, own in zip(jobs, prompts, blinded, strict=True)
    ]
    return _Built(
        list(map(item_rows, items)),
        list(map(_blinding, chain(*runs), chain(*blinded))),
        [item.code for item in items if item.state != "open"],
    )


def blind_unpaired(key: Key, blinder: Blinder, labels: Sequence[RunLabel], recipes: Sequence[Recipe]) -> None:
    """A run with no rival is in no item, but is still counted."""
    paired = {run.id for recipe in recipes for run in recipe.runs}
    alone = (key.run(label.id) for label in labels if label.id not in paired)
    key.put_blindings(_blinding(run, blinder.blind(run)) for run in alone)


def assemble(code: str, task: str, task_sections: Sequence[Section], runs: Sequence[Blinded]) -> Item:
    states = [run.state for run in runs]
    if "unreviewed" in states:
        return make_item(code, task, (), "unreviewed")
    if "empty" in states:
        winners = [side for side, state in zip(_SIDES, states, strict=False) if state == "open"]
        return make_item(code, task, (), "empty", "" if len(runs) == 1 else winners[0] if winners else "tie")
    if len(runs) == 1:
        return make_item(code, task, (*task_sections, *runs[0].sections))
    sided = [replace(s, side=side) for side, run in zip(_SIDES, runs, strict=True) for s in run.sections]
    return make_item(code, task, (*task_sections, *sorted(sided, key=lambda section: section.stage)))


def _blinding(run: Run, blinded: Blinded) -> Blinding:
    return Blinding(run.id, blinded.state, blinded.masked, blinded.withheld)
