"""From a line of a diff, which is what a note records, to the file and line that a reader would open."""

import re

from reviewer.blinding.diffs import read_diff

_HUNK = re.compile(r"@@ -(\d{1,12})\S* \+(\d{1,12})")


def place_in_diff(diff: str, number: int, quote: str) -> str:
    """As "calc.py:12", for the diff's line of that number from 1. Outside a hunk, the file alone."""
    lines = diff.split("\n", number)[:number]
    headers = [at for at, line in enumerate(lines) if line.startswith("diff --git ")]
    if not headers or not (files := read_diff(lines[headers[-1]])):
        return ""
    path, body = files[0].new, lines[headers[-1] :]
    hunks = [at for at, line in enumerate(body) if line.startswith("@@")]
    # A note on the lines around a hunk records the nearest line of the diff, and quotes another.
    if not hunks or not (hunk := _HUNK.match(body[hunks[-1]])) or quote.partition("\n")[0] not in body[-1]:
        return path
    above = [line[:1] for line in body[hunks[-1] + 1 : -1]]
    if body[-1].startswith("-"):
        return f"{path}, old line {int(hunk[1]) + sum(sign in ' -' for sign in above)}"
    return f"{path}:{max(int(hunk[2]) + sum(sign in ' +' for sign in above), 1)}"
