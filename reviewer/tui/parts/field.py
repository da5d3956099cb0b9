"""A place to type. Textual's inputs take keys through a queue of their own, where a fast typist's
words could overtake the key that opened the field and be run as commands."""

import re

from reviewer.model.text import storable
from reviewer.tui.lines import Line, inked, wrap

_WORD_BEFORE = re.compile(r"\S*\s*$")
_WORD_AFTER = re.compile(r"\s*\S*")
_LONGEST_WORD = 200


class Field:
    def __init__(self, text: str = "") -> None:
        self.text, self.caret = text, len(text)

    def insert(self, text: str) -> None:
        self._replace(self.caret, storable(text.replace("\r\n", "\n").replace("\r", "\n")))

    def _replace(self, other_end: int, text: str = "") -> None:
        start, end = sorted((self.caret, other_end))
        self.text, self.caret = self.text[:start] + text + self.text[end:], start + len(text)

    def press(self, key: str) -> None:
        """Edit as a shell's prompt does. Other named keys do nothing."""
        if len(key) == 1 or key in ("space", "ctrl+j", "shift+enter", "alt+enter"):
            self.insert(key if len(key) == 1 else " " if key == "space" else "\n")
            return
        left, right = max(self.caret - 1, 0), min(self.caret + 1, len(self.text))
        before = _WORD_BEFORE.search(self.text, max(self.caret - _LONGEST_WORD, 0), self.caret)
        after = _WORD_AFTER.match(self.text, self.caret)
        word_left, word_right = before.start() if before else 0, after.end() if after else 0
        moves = {"left": left, "right": right, "ctrl+left": word_left, "ctrl+right": word_right}
        moves |= {"home": 0, "ctrl+a": 0, "end": len(self.text), "ctrl+e": len(self.text)}
        cuts = {
            "backspace": left,
            "delete": right,
            "ctrl+w": word_left,
            "ctrl+u": 0,
            "ctrl+k": len(self.text),
        }
        if key in moves:
            self.caret = moves[key]
        elif key in cuts:
            self._replace(cuts[key])

    def draw(self, width: int, most: int) -> list[Line]:
        """At most `most` lines, with the caret among them."""
        reach = width * most
        start = max(self.caret - reach, 0)
        rows: list[Line] = []
        for text in self.text[start : self.caret + reach].split("\n"):
            at = self.caret - start
            rows += wrap(inked(text + " ", [(at, at + 1, "caret")]), width)
            start += len(text) + 1
        caret = next(index for index, row in enumerate(rows) if any("caret" in ink for _, ink in row))
        return rows[max(caret - most + 1, 0) :][:most]
