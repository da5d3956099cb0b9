"""Which of the runs that were read go into the study: by task, system, attempt, or at random."""

import random
from collections import Counter
from collections.abc import Collection, Sequence

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.text import count, listed, natural_order
from reviewer.organise.making.setups import ReadRun
from reviewer.readers.records.swe_bench import PREDICTIONS


def of_systems(runs: Sequence[ReadRun], wanted: Sequence[str], in_study: Collection[str]) -> list[ReadRun]:
    """A name without its set-up, as in `wren` for `wren (effort=high)`, stands for all of them."""
    found = {run.system for run in runs}.union(in_study)
    kept = set()
    for name in wanted:
        matches = {s for s in found if name.casefold() in (s.casefold(), s.casefold().partition(" (")[0])}
        if not matches:
            cure = f"{did_you_mean(name, found)}The systems are {listed(sorted(found), 20)}."
            raise ReviewerError(f'there is no system "{name}"', cure, "--systems")
        kept |= matches
    return [run for run in runs if run.system in kept]


def of_tasks(runs: Sequence[ReadRun], wanted: Collection[str]) -> list[ReadRun]:
    if not wanted:
        raise ReviewerError("there is no task table", "Give one with --tasks FILE.", "--only-tasks")
    if kept := [run for run in runs if run.task in wanted]:
        return kept
    cause = f'no run is of a task in the table: it has "{min(wanted)}", and the runs have "{runs[0].task}"'
    raise ReviewerError(cause, "Name them alike, with --layout or --map task=COLUMN.", "--only-tasks")


def one_attempt(runs: Sequence[ReadRun], which: str, in_study: Collection[tuple[str, str]]) -> list[ReadRun]:
    """The "first" or "last" of each system at each task. `in_study` has systems and tasks already there."""
    in_order = sorted(runs, key=lambda run: natural_order(run.attempt))
    if which == "first":
        in_order = [run for run in reversed(in_order) if (run.system, run.task) not in in_study]
    return list({(run.system, run.task): run for run in in_order}.values())


def draw_sample(
    runs: Sequence[ReadRun], size: int, rng: random.Random, in_study: Collection[str], first: Collection[str]
) -> list[ReadRun]:
    """The runs of `size` tasks that the study lacks, and of those that it has.

    Tasks in `first` are drawn before any others."""
    tasks = sorted({run.task for run in runs}.difference(in_study))
    drawn: set[str] = set()
    for pool in ([task for task in tasks if task in first], [task for task in tasks if task not in first]):
        drawn.update(rng.sample(pool, min(size - len(drawn), len(pool))))
    return [run for run in runs if run.task in drawn or run.task in in_study]


def about_repeated_predictions(runs: Sequence[ReadRun]) -> list[str]:
    predictions = Counter(
        (run.source, run.system, run.task) for run in runs if run.format == PREDICTIONS.name
    )
    repeated = [source for (source, _, _), times in predictions.items() if times > 1]
    if not repeated:
        return []
    return [
        f"{listed(dict.fromkeys(repeated), 3)} repeats {count(len(repeated), 'instance')}. SWE-bench grades "
        "only an instance's last prediction, while here each is an attempt. To do as it does, give "
        "--attempts last; to keep them all without this warning, --attempts all."
    ]
