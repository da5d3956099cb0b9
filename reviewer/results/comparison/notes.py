"""What a sceptical reader must be told beside the figures."""

from collections.abc import Iterator

from reviewer.model.numbers import decimal
from reviewer.model.rubric import Rubric
from reviewer.model.text import count, listed
from reviewer.results.comparison.evidence import ClaimFacts
from reviewer.results.comparison.figures import Comparison, Measure
from reviewer.results.comparison.values import weighted_criteria
from reviewer.review.people import is_simulated
from reviewer.stats.student import SIGNIFICANT

_UNLIKE = {
    "changes": "Judged on closing messages or steps, where other systems were judged on diffs",
    "a final answer": "Judged on steps, where other systems were judged on final answers",
    "steps": "Judged without steps, where other systems' steps were shown",
}


def simulation_note(reviewers: int) -> str:
    return f"The answers of {count(reviewers, 'reviewer')} were simulated: this is no real result."


def notes(found: Comparison, facts: ClaimFacts, rubric: Rubric, is_split: bool) -> Iterator[str]:
    if is_split:
        yield "A split is exploratory: Holm's correction covers its own pairs, and not the other splits."
        return
    systems = found.systems.values()
    if facts.agreement and (simulated := sum(map(is_simulated, facts.agreement.reviewers))):
        yield simulation_note(simulated)
    if found.judge:
        yield f"Every figure is model-labelled: it rests on the answers of {found.judge} alone."
    if found.is_synthetic and found.design != "synthetic":
        yield "Every run is synthetic. The ranking is of this repeated suite, and not of real work."
    if facts.twice_rated_tasks is not None:
        yield (
            f"One reviewer scored each task, and a second scored a random {facts.twice_rated_tasks:,}. "
            "Only those could be disputed, so the result counts reviewers' own answers, and not rulings."
        )
    if same := facts.copied.get("same-as"):
        yield f"Not scored, being identical to another run whose answers they take: {count(same, 'item')}."
    if reused := facts.copied.get("reused"):
        yield f"Reused from an earlier study, where the whole task was the same: {count(reused, 'item')}."
    if facts.changed_after_unblinding:
        late = count(facts.changed_after_unblinding, "item")
        yield f"Answers and rulings that came after unblinding are in no figure. They touch {late}."
    if facts.retracted_after_unblinding:
        late = count(facts.retracted_after_unblinding, "item")
        yield f"Answers on {late} were retracted after unblinding. The finding still counts them."
    if found.design == "unpaired" and len(systems) > 1:
        yield "This summary is unpaired: a gap between systems may come from their tasks."
    for names, part in facts.lacking:
        yield f"{_UNLIKE[part]}: {names}. A gap may come from that alone."
    if synthetic := sum(account.synthetic for account in systems):
        yield f"Left out of every figure: {count(synthetic, 'synthetic run')}."
    if unscored := sum(account.unscored for account in systems):
        yield f"Left out of the means, for want of a score: {count(unscored, 'run')}."
    without_overall = list(_overall(found, rubric)) if found.design != "preference" else []
    if not without_overall and (unscorable := sum(account.unscorable for account in systems)):
        yield f"Ruled unscorable on some criterion, and left out of its mean: {count(unscorable, 'run')}."
    if unsure := [
        f"{each.cant_tell:,} of {name}"
        for name, each in found.systems.items()
        if each.cant_tell > each.unscorable
    ]:
        yield f"A reviewer could not tell, which has no value, on these runs: {listed(unsure)}."
    yield from _without_value(found, rubric)
    if facts.unreadable:
        yield f"Skipped as unreadable, and in no figure: {count(facts.unreadable, 'record')}."
    # Under partial overlap a ruling would change nothing here.
    disputes = facts.open_disputes if facts.twice_rated_tasks is None else 0
    waiting = {"in dispute": disputes, "still awaiting a reviewer": facts.partly_scored}
    if items := listed(f"{count(number, 'item')} {state}" for state, number in waiting.items() if number):
        yield f"Counted at the mean of the answers so far: {items}."
    if disputed := sum(account.critical_disputed for account in systems):
        yield (
            f"On {count(disputed, 'run')}, some reviewers saw a critical failure and others did not. "
            "Without a ruling, that is counted apart and does not make the overall score 0."
        )
    if facts.weak_criteria:
        weak = listed(f"{name} ({decimal(alpha)})" for name, alpha in facts.weak_criteria.items())
        yield f"Reviewers' agreement (alpha) is low on {weak}."
    if facts.unmeasured_criteria:
        yield f"Too few independent answers to measure agreement on {listed(facts.unmeasured_criteria)}."
    if facts.late_systems:
        yield f"Added after scoring began, which may have marked them out: {listed(facts.late_systems)}."
    yield from without_overall
    if others := [
        each.id for each in rubric.criteria if each.type != "text" and each.id not in found.criteria
    ]:
        yield f"Not compared, as an answer about a pair belongs to neither run: {listed(others)}."
    for measure in found.criteria.values():
        yield from _preference(measure)
    yield from _cautions(found)


def _without_value(found: Comparison, rubric: Rubric) -> Iterator[str]:
    for name, measure in found.criteria.items():
        criterion = rubric.by_id[name]
        for option in criterion.options if measure.span and criterion.type != "checklist" else ():
            whose = [
                f"{own[option.id]:,} of {system}" for system, own in measure.answers.items() if own[option.id]
            ]
            if option.value is None and whose:
                yield f"On {name}, “{option.label}” has no score, so means leave out runs: {listed(whose)}."


def _cautions(found: Comparison) -> Iterator[str]:
    """These remove no winner."""
    if lucky := [
        name
        for name, measure in found.criteria.items()
        if any(pair.winner and (pair.p_holm_all or 0.0) >= SIGNIFICANT for pair in measure.pairs)
    ]:
        yield (
            f"Among {len(found.criteria)} criteria, some lead can come by luck. Corrected for that too, "
            f"a lead on {listed(lucky)} is no longer clear."
        )
    measures = [found.overall] if found.overall and found.headline is found.overall else []
    if apart := [
        f"{measure.name} ({listed((f'{pair.a} against {pair.b}' for pair in pairs), 2)})"
        for measure in (*measures, *found.criteria.values())
        if (pairs := [pair for pair in measure.pairs if pair.reviewers_apart])
    ]:
        yield (
            f"Two reviewers disagree by more than chance on the gap between systems, on {listed(apart)}. "
            "Other reviewers might give another result."
        )


def _overall(found: Comparison, rubric: Rubric) -> Iterator[str]:
    """A run that lacks one part has no overall score, though its other answers may have been poor."""
    criteria, measured = weighted_criteria(rubric), [each for each in rubric.measured if each.weight > 0]
    if not criteria or not (measured or (found.overall and found.headline is found.overall)):
        return
    if all(each.when or each.optional or None in [o.value for o in each.options] for each in criteria):
        return  # a run may rightly have no value on any of them
    complete = {name: score.runs for name, score in found.overall.systems.items()} if found.overall else {}
    lacking = {
        name: max(0, each.runs - each.unscored - complete.get(name, 0))
        for name, each in found.systems.items()
    }
    if not found.overall:
        lacking = {name: number - found.systems[name].empty for name, number in lacking.items()}
    if whose := [f"{number:,} of {name}" for name, number in lacking.items() if number]:
        needed = ["a value on every weighted criterion", *(each.field for each in measured)]
        needed += [each.budget for each in measured if isinstance(each.budget, str)]
        yield (
            f"No overall score for {count(sum(lacking.values()), 'scored run')} ({listed(whose)}): "
            f"it needs {listed(needed)}. Their other answers still count in each criterion's own mean."
        )


def _preference(measure: Measure) -> Iterator[str]:
    found = measure.preference
    if found is None or len(measure.systems) < 3 or not any(s.runs for s in measure.systems.values()):
        return
    if not found.connected:
        yield f"On {measure.name}, some systems never met, even through others, and cannot be compared."
    elif not found.ability:
        yield (
            f"On {measure.name}, answers are too few or too one-sided for Davidson's model, "
            "so each pair is compared on its own meetings."
        )
