"""The one error that users see: it names the place, the cause and the cure."""

from collections.abc import Iterable


class ReviewerError(Exception):
    """Bad input or usage. Nothing was changed."""

    exit_status = 2

    def __init__(self, cause: str, cure: str = "", place: str = "") -> None:
        super().__init__(cause, cure, place)
        self.cause, self.cure, self.place = cause, cure, place

    def __str__(self) -> str:
        problem = f"{self.place}: {self.cause}" if self.place else self.cause
        return f"{problem}\n{self.cure}" if self.cure else problem

    def at(self, place: str) -> "ReviewerError":
        """The same error, placed by a caller who knows the file or the row."""
        return type(self)(self.cause, self.cure, f"{place}, {self.place}" if self.place else place)


class CheckFailed(ReviewerError):
    """The input was understood, and a check on it failed."""

    exit_status = 1


class WorkerKilled(ReviewerError):
    """A forked process died, so the input is not to blame."""


class Crashed(ReviewerError):
    """A fault in the program, told without the study data that its exception could quote."""

    exit_status = 70


class OutputFailed(ReviewerError):
    """The command did its work, and could not print the result."""

    exit_status = 74


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """'Did you mean "x"? ' when something known is close, else nothing."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f'Did you mean "{by_folded[close[0]]}"? ' if close else ""
