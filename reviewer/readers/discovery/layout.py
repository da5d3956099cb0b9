"""--layout: a run's system, task and attempt, from its path."""

import re
from pathlib import PurePath

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.readers.files.names import stem_of
from reviewer.readers.tables.cells import as_name

_LABELS = ("system", "task", "attempt")
_TOKENS = re.compile(r"(\{[^{}/]*\}|\*\*/|\*+)")
_EXAMPLE = "Write it as in --layout '{system}/{task}/*', in quotes."


class Layout:
    """A pattern that fits a folder takes in every file below that folder."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern.replace("\\", "/").removeprefix("./").rstrip("/")
        self._names: list[str] = []
        tokens = _TOKENS.split(self.pattern)
        parts = [self._part(token, after) for token, after in zip(tokens, [*tokens[1:], ""], strict=True)]
        if not self._names:
            raise ReviewerError("it holds none of {system}, {task} and {attempt}", _EXAMPLE, "--layout")
        self._regex = re.compile("".join(parts) + "(?:/.*)?", re.DOTALL)

    def labels(self, path: PurePath) -> dict[str, str] | None:
        """None where the path, taken from the source folder, does not fit."""
        text = path.as_posix()
        match = self._regex.fullmatch(text)
        if match is None:
            return None
        # A label that runs into the file's suffixes stops before them.
        end = len(text) - len(path.name) + len(stem_of(path.name))
        spans = {name: match.span(name) for name in self._names}
        return {name: as_name(text[a : min(b, end) if a < end else b]) for name, (a, b) in spans.items()}

    def _part(self, token: str, after: str) -> str:
        if token == "**/":
            return "(?:[^/]+/)*"
        if token.startswith("*"):
            return "[^/]*"
        if not _TOKENS.fullmatch(token):
            return re.escape(token)
        name = token[1:-1].strip().lower()
        if name not in _LABELS:
            cure = f"{did_you_mean(name, _LABELS)}It takes {{system}}, {{task}} and {{attempt}}."
            raise ReviewerError(f"{token} means nothing here", cure, "--layout")
        if name in self._names:
            return f"(?P={name})"
        self._names.append(name)
        # Before a dot it takes all it can, since names such as gpt-4.1 hold dots; elsewhere the least.
        return f"(?P<{name}>[^/]+{'' if after.startswith('.') else '?'})"
