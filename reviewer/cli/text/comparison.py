"""A comparison as it is printed. The finding comes last, where the eye rests when the output stops."""

from collections.abc import Callable, Sequence

from reviewer.cli.printing import prose, say, table
from reviewer.cli.text.labels import Labels
from reviewer.cli.text.measures import (
    FEW_SYSTEMS,
    print_answers,
    print_differences,
    print_means,
    print_sides,
    print_tasks,
)
from reviewer.cli.text.plots import shortened
from reviewer.model.numbers import NONE, decimal, dollars, duration, interval, percent
from reviewer.model.text import count, listed, one_line
from reviewer.results.comparison.claim.figures import Claim
from reviewer.results.comparison.figures import Comparison, Interval, Measure, Spending
from reviewer.results.comparison.guess_figures import Guesses

_FEW_TASKS = 12
_COLUMNS = 4
_LISTED_WIDTH = 50


def print_comparison(found: Comparison, full: bool) -> None:
    labels, headline = Labels(found.systems), found.headline
    _print_runs(found, labels, full)
    if headline:
        _print_measure(found, headline, labels, full)
    if found.overall and headline is found.overall:
        _print_parts(found, labels)
        if not full:
            _print_in_brief([each for name, each in found.criteria.items() if name in found.parts], labels)
    others = [each for each in found.criteria.values() if each is not headline]
    for measure in others:
        if full or measure.name not in found.parts or headline is not found.overall:
            _print_measure(found, measure, labels, full)
    if headline and found.design != "unpaired" and (full or 1 < len(headline.by_task) <= _FEW_TASKS):
        _heading(f"{_title(found, headline)}, by task")
        print_tasks(headline, labels)
    _print_spending(found, labels)
    if found.guesses:
        _print_guesses(found.guesses, labels, full)
    for value, split in found.by.items():
        _print_split(f"{found.by_field} = {value}", split, labels, full)

    say()
    if any(_is_tested(each) or (full and each.pairs) for each in found.criteria.values()):
        say("● a clear difference, after Holm's correction   ○ inconclusive", dim=True)
    for note in dict.fromkeys(note for each in (found, *found.by.values()) for note in each.notes):
        prose(one_line(note), "Note: ")


def print_conclusion(found: Comparison, full: bool) -> None:
    _print_claim(found.claim, full)
    say()
    prose(one_line(found.finding), bold=True)


def _heading(text: str) -> None:
    say()
    prose(one_line(text), bold=True)


def _title(found: Comparison, measure: Measure) -> str:
    name = "Overall score" if measure is found.overall else measure.name
    return f"{name} (model-labelled)" if found.judge else name


def _print_runs(found: Comparison, labels: Labels, full: bool) -> None:
    accounts = found.systems
    runs = sum(account.runs for account in accounts.values())
    sizes = count(len(accounts), "system"), count(found.tasks, "task"), count(runs, "run")
    say(", ".join(sizes if found.design != "preference" else sizes[:2]), bold=True)
    for name in accounts if labels.cut else ():
        say(f"  {labels.short(name)}  {one_line(name)}")
    columns = {
        "Empty": [each.empty for each in accounts.values()],
        "Failed": [each.failed for each in accounts.values()],
        "Missing": [len(each.missing_tasks) for each in accounts.values()],
        "Unscored": [each.unscored for each in accounts.values()],
        "Unscorable": [each.unscorable for each in accounts.values()],
        "Synthetic": [each.synthetic for each in accounts.values()],
        "Critical": [each.critical for each in accounts.values()],
    }
    always = ["Critical"] * any(measure.critical for measure in found.criteria.values())
    if shown := {title: cells for title, cells in columns.items() if any(cells) or title in always}:
        say()
        cells = zip(
            map(labels.long, accounts), (a.runs for a in accounts.values()), *shown.values(), strict=True
        )
        table(["System", "Runs", *shown], list(cells))
    for name, account in accounts.items():
        if tasks := account.missing_tasks:
            most = len(tasks) if full else max(1, _LISTED_WIDTH // (len(tasks[0]) + 2))
            prose(one_line(f"{labels.short(name)} lacks {listed(tasks, most)}."), "  ")


def _print_measure(found: Comparison, measure: Measure, labels: Labels, full: bool) -> None:
    asked = "" if measure is found.overall or measure.question == measure.name else f": {measure.question}"
    _heading(_title(found, measure) + asked)
    if not any(score.runs for score in measure.systems.values()):
        say("  No answers yet.")
        return
    if measure.span is None:
        print_answers(measure, labels)
        return
    print_means(measure, labels)
    print_sides(measure)
    if full or measure is found.headline:
        _print_differences(measure, labels, full)
    else:
        _print_in_brief([measure], labels)


def _is_tested(measure: Measure) -> bool:
    return any(pair.p is not None for pair in measure.pairs)


def _print_differences(measure: Measure, labels: Labels, full: bool) -> None:
    if _is_tested(measure) or (full and measure.pairs):
        say()
        print_differences([measure], labels, full)


def _print_parts(found: Comparison, labels: Labels) -> None:
    """Criteria on their own scales, as reviewers answered them."""

    def mean(part: str, system: str) -> str:
        if found.parts[part].measured:
            return decimal(found.parts[part].means[system])
        value = found.criteria[part].systems[system].mean
        return NONE if value is None else found.criteria[part].figure(value)

    def scale(part: str) -> str:
        worst, best = (None if found.parts[part].measured else found.criteria[part].span) or (0, 1)
        return f"{worst:g} to {best:g}"

    _heading("Its parts")
    parts, systems = list(found.parts), list(found.overall.systems if found.overall else ())
    if len(systems) <= FEW_SYSTEMS:
        rows = [
            [shortened(p, 24), percent(found.parts[p].weight), scale(p), *(mean(p, s) for s in systems)]
            for p in parts
        ]
        table(["Part", "Weight", "Scale", *map(labels.short, systems)], rows)
        return
    for start in range(0, len(parts), _COLUMNS):
        some = parts[start : start + _COLUMNS]
        rows = [["(weight)", *(percent(found.parts[p].weight) for p in some)], ["(scale)", *map(scale, some)]]
        rows += [[labels.long(system), *(mean(part, system) for part in some)] for system in systems]
        table(["", *(shortened(part, 11) for part in some)], rows)


def _print_in_brief(measures: Sequence[Measure], labels: Labels) -> None:
    if not any(map(_is_tested, measures)):
        return
    say()
    if len(measures[0].systems) <= FEW_SYSTEMS:
        print_differences(measures, labels, full=False, several=True)
        return
    clear = [f"{sum(bool(pair.winner) for pair in each.pairs)} on {each.name}" for each in measures]
    prose(
        one_line(f"Of {len(measures[0].pairs):,} pairs, those that clearly differ: {listed(clear, 20)}."),
        "  ",
    )


def _print_spending(found: Comparison, labels: Labels) -> None:
    def cells(spending: Spending | None, shown: Callable[[float], str]) -> list[object]:
        if spending is None:
            return [NONE, NONE, 0]
        each_success = NONE if spending.per_success is None else shown(spending.per_success)
        return [shown(spending.per_run), each_success, spending.runs]

    costs = any(account.cost_usd for account in found.systems.values())
    times = any(account.seconds for account in found.systems.values())
    if not (costs or times):
        return
    _heading(" and ".join(["cost"] * costs + ["time"] * times).capitalize())
    header = ["System", *["Cost/run", "/success", "Runs"] * costs, *["Time/run", "/success", "Runs"] * times]
    rows = [
        [labels.long(name), *cells(each.cost_usd, dollars) * costs, *cells(each.seconds, duration) * times]
        for name, each in found.systems.items()
        if each.cost_usd or each.seconds
    ]
    table(header, rows)
    if found.success:
        prose(one_line(f"A success: {found.success}."), "  ", dim=True)


def _print_guesses(guesses: Guesses, labels: Labels, full: bool) -> None:
    def index(value: float | None, ends: Interval | None) -> str:
        return decimal(value) + (f" ({interval(ends)})" if ends else "")

    _heading("Did the blind hold?")
    prose(guesses.finding, "  ")
    if guesses.left_out:
        prose(
            f"{count(guesses.left_out, 'guess', 'guesses')} made once the blind was lifted.", "  Left out: "
        )
    if not full:
        return
    say()
    rows = [
        [labels.long(name), each.right, each.wrong, each.dont_know, index(each.bang, each.bang_ci)]
        for name, each in guesses.systems.items()
    ]
    table(["System", "Right", "Wrong", "Unsure", "Bang's index"], rows)
    james = index(guesses.james, guesses.james_ci)
    prose(
        f"Bang's index is 0 at chance. James's is {james}, where chance is 0.5 and all right is 0.",
        "  ",
        dim=True,
    )


def _print_split(title: str, split: Comparison, labels: Labels, full: bool) -> None:
    headline = split.headline
    _heading(f"{title}: {count(split.tasks, 'task')}")
    if headline:
        print_means(headline, labels)
        _print_differences(headline, labels, full)
    if split.overall and headline is split.overall:
        _print_parts(split, labels)
    for measure in split.criteria.values():
        if measure is not headline and (full or not headline):
            _print_measure(split, measure, labels, full)
    if failures := [
        f"{labels.short(name)} {a.critical:,}" for name, a in split.systems.items() if a.critical
    ]:
        prose(", ".join(failures), "  Critical failures: ")


def _print_claim(claim: Claim, full: bool) -> None:
    say()
    prose(f"{claim.level}, which permits {claim.permits}.", "Claim level: ")
    for title, facts in (("Declared", claim.declared), ("Checked", claim.checked)) if full else ():
        say(f"  {title}", dim=True)
        for fact in facts:
            prose(one_line(fact.text), "  ✓ " if fact.holds else "  ✗ ")
    if claim.next_level:
        say(f"  To reach {claim.next_level}:", dim=True)
        for remedy in claim.to_raise:
            prose(one_line(remedy), "  - ")
    for limit in claim.limits:
        prose(" ".join(limit.split()), "  ", dim=True)
