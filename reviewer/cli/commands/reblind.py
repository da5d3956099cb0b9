from pathlib import Path

import click

from reviewer.cli.options import json_option, key_option, study_argument
from reviewer.cli.printing import next_steps, print_json, progress_bar, prose, say, typed
from reviewer.model.text import count


@click.command()
@study_argument()
@click.option("--hide", multiple=True, metavar="WORD", help="Mask one more word.")
@click.option(
    "--repo", multiple=True, metavar="[NAME=]PATH", help="A git repository that has moved, or was left out."
)
@key_option
@json_option
def command(
    name: str, hide: tuple[str, ...], repo: tuple[str, ...], key_path: Path | None, as_json: bool
) -> None:
    """Blind the items again with more words masked. Refused once a judgment or a packet exists."""
    from reviewer.key.key import Key
    from reviewer.organise.reblind import reblind
    from reviewer.repository.git import repository_paths
    from reviewer.store.study import Study

    if not hide and not repo:
        raise click.UsageError("Missing option '--hide'.")
    with Study.open(name) as study, Key.open(study, key_path) as key, progress_bar() as progress:
        changed, audit = reblind(study, key, hide, repository_paths(repo), progress)
    leak, verdict = (audit.leak, audit.verdict) if audit else (None, "Stopped, so the leakage is unmeasured.")
    if as_json:
        print_json({"changed": changed, "leak": leak, "verdict": verdict})
        return
    say(f"Blinded again: {count(changed, 'item')} changed.")
    prose(verdict, "Audit: ")
    go_on, look = (typed("status", name), "go on"), (typed("audit", name), "what still leaks")
    next_steps(look if leak or not audit else go_on)
