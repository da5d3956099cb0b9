"""One measure of a comparison: each system's mean and the differences, drawn with their intervals."""

from collections.abc import Iterator

from reviewer.model.numbers import NONE, decimal, p_value, whole
from reviewer.model.text import count
from reviewer.results.comparison.figures import Difference, Interval, Measure, Score
from reviewer.results.comparison.remarks import on_differences, on_means, on_sides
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
        for how, view in measure.other_views():
            if (other := view.systems[name]).differs_from(score):
                rows.append(Row(cells(how, other), Mark(other.mean, other.ci), "aside"))
    worst, best = measure.span or (0.0, 1.0)
    notes = [f"From {worst:g} (worst) to {best:g} (best)."]
    if measure.preference:
        notes = [
            "The share of its pairs that each system won, a tie being half.",
            *on_sides(measure.preference),
        ]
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

    shown = range(len(measure.pairs)) if len(measure.pairs) <= _MOST_PAIRS else measure.foremost_pairs()
    rows, listed = [], []
    for place in shown:
        listed.append(pair := measure.pairs[place])
        rows.append(Row(cells(f"{pair.a}\n− {pair.b}", pair), mark(pair)))
        for how, view in measure.other_views():
            other = view.pairs[place]
            if other.differs_from(pair):
                rows.append(Row(cells(how, other), mark(other), "aside"))
                listed.append(other)
    notes = ["● Clear after Holm's correction. ○ Inconclusive. Right of 0, the first system is ahead."]
    if len(shown) < len(measure.pairs):
        notes.append(f"Only {count(len(shown), 'pair')} are shown; {verdict(measure)}.")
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
