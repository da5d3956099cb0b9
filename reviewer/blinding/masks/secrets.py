"""Keys, passwords and e-mail addresses, masked in items and in all that is published."""

import re
from collections import Counter
from collections.abc import Container, Iterator

from reviewer.blinding.masks.matching import Span, fold, replace_spans

SECRET = "[secret]"

# Each kind of key: a cue that is cheap to look for, and the pattern that is tried only then.
_KEYS = tuple(
    (cue, re.compile(pattern, re.ASCII))
    for cue, pattern in (
        ("sk-", r"sk-(?<![\w-]sk-)[\w-]{20,}"),
        ("k_live_", r"[sr]k_live_\w{16,}"),
        ("gh", r"gh[pousr]_[A-Za-z0-9]{20,}"),
        ("github_pat_", r"github_pat_\w{22,}"),
        ("glpat-", r"glpat-[\w-]{20,}"),
        ("hf_", r"hf_(?<!\whf_)[A-Za-z0-9]{30,}"),
        ("gsk_", r"gsk_[A-Za-z0-9]{30,}"),
        ("npm_", r"npm_[A-Za-z0-9]{36,}"),
        ("pypi-AgE", r"pypi-AgE[\w-]{30,}"),
        ("nvapi-", r"nvapi-[\w-]{30,}"),
        ("xai-", r"xai-[A-Za-z0-9]{30,}"),
        ("xox", r"xox[abeprs]-[\w-]{15,}"),
        ("AKIA", r"AKIA[A-Z0-9]{16}\b"),
        ("ASIA", r"ASIA[A-Z0-9]{16}\b"),
        ("AIza", r"AIza[\w-]{30,}"),
        ("eyJ", r"eyJ(?<![\w-]eyJ)[\w-]{17,}+\.[\w-]{8,}+\.[\w-]{8,}"),
    )
)
_SHAPES = bytes(ord("x" if re.match(rb"[\w-]", bytes([byte])) else " ") for byte in range(256))
_LONG = b"x" * 20  # no key is shorter

_VALUE = r"""\\?["']?[ \t]{0,8}(?::|=>?)[ \t]{0,8}(\\?["'])?(?P<value>%s)"""
_TOKEN = r"[\w+/~.-]{16,}+={0,2}"
_SETTINGS = tuple(
    (cue, re.compile(cue + tail, re.ASCII))
    for cue, tail in (
        ("key", _VALUE % _TOKEN),
        ("token", _VALUE % _TOKEN),
        ("secret", _VALUE % _TOKEN),
        ("passw", "(?:or)?d" + _VALUE % r"[\w+/~.!@#$%^&*-]{8,}+"),
        ("bearer ", f"()(?P<value>{_TOKEN})"),
        ("authorization", rf"""["']?: ["']?(?:basic|token) ()(?P<value>{_TOKEN})"""),
    )
)
_KEY_OWNERS = ("api", "access", "secret", "private", "auth", "account", "license", "master", "subscription")
_SCRAMBLED = re.compile(r"\d[A-Za-z]|[A-Za-z]\d{3}")
# Groups under `*+` are atomic, `(?>`: before Python 3.11.5 a plain one keeps what a failed turn consumed.
_CODE = re.compile(r"[A-Za-z_]++\d{0,3}+(?>[._]++[A-Za-z]++\d{0,3}+)*+")
_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,64}:(?![$<{%*])([^\s/@]{3,256})@")
_PRIVATE_KEY = re.compile(
    r"PRIVATE KEY(?: BLOCK)?-----((?>(?>\\[rn]|\s|[+-](?=[\w+/])){1,40}+(?:[\w+/=]{4,}+|[\w-]+: [\w,-]+))++)",
    re.ASCII,
)
_KEY_LINE = re.compile(r"(?:\\[rn]|^[+-]|\s)|(?P<value>[\w+/=]{4,})", re.ASCII | re.MULTILINE)

_DOMAIN = re.compile(r"@(?<=[\w+-]@)(?:[a-z0-9-]{1,63}\.){1,8}([a-z]{2,24})(?![\w(-]|\.\w)", re.ASCII)
_MAILBOX = re.compile(r"(?:\\[nrt])?(\w[\w.%+-]*)$")
# `a@b.dot` is a matrix product and `icon@2x.png` a file: only these and country codes end an address.
_ENDING = re.compile(
    "com|org|net|edu|gov|mil|info|biz|dev|app|xyz|tech|cloud|email|online|site|corp|internal"
    "|(?!py|js|ts|md|rs|sh|go|rb|gz|so|cs|db)[a-z]{2}"
)
_MADE_UP = re.compile(r"(?:test|user|foo)\d*@|.*[@.](?:example|test)\.\w+$")


def mask_secrets(text: str) -> str:
    """The text without its keys, passwords and e-mail addresses. Lines stay as many as they were."""
    return mask_and_count_secrets(text, None)


def mask_and_count_secrets(
    text: str, masked: Counter[str] | None, numbers: dict[str, int] | None = None
) -> str:
    """With `numbers`, which grows, each address gets its own, so that a reader can tell two apart."""
    folded = fold(text)
    spans = [*_keys(text), *_settings(text, folded)]
    if "@" in text:
        passwords = {found.end(1): found.start(1) for found in _URL_PASSWORD.finditer(text)}
        spans += [(start, end, SECRET) for end, start in passwords.items()]
        spans += _addresses(folded, passwords, numbers)
    if not spans:
        return text
    addresses = sum(instead != SECRET for _, _, instead in spans)
    text, replaced = replace_spans(text, spans)
    if masked is not None:
        masked += Counter({"e-mail address": addresses, "secret": replaced - addresses})
    return text


def _keys(text: str) -> Iterator[Span]:
    stretches = _long_stretches(text)
    for cue, pattern in _KEYS if stretches else ():
        if cue in stretches:
            for found in pattern.finditer(text):
                # `sk-toggleable-label-arrow` is a class name in a style sheet.
                if cue != "sk-" or not _is_words(found[0]):
                    yield *found.span(), SECRET
    if "PRIVATE KEY" in text:
        for block in _PRIVATE_KEY.finditer(text):
            parts = [part for part in _KEY_LINE.finditer(text, *block.span(1)) if part["value"]]
            if any(len(part[0]) >= 20 for part in parts):
                yield from ((*part.span(), SECRET) for part in parts)


def _long_stretches(text: str) -> str:
    """Where a key could be: a few hundredths of most text, found in one pass."""
    shape = text.encode("ascii", "replace").translate(_SHAPES) + b" "
    stretches, end = [], 0
    while (start := shape.find(_LONG, end)) >= 0:
        end = shape.find(b" ", start)
        stretches.append(text[start:end])
    return " ".join(stretches)


def _is_words(key: str) -> bool:
    return all(
        part.isalpha() and part.islower() and len(part) < 16 for part in re.findall(r"[^\W_]{3,}", key)
    )


def _settings(text: str, folded: str) -> Iterator[Span]:
    """Values given to a name such as `api_key`, unless they read as code: `token = lexer.next_token`."""
    for cue, pattern in _SETTINGS:
        if cue not in folded:
            continue
        for found in pattern.finditer(folded):
            start, end = found.span("value")
            value, quoted = text[start:end], bool(found[1])
            if cue == "key":
                owner = folded[max(0, found.start() - 16) : found.start()].rstrip("_- ")
                if not owner.endswith(_KEY_OWNERS):
                    continue
            if text[end : end + 1] in ("(", "[") or value[0] in "$%":
                continue
            if cue == "passw":
                secret = any(map(str.isdigit, value)) and (quoted or not ("." in value or "_" in value))
            else:
                secret = bool(_SCRAMBLED.search(value)) and not _CODE.fullmatch(value)
            if secret:
                yield start, end, SECRET


def _addresses(
    folded: str, ends_of_passwords: Container[int], numbers: dict[str, int] | None
) -> Iterator[Span]:
    for found in _DOMAIN.finditer(folded):
        if not _ENDING.fullmatch(found[1]) or found.start() in ends_of_passwords:
            continue
        mailbox = _MAILBOX.search(folded, max(0, found.start() - 64), found.start())
        if not mailbox or mailbox[1] == "git":
            continue
        start, end = mailbox.start(1), found.end()
        # A made-up address in quotes is test data, which a reviewer may need to read.
        if not (folded[start - 1 : start] in ("'", '"', "`") and _MADE_UP.match(folded[start:end])):
            number = "" if numbers is None else f" {numbers.setdefault(folded[start:end], len(numbers) + 1)}"
            yield start, end, f"[e-mail{number}]"
