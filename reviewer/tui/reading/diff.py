"""A diff as parts: the list of its files, then each file under a heading that says what became of it."""

import re
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice

from reviewer.model.text import count
from reviewer.tui.lines import Line
from reviewer.tui.reading.hunks import HUNK, hunk_rows
from reviewer.tui.reading.rows import Part, Row, Source

_START = "diff --git "
_PATHS = re.compile(r'diff --git "?a/(.*?)"? "?b/(.*?)"?$')
_USUAL_MODE = "100644"
_LONGEST_HEADER = 10
_LONGEST_PATHS = 2000
_FILES_LISTED = 6


class _File:
    """Read only when it is looked at: a diff can have thousands."""

    def __init__(self, source: Source, first: int, end: int, span: tuple[int, int]) -> None:
        self.source, self.first, self.end, self.span = source, first, end, span

    @cached_property
    def header(self) -> tuple[str, list[str], int]:
        """Its path, what became of it, and the first line that the heading does not account for."""
        lines = self.source.lines
        match = _PATHS.match(lines[self.first]) if len(lines[self.first]) < _LONGEST_PATHS else None
        if not match:
            return "", [], self.first
        old, new = match.groups()
        known = {
            f"new file mode {_USUAL_MODE}": "new",
            f"deleted file mode {_USUAL_MODE}": "deleted",
            "--- /dev/null": "new",
            "+++ /dev/null": "deleted",
            f"--- a/{old}": "",
            f"+++ b/{new}": "",
            f"rename from {old}": f"renamed from {old}",
            f"rename to {new}": "",
            f"copy from {old}": f"copied from {old}",
            f"copy to {new}": "",
        }
        states, body = [], self.first + 1
        for line in lines[body : min(self.end, body + _LONGEST_HEADER)]:
            if line in known:
                states.append(known[line])
            elif mode := re.fullmatch(r"(new|deleted) file (mode \d+)", line):
                states += mode.groups()
            elif re.fullmatch(r"(old|new) mode \d+|(dis)?similarity index \d+%", line):
                states.append(line)
            else:
                states += ["binary"] if line.startswith(("Binary files ", "GIT binary patch")) else []
                break
            body += 1
        if old != new and not any(state.endswith(f" from {old}") for state in states):
            states.append(f"was {old}")
        return new, [state for state in dict.fromkeys(states) if state], body

    @cached_property
    def counts(self) -> Line:
        text, (start, stop) = self.source.section.text, self.span
        start = text.find("\n@@", start, stop)
        if start < 0:
            return []
        added, removed = text.count("\n+", start, stop), text.count("\n-", start, stop)
        return [(f"+{added:,}", "good"), (" ", ""), (f"−{removed:,}", "bad")]

    def name(self, ink: str = "strong") -> Line:
        path, states, _ = self.header
        label = [(path or self.source.lines[self.first][:_LONGEST_PATHS], ink)]
        return label + ([("  " + ", ".join(states), "warning")] if states else [])

    def title(self) -> Line:
        return [*self.name(""), ("  ", ""), *self.counts]

    def heading(self) -> Iterator[Row]:
        yield Row("file", self.first, label=self.name(), aside=self.counts)

    def rows(self, split: bool) -> Iterator[Row]:
        path, states, body = self.header
        yield from self.heading()
        one_sided = "new" in states or "deleted" in states
        yield from hunk_rows(self.source.lines, body, self.end, path, split and not one_sided)
        if self.end < len(self.source.lines):
            yield Row("blank", self.end - 1, label=[])


def diff_parts(source: Source, split: bool) -> list[Part]:
    files = list(_files(source))
    digits = _digits(source.section.text)
    parts = [
        Part(
            source,
            f.first,
            f.end,
            partial(f.rows, split),
            f.heading,
            noun="file",
            title=f.title,
            digits=digits,
        )
        for f in files
    ]
    if (loose := files[0].first if files else len(source.lines)) > 0:
        rows = partial(hunk_rows, source.lines, 0, loose, "", split)
        parts.insert(0, Part(source, 0, loose, rows, digits=digits))
    if len(files) > 1:
        listing = partial(_listing, files, len(parts) - len(files) + 1)
        many = len(files) > _FILES_LISTED + 1
        brief = partial(listing, _FILES_LISTED) if many else None
        parts.insert(0, Part(source, 0, 0, partial(listing, len(files)), brief, folded=many))
    return parts


def _files(source: Source) -> Iterator[_File]:
    text = source.section.text
    start = 0 if text.startswith(_START) else text.find("\n" + _START) + 1 or len(text)
    line = text.count("\n", 0, start)
    while start < len(text):
        stop = text.find("\n" + _START, start) + 1 or len(text)
        end = line + text.count("\n", start, stop) if stop < len(text) else len(source.lines)
        yield _File(source, line, end, (start, stop))
        start, line = stop, end


def _digits(text: str) -> int:
    """Room for line numbers, judged from the first hunks and the last. Longer numbers still show."""
    last = text.rfind("\n@@") + 1
    sample = text[:50_000].split("\n") + text[last : last + 200].split("\n")
    hunks = filter(None, (HUNK.match(line) for line in sample if line.startswith("@@")))
    ends = (int(hunk[at]) + int(hunk[at + 1] or 1) for hunk in hunks for at in (1, 3))
    return max(len(str(max(ends, default=0))), 2)


def _listing(files: list[_File], first_part: int, most: int) -> Iterator[Row]:
    for index, file in enumerate(islice(files, most)):
        yield Row("entry", -1, label=file.name("accent"), aside=file.counts, link=first_part + index)
    if len(files) > most:
        yield Row("fold", -1, label=[(count(len(files) - most, "more file"), "")])
    yield Row("blank", -1, label=[])
