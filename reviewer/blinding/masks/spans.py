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


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether the span is a word, or a part of an identifier such as `myPiAgent` or `pi_agent`."""
    if _joined(text[end - 1], text[end : end + 1]):
        return False
    return not _joined(text[start - 1 : start], text[start]) or text.endswith(("\\n", "\\t"), 0, start)


def _joined(left: str, right: str) -> bool:
    if left.isdigit():
        return right.isdigit()
    # Only scripts with case put spaces between words.
    return (left.islower() and right.islower()) or (left.isupper() and (right.isupper() or right.islower()))
