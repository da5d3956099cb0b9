"""Harbor's trial folders: `result.json`, and under `agent/` a trajectory or the harness's own log."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path, PurePath

from reviewer.model.errors import ReviewerError
from reviewer.model.run import Run
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.transcripts import records
from reviewer.readers.transcripts.harnesses.atif import add_trajectory, is_trajectory
from reviewer.readers.transcripts.transcript import Transcript, status_named
from reviewer.readers.transcripts.values import Object, at, moment, number_at, objects_at, string_at, total

_OWN_FILES = ("config.json", "lock.json", "trial.log", "job.log", "exception.txt")
_OWN_FOLDERS = ("agent/**/*", "user-agent/**/*", "verifier/**/*", "artifacts/**/*", "steps/**/*")
_DIFFS = ("agent/*.patch", "agent/*.diff", "artifacts/**/*.patch", "artifacts/**/*.diff")
# The verifier runs after the agent, so its failure says nothing of how the run ended.
_VERIFIER_FAULTS = ("Verifier", "Reward", "AddTestsDir", "DownloadVerifierDir")


def _trial(source: SourceFile) -> Object:
    """Its result. A trial that was killed has none, and its configuration stands in."""
    record = records.document(source)
    if not record.get("trial_name"):
        return {}
    if record.get("task_name"):
        return record
    task = string_at(record, "task", "name") or PurePath(string_at(record, "task", "path")).name
    if not (task and "trials_dir" in record):
        return {}
    model = string_at(record, "agent", "model_name").split("/", 1)[-1]
    agent = {"name": at(record, "agent", "name"), "model_info": {"name": model}}
    return {"task_name": task, "trial_name": record["trial_name"], "agent_info": agent, "config": record}


def _recognises(source: SourceFile) -> bool:
    return (
        len(source.sample) == 1
        and isinstance(source.sample[0], dict)
        and (bool(_trial(source)) or "n_total_trials" in source.sample[0])
    )


def _claim(source: SourceFile) -> None:
    records.claim_beside(source, *_OWN_FILES, *(_OWN_FOLDERS if _trial(source) else ()))


def _folders(source: SourceFile, result: Object) -> list[Path]:
    """Where the agent's files are: the trial's folder, then one for each step, in the order taken."""
    taken = {
        string_at(step, "step_name"): place for place, step in enumerate(objects_at(result, "step_results"))
    }
    steps = records.files_under(source.path.parent, "steps/*")
    return [source.path.parent, *sorted(steps, key=lambda path: taken.get(path.name, len(taken)))]


def _within(source: SourceFile, folders: Iterable[Path], *patterns: str) -> Iterator[SourceFile]:
    for folder, pattern in product(folders, patterns):
        yield from records.neighbours(source, records.files_under(folder, pattern))


def _agent_run(source: SourceFile, result: Object, logs: Sequence[Format]) -> Run:
    transcript, folders = Transcript(), _folders(source, result)
    files = _within(source, folders, "agent/trajectory.json*")
    trajectories = [file for file in files if is_trajectory(records.document(file))]
    if at(result, "config", "agent", "resume_trajectory"):  # each step's then holds those before it
        del trajectories[:-1]
    if costs := [add_trajectory(transcript, records.document(file), file) for file in trajectories]:
        return transcript.run(cost_usd=total(costs))
    for file in _within(source, reversed(folders), "agent/*"):
        for log in logs:
            if log.recognises(file) and isinstance(run := next(log.read(file), None), Run):
                if len(folders) > 2:
                    source.notice("a Harbor trial of several steps has no trajectory, so only one is shown")
                return run
    source.notice("a Harbor trial has no transcript that could be read")
    return transcript.run()


def _seconds(phase: Object) -> float | None:
    start, end = (moment(at(phase, "agent_execution", key)) for key in ("started_at", "finished_at"))
    return round(end - start, 3) if start and end and end >= start else None


def _read(source: SourceFile, logs: Sequence[Format]) -> Iterator[Run | ReviewerError]:
    if not (result := _trial(source)):  # the summary of a job
        return
    run = _agent_run(source, result, logs)
    # A trial of several steps records its exceptions, costs and times with each of them.
    phases = [result, *objects_at(result, "step_results")]
    exceptions = [name for phase in phases if (name := string_at(phase, "exception_info", "exception_type"))]
    faults = [name for name in exceptions if not name.startswith(_VERIFIER_FAULTS)]
    seconds = total([_seconds(phase) for phase in phases])
    cost_usd = total([number_at(phase, "agent_result", "cost_usd") for phase in phases])
    status = run.status
    if faults:
        status = status_named(faults[0])
    elif status == "incomplete" and seconds is not None and (run.steps or run.output):
        status = "ok"
    fields = {
        "trial": string_at(result, "trial_name"),
        "ending": next(iter(faults or exceptions), ""),
        "reward": number_at(result, "verifier_result", "rewards", "reward"),
    }
    diff = next(_within(source, reversed(_folders(source, result)), *_DIFFS), None)
    yield run._replace(
        task=string_at(result, "task_name"),
        harness=string_at(result, "agent_info", "name") or run.harness,
        model=string_at(result, "agent_info", "model_info", "name") or run.model,
        status=status,
        diff=run.diff or (diff.text() if diff else ""),
        cost_usd=run.cost_usd if cost_usd is None else cost_usd,
        seconds=run.seconds if seconds is None else seconds,
        fields={**run.fields, **{name: value for name, value in fields.items() if value not in ("", None)}},
    )


def harbor_trial(logs: Sequence[Format]) -> Format:
    """`logs` are the formats to try on a trial that has no trajectory."""
    return Format("harbor-trial", _recognises, lambda source: _read(source, logs), _claim)
