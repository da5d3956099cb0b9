"""An adjudicator's list: open disputes, worst first, then earlier rulings. Rows keep their places."""

from collections.abc import Sequence
from itertools import chain

from reviewer.store.disputes import OpenDispute
from reviewer.tui.lines import Line, fit, tinted
from reviewer.tui.parts.frame import extent_of, frame, window


class Docket:
    def __init__(self, disputes: Sequence[OpenDispute], ruled: Sequence[str]) -> None:
        self._disputes = disputes
        self._open = {dispute.item for dispute in disputes}
        self.codes = [dispute.item for dispute in disputes] + [
            code for code in ruled if code not in self._open
        ]

    @property
    def open(self) -> int:
        return len(self._open)

    @property
    def ruled(self) -> int:
        return len(self.codes) - len(self._open)

    def mark(self, code: str, is_open: bool) -> None:
        (self._open.add if is_open else self._open.discard)(code)

    def next_open(self, after: int) -> int | None:
        """Going round to the start, where skipped ones wait."""
        order = chain(range(after + 1, len(self.codes)), range(after + 1))
        return next((index for index in order if self.codes[index] in self._open), None)

    def line(self, index: int) -> Line:
        code = self.codes[index]
        if code not in self._open:
            return [("✓ ", "good"), (f"{code}  ruled", "muted")]
        if index >= len(self._disputes):
            return [(f"  {code}", ""), ("  reopened", "muted")]
        dispute = self._disputes[index]
        return [
            ("! " if dispute.critical else "  ", "bad"),
            (code, ""),
            ("  " + ", ".join(dispute.criteria), "muted"),
        ]

    def draw(self, at: int, width: int, height: int) -> list[Line]:
        rows, size = height - 2, len(self.codes)
        start = window(size, rows, at, at)
        body = [
            tinted(
                fit([("▸" if index == at else " ", "key"), *self.line(index)], width - 2),
                f"@case:{index}" + " selected" * (index == at),
            )
            for index in range(start, min(start + rows, size))
        ]
        return frame(body, width, height, [("Queue", "strong")], extent=extent_of(start, rows, size))
