"""Whether the blind held: what was masked, the audit, reviewers' guesses, and when the key was read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from reviewer.key.identity import Identity
from reviewer.model.blocks import Block, Bullets, Heading, Paragraph, Row, table
from reviewer.model.numbers import moment, whole
from reviewer.model.text import count, listed
from reviewer.results.audit_blocks import audit_blocks
from reviewer.results.comparison.blocks import guess_blocks
from reviewer.results.report.facts import Facts, Unblinded


def blind(facts: Facts, unblinded: Unblinded) -> Iterator[Block]:
    yield Paragraph(
        "Labels were removed, and the remaining leakage was measured where it could be. "
        "Style can still give a system away, and finding no leak is not proof that there is none."
    )
    when = f"The study was unblinded on {moment(unblinded.event.get('at', ''))}"
    early = early_unblinding(facts, unblinded)
    yield Bullets([early or f"{when}, with no work left open.", _key_reads(facts)])
    yield Heading("Audit")
    if audit := unblinded.key.get("audit"):
        yield from audit_blocks(audit["stages"], audit["systems"], quote="code" in facts.extras)
    else:
        yield Paragraph("The blind was not audited.")
    if unblinded.comparison.guesses:
        yield from guess_blocks(unblinded.comparison.guesses)
    yield from _removed(facts.dataset.runs.values())


def blind_while_blind(facts: Facts) -> Iterator[Block]:
    yield Paragraph(
        f"The audit and any guesses are reported once the study is unblinded. {_key_reads(facts)}"
    )


def early_unblinding(facts: Facts, unblinded: Unblinded) -> str:
    event = unblinded.event
    left = {"judgment": event.get("open_assignments", 0), "dispute": event.get("open_disputes", 0)}
    if not any(left.values()):
        return ""
    still = listed(count(number, noun) for noun, number in left.items() if number)
    return (
        f"The study was unblinded early, on {moment(event.get('at', ''))}, with {still} to go. "
        f"The reason given: “{facts.redactor.text(event.get('early', ''))}”."
    )


def _key_reads(facts: Facts) -> str:
    reads = Counter(entry.data.get("purpose", "") for entry in facts.study.log.entries("key-read"))
    if not reads:
        return "The record shows no reading of the key while it was sealed."
    purposes = listed(f"{purpose} ({count(times, 'time')})" for purpose, times in reads.items())
    return f"While it was sealed, the key was read for: {purposes}."


def _removed(runs: Iterable[Identity]) -> Iterator[Block]:
    by_system: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
    for run in runs:
        counts = by_system[run.system]
        if run.changes_json:
            masked, withheld = sum(run.masked.values()), len(run.withheld)
            for place, number in enumerate((masked, masked > 0, withheld, withheld > 0)):
                counts[place] += number
    yield Heading("What reviewers did not see")
    if not any(any(counts) for counts in by_system.values()):
        yield Paragraph("Within the work shown, nothing had to be masked, and no harness file was withheld.")
        return
    rows = (Row([name, *map(whole, by_system[name])]) for name in sorted(by_system))
    note = "Names, sign-offs and secrets are masked. A file that a harness left for its own use is withheld."
    yield table(["System", "Masked", "In runs", "Harness files withheld", "From runs"], rows, note)
