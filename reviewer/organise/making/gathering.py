"""Reading sources into the key, one run at a time, so that memory stays flat."""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reviewer.blinding.survey import Survey
from reviewer.key.identity import Intake, RunLabel
from reviewer.key.key import Key
from reviewer.key.originals import pack_run, unpack_run
from reviewer.model.errors import ReviewerError
from reviewer.model.run import Run, Task
from reviewer.model.text import listed, storable
from reviewer.organise.making.parallel import in_batches
from reviewer.organise.progress import Progress
from reviewer.readers.findings import Findings
from reviewer.readers.sources import ReadOptions, read_sources
from reviewer.readers.tasks import read_tasks


@dataclass(frozen=True)
class Sources:
    paths: Sequence[str]
    options: ReadOptions = field(default_factory=ReadOptions)
    tasks: Path | None = None


@dataclass(frozen=True)
class Gathered:
    labels: list[RunLabel]  # of the new runs
    briefs: dict[str, Task]
    survey: Survey  # of all the study's runs, old and new
    intake: Intake
    already_read: list[str]


def draw(key: Key, purpose: str) -> random.Random:
    """A generator of its own for each purpose, so that one draw never shifts another."""
    return random.Random(f"{key.get('seed')}/{key.batches}/{purpose}")


def survey_of(key: Key, run_ids: Sequence[str], progress: Progress) -> Survey:
    survey = Survey(with_fields=bool(key.get("show")))
    for done, run_id in enumerate(run_ids):
        progress("Surveying", done, len(run_ids))
        survey.observe(key.run(run_id))
    return survey


def gather(key: Key, sources: Sources, progress: Progress, sample: int | None = None) -> Gathered:
    """Put the runs in the key's open batch. One that the study already has is read once."""
    given = read_tasks(sources.tasks) if sources.tasks else {}
    known = key.systems_by_run()
    read_before = frozenset(name for intake in key.intakes() for name in intake.files)
    survey, findings, labels = survey_of(key, list(known), progress), Findings(), list[RunLabel]()
    options = replace(sources.options, known_files=read_before)
    found = read_sources(sources.paths, options, findings, lambda *done: progress("Reading", *done))

    for runs in in_batches(_new_runs(key, found, known, findings), Run.characters):
        key.put_runs(runs)
        labels += [RunLabel(run.id, run.task, run.system) for run in runs]
        if sample is None:
            for run in runs:
                survey.observe(run)

    read = len(labels)
    if sample is not None:
        systems = {label.system for label in labels}
        labels = _keep_sample(key, labels, sample)
        if lost := sorted(systems - {label.system for label in labels}):
            findings.notices[f"--sample drew no task that {listed(lost)} ran"] += 1
        survey = survey_of(key, [label.id for label in labels], progress)
    briefs = {storable(name): task for name, task in (findings.tasks | given).items()}
    intake = Intake(
        sources=list(sources.paths),
        files=findings.files,
        downloads=findings.downloads,
        unreadable=[f"{error.place}: {error.cause}" for error in findings.unreadable],
        passed_over=[f"{path}: {why}" for path, why in findings.passed_over],
        notices=dict(findings.notices),
        repeats=findings.repeats,
        outside_sample=read - len(labels),
    )
    return Gathered(sorted(labels), briefs, survey, intake, findings.already_read)


def _new_runs(key: Key, found: Iterable[Run], known: Collection[str], findings: Findings) -> Iterator[Run]:
    taken, last_attempts = set(known), dict[str, int]()
    for run in map(_storable_labels, found):
        if run.id in taken:
            if _is_repeat(key, run, known):
                findings.repeats += 1
                continue
            run = _next_attempt(run, taken, last_attempts)
        taken.add(run.id)
        yield run


def _storable_labels(run: Run) -> Run:
    if (run.id + run.task + run.system).isascii():
        return run
    return run._replace(id=storable(run.id), task=storable(run.task), system=storable(run.system))


def _is_repeat(key: Key, run: Run, known: Collection[str]) -> bool:
    """Whether a run whose id is taken is that very run again. Other content under its own id is refused."""
    if run.id in known:
        earlier = key.run(run.id)
        again = run._replace(
            format=earlier.format, source=earlier.source, source_sha256=earlier.source_sha256
        )
        if unpack_run(pack_run(again)) == earlier:
            return True
    if run.id != f"{run.system}/{run.task}/{run.attempt}":
        cure = "Give this run another id, or leave it out."
        raise ReviewerError(f'the study already has a run "{run.id}", with other content', cure, run.source)
    return False


def _next_attempt(run: Run, taken: set[str], last_attempts: dict[str, int]) -> Run:
    stem = f"{run.system}/{run.task}/"
    attempt = last_attempts.get(stem, 1) + 1
    while f"{stem}{attempt}" in taken:
        attempt += 1
    last_attempts[stem] = attempt
    return run._replace(id=f"{stem}{attempt}", attempt=str(attempt))


def _keep_sample(key: Key, labels: list[RunLabel], size: int) -> list[RunLabel]:
    tasks = sorted({label.task for label in labels})
    drawn = set(draw(key, "sample").sample(tasks, min(size, len(tasks))))
    key.drop_runs([label.id for label in labels if label.task not in drawn])
    return [label for label in labels if label.task in drawn]
