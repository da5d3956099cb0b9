from pathlib import Path

import click

from reviewer.cli.file_options import ratings_options
from reviewer.cli.options import PATH, NumberRange, json_option, key_option, rubric_option, study_argument
from reviewer.cli.printing import as_options, next_steps, print_json, typed
from reviewer.model.errors import ReviewerError
from reviewer.model.ratings import RatingsLayout
from reviewer.results.calibration.figures import MARGIN, Against


@click.command()
@study_argument("STUDY|RATINGS")
@click.option(
    "--against",
    type=click.Choice(["humans", "reference"], case_sensitive=False),
    help="By default people's final answers, or the reference labels while nobody has answered.",
)
@click.option("--by", metavar="FIELD", help="Also give totals for each value of a field.")
@click.option("--judge", metavar="NAME", help="Measure this judge of the study alone.")
@click.option("--judges", type=PATH, metavar="RATINGS", help="The judges' table, to go with people's.")
@rubric_option("For tables; without it, one is inferred.")
@click.option(
    "--margin",
    type=NumberRange(0, 1),
    default=MARGIN,
    metavar="E",
    show_default=True,
    help="The lead allowed to people in the alternative-annotator test.",
)
@key_option
@json_option
@ratings_options
def command(
    name: str,
    against: Against | None,
    by: str | None,
    judge: str | None,
    judges: Path | None,
    rubric_name: str | None,
    margin: float,
    key_path: Path | None,
    as_json: bool,
    layout: RatingsLayout,
) -> None:
    """Measure how far each model judge can be trusted.

    Against reference labels, reviewers are measured too. While the study is blind, --against reference
    and --by read its key, which goes on the record.
    """
    from reviewer.cli.ratings_argument import print_table_notes, table_named, table_notes
    from reviewer.cli.text.blocks import print_blocks
    from reviewer.results.calibration.blocks import calibration_blocks
    from reviewer.results.calibration.study import calibrate_study
    from reviewer.results.calibration.tables import calibrate_tables, read_judges
    from reviewer.store.study import Study

    people = table_named(name, rubric_name, layout)
    if people:
        if not judges:
            raise ReviewerError("this table needs the judges' beside it", "Add --judges RATINGS.", name)
        if against == "reference" or judge or key_path:
            raise click.UsageError("--against reference, --judge and --key are for a study, not for tables.")
        people, models = read_judges(judges, people, not rubric_name, layout)
        found = calibrate_tables(people, models, by, margin)
        agreement = typed("agreement", name, *as_options(rubric=rubric_name), *layout.flags())
        steps = [(agreement, "how far reviewers agree")]
    else:
        with Study.open(name) as study:
            if judges:
                cure = f"Bring the table in with `{typed('import', name, judges, '--role', 'judge')}`."
                raise ReviewerError("--judges goes with a ratings table, and this is a study", cure, name)
            found = calibrate_study(study, key_path, against=against, by=by, judge=judge, margin=margin)
            steps = _steps(name, [judge] if judge else study.people("judge"), study.unblinded)
    if as_json:
        print_json(found.to_json() | table_notes(people, by))
        return
    print_blocks(calibration_blocks(found), full=True)
    print_table_notes(people, by)
    next_steps(*steps)


def _steps(name: str, judges: list[str], unblinded: bool) -> list[tuple[str, str]]:
    if not judges:
        return [(typed("judge", name, "--help"), "no model has judged this study yet")]
    if not unblinded:
        return [(typed("status", name), "what is left before unblinding")]
    return [
        (typed("compare", name, "--judge", judges[0]), "the systems, on this judge's answers alone"),
        (typed("report", name, "-o", "report.html"), "one file to send round"),
    ]
