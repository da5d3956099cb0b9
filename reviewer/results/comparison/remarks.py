"""What the terminal and the report both say under a measure's tables."""

from collections.abc import Iterable, Iterator

from reviewer.model.numbers import decimal
from reviewer.model.text import count
from reviewer.results.comparison.figures import Difference, Measure, Preference


def on_means(measure: Measure) -> Iterator[str]:
    if measure.without_empty and measure.span:
        if measure.preference:
            yield "An empty run loses its pair unseen."
        else:
            blameless = " It was not found to have done wrong, and is no critical failure."
            yield (
                f"An empty run left nothing to judge, and counts as {measure.span[0]:g}, the worst value."
                + blameless * bool(measure.critical)
            )
    lacking = [score for score in measure.systems.values() if score.mean is not None and not score.ci]
    if any(score.tasks < 2 for score in lacking):
        yield "A mean on one task has no interval, unless every result is a plain pass or fail."
    if any(score.tasks > 1 for score in lacking):
        yield "There is no interval where every task gave the same mean."


def on_sides(found: Preference) -> Iterator[str]:
    if found.ability:
        yield "Shares are from Davidson's model, as if each system met all the others equally."
    if decisive := found.left_chosen + found.right_chosen:
        yield f"The run on the left won {found.left_chosen:,} of {decisive:,} times."
    if found.left_advantage_ci and found.left_advantage_ci[0] * found.left_advantage_ci[1] > 0:
        yield f"Side mattered ({decimal(found.left_advantage, sign='+')} in log odds), and is allowed for."


def on_differences(shown: Iterable[tuple[Measure, Difference]]) -> Iterator[str]:
    pairs = list(shown)
    if any(measure.is_boundless(pair.ci) for measure, pair in pairs):
        yield "An interval that fills the scale means too few tasks to say."
    elif any(measure.possible(pair.ci) != pair.ci for measure, pair in pairs):
        yield "Intervals are cut to what the scale allows."
    lacking = [pair for _, pair in pairs if not pair.ci]
    if any(pair.tasks < 2 for pair in lacking):
        yield "An interval and a p need two shared tasks."
    if any(pair.tasks > 1 for pair in lacking):
        yield "Where every task gave the same difference there is no interval, and p is from flipping signs."
    beyond = sum(
        not pair.winner and pair.detectable is not None and measure.findable(pair) is None
        for measure, pair in pairs
    )
    if beyond:
        yield f"For {count(beyond, 'pair')}, no difference that the scale allows would reliably show."
