"""The result in one sentence, saying no more than the figures and the claim level allow."""

from collections.abc import Sequence

from reviewer.model.text import count, listed
from reviewer.results.comparison.figures import Comparison, Difference, Measure, View
from reviewer.stats.student import FEWEST_TASKS, RELIABLE_TASKS, SIGNIFICANT

_MOST_NAMED = 3
_REMOVED = {
    "same_reviewers": "different reviewers scored the systems and the lead is unclear where one scored both",
    "unscored_as_worst": "the lead is not clear once unscored and unscorable runs count as worst",
    "without_rulings": "the lead is not clear on the reviewers' own answers, without the rulings",
}
_INSEPARABLE = (
    "different reviewers scored the systems, so a harsh reviewer cannot be told from a worse system"
)
_SCOPE = {
    "uncontrolled": "In these runs",
    "illustrative": "In these runs",
    "suite": "On this suite, at these versions",
    "bounded": "For the stated workflow",
}


def finding(comparison: Comparison) -> str:
    measure = comparison.headline
    means = {} if measure is None else {n: s.mean for n, s in measure.systems.items() if s.mean is not None}
    if measure is None or not means:
        if any(score.runs for each in comparison.criteria.values() for score in each.systems.values()):
            return "The answers have no values, so they are counted for each system, and not compared."
        return "No run has a score yet, so there is nothing to compare."
    topic = "the overall score" if measure is comparison.overall else measure.name
    source = f"By the model-labelled answers of {comparison.judge}, " if comparison.judge else ""
    top, bottom = next(iter(means)), list(means)[-1]
    scored = f"{top} scored {measure.figure(means[top])} on {topic}"
    if len(means) == 1 and comparison.design != "synthetic":
        scored += _alone(comparison, measure, top)
    if len(means) > 1:
        scored = f"means on {topic} run from {measure.figure(means[bottom])} to {measure.figure(means[top])}"

    if comparison.design == "synthetic":
        sentence = f"every run is synthetic, so nothing is ranked: {scored}"
    elif len(means) == 1:
        sentence = f"only one system has scores, so nothing is compared: {scored}"
    elif comparison.design == "unpaired":
        sentence = f"the systems share no task, so they cannot be ranked: {scored}, on different work"
    else:
        sentence = _contest(comparison, measure, topic)
    return f"{source}{sentence[0].lower() if source else sentence[0].upper()}{sentence[1:]}."


def _alone(comparison: Comparison, measure: Measure, system: str) -> str:
    """With no rival to set it against, a mean needs its scale."""
    (worst, best), ci = measure.span or (0.0, 1.0), measure.systems[system].ci
    interval = f"; 95% interval {measure.figure(ci[0])} to {measure.figure(ci[1])}" if ci else ""
    critical = comparison.systems[system].critical
    return (
        f" (from {worst:g} to {best:g}{interval})"
        + f", with {count(critical, 'critical failure')}" * bool(critical)
    )


def assisted_finding(comparison: Comparison) -> str:
    """To follow the finding, which rests on people's answers alone."""
    measure = comparison.headline
    leads = []
    for pair in measure.pairs if measure else ():
        if measure and pair.assisted and (ahead := pair.assisted_winner):
            behind = pair.b if ahead == pair.a else pair.a
            leads.append(f"{ahead} is ahead of {behind} by {measure.figure(abs(pair.assisted.difference))}")
    return f"With the help of {comparison.assisted_by}, {listed(leads, _MOST_NAMED) or 'no lead is clear'}."


def _contest(comparison: Comparison, measure: Measure, topic: str) -> str:
    clear = [pair for pair in measure.pairs if pair.winner]
    removed = [pair for pair in measure.pairs if pair.removed_by]
    if not clear:
        return _removed(measure, removed, topic) if removed else _inconclusive(measure, topic)
    # Not simply the highest mean: systems may have run different tasks.
    losers = {pair.loser for pair in clear}
    wins = [[pair for pair in clear if pair.winner == name] for name in measure.systems if name not in losers]
    won = max(wins, key=len, default=[])
    if won:
        result = _lead(measure, won, topic)
    else:
        won = clear
        result = (
            f"no system led on {topic}, though {len(clear)} of {len(measure.pairs)} pairs clearly differed"
        )

    doubts = [
        doubt
        for view, doubt in (
            (measure.missing_as_worst, "once missing runs count as worst"),
            (measure.without_empty, "without the empty runs"),
            (measure.with_rulings, "once rulings are counted"),
        )
        if view and not _survives(won, view)
    ]
    if doubts:
        fails = "that does not hold" if len(won) == 1 else "not all of that holds"
        result += f", but {fails} {' or '.join(doubts)}"
    winners = {pair.winner or "" for pair in won}
    if len(winners) == 1 and (failures := comparison.systems[(leader := winners.pop())].critical):
        result += f", and {leader} had {count(failures, 'critical failure')}"
    if comparison.claim.level == "uncontrolled":
        result += "; with the conditions undeclared, this is no ranking"
    if removed:
        result += f". {count(len(removed), 'other lead')} did not stand, as {why_removed(removed)}"
    scope = _SCOPE[comparison.claim.level]
    if comparison.is_synthetic:
        scope = scope.replace(" suite", " synthetic suite").replace(" runs", " synthetic runs")
    return f"{scope}, {result}"


def why_removed(pairs: Sequence[Difference]) -> str:
    """What took these pairs' winners away, to follow "as"."""
    reasons = {}
    for pair in pairs:
        for name in pair.removed_by:
            too_few = (
                name == "same_reviewers"
                and (own := pair.checks.same_reviewers)
                and own.tasks < RELIABLE_TASKS
            )
            reasons[_INSEPARABLE if too_few else _REMOVED[name]] = True
    return ", and ".join(reasons)


def _removed(measure: Measure, pairs: Sequence[Difference], topic: str) -> str:
    seemed = f"{len(pairs):,} pairs of systems seemed to differ"
    if len(pairs) == 1:
        size = pairs[0].difference or 0.0
        ahead, behind = (pairs[0].a, pairs[0].b) if size > 0 else (pairs[0].b, pairs[0].a)
        seemed = f"{ahead} seemed ahead of {behind} by {measure.figure(abs(size))}"
    return f"the result on {topic} is inconclusive: {seemed}, but no winner is named, as {why_removed(pairs)}"


def _lead(measure: Measure, won: list[Difference], topic: str) -> str:
    leader, beaten = won[0].winner, [pair.loser for pair in won]
    others = [name for name in measure.systems if name != leader and name not in beaten]
    sizes = [abs(pair.difference or 0.0) for pair in won]
    if len(won) > _MOST_NAMED:
        rivals = f"{len(won)} of the {len(measure.systems) - 1} others" if others else "every other system"
        size = f"{measure.figure(min(sizes))} to {measure.figure(max(sizes))}"
    else:
        rivals, size = listed(beaten), listed(map(measure.figure, sizes))
    if len(measure.pairs) == 1:
        size = _size(measure, won[0], 1 if leader == won[0].a else -1)
    if measure.preference:
        where = "" if topic == "preference" else f" on {topic}"
        lead = (
            f"{leader} was preferred to {rivals}{where}, by {'margins' if won[1:] else 'a margin'} of {size}"
        )
    else:
        lead = f"{leader} scored higher than {rivals} on {topic}, by {size}"
    rest = listed(others) if len(others) <= _MOST_NAMED else f"the other {len(others)}"
    return f"{lead} (against {rest} the result is inconclusive)" if others else lead


def _size(measure: Measure, pair: Difference, sign: int = 1) -> str:
    low, high = sorted(sign * end for end in measure.possible(pair.ci) or (0, 0))
    interval = f"95% interval {measure.figure(low)} to {measure.figure(high)}, " if pair.ci else ""
    tasks = count(pair.tasks, "task")
    grounds = interval + tasks
    if measure.is_boundless(pair.ci):
        grounds = f"{tasks}, too few to say how far off that is"
    elif pair.is_unreliable and pair.differing_tasks == pair.tasks:
        grounds = f"{interval}unreliable on only {tasks}"
    elif pair.is_unreliable:
        grounds += f"; unreliable, as they differ on only {pair.differing_tasks}"
    return f"{measure.figure(sign * (pair.difference or 0.0))} ({grounds})"


def _survives(won: list[Difference], view: View) -> bool:
    winners = {(pair.a, pair.b): pair.winner for pair in view.pairs}
    return all(winners[pair.a, pair.b] == pair.winner for pair in won)


def _inconclusive(measure: Measure, topic: str) -> str:
    pair = measure.pairs[0]
    most = max(each.tasks for each in measure.pairs)
    sizes = [each.detectable for each in measure.pairs if each.detectable is not None]
    found = [size for size in map(measure.findable, measure.pairs) if size]
    if most < FEWEST_TASKS:
        why = f"{count(most, 'shared task')} cannot show a difference of any size"
    elif len(measure.pairs) == 1 and pair.p_holm is not None and pair.p_holm < SIGNIFICANT:
        why = "a second test, which flips signs, disagrees with the t test"
    elif sizes and min(sizes) > measure.width:
        why = "this study could not reliably find a difference of any size"
    elif found:
        why = f"the smallest difference that this study could reliably find is {measure.figure(min(found))}"
    elif any(each.is_unreliable for each in measure.pairs):
        why = f"it takes {RELIABLE_TASKS} tasks on which they differ to say what could be found"
    else:
        why = "the differences did not vary from task to task"
    if len(measure.pairs) > 1:
        return f"the result on {topic} is inconclusive for every pair of systems: {why}"
    size = "" if pair.difference is None else f"{pair.a} minus {pair.b} is {_size(measure, pair)}, and "
    return f"the result on {topic} is inconclusive: {size}{why}"
