"""What is published only when asked for: people's notes, the prompts, and the work itself."""

from collections.abc import Iterator, Sequence

from reviewer.key.identity import Identity
from reviewer.model.blocks import Block, Fold, Heading, Paragraph, Terms, Verbatim
from reviewer.model.item import Section
from reviewer.model.text import count
from reviewer.results.publishing.statements import Statements
from reviewer.results.report.facts import Facts
from reviewer.review.settling import Standing

_MOST_ITEMS = 300
_LONGEST_TEXT = 20_000


def appendix(facts: Facts) -> Iterator[Block]:
    study, extras = facts.study, facts.extras
    if not {"notes", "prompts", "code"} & {*extras}:
        return
    said = Statements(study.revisions, facts.redactor, facts.unblinded is not None, study.design.pairs)
    # Where not all fit, the disputed ones are the most worth reading.
    argued, standings = facts.tally.ruled | facts.tally.disputed, facts.dataset.standings
    shown = 0
    for item in standings.among(sorted(standings.items, key=lambda item: item.code not in argued)):
        sections = study.items.get(item.item.code).sections if {"prompts", "code"} & {*extras} else ()
        blocks = [
            *_work(sections, facts),
            *(_notes(item, said, "code" in extras) if "notes" in extras else ()),
        ]
        if not blocks:
            continue
        if shown == _MOST_ITEMS:
            yield Paragraph(
                f"Only {_MOST_ITEMS} items are shown. The export and show commands give all.", "note"
            )
            return
        shown += 1
        yield Fold(item.item.code, _whose(facts.dataset.runs_of(item.item.code)), [_finals(item), *blocks])


def _whose(runs: Sequence[Identity]) -> str:
    sides = ("a: ", "b: ") if len(runs) == 2 else ("",)
    return " and ".join(side + run.system for side, run in zip(sides, runs, strict=False))


def _finals(item: Standing) -> Terms:
    entries = []
    for name, criterion in item.criteria.items():
        answer, _, basis, _ = item.finals[name]
        if criterion.options_from and isinstance(answer, list):
            # Counted and not quoted, since a task's points are part of its prompt.
            entries.append((name, f"{len(answer)} of {count(len(criterion.options), 'point')}, {basis}"))
        elif criterion.type != "text":
            entries.append((name, basis if answer is None else f"{criterion.describe(answer)}, {basis}"))
    return Terms(entries)


def _work(sections: Sequence[Section], facts: Facts) -> Iterator[Block]:
    for section in sections:
        # Steps can quote the prompt as well as the code.
        needs = {"task": ["prompts"], "steps": ["prompts", "code"]}.get(section.kind, ["code"])
        if all(extra in facts.extras for extra in needs):
            yield Heading(f"{section.title} {section.side}".rstrip())
            yield Verbatim(section.text[:_LONGEST_TEXT])
            if (cut := len(section.text) - _LONGEST_TEXT) > 0:
                yield Paragraph(f"{count(cut, 'more character')} not shown.", "note")


def _notes(item: Standing, said: Statements, quote: bool) -> Iterator[Block]:
    entries = []
    free_text = [criterion.id for criterion in said.revisions.current.criteria if criterion.type == "text"]
    for judgment in said.by_reviewers(item)[0]:
        name = judgment["reviewer"]
        written = [*judgment["notes"].items(), *((c, judgment["answers"].get(c)) for c in free_text)]
        entries += [(f"{name} on {about}" if about else name, note) for about, note in written if note]
        for note in judgment["line_notes"]:
            place = f"{name} on {note['section']}, line {note['first']}"
            entries.append((place, f"“{note['quote']}”: {note['text']}" if quote else note["text"]))
    for ruling in said.rulings(item):
        if ruling["state"] == "in-force":
            entries.append((f"{ruling['adjudicator']}, ruling on {ruling['criterion']}", ruling["reason"]))
    if entries:
        yield Heading("Notes")
        yield Terms(entries)
