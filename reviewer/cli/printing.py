"""All that commands print goes through here, so that no text from a run or a person takes effect."""

import json
import shlex
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import environ
from typing import Any

import click

from reviewer.model.text import one_line, visible

_WIDEST_PROSE = 100
# Short work shows no progress bar at all.
_QUIET_SECONDS = 0.4


def say(text: str = "", **style: Any) -> None:
    """Print lines as they are. `style` is click's: bold, dim, fg."""
    click.echo(styled(text, **style))


def styled(text: str, **style: Any) -> str:
    """Safe text with a style, for a line printed with `click.echo`. Pipes get it plain."""
    return click.style(visible(text), **style) if style and not environ.get("NO_COLOR") else visible(text)


def prose(text: str, lead: str = "", **style: Any) -> None:
    """A paragraph, wrapped on a terminal and hanging under `lead`. A pipe gets one line, for grep."""
    if not sys.stdout.isatty():
        say(lead + text)
        return
    width = min(shutil.get_terminal_size().columns, _WIDEST_PROSE)
    indents: dict[str, Any] = {"initial_indent": lead, "subsequent_indent": " " * len(lead)}
    say(
        textwrap.fill(visible(text), width, break_on_hyphens=False, break_long_words=False, **indents),
        **style,
    )


def warn(text: str) -> None:
    prose(text, "Warning: ", fg="yellow")


def table(header: Sequence[str], rows: Sequence[Sequence[object]], align: str = "") -> None:
    """`align` has "<" or ">" for each column; by default the first is left and the rest right."""
    lines = [[_cell(value) for value in row] for row in (header, *rows)]
    align = align or "<".ljust(len(header), ">")
    widths = [max(map(width_of, column)) for column in zip(*lines, strict=True)]
    for place, line in enumerate(lines):
        padded = []
        for text, width, side in zip(line, widths, align, strict=True):
            space = " " * (width - width_of(text))
            padded.append(text + space if side == "<" else space + text)
        if any(line):
            say("  ".join(["", *padded]).rstrip(), **({} if place else {"dim": True}))


def width_of(text: str) -> int:
    """In a terminal's cells. Rich has this too, but loading it would slow every `status`."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def print_json(document: object) -> None:
    click.echo(_json_text(document, indent=2))


def print_json_list(members: Iterable[object]) -> None:
    """One JSON array, written a member at a time, for lists too large to hold."""
    opening = "["
    for member in members:
        click.echo(f"{opening}\n{_json_text(member)}", nl=False)
        opening = ","
    click.echo("[]" if opening == "[" else "\n]")


def typed(*words: object) -> str:
    """A `reviewer` command, quoted so that it can be pasted into a shell."""
    return shlex.join(["reviewer", *map(str, words)])


def next_steps(*steps: tuple[str, str], err: bool = False) -> None:
    """How every command ends: (command, what for) pairs. `err` keeps them out of data on standard output."""
    room = shutil.get_terminal_size().columns - len("Next: " + "  # ")
    width = max((len(command) for command, why in steps if len(command) + len(why) <= room), default=0)
    click.echo(err=err)
    for place, (command, why) in enumerate(steps):
        column = next(
            (start for start in (width, len(command)) if len(command) <= start <= room - len(why)), 0
        )
        gap = " " * (column - len(command) + 2) if column else "\n" + " " * 8
        remark = gap + styled(f"# {one_line(why)}", dim=True) if why else ""
        click.echo(f"{'' if place else 'Next:':<6}{styled(one_line(command), bold=True)}{remark}", err=err)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function to call with (what, done, total). It draws on standard error, on a terminal only."""
    from time import monotonic

    on_terminal, drawn, due = sys.stderr.isatty(), False, monotonic() + _QUIET_SECONDS

    def draw(what: str, done: int, total: int) -> None:
        nonlocal drawn, due
        if on_terminal and monotonic() >= due:
            share = min(done / total, 1) if total else 0
            bar = ("━" * round(share * 30)).ljust(30, "─")
            click.echo(f"\r{what:<12}{bar} {share:4.0%}\x1b[K", nl=False, err=True)
            drawn, due = True, monotonic() + 0.1

    try:
        yield draw
    finally:
        if drawn:
            click.echo("\r\x1b[K", nl=False, err=True)


def _json_text(document: object, indent: int | None = None) -> str:
    # ASCII only, so that no bidirectional or C1 control reaches a terminal.
    return json.dumps(document, indent=indent, allow_nan=False).replace("\x7f", "\\u007f")


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else one_line(str(value))
