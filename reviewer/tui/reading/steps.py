"""A transcript as parts. Headings come from the landmarks, so no text in a step can pass for one."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from reviewer.model.item import Landmark
from reviewer.model.text import count
from reviewer.tui.lines import Line
from reviewer.tui.reading.prose import code_rows, prose_rows
from reviewer.tui.reading.rows import Part, Row, Source

_SAID = ("user", "message", "reasoning")
_LOOKS = {
    "user": ("»", "warning"),
    "message": ("●", "accent"),
    "reasoning": ("○", "muted"),
    "run": ("$", "good"),
    "edit": ("±", "keyword"),
    "write": ("±", "keyword"),
    "result": (" ", "muted"),
}
_LONG_LINES, _LONG_CHARACTERS = 12, 1500
_HEAD, _TAIL, _GLIMPSE = 4, 3, 240


def step_parts(source: Source) -> list[Part]:
    size = len(source.lines)
    marks = [mark for mark in source.section.landmarks if mark.line < size]
    ends = [*(mark.line for mark in marks), size]
    parts = [Part(source, 0, ends[0], partial(prose_rows, source.lines, 0, ends[0]))] if ends[0] else []
    for index, mark in enumerate(marks):
        following = marks[index + 1] if index + 1 < len(marks) else None
        parts.append(_part(source, mark, ends[index + 1], following))
    return parts


def _part(source: Source, mark: Landmark, end: int, following: Landmark | None) -> Part:
    lines, is_result = source.lines, mark.kind == "result"
    answered = following is not None and following.kind == "result"
    gap = following is not None and not answered
    last = end
    while last > mark.line + 1 and not lines[last - 1]:
        last -= 1
    long = last - mark.line > _LONG_LINES or sum(map(len, lines[mark.line : last])) > _LONG_CHARACTERS
    rows = partial(_rows, lines, mark, last, gap)
    failed = mark.failed or (following is not None and answered and following.failed)
    return Part(
        source,
        mark.line,
        end,
        partial(rows, False),
        partial(rows, True) if long else None,
        folded=long and mark.kind not in _SAID,
        noun="" if is_result else "step",
        title=partial(_title, lines, mark, last, failed),
        failed=failed and not is_result,
    )


def _heading(lines: Sequence[str], mark: Landmark, failed: bool) -> Line:
    sign, ink = ("✗", "bad") if failed else _LOOKS.get(mark.kind, ("›", "type"))
    return [(f"{sign} {lines[mark.line]}", ink if mark.kind == "result" else f"strong {ink}")]


def _title(lines: Sequence[str], mark: Landmark, end: int, failed: bool) -> Line:
    opening = lines[mark.line + 1][:_GLIMPSE] if mark.line + 1 < end else ""
    return [*_heading(lines, mark, failed), ("  " + opening, "muted")]


def _rows(lines: Sequence[str], mark: Landmark, end: int, gap: bool, folded: bool) -> Iterator[Row]:
    yield Row(
        "result" if mark.kind == "result" else "step", mark.line, label=_heading(lines, mark, mark.failed)
    )
    first = mark.line + 1
    if not folded:
        yield from _body(lines, mark, first, end)
    else:
        # How a command ended matters as much as how it began.
        head = min(first + _HEAD, end)
        tail = max(end - _TAIL, head) if mark.kind == "result" else end
        yield from _glimpse(lines, mark, first, head)
        hidden = count(tail - head, "more line") if tail > head else "long lines cut short"
        yield Row("fold", head - 1, label=[(hidden, "")])
        yield from _glimpse(lines, mark, tail, end)
    if gap:
        yield Row("blank", end - 1, label=[])


def _glimpse(lines: Sequence[str], mark: Landmark, first: int, end: int) -> Iterator[Row]:
    for number in range(first, end):
        for row in islice(_body(lines, mark, number, number + 1), 1):
            cut = len(lines[number]) > _GLIMPSE
            yield row._replace(end=_GLIMPSE, aside=[("…", "accent")]) if cut else row


def _body(lines: Sequence[str], mark: Landmark, first: int, end: int) -> Iterator[Row]:
    if mark.kind in _SAID:
        return prose_rows(lines, first, end)
    if mark.kind == "result":
        return code_rows(lines, first, end, "", "failure" if mark.failed else "output")
    language = {"run": "bash", "edit": "diff", "write": lines[mark.line + 1] if first < end else ""}
    return code_rows(
        lines, first, end, language.get(mark.kind, "")[:_GLIMPSE], "command" if mark.kind == "run" else "code"
    )
