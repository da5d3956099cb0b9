from pathlib import Path

import click

from reviewer.cli.file_options import ratings_options
from reviewer.cli.options import json_option, key_option, rubric_option, study_argument
from reviewer.cli.printing import as_options, next_steps, print_json, say, typed, warn
from reviewer.model.errors import ReviewerError
from reviewer.model.ratings import RatingsLayout


@click.command()
@study_argument("STUDY|RATINGS")
@rubric_option("For a ratings table: its rubric. Without one, the scales are inferred.")
@click.option("--by", metavar="FIELD", help="Also compare within each value of this field or column.")
@click.option("--judge", metavar="NAME", help="Use this model judge's answers alone.")
@click.option(
    "--verdict",
    metavar="FIELD[=VALUE]",
    help="Set people's scores against an automatic verdict, such as tests'. VALUE is the one that passes.",
)
@click.option(
    "--assist",
    metavar="JUDGE|FIELD[=VALUE]",
    help="Narrow the intervals with a score that every task has, where people scored a random share.",
)
@click.option("--full", is_flag=True, help="Show every pair, criterion and task, and the claim's grounds.")
@key_option
@json_option
@ratings_options
def command(
    name: str,
    rubric_name: str | None,
    by: str | None,
    judge: str | None,
    verdict: str | None,
    assist: str | None,
    full: bool,
    key_path: Path | None,
    as_json: bool,
    layout: RatingsLayout,
) -> None:
    """Set the systems side by side, and say how sure the result is.

    Systems are paired by task. A study must be unblinded first.
    """
    from reviewer.cli.ratings_argument import print_table_notes, table_named, table_notes
    from reviewer.cli.text.blocks import print_blocks
    from reviewer.key.key import Key
    from reviewer.results.comparison.blocks import comparison_blocks, conclusion_blocks
    from reviewer.results.comparison.compare import compare_study, compare_table
    from reviewer.results.dataset import require_unblinded
    from reviewer.store.study import Study

    table = table_named(name, rubric_name, layout)
    if table and (judge or key_path):
        option = "--judge" if judge else "--key"
        raise ReviewerError(f"{option} is for a study, and this is a ratings table", "Leave it out.", name)
    if table and assist:
        cause = (
            "--assist needs tasks that a study drew at random, and a table does not show how its were chosen"
        )
        raise ReviewerError(cause, "Make a study with `reviewer new --human-share F`.", name)
    if judge and assist:
        raise click.UsageError(
            "--assist helps people's answers, and --judge replaces them: give one of the two."
        )
    calibrated, stand_in = [], None
    if table:
        found, rubric = compare_table(table, by, verdict), table.rubric
    else:
        with Study.open(name) as study:
            require_unblinded(study)
            with Key.open(study, key_path) as key:
                found = compare_study(study, key, by, judge, verdict=verdict, assist=assist)
                rubric = study.rubric
                if found.judge:
                    from reviewer.results.calibration.study import calibrations_of

                    calibrated = calibrations_of(found.judge, study, key)
            if not (judge or assist) and any(account.unscored for account in found.systems.values()):
                answered = study.log.items_judged("judge")
                stand_in = max(answered, key=answered.__getitem__, default=None)
    if as_json:
        beside = {"calibration": [each.to_json() for each in calibrated]} if found.judge else {}
        print_json(found.to_json() | table_notes(table, by) | beside)
        return
    print_blocks(comparison_blocks(found, rubric, full), full)
    print_table_notes(table, by)
    for calibration in calibrated:
        from reviewer.results.calibration.blocks import calibration_blocks

        say()
        print_blocks(calibration_blocks(calibration), full)
    if found.judge and not calibrated:
        warn(f"{found.judge} is not calibrated: no person or reference label has checked it.")
    say()
    print_blocks(conclusion_blocks(found), full)

    again = [
        *as_options(rubric=rubric_name, by=by, judge=judge, verdict=verdict, assist=assist, key=key_path),
        *layout.flags(),
    ]
    steps = [] if full else [(typed("compare", name, *again, "--full"), "every pair, criterion and task")]
    if stand_in:
        instead = typed("compare", name, *as_options(by=by, judge=stand_in, key=key_path))
        steps.insert(0, (instead, "by this model's answers"))
    if table:
        steps.append(
            (
                typed("agreement", name, *as_options(rubric=rubric_name), *layout.flags()),
                "how far reviewers agree",
            )
        )
    else:
        same_key = as_options(key=key_path)
        steps.append((typed("explain", name, *same_key), "where a system loses, and why"))
        steps.append((typed("report", name, *same_key, "-o", "report.html"), "one file to send round"))
    next_steps(*steps)
