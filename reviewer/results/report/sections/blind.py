"""Whether the blind held: what was masked, the audit, reviewers' guesses, and when the key was read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from reviewer.key.identity import Identity
from reviewer.model.numbers import decimal, interval, moment, p_value, percent, whole
from reviewer.model.text import count, listed
from reviewer.results.comparison.guess_figures import Guesses
from reviewer.results.report.axes import around_zero
from reviewer.results.report.blocks import Axis, Block, Bullets, Fold, Heading, Mark, Paragraph, Row, table
from reviewer.results.report.facts import Facts, Unblinded

_SHARES = Axis(0.0, 1.0, [(0.0, "0"), (0.5, "50%"), (1.0, "100%")])


def blind(facts: Facts, unblinded: Unblinded) -> Iterator[Block]:
    yield Paragraph(
        "Labels were removed, and the remaining leakage was measured where it could be. "
        "Style can still give a system away, and finding no leak is not proof that there is none."
    )
    when = f"The study was unblinded on {moment(unblinded.event.get('at', ''))}"
    early = early_unblinding(facts, unblinded)
    yield Bullets([early or f"{when}, with no work left open.", _key_reads(facts)])
    yield from _audit(unblinded.key.get("audit") or {}, "code" in facts.extras)
    if unblinded.comparison.guesses:
        yield from _guesses(unblinded.comparison.guesses)
    yield from _removed(facts.dataset.runs.values())


def blind_while_blind(facts: Facts) -> Iterator[Block]:
    yield Paragraph(
        f"The audit and any guesses are reported once the study is unblinded. {_key_reads(facts)}"
    )


def early_unblinding(facts: Facts, unblinded: Unblinded) -> str:
    event = unblinded.event
    left = {"assignment": event.get("open_assignments", 0), "dispute": event.get("open_disputes", 0)}
    if not any(left.values()):
        return ""
    still = listed(count(number, noun) for noun, number in left.items() if number)
    return (
        f"The study was unblinded early, on {moment(event.get('at', ''))}, with {still} open. "
        f"The reason given: “{facts.redactor.text(event.get('early', ''))}”."
    )


def _key_reads(facts: Facts) -> str:
    reads = Counter(entry.data.get("purpose", "") for entry in facts.study.log.entries("key-read"))
    if not reads:
        return "The record shows no reading of the key while it was sealed."
    purposes = listed(f"{purpose} ({count(times, 'time')})" for purpose, times in reads.items())
    return f"While it was sealed, the key was read for: {purposes}."


def _audit(audit: Mapping[str, Any], quote: bool) -> Iterator[Block]:
    yield Heading("Audit")
    stages, names = audit.get("stages", {}), audit.get("systems", {})
    if not stages:
        yield Paragraph("The blind was not audited.")
    rows, remarks = [], []
    for stage, found in stages.items():
        if found["accuracy"] is None:
            plain = "Systems can be told apart by which sections they show. " * found["leak"]
            remarks.append(f"{plain}No classifier could be tried on the {stage} stage: {found['undefined']}.")
            continue
        label = f"{stage.capitalize()} stage: {'leak found' if found['leak'] else 'no leak found'}"
        figures = [
            percent(found["accuracy"]),
            percent(found["chance"]),
            whole(found["runs"]),
            p_value(found["p"]),
        ]
        rows.append(Row([label, *figures], Mark(found["accuracy"])))
        rows.append(
            Row(
                ["systems shuffled within tasks", percent(found["shuffled"]), "", "", ""],
                Mark(found["shuffled"]),
                "aside",
            )
        )
        remarks += filter(None, [found["note"]])
    if rows:
        note = (
            "How often a classifier named the system from the text that reviewers saw, on runs new "
            "to it. The fair baseline is its accuracy with the systems shuffled."
        )
        yield table(["Stage", "Accuracy", "Chance", "Runs", "p"], rows, note, axis=_SHARES)
    yield Bullets(list(dict.fromkeys(remarks)))
    for stage, found in stages.items():
        if tells := [_tell(tell, names, quote) for tell in found["tells"]]:
            told = table(["The run", "Marks out", "Its runs", "Others' runs"], tells, words=2)
            yield Fold(f"What gives systems away at the {stage} stage", count(len(tells), "tell"), [told])


def _tell(tell: Mapping[str, Any], names: Mapping[str, str], quote: bool) -> Row:
    system = tell["system"]
    others = [share for name, share in tell["shares"].items() if name != system]
    theirs = " to ".join(dict.fromkeys([percent(min(others)), percent(max(others))]))
    # A phrase is a piece of a run.
    unquoted = "contains a certain phrase" + ("" if tell.get("confirmed", True) else " (unconfirmed)")
    text = unquoted if tell["phrase"] and not quote else tell["text"]
    return Row([text, names.get(system, system), percent(tell["shares"][system]), theirs])


def _guesses(found: Guesses) -> Iterator[Block]:
    yield Heading("Reviewers' guesses")
    yield Paragraph(found.finding)
    rows = [
        Row(
            [
                name,
                decimal(each.bang),
                interval(each.bang_ci),
                *map(whole, (each.right, each.wrong, each.dont_know)),
            ],
            Mark(each.bang, each.bang_ci),
        )
        for name, each in found.systems.items()
    ]
    notes = [
        "Bang's index is 1 for a system that was always named, 0 at chance, and below 0 if taken for another."
    ]
    if found.james is not None:
        ends = f" ({interval(found.james_ci)})" if found.james_ci else ""
        notes.append(f"James' index over all is {decimal(found.james)}{ends}: 0 is all right, 0.5 is chance.")
    if found.left_out:
        notes.append(
            f"Left out: {count(found.left_out, 'guess', 'guesses')} made after unblinding or adjudicating."
        )
    columns = ["System", "Bang", "95% interval", "Right", "Wrong", "Unsure"]
    yield table(columns, rows, " ".join(notes), axis=around_zero([Mark(-1.0), Mark(1.0)]))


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
