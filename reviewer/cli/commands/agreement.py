import click

from reviewer.cli.file_options import ratings_options
from reviewer.cli.options import json_option, rubric_option, study_argument
from reviewer.cli.printing import as_options, next_steps, print_json, typed
from reviewer.model.ratings import RatingsLayout


@click.command()
@study_argument("STUDY|RATINGS")
@rubric_option("For a ratings table: its rubric. Without one, the scales are inferred.")
@click.option("--full", is_flag=True, help="Add kappas, AC1 and AC2, ICC, severity and confused options.")
@json_option
@ratings_options
def command(name: str, rubric_name: str | None, full: bool, as_json: bool, layout: RatingsLayout) -> None:
    """Measure how far reviewers agree on each criterion.

    Only what people said independently counts: no ruling, no model judge, and no answer given after a
    ruling or after unblinding. It needs no key, and names no system.
    """
    from reviewer.cli.ratings_argument import print_table_notes, table_named, table_notes
    from reviewer.cli.text.blocks import print_blocks
    from reviewer.results.agreement_blocks import agreement_blocks
    from reviewer.review.agreement.measure import agreement
    from reviewer.review.agreement.study import study_agreement
    from reviewer.store.study import Study

    again = [name, *as_options(rubric=rubric_name), *layout.flags()]
    steps = [] if full else [(typed("agreement", *again, "--full"), "who differs, and on what")]
    table = table_named(name, rubric_name, layout)
    if table:
        found = agreement(table.rubric, table.ratings, full)
        if table.ratings[0].system:
            steps.append((typed("compare", *again), "set the systems side by side"))
    else:
        with Study.open(name) as study:
            found = study_agreement(study, full)
        steps.append((typed("status", name), "see what is left to do"))
    if as_json:
        print_json(found.to_json() | table_notes(table))
        return
    print_blocks(agreement_blocks(found))
    print_table_notes(table)
    next_steps(
        *steps or [(typed("import", "STUDY", name, *layout.flags()), "bring these answers into a study")]
    )
