"""--layout: a run's system, task and attempt, from its path."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import permutations
from pathlib import PurePath
from typing import NamedTuple

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.text import shell_word
from reviewer.readers.files.names import stem_of
from reviewer.readers.tables.cells import as_name

_LABELS = ("system", "task", "attempt")
_TOKENS = re.compile(r"(\{[^{}/]*\}|\*\*/|\*+)")
_FILLED = 0.7  # of the cells of a grid of folders, for it to count as one
_EXAMPLE = 'Write it as in --layout "{system}/{task}/*", in quotes.'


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


class RunPlace(NamedTuple):
    """A run whose task or system had to be guessed, and where its file lies."""

    source: int  # which of the sources
    parts: tuple[str, ...]  # its folders below the source, then its file's stem
    system: Hashable
    task: str


def suggest_layout(runs: Sequence[RunPlace]) -> str:
    """A warning, where the paths form a grid of systems by tasks that the runs' labels do not follow."""
    if not runs:
        return ""
    depth = Counter(len(run.parts) for run in runs).most_common(1)[0][0]
    runs = [run for run in runs if len(run.parts) == depth]
    # Level 0 is the source itself.
    levels: list[Sequence[Hashable]] = [
        [run.source for run in runs],
        *zip(*(r.parts for r in runs), strict=True),
    ]
    sizes = [len(set(level)) for level in levels]
    grids = [
        (sizes[rows] * sizes[columns], -sizes[rows], -rows, columns)
        for rows, columns in permutations(range(depth + 1), 2)
        if columns and sizes[rows] > 1 and sizes[columns] > 1
        if _pairs(levels[rows], levels[columns]) >= _FILLED * sizes[rows] * sizes[columns]
    ]
    if not grids:
        return ""
    *_, outermost, task = max(grids, key=lambda grid: (grid[0], grid[2] == 0, *grid[1:]))
    system = -outermost
    systems, tasks = [run.system for run in runs], [run.task for run in runs]
    cells = _pairs(levels[system], levels[task])
    is_pooled = _pairs(systems, tasks) < cells
    is_scattered = len(set(tasks)) >= cells
    if not (is_pooled or is_scattered) or (not system and not is_scattered):
        return ""
    pattern = "/".join({system: "{system}", task: "{task}"}.get(level, "*") for level in range(1, depth + 1))
    example = "/".join(runs[0].parts)
    return (
        f"The folders look like systems and tasks ({example}), but the runs were not filed that way. "
        f"If they are, give --layout {shell_word(pattern)}"
    )


def _pairs(one: Sequence[Hashable], other: Sequence[Hashable]) -> int:
    return len(set(zip(one, other, strict=True)))
