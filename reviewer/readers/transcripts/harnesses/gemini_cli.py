"""Gemini CLI: its saved sessions, as one document or as lines, and `--output-format stream-json`."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from reviewer.model.run import Run
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.transcripts import records
from reviewer.readers.transcripts.transcript import Transcript
from reviewer.readers.transcripts.values import Object, at, number_at, object_at, objects_at, string_at


def _is_session(source: SourceFile) -> bool:
    return {"sessionId", "projectHash"} <= records.document(source).keys()


def _messages(source: SourceFile) -> list[Object]:
    """A line replaces an earlier one of the same id. Turns that were rewound stay: the agent took them."""
    by_id: dict[str | int, Object] = {}
    for line in records.events(source):
        listed = objects_at(line, "messages") or objects_at(line, "$set", "messages")
        for message in [line] if "type" in line else listed:
            by_id[string_at(message, "id") or len(by_id)] = message
    return list(by_id.values())


def _add_call(transcript: Transcript, call: Object) -> None:
    call_id = string_at(call, "id")
    transcript.call(string_at(call, "name"), call.get("args"), call_id)
    parts = call.get("result")
    printed = []
    for part in parts if isinstance(parts, list) else [parts]:
        response = object_at(part, "functionResponse", "response")
        printed.append([response.get("output"), response.get("error")] if response else part)
    transcript.result(printed, call_id, failed=call.get("status") in ("error", "cancelled"))


def _read_session(source: SourceFile) -> Iterator[Run]:
    transcript, header = Transcript("gemini-cli"), records.document(source)
    transcript.fields["session"] = header.get("sessionId")
    if header.get("kind") == "subagent":
        source.notice("the session of a Gemini CLI subagent is a run of its own")
    for message in _messages(source):
        kind, content = string_at(message, "type"), message.get("content")
        transcript.clock(message.get("timestamp"))
        if isinstance(content, list):
            # Calls, results and thoughts are repeated among the parts.
            repeats = ("functionCall", "functionResponse", "thought")
            content = [part for part in content if not any(at(part, key) for key in repeats)]
        if kind == "user":
            transcript.user(content)
        elif kind == "gemini":
            transcript.model, transcript.status = transcript.model or string_at(message, "model"), None
            for thought in objects_at(message, "thoughts"):
                transcript.think([thought.get("subject"), thought.get("description")])
            transcript.say(content)
            for call in objects_at(message, "toolCalls"):
                _add_call(transcript, call)
        elif kind == "error":
            transcript.status = "error"
        elif kind not in ("info", "warning"):
            records.notice_unknown(source, kind)
    yield transcript.run()


def _is_stream(source: SourceFile) -> bool:
    return any(
        line.get("type") == "init" and {"session_id", "model"} <= line.keys()
        for line in records.sampled(source)
    )


def _opened(line: Object) -> str:
    return string_at(line, "session_id") if line.get("type") == "init" else ""


def _read_stream(stream: Iterable[Object], source: SourceFile) -> Run:
    transcript, seconds = Transcript("gemini-cli"), None
    transcript.status = "incomplete"
    for is_speech, lines in groupby(stream, lambda line: line.get("role") == "assistant"):
        if is_speech:
            transcript.say("".join(string_at(line, "content") for line in lines))
            continue
        for line in lines:
            kind, call_id = string_at(line, "type"), string_at(line, "tool_id")
            if kind == "init":
                transcript.model, transcript.fields["session"] = string_at(line, "model"), _opened(line)
            elif kind == "message":
                transcript.user(line.get("content"))
            elif kind == "tool_use":
                transcript.call(string_at(line, "tool_name"), line.get("parameters"), call_id)
            elif kind == "tool_result":
                printed = line.get("output") or at(line, "error", "message")
                transcript.result(printed, call_id, failed=line.get("status") == "error")
            elif kind == "result":
                transcript.ended(string_at(line, "error", "type") or string_at(line, "status"))
                milliseconds = number_at(line, "stats", "duration_ms")
                seconds = milliseconds and milliseconds / 1000
            elif kind != "error":  # only a warning
                records.notice_unknown(source, kind)
    return transcript.run(seconds=seconds)


GEMINI_CLI = Format("gemini-cli", _is_session, _read_session)
GEMINI_CLI_STREAM = records.stream_format("gemini-cli-stream", _is_stream, _opened, _read_stream)
