from pathlib import Path

import click

from reviewer.cli.options import PATH, as_option, consensus_option, json_option, key_option, study_argument
from reviewer.cli.printing import next_steps, print_json, progress_bar, prose, say, warn
from reviewer.cli.text.advice import advice, warn_of_namesakes
from reviewer.model.record import Role
from reviewer.model.text import count, listed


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
@consensus_option
@key_option
@json_option
def command(
    name: str,
    file: Path,
    role: Role,
    person: str | None,
    consensus: bool,
    key_path: Path | None,
    as_json: bool,
) -> None:
    """Take in answers given elsewhere, marked as imported. All or nothing.

    RATINGS has the columns item, rater, criterion and value, or item, rater and one for each criterion.
    An item is its code, or a run's id. An adjudicator's `note` is the ruling's reason.
    """
    from reviewer.organise.imports import import_ratings
    from reviewer.readers.ratings.loading import read_ratings
    from reviewer.store.study import Study

    with Study.open(name) as study:
        table = read_ratings(file, study.rubric, person or "", allow_unscorable=role == "adjudicator")
        with progress_bar() as progress:
            tally = import_ratings(study, table, role, key_path, consensus, progress).to_json()
        ignored = list(table.other_columns or ())
        if as_json:
            print_json(tally | {"ignored_columns": ignored})
            return
        noun = "ruling" if role == "adjudicator" else "judgment"
        asides = [f"{tally['revised']:,} changing an earlier answer"] if tally["revised"] else []
        asides += [f"{tally['unchanged']:,} more already on the record"] if tally["unchanged"] else []
        say("; ".join([f"Imported {count(tally['recorded'], noun)}", *asides]) + ".")
        for note in [*table.assumed, *([f"Ignored columns: {listed(ignored)}."] if ignored else [])]:
            prose(note, "Note: ")
        if tally["left_out"]:
            warn(
                f"Left out {count(tally['left_out'], 'answer')} on empty runs, or on records without content."
            )
        if study.design.pairs:
            prose("Answers are in each pair's own order, which `show` prints when given no --as.", "Note: ")
        if tally["incomplete"] and role == "reviewer":
            warn(
                "A required answer is missing from "
                f"{count(tally['incomplete'], noun)}: those items stay open."
            )
        if tally["without_notes"] and role == "reviewer":
            warn(f"{count(tally['without_notes'], 'answer')} came without the note that the rubric asks for.")
        if role == "judge":
            warn_of_namesakes(study, sorted({rating.rater for rating in table.ratings}))
        next_steps(*advice(name, study))
