"""Model judges, measured against people or reference labels. Never pooled with people."""

from collections.abc import Iterator

from reviewer.judges.record import definition_of
from reviewer.model.blocks import Block, Bullets, Fold, Heading, Paragraph
from reviewer.model.text import count, listed
from reviewer.results.calibration.blocks import calibration_blocks
from reviewer.results.comparison.blocks import headline_blocks
from reviewer.results.comparison.compare import compare_study
from reviewer.results.report.facts import Facts, Unblinded

_MOST_COMPARED = 5


def judges(facts: Facts) -> Iterator[Block]:
    answered = facts.study.log.items_judged("judge")
    if answered:
        scored = listed((f"{name} ({count(items, 'item')})" for name, items in sorted(answered.items())), 20)
        yield Paragraph(
            f"Model-labelled answers came from {scored}. They are never pooled with people's, "
            "and move no figure outside this chapter."
        )
    if answered and not facts.calibrations:
        reference = (
            "there are no reference labels" if facts.unblinded else "reference labels wait for unblinding"
        )
        yield Paragraph(
            f"They are not measured here: people have not settled their items, and {reference}.", "warning"
        )
    if unshown := [name for name in answered if _missed_images(facts, name)]:
        yield Paragraph(f"The items' images were not sent to {listed(unshown)}.", "warning")
    if not facts.calibrations:
        yield Bullets(
            [f"{name} gave no usable answer." for name in facts.study.people("judge") if name not in answered]
        )
    for calibration in facts.calibrations:
        yield from calibration_blocks(calibration, facts.redactor.person)
    if facts.unblinded and answered:
        yield from _comparisons(facts, facts.unblinded, list(answered))


def _missed_images(facts: Facts, judge: str) -> bool:
    definition = definition_of(facts.study, judge)
    return definition is not None and not definition.images and facts.study.items.has_images()


def _comparisons(facts: Facts, unblinded: Unblinded, names: list[str]) -> Iterator[Block]:
    yield Heading("Systems by a judge's answers alone (model-labelled)")
    for name in names[:_MOST_COMPARED]:
        found = compare_study(facts.study, unblinded.key, judge=name)
        blocks = [Paragraph(found.finding), *headline_blocks(found), Bullets(found.notes)]
        yield Fold(name, "model-labelled", blocks)
    if left := names[_MOST_COMPARED:]:
        yield Paragraph(f"“reviewer compare --judge NAME” gives the same for {listed(left)}.", "note")
