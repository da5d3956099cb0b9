"""Turning the key's runs into the study's items."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from reviewer.blinding.cautions import Caveat
from reviewer.blinding.codes import draw_codes, draw_task_codes
from reviewer.blinding.items import Blinded, Blinder, BlindOptions
from reviewer.blinding.pairs import choose_pairs
from reviewer.blinding.plan import PlanItem
from reviewer.blinding.survey import Survey
from reviewer.key.gaps import note_gaps
from reviewer.key.identity import Blinding, RunLabel
from reviewer.key.key import Key
from reviewer.key.originals import unpack_run, unpacked_size
from reviewer.model.item import Item, Side, content_hashes, make_item
from reviewer.model.rubric import Rubric
from reviewer.model.run import Run, Task
from reviewer.organise.making.gathering import Gathered, draw
from reviewer.organise.parallel import in_batches, in_parallel
from reviewer.organise.progress import Progress
from reviewer.store.items import ItemRows, item_rows

_SIDES: tuple[Side, ...] = ("a", "b")


class Recipe(NamedTuple):
    """Which run, or pair of runs, an item is made from."""

    code: str
    task: str  # its code
    runs: Sequence[RunLabel]


StoreItems = Callable[[list[ItemRows]], None]
_Job = tuple[str, str, list[bytes]]  # an item's code, its task's code, and its runs as the key packed them


class _Built(NamedTuple):
    items: list[ItemRows]
    blindings: list[Blinding]
    caveats: list[Caveat]
    contents: dict[str, tuple[str, ...]]  # `content_hashes` of the items that can be reviewed, by code


def blinder_for(key: Key, survey: Survey, briefs: Mapping[str, Task], first_rubric: Rubric) -> Blinder:
    options = BlindOptions(
        hide=tuple(key.get("hide")),
        show=tuple(key.get("show")),
        process="process" in first_rubric.stages,
        one_stage=bool((key.get("options") or {}).get("one_stage")),
        point_fields=first_rubric.point_fields,
        repositories=key.get("repos") or {},
    )
    return Blinder(survey, briefs, options)


def record_survey(key: Key, blinder: Blinder) -> None:
    """Once a batch: what `add` needs to know of these runs, and what every comparison must mention."""
    key.set("survey", blinder.survey.summary())
    note_gaps(key, blinder.gaps)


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
    codes = sorted(draw_codes(len(groups), rng, set(key.item_codes())))
    recipes = [Recipe(code, task_codes[runs[0].task], runs) for code, runs in zip(codes, groups, strict=True)]
    key.put_items((recipe.code, [run.id for run in recipe.runs]) for recipe in recipes)
    return recipes


def blind_items(
    key: Key,
    blinder: Blinder,
    recipes: Sequence[Recipe],
    store: StoreItems,
    progress: Progress,
) -> list[PlanItem]:
    """Hand the items to `store` a batch at a time, and give those that can be reviewed."""
    jobs = ((code, task, [key.packed_run(run.id) for run in runs]) for code, task, runs in recipes)
    contents, done = {}, 0
    batches = in_batches(jobs, lambda job: sum(map(unpacked_size, job[2])))
    for built in in_parallel(partial(_build, blinder), batches):
        store(built.items)
        key.put_blindings(built.blindings)
        blinder.caveats.update(built.caveats)
        contents.update(built.contents)
        done += len(built.items)
        progress("Blinding", done, len(recipes))
    return [
        PlanItem(code, task, "|".join([run.system for run in runs]), contents[code])
        for code, task, runs in recipes
        if code in contents
    ]


def _build(blinder: Blinder, jobs: list[_Job]) -> _Built:
    runs = [unpack_run(packed) for _, _, own in jobs for packed in own]
    blinded = blinder.blind(runs)
    built = _Built([], list(map(_blinding, runs, blinded)), [c for run in blinded for c in run.caveats], {})
    waiting = iter(blinded)
    for code, task, packed in jobs:
        own = list(islice(waiting, len(packed)))
        item = assemble(code, task, own)
        built.items.append(item_rows(item, blobs_of(own) if item.sections else None))
        if item.state == "open":
            built.contents[code] = content_hashes(item)
    return built


def blind_unpaired(key: Key, blinder: Blinder, labels: Sequence[RunLabel], recipes: Sequence[Recipe]) -> None:
    """A run with no rival is in no item, but is still counted."""
    paired = {run.id for recipe in recipes for run in recipe.runs}
    alone = (key.run(label.id) for label in labels if label.id not in paired)
    for runs in in_batches(alone, Run.characters):
        key.put_blindings(map(_blinding, runs, blinder.blind(runs)))


def assemble(code: str, task: str, runs: Sequence[Blinded]) -> Item:
    states, points = [run.state for run in runs], runs[0].points
    if "unreviewed" in states:
        return make_item(code, task, (), "unreviewed", points=points)
    if "empty" in states:
        winners = [side for side, state in zip(_SIDES, states, strict=False) if state == "open"]
        forfeit = "" if len(runs) == 1 else winners[0] if winners else "tie"
        return make_item(code, task, (), "empty", forfeit, points)
    if len(runs) == 1:
        return make_item(code, task, runs[0].sections, points=points)
    a, b = (run.sections for run in runs)
    shared = [s for s in a if (s.kind == "task" or s.is_field) and s in b]
    sided = [
        replace(s, side=side)
        for side, own in zip(_SIDES, (a, b), strict=True)
        for s in own
        if s not in shared
    ]
    sections = sorted([*sided, *shared], key=lambda s: (s.stage != "product", s.kind != "task", s.is_field))
    return make_item(code, task, sections, points=points)


def blobs_of(runs: Sequence[Blinded]) -> dict[str, bytes]:
    return {sha256: content for run in runs for sha256, content in run.blobs.items()}


def _blinding(run: Run, blinded: Blinded) -> Blinding:
    return Blinding(run.id, blinded.state, blinded.masked, blinded.withheld)
