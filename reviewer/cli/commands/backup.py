import time
from contextlib import ExitStack
from pathlib import Path

import click

from reviewer.cli.options import PATH, either, json_option, key_option, output_option, study_argument
from reviewer.cli.printing import next_steps, print_json, say, typed


@click.command()
@study_argument()
@click.argument("folder", required=False, type=PATH)
@output_option("The same as FOLDER.")
@click.option("--without-key", is_flag=True, help="Leave key.db out, for a copy that reviewers may see.")
@key_option
@json_option
def command(
    name: str,
    folder: Path | None,
    output: Path | None,
    without_key: bool,
    key_path: Path | None,
    as_json: bool,
) -> None:
    """Copy a study safely, even while people score. The copy is a study like any other.

    FOLDER is new; by default it is backups/NAME-DATE-TIME.
    """
    from reviewer.key.key import Key, key_at_hand
    from reviewer.organise.backup import back_up
    from reviewer.store.study import Study

    folder = either(folder, output, "FOLDER or --output")
    with Study.open(name) as study, ExitStack() as opened:
        with_key = not without_key and key_at_hand(study, key_path)
        key = opened.enter_context(Key.open(study, key_path)) if with_key else None
        folder = folder or Path("backups", f"{study.name}-{time.strftime('%Y%m%d-%H%M%S')}")
        head = back_up(study, key, folder)
    if as_json:
        print_json({"folder": str(folder), "with_key": with_key, "head": head})
        return
    say(f"Copied to {folder}, {'with the key: keep it from reviewers' if key else 'without the key'}.")
    say(f"Chain head: {head}", dim=True)
    next_steps((typed("verify", folder if len(folder.parts) > 1 else f"./{folder}"), "check the copy"))
