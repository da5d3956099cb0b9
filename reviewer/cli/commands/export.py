import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviewer.cli.options import key_option, output_option, study_argument
from reviewer.cli.printing import next_steps, prose, say, styled, typed, warn
from reviewer.model.errors import ReviewerError
from reviewer.model.text import count, listed

if TYPE_CHECKING:
    from reviewer.results.export.records import Records
    from reviewer.results.export.write_back import WrittenBack

_FOLDERS = ("hive", "harness-bench")
_MOST_RUNS_NAMED = 200


@click.command()
@study_argument()
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv", *_FOLDERS], case_sensitive=False),
    help="By default jsonl, or csv for a PATH that ends in .csv.",
)
@output_option("A file, in place of standard output. For hive and harness-bench, a new folder.")
@click.option("--anonymous", is_flag=True, help="Replace reviewers' and adjudicators' names.")
@click.option(
    "--field", "fields", metavar="NAME", multiple=True, help="Add a field of the runs, or a dotted path."
)
@click.option("--long", is_flag=True, help="csv: a row for each reviewer's answer, not for each run.")
@click.option(
    "--set",
    "settings",
    metavar="FIELD=VALUE",
    multiple=True,
    help="hive, harness-bench: supply a field that the runs lack.",
)
@click.option("--write-verdict", is_flag=True, help="hive: set review_verdict where it is absent or none.")
@key_option
def command(
    name: str,
    form: str | None,
    output: Path | None,
    anonymous: bool,
    fields: tuple[str, ...],
    long: bool,
    settings: tuple[str, ...],
    write_verdict: bool,
    key_path: Path | None,
) -> None:
    """Write every run with its judgments, rulings and final answers."""
    from reviewer.results.export.records import Records
    from reviewer.results.publishing.destination import check_ending, check_file
    from reviewer.results.publishing.redaction import unblinded_key
    from reviewer.store.study import Study

    output = None if output == Path("-") else output
    form = form or ("csv" if output and output.suffix.lower() == ".csv" else "jsonl")
    for option, given, forms in (
        ("--field", fields, ("jsonl", "csv")),
        ("--long", long, ("csv",)),
        ("--set", settings, _FOLDERS),
        ("--write-verdict", write_verdict, ("hive",)),
    ):
        if given and form not in forms:
            raise ReviewerError(
                f"{option} means nothing for {form}", f"It is for --format {' or '.join(forms)}."
            )
    if form in _FOLDERS:
        if output is None:
            raise ReviewerError(f"--format {form} writes a folder of files", "Name a new one with -o PATH.")
        _write_folder(name, _written_back(name, key_path, form, settings, write_verdict), output)
        return
    if output:
        check_file(output)
        check_ending(output, form)
    with Study.open(name) as study, unblinded_key(study, key_path) as key:
        _write_records(name, Records(study, key, anonymous=anonymous, fields=fields), form, long, output)


def _write_records(name: str, records: "Records", form: str, long: bool, output: Path | None) -> None:
    from reviewer.results.export.records import json_lines
    from reviewer.results.export.tables import answers_table, csv_lines, items_table
    from reviewer.results.publishing.destination import write_file
    from reviewer.store.database import pages

    table = answers_table if long else items_table
    lines = csv_lines(table(records)) if form == "csv" else json_lines(records)
    if output:
        write_file(output, lines)
        blind = "" if records.unblinded else " The study is still blind, so they name no system."
        say(f"Wrote {count(len(records), 'pair' if records.pairs else 'run')} to {output}.{blind}")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.writelines("".join(page).encode() for page in pages(lines))
    if records.unpaired:
        left = f"{count(len(records.unpaired), 'run')} in no pair, and so in no record"
        click.echo(styled(f"Warning: {left}: {listed(records.unpaired)}.", fg="yellow"), err=True)
    if output or sys.stdout.isatty():
        step = _report(name)
        next_steps(
            step if records.unblinded else (typed("status", name), "what is left to do"), err=not output
        )


def _written_back(
    name: str, key_path: Path | None, form: str, settings: tuple[str, ...], write_verdict: bool
) -> "WrittenBack":
    from reviewer.key.key import Key
    from reviewer.results.dataset import Dataset, require_unblinded
    from reviewer.results.export.harness_bench import harness_bench_records
    from reviewer.results.export.hive import hive_records
    from reviewer.store.study import Study

    with Study.open(name) as study:
        require_unblinded(study)
        with Key.open(study, key_path) as key:
            dataset = Dataset(study, key)
        if form == "hive":
            return hive_records(dataset, settings, write_verdict)
        return harness_bench_records(dataset, settings)


def _write_folder(name: str, written: "WrittenBack", output: Path) -> None:
    from reviewer.results.publishing.destination import write_folder

    write_folder(output, written.files)
    say(f"Wrote {count(len(written.files), 'record')} to {output}, on {written.rubric}.")
    for change, records in written.changes.most_common():
        prose(change, f"{records:>7,}  ")
    for warning, runs in written.warnings.items():
        warn(f"{warning}: {listed(sorted(runs), _MOST_RUNS_NAMED)}.")
    next_steps(_report(name))


def _report(name: str) -> tuple[str, str]:
    return typed("report", name, "-o", "report.html"), "one file to send round"
