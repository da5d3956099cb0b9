"""What may be claimed, with what was declared kept apart from what was checked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from reviewer.results.comparison.claim.figures import Fact
from reviewer.results.report.blocks import MOST_ROWS, Block, Bullets, Checks, Fold, Heading, Paragraph, Terms
from reviewer.results.report.facts import Facts, Unblinded

# The words that a system was given are prompts, and are not published unless asked for.
_PROMPTS = ("instructions", "context")


def claim(facts: Facts, unblinded: Unblinded) -> Iterator[Block]:
    found = unblinded.comparison.claim
    yield Paragraph(f"The claim level is “{found.level}”, which permits {found.permits}.")
    yield Heading("Declared: taken on the organiser's word")
    yield _checks(found.declared)
    if protocol := unblinded.key.get("protocol"):
        yield Fold("The protocol", "", list(_protocol(protocol, "prompts" in facts.extras)))
    yield Heading("Checked: found in the record")
    yield _checks(found.checked)
    if found.next_level:
        yield Heading(f"What would raise it to “{found.next_level}”")
        yield Bullets([re.sub("`(.*?)`", r"“\1”", remedy) for remedy in found.to_raise])
    yield Heading("Limits")
    yield Bullets(found.limits)


def _checks(facts: Sequence[Fact]) -> Checks:
    return Checks(
        [(fact.holds, fact.text, "" if fact.holds else f"needed for {fact.needed_for}") for fact in facts]
    )


def _protocol(protocol: Mapping[str, Any], prompts: bool) -> Iterator[Block]:
    def terms(entries: Mapping[str, Any]) -> Terms:
        return Terms(
            [
                (
                    name.replace("_", " ").capitalize(),
                    _words(value) if prompts or name not in _PROMPTS else "Declared",
                )
                for name, value in entries.items()
                if name not in ("shared", "systems")
            ]
        )

    yield terms(protocol)
    conditions = [("All systems", protocol.get("shared")), *protocol.get("systems", {}).items()]
    for whose, entries in conditions[:MOST_ROWS]:
        if entries:
            yield Heading(whose)
            yield terms(entries)


def _words(value: object) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{name}: {_words(each)}" for name, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(_words, value)) or "none"
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)
