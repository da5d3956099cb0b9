"""opencode: `opencode export`, and what `opencode run --format json` prints."""

from collections.abc import Iterator

from reviewer.model.run import Run
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.transcripts import records
from reviewer.readers.transcripts.transcript import Transcript
from reviewer.readers.transcripts.values import Object, at, number_at, object_at, objects_at, string_at, total

_BOOKKEEPING = ("step-start", "step-finish", "snapshot", "patch", "agent", "retry", "compaction", "file")


def _clock(transcript: Transcript, milliseconds: float | None) -> None:
    transcript.clock(milliseconds / 1000 if milliseconds else None)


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
    for message in objects_at(record, "messages"):
        info = object_at(message, "info")
        parts = [part for part in objects_at(message, "parts") if not part.get("synthetic")]
        for moment in ("created", "completed"):
            _clock(transcript, number_at(info, "time", moment))
        costs.append(number_at(info, "cost"))
        if info.get("role") == "user":
            transcript.user([part for part in parts if part.get("type") == "text"])
        elif info.get("summary") is not True:  # a summary that stands in for earlier turns
            transcript.model = transcript.model or string_at(info, "modelID")
            transcript.work_tree = string_at(info, "path", "cwd") or transcript.work_tree
            for part in parts:
                _add_part(transcript, part, source)
            transcript.status = None
            transcript.ended(string_at(info, "error", "name"))
    return transcript.run(cost_usd=total(costs))


def _is_stream(source: SourceFile) -> bool:
    return any(
        "sessionID" in line and ("part" in line or "error" in line) for line in records.sampled(source)
    )


def _read_stream(source: SourceFile) -> Iterator[Run]:
    transcript, costs = Transcript("opencode"), []
    for line in records.events(source):
        transcript.fields.setdefault("session", line.get("sessionID"))
        _clock(transcript, number_at(line, "timestamp"))
        if line.get("type") == "error":
            transcript.ended(string_at(line, "error", "name") or "error")
        else:
            transcript.status = None
            costs.append(number_at(line, "part", "cost"))
            _add_part(transcript, object_at(line, "part") or {"type": line.get("type")}, source)
    yield transcript.run(cost_usd=total(costs))


OPENCODE = records.record_format("opencode", _is_export, _read_export)
OPENCODE_STREAM = Format("opencode-stream", _is_stream, _read_stream)
