"""How the reviewing went: disputes and rulings, and the time it took."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from reviewer.model.blocks import Block, Bullets, Paragraph, Row, table
from reviewer.model.numbers import NONE, duration, whole
from reviewer.model.record import MARKS_IN_WORDS, Basis
from reviewer.model.text import count, natural_order
from reviewer.results.report.facts import Facts
from reviewer.review.practice import practice_score

_BASES: dict[Basis, str] = {
    "unanimous": "Unanimous",
    "within-tolerance": "Within tolerance",
    "single": "One reviewer",
    "ruling": "Ruled",
    "unscorable": "Unscorable",
    "disputed": "In dispute",
    "pending": "Unfinished",
    "unreviewed": "Unreviewed",
    "empty-run": "Empty run",
    "not-asked": "Not asked",
    "same-as": "Identical to another",
    "reused": "Reused",
}
_RULINGS = {
    "consensus": "made by consensus, by someone who had also scored the item",
    "unscorable": "that an item is unscorable",
    "imported": "imported from a table",
    "stale": "gone stale, as the answers or the criterion changed",
    "clashing": "at odds with another, and so not in force",
    "superseded": "replaced by a later one",
}
_FLAGS = {
    "broken": "for a broken item",
    "conflict": "for a conflict of interest",
    "recognised": "by a reviewer who recognised the system",
}


def disputes(facts: Facts) -> Iterator[Block]:
    tally = facts.tally
    ruled = "No item was settled by a ruling."
    if tally.ruled:
        ruled = (
            f"{count(len(tally.adjudicators), 'adjudicator')} made "
            f"{count(tally.rulings['in-force'], 'ruling')} on {count(len(tally.ruled), 'item')}."
        )
    still = f"Still in dispute: {count(len(tally.disputed), 'item')}."
    yield Paragraph(f"{ruled} {still if tally.disputed else 'No dispute is open.'}")
    by_criterion = {
        criterion.id: Counter([bases[place] for bases in tally.bases.values()])
        for place, criterion in enumerate(facts.dataset.rubric.criteria)
        if criterion.type != "text"
    }
    shown = [basis for basis in _BASES if any(items[basis] for items in by_criterion.values())]
    rows = (Row([name, *(whole(items[basis]) for basis in shown)]) for name, items in by_criterion.items())
    note = "Items, by how the final answer was reached."
    yield table(["Criterion", *(_BASES[basis] for basis in shown)], rows, note)
    lines = []
    for noun, numbers, kinds in (("ruling", tally.rulings, _RULINGS), ("flag", tally.flags, _FLAGS)):
        lines += [f"{count(numbers[kind], noun)} {text}." for kind, text in kinds.items() if numbers[kind]]
    for mark, text in MARKS_IN_WORDS.items():
        if number := tally.marks[mark]:
            lines.append(f"{count(number, 'judgment')} {text}: kept, marked, and left out of agreement.")
    if tally.revised:
        lines.append(f"{count(tally.revised, 'judgment')} revised; the record keeps every version.")
    yield Bullets(lines)


def reviewers(facts: Facts) -> Iterator[Block]:
    study, tally = facts.study, facts.tally
    names = [n for n in study.people("reviewer") if tally.efforts[n].items or study.assignments.total(n)]
    names.sort(key=lambda name: natural_order(facts.redactor.person(name)))
    if not names:
        yield Paragraph("Nobody was asked to review.")
        return
    practice = {name: practice_score(study, name) for name in names}
    practised = any(asked for _, asked in practice.values())
    timed = any(effort.seconds for effort in tally.efforts.values())
    rows = []
    for name in names:
        effort = tally.efforts[name]
        times = (
            [duration(median(effort.seconds)), duration(sum(effort.seconds))]
            if effort.seconds
            else [NONE] * 2
        )
        cells = [facts.redactor.person(name), whole(effort.items), whole(study.assignments.unfinished(name))]
        cells += [whole(effort.imported)] * bool(tally.imported) + times * timed
        rows.append(Row(cells + ["{} of {}".format(*practice[name])] * practised))
    columns = ["Reviewer", "Items", "Left to do", *["Imported"] * bool(tally.imported)]
    columns += ["Median time", "Total time"] * timed + ["Practice right"] * practised
    total = sum(sum(effort.seconds) for effort in tally.efforts.values())
    notes = [f"Scoring took {duration(total)} in all, counting the time each item was on screen."] * timed
    notes += ["Times include guessing."] * (timed and study.design.guess)
    notes += ["Imported answers were given elsewhere, and have no times."] * bool(tally.imported)
    yield table(columns, rows, " ".join(notes))
