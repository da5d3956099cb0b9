"""A comparison as blocks, for `compare` and the report alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from reviewer.model.blocks import (
    Axis,
    Block,
    Bullets,
    Checks,
    Fold,
    Heading,
    Mark,
    Paragraph,
    Row,
    Table,
    table,
)
from reviewer.model.numbers import NONE, decimal, dollars, duration, interval, percent, spread, whole
from reviewer.model.rubric import Rubric
from reviewer.model.text import count, listed
from reviewer.results.comparison.figures import (
    Assisted,
    Claim,
    Comparison,
    Fact,
    Guesses,
    Measure,
    RunCounts,
    Spending,
    Verdicts,
)
from reviewer.results.comparison.finding import assisted_finding
from reviewer.results.comparison.measure_blocks import (
    answers_table,
    differences_table,
    measure_blocks,
    pair_row,
    reviewer_blocks,
    summary_of,
    tasks_table,
)

_FEW_TASKS = 12
_FEW_CONFLICTS = 8
_HELPFUL = 0.6  # a correlation
_MOST_MISSING_NAMED = 3


def comparison_blocks(found: Comparison, rubric: Rubric, full: bool = False) -> Iterator[Block]:
    """All that `compare` prints before its conclusion."""
    yield from _runs(found, full)
    yield from result_blocks(found, rubric, full=full, person=str)
    if found.guesses:
        yield from guess_blocks(found.guesses)
    if notes := list(dict.fromkeys(note for each in (found, *found.by.values()) for note in each.notes)):
        yield Heading("Before you rely on it")
        yield Bullets(notes)


def conclusion_blocks(found: Comparison) -> Iterator[Block]:
    """The finding comes last, where the eye rests when a terminal's output stops."""
    yield from claim_blocks(found.claim)
    yield Paragraph(found.finding, "strong")
    if found.assisted_by:
        yield Paragraph(assisted_finding(found), "strong")
    if found.after_retractions:
        yield Paragraph(f"Without the answers retracted after unblinding: {found.after_retractions.finding}")


def result_blocks(
    found: Comparison,
    rubric: Rubric,
    task_label: Callable[[str], str] = str,
    full: bool = False,
    person: Callable[[str], str] | None = None,
) -> Iterator[Block]:
    """`task_label` and `person` give what to call a task and a reviewer, for a reader who may not see names.

    Without `person`, reviewers' own differences are left out.
    """

    def answers(measure: Measure) -> Table:
        criterion = rubric.by_id.get(measure.name)
        return answers_table(measure, {o.id: o.label for o in criterion.options} if criterion else {})

    headline = found.headline
    if headline:
        yield Heading(_title(found, headline))
        yield from headline_blocks(found, full)
        if headline is not found.overall:
            yield answers(headline)
        yield from reviewer_blocks(headline, person, full)
        if found.design != "unpaired" and (tasks := len(headline.by_task)) > 1:
            by_task = [tasks_table(headline, task_label, full)]
            yield Fold("By task", count(tasks, "task"), by_task, open=tasks <= _FEW_TASKS)
    yield from _critical(found)
    others = [
        measure
        for measure in found.criteria.values()
        if measure is not headline and any(score.runs for score in measure.systems.values())
    ]
    # A criterion that the overall score does not sum up is shown without being asked for.
    summed = [measure for measure in others if headline is found.overall and measure.name in found.parts]
    if summed:
        yield Heading("By criterion")
    for measure in sorted(others, key=lambda measure: measure not in summed):
        blocks = [*measure_blocks(measure, full), answers(measure), *reviewer_blocks(measure, person, full)]
        yield Fold(_title(found, measure), summary_of(measure), blocks, open=measure not in summed)
    yield from _assisted(found)
    if found.verdict:
        yield from _verdicts(found.verdict, found.judge or "people", full)
    if (recounted := found.after_retractions) is not None:
        yield Heading("Without the answers that were retracted after unblinding")
        yield Paragraph(recounted.finding)
        yield from headline_blocks(recounted, full)
    yield from _splits(found, rubric, full)
    yield from _spending(found)


def headline_blocks(found: Comparison, full: bool = False) -> Iterator[Block]:
    """The measure that the finding is about. An overall score is never shown without its parts."""
    if headline := found.headline:
        yield from measure_blocks(headline, full)
        if headline is found.overall:
            yield _parts(found, list(headline.systems))


def _title(found: Comparison, measure: Measure) -> str:
    title = measure.name if measure.question == measure.name else f"{measure.question} ({measure.name})"
    return ("Overall score" if measure is found.overall else title) + " (model-labelled)" * bool(found.judge)


def _runs(found: Comparison, full: bool) -> Iterator[Block]:
    accounts = found.systems
    sizes = [count(len(accounts), "system"), count(found.tasks, "task")]
    if found.design != "preference":
        sizes.append(count(sum(account.runs for account in accounts.values()), "run"))
    yield Paragraph(", ".join(sizes), "strong")
    columns = {
        "Empty": [each.empty for each in accounts.values()],
        "Failed": [each.failed for each in accounts.values()],
        "Incomplete": [each.incomplete for each in accounts.values()],
        "Missing": [len(each.missing_tasks) for each in accounts.values()],
        "Unscored": [each.unscored for each in accounts.values()],
        "Unscorable": [each.unscorable for each in accounts.values()],
        "Can't tell": [each.cant_tell for each in accounts.values()],
        "Synthetic": [each.synthetic for each in accounts.values()],
    }
    if shown := {title: numbers for title, numbers in columns.items() if any(numbers)}:
        rows = (
            Row([name, whole(account.runs), *map(whole, numbers)])
            for (name, account), *numbers in zip(accounts.items(), *shown.values(), strict=True)
        )
        lacking = (
            f"{name} lacks {listed(tasks, len(tasks) if full else _MOST_MISSING_NAMED)}."
            for name, account in accounts.items()
            if (tasks := account.missing_tasks)
        )
        yield table(["System", "Runs", *shown], rows, " ".join(lacking))


def _parts(found: Comparison, systems: Sequence[str]) -> Table:
    rows = []
    for system in systems:
        means = [part.means.get(system) for part in found.parts.values()]
        rows.append(Row([system, *map(decimal, means)], shades=means))
    titles = [f"{name} ({percent(part.weight)})" for name, part in found.parts.items()]
    note = "The parts of the overall score with their weights, each from 0 to 1."
    if any(account.empty or account.critical for account in found.systems.values()):
        note += " An empty run, or one with a critical failure, scores 0 overall."
    return table(["Parts", *titles], rows, note)


def _ranked(found: Comparison) -> dict[str, RunCounts]:
    ranked = found.headline.systems if found.headline else ()
    return {name: found.systems[name] for name in (*ranked, *found.systems)}


def _critical(found: Comparison) -> Iterator[Block]:
    criteria = [measure for measure in found.criteria.values() if measure.critical]
    if not criteria:
        return
    yield Heading("Critical failures")
    disputed = any(account.critical_disputed for account in found.systems.values())
    if not disputed and not any(account.critical for account in found.systems.values()):
        yield Paragraph("No run was found to have a critical failure.")
        return
    apart = criteria if len(criteria) > 1 else []
    rows = (
        Row(
            [
                name,
                f"{account.critical:,} of {account.runs:,}",
                *(whole(measure.critical.get(name, 0)) for measure in apart),
                *[whole(account.critical_disputed)] * disputed,
            ],
            style="strong" if account.critical else "",
        )
        for name, account in _ranked(found).items()
    )
    columns = ["System", "Runs with one", *(measure.name for measure in apart), *["In dispute"] * disputed]
    yield table(columns, rows, "Counted apart, and never averaged away.")


def _assisted(found: Comparison) -> Iterator[Block]:
    measure = found.headline
    helped = [(pair, pair.assisted) for pair in measure.pairs if pair.assisted] if measure else []
    if not (measure and helped):
        return
    yield Heading(f"With the help of {found.assisted_by}")
    rows = []
    for pair, own in helped:
        with_help = replace(pair, tasks=own.all_tasks, difference=own.difference, ci=own.ci)
        with_help = replace(with_help, p_holm=own.p_holm, winner=pair.assisted_winner)
        rows += [pair_row(measure, with_help), pair_row(measure, pair, "people alone")]
    yield differences_table(rows, _worth([own for _, own in helped]))


def _worth(helped: Sequence[Assisted]) -> str:
    if all(each.tasks == each.all_tasks for each in helped):
        return "People scored every task, so the automatic score has nothing to add."
    correlations = [each.correlation for each in helped if each.correlation is not None]
    if not correlations:
        return "On the tasks that people scored, its difference or theirs never varied, so it is no help."
    worth = spread([each.worth or 1.0 for each in helped], lambda times: decimal(times, 1))
    weak = f" Below a correlation of {_HELPFUL}, it saves little." * (max(correlations) < _HELPFUL)
    return (
        f"Its differences correlate {spread(correlations, decimal)} with people's, which made their "
        f"judgments worth {worth} times as many. Its favour for any system cancels out.{weak}"
    )


def _verdicts(found: Verdicts, who: str, full: bool) -> Iterator[Block]:
    yield Heading(f"Scores by {who}, against {found.field}")
    rows = [
        Row([system * (not place), value, whole(group.runs), decimal(group.mean)], Mark(group.mean))
        for system, own in found.systems.items()
        for place, (value, group) in enumerate(own.items())
    ]
    lacking = listed(f"{number:,} of {system}" for system, number in found.without_verdict.items())
    note = "The mean overall score." + f" Scored runs with no verdict: {lacking}." * bool(lacking)
    yield table(["System", "Verdict", "Runs", "Score"], rows, note, axis=Axis.between(0.0, 1.0), words=2)
    for passed, title in ((True, "Passed the tests, rejected by"), (False, "Failed the tests, accepted by")):
        rows = [
            Row([e.item, e.system, e.task, decimal(e.value)]) for e in found.conflicts if e.passed == passed
        ]
        yield Heading(f"{title} {who}: {count(len(rows), 'run')}")
        yield table(
            ["Item", "System", "Task", "Score"], rows, words=3, most=len(rows) if full else _FEW_CONFLICTS
        )


def _splits(found: Comparison, rubric: Rubric, full: bool) -> Iterator[Block]:
    for value, split in found.by.items():
        brief = split.headline and not full
        blocks = headline_blocks(split) if brief else result_blocks(split, rubric, full=full)
        shown = [Paragraph(split.finding), *blocks, *(_critical(split) if brief else ())]
        yield Fold(f"{found.by_field} = {value}", count(split.tasks, "task"), shown, open=True)


def _spending(found: Comparison) -> Iterator[Block]:
    def cells(spent: Spending | None, shown: Callable[[float], str]) -> list[str]:
        if spent is None:
            return [NONE, NONE, "0"]
        per_success = NONE if spent.per_success is None else shown(spent.per_success)
        return [shown(spent.per_run), per_success, whole(spent.runs)]

    costs = any(account.cost_usd for account in found.systems.values())
    times = any(account.seconds for account in found.systems.values())
    if not (costs or times):
        return
    yield Heading(" and ".join(["cost"] * costs + ["time"] * times).capitalize())
    columns = ["System", *["Cost/run", "/success", "Runs"] * costs, *["Time/run", "/success", "Runs"] * times]
    rows = (
        Row([name, *cells(each.cost_usd, dollars) * costs, *cells(each.seconds, duration) * times])
        for name, each in _ranked(found).items()
        if each.cost_usd or each.seconds
    )
    note = f"A success: {found.success}. What failures cost is charged to the successes."
    yield table(columns, rows, note if found.success else "")


def guess_blocks(found: Guesses) -> Iterator[Block]:
    yield Heading("Did the blind hold?")
    yield Paragraph(found.finding)
    if found.left_out:
        late = count(found.left_out, "guess", "guesses")
        yield Paragraph(f"Left out: {late} made after unblinding or adjudicating.", "note")
    rows = []
    for name, each in found.systems.items():
        counts = map(whole, (each.right, each.wrong, each.dont_know))
        rows.append(
            Row([name, decimal(each.bang), interval(each.bang_ci), *counts], Mark(each.bang, each.bang_ci))
        )
    note = "Bang's index is 1 for a system always named, 0 at chance, and below 0 if taken for another."
    if found.james is not None:
        ends = f" ({interval(found.james_ci)})" if found.james_ci else ""
        note += f" James's index over all is {decimal(found.james)}{ends}: 0 is all right, 0.5 is chance."
    columns = ["System", "Bang", "95% interval", "Right", "Wrong", "Unsure"]
    by_system = table(columns, rows, note, axis=Axis.around_zero([Mark(-1.0), Mark(1.0)]))
    yield Fold("Guesses by system", "", [by_system])


def claim_blocks(claim: Claim) -> Iterator[Block]:
    yield Heading(f"Claim level: {claim.level}, which permits {claim.permits}.")
    yield _grounds("Declared, and taken on the organiser's word", claim.declared)
    yield _grounds("Checked in the record", claim.checked)
    if claim.next_level:
        yield Heading(f"To reach {claim.next_level}:")
        yield Bullets(claim.to_raise)
    yield Paragraph(" ".join(" ".join(claim.limits).split()), "note")


def _grounds(title: str, facts: Sequence[Fact]) -> Fold:
    lines = [(fact.holds, fact.text, "" if fact.holds else f"needed for {fact.needed_for}") for fact in facts]
    return Fold(title, f"{sum(fact.holds for fact in facts)} of {len(facts)} hold", [Checks(lines)])
