"""The bad rows of a table, told together so that one pass can mend them."""

from reviewer.model.errors import ReviewerError
from reviewer.model.text import count, one_line

_MOST_NAMED = 5


class RowFaults:
    def __init__(self) -> None:
        self._by_row: dict[int, ReviewerError] = {}

    def add(self, row: int, error: ReviewerError) -> None:
        """`error` names its place. A row's first fault stands for it."""
        self._by_row.setdefault(row, error.with_traceback(None))

    def refuse(self) -> None:
        """Raise the first fault, if there is one, with the next few under its cure."""
        if not self._by_row:
            return
        first, *others = (self._by_row[row] for row in sorted(self._by_row))
        lines, cures = [first.cure], {first.cure}
        for error in others[: _MOST_NAMED - 1]:
            lines += [one_line(f"{error.place}: {error.cause}"), "" if error.cure in cures else error.cure]
            cures.add(error.cure)
        if len(self._by_row) > _MOST_NAMED:
            lines.append(f"And {count(len(self._by_row) - _MOST_NAMED, 'more bad row')}.")
        raise ReviewerError(first.cause, "\n".join(filter(None, lines)), first.place)
