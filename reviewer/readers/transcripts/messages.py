"""Lists of chat messages, as OpenAI, Anthropic and the many that follow them write them."""

from reviewer.readers.transcripts.steps.results import is_observation
from reviewer.readers.transcripts.steps.written_calls import written_calls
from reviewer.readers.transcripts.transcript import Transcript
from reviewer.readers.transcripts.values import (
    Object,
    at,
    first_string,
    object_at,
    objects_at,
    string_at,
    text_of,
)

_ROLES = {
    "human": "user",
    "gpt": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "function": "tool",
    "observation": "tool",
    "toolresult": "tool",
    "developer": "system",
}
_CALLS = {"tool_use", "server_tool_use", "mcp_tool_use", "toolCall"}
_REASONING = {"thinking", "reasoning", "redacted_thinking"}


def role_of(message: object) -> str:
    role = first_string(message, "role", "from").lower()
    return _ROLES.get(role, role)


def content_of(message: object) -> object:
    return next((at(message, key) for key in ("content", "value", "parts", "text") if at(message, key)), None)


def add_messages(transcript: Transcript, messages: list[Object], *, acts_in_text: bool = False) -> list[str]:
    """Returns the roles that it does not know. `acts_in_text`: the harness takes a shell block as a call."""
    unknown, awaits_result = [], False
    for message, following in zip(messages, [*messages[1:], {}], strict=False):
        role = role_of(message)
        if role == "assistant":
            answered = acts_in_text or is_observation(text_of(content_of(following))[:100])
            awaits_result = add_assistant(transcript, message, answered=answered)
            continue
        if role == "tool":
            add_result(transcript, message, content_of(message))
        elif role == "user" and awaits_result:
            add_result(transcript, message, text_of(content_of(message)).removeprefix("Observation: "))
        elif role == "user":
            add_user(transcript, content_of(message))
        elif role != "system":
            unknown.append(role)
        awaits_result = False
    return unknown


def add_user(transcript: Transcript, content: object, *, results_only: bool = False) -> None:
    said = []
    for block in content if isinstance(content, list) else [content]:
        if string_at(block, "type").endswith("tool_result"):
            _add_result_block(transcript, block)
        else:
            said.append(block)
    if not results_only:
        transcript.user(said)


def add_assistant(
    transcript: Transcript, message: Object, *, answered: bool = False, aside: bool = False
) -> bool:
    """Returns whether a call was written in the text, so that its result comes as the user's turn."""
    transcript.think(first_string(message, "reasoning_content", "reasoning"))
    content = content_of(message) or message.get("refusal")
    blocks = content if isinstance(content, list) else [content]
    calls = objects_at(message, "tool_calls") or objects_at([message.get("function_call")])
    has_calls = calls or any(string_at(block, "type") in _CALLS for block in blocks)
    wrote_call = False
    said: list[object] = []
    # The closing None flushes the text that stands last.
    for block in [*filter(None, blocks), None]:
        kind = string_at(block, "type")
        if block is not None and kind not in _CALLS | _REASONING and not kind.endswith("tool_result"):
            said.append(block)
            continue
        prose, written = (text_of(said), []) if has_calls else written_calls(text_of(said), answered=answered)
        transcript.say(prose, aside=aside)
        for tool, arguments in written:
            transcript.wrote(tool, arguments, aside=aside)
        said, wrote_call = [], wrote_call or bool(written)
        if kind in _REASONING:
            hidden = at(block, "redacted") is True
            transcript.think(
                first_string(block, *(["summary"] if hidden else ["thinking", "reasoning", "text"]))
            )
        elif kind in _CALLS:
            add_call(transcript, object_at(block), aside=aside)
        elif block is not None:
            _add_result_block(transcript, block)
    for call in calls:
        add_call(transcript, call, aside=aside)
    if message.get("refusal"):
        transcript.status = "refused"
    return wrote_call


def add_call(transcript: Transcript, call: Object, *, aside: bool = False) -> None:
    named = object_at(call, "function") or object_at(call, "custom") or call
    arguments = next((named[key] for key in ("arguments", "input", "args") if key in named), None)
    tool = first_string(named, "name", "function", "function_name")
    transcript.call(tool, arguments, first_string(call, "tool_call_id", "call_id", "id"), aside=aside)


def _add_result_block(transcript: Transcript, block: object) -> None:
    # A reference to a tool's definition is nothing but its name.
    content = at(block, "content")
    if isinstance(content, list):
        content = [part for part in content if at(part, "type") != "tool_reference"]
    transcript.result(content, string_at(block, "tool_use_id"), failed=at(block, "is_error") is True)


def add_result(transcript: Transcript, message: Object, content: object) -> None:
    call_id = first_string(message, "tool_call_id", "toolCallId", "call_id")
    extra, error = object_at(message, "extra"), message.get("error")
    if isinstance(extra.get("raw_output"), str):
        printed = [extra["raw_output"], string_at(extra, "exception_info")]
        transcript.result(printed, call_id, failed=bool(extra.get("returncode")), bare=True)
    else:
        content = [content, string_at(error, "message") or string_at(error)]
        transcript.result(
            content, call_id, failed=bool(error or message.get("is_error") or message.get("isError"))
        )
