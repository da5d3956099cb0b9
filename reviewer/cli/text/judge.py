"""What `judge` prints: the size of a run before it, and what came of it after."""

from collections.abc import Mapping
from typing import Any

import click

from reviewer.cli.printing import print_json, prose, say, styled, warn
from reviewer.judges.concealing import KeyMasker
from reviewer.judges.plan import JudgePlan, prompts_for, sample_of
from reviewer.judges.record import Definition
from reviewer.judges.run import JudgeTally
from reviewer.model.numbers import dollars
from reviewer.model.text import count, listed, one_line
from reviewer.store.study import Study

Prices = tuple[float, float] | None  # for a million tokens in, and out

_REPLY_SHOWN = 160
_ADVICE = {
    "too-long": "Nothing was cut: use a model with more room, and say so with --context.",
    "prompt-cut": "Raise the server's context size (Ollama: OLLAMA_CONTEXT_LENGTH), and pass --retry-failed.",
    "cut-off": "Raise --setting max_tokens=N, and pass --retry-failed.",
    "unparsable": "--retry-failed asks again.",
    "refused": "--retry-failed asks again.",
    "timeout": "Run this again, with a longer --timeout.",
    "rate-limited": "Run this again, with a lower --concurrency.",
}


def print_prompts(
    study: Study, definition: Definition, items: int, conceal: KeyMasker, as_json: bool
) -> None:
    """Headings go to standard error, so that one prompt can be piped to a model as it is."""
    prompts = [
        {"item": item.code, "stage": stage, "swapped": bool(turn), "prompt": conceal(prompt.text)}
        for item in sample_of(study, items)
        for stage in study.rubric.stages
        for turn, prompt in enumerate(prompts_for(study, definition, item, stage)[0])
    ]
    if as_json:
        print_json(prompts)
        return
    for each in prompts:
        order = ", the other way round" if each["swapped"] else ""
        click.echo(styled(f"── {each['item']}, {each['stage']} stage{order}", dim=True), err=True)
        say(each["prompt"].removesuffix("\n"))


def print_plan(name: str, definition: Definition, plan: JudgePlan, prices: Prices, context: int) -> None:
    source = " at ".join(filter(None, [definition.model, definition.endpoint or definition.command]))
    say(one_line(f"{name}: {source or 'no model named'}, prompt {definition.prompt_sha256[:12]}"), bold=True)
    done = f"; {plan.answered:,} answered already" if plan.answered else ""
    say(f"{count(plan.items, 'item')}: {count(plan.calls, 'call')} to make{done}.")
    if plan.calls:
        cost = _cost(plan.tokens_in, plan.tokens_out, prices)
        price = "unknown without --price-in and --price-out" if cost is None else dollars(cost)
        prose(f"About {plan.tokens_in:,} tokens in and {plan.tokens_out:,} out. Estimated cost: {price}.")
    if plan.failed_before:
        prose(f"Failed before, and not asked again without --retry-failed: {_reasons(plan.failed_before)}.")
    if plan.unseen_images:
        items = count(len(plan.unseen_images), "item")
        cure = "A program cannot be sent them" if definition.command else "Pass --images to send them"
        warn(f"the images of {items} will not be sent, and the report will say so. {cure}.")
    if plan.too_long:
        codes = list(dict.fromkeys(request.item.code for request, _ in plan.too_long))
        most = max(needed for _, needed in plan.too_long)
        warn(
            f"too long for a --context of {context:,} tokens, and neither cut nor sent: "
            f"{count(len(codes), 'item')} ({listed(codes)}). The longest needs about {most:,}."
        )


def print_tally(plan: JudgePlan, tally: JudgeTally, prices: Prices) -> None:
    if not (tally.calls or tally.failures):
        return
    left = _left(plan, tally)
    say()
    outcome = f"{tally.answered:,} answered, {tally.failures.total():,} failed"
    say(f"{outcome}, {left:,} not asked." if left else f"{outcome}.", bold=True)
    for reason, number in tally.failures.most_common():
        item, failure = tally.examples[reason]
        advice = _ADVICE.get(reason, "Running this again asks again.")
        prose(one_line(f"{number:,} {reason}. On {item}, {failure.detail.rstrip('.')}. {advice}"), "  ")
        if (
            failure.calls
            and "answers" not in failure.calls[-1]
            and (reply := failure.calls[-1]["reply"].strip())
        ):
            say(f"    {one_line(reply[:_REPLY_SHOWN])}{'…' if reply[_REPLY_SHOWN:] else ''}", dim=True)
    if tally.calls:
        cost = _cost(tally.tokens_in, tally.tokens_out, prices)
        about = "about " if tally.tokens_estimated else ""
        used = f"{about}{tally.tokens_in:,} tokens in and {tally.tokens_out:,} out"
        say(f"Used {used}{'' if cost is None else f': {dollars(cost)}'}.")
    if tally.orders_differed:
        changed = count(tally.orders_differed, "answer")
        prose(f"{changed} changed with the order of the pair. Such a preference stands as a tie.")
    if unsure := tally.maybe_cut - tally.failures["prompt-cut"]:
        warn(
            f"for {count(unsure, 'prompt')}, the server counted far fewer tokens than were sent. "
            "It may be cutting them: check its context size."
        )


def as_document(name: str, plan: JudgePlan, tally: JudgeTally | None, prices: Prices) -> dict[str, Any]:
    planned = {
        "items": plan.items,
        "calls": plan.calls,
        "tokens_in": plan.tokens_in,
        "tokens_out": plan.tokens_out,
        "cost_usd": _cost(plan.tokens_in, plan.tokens_out, prices),
        "answered_before": plan.answered,
        "failed_before": plan.failed_before,
        "items_with_images_not_sent": len(plan.unseen_images),
        "too_long": [{"item": each.item.code, "stage": each.stage, "tokens": n} for each, n in plan.too_long],
    }
    done = tally and {
        "answered": tally.answered,
        "failures": tally.failures,
        "not_asked": _left(plan, tally),
        "calls": tally.calls,
        "tokens_in": tally.tokens_in,
        "tokens_out": tally.tokens_out,
        "cost_usd": _cost(tally.tokens_in, tally.tokens_out, prices),
        "orders_differed": tally.orders_differed,
        "maybe_cut": tally.maybe_cut,
    }
    return {"judge": name, "plan": planned, "run": done}


def _left(plan: JudgePlan, tally: JudgeTally) -> int:
    return len(plan.requests) + len(plan.too_long) - tally.answered - tally.failures.total()


def _reasons(failures: Mapping[str, int]) -> str:
    return listed(f"{number:,} {reason}" for reason, number in failures.items())


def _cost(tokens_in: int, tokens_out: int, prices: Prices) -> float | None:
    return None if prices is None else (tokens_in * prices[0] + tokens_out * prices[1]) / 1e6
