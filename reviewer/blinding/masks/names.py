"""Masking the study's own systems, without masking the words and subjects that share their names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from reviewer.blinding.masks.given import Given
from reviewer.blinding.masks.products import ORDINARY, PRODUCTS
from reviewer.blinding.masks.spans import Span, fold, replace_spans, stands_alone

HIDDEN = "[hidden]"

_WORD = re.compile(r"[^\W\d_]+|\d+")
_HUMP = re.compile("[a-z][A-Z]")
_PARTS = re.compile(r"\s*[/+|:,()@]\s*|\s+(?:with|on|·)\s+|__")
_RELEASE = re.compile(r"^\d{8}[-_]|[-_](?:\d{8}|\d{4}-\d\d-\d\d|latest|preview)$")
# The rest of a model's name, so that "Claude Sonnet 4.5" does not leave "Sonnet 4.5" behind.
_VERSION = re.compile(
    r"(?:[- ]?v?\d+(?:\.\d+)*[a-z]?\b(?<!\d{4})|-\d{4,8}\b"
    r"|[- ](?:sonnet|opus|haiku|pro|flash|mini|turbo|coder|instruct|codex)\b){1,8}"
)
_SPEAKER = re.compile(r"(?:\bi am|\bi['’]m|\bmy name is|\byou are|\bauthor\W{0,4}|\bsigned\W{0,2}) \W{0,2}$")
_CREDIT = re.compile(
    r"\b(?:generated|written|created|made|authored|produced|trained|developed|built|powered|assisted|fixed"
    r"|added|reviewed|patched|implemented|modified|edited|suggested)[ -](?:by|with|using):? \W{0,2}$"
)
_ASIDE = re.compile(r"(?:^|[.!?\n] ?)(?:as|this is) $")
_SIGNATURE = re.compile(r"(?:^|\s)(?:—|–|--) ?$")
_ROLE = re.compile(r"[-_ ]?(?:coding[-_ ])?(?:agent|assistant|harness)(?![a-z])| here[,.:!]")
_CLAUSE_END = re.compile(r"[\])*_\"']{0,3}(?:[,!;:\n]|\.(?!\w)|$| \(| and )")


class Reach(IntEnum):
    """How freely a term is masked."""

    ORDINARY = 0  # only where it identifies
    ALIAS = 1  # in steps too, but not in a work product
    FULL = 2  # anywhere, unless the task or the code under review holds it


class _Term(NamedTuple):
    cue: str  # the text cannot match without it
    pattern: re.Pattern[str]
    reach: Reach


class Names:
    """Finds the given systems, harnesses and models. `hints` only say which products are involved."""

    def __init__(self, names: Iterable[str], hints: Iterable[str] = ()) -> None:
        names = sorted(set(names))
        reaches: dict[str, Reach] = {}
        for spelling, reach in _spellings(names, hints):
            reaches[spelling] = max(reach, reaches.get(spelling, reach))
        self._terms: dict[str, list[_Term]] = {}
        for spelling, reach in sorted(reaches.items()):
            term = _term(spelling, reach)
            self._terms.setdefault(term.cue, []).append(term)

    def mask(self, text: str, least: Reach, given: Given, masked: Counter[str]) -> str:
        """Mask terms of at least this reach, unless what was given holds them too.

        Any term is masked where the text says that it is the author.
        """
        folded = fold(text)
        spans: list[Span] = []
        for term, found in self._found(text, folded):
            plainly = term.reach >= least and not given.has_word(term.pattern)
            for start, end in found:
                version = _VERSION.match(folded, end) if term.reach else None
                whole = version.end() if version else end
                if _identifies(text, folded, start, whole, term, given):
                    spans.append((start, whole, HIDDEN))
                elif plainly:
                    spans.append((start, end if term.reach == Reach.FULL else whole, HIDDEN))
        if not spans:
            return text
        text, replaced = replace_spans(text, spans)
        masked["name"] += replaced
        return text

    def occur_in(self, text: str) -> bool:
        """Whether a label, such as a task's name, holds any term at all."""
        return any(self._found(text, fold(text)))

    def _found(self, text: str, folded: str) -> Iterator[tuple[_Term, list[tuple[int, int]]]]:
        for cue, terms in self._terms.items():
            if cue in folded:
                for term in terms:
                    spans = (match.span() for match in term.pattern.finditer(folded))
                    found = [
                        span for span in spans if stands_alone(text, *span) and not _is_phrase(text, *span)
                    ]
                    if found:
                        yield term, found


class HiddenWords:
    """What --hide names: masked wherever it stands as a word, in any case, with no exceptions."""

    def __init__(self, words: Iterable[str]) -> None:
        spellings = sorted({tuple(fold(word).split()) for word in words if word.strip()})
        self._patterns = [re.compile(r"[ \t]+".join(map(re.escape, parts))) for parts in spellings]

    def mask(self, text: str, masked: Counter[str]) -> str:
        if not self._patterns:
            return text
        folded = fold(text)
        spans = [m.span() for pattern in self._patterns for m in pattern.finditer(folded)]
        text, replaced = replace_spans(text, [(*span, HIDDEN) for span in spans if stands_alone(text, *span)])
        if replaced:
            masked["hidden word"] += replaced
        return text


def _spellings(names: list[str], hints: Iterable[str]) -> Iterator[tuple[str, Reach]]:
    known = {alias for product in PRODUCTS for alias in product.aliases}
    for name in (" ".join(fold(name).split()) for name in names):
        if _WORD.search(name):
            yield name, _reach(name, Reach.FULL)
        for part in _PARTS.split(name):
            for spelling in {part, _RELEASE.sub("", part)} - {name}:
                if any(map(str.isalpha, spelling)):
                    # The maker in "deepseek/deepseek-chat" is not the system's full name.
                    yield spelling, _reach(spelling, Reach.ALIAS if spelling in known else Reach.FULL)
            # "zephyr-7b" also goes by "Zephyr". Of several such words, none is known to be the name.
            stems = [word for word in _WORD.findall(part) if _reach(word, Reach.ALIAS)]
            yield from ((stem, Reach.ALIAS if len(stems) == 1 else Reach.ORDINARY) for stem in stems)
    runs_of_words = {run for name in (*names, *hints) for run in _runs_of_words(name)}
    for product in PRODUCTS:
        if any("".join(_WORD.findall(cue)) in runs_of_words for cue in product.cues):
            yield from ((name, Reach.FULL) for name in product.names)
            yield from ((alias, _reach(alias, Reach.ALIAS)) for alias in product.aliases)


def _runs_of_words(name: str) -> Iterator[str]:
    words = _WORD.findall(fold(name))
    for start in range(len(words)):
        for length in (1, 2, 3):
            yield "".join(words[start : start + length])


def _reach(spelling: str, otherwise: Reach) -> Reach:
    words = _WORD.findall(spelling)
    if len(words) == 1:
        ordinary = spelling in ORDINARY or spelling.isdigit() or (len(spelling) < 4 and spelling != "gpt")
    else:
        ordinary = len("".join(words)) < 4 or not any(map(str.isalpha, spelling))  # "v2", "3.5"
    return Reach.ORDINARY if ordinary else otherwise


def _term(spelling: str, reach: Reach) -> _Term:
    words = _WORD.findall(spelling)
    # "Model A" may be written "model-a", but "model-a" is not in "model a queue".
    loose = " " in spelling or any(len(word) > 2 and word not in ORDINARY for word in words)
    gap = "[-_./ ]?" if loose and "no" not in words else "[-_./]"
    pattern = re.escape(words[0])
    for word, between in zip(words[1:], _WORD.split(spelling)[1:], strict=False):
        pattern += f"(?:{re.escape(between)}|{gap}){re.escape(word)}"
    return _Term(max(words, key=len), re.compile(pattern), reach)


def _is_phrase(text: str, start: int, end: int) -> bool:
    """Whether the span is only the words of a name, met by chance in an identifier: `openCodeEditor`."""
    if not _HUMP.search(text, start, end) or text.startswith("Agent", end):
        return False
    return text[start].islower() or text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()


def _identifies(text: str, folded: str, start: int, end: int, term: _Term, given: Given) -> bool:
    """Whether the words round a term make it the author: "I am Pi", `PiAgent`, `.pi/`."""
    before = folded[max(0, start - 32) : start]
    closes = bool(_CLAUSE_END.match(folded, end))
    proper = term.reach > Reach.ORDINARY or (text[start].isupper() and end - start > 1)
    lead = _SPEAKER.search(before) if proper or closes else None
    if not lead and (closes or (proper and folded[end : end + 1] in " ]")):
        lead = _CREDIT.search(before)
    if not lead and proper and folded[end : end + 3] in (", i", ", a", ", m"):
        lead = _ASIDE.search(before)
    if not lead and proper and folded[end : end + 1] in ("", "\n"):
        lead = _SIGNATURE.search(before)
    if lead:
        return lead[0].strip() + " " + folded[start:end] not in given
    if before[-1:] == "." and not before[-2:-1].isalnum() and folded[end : end + 1] in ("/", "\\"):
        return before[-2:-1] not in (")", "]") and folded[start - 1 : end + 1] not in given
    role = _ROLE.match(folded, end)
    if role and (proper or role[0][0] != " ") and (term.reach == Reach.ORDINARY or "here" in role[0]):
        return folded[start : role.end()] not in given
    return False
