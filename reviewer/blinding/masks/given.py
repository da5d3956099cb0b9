"""What was there before a run began: its task, and the code under review. What that holds is content."""

import re
from collections.abc import Callable
from functools import cached_property

from reviewer.blinding.masks.spans import fold, stands_alone


class Given:
    """Gathers its text only when first asked, which for most runs is never, and remembers its answers."""

    def __init__(self, gather: Callable[[], str]) -> None:
        self._gather = gather
        self._answers: dict[str | re.Pattern[str], bool] = {}

    def __contains__(self, words: str) -> bool:
        if words not in self._answers:
            self._answers[words] = fold(words) in self._folded
        return self._answers[words]

    def has_word(self, lower_case: re.Pattern[str]) -> bool:
        if lower_case not in self._answers:
            spans = (found.span() for found in lower_case.finditer(self._folded))
            self._answers[lower_case] = any(stands_alone(self._text, *span) for span in spans)
        return self._answers[lower_case]

    @cached_property
    def _text(self) -> str:
        return self._gather()

    @cached_property
    def _folded(self) -> str:
        return fold(self._text)
