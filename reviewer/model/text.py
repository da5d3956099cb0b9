"""Making untrusted text safe to show and to store, and small pieces of wording."""

import re
import shlex
import sys
from collections.abc import Iterable

_HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u2028-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufeff\uffa0\ufff9-\ufffb"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_DIGITS = re.compile(r"([0-9]+)")
_CONTROL_PICTURES = 0x2400


def _mark(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(_CONTROL_PICTURES + code)
    return "␡" if code == 0x7F else f"<U+{code:04X}>"


def visible(text: str) -> str:
    """Turn control, invisible and surrogate characters into marks. Newlines and tabs stay."""
    return _HIDDEN.sub(_mark, text)


def one_line(text: str) -> str:
    """`visible`, for a name or a cell, where a newline could forge a row."""
    return visible(text).replace("\n", "␊").replace("\t", "␉")


def storable(text: str) -> str:
    """Mark lone surrogates, which JSON can carry and UTF-8 cannot."""
    return text if text.isascii() else _SURROGATE.sub(_mark, text)


def shell_word(word: str) -> str:
    """Quoted, for a hint that will be pasted into a shell. Windows' cmd knows no single quotes."""
    quoted = shlex.quote(word)
    return '"' + word.replace('"', '""') + '"' if quoted != word and sys.platform == "win32" else quoted


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Puts run-2 before run-10, so that attempts are numbered as people would."""
    return [int(part) if place % 2 else part for place, part in enumerate(_DIGITS.split(name))], name


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(words: Iterable[str], most: int = 8) -> str:
    """'a, b and c', cut short after `most` with the number left out."""
    shown = list(words)
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
