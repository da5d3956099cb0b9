"""reviewer judge"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewer.cli.file_options import encoding_option
from reviewer.cli.options import PATH, Decorator, NumberRange, as_option, json_option, study_argument
from reviewer.cli.printing import next_steps, print_json, progress_bar, say, typed
from reviewer.cli.text.advice import warn_of_namesakes
from reviewer.model.errors import CheckFailed, ReviewerError
from reviewer.model.text import count

if TYPE_CHECKING:
    from reviewer.judges.plan import JudgePlan
    from reviewer.judges.run import JudgeRun, JudgeTally
    from reviewer.judges.transport import Connection

_INTERRUPTED = 130
# With no terminal, nobody is there to press Ctrl-C again.
_UNATTENDED_SECONDS = 10
_PRICE: dict[str, Any] = {"type": NumberRange(0, 10_000), "metavar": "USD"}


def _number(name: str, least: int, default: int, help: str, metavar: str = "N") -> Decorator:
    kind = click.IntRange(least)
    return click.option(name, type=kind, default=default, show_default=True, metavar=metavar, help=help)


@click.command()
@study_argument()
@as_option("The judge's name. Another model or prompt needs another name.", required=True)
@click.option(
    "--model", default="", metavar="MODEL", help="The model to ask; with --command, a label for it."
)
@click.option("--base-url", metavar="URL", help="An OpenAI-compatible endpoint. By default $OPENAI_BASE_URL.")
@click.option("--api-key-env", metavar="VARIABLE", help="Where the key is. By default OPENAI_API_KEY.")
@click.option(
    "--command", "program", metavar="COMMAND", help="A program that reads the prompt and prints a reply."
)
@click.option(
    "--prompt", "template", type=PATH, metavar="FILE", help="Your own, with {rubric}, {item} and {format}."
)
@click.option(
    "--setting",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    help="A field of the request. temperature is 0.",
)
@click.option("--images", is_flag=True, help="Send the items' images too, to a model that reads them.")
@click.option(
    "--limit", type=click.IntRange(1), metavar="N", help="A random sample of N items, the same every time."
)
@click.option("--dry-run", is_flag=True, help="Print the size and the cost, and call nothing.")
@click.option(
    "--print-prompt", is_flag=True, help="Print one item's prompts (or --limit's), and call nothing."
)
@click.option("-y", "--yes", is_flag=True, help="Go on without asking.")
@click.option("--retry-failed", is_flag=True, help="Ask again where the reply was unusable.")
@_number("--concurrency", 1, 4, "Calls at once.")
@click.option(
    "--timeout",
    type=NumberRange(0, 86_400, min_open=True),
    default=120,
    show_default=True,
    metavar="SECONDS",
    help="For one call.",
)
@_number("--retries", 0, 3, "After a rate limit, a server error or a time-out.")
@_number("--context", 1, 128_000, "The model's context size. Longer items are reported, not cut.", "TOKENS")
@click.option("--price-in", **_PRICE, help="For a million tokens sent.")
@click.option("--price-out", **_PRICE, help="For a million tokens received.")
@encoding_option
@json_option
def command(
    name: str,
    person: str,
    model: str,
    base_url: str | None,
    api_key_env: str | None,
    program: str | None,
    template: Path | None,
    settings: tuple[str, ...],
    images: bool,
    limit: int | None,
    dry_run: bool,
    print_prompt: bool,
    yes: bool,
    retry_failed: bool,
    concurrency: int,
    timeout: float,
    retries: int,
    context: int,
    price_in: float | None,
    price_out: float | None,
    as_json: bool,
) -> int:
    """Have a model score the blinded items.

    Its answers are never pooled with people's. Run the same command again to resume.
    """
    from reviewer.cli.judge_options import chosen_model
    from reviewer.cli.text import judge as judge_text
    from reviewer.judges.pacing import Pace
    from reviewer.judges.plan import plan_run
    from reviewer.judges.record import check_name, has_answers, has_replied
    from reviewer.judges.run import JudgeRun
    from reviewer.store.study import Study

    if (price_in is None) != (price_out is None):
        raise click.UsageError("--price-in and --price-out go together.")
    prices = None if price_in is None or price_out is None else (price_in, price_out)
    chosen = chosen_model(os.environ, model, base_url, api_key_env, program, template, settings, images)
    with Study.open(name) as study:
        definition = chosen.definition(study.rubric)
        if print_prompt:
            judge_text.print_prompts(study, definition, limit or 1, chosen.conceal, as_json)
            return 0
        person = check_name(study, person, definition) if model or program else person
        connection = None if dry_run else chosen.connect()
        plan = plan_run(
            study, study.find_person(person, "judge") or person, definition, limit, context, retry_failed
        )
        if not as_json:
            judge_text.print_plan(person, definition, plan, prices, context)
            warn_of_namesakes(study, [person])
        if connection is None:
            if as_json:
                print_json(judge_text.as_document(person, plan, None, prices))
            else:
                say("Dry run: nothing was called or recorded. Leave out --dry-run to go on.")
                next_steps(
                    (typed("judge", name, "--as", person, "--print-prompt"), "what the model will read")
                )
            return 0
        if plan.calls and not yes and not _confirmed(plan, as_json):
            say("Nothing was called.")
            return 0
        run = JudgeRun(study, person, definition, Pace(concurrency, timeout, retries), chosen.conceal)
        tally = _carry_out(run, plan, connection)
        answered_any = has_answers(study, person)
        is_bound = answered_any or has_replied(study, person)

    if as_json:
        print_json(judge_text.as_document(person, plan, tally, prices))
    else:
        judge_text.print_tally(plan, tally, prices)
    if error := tally.halted_by:
        raise ReviewerError(
            error.cause, f"{error.cure} Then run this again: every reply so far is kept.", error.place
        )
    if tally.interrupted:
        click.echo("Stopped. Every reply is kept: run the same command again to go on.", err=True)
        return _INTERRUPTED
    if not answered_any and (tally.failures or plan.failed_before):
        naming = (
            "Another prompt or model needs a new name."
            if is_bound
            else f"No reply has come, so keep --as {person} even if you change the model or the command."
        )
        raise CheckFailed(f"{person} has given no usable answer", f"Mend the failures above. {naming}")
    if not as_json:
        next_steps((typed("calibrate", name), "how far this judge can be trusted"))
    return 0


def _confirmed(plan: "JudgePlan", as_json: bool) -> bool:
    if as_json or sys.stdin is None or not sys.stdin.isatty():
        cause = f"this would make {count(plan.calls, 'call')}, and there is no terminal to ask on"
        raise ReviewerError(cause, "Nothing was called. Pass --yes to go on.")
    return click.confirm("Go on?", err=True)


def _carry_out(run: "JudgeRun", plan: "JudgePlan", connection: "Connection") -> "JudgeTally":
    import asyncio

    from reviewer.judges.interrupts import stopping_gently

    def announce(under_way: int) -> None:
        waiting = f"Waiting for {count(under_way, 'reply', 'replies')} already asked for"
        click.echo(f"\n{waiting}. Ctrl-C again leaves at once.", err=True)

    async def to_the_end() -> "JudgeTally":
        patience = None if sys.stderr.isatty() else _UNATTENDED_SECONDS
        with progress_bar() as draw, stopping_gently(run, patience, announce):
            total = len(plan.requests)
            return await run.run(plan, connection, lambda done: draw(f"{done:,}/{total:,} ", done, total))

    return asyncio.run(to_the_end())
