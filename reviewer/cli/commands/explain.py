from pathlib import Path

import click

from reviewer.cli.options import json_option, key_option, study_argument
from reviewer.cli.printing import as_options, next_steps, print_json, say, typed, warn


@click.command()
@study_argument()
@click.option("--system", metavar="NAME", help="Whose losses. By default, the last system's.")
@click.option("--versus", metavar="NAME", help="Against whom. By default, the first.")
@click.option("--criterion", metavar="ID", help="On what. By default, the overall score.")
@click.option("--full", is_flag=True, help="Show every loss with all its notes, and every system's shares.")
@key_option
@json_option
def command(
    name: str,
    system: str | None,
    versus: str | None,
    criterion: str | None,
    full: bool,
    key_path: Path | None,
    as_json: bool,
) -> None:
    """Show where a system loses, and what reviewers said about it.

    It counts and quotes, and infers no cause. The study must be unblinded first.
    """
    from reviewer.cli.text.blocks import print_blocks
    from reviewer.key.key import Key
    from reviewer.results.comparison.notes import simulation_note
    from reviewer.results.dataset import require_unblinded
    from reviewer.results.explanation.blocks import explanation_blocks
    from reviewer.results.explanation.explain import explain_study
    from reviewer.results.explanation.reviewed import simulated_reviewers
    from reviewer.store.study import Study

    with Study.open(name) as study:
        require_unblinded(study)
        with Key.open(study, key_path) as key:
            found = explain_study(study, key, system, versus, criterion)
        simulated = simulated_reviewers(study)
    if as_json:
        print_json(found.to_json())
        return
    print_blocks(explanation_blocks(found, full), full)
    if simulated:
        say()
        warn(simulation_note(simulated))
    again = as_options(system=system, versus=versus, key=key_path)
    in_full = typed("explain", name, *again, *as_options(criterion=criterion), "--full")
    steps = [] if full else [(in_full, "every loss and note")]
    next_steps(*steps, (typed("browse", name, *again), "the runs side by side"))
