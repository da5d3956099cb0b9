"""A line of the screen as plain data, and the ways to measure, cut and wrap one.

A line is a list of (text, ink). An ink is names from the theme, separated by spaces, later ones on
top. A word that begins with "@" names the action that a click there runs. Text is never parsed, so
nothing in it can be taken for markup.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, zip_longest

from rich.cells import cell_len, chop_cells, set_cell_size

from reviewer.model.text import one_line

Line = list[tuple[str, str]]
Span = tuple[int, int, str]

_JOINS = "/(.,_-=["
_UNUSUAL = re.compile(r"([^ -~])")


def harmless(text: str) -> str:
    return text if text.isascii() and text.isprintable() else one_line(text)


def _disarmed(line: Line) -> Line:
    whole = plain(line)
    return line if harmless(whole) == whole else [(harmless(text), ink) for text, ink in line]


def cells(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def width_of(line: Line) -> int:
    whole = plain(line)
    # The emoji selector widens the character before it, but pieces are cut and padded one by one.
    return sum(cells(text) for text, _ in line) if "\ufe0f" in whole else cells(whole)


def plain(line: Line) -> str:
    return "".join([text for text, _ in line])


def tinted(line: Line, ink: str) -> Line:
    return [(text, f"{own} {ink}") for text, own in line]


def inked(text: str, spans: Sequence[Span] = (), ink: str = "", tab: int = 4) -> Line:
    """Text with spans laid over it in order, its tabs expanded and its hidden characters marked."""
    size = len(text)
    cuts = sorted({0, size, *(edge for span in spans for edge in span[:2] if 0 < edge < size)})
    place = {cut: index for index, cut in enumerate(cuts)}
    inks = [ink] * (len(cuts) - 1)
    for start, end, over in spans:
        if start < size and end > 0:
            for index in range(place[max(start, 0)], place[min(end, size)]):
                inks[index] += " " + over
    line = [(text[start:end], own) for (start, end), own in zip(pairwise(cuts), inks, strict=True)]
    return line if harmless(text) == text else _marked(line, tab)


def _marked(line: Line, tab: int) -> Line:
    marked: Line = []
    column = 0
    for text, ink in line:
        for piece in [text] if harmless(text) == text else filter(None, _UNUSUAL.split(text)):
            shown = " " * (tab - column % tab) if piece == "\t" else harmless(piece)
            marked.append((shown, ink if piece in (shown, "\t") else f"{ink} mark"))
            column += cells(shown)
    return marked


def crop(line: Line, start: int, width: int) -> Line:
    """The cells from `start`, at most `width` of them. Half a wide character becomes a space."""
    kept: Line = []
    for text, ink in line:
        if width <= 0:
            break
        size = cells(text)
        if start >= size and start:
            start -= size
            continue
        if start:
            rest = text[len(set_cell_size(text, start)) :]
            size, start = size - start, 0
            text = " " * (size - cells(rest)) + rest
        kept.append((text if size <= width else set_cell_size(text, width), ink))
        width -= size
    return kept


def pad(line: Line, width: int, ink: str = "") -> Line:
    spare = width - width_of(line)
    return [*line, (" " * spare, ink)] if spare > 0 else line


def shorten(line: Line, width: int) -> Line:
    """Made harmless, and ended with an ellipsis if it is too long."""
    line = _disarmed(line)
    if width_of(line) <= width:
        return line
    return [*crop(line, 0, width - 1), ("…", "muted")] if width > 0 else []


def ending(line: Line, width: int) -> Line:
    """`shorten` from the other end, for a path."""
    line = _disarmed(line)
    spare = width - width_of(line)
    return line if spare >= 0 else [("…", "muted"), *crop(line, 1 - spare, width)]


def fit(line: Line, width: int, ink: str = "") -> Line:
    return pad(shorten(line, width), width, ink)


def spread(left: Line, right: Line, width: int, ink: str = "") -> Line:
    """One line with something at each end. The left gives way first."""
    right = shorten(right, width)
    room = width - width_of(right)
    return pad(shorten(left, room - bool(right)), room, ink) + right


def wrap(line: Line, width: int, indent: int = 0) -> list[Line]:
    """Rows of at most `width` cells, broken after a space or a mark if one is near. Nothing is lost.

    Rows after the first leave room for `indent`.
    """
    text, width = plain(line), max(width, 2)
    if cells(text) <= width:
        return [line]
    ends, start, simple = [], 0, text.isascii()
    while start < len(text):
        room = width - indent if start else width
        end = start + (room if simple else len(chop_cells(text[start : start + 3 * room], room)[0]) or 1)
        if end < len(text):
            middle = (start + end) // 2
            after_space = text.rfind(" ", middle, end) + 1
            end = after_space or max(text.rfind(mark, middle, end) for mark in _JOINS) + 1 or end
        ends.append(start := min(end, len(text)))
    return _divide(line, ends)


def _divide(line: Line, ends: list[int]) -> list[Line]:
    rows: list[Line] = [[]]
    position = 0
    for text, ink in line:
        while text:
            if position == ends[len(rows) - 1]:
                rows.append([])
            room = ends[len(rows) - 1] - position
            rows[-1].append((text[:room], ink))
            position += min(room, len(text))
            text = text[room:]
    return rows


def paragraph(text: str, width: int, ink: str = "", lead: Line | None = None) -> list[Line]:
    """Wrapped text that hangs beside `lead`."""
    lead = lead or []
    indent = width_of(lead)
    rows = [row for part in text.split("\n") for row in wrap(inked(part, ink=ink), width - indent)]
    return [(lead if index == 0 else [(" " * indent, "")]) + row for index, row in enumerate(rows)]


def abreast(left: Iterable[Line], right: Iterable[Line]) -> Iterable[tuple[Line, Line]]:
    """Two columns, row by row, to the end of the longer."""
    return zip_longest(left, right, fillvalue=Line())


def beside(*columns: Iterable[Line]) -> list[Line]:
    return [[piece for line in row for piece in line] for row in zip(*columns, strict=True)]


def target_at(line: Line, column: int) -> str:
    """The action under a cell, or nothing. The innermost wins."""
    for _, ink in crop(line, column, 1):
        return next((word[1:] for word in ink.split() if word.startswith("@")), "")
    return ""
