"""One run of a judge: each reply goes on the record as it arrives."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from reviewer.judges.concealing import KeyMasker
from reviewer.judges.pacing import Pace, Pacer
from reviewer.judges.plan import JudgePlan, JudgeRequest, prompts_for
from reviewer.judges.prompt import estimated_tokens, fewest_tokens
from reviewer.judges.record import Call, Definition, Failure, Recorder, last_failures
from reviewer.judges.replies import Unparsable, parse_reply
from reviewer.judges.transport import Ask, Connection, NoReply, Prompt, Reply
from reviewer.model.errors import ReviewerError
from reviewer.model.hashing import sha256
from reviewer.model.record import Sheet
from reviewer.model.rubric import Answer, Criterion, Rubric
from reviewer.review.sheets import sheet_with_sides_swapped
from reviewer.store.entries import INTERRUPTED
from reviewer.store.study import Study

_FAULTS = {"refused": "the model declined to answer", "cut-off": "the reply was cut off at its limit"}
_DETAIL_CHARACTERS = 400
# With this many requests in a row left without a reply, the rest would fare no better.
_MOST_FAILURES_IN_A_ROW = 20
# A server that counts under this share of the fewest tokens possible seems to have cut the prompt.
_SUSPECT_SHARE = 0.75
# A smaller shortfall could be a cached opening that the server did not count, so it only brings a warning.
_SURELY_CUT = 1000


@dataclass
class JudgeTally:
    answered: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    examples: dict[str, tuple[str, Failure]] = field(default_factory=dict)  # an item's, by reason
    calls: int = 0  # that got a reply
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_estimated: bool = False  # some reply came without a count
    maybe_cut: int = 0  # prompts that the server seems to have shortened
    orders_differed: int = 0
    interrupted: bool = False
    halted_by: ReviewerError | None = None


class JudgeRun:
    def __init__(
        self, study: Study, name: str, definition: Definition, pace: Pace, conceal: KeyMasker
    ) -> None:
        self._study, self._name, self._definition, self._conceal = study, name, definition, conceal
        self._rubric = study.rubric
        self._recorder = Recorder(study, name, definition, study.revisions.number)
        self._concurrency, self._pacer = pace.concurrency, Pacer(pace)
        self._workers: list[asyncio.Task[None]] = []
        self._unreplied = 0
        self.tally = JudgeTally()

    async def run(
        self, plan: JudgePlan, connection: Connection, progress: Callable[[int], None]
    ) -> JudgeTally:
        self._record_too_long(plan)
        waiting, before = iter(plan.requests), self.tally.failures.total()

        def report() -> None:
            progress(self.tally.answered + self.tally.failures.total() - before)

        if plan.requests:
            async with connection as ask:
                self._workers = [
                    asyncio.create_task(self._work(ask, waiting, report)) for _ in range(self._concurrency)
                ]
                for outcome in await asyncio.gather(*self._workers, return_exceptions=True):
                    if isinstance(outcome, Exception):
                        raise outcome
        return self.tally

    def stop(self) -> int:
        """Ask nothing more, but keep the replies to the calls under way. Gives how many those are."""
        self.tally.interrupted = True
        self._pacer.stopping.set()
        return self._pacer.under_way

    def abandon(self) -> None:
        self.stop()
        for worker in self._workers:
            worker.cancel()

    def _record_too_long(self, plan: JudgePlan) -> None:
        earlier = last_failures(self._study, self._name, self._definition) if plan.too_long else {}
        with self._study.transaction():
            for request, needed in plan.too_long:
                failure = Failure("too-long", f"it needs about {needed:,} tokens", request.earlier_calls)
                if earlier.get((request.item.code, request.stage)) != failure:
                    self._recorder.failure(request.item, request.stage, failure)
                self._count(request, failure)

    async def _work(self, ask: Ask, waiting: Iterator[JudgeRequest], report: Callable[[], None]) -> None:
        try:
            while not self._pacer.stopping.is_set() and (request := next(waiting, None)):
                await self._settle(ask, request)
                report()
        except ReviewerError as error:
            said = ReviewerError(self._short(error.cause), error.cure, self._conceal(error.place))
            self.tally.halted_by = self.tally.halted_by or said
            self._pacer.stopping.set()
        except Exception:
            self._pacer.stopping.set()
            raise

    async def _settle(self, ask: Ask, request: JudgeRequest) -> None:
        item, stage, calls = request.item, request.stage, list(request.earlier_calls)
        prompts, criteria = prompts_for(self._study, self._definition, item, stage)
        try:
            for prompt in prompts[len(calls) :]:
                await self._call(ask, criteria, prompt, calls)
                if len(calls) < len(prompts):
                    self._recorder.failure(item, stage, Failure(INTERRUPTED, "", calls))
        except NoReply as fault:
            if fault.reason != INTERRUPTED:
                self._fail(request, Failure(fault.reason, self._short(fault.detail), calls))
        else:
            self._recorder.answer(item, stage, self._sheet(calls), calls)
            self.tally.answered += 1

    async def _call(self, ask: Ask, criteria: Sequence[Criterion], prompt: Prompt, calls: list[Call]) -> None:
        """Adds to `calls` whenever there was a reply, usable or not."""
        reply, seconds, attempts = await self._pacer.call(ask, prompt)
        call: dict[str, Any] = {
            **self._conceal({"prompt": prompt.text, "reply": reply.text, "served_by": reply.model}),
            "prompt_sha256": sha256(prompt.text),
            "images_sent": len(prompt.images),
            "images_left_out": prompt.images_left_out,
            "tokens_in": reply.tokens_in,
            "tokens_out": reply.tokens_out,
            "seconds": round(seconds, 3),
            "attempts": attempts,
        }
        calls.append(call)
        self._unreplied = 0
        self._check(prompt, reply)
        try:
            sheet = parse_reply(reply.text, criteria)
        except Unparsable as fault:
            raise NoReply("unparsable", str(fault)) from None
        call["reason"] = self._conceal(sheet.notes.get("", ""))
        call["answers"] = {
            name: self._conceal(answer) if self._rubric.by_id[name].type == "text" else answer
            for name, answer in sheet.answers.items()
        }

    def _check(self, prompt: Prompt, reply: Reply) -> None:
        """Counts what the reply cost, and raises unless it is a whole answer to the whole prompt."""
        tally, counted, fewest = self.tally, reply.tokens_in, fewest_tokens(prompt)
        tally.calls += 1
        tally.tokens_in += counted or estimated_tokens(prompt)
        tally.tokens_out += reply.tokens_out or estimated_tokens(Prompt(reply.text))
        tally.tokens_estimated |= not counted
        if counted and counted < _SUSPECT_SHARE * fewest:
            tally.maybe_cut += 1
            if fewest - counted > _SURELY_CUT:
                raise NoReply("prompt-cut", f"the server read {counted:,} tokens of {fewest:,} or more")
        if reply.fault:
            raise NoReply(
                reply.fault, _FAULTS[reply.fault] + f" ({reply.finish_reason})" * bool(reply.finish_reason)
            )

    def _sheet(self, calls: Sequence[Call]) -> Sheet:
        answers = calls[0]["answers"]
        if len(calls) == 2:
            answers, differed = _from_both_orders(answers, calls[1]["answers"], self._rubric)
            self.tally.orders_differed += differed
        notes = {"": calls[0]["reason"]} if calls[0]["reason"] else {}
        return Sheet(answers, notes, seconds=sum(call["seconds"] for call in calls))

    def _fail(self, request: JudgeRequest, failure: Failure) -> None:
        self._recorder.failure(request.item, request.stage, failure)
        self._count(request, failure)
        self._unreplied += failure.reason not in ("unparsable", "too-long", "prompt-cut", *_FAULTS)
        if failure.reason == "unreachable" and not self.tally.calls:
            cure = "Check that the server is running, and that --base-url is its address."
            raise ReviewerError(f"it cannot be reached ({failure.detail})", cure, self._definition.endpoint)
        if self._unreplied >= _MOST_FAILURES_IN_A_ROW:
            raise ReviewerError(
                f"{_MOST_FAILURES_IN_A_ROW} calls in a row failed; the last: {failure.detail}",
                "Check the server or the program.",
            )

    def _count(self, request: JudgeRequest, failure: Failure) -> None:
        self.tally.failures[failure.reason] += 1
        self.tally.examples.setdefault(failure.reason, (request.item.code, failure))

    def _short(self, detail: str) -> str:
        """Concealed before it is cut, as half a key would no longer be recognised."""
        return " ".join(self._conceal(detail).split())[:_DETAIL_CHARACTERS]


def _from_both_orders(
    first: dict[str, Answer], second: dict[str, Answer], rubric: Rubric
) -> tuple[dict[str, Answer], bool]:
    """What stands, and whether the orders differed. A preference that turns with the order is a tie."""
    other, standing, differed = sheet_with_sides_swapped(Sheet(second), rubric).answers, {}, False
    for name, answer in first.items():
        if rubric.by_id[name].type == "text" or other.get(name) == answer:
            standing[name] = answer
            continue
        differed = True
        if rubric.by_id[name].is_preference and name in other:
            standing[name] = "tie"
    return standing, differed
