"""One measure of a comparison: each system's mean and the differences, drawn with their intervals."""

from collections.abc import Iterator

from reviewer.model.numbers import NONE, decimal, p_value, whole
from reviewer.model.text import count
from reviewer.results.comparison.figures import Difference, Interval, Measure, Score, View
from reviewer.results.comparison.remarks import on_differences, on_means
from reviewer.results.report.axes import around_zero, between
from reviewer.results.report.blocks import Block, Mark, Row, Table, table
from reviewer.stats.paired import SIGNIFICANT

_MOST_PAIRS = 21


def measure_blocks(measure: Measure) -> Iterator[Block]:
    if measure.span:
        yield means(measure)
    if measure.pairs:
        yield differences(measure)


def verdict(measure: Measure) -> str:
    clear = [pair for pair in measure.pairs if pair.winner]
    if not clear:
        return "inconclusive" if measure.pairs else ""
    if len(measure.pairs) == 1:
        return f"{clear[0].winner} ahead"
    return f"{len(clear):,} of {len(measure.pairs):,} pairs clearly differ"


def means(measure: Measure) -> Table:
    repeats = any(score.attempt_sd is not None for score in measure.systems.values())

    def cells(label: str, score: Score) -> list[str]:
        figures = [decimal(score.mean, measure.digits), _ends(measure, score.ci), whole(score.runs)]
        return [label, *figures, *[decimal(score.attempt_sd, measure.digits)] * repeats]

    rows = []
    for name, score in measure.systems.items():
        rows.append(Row(cells(name, score), Mark(score.mean, score.ci)))
        for how, view in _other_views(measure):
            if (other := view.systems[name]).differs_from(score):
                rows.append(Row(cells(how, other), Mark(other.mean, other.ci), "aside"))
    worst, best = measure.span or (0.0, 1.0)
    notes = _sides(measure) if measure.preference else [f"From {worst:g} (worst) to {best:g} (best)."]
    notes += ["SD is the spread between repeated attempts at one task."] * repeats
    notes += on_means(measure)
    what, of = ("Wins", "Pairs") if measure.preference else ("Mean", "Runs")
    columns = ["System", what, "95% interval", of, *["SD"] * repeats]
    return table(columns, rows, " ".join(notes), axis=between(worst, best))


def differences(measure: Measure) -> Table:
    def cells(label: str, pair: Difference) -> list[str]:
        size = NONE if pair.difference is None else measure.figure(pair.difference, "+")
        return [
            label,
            size,
            _ends(measure, measure.possible(pair.ci)),
            whole(pair.tasks),
            p_value(pair.p_holm),
        ]

    def mark(pair: Difference) -> Mark:
        return Mark(pair.difference, measure.possible(pair.ci), "filled" if pair.winner else "hollow")

    # Pairs start with those of the highest mean.
    shown = measure.pairs if len(measure.pairs) <= _MOST_PAIRS else measure.pairs[: len(measure.systems) - 1]
    rows, listed = [], list(shown)
    for place, pair in enumerate(shown):
        rows.append(Row(cells(f"{pair.a}\n− {pair.b}", pair), mark(pair)))
        for how, view in _other_views(measure):
            other = view.pairs[place]
            if (other.tasks, other.difference, other.winner) != (pair.tasks, pair.difference, pair.winner):
                rows.append(Row(cells(how, other), mark(other), "aside"))
                listed.append(other)
    notes = ["● Clear after Holm's correction. ○ Inconclusive. Right of 0, the first system is ahead."]
    if len(shown) < len(measure.pairs):
        notes.append(f"Only the highest mean's pairs are shown; {verdict(measure)}.")
    undecided = [pair for pair in measure.pairs if not pair.winner]
    if sizes := [size for size in map(measure.findable, undecided) if size]:
        least, most = measure.figure(min(sizes)), measure.figure(max(sizes))
        size = least if least == most else f"{least} to {most}, depending on the pair,"
        notes.append(f"Inconclusive is not equal: a difference under {size} is easily missed.")
    if doubted := sum(pair.p_holm is not None and pair.p_holm < SIGNIFICANT for pair in undecided):
        notes.append(f"For {count(doubted, 'pair')}, flipping signs does not bear out the small p.")
    notes += on_differences((measure, pair) for pair in listed)
    columns = ["Difference", "Size", "95% interval", "Tasks", "Holm p"]
    return table(columns, rows, " ".join(notes), axis=around_zero(row.mark for row in rows))


def _ends(measure: Measure, ci: Interval | None) -> str:
    return " to ".join(map(measure.figure, ci)) if ci else NONE


def _other_views(measure: Measure) -> list[tuple[str, View]]:
    views = (
        ("without empty runs", measure.without_empty),
        ("missing runs as worst", measure.missing_as_worst),
    )
    return [(how, view) for how, view in views if view]


def _sides(measure: Measure) -> list[str]:
    found, notes = measure.preference, ["The share of its pairs that each system won, a tie being half."]
    if found and found.ability:
        notes.append("Shares are from Davidson's model, as if each system met all the others equally.")
    if found and (decisive := found.left_chosen + found.right_chosen):
        notes.append(f"The run shown on the left won {found.left_chosen:,} of {decisive:,} times.")
    if found and found.left_advantage_ci and found.left_advantage_ci[0] * found.left_advantage_ci[1] > 0:
        notes.append(
            f"Side mattered ({decimal(found.left_advantage, sign='+')} in log odds), and is allowed for."
        )
    return notes
