"""A paragraph for a paper, saying only what this study did."""

from collections.abc import Iterator

from reviewer.model.blocks import Block, Paragraph
from reviewer.model.numbers import decimal, interval, percent, spread
from reviewer.model.text import count, listed
from reviewer.results.comparison.figures import Comparison
from reviewer.results.report.facts import Facts, Unblinded
from reviewer.version import __version__

_TESTS = {
    "paired t": "paired t intervals, checked by a sign-flip test",
    "McNemar": "Agresti–Min intervals and exact McNemar tests for pass-or-fail results",
    "Davidson": "Davidson's model with a term for side, and a jackknife over tasks",
}


def methods(facts: Facts, unblinded: Unblinded) -> Iterator[Block]:
    sentences = [
        *_design(facts),
        *_settling(facts, unblinded),
        *_analysis(unblinded.comparison),
        *_blind(unblinded),
    ]
    yield Paragraph(" ".join(sentences), "quote")


def _design(facts: Facts) -> Iterator[str]:
    study, tally = facts.study, facts.tally
    census, design, rubric = study.census, study.design, study.rubric
    yield (
        f"We studied {count(census.runs, 'run')} by {count(census.systems, 'system')} on "
        f"{count(census.tasks, 'task')}, using reviewer {__version__}."
    )
    form = "in pairs, with sides balanced," if design.pairs else "singly,"
    yield f"Runs were prepared for review {form} under random codes, with identifying labels removed."
    if judges := study.log.items_judged("judge"):
        yield f"The model-labelled answers of {listed(judges)} were kept apart from people's."
    if not tally.panels:
        yield "No person scored any item."
        return
    people, items = len(tally.reviewers), tally.panels.total()
    yield (
        f"In all, {count(people, facts.who)} scored {count(items, 'item')} "
        f"({spread(tally.panels)} per item) on the rubric “{rubric.name}”, version {rubric.version}."
    )
    if design.human_share < 1:
        yield f"They were given a random {percent(design.human_share)} of the tasks."
    if design.overlap:
        yield f"Each task had one reviewer, and a random {percent(design.overlap)} of them had a second."
    for earlier, number in tally.copied.items():
        source = (
            f"settled in the study “{earlier}”" if earlier else "of an identical item, or tied as identical"
        )
        yield f"Without being reviewed again, {count(number, 'item')} took the answers {source}."
    if tally.imported:
        yield f"Answers given elsewhere made up {tally.imported:,} of {count(tally.judgments, 'judgment')}."
    elif len(rubric.stages) > 1:
        yield "Answers on the work product were locked before a run's steps were shown."
    if design.one_stage:
        yield "Every question was asked in one stage, with a run's steps open."
    if (amended := study.revisions.number - 1) > 0:
        yield f"The rubric was amended {'once' if amended == 1 else count(amended, 'time')} during the study."


def _settling(facts: Facts, unblinded: Unblinded) -> Iterator[str]:
    tally = facts.tally
    alphas = [
        f"{decimal(each.alpha)}{f' ({interval(each.alpha_ci)})' if each.alpha_ci else ''} for {name}"
        for name, each in facts.agreement.criteria.items()
        if each.alpha is not None
    ]
    if alphas:
        yield (
            "Krippendorff's alpha on independent answers, with 95% jackknife intervals over tasks, "
            f"was {listed(alphas, 12)}."
        )
        if undefined := [name for name, each in facts.agreement.criteria.items() if each.alpha is None]:
            yield f"It was undefined for {listed(undefined, 12)}."
    if tally.ruled:
        consensus = tally.rulings["consensus"]
        own = f", {count(consensus, 'ruling')} being made by someone who had also scored the item"
        yield f"Disputes on {count(len(tally.ruled), 'item')} went to adjudication{own if consensus else ''}."
        if any(each.with_rulings for each in unblinded.comparison.criteria.values()):
            yield "As only some tasks could be disputed, the main result leaves those rulings out."
    if tally.disputed:
        yield f"Disputes on {count(len(tally.disputed), 'item')} stayed open, and count at their mean."
    if late := tally.after_unblinding:
        given = count(late, "judgment or ruling", "judgments or rulings")
        yield f"A further {given} came after unblinding, and were left out."
    elif unblinded.event.get("open_assignments") or unblinded.event.get("open_disputes"):
        yield "The study was unblinded before all its work was done."
    elif tally.judgments:
        yield "All answers were on record before the systems were revealed."


def _analysis(found: Comparison) -> Iterator[str]:
    if found.headline is None:
        return
    measures = filter(None, (found.overall, *found.criteria.values()))
    tests = dict.fromkeys(pair.method for measure in measures for pair in measure.pairs if pair.tasks)
    if found.overall and found.headline is found.overall:
        weights = listed((f"{name} {percent(part.weight)}" for name, part in found.parts.items()), 12)
        critical = ", or 0 after a critical failure" * any(m.critical for m in found.criteria.values())
        yield f"The overall score is a weighted mean of parts scaled from 0 to 1 ({weights}){critical}."
    if tests:
        yield (
            "Answers were averaged within runs and runs within tasks. Systems were compared on shared "
            f"tasks, using {'; '.join(_TESTS[name] for name in tests)}. Holm's correction was applied over "
            "the pairs of each measure at the 0.05 level. A winner also had to hold within reviewers, with "
            "unscored runs as worst, and without rulings, where each of those applied."
        )
    elif found.design == "unpaired" and len(found.systems) > 1:
        yield "The systems shared no task, so their means are described and not compared."
    if synthetic := sum(account.synthetic for account in found.systems.values()):
        yield f"Synthetic runs ({synthetic:,}) were left out."
    if empty := sum(account.empty for account in found.systems.values()):
        yield f"Runs that produced nothing ({empty:,}) took the worst value."
    if missing := sum(len(account.missing_tasks) for account in found.systems.values()):
        yield f"Results were also computed with {count(missing, 'missing run')} counted as worst."


def _blind(unblinded: Unblinded) -> Iterator[str]:
    stages = unblinded.audited
    audited = [
        f"{percent(found['accuracy'])} at the {stage} stage against {percent(found['shuffled'])} with labels "
        f"shuffled ({'a leak' if found['leak'] else 'no leak found'})"
        for stage, found in stages.items()
        if found["accuracy"] is not None
    ]
    if audited:
        yield f"A cross-validated classifier named systems with a balanced accuracy of {listed(audited)}."
    elif any(found["leak"] for found in stages.values()):
        yield "Systems could be told apart by which sections their items showed."
    else:
        yield "The remaining leakage was not measured."
    if unblinded.comparison.guesses:
        yield unblinded.comparison.guesses.finding
