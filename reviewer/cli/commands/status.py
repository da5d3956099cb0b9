from typing import TYPE_CHECKING

import click

from reviewer.cli.options import json_option, study_argument
from reviewer.cli.printing import next_steps, print_json, prose, say, table
from reviewer.cli.text.advice import advice
from reviewer.model.text import count, one_line

if TYPE_CHECKING:
    from reviewer.review.progress import ReviewerProgress, Status
    from reviewer.store.study import Study

_BAR = 16


@click.command()
@study_argument("STUDY|PACKET")
@click.option("--log", "with_log", is_flag=True, help="Tell the study's history too.")
@json_option
def command(name: str, with_log: bool, as_json: bool) -> None:
    """Show how far the study has come, and what to do next."""
    from reviewer.review.history import history
    from reviewer.review.progress import status_of
    from reviewer.store.study import Study

    with Study.open(name, packets=True) as study:
        status = status_of(study)
        happenings = list(history(study)) if with_log else []
        if as_json:
            print_json(
                status.to_json() | ({"log": [each._asdict() for each in happenings]} if with_log else {})
            )
            return
        for happening in happenings:
            prose(
                one_line(happening.text), f"{happening.entry:>6}  {happening.at[:16].replace('T', ' '):<16}  "
            )
        if with_log:
            say("        Times are UTC, by each machine's own clock.\n", dim=True)
        _print_status(study, status)
        next_steps(*advice(name, study, status))


def _print_status(study: "Study", status: "Status") -> None:
    census, rubric = status.census, study.rubric
    state = (
        f"{study.packet.holder}'s packet" if study.packet else "unblinded" if status.unblinded else "blind"
    )
    say(
        f"{one_line(study.name)} · {one_line(rubric.name)} rubric, version "
        f"{one_line(rubric.version)} · {state}",
        bold=True,
    )
    aside = f"{census.empty_runs:,} empty"
    aside += f", {census.unreviewed_runs:,} unreviewed" if census.unreviewed_runs else ""
    prose(
        f"{count(census.runs, 'run')} ({aside}), "
        f"{count(census.tasks, 'task')}, {count(census.systems, 'system')}; "
        f"{count(census.items, 'pair' if study.design.pairs else 'item')} to review"
    )
    if status.reviewers:
        say()
        table(("Reviewer", "Done", "", ""), list(map(_row, status.reviewers)), "<><<")
    say()
    for judge, items in status.judges.items():
        say(f"Model judge {one_line(judge)} has answered {count(items, 'item')}.")
    say(
        f"{count(status.judgments, 'judgment')}, {count(status.open_assignments, 'open assignment')}, "
        f"{count(status.open_disputes, 'open dispute')}, {count(status.ruled_items, 'item')} ruled on"
    )
    say(f"Chain head: {status.head}", dim=True)


def _row(reviewer: "ReviewerProgress") -> tuple[str, ...]:
    bar = ("━" * (_BAR * reviewer.done // reviewer.total)).ljust(_BAR, "─") if reviewer.total else ""
    remarks = {
        f"{reviewer.begun:,} begun": reviewer.begun,
        "packet out": reviewer.packet == "out",
        f"practice {reviewer.practice_right} of {reviewer.practice_asked} right": reviewer.practice_asked,
    }
    return (
        reviewer.name,
        f"{reviewer.done:,} of {reviewer.total:,}",
        bar,
        ", ".join(filter(remarks.get, remarks)),
    )
