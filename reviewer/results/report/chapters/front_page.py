"""The first page, in ordinary words: who did better, where the loser loses, and how far to trust it."""

from collections.abc import Iterator

from reviewer.model.blocks import Block, Bullets, Heading, Paragraph
from reviewer.model.numbers import percent, spread
from reviewer.model.text import count, listed
from reviewer.results.comparison.figures import ClaimLevel, Comparison, Difference
from reviewer.results.comparison.finding import why_removed
from reviewer.results.comparison.notes import simulation_note
from reviewer.results.explanation.blocks import tally_in_words
from reviewer.results.explanation.explain import Explanation
from reviewer.results.report.chapters.blind import early_unblinding
from reviewer.results.report.facts import Facts

_MOST_NAMED = 3
_REACH: dict[ClaimLevel, str] = {
    "uncontrolled": "The systems are not shown to have run under the same conditions, so this is no ranking.",
    "illustrative": "The study shows what happened in these runs, and not that it would happen again.",
    "suite": "The result should repeat on these tasks, with these versions. Other work may give another.",
    "bounded": "The result should hold for the kind of work that the study declared, and no further.",
}


def finding(facts: Facts) -> str:
    if not facts.unblinded:
        return _progress(facts)
    if not facts.tally.judgments and facts.study.log.has("judgment", role="judge"):
        return "No person scored any item, so the only results are model-labelled: see “Model judges”."
    found = facts.unblinded.comparison
    return _winners(found) if _is_a_contest(found) else found.finding


def _pairs(found: Comparison) -> tuple[Difference, ...]:
    return found.headline.pairs if found.headline else ()


def _is_a_contest(found: Comparison) -> bool:
    return any(pair.tasks for pair in _pairs(found))


def _progress(facts: Facts) -> str:
    assignments, people = facts.study.assignments, facts.study.people("reviewer")
    total, left = sum(map(assignments.total, people)), sum(map(assignments.unfinished, people))
    disputes = count(len(facts.tally.disputed), "item") if facts.tally.disputed else "nothing"
    return (
        "The study is still blind, so this report names no system and compares none. "
        f"Done so far: {total - left:,} of {count(total, 'judgment')}, with {disputes} in dispute."
    )


def _winners(found: Comparison) -> str:
    pairs = _pairs(found)
    beaten: dict[str, list[str]] = {}
    for pair in pairs:
        if pair.winner:
            beaten.setdefault(pair.winner, []).append(pair.loser)
    if not beaten:
        removed = [pair for pair in pairs if pair.removed_by]
        why = f", as {why_removed(removed)}" if removed else ". That does not mean that they are equal"
        return f"This study cannot tell which system is better{why}."
    leads = [
        f"{listed((name for name in beaten if beaten[name] == list(losers)), _MOST_NAMED)} "
        f"did better than {listed(losers, _MOST_NAMED)}"
        for losers in dict.fromkeys(map(tuple, beaten.values()))
    ]
    said = f"In these {'synthetic ' * found.is_synthetic}runs, {'; '.join(leads[:_MOST_NAMED])}."
    unclear = [pair for pair in pairs if not pair.winner]
    if len(unclear) == 1:
        return f"{said} Between {unclear[0].a} and {unclear[0].b}, the study cannot tell."
    return said + f" For {len(unclear):,} other pairs of systems, the study cannot tell." * bool(unclear)


def summary(facts: Facts) -> Iterator[Block]:
    simulated = [simulation_note(facts.simulated)] if facts.simulated else []
    yield from (Paragraph(note, "warning") for note in simulated)
    trust = [caution for caution in _cautions(facts) if caution not in simulated]
    if facts.unblinded and _is_a_contest(found := facts.unblinded.comparison):
        explained = facts.unblinded.explanation
        yield Paragraph(tally_in_words(explained))
        if losses := list(_where_it_loses(facts, explained)):
            is_clear = any((p.winner, p.loser) == (explained.versus, explained.system) for p in _pairs(found))
            where = f"Where {explained.system} falls behind {explained.versus}"
            yield Heading(where if is_clear else f"{where}, which may be luck")
            yield Bullets(losses)
        trust = [found.finding, _REACH[found.claim.level], _agreement(facts), *trust]
    if trust:
        yield Heading("How far to trust it")
        yield Bullets(trust)


def _where_it_loses(facts: Facts, found: Explanation) -> Iterator[str]:
    worst = [(name, each) for name, each in found.criteria.items() if each.lost > each.won]
    for name, tally in worst[:1] if len(found.criteria) > 1 else ():
        question = facts.study.rubric.by_id[name].question
        yield f"Most of all on “{question}”, where it lost {count(tally.lost, 'task')} and won {tally.won:,}."
    kinds = [(f"Reviewers tagged “{facts.redactor.text(tag)}”", own) for tag, own in found.tags.items()]
    kinds = kinds or [(f"The answer was “{found.labels[name]}”", own) for name, own in found.answers.items()]
    for what, shares in kinds[:_MOST_NAMED]:
        own, other = shares[found.system], shares[found.versus or found.system]
        if own.n * other.d > other.n * own.d:
            yield f"{what} on {own.n:,} of its {count(own.d, 'run')}, against {other.n:,} of {other.d:,}."


def _agreement(facts: Facts) -> str:
    matches = [each.percent_agreement for each in facts.agreement.criteria.values() if each.items]
    if not (known := [share for share in matches if share is not None]):
        return "No run was scored by two people, so nothing shows that another reviewer would agree."
    return f"Two reviewers of the same work gave the same answer {spread(known, percent)} of the time."


def _absent_runs(found: Comparison) -> str:
    numbers = {
        "empty run": sum(account.empty for account in found.systems.values()),
        "missing run": sum(len(account.missing_tasks) for account in found.systems.values()),
    }
    return listed(count(number, noun) for noun, number in numbers.items() if number)


def _cautions(facts: Facts) -> Iterator[str]:
    """What would change how a reader takes the finding must not be left for page six."""
    tally, unblinded = facts.tally, facts.unblinded
    if unblinded:
        yield from unblinded.comparison.notes
        if not unblinded.key.is_current:
            yield "The key is an older or edited copy, so its audit and protocol may be out of date."
        if unblinded.comparison.headline and (absent := _absent_runs(unblinded.comparison)):
            yield f"Results are shown both with and without {absent} counted as worst."
        yield from filter(None, [early_unblinding(facts, unblinded)])
        if leaking := [stage for stage, found in unblinded.audited.items() if found["leak"]]:
            yield f"The audit could tell systems apart at the {listed(leaking)} stage, and so may reviewers."
        if (guesses := unblinded.comparison.guesses) and guesses.guessable:
            yield guesses.finding
    if retractions := facts.study.log.count("retracted"):
        yield f"The record has {count(retractions, 'retraction')}, listed under “Corrections”."
    added = facts.study.log.entries("added")
    if unprompted := {code for each in added for code in each.data.get("scored_without_prompt", ())}:
        yield f"Scored without their prompt, which was added later: {count(len(unprompted), 'item')}."
    if amended := facts.study.revisions.number - 1:
        yield f"The rubric has {count(amended, 'amendment')}, listed under “Rubric”."
    if tally.imported:
        yield (
            f"Imported from a table: {tally.imported:,} of {count(tally.judgments, 'judgment')}. "
            "The record cannot show what their authors saw."
        )
