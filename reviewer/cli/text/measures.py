"""One measure of a comparison, as tables with their intervals drawn."""

from collections.abc import Sequence

from reviewer.cli.printing import prose, say, table, width_of
from reviewer.cli.text.labels import Labels
from reviewer.cli.text.plots import Axis, Point, around_zero, plotted_table, shortened
from reviewer.model.numbers import NONE, p_value
from reviewer.model.text import count
from reviewer.results.comparison.figures import Difference, Interval, Measure, Score
from reviewer.results.comparison.remarks import on_differences, on_means, on_sides
from reviewer.stats.paired import SIGNIFICANT

FEW_SYSTEMS = 3
_MOST_PAIRS = 10
_NAME = 22
_TASK_TABLE = 50  # columns for systems, beside the task's name


def _figures(measure: Measure, value: float | None, interval: Interval | None, sign: str = "") -> list[str]:
    return [
        NONE if value is None else measure.figure(value, sign),
        " to ".join(map(measure.figure, interval)) if interval else NONE,
    ]


def print_means(measure: Measure, labels: Labels) -> None:
    repeats = any(score.attempt_sd is not None for score in measure.systems.values())

    def row(label: str, score: Score) -> tuple[list[str], Point]:
        spread = NONE if score.attempt_sd is None else measure.figure(score.attempt_sd)
        cells = [label, *_figures(measure, score.mean, score.ci), f"{score.runs:,}", *[spread] * repeats]
        return cells, Point(score.mean, score.ci, "◆")

    rows = []
    for name, score in measure.systems.items():
        rows.append(row(labels.long(name), score))
        for how, view in measure.other_views():
            if view.systems[name].differs_from(score):
                rows.append(row(f"  {how}", view.systems[name]))
    worst, best = measure.span or (0.0, 1.0)
    what, of = ("Wins", "Pairs") if measure.preference else ("Mean", "Runs")
    axis = Axis(worst, best, [(worst, f"{worst:g}"), (best, f"{best:g}")])
    plotted_table(["System", what, "95% interval", of, *["SD"] * repeats], rows, axis)
    if repeats:
        tasks = count(max(score.repeated_tasks for score in measure.systems.values()), "task")
        say(f"  SD is the spread between attempts at one task, from at most {tasks}.", dim=True)
    if remarks := " ".join(on_means(measure)):
        prose(remarks, "  ", dim=True)


def print_differences(measures: Sequence[Measure], labels: Labels, full: bool, several: bool = False) -> None:
    """One measure with its other views, or several on one plot, each to the scale of its own range."""
    listed: list[tuple[Measure, Difference]] = []

    def row(label: str, measure: Measure, pair: Difference) -> tuple[list[str], Point]:
        listed.append((measure, pair))
        p, scale, ci = p_value(pair.p_holm), measure.width, measure.possible(pair.ci)
        drawn = ci and (ci[0] / scale, ci[1] / scale)
        point = Point(pair.difference and pair.difference / scale, drawn, "●" if pair.winner else "○")
        return [label, *_figures(measure, pair.difference, ci, "+"), f"{pair.tasks:,}", p], point

    rows: list[tuple[Sequence[str], Point | None]] = []
    for measure in measures:
        rows += [([shortened(measure.name, _NAME), "", "", "", ""], None)] * several
        for place, pair in _shown(measure, full).items():
            rows.append(
                row(f"{'  ' * several}{labels.short(pair.a)} − {labels.short(pair.b)}", measure, pair)
            )
            for how, view in () if several else measure.other_views():
                if view.pairs[place].differs_from(pair):
                    rows.append(row(f"  {how}", measure, view.pairs[place]))
    axis = around_zero(point for _, point in rows if point)
    plotted_table(["Difference", "", "95% interval", "Tasks", "Holm p"], rows, axis)
    remarks = [] if several else _remarks(measures[0], full)
    shown = [pair for measure in measures for pair in _shown(measure, full).values()]
    if doubted := sum(
        not pair.winner and pair.p_holm is not None and pair.p_holm < SIGNIFICANT for pair in shown
    ):
        remarks.append(f"For {count(doubted, 'pair')}, the sign-flip test does not bear out the small p.")
    if remarks := [*remarks, *on_differences(listed)]:
        prose(" ".join(remarks), "  ", dim=True)


def _shown(measure: Measure, full: bool) -> dict[int, Difference]:
    """By their place among the measure's pairs."""
    everything = full or len(measure.pairs) <= _MOST_PAIRS
    places = range(len(measure.pairs)) if everything else measure.foremost_pairs()
    return {place: measure.pairs[place] for place in places}


def _remarks(measure: Measure, full: bool) -> list[str]:
    remarks, shown = [], _shown(measure, full)
    if len(shown) < len(measure.pairs):
        clear = sum(bool(pair.winner) for pair in measure.pairs)
        remarks.append(f"Of all {len(measure.pairs):,} pairs, {clear:,} clearly differ.")
    if sizes := [size for p in shown.values() if not p.winner and (size := measure.findable(p))]:
        least = " to ".join(dict.fromkeys(map(measure.figure, (min(sizes), max(sizes)))))
        remarks.append(f"Where inconclusive, the smallest difference that would reliably show is {least}.")
    return remarks


def print_sides(measure: Measure) -> None:
    if measure.preference:
        prose(" ".join(["A tie is half a win.", *on_sides(measure.preference)]), "  ", dim=True)


def print_answers(measure: Measure, labels: Labels) -> None:
    """Runs by answer, for answers that have no value to average."""
    options = dict.fromkeys(option for counts in measure.answers.values() for option in counts)
    _print_by_system(
        "Answer",
        {
            option: [f"{measure.answers[name].get(option, 0):,}" for name in measure.systems]
            for option in options
        },
        [labels.short(name) for name in measure.systems],
    )


def print_tasks(measure: Measure, labels: Labels) -> None:
    _print_by_system(
        "Task",
        {
            task: [measure.figure(means[name]) if name in means else NONE for name in measure.systems]
            for task, means in measure.by_task.items()
        },
        [labels.short(name) for name in measure.systems],
    )


def _print_by_system(title: str, rows: dict[str, list[str]], systems: list[str]) -> None:
    across = _TASK_TABLE // (2 + max(6, *map(width_of, systems)))
    for start in range(0, len(systems), across):
        some = slice(start, start + across)
        if start:
            say()
        table([title, *systems[some]], [[shortened(name, 28), *cells[some]] for name, cells in rows.items()])
