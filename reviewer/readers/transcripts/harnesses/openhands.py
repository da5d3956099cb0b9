"""OpenHands' shapes: a list of events, an evaluation's output, and two kinds of folder."""

import glob
from collections.abc import Iterable, Iterator

from reviewer.model.run import Run
from reviewer.model.text import natural_order
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.transcripts import records
from reviewer.readers.transcripts.harnesses.openhands_events import Conversation, is_event
from reviewer.readers.transcripts.outcome import verdict_of
from reviewer.readers.transcripts.settings import settings_in
from reviewer.readers.transcripts.steps.prompts import task_in
from reviewer.readers.transcripts.values import (
    Object,
    at,
    first_of,
    first_string,
    number_at,
    object_at,
    objects_at,
    string_at,
)

_NUMBERED = "[0-9]*.json"
_MODEL_SETTINGS = ("reasoning_effort", "temperature")


def _is_event_list(source: SourceFile) -> bool:
    return any(is_event(event) for line in records.sampled(source)[:5] for event in _page(line)[:5])


def _page(line: Object) -> list[Object]:
    """The server gives events in pages."""
    return objects_at(first_of(line, "items", "trajectory", "events")) or [line]


def _events(files: Iterable[SourceFile], conversation: Conversation) -> Iterator[Object]:
    lines = (line for file in files for line in records.events(file, conversation.transcript))
    return (event for line in lines for event in ([line] if is_event(line) else _page(line)))


def _read_files(files: Iterable[SourceFile]) -> Iterator[Run]:
    conversation = Conversation()
    for event in _events(files, conversation):
        conversation.add(event)
    yield conversation.transcript.to_run(cost_usd=conversation.cost_usd)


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
    conversation = Conversation()
    transcript = conversation.transcript
    metadata = object_at(record, "metadata")
    model = first_of(metadata, "llm_config", "llm")
    transcript.model = string_at(model, "model")
    transcript.setup = settings_in(metadata, "agent_class", "max_iterations") | settings_in(
        model, *_MODEL_SETTINGS
    )
    transcript.fields["resolved"] = at(
        first_of(record, "report") or at(record, "test_result", "report"), "resolved"
    )
    transcript.passed = verdict_of([transcript.fields["resolved"]])
    for event in _history(record):
        conversation.add(event)
    transcript.prompts = transcript.prompts or [task_in(string_at(record, "instruction"))]
    transcript.set_ending(string_at(record, "error"))
    cost_usd = number_at(record, "metrics", "accumulated_cost")
    return transcript.to_run(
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
    records.claim_beside(source, "events/*", "observations/*", "subagents/**/*", "meta.json", "TASKS.json")


def _read_folder(source: SourceFile) -> Iterator[Run]:
    state, conversation = records.document(source), Conversation()
    transcript = conversation.transcript
    transcript.model = string_at(state, "agent", "llm", "model")
    transcript.work_tree = string_at(state, "workspace", "working_dir")
    transcript.fields["session"] = state.get("id")
    transcript.setup = settings_in(state, "max_iterations") | settings_in(
        at(state, "agent", "llm"), *_MODEL_SETTINGS
    )
    folders = [
        f"subagents/{glob.escape(path.name)}/"
        for path in records.files_under(source.path.parent, "subagents/*")
    ]
    main, *subagents = (
        _events(_event_files(source, f"{folder}events/event-*"), conversation) for folder in ("", *folders)
    )
    for event in records.interleaved(transcript, main, subagents):
        conversation.add(event)
    conversation.add_statistics(state.get("stats"))
    conversation.add_state(first_string(state, "execution_status", "agent_status"))
    yield transcript.to_run(cost_usd=conversation.cost_usd)


def _is_first_event(source: SourceFile) -> bool:
    """Before version 1, a session is `events/0.json` and onwards, with no state in JSON."""
    return (
        source.path.name == "0.json" and is_event(event := records.document(source)) and event.get("id") == 0
    )


def _claim_session(source: SourceFile) -> None:
    records.claim_beside(source, _NUMBERED, "../event_cache/*", "../metadata.json")


def _read_session(source: SourceFile) -> Iterator[Run]:
    return _read_files(_event_files(source, _NUMBERED))


OPENHANDS_OUTPUT = records.record_format("openhands-output", _is_output, _read_output)
OPENHANDS_FOLDER = Format("openhands-folder", _is_state, _read_folder, _claim)
OPENHANDS_SESSION = Format("openhands-session", _is_first_event, _read_session, _claim_session)
OPENHANDS_EVENTS = Format("openhands-events", _is_event_list, lambda source: _read_files([source]))
