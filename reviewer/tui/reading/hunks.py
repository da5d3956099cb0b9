"""The body of one file in a diff, as rows. A line that breaks the format is shown as it stands."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from reviewer.tui.reading.rows import Row, pieces
from reviewer.tui.reading.syntax import BLOCK_LINES, Block
from reviewer.tui.reading.words import partners

HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")

# Changed lines are matched up this many at a time, so that a huge hunk opens at once.
_LONGEST_RUN = 200


def hunk_rows(lines: list[str], first: int, end: int, path: str, split: bool) -> Iterator[Row]:
    run: list[Row] = []
    for row in _classified(lines, first, end, path):
        changed = row.kind in ("added", "removed")
        if run and (
            not changed or len(run) == _LONGEST_RUN or (run[-1].kind, row.kind) == ("added", "removed")
        ):
            yield from _changes(run, lines, split)
            run = []
        if changed:
            run.append(row)
        elif row.label is not None:
            yield row
        elif split and row.kind == "context":
            yield from _abreast(row, row, lines)
        else:
            yield from pieces(row, lines[row.line])
    yield from _changes(run, lines, split)


def _classified(lines: list[str], first: int, end: int, path: str) -> Iterator[Row]:
    old = new = 0  # the next line's numbers; 0 where the hunk gives none
    owed: tuple[int, int] | None = None  # the numbers at which the hunk says it ends
    in_hunk, block_end = False, 0
    before = after = None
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
            before, after = (Block(path, lines, number, block_end, signs) for signs in (" -", " +"))
        step = owed is not None
        if sign == "+":
            yield Row("added", number, 1, size, after, 0, new)
            new += step
        elif sign == "-":
            yield Row("removed", number, 1, size, before, old, 0)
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


def _changes(run: list[Row], lines: list[str], split: bool) -> Iterator[Row]:
    removed = [row for row in run if row.kind == "removed"]
    added = run[len(removed) :]
    pairs = partners([lines[row.line] for row in removed], [lines[row.line] for row in added])
    for left, right in pairs:
        removed[left] = removed[left]._replace(partner=added[right].line)
        added[right] = added[right]._replace(partner=removed[left].line)
    if not split:
        for row in removed + added:
            yield from pieces(row, lines[row.line])
        return
    for (left, right), (left_end, right_end) in zip(
        [(0, 0), *pairs], [*pairs, (len(removed), len(added))], strict=True
    ):
        for one, other in zip_longest(removed[left:left_end], added[right:right_end]):
            yield from _abreast(one, other, lines)


def _abreast(left: Row | None, right: Row | None, lines: list[str]) -> Iterator[Row]:
    halves = [pieces(row, lines[row.line]) if row else iter(()) for row in (left, right)]
    for one, other in zip_longest(*halves):
        yield (one or Row("gap", other.line))._replace(beside=other or Row("gap", one.line))
