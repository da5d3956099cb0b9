"""Names for systems that fit a table of 80 columns and still tell them apart."""

import re
from collections.abc import Collection
from itertools import takewhile
from string import ascii_uppercase

from reviewer.cli.printing import width_of
from reviewer.cli.text.plots import shortened
from reviewer.model.text import one_line

_SHORT, _LONG = 12, 22


class Labels:
    """A system goes by its name, else by the part that differs from the others', else by a letter."""

    def __init__(self, systems: Collection[str]) -> None:
        whole = {name: one_line(name) for name in systems}
        telling = _telling(whole)
        fitting = [names for names in (whole, telling) if _fit(names, _SHORT)]
        few = len(whole) <= len(ascii_uppercase)
        letters = {name: ascii_uppercase[n] if few else f"S{n + 1}" for n, name in enumerate(whole)}
        self._short = fitting[0] if fitting else letters
        lead = {name: "" if fitting else f"{letter}  " for name, letter in letters.items()}
        room = _LONG - max(map(len, lead.values()), default=0)
        self.cut = not _fit(whole, room)
        names = telling if self.cut else whole
        cuts = [{name: shortened(text, room, front) for name, text in names.items()} for front in (0.5, 1, 0)]
        shown = max(cuts, key=lambda cut: len(set(cut.values())))
        self._long = {name: lead[name] + shown[name] for name in whole}

    def short(self, system: str) -> str:
        """For a column's heading, or half a cell."""
        return self._short[system]

    def long(self, system: str) -> str:
        return self._long[system]


def _fit(names: dict[str, str], width: int) -> bool:
    return len(set(names.values())) == len(names) and all(width_of(each) <= width for each in names.values())


def _telling(names: dict[str, str]) -> dict[str, str]:
    """Without the words that all begin or end with."""
    words = [re.split(r"([\W_])", name) for name in names.values()] if len(names) > 1 else []
    start, end = "".join(_shared(words)), "".join(reversed(_shared([each[::-1] for each in words])))
    return {
        system: "…" * bool(start) + name.removeprefix(start).removesuffix(end) + "…" * bool(end)
        for system, name in names.items()
    }


def _shared(names: list[list[str]]) -> list[str]:
    """The words that all begin with, leaving each name at least one."""
    columns = zip(*(words[:-1] for words in names), strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
