"""The comparison, and what may be claimed from it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from reviewer.model.blocks import MOST_ROWS, Block, Fold, Heading, Paragraph, Terms
from reviewer.model.text import listed
from reviewer.results.comparison.blocks import claim_blocks, result_blocks
from reviewer.results.comparison.figures import PERMITS
from reviewer.results.explanation.blocks import Quoting, example_blocks, tally_in_words, where_blocks
from reviewer.results.report.facts import Facts, Unblinded

# A task's name of more words than this is its prompt.
_WORDS_IN_A_NAME = 5
# The words that a system was given are prompts, and are not published unless asked for.
_PROMPTS = ("instructions", "context")
_GLOSSARY = {
    "95% interval": "The range in which the true figure probably lies. More tasks make it narrower.",
    "Holm p": "How often equal systems would differ this much by luck, allowing for the number of pairs "
    "compared. A difference is called clear only below 0.05.",
    "Inconclusive": "The study cannot tell the two apart. They may still differ.",
}


def results(facts: Facts, unblinded: Unblinded) -> Iterator[Block]:
    found, label = unblinded.comparison, task_label(facts, unblinded)
    if found.headline and found.headline.pairs:
        yield Fold("How to read these figures", "", [Terms(list(_GLOSSARY.items()))], open=True)
    yield from result_blocks(found, facts.study.rubric, label, person=facts.redactor.person)


def losses(facts: Facts, unblinded: Unblinded) -> Iterator[Block]:
    found, redactor = unblinded.explanation, facts.redactor
    quoting = Quoting(redactor.person, redactor.text, task_label(facts, unblinded), "code" in facts.extras)
    blocks = list(where_blocks(found, quoting))
    examples = list(example_blocks(found, quoting)) if "examples" in facts.extras else []
    if found.tally.lost or found.tags or found.answers or examples:
        yield from [Paragraph(tally_in_words(found)), *blocks, *examples]


def task_label(facts: Facts, unblinded: Unblinded) -> Callable[[str], str]:
    codes = unblinded.key.task_codes() if "prompts" not in facts.extras else {}
    return lambda name: codes.get(name, name) if len(name.split()) > _WORDS_IN_A_NAME else name


def claim(facts: Facts, unblinded: Unblinded) -> Iterator[Block]:
    levels = listed(PERMITS)
    yield Paragraph(f"A claim level says how far a result may be taken. From weakest to strongest: {levels}.")
    yield from claim_blocks(unblinded.comparison.claim)
    if protocol := unblinded.key.get("protocol"):
        yield Fold("The protocol", "", list(_protocol(protocol, "prompts" in facts.extras)))


def _protocol(protocol: Mapping[str, Any], prompts: bool) -> Iterator[Block]:
    def terms(entries: Mapping[str, Any]) -> Terms:
        return Terms(
            [
                (
                    name.replace("_", " ").capitalize(),
                    _words(value) if prompts or name not in _PROMPTS else "Declared",
                )
                for name, value in entries.items()
                if name not in ("shared", "systems") and value not in (None, "", {})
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
