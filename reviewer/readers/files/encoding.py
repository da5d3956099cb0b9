"""From bytes to text, however the file was saved."""

import codecs
import re

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WESTERN = "Windows-1252"
_BINARY_WINDOW = 8000  # as git looks
_NEVER_IN_TEXT = bytes([*range(7), *range(14, 27), *range(28, 32)])
_UNDECODED = re.compile("[\udc80-\udcff]")
# Western text has its accented letters singly or in pairs; other scripts have whole words of them.
_UNDECODED_WORD = re.compile("[\udc80-\udcff]{4}")
_WINDOWS_1252 = {0xDC00 + b: bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(0x80, 0x100)}
_OTHER_CODE_PAGES = ["cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "gb18030", "cp932", "cp949", "big5"]


def wide_encoding(start: bytes) -> str | None:
    """The kind of UTF-16 or UTF-32 that a file's first bytes show, if any."""
    for mark, name in _MARKS:
        if start.startswith(mark):
            return name
    even, odd = start[:256:2], start[1:256:2]
    if len(odd) > 1 and 0 not in even and odd.count(0) > len(odd) / 2:
        return "utf-16-le"
    if len(odd) > 1 and 0 not in odd and even.count(0) > len(even) / 2:
        return "utf-16-be"
    return None


def is_binary(start: bytes) -> bool:
    if start.startswith((b"diff ", b'{"')) or wide_encoding(start):
        return False
    window = start[:_BINARY_WINDOW]
    controls = len(window) - len(window.translate(None, _NEVER_IN_TEXT))
    # A stray NUL or two is what some databases leave in their exports.
    return controls > max(2, len(window) // 100) or start.startswith(b"%PDF-")


def decode(data: bytes, earlier_guess: str = "", start: bytes = b"") -> tuple[str, str]:
    """The text, and the name of the encoding where it had to be guessed.

    For one line of a file, the file's `start` and the guess for earlier lines keep the guess steady."""
    try:
        return data.decode().removeprefix("\ufeff"), ""
    except UnicodeDecodeError:
        text = data.decode("utf-8-sig", "surrogateescape")
    guess = earlier_guess or _code_page(start[: start.rfind(b"\n") + 1] + data)
    if guess != _WESTERN:
        return data.decode(guess, "replace"), guess
    # Byte by byte, so that a diff which touches one old file keeps the rest of its UTF-8.
    return _UNDECODED.sub(lambda byte: _WINDOWS_1252[ord(byte[0])], text), guess


def _code_page(data: bytes) -> str:
    text = data.decode("utf-8", "surrogateescape")
    undecoded = len(_UNDECODED.findall(text))
    is_mostly_utf8 = len(text) - len(text.encode("ascii", "ignore")) > 2 * undecoded
    if is_mostly_utf8 or not _UNDECODED_WORD.search(text):
        return _WESTERN
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_OTHER_CODE_PAGES).best()
    return best.encoding if best and best.encoding != "cp1252" else _WESTERN


def with_line_feeds(text: str) -> str:
    """Undoes Windows line ends. Where only some lines have them, they are content and they stay."""
    if "\r" in text and text.count("\r\n") == text.count("\n"):
        return text.replace("\r\n", "\n")
    return text
