"""Building a run from what was said and called, in the order in which a file tells it."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass, replace
from typing import Any

from reviewer.model.run import Run, Status, Step
from reviewer.readers.transcripts.steps import calls, prompts, results, shell
from reviewer.readers.transcripts.steps.frames import Printed
from reviewer.readers.transcripts.steps.tools import purpose_of
from reviewer.readers.transcripts.values import first_string, moment, number_at, text_of

_THINKING = re.compile(r"\s*<(think|thinking)>(.*?)(?:</\1>|\Z)", re.S)
_ENDINGS: tuple[tuple[str, Status], ...] = (
    (r"^(submitted|success|finished|completed?|stop|end_turn|exit_command)$", "ok"),
    (r"timeout|timed.?out|execution_time|^time$|^working$", "timeout"),
    (r"connection.?(refused|aborted)|(rate|usage).?limit", "error"),
    (r"refus|content.?filter|content.?policy|reject", "refused"),
    (r"cancel|interrupt|abort|early_exit|^operator$|^paused$|^running$", "incomplete"),
    (r"limit|max.?(imum )?(turns|iter|budget|(output.)?tokens)|(token|budget).?exceeded", "failed"),
    (r"cost|context|length|stuck|loop|forfeit|exit_format", "failed"),
)


def status_named(ending: str) -> Status:
    """From a harness's word for how a run ended, which may be any exception's name."""
    opening = ending[:200].lower()
    return next((status for pattern, status in _ENDINGS if re.search(pattern, opening)), "error")


@dataclass(slots=True)
class _Call:
    tool: str
    places: range  # its steps; none where the call is not shown, and so neither is its result
    answered: bool = False


class Transcript:
    """Takes any parsed JSON where it takes `object`."""

    def __init__(self, harness: str = "") -> None:
        self.harness, self.model, self.work_tree = harness, "", ""
        self.asked: list[str] = []  # the prompt, which may come in several messages
        self.template = ("", "")
        # How the run ended, where the file says; otherwise it is judged by whether the agent answered.
        self.status: Status | None = None
        self.fields: dict[str, Any] = {}
        self._steps: list[Step] = []
        self._results: defaultdict[int, list[str]] = defaultdict(list)
        self._tools: dict[str, None] = {}
        self._by_id: dict[str, _Call] = {}
        self._waiting: deque[_Call] = deque()
        self._written: list[_Call] = []
        self._turn_over = False
        self._early: dict[str, tuple[object, bool, bool]] = {}
        self._answer: int | None = None
        self._finished = False
        self._times: tuple[float, float] | None = None

    def user(self, content: object) -> None:
        text = text_of(content)
        self.work_tree = self.work_tree or prompts.work_tree_in(text)
        if not (text := prompts.said_by_user(text)):
            return
        if self._steps or self._finished:
            self._steps.append(Step("user", text))
            self._answer, self._finished = None, False
        else:
            self.asked.append(prompts.task_in(text, self.template))

    def say(self, content: object, *, aside: bool = False) -> None:
        """An `aside` comes from a subagent, and is never the run's answer."""
        text = text_of(content)
        if thinking := _THINKING.match(text):
            self.think(thinking[2])
            text = text[thinking.end() :]
        if text := results.trimmed(shell.without_sentinel(text)):
            self._turn_over = True
            self._answer = self._answer if aside else len(self._steps)
            self._steps.append(Step("message", text))

    def conclude(self, content: object) -> None:
        """A closing answer, which may only repeat the last thing said."""
        if self._answer is None or self._steps[self._answer].text != results.trimmed(text_of(content)):
            self.say(content)

    def think(self, content: object) -> None:
        text = shell.without_sentinel(text_of(content)).strip()
        # Some files give the same reasoning both in a field and in the message.
        if text and self._steps[-1:] != [Step("reasoning", text)]:
            self._steps.append(Step("reasoning", text))

    def call(self, tool: str, given: object, call_id: str = "", *, aside: bool = False) -> None:
        arguments = calls.arguments_of(given)
        purpose = purpose_of(tool, arguments)
        steps: list[Step] = []
        if purpose == "think":
            self.think(first_string(arguments, "thought") or calls.values_of(arguments))
        elif purpose == "finish":
            answer = first_string(arguments, "message", "finalthought", "answer", "result", calls.RAW)
            if aside:
                self.say(answer, aside=True)
            else:
                self.conclude(answer)
                self._finished = True
        elif purpose == "plan":
            if plan := calls.plan_of(arguments):
                self._steps.append(Step("other", plan))
        elif purpose != "load":
            steps = calls.steps_of(purpose, arguments, self.work_tree)
        self.did(steps, tool, call_id, aside=aside)

    def wrote(self, tool: str, given: object, *, aside: bool = False) -> None:
        """A call that stood in the text, which the harness may never have noticed."""
        self.call(tool, given, aside=aside)
        self._written.append(self._waiting[-1])

    def did(self, steps: list[Step], tool: str = "", call_id: str = "", *, aside: bool = False) -> None:
        """A call whose steps the reader has shaped itself."""
        if steps and steps[-1].kind == "run" and shell.submits(steps[-1].text):
            rest = shell.without_sentinel(steps[-1].text).strip()
            steps, self._finished = [Step("run", rest)] if rest else [], True
        elif steps and not aside:
            self._answer, self._finished = None, False
        call = _Call(tool, range(len(self._steps), len(self._steps) + len(steps)))
        self._steps += steps
        self._tools[tool] = None
        if self._turn_over:
            self._waiting.clear()
            self._turn_over = False
        self._waiting.append(call)
        if call_id:
            self._by_id[call_id] = call
        if call_id in self._early:
            self._attach(call, *self._early.pop(call_id))

    def result(self, content: object, call_id: str = "", *, failed: bool = False, bare: bool = False) -> None:
        """With no id it answers the oldest open call. `bare` content has no frame to take off."""
        self._turn_over = True
        while self._waiting and self._waiting[0].answered:
            self._waiting.popleft()
        if call_id in self._by_id:
            self._attach(self._by_id[call_id], content, failed, bare)
        elif call_id and (self._by_id or not self._waiting) and call_id not in self._early:
            self._early[call_id] = (content, failed, bare)
        else:
            self._attach(
                self._waiting.popleft() if self._waiting else self._lost_call(), content, failed, bare
            )

    def submitted(self, printed: str) -> None:
        """What the closing command printed, which files keep apart from other results."""
        if self._finished and self._waiting and not self._turn_over:
            self._attach(self._waiting.pop(), printed, failed=False, bare=True)

    def clock(self, time: object) -> None:
        """An ISO 8601 time, or seconds. The run's length is from the earliest to the latest."""
        if (now := number_at(time) if isinstance(time, float) else moment(time)) is not None:
            first, last = self._times or (now, now)
            self._times = (min(first, now), max(last, now))

    def ended(self, ending: str, otherwise: Status | None = None) -> None:
        """Only the ending's name is kept, since an error's message can quote a key."""
        if ending:
            self.status = status_named(ending)
            name = re.match(r"[\w.]{0,60}", ending)
            self.fields["ending"] = name[0] if name else ""
        elif otherwise:
            self.status = otherwise

    def run(
        self, *, task: str = "", diff: str = "", cost_usd: float | None = None, seconds: float | None = None
    ) -> Run:
        for unclaimed in self._early.values():
            self._attach(self._lost_call(), *unclaimed)
        for call in self._written:
            if not call.answered:
                self._attach(call, "No result came back.", failed=True, bare=True)
        status = self.status or ("ok" if self._finished or self._answer is not None else "incomplete")
        steps, output = list(self._steps), ""
        for place, printed in self._results.items():
            steps[place] = replace(steps[place], result="\n".join(filter(None, printed)))
        if self._answer is not None and status != "incomplete":
            output = steps.pop(self._answer).text
        if seconds is None and self._times and self._times[1] > self._times[0]:
            seconds = round(self._times[1] - self._times[0], 3)
        return Run(
            id="",
            task=task,
            system="",
            attempt="",
            harness=self.harness,
            model=self.model,
            status=status,
            prompt="\n\n".join(self.asked).replace("\r\n", "\n"),
            diff=shell.diff_from_terminal(diff),
            output=output,
            steps=tuple(step for step in steps if step != Step("other", "")),
            cost_usd=cost_usd,
            seconds=seconds,
            fields={name: value for name, value in self.fields.items() if _is_plain(value)},
            work_tree=self.work_tree,
            tool_names=tuple(filter(None, self._tools)),
        )

    def _lost_call(self) -> _Call:
        """A place for a result whose call the file does not hold."""
        self._steps.append(Step("other", ""))
        return _Call("", range(len(self._steps) - 1, len(self._steps)))

    def _attach(self, call: _Call, content: object, failed: bool, bare: bool) -> None:
        call.answered = True
        if not call.places:
            return
        step, text = self._steps[call.places[-1]], text_of(content)
        if bare:
            printed = Printed(results.trimmed(results.plain(text)))
        else:
            printed = results.unwrapped(step, call.tool, text, failed=failed)
        self._results[call.places[-1]].append(printed.text)
        if failed or printed.failed:
            for place in call.places:
                self._steps[place] = replace(self._steps[place], failed=True)


def _is_plain(value: object) -> bool:
    """A nested block could be configuration, keys and all."""
    return isinstance(value, str | int | float) and value != ""
