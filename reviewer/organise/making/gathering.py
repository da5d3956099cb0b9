"""Reading sources into the key, one run at a time, so that memory stays flat."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from reviewer.blinding.fields import IMAGES, ShownField
from reviewer.blinding.survey import Survey
from reviewer.key.identity import Identity, Intake, RunLabel
from reviewer.key.key import Key
from reviewer.key.originals import pack_run, unpack_run
from reviewer.model.errors import ReviewerError
from reviewer.model.run import Run, Task
from reviewer.model.text import count, listed, storable
from reviewer.organise.making import selection
from reviewer.organise.making.joining import completed, match_fields
from reviewer.organise.making.setups import ReadRun, Setup, name_systems, pooled_setups, with_likely_setups
from reviewer.organise.parallel import in_batches
from reviewer.organise.progress import Progress
from reviewer.readers.discovery.run_ids import WRITTEN_AT
from reviewer.readers.findings import Findings
from reviewer.readers.sources import ReadOptions, SystemSetup, read_sources
from reviewer.readers.tasks import RunSelector, read_fields, read_tasks


@dataclass(frozen=True)
class Sources:
    """What to read, and which of its runs to keep."""

    paths: Sequence[str]
    options: ReadOptions = field(default_factory=ReadOptions)
    tasks: Sequence[Path] = ()
    fields: Sequence[Path] = ()
    systems: Sequence[str] = ()
    attempts: str | None = None  # "all", "first" or "last"
    sample: int | None = None
    drawn_before: frozenset[str] = frozenset()  # an earlier study's sample, which this one takes first
    only_tasks: bool = False  # keep just those of the task table

    @property
    def widens_by(self) -> str:
        """The option, if any, that can bring in more runs of a file that was read before."""
        options = {"--sample": self.sample, "--only-tasks": self.only_tasks, "--systems": self.systems}
        return next((option for option, value in options.items() if value), "")


@dataclass(frozen=True)
class Gathered:
    labels: list[RunLabel]  # of the new runs
    briefs: dict[str, Task]
    survey: Survey  # of the new runs
    intake: Intake
    already_read: list[str]
    new_fields: dict[str, dict[str, Any]]  # given to runs, old or new, by id


def draw(key: Key, purpose: str) -> random.Random:
    """A generator of its own for each purpose, so that one draw never shifts another."""
    return random.Random(f"{key.get('seed')}/{key.batches}/{purpose}")


def survey_of(key: Key, run_ids: Sequence[str], progress: Progress, survey: Survey | None = None) -> Survey:
    """Of these runs, added to `survey` if one is given."""
    survey = survey or Survey(with_fields=bool(key.get("show")))
    for done, run_id in enumerate(run_ids):
        progress("Surveying", done, len(run_ids))
        survey.observe(key.run(run_id))
    return survey


def gather(key: Key, sources: Sources, earlier: Sequence[RunLabel], progress: Progress) -> Gathered:
    """Put the runs in the key's open batch. One that the study already has is read once."""
    return _Gathering(key, sources, earlier, progress).gather()


class _Gathering:
    def __init__(self, key: Key, sources: Sources, earlier: Sequence[RunLabel], progress: Progress) -> None:
        self._key, self._sources, self._earlier, self._progress = key, sources, earlier, progress
        self._earlier_ids = {label.id for label in earlier}
        self._findings = Findings()
        self._runs: dict[str, ReadRun] = {}  # the new ones that are in the key, by id
        self._unread: dict[str, Counter[str]] = {}  # by run id
        self._last_attempts: dict[str, int] = {}
        self._left_out: dict[str, int] = {}
        self._counted_before = Counter[str]()
        # Surveying runs as they stream past saves unpacking them, but holds only if they then stay as read.
        is_selective = sources.widens_by or sources.attempts
        self._survey = None if is_selective else survey_of(key, (), progress)
        intakes = key.intakes()
        self._read_before = frozenset(name for intake in intakes for name in intake.files)
        self._known_systems = {
            (name, frozenset(setup.items())): system
            for each in intakes
            for name, setup, system in each.setups
        }

    def gather(self) -> Gathered:
        sources, findings = self._sources, self._findings
        # The small tables come first, so that a fault in one is found before a long read.
        given: dict[str, Task] = {}
        for path in sources.tasks:
            for name, task in read_tasks(path, sources.options.mapping, findings).items():
                given[name] = completed(given[name], task, keep_words=False) if name in given else task
        field_tables = {path: read_fields(path, sources.options.mapping, findings) for path in sources.fields}
        if sources.paths:
            self._read()
        briefs = {storable(name): task for name, task in (findings.tasks | given).items()}
        systems = self._split_systems()
        self._select(briefs)
        self._warn_of_pooling()
        fields = self._join_fields(field_tables)
        intake = Intake(
            sources=list(sources.paths),
            files=findings.files,
            downloads=findings.downloads,
            unreadable=[f"{error.place}: {error.cause}" for error in findings.unreadable],
            passed_over=[f"{path}: {why}" for path, why in findings.passed_over],
            notices=dict(findings.notices),
            repeats=findings.repeats,
            outside_sample=self._left_out.pop("--sample", 0),
            warnings=[_sentence(*warning) for warning in findings.warnings.items()],
            left_out=self._left_out,
            counted_before=dict(+self._counted_before),
            unread=dict(sum((self._unread[id] for id in self._unread.keys() & self._runs), Counter[str]())),
            setups=[(name, dict(sorted(setup)), system) for (name, setup), system in systems.items()],
        )
        return Gathered(
            sorted(RunLabel(run.id, run.task, run.system) for run in self._runs.values()),
            briefs,
            self._survey or survey_of(self._key, list(self._runs), self._progress),
            intake,
            [] if self._runs and sources.widens_by else findings.already_read,
            fields,
        )

    def _read(self) -> None:
        sources = self._sources
        options = replace(
            sources.options,
            images=any(ShownField.parse(name).name == IMAGES for name in self._key.get("show")),
            side_tables=[*sources.tasks, *sources.fields],
            known_files=self._read_before,
            known_systems=self._known_systems,
            reread=bool(sources.widens_by),
        )
        found = read_sources(
            sources.paths, options, self._findings, lambda *at: self._progress("Reading", *at)
        )
        for batch in in_batches(self._new_runs(found), _size):
            runs = {run.id: run for run in batch}
            retried = [run_id for run_id in runs if run_id in self._runs]
            if replaced := len(retried) + len(batch) - len(runs):
                self._findings.notices["a run that a retry wrote again was read from the later log"] += (
                    replaced
                )
                self._drop(retried)
            self._store(list(runs.values()))

    def _new_runs(self, found: Iterable[Run]) -> Iterator[Run]:
        """Without those that the study has, and under ids that it does not."""
        taken = set(self._earlier_ids)
        tasks, attempted = {each.task for each in self._earlier}, {each[1:] for each in self._earlier}
        for run in map(_storable_labels, found):
            # Of a file that was read before, only other tasks are wanted now, or else other systems.
            is_reread = self._findings.already_read[-1:] == [run.source]
            if is_reread and (
                run.task in tasks if self._sources.sample else (run.task, run.system) in attempted
            ):
                continue
            is_numbered = run.id == f"{run.system}/{run.task}/{run.attempt}"
            if run.id in self._earlier_ids and _is_same(run, self._key.original(run.id)):
                self._findings.repeats += 1
                continue
            if run.id in self._earlier_ids and not (is_numbered or WRITTEN_AT in run.fields):
                cause = f'the study already has a run "{run.id}", with other content'
                raise ReviewerError(cause, "Give this run another id, or leave it out.", run.source)
            if run.id in (taken if is_numbered else self._earlier_ids):
                run = self._as_next_attempt(run, taken, after=1)
            taken.add(run.id)
            yield run

    def _as_next_attempt(self, run: Run, taken: set[str], after: int) -> Run:
        stem = f"{run.system}/{run.task}/"
        attempt = self._last_attempts.get(stem, after) + 1
        while f"{stem}{attempt}" in taken:
            attempt += 1
        self._last_attempts[stem] = attempt
        return run._replace(id=f"{stem}{attempt}", attempt=str(attempt))

    def _store(self, runs: Sequence[Run]) -> None:
        self._key.put_runs(runs)
        for run in runs:
            setup = _shared_setup(*run.setup.items())
            self._runs[run.id] = ReadRun(
                run.id, run.task, run.system, run.attempt, setup, run.status == "ok", run.format, run.source
            )
            if run.unread:
                self._unread[run.id] = Counter(run.unread)
            if self._survey:
                self._survey.observe(run)

    def _drop(self, run_ids: Sequence[str]) -> None:
        self._key.drop_runs(run_ids)
        self._survey = None
        for run_id in run_ids:
            del self._runs[run_id]
            self._unread.pop(run_id, None)

    def _split_systems(self) -> dict[SystemSetup, str]:
        """File each run under a system of its own set-up. Gives the systems of set-ups not met before."""
        known = self._known_systems
        settled = {(system, setup) for (_, setup), system in known.items()}
        unnamed = [run for run in self._runs.values() if run.system not in self._findings.named_systems]
        runs = [run for run in with_likely_setups(unnamed) if (run.system, run.setup) not in settled]
        tasks_run: dict[SystemSetup, set[str]] = defaultdict(set)
        for run in runs:
            tasks_run[run.system, run.setup].add(run.task)
        new, names = set(tasks_run), {name for name, _ in tasks_run}
        if rivals := {system: name for (name, _), system in known.items() if name in names}:
            for each in self._key.identities().values():
                if (rivals.get(each.system), setup := frozenset(each.setup.items())) in known:
                    tasks_run[rivals[each.system], setup].add(each.task)
        systems = {each: system for each, system in name_systems(tasks_run, known).items() if each in new}
        moved = [run for run in runs if systems[run.system, run.setup] != run.system]
        for name in sorted({run.system for run in moved}):
            self._findings.notices[
                f"{name} ran the same tasks under different set-ups, so each is a system of its own; "
                "to pool them, or to name them yourself, give SYSTEM=PATH"
            ] += 1
        if moved:
            self._refile({run.id: systems[run.system, run.setup] for run in moved})
        return systems

    def _refile(self, systems: dict[str, str]) -> None:
        """Put runs, by id, under other systems."""
        taken, verdicts = self._earlier_ids | self._runs.keys(), self._findings.verdicts
        for batch in in_batches(map(self._key.original, systems), _size):
            self._drop([run.id for run in batch])
            refiled = []
            for run in batch:
                moved = run._replace(system=systems[run.id])
                if run.id == f"{run.system}/{run.task}/{run.attempt}":
                    moved = self._as_next_attempt(moved, taken, after=0)
                if run.id in verdicts:
                    verdicts[moved.id] = verdicts.pop(run.id)
                refiled.append(moved)
            self._store(refiled)

    def _select(self, listed_tasks: Collection[str]) -> None:
        sources, earlier = self._sources, self._earlier
        runs = list(self._runs.values())
        if sources.only_tasks and runs:
            runs = self._keep("--only-tasks", selection.of_tasks(runs, listed_tasks))
        elif sources.tasks and (unlisted := {run.task for run in runs}.difference(listed_tasks)):
            notice = f"the task table lacks {count(len(unlisted), 'task')}; --only-tasks leaves those out"
            self._findings.notices[notice] += 1
        if sources.systems:
            in_study = {label.system for label in earlier}
            runs = self._keep("--systems", selection.of_systems(runs, sources.systems, in_study))
        if sources.attempts in ("first", "last"):
            attempted = {(label.system, label.task) for label in earlier}
            runs = self._keep("--attempts", selection.one_attempt(runs, sources.attempts, attempted))
        if sources.sample:
            tasks = {label.task for label in earlier}
            systems = {run.system for run in runs}
            runs = self._keep(
                "--sample",
                selection.draw_sample(
                    runs, sources.sample, draw(self._key, "sample"), tasks, sources.drawn_before
                ),
            )
            if lost := sorted(systems - {run.system for run in runs}):
                self._findings.notices[f"--sample drew no task that {listed(lost)} ran"] += 1
            if (drawn := len({run.task for run in runs} - tasks)) < sources.sample:
                self._findings.notices[f"--sample found only {count(drawn, 'new task')} to draw"] += 1
        self._counted_before[sources.widens_by] += self._count_reread(self._runs)
        if sources.attempts is None:
            self._findings.warnings.update(selection.about_repeated_predictions(runs))

    def _keep(self, option: str, runs: list[ReadRun]) -> list[ReadRun]:
        if others := list(self._runs.keys() - {run.id for run in runs}):
            self._left_out[option] = len(others)
            self._counted_before[option] += self._count_reread(others)
            self._drop(others)
        return runs

    def _count_reread(self, run_ids: Iterable[str]) -> int:
        reread = set(self._findings.already_read)
        return sum(self._runs[run_id].source in reread for run_id in run_ids) if reread else 0

    def _warn_of_pooling(self) -> None:
        new = {(run.system, run.setup) for run in self._runs.values() if run.is_ok}
        old = {(system, setup) for (_, setup), system in self._known_systems.items()}
        named = self._findings.named_systems
        if pooled := pooled_setups(each for each in new if each[0] in named):
            self._findings.notices[f"as you named them, these hold several set-ups: {listed(pooled, 5)}"] += 1
        grown = {system for system, _ in new - old} - named
        if pooled := pooled_setups(each for each in new | old if each[0] in grown):
            self._findings.warnings[
                f"Runs with different set-ups were pooled, as those share no task: {listed(pooled, 5)}. "
                "If they are different systems, name them with SYSTEM=PATH or --layout."
            ] += 1

    def _join_fields(
        self, tables: dict[Path, dict[RunSelector, dict[str, Any]]]
    ) -> dict[str, dict[str, Any]]:
        fields = {
            run_id: dict(verdict)
            for run_id, verdict in self._findings.verdicts.items()
            if run_id in self._runs or run_id in self._earlier_ids
        }
        for path, rows in tables.items():
            runs: list[Identity | ReadRun] = [*self._key.identities().values(), *self._runs.values()]
            selectors = ((run.id, run.system, run.task, run.attempt) for run in runs)
            for run_id, matched in match_fields(
                rows, selectors, path, self._findings, bool(self._left_out)
            ).items():
                fields[run_id] = fields.get(run_id, {}) | matched
        for run_id in fields.keys() & self._earlier_ids:
            held = self._key.run(run_id).fields
            if all(held.get(name) == value for name, value in fields[run_id].items()):
                del fields[run_id]
        if fields:
            self._key.put_fields(dict(sorted(fields.items())))
            self._survey = None
        return fields


@lru_cache(maxsize=1024)
def _shared_setup(*settings: tuple[str, str]) -> Setup:
    """One object for all the runs that have it."""
    return frozenset(settings)


def _size(run: Run) -> int:
    images = (*run.images, *run.prompt_images, *(image for step in run.steps for image in step.images))
    return run.characters() + sum(map(len, images))


def _sentence(warning: str, times: int) -> str:
    text = warning[0].upper() + warning[1:] if warning.startswith("a ") else warning
    return f"{text.rstrip('.')}{f' ({times:,}×)' if times > 1 else ''}."


def _storable_labels(run: Run) -> Run:
    if (run.id + run.task + run.system).isascii():
        return run
    return run._replace(id=storable(run.id), task=storable(run.task), system=storable(run.system))


def _is_same(run: Run, stored: Run) -> bool:
    """Whichever file it came in, and whenever that was written."""
    written = {WRITTEN_AT: stored.fields[WRITTEN_AT]} if WRITTEN_AT in stored.fields else {}
    again = run._replace(
        format=stored.format,
        source=stored.source,
        source_sha256=stored.source_sha256,
        fields={**run.fields, **written},
        setup=run.setup if stored.setup else {},  # format 1 kept none
    )
    return unpack_run(pack_run(again)) == stored
