"""Finding on a lower-case copy and replacing in the original.

A pattern that starts with a literal and heeds case is searched many times faster than one that does not.
"""

from collections.abc import Iterable

Span = tuple[int, int, str]  # start, end, and what stands there instead


def fold(text: str) -> str:
    """Lower case, with every character in its place. Only the dotted capital I would grow."""
    return text.replace("İ", "i").lower()


def replace_spans(text: str, spans: Iterable[Span]) -> tuple[str, int]:
    """The new text, and how many replacements it took. Spans that overlap become one."""
    pieces: list[str] = []
    done = 0
    for start, end, instead in sorted(spans):
        if start >= done:
            pieces += text[done:start], instead
        done = max(done, end)
    return "".join([*pieces, text[done:]]), len(pieces) // 2
