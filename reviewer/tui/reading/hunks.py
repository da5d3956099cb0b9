"""The body of one file in a diff, as rows. A line that breaks the format is shown as it stands."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from operator import attrgetter

from reviewer.tui.reading.rows import PIECE, Row, pieces
from reviewer.tui.reading.syntax import BLOCK_LINES, Block
from reviewer.tui.reading.words import Change

HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")

# Changed lines are matched up this many at a time, so that a huge hunk opens at once.
_LONGEST_RUN = 200


def hunk_rows(lines: Sequence[str], first: int, end: int, path: str, split: bool) -> Iterator[Row]:
    for change, rows in groupby(_classified(lines, first, end, path), attrgetter("change")):
        yield from _arranged(change, rows, lines, split)


def _arranged(change: Change | None, rows: Iterable[Row], lines: Sequence[str], split: bool) -> Iterator[Row]:
    if change:
        rows = list(rows)  # a change is known in full only when its last line has been read
        if split:
            yield from _side_by_side(change, rows)
            return
    for row in rows:
        if split and row.kind == "context":
            yield from _abreast(row, row, lines)
        elif row.end > PIECE:
            yield from pieces(row, lines[row.line])
        else:
            yield row


def _classified(lines: Sequence[str], first: int, end: int, path: str) -> Iterator[Row]:
    old = new = 0  # the next line's numbers; 0 where the hunk gives none
    owed: tuple[int, int] | None = None  # the numbers at which the hunk says it ends
    in_hunk, block_end = False, 0
    before = after = None
    change, changed_to = Change(lines, [], []), -1
    for number in range(first, end):
        text = lines[number]
        sign, size = text[:1], len(text)
        if text.startswith("@@"):
            yield from _shortfall(owed, old, new, number - 1)
            match = HUNK.match(text)
            old, new = (int(match[1]), int(match[3])) if match else (0, 0)
            owed = (old + int(match[2] or 1), new + int(match[4] or 1)) if match else None
            in_hunk, block_end = True, 0
            yield Row("hunk", number, 0, size)
            continue
        finished = owed == (old, new)
        if not in_hunk or sign not in " +-" or (finished and text[:4] in ("", "--- ", "+++ ")):
            yield Row("remark" if sign == "\\" else "stray", number, 0, size)
            continue
        if path and number >= block_end:
            block_end = min(number + BLOCK_LINES, end)
            before = Block(path, lines, number, block_end, " -")
            after = Block(path, lines, number, block_end, " +")
        step = owed is not None
        if sign in ("+", "-"):
            goes_on = changed_to == number - 1
            if (
                not goes_on
                or (sign == "-" and change.new)
                or len(change.old) + len(change.new) == _LONGEST_RUN
            ):
                change = Change(lines, [], [])
            changed_to = number
        if sign == "+":
            change.new.append(number)
            yield Row("added", number, 1, size, after, 0, new, change)
            new += step
        elif sign == "-":
            change.old.append(number)
            yield Row("removed", number, 1, size, before, old, 0, change)
            old += step
        else:
            yield Row("context", number, min(size, 1), size, after, old, new)
            old, new = old + step, new + step
    yield from _shortfall(owed, old, new, end - 1)


def _shortfall(owed: tuple[int, int] | None, old: int, new: int, line: int) -> Iterator[Row]:
    if owed and owed != (old, new):
        yield Row(
            "warning", line, label=[("! The lines of this hunk do not add up to its header", "warning")]
        )


def _side_by_side(change: Change, rows: list[Row]) -> Iterator[Row]:
    removed, added, pairs = rows[: len(change.old)], rows[len(change.old) :], change.pairs
    for (left, right), (left_end, right_end) in zip(
        [(0, 0), *pairs], [*pairs, (len(removed), len(added))], strict=True
    ):
        for one, other in zip_longest(removed[left:left_end], added[right:right_end]):
            yield from _abreast(one, other, change.lines)


def _abreast(left: Row | None, right: Row | None, lines: Sequence[str]) -> Iterator[Row]:
    halves = [pieces(row, lines[row.line]) if row else iter(()) for row in (left, right)]
    for one, other in zip_longest(*halves):
        yield (one or Row("gap", other.line))._replace(beside=other or Row("gap", one.line))
