"""A rounded box with words set into its edges, and a scroll bar for its right side."""

from collections.abc import Sequence

from reviewer.tui.lines import Line, crop, pad, shorten, width_of


def frame(
    body: Sequence[Line],
    width: int,
    height: int,
    title: Line | None = None,
    corner: Line | None = None,
    status: Line | None = None,
    extent: tuple[float, float] | None = None,
    ink: str = "border",
) -> list[Line]:
    """Exactly `height` lines of `width` cells. `extent` is the part of the whole that is in view."""
    inside, rows = width - 2, height - 2
    thumb = range(0)
    if extent:
        size = min(max(round((extent[1] - extent[0]) * rows), 1), rows - 1)
        start = rows - size if extent[1] >= 1 else min(int(extent[0] * rows), rows - size - 1)
        thumb = range(start, start + size)
    lines = [_edge("╭╮", title or [], corner or [], width, ink)]
    for index in range(rows):
        line = body[index] if index < len(body) else []
        right = ("┃", "muted") if index in thumb else ("│", ink)
        line = pad(line, inside) if width_of(line) <= inside else crop(line, 0, inside)
        lines.append([("│", ink), *line, right])
    return [*lines, _edge("╰╯", [], status or [], width, ink)]


def _edge(corners: str, left: Line, right: Line, width: int, ink: str) -> Line:
    left = _spaced(shorten(left, width - 6))
    right = _spaced(shorten(right, width - 7 - width_of(left)))
    rule = "─" * (width - 4 - width_of(left) - width_of(right))
    return [(corners[0] + "─", ink), *left, (rule, ink), *right, ("─" + corners[1], ink)]


def _spaced(words: Line) -> Line:
    return [(" ", ""), *words, (" ", "")] if words else []


def inset(lines: Sequence[Line]) -> list[Line]:
    return [[(" ", ""), *line] for line in lines]


def window(size: int, rows: int, first: int, last: int) -> int:
    """Where to start showing `rows` of `size` lines, so that `first` to `last` are in the middle."""
    return max(min(first - max(rows - (last - first + 1), 0) // 2, size - rows), 0)


def extent_of(start: int, rows: int, size: int) -> tuple[float, float] | None:
    return (start / size, (start + rows) / size) if size > rows else None
