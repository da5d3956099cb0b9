"""opencode: `opencode export`, and what `opencode run --format json` prints."""

import json
from collections.abc import Iterable

from reviewer.model.run import Run
from reviewer.readers.format import SourceFile
from reviewer.readers.transcripts import records
from reviewer.readers.transcripts.transcript import Transcript
from reviewer.readers.transcripts.values import Object, at, number_at, object_at, objects_at, string_at, total

_BOOKKEEPING = ("step-start", "step-finish", "snapshot", "patch", "agent", "retry", "compaction", "file")


def _clock(transcript: Transcript, milliseconds: float | None) -> None:
    transcript.clock(milliseconds / 1000 if milliseconds else None)


def _cut_short(finish: str) -> str:
    return finish if finish in ("length", "content-filter") else ""


def _asked(parts: list[Object]) -> list[object]:
    """A command that starts a subagent has its prompt in a part of another kind."""
    said = (part for part in parts if part.get("type") in ("text", "subtask") and not part.get("ignored"))
    return [part.get("text") or part.get("prompt") for part in said]


def _add_part(transcript: Transcript, part: Object, source: SourceFile) -> None:
    kind = string_at(part, "type")
    if kind == "text":
        transcript.say(part.get("text"))
    elif kind == "reasoning":
        transcript.think(part.get("text"))
    elif kind == "subtask":
        transcript.call("task", part.get("prompt"))
    elif kind == "tool":
        state, call_id = object_at(part, "state"), string_at(part, "callID")
        transcript.call(string_at(part, "tool"), state.get("input"), call_id)
        failed = state.get("status") == "error" or bool(at(state, "metadata", "exit"))
        transcript.result(state.get("output") or state.get("error"), call_id, failed=failed)
    elif kind not in _BOOKKEEPING:
        records.notice_unknown(source, kind)


def _is_export(record: object) -> bool:
    messages = objects_at(record, "messages")[:3]
    return any({"info", "parts"} <= each.keys() for each in messages) or bool(at(record, "info", "projectID"))


def _read_export(record: object, source: SourceFile) -> Run:
    transcript, costs = Transcript("opencode"), []
    transcript.work_tree = string_at(record, "info", "directory")
    transcript.fields = {
        "session": at(record, "info", "id"),
        "harness_version": at(record, "info", "version"),
    }
    if at(record, "info", "parentID"):
        source.notice("the session of an opencode subagent is a run of its own")
    for message in objects_at(record, "messages"):
        info = object_at(message, "info")
        parts = [part for part in objects_at(message, "parts") if not part.get("synthetic")]
        for moment in ("created", "completed"):
            _clock(transcript, number_at(info, "time", moment))
        costs.append(number_at(info, "cost"))
        if info.get("role") == "user":
            transcript.user(_asked(parts))
        elif info.get("summary") is not True:  # a summary that stands in for earlier turns
            transcript.model = transcript.model or string_at(info, "modelID")
            transcript.work_tree = string_at(info, "path", "cwd") or transcript.work_tree
            for part in parts:
                _add_part(transcript, part, source)
            if info.get("structured") is not None:
                transcript.conclude(json.dumps(info["structured"], ensure_ascii=False))
            transcript.status = None
            transcript.ended(string_at(info, "error", "name") or _cut_short(string_at(info, "finish")))
    return transcript.run(cost_usd=total(costs))


def _is_stream(source: SourceFile) -> bool:
    return any(
        "sessionID" in line and ("part" in line or "error" in line) for line in records.sampled(source)
    )


def _session(line: Object) -> str:
    return string_at(line, "sessionID")


def _read_stream(stream: Iterable[Object], source: SourceFile) -> Run:
    transcript, costs = Transcript("opencode"), []
    for line in stream:
        transcript.fields.setdefault("session", _session(line))
        _clock(transcript, number_at(line, "timestamp"))
        if line.get("type") == "error":
            transcript.ended(string_at(line, "error", "name") or "error")
            continue
        part = object_at(line, "part") or {"type": line.get("type")}
        # The parts of a step that failed may still follow its error.
        if part.get("type") == "step-start":
            transcript.status = None
        transcript.ended(_cut_short(string_at(part, "reason")))
        costs.append(number_at(part, "cost"))
        _add_part(transcript, part, source)
    return transcript.run(cost_usd=total(costs))


OPENCODE = records.record_format("opencode", _is_export, _read_export)
OPENCODE_STREAM = records.stream_format("opencode-stream", _is_stream, _session, _read_stream)
