"""How a long job tells how far it has come."""

from collections.abc import Callable

# Called with what is being done, how much is done, and how much there is.
Progress = Callable[[str, int, int], None]


def no_progress(_what: str, _done: int, _total: int) -> None:
    return
