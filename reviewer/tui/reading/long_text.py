"""The lines of a text. A long one is not held a second time as 100,000 small strings."""

import re
from array import array
from collections.abc import Sequence
from typing import overload

_MANY_LINES = 20_000


def lines_of(text: str) -> Sequence[str]:
    """Lines end at a newline and nowhere else. There is always one."""
    return _Slices(text) if text.count("\n") > _MANY_LINES else text.removesuffix("\n").split("\n")


class _Slices(Sequence[str]):
    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = array("q", [0])
        self._starts.extend(map(re.Match.end, re.finditer("\n", text)))
        if not text.endswith("\n"):
            self._starts.append(len(text) + 1)

    def __len__(self) -> int:
        return len(self._starts) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> list[str]: ...

    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        index += len(self) if index < 0 else 0
        return self._text[self._starts[index] : self._starts[index + 1] - 1]
