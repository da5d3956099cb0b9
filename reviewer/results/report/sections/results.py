"""The comparison: the headline, critical failures, each criterion, cost and time, tasks and splits."""

from collections.abc import Callable, Iterator

from reviewer.model.numbers import NONE, decimal, dollars, duration, percent, whole
from reviewer.model.rubric import Rubric
from reviewer.model.text import count
from reviewer.readers.files.names import natural_order
from reviewer.results.comparison.figures import Account, Comparison, Measure, Spending
from reviewer.results.report.blocks import Block, Fold, Heading, Paragraph, Row, Table, table
from reviewer.results.report.facts import Facts, Unblinded
from reviewer.results.report.sections.measures import measure_blocks, verdict

_MOST_COLUMNS = 8
_MOST_TASKS = 100
# A task's name of more words than this is its prompt.
_WORDS_IN_A_NAME = 5


def results(facts: Facts, unblinded: Unblinded) -> Iterator[Block]:
    found, rubric = unblinded.comparison, facts.study.rubric
    headline = found.headline
    if headline:
        yield Heading(title_of(found, headline))
        yield from measure_blocks(headline)
        yield from parts(found) if headline is found.overall else _answers(headline, rubric)
    yield from _critical(found)
    others = [m for m in found.criteria.values() if m is not headline and _has_answers(m)]
    if others:
        yield Heading("By criterion")
    for measure in others:
        blocks = [*measure_blocks(measure), *_answers(measure, rubric)]
        yield Fold(title_of(found, measure), verdict(measure), blocks)
    if headline and found.design != "unpaired" and len(headline.by_task) > 1:
        yield Heading("By task")
        yield Fold(
            title_of(found, headline),
            count(len(headline.by_task), "task"),
            [_tasks(facts, unblinded, headline)],
        )
    yield from _splits(found)
    yield from _spending(found)


def title_of(found: Comparison, measure: Measure) -> str:
    if measure is found.overall:
        return "Overall score"
    return measure.name if measure.question == measure.name else f"{measure.question} ({measure.name})"


def task_label(facts: Facts, unblinded: Unblinded) -> Callable[[str], str]:
    codes = unblinded.key.task_codes() if "prompts" not in facts.extras else {}
    return lambda name: codes.get(name, name) if len(name.split()) > _WORDS_IN_A_NAME else name


def _has_answers(measure: Measure) -> bool:
    return any(score.runs for score in measure.systems.values())


def parts(found: Comparison) -> Iterator[Table]:
    """The overall score is never shown without them."""
    systems = list(found.overall.systems if found.overall else ())
    means = {name: [part.means.get(system) for system in systems] for name, part in found.parts.items()}
    labels = [f"{name} ({percent(part.weight)})" for name, part in found.parts.items()]
    rows = (
        Row([system, *map(decimal, values)], shades=values)
        for system, values in zip(systems, zip(*means.values(), strict=True), strict=True)
    )
    note = (
        "The parts of the overall score with their weights, each scaled from 0 to 1, over the runs "
        "that have an overall score. "
        "An empty run, or one with a critical failure, scores 0 overall."
    )
    yield table(["Parts", *labels], rows, note)


def _answers(measure: Measure, rubric: Rubric) -> Iterator[Table]:
    known = rubric.by_id[measure.name].by_id
    options = list(dict.fromkeys(option for counts in measure.answers.values() for option in counts))
    if not options:
        return
    rows = []
    for system in measure.systems:
        counts = [measure.answers[system].get(option, 0) for option in options]
        rows.append(Row([system, *map(whole, counts)], shades=[n / (sum(counts) or 1) for n in counts]))
    split = " Under “Split”, reviewers differ and no ruling applies." if set(options) - set(known) else ""
    labels = [known[option].label if option in known else "Split" for option in options]
    yield table(["Answers", *labels], rows, f"Runs by their final answer.{split}")


def _critical(found: Comparison) -> Iterator[Block]:
    if not any(measure.critical for measure in found.criteria.values()):
        return
    yield Heading("Critical failures")
    if not any(account.critical or account.critical_disputed for account in found.systems.values()):
        yield Paragraph("No run was found to have a critical failure.")
        return
    criteria = [measure for measure in found.criteria.values() if measure.critical]
    apart = criteria if len(criteria) > 1 else []
    disputed = any(account.critical_disputed for account in found.systems.values())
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
        for name, account in _in_order(found)
    )
    columns = ["System", "Runs with one", *(measure.name for measure in apart), *["In dispute"] * disputed]
    yield table(columns, rows, "Counted apart, and never averaged away.")


def _in_order(found: Comparison) -> list[tuple[str, Account]]:
    ranked = found.headline.systems if found.headline else ()
    return [(name, found.systems[name]) for name in dict.fromkeys([*ranked, *found.systems])]


def _tasks(facts: Facts, unblinded: Unblinded, measure: Measure) -> Table:
    systems, label = list(measure.systems)[:_MOST_COLUMNS], task_label(facts, unblinded)
    worst, best = measure.span or (0.0, 1.0)
    tasks = list(measure.by_task)
    notes = ["The mean of each system's runs of the task."]
    if len(tasks) > _MOST_TASKS:
        gaps = {task: max(means.values()) - min(means.values()) for task, means in measure.by_task.items()}
        tasks = sorted(tasks, key=lambda task: -gaps[task])[:_MOST_TASKS]
        notes.append(f"These are the {_MOST_TASKS} of {len(gaps):,} tasks on which systems differ most.")
    if len(systems) < len(measure.systems):
        notes.append(f"Only the {len(systems)} systems with the highest means are shown.")
    rows = []
    for task in sorted(tasks, key=natural_order):
        values = [measure.by_task[task].get(system) for system in systems]
        shades = [None if value is None else (value - worst) / (best - worst or 1) for value in values]
        rows.append(Row([label(task), *(decimal(value, measure.digits) for value in values)], shades=shades))
    return Table(["Task", *systems], rows, " ".join(notes))


def _splits(found: Comparison) -> Iterator[Block]:
    if not found.by:
        return
    yield Heading(f"By {found.by_field}")
    for note in dict.fromkeys(note for split in found.by.values() for note in split.notes):
        yield Paragraph(note, "note")
    for value, split in found.by.items():
        blocks: list[Block] = [Paragraph(split.finding)]
        if headline := split.headline:
            blocks += [*measure_blocks(headline), *(parts(split) if headline is split.overall else ())]
        remark = [count(split.tasks, "task"), verdict(headline) if headline else ""]
        yield Fold(value, ", ".join(filter(None, remark)), blocks)


def _spending(found: Comparison) -> Iterator[Block]:
    accounts = _in_order(found)
    tables = [
        table(["System", f"{what} per run", "Per success", "Runs counted"], rows)
        for what, rows in (
            ("Cost", [_spent(name, account.cost_usd, dollars) for name, account in accounts]),
            ("Time", [_spent(name, account.seconds, duration) for name, account in accounts]),
        )
        if any(row.cells[1] != NONE for row in rows)
    ]
    if tables:
        yield Heading("Cost and time")
        yield from tables
    if tables and found.success:
        yield Paragraph(
            f"A success: {found.success}. What failures cost is charged to the successes.", "note"
        )


def _spent(system: str, spent: Spending | None, shown: Callable[[float], str]) -> Row:
    if spent is None:
        return Row([system, NONE, NONE, "0"])
    per_success = NONE if spent.per_success is None else shown(spent.per_success)
    return Row([system, shown(spent.per_run), per_success, whole(spent.runs)])
