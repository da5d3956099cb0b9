"""OpenHands' shapes: a list of events, an evaluation's output, and two kinds of folder."""

from collections.abc import Iterator

from reviewer.model.run import Run
from reviewer.readers.files.names import natural_order
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.transcripts import records
from reviewer.readers.transcripts.harnesses.openhands_events import Conversation, is_event
from reviewer.readers.transcripts.steps.prompts import task_in
from reviewer.readers.transcripts.values import (
    Object,
    at,
    first_string,
    number_at,
    object_at,
    objects_at,
    string_at,
)

_NUMBERED = "[0-9]*.json"


def _is_event_list(source: SourceFile) -> bool:
    return any(map(is_event, records.sampled(source)[:5]))


def _read_event_list(source: SourceFile) -> Iterator[Run]:
    conversation = Conversation(source)
    for event in records.events(source):
        conversation.add(event)
    yield conversation.transcript.run(cost_usd=conversation.cost_usd)


def _is_output(record: object) -> bool:
    keys = object_at(record).keys()
    return "history" in keys and ("test_result" in keys or {"git_patch", "instruction"} <= keys)


def _history(record: object) -> Iterator[Object]:
    """Early versions pair each action with its observation."""
    history = at(record, "history")
    for entry in history if isinstance(history, list) else []:
        yield from objects_at(entry if isinstance(entry, list) else [entry])


def _issue(record: object) -> str:
    owner, repository, number = (string_at(record, "issue", key) for key in ("owner", "repo", "number"))
    return f"{owner}__{repository}-{number}" if number else ""


def _read_output(record: object, source: SourceFile) -> Run:
    conversation = Conversation(source)
    transcript = conversation.transcript
    transcript.model = string_at(record, "metadata", "llm_config", "model") or string_at(
        record, "metadata", "llm", "model"
    )
    for event in _history(record):
        conversation.add(event)
    transcript.asked = transcript.asked or [task_in(string_at(record, "instruction"))]
    transcript.ended(string_at(record, "error"))
    cost_usd = number_at(record, "metrics", "accumulated_cost")
    return transcript.run(
        task=first_string(record, "instance_id") or _issue(record),
        diff=string_at(record, "test_result", "git_patch") or string_at(record, "git_patch"),
        cost_usd=conversation.cost_usd if cost_usd is None else cost_usd,
    )


def _is_state(source: SourceFile) -> bool:
    state = records.document(source)
    return bool(at(state, "agent", "llm")) and not {"agent_status", "execution_status", "stats"}.isdisjoint(
        state
    )


def _event_files(source: SourceFile, pattern: str) -> list[SourceFile]:
    paths = records.files_under(source.path.parent, pattern)
    return list(records.neighbours(source, sorted(paths, key=lambda path: natural_order(path.name))))


def _claim(source: SourceFile) -> None:
    records.claim_beside(source, "events/*", "observations/*", "meta.json", "TASKS.json")


def _read_folder(source: SourceFile) -> Iterator[Run]:
    state, conversation = records.document(source), Conversation(source)
    transcript = conversation.transcript
    transcript.model = string_at(state, "agent", "llm", "model")
    transcript.work_tree = string_at(state, "workspace", "working_dir")
    transcript.fields["session"] = state.get("id")
    for file in _event_files(source, "events/event-*"):
        for event in records.events(file):
            conversation.add(event)
    conversation.add_statistics(state.get("stats"))
    conversation.add_state(first_string(state, "execution_status", "agent_status"))
    yield transcript.run(cost_usd=conversation.cost_usd)


def _is_first_event(source: SourceFile) -> bool:
    """Before version 1, a session is `events/0.json` and onwards, with no state in JSON."""
    return (
        source.path.name == "0.json" and is_event(event := records.document(source)) and event.get("id") == 0
    )


def _claim_session(source: SourceFile) -> None:
    records.claim_beside(source, _NUMBERED, "../event_cache/*", "../metadata.json")


def _read_session(source: SourceFile) -> Iterator[Run]:
    conversation = Conversation(source)
    for file in _event_files(source, _NUMBERED):
        for event in records.events(file):
            conversation.add(event)
    yield conversation.transcript.run(cost_usd=conversation.cost_usd)


OPENHANDS_OUTPUT = records.record_format("openhands-output", _is_output, _read_output)
OPENHANDS_FOLDER = Format("openhands-folder", _is_state, _read_folder, _claim)
OPENHANDS_SESSION = Format("openhands-session", _is_first_event, _read_session, _claim_session)
OPENHANDS_EVENTS = Format("openhands-events", _is_event_list, _read_event_list)
