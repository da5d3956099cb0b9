"""What the organiser should hear before anyone starts: where the blind or the items fall short."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from reviewer.blinding.fields import IDENTITY, IMAGES, ShownField, nested_fields
from reviewer.blinding.masks.names import Names, Reach
from reviewer.blinding.survey import FEW_VALUES, RunPart, Survey, SystemFacts
from reviewer.model.errors import did_you_mean
from reviewer.model.item import Gap, ShownPart
from reviewer.model.run import Task
from reviewer.model.text import count, listed, one_line, shell_word

_MOST_WORDS = 8

# For each part that a system can lack: what reviewers see instead, and the cure.
_WHEN_LACKING: dict[ShownPart, tuple[str, str]] = {
    "changes": (
        "what there is",
        "Put each run's diff beside its transcript, under the same stem, or leave that system out.",
    ),
    "steps": ("what there is", "Add its transcripts, or use a rubric with no process criteria."),
    "a final answer": (
        "its steps instead",
        "Give its answers in a run table's `output`, or leave that system out.",
    ),
}


CaveatKind = Literal[
    "no content",
    "work not found",
    "own prompt",
    "own opening",
    "does not apply",
    "no base commit",
    "no repository",
    "unreadable images",
    "absent images",
    "name left",
]

# Completed with how many runs, and of which systems or tasks.
_CAVEATS: dict[CaveatKind, str] = {
    "no content": (
        "{runs} came without content, and will stay unreviewed ({systems}). Put the change beside each "
        "record: ID.diff, ID.patch or a folder ID/ for Hive; a file of the same stem for Harness Bench."
    ),
    "work not found": (
        "{runs} will stay unreviewed, with no score ({systems}; tasks: {tasks}). No work was found, yet "
        "the run passed its verifier or its file holds content that was not understood. "
        "Give the work in a run table, as `diff`, `output` or `messages`."
    ),
    "own prompt": (
        "The runs of {task_count} had unlike prompts ({tasks}), so each run shows its own, which may give "
        "its system away. If they are different tasks, name them apart with --map task=FIELD. If they are "
        "one, give its prompt with --tasks FILE."
    ),
    "own opening": (
        "The dialogues of {task_count} open with unlike prompts ({tasks}), so each shows its own first turn. "
        "To show one statement of each task as well, give it with --tasks FILE."
    ),
    "does not apply": (
        "The change of {runs} does not apply to its base commit ({systems}). "
        "Reviewers see the diff, are told so, and get no whole files."
    ),
    "no base commit": (
        "--repo was not used for {task_count} with no base commit ({tasks}). "
        "Give a `base_commit` column in the table of tasks or of runs."
    ),
    "no repository": (
        "--repo names no repository for {task_count} ({tasks}), so reviewers see only the diff. "
        "Give one as --repo NAME=PATH, where NAME is the task's `repo`."
    ),
    "unreadable images": (
        "{images} could not be read, in {runs} ({systems}). Reviewers see a marker for each."
    ),
    "absent images": (
        "{images} named in {runs} ({systems}) came with no picture: a transcript's placeholder, a missing "
        "file or a URL, which is never fetched. Reviewers see a marker for each."
    ),
}


class Caveat(NamedTuple):
    """Something that came up while one run was blinded."""

    kind: CaveatKind
    system: str
    task: str
    run: str
    detail: str


def about_runs(survey: Survey, caveats: Iterable[Caveat]) -> Iterator[str]:
    by_kind = defaultdict(list)
    for caveat in caveats:
        by_kind[caveat.kind].append(caveat)
    for kind, wording in _CAVEATS.items():
        if found := by_kind[kind]:
            tasks, systems = {c.task for c in found}, Counter(c.system for c in found)
            yield wording.format(
                runs=count(len(found), "run"),
                systems=_names(f"{name} {runs:,}" for name, runs in systems.items()),
                task_count=count(len(tasks), "task"),
                tasks=_names((textwrap.shorten(task, 60, placeholder="…") for task in tasks), 3),
                images=count(sum(int(c.detail or 0) for c in found), "image"),
            )
    yield from _about_names(survey, by_kind["name left"])


def _about_names(survey: Survey, found: Collection[Caveat]) -> Iterator[str]:
    """Names that masking left as possibly the subject of the work, in the runs of the system they name."""
    holders = defaultdict(set)
    for caveat in found:
        holders[caveat.detail].add(caveat.system)
    own = {system: Names(survey.systems[system].names - {""}).reaches for system in {c.system for c in found}}
    telling = [
        c
        for c in found
        # A short word such as "axi" says nothing if other systems use it too.
        if c.detail in own[c.system]
        and (own[c.system][c.detail] > Reach.ORDINARY or len(holders[c.detail]) == 1)
    ]
    if telling:
        words = [word for word, _ in Counter(sorted(c.detail for c in telling)).most_common(_MOST_WORDS)]
        options = " ".join(f"--hide {shell_word(word)}" for word in words)
        runs, systems = count(len({c.run for c in telling}), "run"), _names({c.system for c in telling})
        yield one_line(
            f"A name of the run's own system or maker is still in {runs} of {systems}. "
            "Unless it is the subject of the work, "
            f"mask it with `reviewer reblind STUDY {options}`."
        )


def lone_tasks(survey: Survey) -> set[str]:
    """Tasks that only one of several systems ran."""
    if len(survey.systems) < 2:
        return set()
    systems = Counter(task for facts in survey.systems.values() for task in facts.tasks)
    return {task for task, number in systems.items() if number == 1}


def systems_apart(survey: Survey) -> list[list[str]]:
    """Groups of systems that share no task with any other group, if there is more than one."""
    groups: list[tuple[list[str], set[str]]] = []
    for name, facts in sorted(survey.systems.items()):
        names, tasks = [name], set(facts.tasks)
        for group in [group for group in groups if not tasks.isdisjoint(group[1])]:
            groups.remove(group)
            names += group[0]
            tasks |= group[1]
        groups.append((sorted(names), tasks))
    return sorted(names for names, _ in groups) if len(groups) > 1 else []


def about_tasks(survey: Survey, without_prompt: Collection[str], in_table: Collection[str]) -> Iterator[str]:
    if without_prompt:
        verb = "has" if len(without_prompt) == 1 else "have"
        cure = _cure_for_prompts(survey, without_prompt, in_table)
        yield (
            f"{count(len(without_prompt), 'task')} {verb} no prompt ({_names(without_prompt, 3)}), "
            f"so reviewers will not know what was asked. {cure}"
        )
    if named := [f"({_names(group, 3)})" for group in systems_apart(survey)]:
        yield (
            f"Task names split by system, into groups that share no task: {listed(named)}. "
            "Their runs cannot be compared task by task, and task names are not shown. If the same tasks "
            "go by different names, name them alike with --layout, --map task=FIELD or a run table."
        )


def _cure_for_prompts(survey: Survey, without_prompt: Collection[str], in_table: Collection[str]) -> str:
    if not in_table:
        return "Give the prompts with --tasks FILE, in a column `prompt`."
    tasks = {task for facts in survey.systems.values() for task in facts.tasks}
    unused, matched = sorted(set(in_table) - tasks), len(tasks.intersection(in_table))
    if not unused or matched * 2 > len(tasks):
        return "The tasks table gives none under these names: add a row for each, or rename the runs' tasks."
    ours = min(without_prompt)
    theirs = max((name for name in unused if name in ours), key=len, default=unused[0])
    before, inside, after = ours.partition(theirs)
    # The first word is most often the system's own.
    pattern = re.sub(r"^[^\W_]+", "*", before) + "{task}" + after if inside else "{task}/*"
    return one_line(
        f"The tasks table matches {matched or 'none'} of the {count(len(tasks), 'task')}: "
        f'it has names such as "{theirs}", and the runs have "{ours}". '
        "Take the table's names from the paths with --layout, "
        f"as in --layout {shell_word(pattern)}, or rename the table's tasks."
    )


def gaps(survey: Survey, process: bool) -> Iterator[Gap]:
    asked: dict[ShownPart, RunPart] = {"changes": "change"}
    if process:
        asked["steps"] = "steps"
    if not any("change" in facts.parts for facts in survey.systems.values()):
        asked["a final answer"] = "answer"
    shown = _with_something_to_show(survey)
    for part, supplied in asked.items():
        lacking = sorted(name for name, facts in shown.items() if supplied not in facts.parts)
        if 0 < len(lacking) < len(shown):
            yield Gap(lacking, part)


def _with_something_to_show(survey: Survey) -> dict[str, SystemFacts]:
    return {name: facts for name, facts in survey.systems.items() if facts.parts - {"hunks", "hunk headings"}}


def about_sections(survey: Survey, steps_shown: bool, needs_steps: bool) -> Iterator[str]:
    for systems, part in gaps(survey, steps_shown):
        seen, cure = _WHEN_LACKING[part]
        yield (
            f"No run of {_names(systems)} has {part}, while other systems' runs do. "
            f"Reviewers see {seen}, which gives the system away. {cure}"
        )
    shown = _with_something_to_show(survey)
    if needs_steps and shown and not any("steps" in facts.parts for facts in shown.values()):
        yield "The rubric asks about the process, but no run has steps."
    bare = [name for name, facts in shown.items() if not facts.details]
    if 0 < len(bare) < len(shown):
        yield (
            f"No run of {_names(bare)} has the details that other runs show, which gives the system away. "
            "Review it in a study of its own."
        )


def about_fields(
    survey: Survey, tasks: Mapping[str, Task], fields: Collection[ShownField], process: bool
) -> Iterator[str]:
    if not fields:
        return
    of_tasks = {name for task in tasks.values() for name, _ in nested_fields(task.fields)}
    systems = list(survey.systems.values())
    known = {name for facts in systems for name in facts.field_runs}
    for name, stage in fields:
        option = f"--show {one_line(name)}"
        lacking = [system for system, facts in survey.systems.items() if name not in facts.field_runs]
        if stage == "process" and not process:
            yield f"{option}:process shows nothing: the rubric has no process criteria. Leave out :process."
        elif name in IDENTITY:
            yield f"{option} gives the system away."
        elif name == "task" or (name in of_tasks and name not in known):
            continue
        elif name not in known:
            near = one_line(did_you_mean(name, sorted(known | of_tasks)))
            yield f"{option}: no run {'or task ' * bool(of_tasks)}has that field. {near}".strip()
        elif lacking:
            yield f"{option} gives the system away: no run of {_names(lacking)} has that field."
        elif (
            name != IMAGES
            and len(systems) > 1
            and any(_has_own_values(name, facts, systems) for facts in systems)
        ):
            yield f"{option} gives the system away: one system's values occur in no other's runs."


def _has_own_values(name: str, facts: SystemFacts, systems: list[SystemFacts]) -> bool:
    values = facts.field_values[name]
    others = [other.field_values[name] for other in systems if other is not facts]
    recurring = len(values) * 2 <= facts.field_runs[name]
    return (
        recurring
        and all(len(v) <= FEW_VALUES for v in (values, *others))
        and all(map(values.isdisjoint, others))
    )


def _names(names: Iterable[str], most: int = 8) -> str:
    return one_line(listed(sorted(names), most))
