"""Chat messages: a list of them, or a record that holds one, with or without the model's response."""

from reviewer.model.run import Run
from reviewer.readers.format import SourceFile
from reviewer.readers.transcripts.messages import add_messages, role_of
from reviewer.readers.transcripts.records import notice_unknown, record_format
from reviewer.readers.transcripts.transcript import Transcript
from reviewer.readers.transcripts.values import (
    Object,
    at,
    decoded,
    first_string,
    object_at,
    objects_at,
    string_at,
)

# A record with one of these is a row of a run table, whose reader knows its other columns.
_RUN_TABLE_COLUMNS = {"task", "file", "harness"}
_SPEAKERS = {"system", "user", "assistant", "tool"}
_KEPT = ("id", "resolved", "reward")


def read_messages(messages: object) -> Run:
    """A run with no id, task or system. Anything but a list of messages, or its JSON, gives an empty one."""
    transcript = Transcript()
    add_messages(transcript, messages_in(decoded(messages)))
    return transcript.run()


def messages_in(record: object) -> list[Object]:
    if isinstance(record, list):
        return objects_at(record)
    return objects_at(decoded(at(record, "messages") or at(record, "conversations")))


def _is_message(message: Object) -> bool:
    return role_of(message) in _SPEAKERS and not {"content", "value", "parts", "text"}.isdisjoint(message)


def _fits(record: object) -> bool:
    columns = object_at(record) or next(iter(objects_at(record)), {})
    if any(column.strip().lower() in _RUN_TABLE_COLUMNS for column in columns):
        return False
    return any(map(_is_message, messages_in(record)[:5])) or at(record, "messages") == []


def _response(record: object) -> list[Object]:
    """A log of one request holds the last turn apart from the others."""
    response = at(record, "response")
    if isinstance(response, str):
        return [{"role": "assistant", "content": response}]
    choices = objects_at(response, "choices")
    return objects_at([at(choices[0], "message") if choices else response if role_of(response) else None])


def _read(record: object, source: SourceFile) -> Run:
    transcript = Transcript()
    transcript.model = first_string(record, "model", "model_name_or_path") or string_at(
        record, "response", "model"
    )
    transcript.fields = {key: at(record, key) for key in _KEPT}
    for role in add_messages(transcript, messages_in(record) + _response(record)):
        notice_unknown(source, role)
    run = transcript.run(
        task=first_string(record, "instance_id", "task_id"),
        diff=first_string(record, "model_patch", "git_patch", "diff"),
    )
    # In a request to Anthropic's API, `system` is the system prompt.
    system = string_at(record, "system")
    return run._replace(system=system) if len(system.split()) == 1 else run


CHAT_MESSAGES = record_format("chat-messages", _fits, _read)
