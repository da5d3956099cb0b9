"""One measure of a comparison as blocks: each system's mean and the differences, with their intervals."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from reviewer.model.blocks import MOST_ROWS, Axis, Block, Cell, Fold, Mark, Row, Table, table
from reviewer.model.numbers import NONE, decimal, p_value, spread, whole
from reviewer.model.text import count, natural_order
from reviewer.results.comparison.figures import (
    SPLIT,
    Check,
    Difference,
    Interval,
    Measure,
    Preference,
    Score,
)
from reviewer.results.comparison.finding import why_removed
from reviewer.stats.student import RELIABLE_TASKS, SIGNIFICANT

_CHECKS = {
    "same_reviewers": "same reviewers",
    "unscored_as_worst": "unscored as worst",
    "without_rulings": "without rulings",
}
Shape = Literal["diamond", "filled", "hollow"]
_MOST_PAIRS = 10
_MOST_NAMED = 3
_MOST_SYSTEMS, _MOST_TASKS = 8, 100  # in the table by task
_MOST_ROWS_IN_FULL = 1_000


def measure_blocks(measure: Measure, full: bool = False) -> Iterator[Block]:
    """`full` lists every pair of systems, however many."""
    if measure.span:
        yield _means(measure)
    if any(pair.p is not None for pair in measure.pairs) or (full and measure.pairs):
        yield _differences(measure, full)


def summary_of(measure: Measure) -> str:
    """Who is clearly ahead, in a few words."""
    clear = [pair for pair in measure.pairs if pair.winner]
    if not clear:
        return "inconclusive" if measure.pairs else ""
    if len(clear) > _MOST_NAMED:
        return f"{len(clear):,} of {len(measure.pairs):,} pairs clearly differ"
    leads = "; ".join(
        f"{pair.winner} over {pair.loser} by {measure.figure(abs(pair.difference or 0))}" for pair in clear
    )
    worst, best = measure.span or (0, 1)
    return leads if (worst, best) == (0, 1) else f"{leads} (scale {worst:g} to {best:g})"


def _ends(measure: Measure, ci: Interval | None) -> str:
    return " to ".join(map(measure.figure, ci)) if ci else NONE


def _means(measure: Measure) -> Table:
    repeats = any(score.attempt_sd is not None for score in measure.systems.values())

    def cells(label: str, score: Score) -> list[str]:
        figures = [decimal(score.mean, measure.digits), _ends(measure, score.ci), whole(score.runs)]
        return [label, *figures, *[decimal(score.attempt_sd, measure.digits)] * repeats]

    rows = []
    for name, score in measure.systems.items():
        rows.append(Row(cells(name, score), Mark(score.mean, score.ci)))
        for how, view in measure.other_views():
            if (other := view.systems[name]).differs_from(score):
                rows.append(Row(cells(how, other), Mark(other.mean, other.ci), "aside"))
    what, of = ("Wins", "Pairs") if measure.preference else ("Mean", "Runs")
    columns = ["System", what, "95% interval", of, *["SD"] * repeats]
    axis = Axis.between(*measure.span or (0.0, 1.0))
    return table(columns, rows, " ".join(_notes_on_means(measure)), axis=axis, most=_MOST_ROWS_IN_FULL)


def _notes_on_means(measure: Measure) -> Iterator[str]:
    scores = measure.systems.values()
    if measure.preference:
        yield "The share of its pairs that each system won. A tie is half a win."
        yield from _notes_on_sides(measure.preference)
    if any(score.attempt_sd is not None for score in scores):
        tasks = count(max(score.repeated_tasks for score in scores), "task")
        yield f"SD is the spread between attempts at one task, from at most {tasks}."
    if measure.without_empty and measure.preference:
        yield "An empty run loses its pair without being reviewed."
    elif measure.without_empty and measure.span:
        yield f"An empty run left nothing to judge, and counts as {measure.span[0]:g}, the worst value."
        if measure.critical:
            yield "It was not found to have done wrong, and is no critical failure."
    lacking = [score for score in scores if score.mean is not None and not score.ci]
    if any(score.tasks < 2 for score in lacking):
        yield "A mean on one task has no interval, unless every result is a plain pass or fail."
    if any(score.tasks > 1 for score in lacking):
        yield "There is no interval where every task gave the same mean."


def _notes_on_sides(found: Preference) -> Iterator[str]:
    if found.ability:
        yield "Shares are from Davidson's model, as if each system met all the others equally."
    if decisive := found.left_chosen + found.right_chosen:
        yield f"The run on the left won {found.left_chosen:,} of {decisive:,} times."
    if found.left_advantage_ci and found.left_advantage_ci[0] * found.left_advantage_ci[1] > 0:
        yield f"Side mattered ({decimal(found.left_advantage, sign='+')} in log odds), and is allowed for."


def _differences(measure: Measure, full: bool) -> Table:
    rows: list[Row] = []
    listed: list[Difference] = []
    places = _shown(measure, full)
    for place in places:
        pair = measure.pairs[place]
        views = [(how, view.pairs[place]) for how, view in measure.other_views()]
        others = {how: other for how, other in views if other.differs_from(pair)}
        listed += [pair, *others.values()]
        rows.append(pair_row(measure, pair))
        rows += [pair_row(measure, other, how) for how, other in others.items()]
        for name, check in vars(pair.checks).items():
            if check and (full or pair.winner or pair.removed_by):
                is_clear = check.p is not None and check.p < SIGNIFICANT
                rows.append(_row(measure, _CHECKS[name], check, "filled" if is_clear else "hollow"))
    notes = ["● A clear difference. ○ Inconclusive. Holm p allows for the number of pairs."]
    if len(rows) > len(listed):
        notes.append("A winner must also hold in each check beneath it, whose p is not corrected.")
    if len(places) < len(measure.pairs):
        clear = sum(bool(pair.winner) for pair in measure.pairs)
        notes.append(
            f"Only {len(places):,} pairs are shown. Of all {len(measure.pairs):,}, {clear:,} differ."
        )
    notes += _notes_on_inconclusive(measure, [measure.pairs[place] for place in places])
    notes += _notes_on_intervals(measure, listed)
    return differences_table(rows, " ".join(notes))


def differences_table(rows: Sequence[Row], note: str) -> Table:
    columns = ["Difference", "Size", "95% interval", "Tasks", "Holm p"]
    return table(columns, rows, note, axis=Axis.around_zero(r.mark for r in rows), most=_MOST_ROWS_IN_FULL)


def _shown(measure: Measure, full: bool) -> Sequence[int]:
    """The places of the pairs to list."""
    are_few = len(measure.pairs) <= _MOST_PAIRS
    return range(len(measure.pairs)) if full or are_few else measure.foremost_pairs()


def pair_row(measure: Measure, pair: Difference, how: str = "") -> Row:
    """With `how`, it is the row above counted in that way."""
    figures = Check(pair.tasks, pair.difference, pair.ci, pair.p_holm)
    shape: Shape = "filled" if pair.winner else "hollow"
    row = _row(measure, how or (pair.a, f"− {pair.b}"), figures, shape, "†" * pair.is_unreliable)
    return row if how else Row(row.cells, row.mark)


def _row(measure: Measure, label: Cell, found: Check, shape: Shape, footnote: str = "") -> Row:
    size = NONE if found.difference is None else measure.figure(found.difference, "+")
    ci = measure.possible(found.ci)
    cells = [label, size, _ends(measure, ci) + footnote, whole(found.tasks), p_value(found.p)]
    return Row(cells, Mark(found.difference, ci, shape), "aside")


def reviewer_blocks(measure: Measure, person: Callable[[str], str] | None, full: bool) -> Iterator[Block]:
    """Each reviewer's own difference. It is open where two of them clearly disagree."""
    shown = {
        *_shown(measure, full),
        *(place for place, pair in enumerate(measure.pairs) if pair.reviewers_apart),
    }
    pairs = [pair for place, pair in enumerate(measure.pairs) if place in shown and len(pair.reviewers) > 1]
    if not (pairs and person):
        return
    apart = [pair for pair in pairs if pair.reviewers_apart]
    rows = []
    for pair in pairs if full or not apart else apart[:_MOST_NAMED]:
        rows.append(Row([(pair.a, f"− {pair.b}"), "", "", "", ""]))
        named = sorted(
            (person(name) + " *" * (name in pair.reviewers_apart), name) for name in pair.reviewers
        )
        # A diamond, since one reviewer's part of the answers names no winner.
        rows += [_row(measure, label, pair.reviewers[name], "diamond") for label, name in named]
    note = "From each one's own answers, on the tasks where they scored both systems."
    note += " * These two disagree by more than chance on the tasks that they share." * bool(apart)
    columns = ["Reviewer", "Size", "95% interval", "Tasks", "p"]
    axis = Axis.around_zero(row.mark for row in rows)
    found = table(columns, rows, note, axis=axis, most=_MOST_ROWS_IN_FULL if full else MOST_ROWS)
    remark = f"two disagree on {count(len(apart), 'pair')}" if apart else ""
    yield Fold("By reviewer", remark, [found], open=bool(apart))


def _notes_on_inconclusive(measure: Measure, pairs: Sequence[Difference]) -> Iterator[str]:
    if removed := [pair for pair in pairs if pair.removed_by]:
        yield f"For {count(len(removed), 'pair')}, no winner is named, as {why_removed(removed)}."
    undecided = [pair for pair in pairs if not (pair.winner or pair.removed_by)]
    if sizes := [size for size in map(measure.findable, undecided) if size]:
        size = spread(sizes, measure.figure)
        yield f"Inconclusive is not equal: a difference under {size} is easily missed."
    if beyond := sum((pair.detectable or 0) > measure.width for pair in undecided):
        yield f"For {count(beyond, 'pair')}, no difference that the scale allows would reliably show."
    if doubted := sum(pair.p_holm is not None and pair.p_holm < SIGNIFICANT for pair in undecided):
        yield f"For {count(doubted, 'pair')} with a small p, a second test disagrees, so no winner is named."


def _notes_on_intervals(measure: Measure, pairs: Sequence[Difference]) -> Iterator[str]:
    if any(measure.is_boundless(pair.ci) for pair in pairs):
        yield "An interval that fills the scale means too few tasks to say."
    elif any(measure.possible(pair.ci) != pair.ci for pair in pairs):
        yield "Intervals are cut to what the scale allows."
    if any(pair.is_unreliable for pair in pairs):
        yield f"† The interval is unreliable: the systems differ on fewer than {RELIABLE_TASKS} tasks."
    if any(pair.tasks < 2 and not pair.ci for pair in pairs):
        yield "An interval and a p need two shared tasks."
    if any(pair.tasks > 1 and not pair.ci for pair in pairs):
        yield "Where every task gave the same difference there is no interval, and p is a sign-flip test's."


def answers_table(measure: Measure, labels: dict[str, str]) -> Table:
    """Runs by their final answer. `labels` has the words for each option's id."""
    options = list(dict.fromkeys(option for counts in measure.answers.values() for option in counts))
    rows = []
    for system in measure.systems if options else ():
        counts = [measure.answers[system].get(option, 0) for option in options]
        rows.append(Row([system, *map(whole, counts)], shades=[n / (sum(counts) or 1) for n in counts]))
    note = "Runs by their final answer."
    note += " Under “Split”, reviewers differ and no ruling applies." * (SPLIT in options)
    titles = labels | {SPLIT: "Split"}
    return table(["Answers", *(titles.get(option, option) for option in options)], rows, note)


def tasks_table(measure: Measure, task_label: Callable[[str], str], full: bool) -> Table:
    systems, tasks = list(measure.systems)[: None if full else _MOST_SYSTEMS], list(measure.by_task)
    most = _MOST_ROWS_IN_FULL if full else _MOST_TASKS
    worst = measure.span[0] if measure.span else 0.0
    notes = ["The mean of each system's runs of the task."]
    if len(tasks) > most:
        gaps = {task: max(means.values()) - min(means.values()) for task, means in measure.by_task.items()}
        tasks = sorted(tasks, key=lambda task: -gaps[task])[:most]
        notes.append(f"These are the {most:,} of {len(gaps):,} tasks on which systems differ most.")
    if len(systems) < len(measure.systems):
        notes.append(f"Only the {len(systems)} systems with the highest means are shown.")
    rows = []
    for task in sorted(tasks, key=natural_order):
        values = [measure.by_task[task].get(system) for system in systems]
        shades = [None if value is None else (value - worst) / measure.width for value in values]
        rows.append(Row([task_label(task), *(decimal(v, measure.digits) for v in values)], shades=shades))
    return Table(["Task", *systems], rows, " ".join(notes))
