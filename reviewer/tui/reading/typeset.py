"""One row as screen lines: its gutter, its colours, and its wrapping."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reviewer.tui.lines import (
    Line,
    Span,
    abreast,
    crop,
    ending,
    inked,
    pad,
    plain,
    spread,
    tinted,
    width_of,
    wrap,
)
from reviewer.tui.reading.prose import fact_spans, prose_spans
from reviewer.tui.reading.rows import Part, Row

_NARROW = 60
_LONGEST_PROSE = 110
_FLUSH = ("prose", "heading", "output", "failure")
_INKS = {
    "added": "added",
    "removed": "removed",
    "hunk": "muted",
    "remark": "muted italic",
    "stray": "warning",
    "heading": "strong accent",
    "fence": "faint",
    "output": "muted",
    "command": "band",
}
_SIGNS = {"added": ("+", "added good"), "removed": ("-", "removed bad"), "context": (" ", "")}
_GUTTERS = {
    "output": ("  │ ", "border"),
    "failure": ("  ┇ ", "bad"),
    "stray": ("! ", "warning"),
}


class Look(NamedTuple):
    width: int
    pan: int | None = None  # cells scrolled to the right; None wraps instead
    pattern: re.Pattern[str] | None = None
    fold_key: str = ""


def typeset(part: Part, row: Row, look: Look) -> list[Line]:
    if row.label is not None:
        return _label(part, row, look)
    if row.beside is None:
        return _text(part, row, look, "both" if look.width >= _NARROW else "either")
    left = (look.width - 1) // 2
    right = look.width - 1 - left
    halves = (
        _text(part, row, look._replace(width=left), "old"),
        _text(part, row.beside, look._replace(width=right), "new"),
    )
    return [
        [
            *pad(one, left, _INKS.get(row.kind, "")),
            ("│", "border"),
            *pad(other, right, _INKS.get(row.beside.kind, "")),
        ]
        for one, other in abreast(*halves)
    ]


def _label(part: Part, row: Row, look: Look) -> list[Line]:
    label = row.label or []
    if row.kind == "rule":
        return [[("─" * look.width, "border")]]
    if row.kind == "facts":
        return _packed(part.source.lines, look)
    if row.kind == "fold":
        label = [("  ⋯ ", "accent"), *tinted(label, "accent"), (f"  {look.fold_key} unfolds", "faint")]
    elif row.kind == "file":
        label = [("▸ " if part.folded else "▾ ", "muted"), *label]
    elif row.kind == "entry":
        label = [("  ", ""), *ending(label, look.width - width_of(row.aside or []) - 4)]
    label = [piece for text, ink in label for piece in inked(text, _matches(text, look), ink)]
    aside = [*row.aside, (" ", "")] if row.aside else []
    first, *rest = wrap(label, look.width - width_of(aside) - bool(aside))
    lines = [spread(first, aside, look.width), *(pad(line, look.width) for line in rest)]
    return [tinted(line, "band") for line in lines] if row.kind == "file" else lines


def _packed(facts: Sequence[str], look: Look) -> list[Line]:
    """Several facts to a line, to leave room for the work that they explain."""
    lines: list[Line] = []
    for text in facts:
        fact = inked(text, [*fact_spans(text), *_matches(text, look)])
        if lines and width_of(lines[-1] + fact) + 3 <= look.width:
            lines[-1] += [("   ", ""), *fact]
        else:
            lines += wrap(fact, look.width)
    return lines


def _text(part: Part, row: Row, look: Look, numbers: str) -> list[Line]:
    if row.kind == "gap":
        return [[]]
    ink = _INKS.get(row.kind, "")
    text = part.source.lines[row.line][row.start : row.end]
    # Programs line their output up for a terminal's tab stops.
    tab = 8 if row.kind in ("output", "failure") else 4
    body = inked(text, [*_spans(part, row, text), *_matches(text, look)], ink, tab) + (row.aside or [])
    gutter, hanging = _gutters(part, row, numbers)
    room = look.width - width_of(gutter)
    if look.pan is None:
        # Code keeps its shape: what wraps hangs under its own line.
        margin = len(shown := plain(body)) - len(shown.lstrip(" "))
        indent = min(margin + 2 * (row.kind not in _FLUSH), room // 3)
        first, *rest = wrap(body, min(room, _LONGEST_PROSE) if row.kind == "prose" else room, indent)
        lines = [first, *([(" " * indent, ink), *line] for line in rest)]
    elif width_of(body) > look.pan + room:
        lines = [[*crop(body, look.pan, room - 1), ("›", "accent")]]
    else:
        lines = [crop(body, look.pan, room)]
    return [
        (hanging if at or row.start > 1 else gutter) + pad(line, room, ink) for at, line in enumerate(lines)
    ]


def _gutters(part: Part, row: Row, numbers: str) -> tuple[Line, Line]:
    """What stands before the row's first screen line, and before the others."""
    if row.kind not in _SIGNS:
        in_step = part.source.section.kind == "steps"
        gutter = [_GUTTERS.get(row.kind, ("  " if in_step else "", ""))]
        return gutter, gutter
    shown = {
        "both": (row.old, row.new),
        "old": (row.old,),
        "new": (row.new,),
        "either": (row.new or row.old,),
    }
    figures = "".join(f"{number or '':>{part.digits}} " for number in shown[numbers])
    sign, sign_ink = _SIGNS[row.kind]
    ink = f"{_INKS.get(row.kind, '')} faint"
    return (
        [(figures, ink), (sign + " ", sign_ink)],
        [("↪ ".rjust(len(figures)), ink), (sign + " ", sign_ink)],
    )


def _spans(part: Part, row: Row, text: str) -> list[Span]:
    if row.kind == "prose":
        return prose_spans(text)
    if row.kind == "fact":
        return fact_spans(text)
    if row.kind == "hunk":
        return [(0, text.find("@@", 2) + 2, "faint")]
    coloured = row.block.spans if row.block else None
    spans = [(a - row.start, b - row.start, ink) for a, b, ink in (coloured or {}).get(row.line, ())]
    if row.change:
        spans += [(*each, f"{row.kind}-word") for each in row.change.words(row.line)]
    return spans


def _matches(text: str, look: Look) -> list[Span]:
    return [(*match.span(), "match") for match in look.pattern.finditer(text)] if look.pattern else []
