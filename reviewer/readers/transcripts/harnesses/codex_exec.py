"""What `codex exec --json` prints. It holds no prompt, no model and no text of an edit."""

from collections.abc import Iterable

from reviewer.model.run import Run, Status, Step
from reviewer.readers.format import SourceFile
from reviewer.readers.transcripts import records
from reviewer.readers.transcripts.steps import edits, shell
from reviewer.readers.transcripts.transcript import Transcript
from reviewer.readers.transcripts.values import Object, at, first_string, object_at, objects_at, string_at

_STATUS_AFTER: dict[str, Status] = {
    "turn.started": "incomplete",
    "turn.completed": "ok",
    "turn.failed": "error",
    "error": "error",
}
_ITEM_EVENTS = ("item.started", "item.updated", "item.completed")


def _opened(event: Object) -> str:
    return string_at(event, "thread_id") if event.get("type") == "thread.started" else ""


def _recognises(source: SourceFile) -> bool:
    return any(
        _opened(event) or (event.get("type") in _ITEM_EVENTS and "item" in event)
        for event in records.sampled(source)
    )


def _change(change: Object) -> Step:
    path, kind = string_at(change, "path"), change.get("kind")
    return edits.deletion(path) if kind == "delete" else Step("write" if kind == "add" else "edit", path)


def _add(transcript: Transcript, item: Object, call_id: str, source: SourceFile) -> None:
    kind = first_string(item, "type", "item_type")
    failed = item.get("status") in ("failed", "declined")
    if kind in ("agent_message", "assistant_message", "plan"):
        transcript.say(item.get("text"))
    elif kind == "reasoning":
        transcript.think(item.get("text"))
    elif kind == "command_execution":
        transcript.call("shell", {"command": shell.without_shell(string_at(item, "command"))}, call_id)
        failed = failed or bool(item.get("exit_code"))
        transcript.result(item.get("aggregated_output"), call_id, failed=failed, bare=True)
    elif kind == "file_change":
        transcript.did(list(map(_change, objects_at(item, "changes"))), "apply_patch", call_id)
        transcript.result("", call_id, failed=failed)
    elif kind in ("mcp_tool_call", "collab_tool_call"):
        transcript.call(string_at(item, "tool"), item.get("arguments") or item.get("prompt"), call_id)
        reports = [at(state, "message") for state in object_at(item, "agents_states").values()]
        transcript.result(
            [at(item, "result", "content"), at(item, "error", "message"), reports], call_id, failed=failed
        )
    elif kind == "web_search":
        transcript.call(kind, {"query": item.get("query") or at(item, "action", "url")})
    elif kind == "todo_list":
        transcript.call("update_plan", {"items": item.get("items")})
    elif kind != "error":  # only a warning
        records.notice_unknown(source, kind)


def _read(stream: Iterable[Object], source: SourceFile) -> Run:
    transcript = Transcript("codex")
    transcript.status = "incomplete"
    # An item keeps the place at which it started and its last state. Ids begin again in each turn.
    items: dict[str, Object] = {}
    turn = 0
    for number, event in enumerate(stream):
        kind = string_at(event, "type")
        if kind in _ITEM_EVENTS:
            items[f"{turn}/{string_at(event, 'item', 'id') or number}"] = object_at(event, "item")
        elif kind in _STATUS_AFTER:
            transcript.status = _STATUS_AFTER[kind]
            turn += kind == "turn.started"
        elif kind == "thread.started":
            transcript.fields["session"] = _opened(event)
        elif not kind.endswith(".delta"):
            records.notice_unknown(source, kind)
    for call_id, item in items.items():
        _add(transcript, item, call_id, source)
    return transcript.run()


CODEX_EXEC = records.stream_format("codex-exec", _recognises, _opened, _read)
