"""Rollouts in the shape of OpenAI's Responses API, as NeMo Gym writes them."""

from reviewer.model.run import Run
from reviewer.readers.format import SourceFile
from reviewer.readers.transcripts.messages import add_assistant, add_call, add_result, role_of
from reviewer.readers.transcripts.records import notice_unknown, record_format
from reviewer.readers.transcripts.steps import edits
from reviewer.readers.transcripts.transcript import Transcript
from reviewer.readers.transcripts.values import (
    Object,
    at,
    first_string,
    number_at,
    object_at,
    objects_at,
    string_at,
    text_of,
)

# Tools that the API runs itself, and whose items carry their arguments in a field of this name.
_BUILT_IN = {
    "local_shell_call": ("shell", "action"),
    "web_search_call": ("web_search", "action"),
    "file_search_call": ("file_search", "queries"),
    "code_interpreter_call": ("code_interpreter", "code"),
    "computer_call": ("computer", "action"),
    "image_generation_call": ("image_generation", "revised_prompt"),
}
_BOOKKEEPING = """tool_search_call tool_search_output mcp_list_tools additional_tools ghost_snapshot
    compaction context_compaction""".split()  # noqa: SIM905
_KEPT = ("reward", "resolved", "_ng_rollout_index")
# The only other kind, "other", is also given to runs that ended well.
_AGENT_LIMITS = ("max_iteration", "context_window", "stuck_in_loop")


def add_item(transcript: Transcript, item: Object, source: SourceFile) -> None:
    kind, call_id = string_at(item, "type") or "message", string_at(item, "call_id")
    if kind == "message":
        if role_of(item) == "assistant":
            add_assistant(transcript, item)
        elif role_of(item) == "user":
            transcript.user(item.get("content"))
        elif role_of(item) != "system":
            notice_unknown(source, role_of(item))
    elif kind == "reasoning":
        transcript.think(item.get("content") or item.get("summary"))
    elif kind == "agent_message":
        said = [part for part in objects_at(item, "content") if "text" in part]
        transcript.say(said, aside=True)
    elif kind in ("function_call", "custom_tool_call"):
        add_call(transcript, item)
    elif kind == "mcp_call":
        add_call(transcript, item)
        outcome = [item.get("output"), item.get("error")]
        transcript.result(outcome, first_string(item, "call_id", "id"), failed=bool(item.get("error")))
    elif kind == "apply_patch_call":
        action = string_at(item, "operation", "type").removesuffix("_file").replace("create", "add").title()
        path, diff = (string_at(item, "operation", key) for key in ("path", "diff"))
        patch = f"*** {action} File: {path}\n{diff}"
        transcript.did(edits.patch_steps(patch), "apply_patch", call_id)
    elif kind in _BUILT_IN:
        tool, field = _BUILT_IN[kind]
        found = objects_at(item, "outputs") or objects_at(item, "results")
        call_id = string_at(item, "id") if found else call_id
        transcript.call(tool, item.get(field), call_id)
        if found:
            printed = [first_string(each, "logs", "text") or each for each in found]
            transcript.result(printed, call_id, failed=item.get("status") == "failed", bare=True)
    elif kind == "shell_call":
        transcript.call("shell", text_of(at(item, "action", "commands")), call_id)
    elif kind == "shell_call_output":
        for each in objects_at(item, "output"):
            failed = at(each, "outcome", "exit_code") != 0
            transcript.result([each.get("stdout"), each.get("stderr")], call_id, failed=failed, bare=True)
    elif kind.endswith("_call_output"):
        output = item.get("output")
        failed = at(output, "success") is False or item.get("status") == "failed"
        add_result(transcript, item | {"is_error": failed}, at(output, "content") or output)
    elif kind not in _BOOKKEEPING:
        notice_unknown(source, kind)


def _response(record: object) -> Object:
    return object_at(record) if at(record, "object") == "response" else object_at(record, "response")


def _fits(record: object) -> bool:
    return isinstance(_response(record).get("output"), list)


def _read(record: object, source: SourceFile) -> Run:
    request, response = object_at(record, "responses_create_params"), _response(record)
    transcript = Transcript(string_at(record, "agent_ref", "name"))
    transcript.model = string_at(response, "model") or string_at(request, "model")
    transcript.fields = {key.removeprefix("_ng_"): at(record, key) for key in _KEPT}
    # The output of a rollout that failed is the harness's own report of the exception.
    failure = string_at(record, "_ng_failure_class")
    given, output = objects_at(request, "input"), [] if failure else objects_at(response, "output")
    if not any(role_of(item) == "user" for item in given + output[:3]):
        transcript.user(string_at(request, "input") or string_at(request, "metadata", "problem_statement"))
    for item in given + output:
        add_item(transcript, item, source)
    if at(record, "agent_timed_out") is True:
        transcript.status = "timeout"
    elif failure or at(record, "agent_error_kind") in _AGENT_LIMITS:
        transcript.ended(failure or string_at(record, "agent_error_kind"))
    elif response.get("error"):
        transcript.status = "error"
    elif response.get("status") in ("cancelled", "in_progress"):
        transcript.status = "incomplete"
    else:
        transcript.ended(string_at(response, "incomplete_details", "reason"))
    task = string_at(request, "metadata", "instance_id") or first_string(record, "instance_id", "task_id")
    seconds = number_at(record, "agent_run_time") or number_at(record, "openhands_run_time")
    return transcript.run(task=task, diff=string_at(record, "model_patch"), seconds=seconds)


RESPONSES = record_format("responses", _fits, _read)
