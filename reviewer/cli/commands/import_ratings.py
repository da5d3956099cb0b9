from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviewer.cli.file_options import ratings_options
from reviewer.cli.options import PATH, as_option, consensus_option, json_option, key_option, study_argument
from reviewer.cli.printing import next_steps, print_json, progress_bar, prose, say, typed, warn
from reviewer.cli.text.advice import advice, warn_of_namesakes
from reviewer.model.ratings import RatingsLayout
from reviewer.model.record import Role
from reviewer.model.text import count, listed

if TYPE_CHECKING:
    from reviewer.organise.imports import Imported


@click.command()
@study_argument()
@click.argument("file", metavar="RATINGS", type=PATH)
@click.option(
    "--role",
    type=click.Choice(["reviewer", "adjudicator", "judge"]),
    default="reviewer",
    help="Whose answers these are. By default, reviewers'.",
)
@as_option("Stands in for the `rater` column.")
@click.option("--dry-run", is_flag=True, help="Count what would be added, replaced and disputed.")
@consensus_option
@key_option
@json_option
@ratings_options
def command(
    name: str,
    file: Path,
    role: Role,
    person: str | None,
    dry_run: bool,
    consensus: bool,
    key_path: Path | None,
    as_json: bool,
    layout: RatingsLayout,
) -> None:
    """Take in answers given elsewhere, marked as imported. All or nothing.

    RATINGS has the columns item, rater, criterion and value, or item, rater and one for each criterion.
    An item is its code, or a run's id. An adjudicator's `note` is the ruling's reason.
    `reviewer retract STUDY --last-import` undoes it.
    """
    from reviewer.cli.text.status import print_outside_shares
    from reviewer.organise.imports import import_ratings
    from reviewer.readers.ratings.loading import read_ratings
    from reviewer.review.status import status_of
    from reviewer.store.study import Study

    with Study.open(name, read_only=dry_run) as study:
        read = partial(read_ratings, file, rater=person or "", layout=layout)
        with study.snapshot() if dry_run else nullcontext(study) as target, progress_bar() as progress:
            tally = import_ratings(target, read, role, key_path, consensus, progress)
        if as_json:
            counts = {"added": tally.recorded - tally.revised, "replaced": tally.revised}
            print_json(vars(tally) | counts | {"dry_run": dry_run})
            return
        ignored = tally.ignored_columns
        say(_summary(tally, role, dry_run))
        for note in [*tally.assumed, *([f"Ignored columns: {listed(ignored)}."] if ignored else [])]:
            prose(note, "Note: ")
        if study.design.pairs:
            prose("Answers are in each pair's own order, which `show` prints when given no --as.", "Note: ")
        _warn_of_gaps(tally, role)
        if role == "judge":
            warn_of_namesakes(study, tally.raters)
        elif tally.recorded and study.unblinded:
            warn("The study is unblinded, so these are marked and kept out of the headline result.")
        if tally.revised_for:
            prose(f"The earlier answers are those of {listed(sorted(tally.revised_for))}.", "Note: ")
        if not dry_run:
            status = status_of(study)
            print_outside_shares(status)
            undo = typed("retract", name, "--last-import", "--reason", "TEXT"), "if this was the wrong file"
            next_steps(*[undo] * bool(tally.revised), *advice(name, study, status))


def _summary(tally: "Imported", role: Role, dry_run: bool) -> str:
    recorded = count(tally.recorded, "ruling" if role == "adjudicator" else "judgment")
    if dry_run:
        return (
            f"Dry run: it would import {recorded}: {tally.recorded - tally.revised:,} added and "
            f"{tally.revised:,} replaced, with {count(tally.disputed, 'item')} then disputed."
        ) + f" {tally.unchanged:,} more would change nothing." * bool(tally.unchanged)
    asides = [f"{tally.revised:,} changing an earlier answer"] if tally.revised else []
    asides += [f"{tally.unchanged:,} more already on the record"] if tally.unchanged else []
    return "; ".join([f"Imported {recorded}", *asides]) + "."


def _warn_of_gaps(tally: "Imported", role: Role) -> None:
    left_out = {
        "on empty runs, or on records without content": tally.left_out,
        "on items that take their answers from an identical item or an earlier study": tally.on_copies,
        "to questions that `when` does not ask, given that person's other answers": tally.not_asked,
    }
    for where, answers in left_out.items():
        if answers:
            warn(f"Left out {count(answers, 'answer')} {where}.")
    if tally.incomplete and role == "reviewer":
        warn(
            f"A required answer is missing from {count(tally.incomplete, 'judgment')}: those items stay open."
        )
    if tally.without_notes and role == "reviewer":
        warn(f"{count(tally.without_notes, 'answer')} came without the note that the rubric asks for.")
