import click

from reviewer.cli.options import NumberRange, json_option, rubric_option
from reviewer.cli.printing import as_options, next_steps, print_json, prose, say, typed

_POSITIVE = NumberRange(0, 1e6, min_open=True)


@click.command()
@click.argument("name", metavar="[STUDY]", required=False)
@click.option(
    "--difference",
    type=NumberRange(0, 1, min_open=True),
    metavar="D",
    help="The smallest difference worth finding, on a scale from 0 to 1.",
)
@click.option("--hours", type=_POSITIVE, metavar="H", help="The reviewers' time that you can spend, in all.")
@click.option(
    "--systems", type=click.IntRange(2, 1000), metavar="N", help="How many are compared: 2 by default."
)
@click.option(
    "--overlap",
    type=NumberRange(0, 1),
    metavar="F",
    help="The share of tasks that get a second reviewer: all by default.",
)
@click.option("--minutes", type=_POSITIVE, metavar="M", help="A reviewer's time on one item: 3 by default.")
@click.option(
    "--sd",
    type=NumberRange(0, 2, min_open=True),
    metavar="S",
    help="The standard deviation of a task's difference between two systems.",
)
@click.option("--tasks", "at_hand", type=click.IntRange(1), metavar="N", help="How many tasks have runs.")
@rubric_option("Assume the spread that is usual for its kind of answers.")
@json_option
def command(
    name: str | None,
    difference: float | None,
    hours: float | None,
    systems: int | None,
    overlap: float | None,
    minutes: float | None,
    sd: float | None,
    at_hand: int | None,
    rubric_name: str | None,
    as_json: bool,
) -> None:
    """Work out the tasks and hours that a difference needs, or the difference that some hours can show.

    With a STUDY, its first 20 or more scored tasks are a pilot: their spread and pace take the place
    of the assumptions. The key is not opened.
    """
    from reviewer.results.plan import PlanRequest, plan_from_pilot, plan_from_scratch
    from reviewer.store.study import Study

    if (difference is None) == (hours is None):
        raise click.UsageError("Give either --difference D or --hours H.")
    if name and rubric_name:
        raise click.UsageError("A study has its own rubric: leave --rubric out.")
    request = PlanRequest(difference, hours, systems, overlap, minutes, sd, at_hand)
    if name:
        with Study.open(name) as study:
            plan = plan_from_pilot(study, request)
    else:
        from reviewer.readers.rubrics.loading import load_rubric

        plan = plan_from_scratch(load_rubric(rubric_name) if rubric_name else None, request)
    if as_json:
        print_json(plan.to_json())
        return
    prose(plan.summary, bold=True)
    for remark in plan.remarks:
        prose(remark)
    say()
    say("Assumptions", dim=True)
    for assumption in plan.assumptions:
        prose(assumption, "  ")

    if not name:
        options = as_options(rubric=rubric_name) + ["--pairs"] * plan.is_pairs
        options += as_options(overlap=None if overlap is None else f"{overlap:g}")
        sample = min(plan.tasks, at_hand or plan.tasks)
        new = typed("new", "STUDY", "SOURCE", "--reviewers", "A,B", "--sample", sample, *options)
        next_steps((new, "make the study"))
    elif plan.more_tasks:
        next_steps((typed("add", name, "SOURCE", "--sample", plan.more_tasks), "its answers are kept"))
    else:
        next_steps((typed("status", name), "it has enough tasks"))
