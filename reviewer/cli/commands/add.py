from pathlib import Path
from typing import Any

import click

from reviewer.cli.options import key_option, study_argument
from reviewer.cli.printing import next_steps, print_json, progress_bar, say, typed
from reviewer.cli.sources_argument import reading_options, sources_from
from reviewer.model.text import count


@click.command()
@study_argument()
@reading_options
@key_option
def command(name: str, key_path: Path | None, dry_run: bool, as_json: bool, **reading: Any) -> None:
    """Bring more runs into a study under way. All or nothing.

    New items are shuffled among those not yet begun. A file that was already read adds nothing.
    """
    from reviewer.cli.text.summary import print_summary
    from reviewer.key.key import Key
    from reviewer.organise.add import add_runs
    from reviewer.store.study import Study

    with Study.open(name) as study, Key.open(study, key_path) as key, progress_bar() as progress:
        summary = add_runs(study, key, sources_from(**reading), progress, dry_run)
    if as_json:
        print_json(summary.to_json())
        return
    added = count(summary.new_runs, "run") if summary.new_runs else "nothing"
    say(f"Dry run: it would add {added}, and hold" if dry_run else f"Added {added}. The study holds")
    print_summary(summary)
    next_steps((typed("status", name), "who has what to do"))
