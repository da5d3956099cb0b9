"""Finding text in a document, folded parts included."""

import re
from typing import NamedTuple

from reviewer.tui.reading.document import Document

# Matches this close together on one line are one stop, as they are seen together.
_NEAR = 200


class Hit(NamedTuple):
    source: int
    line: int
    column: int = 0


def pattern_for(query: str) -> re.Pattern[str] | None:
    """The query as it was typed, in any case unless it has a capital."""
    return re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else 0) if query else None


def hits(document: Document, pattern: re.Pattern[str]) -> list[Hit]:
    found = []
    for index, source in enumerate(document.sources):
        for number, line in enumerate(source.lines):
            column = 0
            while match := pattern.search(line, column):
                found.append(Hit(index, number, match.start()))
                column = match.end() + _NEAR
    return found
