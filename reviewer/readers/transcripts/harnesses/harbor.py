"""Harbor's trial folders: `result.json`, and under `agent/` a trajectory or the harness's own log."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reviewer.model.errors import ReviewerError
from reviewer.model.run import Run
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.transcripts import records
from reviewer.readers.transcripts.harnesses.atif import add_trajectory, is_trajectory
from reviewer.readers.transcripts.transcript import Transcript, status_named
from reviewer.readers.transcripts.values import at, moment, number_at, string_at, total

_OWN_FILES = ("config.json", "lock.json", "trial.log", "job.log", "exception.txt")
_OWN_FOLDERS = ("agent/**/*", "user-agent/**/*", "verifier/**/*", "artifacts/**/*", "steps/**/*")
_DIFFS = ("agent/*.patch", "agent/*.diff", "artifacts/**/*.patch", "artifacts/**/*.diff")


def _is_trial(result: object) -> bool:
    return bool(at(result, "task_name") and at(result, "trial_name"))


def _recognises(source: SourceFile) -> bool:
    result = records.document(source)
    return (
        len(source.sample) == 1
        and isinstance(source.sample[0], dict)
        and (_is_trial(result) or "n_total_trials" in result)
    )


def _claim(source: SourceFile) -> None:
    records.claim_beside(source, *_OWN_FILES, *(_OWN_FOLDERS if _is_trial(records.document(source)) else ()))


def _beside(source: SourceFile, *patterns: str) -> Iterator[SourceFile]:
    for pattern in patterns:
        yield from records.neighbours(source, records.files_under(source.path.parent, pattern))


def _agent_run(source: SourceFile, logs: Sequence[Format]) -> Run:
    transcript, costs = Transcript(), []
    for file in _beside(source, "agent/trajectory.json*", "steps/*/agent/trajectory.json*"):
        if is_trajectory(trajectory := records.document(file)):
            costs.append(add_trajectory(transcript, trajectory, file))
    if costs:
        return transcript.run(cost_usd=total(costs))
    for file in _beside(source, "agent/*"):
        for log in logs:
            if log.recognises(file) and isinstance(run := next(log.read(file), None), Run):
                return run
    source.notice("a Harbor trial has no transcript that could be read")
    return transcript.run()


def _read(source: SourceFile, logs: Sequence[Format]) -> Iterator[Run | ReviewerError]:
    result = records.document(source)
    if not _is_trial(result):  # the summary of a job
        return
    run = _agent_run(source, logs)
    exception = string_at(result, "exception_info", "exception_type")
    # The verifier runs after the agent, so its failure says nothing of how the run ended.
    agent_failed = exception and not exception.startswith(("Verifier", "Reward"))
    start, end = (moment(at(result, "agent_execution", key)) for key in ("started_at", "finished_at"))
    status = run.status
    if agent_failed:
        status = status_named(exception)
    elif status == "incomplete" and end and (run.steps or run.output):
        status = "ok"
    fields = {
        "trial": string_at(result, "trial_name"),
        "ending": exception,
        "reward": number_at(result, "verifier_result", "rewards", "reward"),
    }
    diff = next(_beside(source, *_DIFFS), None)
    cost_usd = number_at(result, "agent_result", "cost_usd")
    yield replace(
        run,
        task=string_at(result, "task_name"),
        harness=string_at(result, "agent_info", "name") or run.harness,
        model=string_at(result, "agent_info", "model_info", "name") or run.model,
        status=status,
        diff=run.diff or (diff.text() if diff else ""),
        cost_usd=run.cost_usd if cost_usd is None else cost_usd,
        seconds=round(end - start, 3) if start and end and end >= start else run.seconds,
        fields={**run.fields, **{name: value for name, value in fields.items() if value not in ("", None)}},
    )


def harbor_trial(logs: Sequence[Format]) -> Format:
    """`logs` are the formats to try on a trial that has no trajectory."""
    return Format("harbor-trial", _recognises, lambda source: _read(source, logs), _claim)
