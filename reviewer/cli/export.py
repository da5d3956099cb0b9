"""reviewer export"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviewer.cli.options import key_option, output_option, study_argument
from reviewer.cli.printing import next_steps, say, styled, typed
from reviewer.model.text import count, listed

if TYPE_CHECKING:
    from reviewer.results.export.records import Records


@click.command()
@study_argument()
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv"], case_sensitive=False),
    help="By default jsonl, or csv for a PATH that ends in .csv.",
)
@output_option("Write here, and not to standard output.")
@click.option("--anonymous", is_flag=True, help="Replace reviewers' and adjudicators' names.")
@click.option("--field", "fields", metavar="NAME", multiple=True, help="Add a field that came with the runs.")
@click.option("--long", is_flag=True, help="csv: a row for each reviewer's answer, not for each run.")
@key_option
def command(
    name: str,
    form: str | None,
    output: Path | None,
    anonymous: bool,
    fields: tuple[str, ...],
    long: bool,
    key_path: Path | None,
) -> None:
    """Write every run with its judgments, rulings and final answers."""
    from reviewer.key.key import Key
    from reviewer.results.export.destination import check_file
    from reviewer.results.export.records import Records
    from reviewer.store.study import Study

    output = None if output == Path("-") else output
    form = form or ("csv" if output and output.suffix.lower() == ".csv" else "jsonl")
    if output:
        check_file(output)
    with Study.open(name) as study, Key.open(study, key_path) if study.unblinded else nullcontext() as key:
        records = Records(study, key, anonymous=anonymous, fields=fields)
    _write_records(name, records, form, long, output)


def _write_records(name: str, records: "Records", form: str, long: bool, output: Path | None) -> None:
    from reviewer.results.export.destination import write_file
    from reviewer.results.export.records import json_lines
    from reviewer.results.export.tables import answers_table, csv_lines, items_table

    table = answers_table if long else items_table
    lines = csv_lines(table(records)) if form == "csv" else json_lines(records)
    if output:
        write_file(output, lines)
        blind = "" if records.unblinded else " The study is still blind, so they name no system."
        say(f"Wrote {count(len(records), 'pair' if records.pairs else 'run')} to {output}.{blind}")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(line.encode() for line in lines)
    if records.unpaired:
        left = f"{count(len(records.unpaired), 'run')} in no pair, and so in no record"
        click.echo(styled(f"Warning: {left}: {listed(records.unpaired)}.", fg="yellow"), err=True)
    if output or sys.stdout.isatty():
        step = (typed("report", name, "-o", "report.html"), "one file to send round")
        next_steps(
            step if records.unblinded else (typed("status", name), "what is left to do"), err=not output
        )
