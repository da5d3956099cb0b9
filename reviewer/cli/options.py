"""Arguments and options that mean the same in every command."""

import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_Given = TypeVar("_Given")

PATH = click.Path(path_type=Path, readable=False)


class NumberRange(click.FloatRange):
    """click's own lets "nan" through, since it is neither below nor above any bound."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number: float = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


class GroupedOptions(click.Command):
    """Lists a command's many options under headings. Those in no group come last."""

    def __init__(self, *arguments: Any, groups: Mapping[str, str], **others: Any) -> None:
        super().__init__(*arguments, **others)
        self._titles = {flag: title for title, flags in groups.items() for flag in flags.split()}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in self._titles.values()}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections.setdefault(self._titles.get(option.opts[0], "Other options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


def _names_or_files(names: Iterable[str], begun: str) -> list[CompletionItem]:
    matches = [CompletionItem(name) for name in names if name.startswith(begun)]
    return matches or [CompletionItem(begun, type="file")]


def _complete_study(_ctx: click.Context, _param: click.Parameter, begun: str) -> list[CompletionItem]:
    from reviewer.store.location import studies_in

    return _names_or_files((study.name for study in studies_in()), begun)


def complete_rubric(_ctx: click.Context, _param: click.Parameter, begun: str) -> list[CompletionItem]:
    from reviewer.readers.rubrics.loading import builtin_rubrics

    return _names_or_files(builtin_rubrics(), begun)


def either(argument: _Given | None, option: _Given | None, names: str) -> _Given | None:
    """What can be given in two ways. Of two different values, neither may be passed over in silence."""
    if argument and option and argument != option:
        raise click.UsageError(f"Give {names}, not both.")
    return argument or option


def study_argument(metavar: str = "STUDY") -> Decorator:
    """Passed as `name`."""
    return click.argument("name", metavar=metavar, shell_complete=_complete_study)


def as_option(help: str, *, required: bool = False) -> Decorator:
    """Passed as `person`."""
    return click.option("--as", "person", metavar="NAME", required=required, help=help)


def rubric_option(help: str) -> Decorator:
    """Passed as `rubric_name`."""
    return click.option(
        "--rubric", "rubric_name", metavar="NAME|FILE", shell_complete=complete_rubric, help=help
    )


def output_option(help: str) -> Decorator:
    """Passed as `output`."""
    return click.option("-o", "--output", type=PATH, metavar="PATH", help=help)


json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON document and nothing else."
)
key_option = click.option(
    "--key", "key_path", type=PATH, metavar="PATH", help="The study's key, if it is kept elsewhere."
)


def names_option(*declarations: str, help: str) -> Decorator:
    """Names with commas between them, in one option or several. Passed as a list."""

    def split(_ctx: click.Context, _param: click.Parameter, given: tuple[str, ...]) -> list[str]:
        names = [name.strip() for each in given for name in each.split(",") if name.strip()]
        if given and not names:
            raise click.BadParameter("it names nobody.")
        return names

    return click.option(*declarations, multiple=True, metavar="A,B,C", callback=split, help=help)


consensus_option = click.option(
    "--consensus",
    is_flag=True,
    help="Allow rulings on items that the adjudicator scored. The report shows them.",
)
restricted_option = click.option(
    "--restricted",
    is_flag=True,
    help="For an SSH forced command: nothing that writes a file or starts a program.",
)


def old_new_option(name: str, help: str) -> Decorator:
    """`OLD=NEW`, any number of times. Passed as a dictionary."""

    def parse(_ctx: click.Context, _param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
        pairs = {old.strip(): new.strip() for old, _, new in (each.partition("=") for each in given)}
        if not all(old and new for old, new in pairs.items()):
            raise click.BadParameter("write it as OLD=NEW.")
        return pairs

    return click.option(name, multiple=True, metavar="OLD=NEW", callback=parse, help=help)
