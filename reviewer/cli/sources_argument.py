"""For commands that read runs: SOURCE, and the options for reading it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewer.cli.options import PATH, json_option
from reviewer.model.errors import ReviewerError

if TYPE_CHECKING:
    from reviewer.organise.making.gathering import Sources

_OPTIONS = (
    click.argument("paths", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(readable=False)),
    click.option("--tasks", type=PATH, metavar="FILE", help="A table of `task` and `prompt`."),
    click.option("--layout", default="", metavar="PATTERN", help="Read paths as in '{system}/{task}/*'."),
    click.option(
        "--map", "maps", multiple=True, metavar="FIELD=SOURCE_FIELD", help="Take a field from another column."
    ),
    click.option("--sha256", default="", metavar="HASH", help="What a source given as a URL must hash to."),
    click.option("--skip-bad", is_flag=True, help="Go on past unreadable records, and count them."),
    click.option("--dry-run", is_flag=True, help="Print the summary, and change nothing."),
    json_option,
)


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def sources_from(
    paths: Sequence[str], tasks: Path | None, layout: str, maps: Sequence[str], sha256: str, skip_bad: bool
) -> "Sources":
    from reviewer.organise.making.gathering import Sources
    from reviewer.readers.sources import ReadOptions

    mapping = {}
    for given in maps:
        name, equals, source = given.partition("=")
        if not (name.strip() and equals):
            raise ReviewerError(
                f'"{given}" is not FIELD=SOURCE_FIELD', "For example: --map task=case_id", "--map"
            )
        mapping[name.strip()] = source.strip()
    return Sources(
        paths, ReadOptions(layout=layout, mapping=mapping, skip_bad=skip_bad, sha256=sha256), tasks
    )
