"""Claude Code: its session logs, and what it prints with `--output-format stream-json` or `json`."""

import glob
import heapq
import re
from collections.abc import Iterable, Iterator

from reviewer.model.run import Run, Status
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.transcripts import records
from reviewer.readers.transcripts.messages import add_assistant, add_user
from reviewer.readers.transcripts.steps.prompts import INTERRUPTION
from reviewer.readers.transcripts.transcript import Transcript
from reviewer.readers.transcripts.values import (
    Object,
    at,
    first_string,
    number_at,
    object_at,
    string_at,
    text_of,
)

_TURNS = ("user", "assistant")
_BOOKKEEPING = frozenset(
    """system summary attachment progress queue-operation file-history-snapshot permission-mode mode
    agent-name agent-color agent-setting custom-title ai-title last-prompt tag frame-link pr-link started
    result relocated worktree-state bridge-session attribution-snapshot content-replacement stream_event
    rate_limit_event tool_progress tool_use_summary auth_status prompt_suggestion control_request
    control_response control_cancel_request keep_alive active_goal conversation_reset""".split()  # noqa: SIM905
)
# Subagents that the harness starts for itself.
_HOUSEKEEPING = ("agent-acompact", "agent-aprompt_suggestion")
_REFUSALS = ("api_refusal", "model_refusal_no_fallback")
# By `terminal_reason`, which can stand beside the subtype "success".
_CUT_SHORT: dict[str, Status] = {
    **dict.fromkeys(("aborted_streaming", "aborted_tools", "hook_stopped", "tool_deferred"), "incomplete"),
    **dict.fromkeys(("prompt_too_long", "blocking_limit", "max_turns", "budget_exhausted"), "failed"),
}


class _Session:
    def __init__(self, source: SourceFile) -> None:
        self.source, self.transcript = source, Transcript("claude-code")
        self._seen: set[str] = set()
        # Whether the file's own conversation is a side chain; unknown until its first turn.
        self._on_side_chain: bool | None = None

    def add(self, event: Object) -> None:
        transcript, kind = self.transcript, string_at(event, "type")
        transcript.work_tree = transcript.work_tree or string_at(event, "cwd")
        if kind in _TURNS:
            self._add_turn(event)
        elif at(event, "attachment", "type") == "queued_command":
            transcript.user(at(event, "attachment", "prompt"))
        elif event.get("subtype") in _REFUSALS:
            transcript.status = "refused"
        elif kind not in _BOOKKEEPING:
            records.notice_unknown(self.source, kind)

    def _add_turn(self, event: Object) -> None:
        transcript, message = self.transcript, object_at(event, "message")
        # A resumed session repeats its lines.
        if (line := string_at(event, "uuid")) in self._seen:
            return
        self._seen.update(filter(None, [line]))
        if self._on_side_chain is None:
            self._on_side_chain = event.get("isSidechain") is True
            transcript.fields = {
                "session": first_string(event, "sessionId", "session_id"),
                "harness_version": event.get("version"),
            }
        aside = bool(
            event.get("parent_tool_use_id") or (event.get("isSidechain") and not self._on_side_chain)
        )
        transcript.clock(event.get("timestamp"))
        if event["type"] == "user":
            injected = any(event.get(mark) for mark in ("isMeta", "isCompactSummary", "isSynthetic"))
            add_user(transcript, message.get("content"), results_only=aside or injected)
            if not aside and text_of(message.get("content")).startswith(INTERRUPTION):
                transcript.status = "incomplete"
        elif event.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            # The harness speaks here, not the model.
            if event.get("isApiErrorMessage", event.get("error")) and not aside:
                is_refusal = transcript.status == "refused" or message.get("stop_reason") == "refusal"
                transcript.status = "refused" if is_refusal else "error"
        else:
            add_assistant(transcript, message, aside=aside)
            if not aside:
                transcript.model = transcript.model or string_at(message, "model")
                transcript.status = "refused" if message.get("stop_reason") == "refusal" else None


def _is_log(source: SourceFile) -> bool:
    return any({"sessionId", "uuid", "parentUuid"} <= line.keys() for line in records.sampled(source))


def _first_turn(source: SourceFile) -> Object:
    return next((line for line in records.sampled(source) if line.get("type") in _TURNS), {})


def _is_subagent(source: SourceFile) -> bool:
    turn = _first_turn(source)
    return bool(turn.get("isSidechain") and turn.get("agentId"))


def _is_housekeeping(source: SourceFile) -> bool:
    warm_up = text_of(at(_first_turn(source), "message", "content")) == "Warmup"
    return _is_subagent(source) and (warm_up or source.path.name.startswith(_HOUSEKEEPING))


def _subagents(source: SourceFile) -> list[SourceFile]:
    """They lie in `SESSION/subagents/`, or in older versions beside the log that names them."""
    if _is_subagent(source):
        return []
    folder = source.path.parent
    own = glob.escape(source.path.name.partition(".jsonl")[0])
    paths = records.files_under(folder, f"{own}/subagents/**/*") + records.files_under(
        folder, f"{own}/tool-results/*"
    )
    if next(folder.glob("agent-*.jsonl"), None):
        named = {string_at(line, "toolUseResult", "agentId") for _, line in source.values()}
        paths += [folder / f"agent-{name}.jsonl" for name in sorted(named) if re.fullmatch(r"[\w-]+", name)]
    return [
        each for each in records.neighbours(source, paths) if _is_log(each) and not _is_housekeeping(each)
    ]


def _read_log(source: SourceFile) -> Iterator[Run]:
    if _is_housekeeping(source):
        source.notice("the log of a harness's own warm-up or summary is no run")
        return
    if _is_subagent(source):
        records.notice_orphan(source)
    session = _Session(source)
    logs = [records.events(source), *(list(records.events(each)) for each in _subagents(source))]
    for event in heapq.merge(*logs, key=lambda line: string_at(line, "timestamp")):
        session.add(event)
    yield session.transcript.run()


def _opened(event: Object) -> str:
    return string_at(event, "session_id") if event.get("subtype") == "init" else ""


def _is_stream(source: SourceFile) -> bool:
    return any(
        "session_id" in event
        and (
            (event.get("type"), event.get("subtype")) == ("system", "init")
            or (event.get("type") == "result" and "num_turns" in event)
            or (event.get("type") == "assistant" and "parent_tool_use_id" in event)
        )
        for event in records.sampled(source)
    )


def _read_stream(stream: Iterable[Object], source: SourceFile) -> Run:
    session, closing = _Session(source), {}
    transcript = session.transcript
    for event in stream:
        session.add(event)
        if _opened(event):
            transcript.model = string_at(event, "model")
        elif event.get("type") == "result":
            closing = event
    if not closing:
        transcript.status = transcript.status or "incomplete"
    elif closing.get("stop_reason") == "refusal":
        transcript.status = "refused"
    elif (reason := string_at(closing, "terminal_reason")) in _CUT_SHORT:
        transcript.status, transcript.fields["ending"] = _CUT_SHORT[reason], reason
    elif closing.get("subtype") != "success":
        transcript.ended(string_at(closing, "subtype"))
    elif closing.get("is_error"):
        transcript.status = transcript.status or "error"
    else:
        transcript.conclude(closing.get("result") or closing.get("structured_output"))
        transcript.status = transcript.status or "ok"
    milliseconds = number_at(closing, "duration_ms")
    return transcript.run(
        cost_usd=number_at(closing, "total_cost_usd" if "total_cost_usd" in closing else "cost_usd"),
        seconds=milliseconds and milliseconds / 1000,
    )


CLAUDE_CODE_LOG = Format("claude-code-log", _is_log, _read_log, _subagents)
CLAUDE_CODE_STREAM = records.stream_format("claude-code-stream", _is_stream, _opened, _read_stream)
