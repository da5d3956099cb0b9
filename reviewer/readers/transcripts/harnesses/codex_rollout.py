"""Codex's session files. `response_item` lines hold the conversation, and `event_msg` lines repeat it."""

from collections.abc import Iterator

from reviewer.model.run import Run, Status
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.transcripts import records
from reviewer.readers.transcripts.harnesses.responses import add_item
from reviewer.readers.transcripts.transcript import Transcript
from reviewer.readers.transcripts.values import Object, at, object_at, string_at

_BOOKKEEPING = ("session_meta", "compacted", "world_state", "inter_agent_communication_metadata")
_STATUS_AFTER: dict[str, Status] = {
    "task_started": "incomplete",
    "turn_started": "incomplete",
    "turn_aborted": "incomplete",
    "task_complete": "ok",
    "turn_complete": "ok",
}


def _is_early(lines: list[Object]) -> bool:
    """The first versions wrote a header and then bare items."""
    return (
        bool(lines)
        and {"id", "timestamp", "instructions"} <= lines[0].keys()
        and any("record_type" in line for line in lines)
    )


def _recognises(source: SourceFile) -> bool:
    lines = records.sampled(source)
    return _is_early(lines) or any(
        line.get("type") in ("session_meta", "response_item", "turn_context") and "payload" in line
        for line in lines
    )


def _read(source: SourceFile) -> Iterator[Run]:
    transcript = Transcript("codex")
    header = object_at(records.document(source), "payload")
    transcript.work_tree = string_at(header, "cwd")
    transcript.fields = {"session": header.get("id"), "harness_version": header.get("cli_version")}
    if at(header, "source", "subagent"):
        source.notice("the session of a Codex subagent is a run of its own")
    is_early = _is_early(records.sampled(source))
    for line in records.events(source):
        kind, payload = string_at(line, "type"), object_at(line, "payload")
        transcript.clock(line.get("timestamp"))
        if is_early:
            if kind:
                add_item(transcript, line, source)
        elif kind == "response_item":
            add_item(transcript, payload, source)
        elif kind == "inter_agent_communication":
            transcript.say(string_at(payload, "content"), aside=True)
        elif kind == "turn_context":
            transcript.model = transcript.model or string_at(payload, "model")
        elif kind == "event_msg":
            if status := _STATUS_AFTER.get(string_at(payload, "type")):
                transcript.status = "error" if payload.get("error") else status
        elif kind not in _BOOKKEEPING:
            records.notice_unknown(source, kind)
    yield transcript.run()


CODEX_ROLLOUT = Format("codex-rollout", _recognises, _read)
