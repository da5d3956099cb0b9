"""Blocks to HTML or Markdown. Every string passes through here, to be masked and escaped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from reviewer.blinding.masks.secrets import mask_secrets
from reviewer.model.blocks import Axis, Block, Mark
from reviewer.model.text import visible

ReportFormat = Literal["html", "md"]

# `_` inside a word is no emphasis, and names read better without a backslash in them.
_MARKUP = re.compile(
    r"[\\`*\[\]|~#${]|(?<!\w)_+|(?<!_)_++(?!\w)|(?<=\])\(|:(?=//)|(?<=www)\.|^[-+](?=[\s-]|$)", re.IGNORECASE
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")
_ENTITIES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}
_TEXT_PLOT = 21


@dataclass(frozen=True)
class Chapter:
    anchor: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    kind: str
    question: str
    sizes: Sequence[tuple[str, str]]  # a number and its noun
    finding: str
    footer: str
    summary: Sequence[Block]  # the rest of the first page
    chapters: Sequence[Chapter]


def render(report: Report, form: ReportFormat) -> str:
    return _template(form).render(report=report)


@cache
def _template(form: ReportFormat) -> Template:
    environment = Environment(
        loader=PackageLoader("reviewer.results.report"),
        autoescape=form == "html",
        finalize=_as_html if form == "html" else _as_markdown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(kind=lambda block: type(block).__name__, fenced=_fenced)
    environment.globals.update(text_plot=_text_plot)
    return environment.get_template(f"report.{form}.jinja")


def _safe(text: str) -> str:
    return visible(mask_secrets(text))


def _as_html(value: object) -> object:
    return escape(_safe(value)) if isinstance(value, str) and not isinstance(value, Markup) else value


def _as_markdown(value: object) -> object:
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    text = " ".join(_safe(value).split())
    text = _MARKUP.sub(lambda found: f"\\{found[0][0]}" * len(found[0]), text)
    return _LIST_NUMBER.sub(r"\1\\\2", text).translate(_ENTITIES)


def _fenced(text: str) -> Markup:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return Markup(f"{fence}text\n{_safe(text).rstrip()}\n{fence}")


def _text_plot(mark: Mark | None, axis: Axis) -> Markup:
    drawn = axis.draw(mark, _TEXT_PLOT)
    return Markup(f"`{drawn}`" if drawn else "")
