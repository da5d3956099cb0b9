import re
from pathlib import Path

import click

from reviewer.cli.options import as_option, consensus_option, json_option, output_option, study_argument
from reviewer.cli.printing import next_steps, print_json, say, typed
from reviewer.model.errors import ReviewerError
from reviewer.model.record import Role
from reviewer.model.text import count, listed


@click.command()
@study_argument()
@as_option("Whose share to pack.", required=True)
@click.option(
    "--role",
    type=click.Choice(["reviewer", "adjudicator"]),
    default="reviewer",
    help="A reviewer's items (the default), or the open disputes.",
)
@output_option("The file to make. By default STUDY-NAME.packet, numbered if that is taken.")
@consensus_option
@json_option
def command(name: str, person: str, role: Role, output: Path | None, consensus: bool, as_json: bool) -> None:
    """Put one person's share in a file, to work on elsewhere. It holds no key and no colleague's name."""
    from reviewer.organise.packing import pack
    from reviewer.review.queue import count_open_disputes
    from reviewer.store.study import Study

    with Study.open(name) as study:
        if role == "reviewer" and not study.find_person(person, role) and count_open_disputes(study):
            cure = f"For an adjudicator, pass --role adjudicator. Reviewers: {listed(study.people(role))}."
            raise ReviewerError(f'"{person}" is not a reviewer here', cure, "--as")
        output = output or _free_name(f"{study.name}-{person}")
        items = pack(study, person, role, output, consensus)
    if as_json:
        print_json({"file": str(output), "holder": person, "role": role, "items": items})
        return
    say(f"Packed {count(items, 'item' if role == 'reviewer' else 'dispute')} for {person} in {output}")
    next_steps(
        (
            typed("score" if role == "reviewer" else "adjudicate", output.name),
            "what they run, on their machine",
        ),
        (typed("merge", name, output), "when the file comes back"),
    )


def _free_name(wanted: str) -> Path:
    stem, number = re.sub(r"[^\w.]+", "-", wanted).strip("-."), 1
    while (file := Path(f"{stem}-{number}.packet" if number > 1 else f"{stem}.packet")).exists():
        number += 1
    return file
