"""All that commands print goes through here, so that no text from a run or a person takes effect."""

import json
import os
import shlex
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import zip_longest
from time import monotonic
from typing import TYPE_CHECKING, Any

import click

from reviewer.model.errors import OutputFailed
from reviewer.model.text import one_line, visible

if TYPE_CHECKING:
    from rich.progress import Progress

_WIDEST_PROSE = 100
_WIDEST_PIPE = 10_000
# In a table on a terminal: a longer title over figures wraps, and words are given at least this room.
_WIDEST_TITLE, _NARROWEST_WORDS = 16, 18
# Short work shows no progress bar at all.
_QUIET_SECONDS = 0.4


def say(text: str = "", **style: Any) -> None:
    """Print lines as they are. `style` is click's: bold, dim, fg."""
    _echo(styled(text, **style))


def say_lines(lines: Iterable[str]) -> None:
    """Print what `styled` gave, in one write."""
    _echo("\n".join(lines))


def styled(text: str, **style: Any) -> str:
    """Safe text with a style, for a line printed with `click.echo`. Pipes get it plain."""
    return click.style(visible(text), **style) if style and not os.environ.get("NO_COLOR") else visible(text)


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


def say_rest(left_out: int, option: str = "--json") -> None:
    """Under a list that was cut short. `option` lists everything."""
    if left_out > 0:
        say(f"  and {left_out:,} more; {option} lists them all", dim=True)


def has_width() -> bool:
    """Whether tables must fit a terminal's columns."""
    return sys.stdout.isatty() or "COLUMNS" in os.environ


def table(
    header: Sequence[str], rows: Sequence[Sequence[object]], align: str = "", styles: Sequence[str] = ()
) -> None:
    """`align` has "<" for each column of words and ">" for each of figures; by default the first is words.

    A cell that is a tuple has several lines, and `styles` has Rich's for each row. On a terminal, words
    wrap, and figures that do not fit go on in another table. A pipe gets whole lines, for grep.
    """
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    console = Console(width=shutil.get_terminal_size().columns if has_width() else _WIDEST_PIPE)
    titles = [Text(one_line(title)) for title in header]
    cells = [[Text(_cell(value)) for value in row] for row in rows]
    align = align or "<".ljust(len(header), ">")
    words = [place for place, side in enumerate(align) if side == "<"]

    def widest(place: int) -> int:
        return max((console.measure(row[place]).maximum for row in cells), default=0)

    longest_title = _WIDEST_TITLE if has_width() else _WIDEST_PIPE
    widths = {
        place: max(widest(place), min(titles[place].cell_len, longest_title))
        for place, side in enumerate(align)
        if side == ">"
    }
    room = console.width - sum(2 + min(widest(place), _NARROWEST_WORDS) for place in words)
    for number, figures in enumerate(_fitting_groups(widths, room)):
        shown = sorted([*words, *figures])
        columns = [
            Column(
                titles[p], justify="right" if p in widths else "left", width=widths.get(p), overflow="fold"
            )
            for p in shown
        ]
        grid = Table(*columns, box=None, padding=(0, 0, 0, 2), header_style="dim", show_header=any(header))
        for row, style in zip_longest(cells, styles):
            grid.add_row(*(row[place] for place in shown), style=style or None)
        with console.capture() as drawn:
            console.print(grid)
        lines = click.unstyle(drawn.get()) if os.environ.get("NO_COLOR") else drawn.get()
        _echo("\n" * bool(number) + "\n".join(map(str.rstrip, lines.rstrip("\n").split("\n"))))


def _fitting_groups(widths: dict[int, int], room: int) -> list[list[int]]:
    groups: list[list[int]] = [[]]
    for place, width in widths.items():
        if groups[-1] and sum(2 + widths[each] for each in groups[-1]) + 2 + width > room:
            groups.append([])
        groups[-1].append(place)
    return groups


def print_json(document: object) -> None:
    _echo(_json_text(document, indent=2))


def print_json_list(members: Iterable[object]) -> None:
    """One JSON array, written a member at a time, for lists too large to hold."""
    opening = "["
    for member in members:
        _echo(f"{opening}\n{_json_text(member)}", nl=False)
        opening = ","
    _echo("[]" if opening == "[" else "\n]")


def typed(*words: object) -> str:
    """A `reviewer` command, quoted so that it can be pasted into a shell."""
    command = ["reviewer", *map(str, words)]
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return list2cmdline(command)
    return shlex.join(command)


def as_options(**given: object) -> list[str]:
    """Options to repeat in a suggested command. Those without a value are left out, and a tuple repeats."""
    values = {name: value if isinstance(value, tuple) else (value,) for name, value in given.items()}
    return [word for name, own in values.items() for each in own if each for word in (f"--{name}", str(each))]


def next_steps(*steps: tuple[str, str], err: bool = False) -> None:
    """How every command ends: (command, what for) pairs. `err` keeps them out of data on standard output."""
    room = shutil.get_terminal_size().columns - len("Next: " + "  # ")
    width = max((len(command) for command, why in steps if len(command) + len(why) <= room), default=0)
    _echo(err=err)
    for place, (command, why) in enumerate(steps):
        column = next(
            (start for start in (width, len(command)) if len(command) <= start <= room - len(why)), 0
        )
        gap = " " * (column - len(command) + 2) if column else "\n" + " " * 8
        remark = gap + styled(f"# {one_line(why)}", dim=True) if why else ""
        _echo(f"{'' if place else 'Next:':<6}{styled(one_line(command), bold=True)}{remark}", err=err)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function to call with (what, done, total). It draws on standard error, on a terminal only."""
    due, bar = monotonic() + _QUIET_SECONDS, None

    def draw(what: str, done: int, total: int) -> None:
        nonlocal due, bar
        if monotonic() < due or not sys.stderr.isatty():
            return
        bar = bar or stack.enter_context(_new_bar())
        bar.update(bar.task_ids[0], description=what, completed=done, total=total, refresh=True)
        due = monotonic() + 0.1

    with ExitStack() as stack:
        yield draw


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = TextColumn("{task.description:<11}", markup=False), BarColumn(30), TaskProgressColumn()
    # No thread refreshes it, since commands start worker processes while it shows.
    bar = Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    )
    bar.add_task("")
    return bar


def discard_output() -> None:
    """After a failed write. Otherwise Python tries it again on exit, and complains."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _echo(text: str = "", nl: bool = True, err: bool = False) -> None:
    try:
        click.echo(text, nl=nl, err=err)
    except BrokenPipeError:
        raise
    except OSError as error:
        discard_output()
        cure = "Any change that the command makes was made. `reviewer status` shows how the study stands."
        raise OutputFailed(f"the output could not be written: {error.strerror}", cure) from None


def _json_text(document: object, indent: int | None = None) -> str:
    # ASCII only, so that no bidirectional or C1 control reaches a terminal.
    return json.dumps(document, indent=indent, allow_nan=False).replace("\x7f", "\\u007f")


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        return "\n".join(map(_cell, value))
    return f"{value:,}" if isinstance(value, int) else one_line(str(value))
