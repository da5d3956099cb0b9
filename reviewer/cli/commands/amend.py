import click

from reviewer.cli.options import complete_rubric, either, json_option, rubric_option, study_argument
from reviewer.cli.printing import next_steps, print_json, prose, say, typed, warn
from reviewer.cli.text.advice import advice
from reviewer.model.text import count, listed

_EFFECTS = {
    "reworded": "Reworded, and not asked again:",
    "changed": "Asked again, as their options changed:",
    "added": "Newly asked:",
    "removed": "No longer counted, though kept on the record:",
}


@click.command()
@study_argument()
@click.argument("file", metavar="RUBRIC", required=False, shell_complete=complete_rubric)
@rubric_option("The same as RUBRIC.")
@click.option("--reason", default="", metavar="TEXT", help="Why. It goes into the report.")
@click.option("--dry-run", is_flag=True, help="Say what would be asked again, and change nothing.")
@json_option
def command(
    name: str, file: str | None, rubric_name: str | None, reason: str, dry_run: bool, as_json: bool
) -> None:
    """Make RUBRIC the study's next version. Start from `reviewer rubric --of STUDY`.

    Rewording keeps the answers. A criterion whose options changed goes back to reviewers, alone.
    """
    from reviewer.organise.amend import amend
    from reviewer.readers.rubrics.loading import load_rubric
    from reviewer.store.study import Study

    if not (source := either(file, rubric_name, "RUBRIC or --rubric")):
        raise click.UsageError("Give the revised rubric's file.")
    with Study.open(name) as study:
        amendment = amend(study, load_rubric(source), reason, dry_run)
        if as_json:
            print_json(
                {"amended": amendment is not None and not dry_run, **(vars(amendment) if amendment else {})}
            )
            return
        if amendment is None:
            say("That is the rubric in force. Nothing was changed.")
        else:
            say(
                f"{'Dry run: it would make' if dry_run else 'The rubric is now'} version {amendment.version}."
            )
            for change, effect in _EFFECTS.items():
                if criteria := getattr(amendment, change):
                    prose(f"{effect} {listed(criteria, 20)}", "  ")
            say("  All other answers stand.")
            if amendment.reopened:
                say(f"  Open again: {count(amendment.reopened, 'assignment')}")
            if amendment.not_independent:
                warn(
                    f"On {amendment.not_independent:,} of those, a ruling, a later stage or the "
                    "unblinding came first. The new answers will count, but not in agreement."
                )
            for absent in amendment.absent:
                warn(
                    f"{absent} has left, and has work again. Hand it on with "
                    f"`{typed('assign', name, '--from', absent)}`."
                )
            if study.log.has("packed") and not dry_run:
                warn("Packets already sent hold the earlier version. Merge them, then pack again.")
        next_steps(*advice(name, study))
