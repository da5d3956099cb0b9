from pathlib import Path

import click

from reviewer.cli.file_options import encoding_option, map_option
from reviewer.cli.options import PATH, as_option, json_option, key_option, old_new_option, study_argument
from reviewer.cli.printing import next_steps, print_json, say, say_rest, table, typed, warn
from reviewer.model.text import count

_MOST_LISTED = 40


@click.command()
@study_argument()
@click.argument("file", required=False, type=PATH)
@as_option("Stands in for the `rater` column.")
@map_option("The table's column for item, rater, tag, note or step.")
@old_new_option("--merge", "Count the tag OLD as NEW: one kind under two names.")
@encoding_option
@key_option
@json_option
def command(
    name: str,
    file: Path | None,
    person: str | None,
    mapping: dict[str, str],
    merge: dict[str, str],
    key_path: Path | None,
    as_json: bool,
) -> None:
    """Take in tags given elsewhere, or merge two of them. Either way, it lists the tags in use.

    FILE has the columns item, rater and tag and, where known, note and step. An item is its code, or a
    run's id. A step is the number that reviewers see. Tags reopen nothing.
    """
    from reviewer.organise.tagging import count_tags, import_tags, merge_tags
    from reviewer.readers.ratings.tags import read_tags
    from reviewer.store.study import Study

    if file and merge:
        raise click.UsageError("Give FILE or --merge, not both.")
    with Study.open(name) as study:
        tagged = import_tags(study, read_tags(file, mapping, person or ""), key_path) if file else None
        if merge:
            merge_tags(study, merge)
        in_use, unblinded = count_tags(study), study.unblinded
    if as_json:
        print_json({**(tagged._asdict() if tagged else {}), "merged": merge, "tags": in_use})
        return
    if tagged:
        known = f"; {tagged.known:,} more already on the record" if tagged.known else ""
        say(f"Added {count(tagged.added, 'tag')} to {count(tagged.items, 'item')}{known}.")
        if tagged.past_the_end:
            warn(
                f"The step of {count(tagged.past_the_end, 'tag')} is past the last that its item shows. If "
                "the table counts messages, and not the steps that reviewers see, `reviewer retract` these "
                "tags and take them in again with --map step= to leave steps out."
            )
        if tagged.added and not tagged.blind:
            warn("The study is unblinded, so these are marked as not blind, and counted apart.")
    for old, new in merge.items():
        say(f'"{old}" now counts as "{new}".')
    if in_use:
        table(["Tag", "Items"], list(in_use.items())[:_MOST_LISTED])
    else:
        say("No item has a tag yet.")
    say_rest(len(in_use) - _MOST_LISTED)
    if unblinded:
        next_steps((typed("explain", name), "where each system loses, and why"))
    else:
        next_steps((typed("tag", name, "--merge", "OLD=NEW"), "if two names mean one kind"))
