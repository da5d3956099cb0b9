from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviewer.cli.file_options import encoding_option
from reviewer.cli.options import (
    PATH,
    complete_rubric,
    either,
    json_option,
    key_option,
    rubric_option,
    study_argument,
)
from reviewer.cli.printing import next_steps, print_json, prose, say, typed, warn
from reviewer.cli.text.advice import advice
from reviewer.model.errors import ReviewerError
from reviewer.model.text import count, listed

if TYPE_CHECKING:
    from reviewer.organise.amend import Amendment
    from reviewer.store.study import Study

_EFFECTS = {
    "reworded": "Reworded, and not asked again:",
    "changed": "Asked again, as their options changed:",
    "added": "Newly asked:",
    "removed": "No longer counted, though kept on the record:",
}


@click.command()
@study_argument()
@click.argument("file", metavar="[RUBRIC]", required=False, shell_complete=complete_rubric)
@rubric_option("The same as RUBRIC.")
@click.option("--protocol", "protocol_file", type=PATH, metavar="FILE", help="Declare the protocol, late.")
@click.option("--reason", default="", metavar="TEXT", help="Why. It goes into the report.")
@click.option("--dry-run", is_flag=True, help="Say what would be asked again, and change nothing.")
@encoding_option
@key_option
@json_option
def command(
    name: str,
    file: str | None,
    rubric_name: str | None,
    protocol_file: Path | None,
    reason: str,
    dry_run: bool,
    key_path: Path | None,
    as_json: bool,
) -> None:
    """Make RUBRIC the study's next version. Start from `reviewer rubric --of STUDY`.

    Rewording keeps the answers. A criterion whose options changed goes back to reviewers, alone.
    """
    from reviewer.organise.amend import amend
    from reviewer.readers.rubrics.loading import load_rubric
    from reviewer.store.study import Study

    source = either(file, rubric_name, "RUBRIC or --rubric")
    if bool(source) == bool(protocol_file):
        raise click.UsageError("Give either the revised rubric's file, or --protocol FILE.")
    with Study.open(name) as study:
        if protocol_file:
            _declare(study, protocol_file, reason, dry_run, key_path, as_json)
        elif as_json:
            amendment = amend(study, load_rubric(source or ""), reason, dry_run)
            facts = vars(amendment) if amendment else {}
            print_json({"amended": amendment is not None and not dry_run, **facts})
        else:
            preview = partial(_describe, name=name, dry_run=dry_run, has_packets=study.log.has("packed"))
            amendment = amend(study, load_rubric(source or ""), reason, dry_run, preview)
            if amendment is None:
                say("That is the rubric in force. Nothing was changed.")
            elif not dry_run:
                say(f"The rubric is now version {amendment.version}.")
        if not as_json:
            next_steps(*advice(name, study))


def _describe(amendment: "Amendment", name: str, dry_run: bool, has_packets: bool) -> None:
    say(f"{'Dry run: it would make version' if dry_run else 'Making version'} {amendment.version}.")
    for change, effect in _EFFECTS.items():
        if criteria := getattr(amendment, change):
            prose(f"{effect} {listed(criteria, 20)}", "  ")
    say("  All other answers stand.")
    if amendment.reopened:
        say(f"  Open again: {count(amendment.reopened, 'judgment')}")
    if amendment.not_independent:
        warn(
            f"On {amendment.not_independent:,} of those, a ruling, a later stage or the "
            "unblinding came first. The new answers will be marked, and left out of agreement."
        )
    if amendment.unreviewed:
        warn(
            f"{count(amendment.unreviewed, 'item')} took answers from an earlier study, and so have no "
            "reviewer. They will be unreviewed on what is asked anew."
        )
    for absent in amendment.absent:
        warn(
            f"{absent} has left, and has work again. "
            f"Hand it on with `{typed('assign', name, '--from', absent)}`."
        )
    if has_packets:
        warn("Packets already sent hold the earlier version. Merge them, then pack again.")


def _declare(
    study: "Study", file: Path, reason: str, dry_run: bool, key_path: Path | None, as_json: bool
) -> None:
    from reviewer.key.key import Key
    from reviewer.organise.amend import declare_protocol
    from reviewer.readers.documents.loading import load_checked

    protocol = load_checked(file, "protocol")
    if not any(protocol.values()):
        raise ReviewerError("nothing in it is filled in", "Fill in what you know, then try again.", str(file))
    with Key.open(study, key_path) as key:
        is_new = protocol != key.get("protocol")
        strangers = sorted(set(protocol.get("systems") or ()) - set(key.systems_by_run().values()))
        if is_new and not dry_run:
            declare_protocol(study, key, protocol, reason)
    if as_json:
        print_json({"amended": is_new and not dry_run, "protocol": True, "unknown_systems": strangers})
    elif not is_new:
        say("That is the protocol in force. Nothing was changed.")
    else:
        say("Dry run: it would declare the protocol." if dry_run else "The protocol is declared.")
        warn("It comes after the study was made, so it does not count as declared beforehand.")
        if strangers:
            warn(f"It describes {listed(strangers)}, which the study has no runs of. Check the spelling.")
