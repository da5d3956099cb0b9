"""From the features that give a system away to a short list that a person can act on."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reviewer.blinding.audit_features import Features
from reviewer.blinding.audit_sample import AuditSample
from reviewer.blinding.spans import fold
from reviewer.blinding.traits import Trait
from reviewer.stats.leakage import Marker

_MOST_TELLS = 20
_MOST_OF_A_KIND = 5  # traits, or phrases, for one system
_SAME_RUNS = 0.6  # Jaccard's index, past which two features are taken for one tell
_MOSTLY = 0.9
_LONGEST_PHRASE = 80
_RUNS_COMPARED = 40
_PIECE = re.compile(r"\w+|[^\w\s]")


@dataclass(frozen=True, slots=True)
class Tell:
    text: str  # what such a run does: "adds a new file", or 'contains "let me check"'
    system: str  # the one that stands out, by doing it more or less than the others
    shares: Mapping[str, float]  # of each system's runs
    p: float  # adjusted for everything that was tried
    phrase: str = ""  # the words themselves, where there are some to --hide


def describe_tells(
    markers: Sequence[Marker], features: Features, samples: Sequence[AuditSample], systems: Sequence[str]
) -> tuple[Tell, ...]:
    """Strongest first. Every system that stands out gets its turn before any gets another."""
    runs = Counter(sample.system for sample in samples)
    families: set[str] = set()
    covered: list[frozenset[int]] = []
    told: Counter[tuple[int, bool]] = Counter()
    chosen: list[tuple[int, Marker, dict[str, float]]] = []
    # Traits go first: "adds a new file" says more than the words "dev null" that come with it.
    for marker in sorted(markers, key=lambda m: not isinstance(features.meaning(m.feature), Trait)):
        meaning = features.meaning(marker.feature)
        kind = marker.label, isinstance(meaning, Trait)
        if told[kind] == _MOST_OF_A_KIND:
            continue
        holders = features.holders(marker.feature)
        having = Counter(samples[row].system for row in holders)
        shares = {system: having[system] / runs[system] for system in systems}
        if not _is_noticeable(shares):
            continue
        if isinstance(meaning, Trait):
            if meaning.family in families:
                continue
            families.add(meaning.family)
        elif any(len(holders & other) >= _SAME_RUNS * len(holders | other) for other in covered):
            continue
        covered.append(holders)
        chosen.append((told[kind], marker, shares))
        told[kind] += 1

    chosen.sort(key=lambda turn: (turn[0], -turn[1].strength))
    tells = []
    for _, marker, shares in sorted(chosen[:_MOST_TELLS], key=lambda turn: -turn[1].strength):
        system, meaning = systems[marker.label], features.meaning(marker.feature)
        if isinstance(meaning, Trait):
            tells.append(Tell(meaning.text, system, shares, marker.p))
        else:
            phrase = _whole_phrase(
                meaning, [samples[row].text for row in sorted(features.holders(marker.feature))]
            )
            text = (
                f'contains "{phrase}"'
                if any(map(str.isalnum, phrase))
                else f"contains the characters {phrase}"
            )
            tells.append(Tell(text, system, shares, marker.p, phrase))
    return tuple(tells)


def _is_noticeable(shares: Mapping[str, float]) -> bool:
    """A large study can prove that 86% is not 78%, but nobody could tell systems apart by it."""
    least, most = min(shares.values()), max(shares.values())
    return most >= 1.5 * least or most - least >= 0.25


def _whole_phrase(words: list[str], texts: list[str]) -> str:
    """Grow a word or two along their line, for as long as nearly all these texts read the same."""
    texts = texts[:: len(texts) // _RUNS_COMPARED + 1]
    folded = [fold(text) for text in texts]

    def common(phrase: str) -> bool:
        return sum(fold(phrase) in text for text in folded) >= _MOSTLY * len(folded)

    spelt = [rf"(?<!\w){re.escape(w)}(?!\w)" if w.isidentifier() else re.escape(w) for w in words]
    pattern = re.compile(r"(?:[^\w\n]|\d){0,12}?".join(spelt))
    phrases = []
    for text, lower in zip(texts[:3], folded, strict=False):
        for found, _ in zip(pattern.finditer(lower), range(8), strict=False):
            start, end = found.span()
            if not common(found[0]):
                continue
            for piece in _PIECE.finditer(text, end, end + _LONGEST_PHRASE):
                longer = text[start : piece.end()]
                if "\n" in longer or len(longer) >= _LONGEST_PHRASE or not common(longer):
                    break
                end = piece.end()
            for piece in reversed(list(_PIECE.finditer(text, max(0, start - _LONGEST_PHRASE), start))):
                longer = text[piece.start() : end]
                if "\n" in longer or len(longer) >= _LONGEST_PHRASE or not common(longer):
                    break
                start = piece.start()
            phrases.append(text[start:end])
    phrase = max(phrases, key=len, default=" ".join(words))
    return phrase.lstrip("+-#/ \t") or phrase
