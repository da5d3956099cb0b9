from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviewer.cli.options import key_option, output_option, study_argument
from reviewer.cli.printing import as_options, next_steps, prose, say, typed
from reviewer.model.text import one_line

if TYPE_CHECKING:
    from reviewer.results.report.facts import Extra


@click.command()
@study_argument()
@output_option("The file to write: .html or .md. By default STUDY-report.html.")
@click.option(
    "--include",
    "extras",
    type=click.Choice(["names", "notes", "prompts", "code", "examples"], case_sensitive=False),
    multiple=True,
    help="Publish this too; `examples` quotes notes on a few losses. Can be repeated.",
)
@click.option("--by", metavar="FIELD", help="Also compare within each value of this field.")
@key_option
def command(
    name: str, output: Path | None, extras: tuple["Extra", ...], by: str | None, key_path: Path | None
) -> None:
    """Write the finding, and all that a sceptical reader needs, as one file.

    It holds no prompts, code, notes or reviewers' names unless you include them. A study that is
    still blind gets an interim report, which names no system.
    """
    from reviewer.results.publishing.redaction import unblinded_key
    from reviewer.results.report.write import write_report
    from reviewer.store.study import Study

    with Study.open(name) as study, unblinded_key(study, key_path) as key:
        output = output or Path(f"{study.name}-report.html")
        report = write_report(study, key, output, extras, by)
    prose(one_line(report.finding), bold=True)
    say(f"Wrote {one_line(str(output))}.")
    if key:
        export = typed("export", name, *as_options(key=key_path), "--anonymous", "-o", "records.jsonl")
        next_steps((export, "the records behind it"))
    else:
        next_steps((typed("status", name), "what is left before unblinding"))
