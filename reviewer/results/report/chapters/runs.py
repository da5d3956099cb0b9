"""What became of every run."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from reviewer.key.identity import runs_left_out
from reviewer.model.blocks import MOST_ROWS, Block, Bullets, Paragraph, Row, Table, table
from reviewer.model.numbers import whole
from reviewer.model.text import count, listed
from reviewer.results.report.chapters.results import task_label
from reviewer.results.report.facts import Facts, Unblinded

# Every run has exactly one fate. In a pair study, the first that any of its pairs gives it.
_FATES = {
    "Scored": "",
    "In dispute": "reviewers differ, and nobody has ruled",
    "Unfinished": "still awaits a reviewer",
    "Unscorable": "ruled to have no value on some criterion",
    "Unopposed": "met only empty runs, and won unseen",
    "Unreviewed": "given to no person",
    "Empty": "produced nothing, was shown to nobody, and takes the worst value",
    "No content": "a record that came without its work, and has no value",
    "Unpaired": "no other system ran its task",
}
_ORDER = {fate: place for place, fate in enumerate(_FATES)}
_BY_STATE = {"empty": "Empty", "unreviewed": "No content", "unpaired": "Unpaired"}
_BY_BASIS = {"disputed": "In dispute", "pending": "Unfinished", "unscorable": "Unscorable"}


def runs(facts: Facts, unblinded: Unblinded) -> Iterator[Block]:
    dataset, accounts = facts.dataset, unblinded.comparison.systems
    fates = _fates(facts)
    by_system: defaultdict[str, Counter[str]] = defaultdict(Counter)
    endings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for run in dataset.runs.values():
        by_system[run.system][_BY_STATE.get(run.state) or fates.get(run.id, "Unpaired")] += 1
        if run.status != "ok":
            endings[run.system][run.status] += 1
    total = sum(by_system.values(), Counter[str]())
    shown = [fate for fate in _FATES if total[fate] or fate == "Scored"]
    missing = sum(len(account.missing_tasks) for account in accounts.values())

    def cells(name: str, counts: Counter[str], lacks: int) -> list[str]:
        numbers = [counts.total(), *(counts[fate] for fate in shown), *[lacks] * bool(missing)]
        return [name, *map(whole, numbers)]

    rows = [
        Row(cells(name, by_system[name], len(accounts[name].missing_tasks))) for name in sorted(by_system)
    ]
    rows.insert(min(len(rows), MOST_ROWS - 1), Row(cells("All systems", total, missing), style="strong"))
    notes = [f"{fate}: {_FATES[fate]}." for fate in shown if _FATES[fate]]
    notes += ["Missing: a task that other systems ran and this one did not."] * bool(missing)
    yield table(["System", "Runs", *shown, *["Missing"] * bool(missing)], rows, " ".join(notes))

    label = task_label(facts, unblinded)
    lines = []
    for name, account in accounts.items():
        if bad := endings[name]:
            how = ", ".join(f"{number:,} {status}" for status, number in bad.most_common())
            lines.append(f"{name}: {count(bad.total(), 'run')} ended badly ({how}), and stayed in the study.")
        if account.missing_tasks:
            lines.append(f"{name} lacks {listed(map(label, account.missing_tasks), 5)}.")
        if account.synthetic:
            lines.append(f"{name}: {count(account.synthetic, 'synthetic run')}, left out of the comparison.")
    if len(lines) > MOST_ROWS:
        lines[MOST_ROWS:] = [f"{count(len(lines) - MOST_ROWS, 'more line')} like these."]
    yield Bullets([*lines, *_intake(facts, unblinded)])


def runs_while_blind(facts: Facts) -> Iterator[Block]:
    census = facts.study.census
    fates = Counter(
        _fate(facts.tally.bases[item.code]) for item in facts.dataset.standings.items if item.state == "open"
    )
    shown = [fate for fate in _FATES if fates[fate] or fate == "Scored"]
    what = "Pairs" if facts.study.design.pairs else "Runs"
    yield Table(
        ["", "Reviewable", *shown], [Row([what, whole(census.items), *(whole(fates[f]) for f in shown)])]
    )
    yield Paragraph(
        f"Of {count(census.runs, 'run')} in all, {census.empty_runs:,} produced nothing, and "
        f"{census.unreviewed_runs:,} came without content or could not be paired. "
        "Counts by system, and of unreadable records, are sealed in the key."
    )


def _fates(facts: Facts) -> dict[str, str]:
    fates: dict[str, str] = {}
    for item in facts.dataset.standings.items:
        fate = "Unopposed" if item.state == "empty" else _fate(facts.tally.bases[item.code])
        for run in facts.dataset.runs_of(item.code):
            if _ORDER[fate] < _ORDER[fates.setdefault(run.id, fate)]:
                fates[run.id] = fate
    return fates


@cache
def _fate(bases: tuple[str, ...]) -> str:
    for basis, fate in _BY_BASIS.items():
        if basis in bases:
            return fate
    return "Unreviewed" if set(bases) == {"unreviewed"} else "Scored"


def _intake(facts: Facts, unblinded: Unblinded) -> Iterator[str]:
    intakes = unblinded.key.intakes()
    unreadable = sum(len(intake.unreadable) for intake in intakes)
    yield (
        f"{count(unreadable, 'unreadable record')} skipped: in no figure, and possibly failed runs."
        if unreadable
        else "No record was skipped as unreadable."
    )
    for option, number in runs_left_out(intakes).items():
        yield f"{count(number, 'run')} left out by {option}."
    if repeats := sum(intake.repeats for intake in intakes):
        yield f"{count(repeats, 'repeat')} of a run, with the same id and content, read once."
    if passed_over := sum(len(intake.passed_over) for intake in intakes):
        yield f"{count(passed_over, 'file')} passed over, as holding no run."
    if added := sum(run.batch > 1 for run in facts.dataset.runs.values()):
        yield f"{count(added, 'run')} added after the study was made."
