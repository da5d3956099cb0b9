"""The Agent Trajectory Interchange Format, with its continuations and subagents."""

import glob
import re
from dataclasses import replace

from reviewer.model.run import Run
from reviewer.readers.format import SourceFile
from reviewer.readers.transcripts import records
from reviewer.readers.transcripts.messages import add_call
from reviewer.readers.transcripts.steps.written_calls import keystroke_calls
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
    total,
)

# What converters write where the agent said nothing.
_PLACEHOLDERS = ("[tool call]", "(tool use)", "All done! What's next on the agenda?")
_ACCOUNTS_OF_A_CALL = ("I edited the file ", "Running command: ", "Reading file: ", "Executed ")
# Harbor's converter for Claude Code follows a result with its streams and metadata over again.
_REPEATED_RESULT = re.compile(r"(?:\A|\n\n)(?:\[std(?:out|err)\]\n|\[metadata\] \{)")
_REPORTED_FAILURE = "[error] tool reported failure"
_DEEPEST_SUBAGENT = 20


def is_trajectory(record: object) -> bool:
    versioned = "schema_version" in object_at(record) and isinstance(at(record, "agent"), dict)
    return versioned and isinstance(at(record, "steps"), list)


def _results(step: Object) -> list[Object]:
    """Some writers give the one result in the observation's place."""
    observation = object_at(step, "observation")
    return objects_at(observation, "results") or ([observation] if "content" in observation else [])


def _references(step: Object) -> list[Object]:
    return [each for result in _results(step) for each in objects_at(result, "subagent_trajectory_ref")]


class _Trajectories:
    """A trajectory and the files that it refers to, each followed once."""

    def __init__(self, source: SourceFile, transcript: Transcript) -> None:
        self.source, self.transcript = source, transcript
        self.cost_usd: float | None = None
        self._followed = {source.path.name}
        self._calls = 0
        self.missing = 0

    def claim(self, trajectory: Object) -> None:
        waiting = [trajectory]
        while waiting:
            each = waiting.pop()
            names = [string_at(each, "continued_trajectory_ref")]
            for step in objects_at(each, "steps"):
                names += [string_at(reference, "trajectory_path") for reference in _references(step)]
            waiting += filter(None, map(self._follow, names))

    def add(self, trajectory: Object, depth: int = 0) -> None:
        agent, transcript = object_at(trajectory, "agent"), self.transcript
        if not depth:
            transcript.harness = transcript.harness or string_at(agent, "name")
            transcript.model = transcript.model or first_string(agent, "model_name", "model")
            transcript.work_tree = transcript.work_tree or string_at(agent, "extra", "cwd")
            transcript.fields.setdefault("session", trajectory.get("session_id"))
        costs: list[float | None] = []
        # A continuation that stands alone has its task only among the steps that it copied.
        first = next((step for step in objects_at(trajectory, "steps") if step.get("source") == "user"), {})
        if not depth and not transcript.asked and first.get("is_copied_context"):
            transcript.user(first.get("message"))
        whole = None
        while trajectory:
            for step in objects_at(trajectory, "steps"):
                if not step.get("is_copied_context"):
                    costs.append(number_at(step, "metrics", "cost_usd"))
                    self._add_step(step, trajectory, depth)
            # Each continuation's total includes those before it.
            whole = number_at(trajectory, "final_metrics", "total_cost_usd")
            trajectory = self._follow(string_at(trajectory, "continued_trajectory_ref"))
        if not depth:
            self.cost_usd = total([self.cost_usd, total(costs) if whole is None else whole])

    def _follow(self, name: str) -> Object:
        if not name or name in self._followed:
            return {}
        self._followed.add(name)
        file = self.source.neighbour(self.source.path.parent / name)
        trajectory = records.document(file) if file else {}
        if is_trajectory(trajectory):
            return trajectory
        self.missing += 1
        return {}

    def _add_step(self, step: Object, trajectory: Object, depth: int) -> None:
        speaker, transcript = string_at(step, "source"), self.transcript
        transcript.clock(step.get("timestamp"))
        if speaker == "user":
            if not depth:
                transcript.user(step.get("message"))
        elif speaker in ("agent", "assistant"):
            transcript.model = transcript.model or string_at(step, "model_name")
            self._add_turn(step, trajectory, depth)
        elif speaker in ("system", "tool"):
            for result in _results(step):
                named = string_at(step, "message").partition("Tool result for ")[2]
                if call_id := string_at(result, "source_call_id") or named:
                    _add_result(transcript, result, call_id)
        else:
            records.notice_unknown(self.source, speaker)

    def _add_turn(self, step: Object, trajectory: Object, depth: int) -> None:
        transcript, aside = self.transcript, depth > 0
        message, calls = text_of(step.get("message")), objects_at(step, "tool_calls")
        if string_at(trajectory, "agent", "name").startswith("terminus"):
            message, written = keystroke_calls(message)
            calls = calls or [{"name": tool, "arguments": arguments} for tool, arguments in written]
        transcript.think(step.get("reasoning_content"))
        if not (calls and (message in _PLACEHOLDERS or _is_account(message, calls))):
            transcript.say(message, aside=aside)

        ids = []
        for call in calls:
            self._calls += 1
            ids.append(first_string(call, "tool_call_id", "id") or f"#{self._calls}")
            add_call(transcript, call | {"tool_call_id": ids[-1]}, aside=aside)
        if depth < _DEEPEST_SUBAGENT:
            for reference in _references(step):
                self.add(self._subagent(reference, trajectory), depth + 1)
        results = _results(step)
        # One screen may answer several commands, and then belongs to the last of them.
        acting = [
            each for each, call in zip(ids, calls, strict=True) if "mark_task_complete" not in call.values()
        ]
        for place, result in enumerate(results):
            unnamed = ids[place] if len(ids) == len(results) else next(reversed(acting or ids), "")
            _add_result(transcript, result, string_at(result, "source_call_id") or unnamed)

    def _subagent(self, reference: Object, parent: Object) -> Object:
        embedded = parent.get("subagent_trajectories")
        for each in objects_at(embedded):
            if "trajectory_id" in each and each["trajectory_id"] == reference.get("trajectory_id"):
                name = f"#{id(each)}"
                is_new = name not in self._followed
                self._followed.add(name)
                return each if is_new else {}
        return self._follow(string_at(reference, "trajectory_path"))


def _is_account(message: str, calls: list[Object]) -> bool:
    """Whether a message only names the call, or repeats one of its arguments."""
    subjects = [message.removeprefix(each) for each in _ACCOUNTS_OF_A_CALL if message.startswith(each)]
    parts: list[object] = []
    for call in calls:
        parts.append(f"{string_at(call, 'function_name')} {string_at(call, 'tool_call_id')}")
        parts += object_at(call, "arguments").values()
    return any(subject in parts or subject.removesuffix(".") in parts for subject in subjects)


def _add_result(transcript: Transcript, result: Object, call_id: str) -> None:
    content = text_of(result.get("content"))
    failed = at(result, "result", "success") is False or at(result, "extra", "is_error") is True
    if block := object_at(result, "extra", "tool_result_metadata", "raw_tool_result"):
        content, failed = text_of(block.get("content")), block.get("is_error") is True
    elif transcript.harness == "claude-code":
        failed = failed or content.endswith(_REPORTED_FAILURE)
        content = _REPEATED_RESULT.split(content.removesuffix(_REPORTED_FAILURE), maxsplit=1)[0]
    transcript.result(content, call_id, failed=failed)


def _claim(source: SourceFile) -> None:
    for trajectory in filter(is_trajectory, records.sampled(source)):
        _Trajectories(source, Transcript()).claim(trajectory)
    # A continued trajectory does not refer to all the files of its summaries.
    records.claim_beside(source, f"{glob.escape(source.path.stem)}.summarization-*")


def add_trajectory(transcript: Transcript, trajectory: Object, source: SourceFile) -> float | None:
    """Returns the cost."""
    trajectories = _Trajectories(source, transcript)
    trajectories.add(trajectory)
    if trajectories.missing:
        source.notice("a trajectory refers to a continuation or subagent file that is missing or unreadable")
    return trajectories.cost_usd


def _read(record: object, source: SourceFile) -> Run:
    if any(at(record, "agent", "extra", key) for key in ("parent_session_id", "continuation_index")):
        records.notice_orphan(source)
    transcript = Transcript()
    cost_usd = add_trajectory(transcript, object_at(record), source)
    return transcript.run(cost_usd=cost_usd)


ATIF = replace(records.record_format("atif", is_trajectory, _read), claim=_claim)
