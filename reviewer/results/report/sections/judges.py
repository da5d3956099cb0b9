"""Model judges, measured against people or reference labels. Never pooled with people."""

from collections.abc import Iterator, Mapping

from reviewer.model.numbers import NONE, decimal, interval, percent, whole
from reviewer.model.text import count, listed
from reviewer.results.calibration.figures import (
    FEW,
    KEEP_ALL,
    Against,
    Calibration,
    ConfusionTable,
    CriterionCalibration,
    Filtering,
    JudgeCalibration,
    Rate,
)
from reviewer.results.calibration.readings import unmeasured
from reviewer.results.comparison.compare import compare_study
from reviewer.results.report.blocks import (
    MOST_ROWS,
    Block,
    Bullets,
    Fold,
    Heading,
    Paragraph,
    Row,
    Table,
    Terms,
    table,
)
from reviewer.results.report.facts import Facts, Unblinded
from reviewer.results.report.sections.measures import measure_blocks
from reviewer.results.report.sections.results import parts, title_of

_STANDARDS = {"humans": "people's final answers", "reference": "the reference labels"}
_MOST_COMPARED = 5


def judges(facts: Facts) -> Iterator[Block]:
    answered = facts.study.log.items_judged("judge")
    if answered:
        scored = listed((f"{name} ({count(items, 'item')})" for name, items in sorted(answered.items())), 20)
        yield Paragraph(
            f"Model-labelled answers came from {scored}. They are never pooled with people's, "
            "and move no figure outside this section."
        )
    if answered and not facts.calibrations:
        reference = (
            "there are no reference labels" if facts.unblinded else "reference labels wait for unblinding"
        )
        yield Paragraph(
            f"They are not measured here: people have not settled their items, and {reference}.", "warning"
        )
    if setbacks := list(_setbacks(facts, answered)):
        yield Bullets(setbacks)
    for calibration in facts.calibrations:
        yield from _calibration(calibration, facts)
    for note in dict.fromkeys(note for calibration in facts.calibrations for note in calibration.notes):
        yield Paragraph(note, "note")
    if facts.unblinded and answered:
        yield from _comparisons(facts, facts.unblinded, list(answered))


def _calibration(found: Calibration, facts: Facts) -> Iterator[Block]:
    def named(judges: Mapping[str, JudgeCalibration]) -> list[tuple[str, JudgeCalibration]]:
        renamed = [
            (facts.redactor.person(n) if j.kind == "reviewer" else n, j)
            for n, j in judges.items()
            if not found.judges[n].is_unmeasured
        ]
        return sorted(
            renamed,
            key=lambda entry: (
                ("model", "reviewer", "floor").index(entry[1].kind),
                entry[0] != KEEP_ALL,
                entry[0],
            ),
        )

    everyone = named(found.judges)
    asked = (
        name
        for _, j in everyone
        if j.kind != "floor"
        for name, c in j.criteria.items()
        if c.items or c.failed
    )
    for criterion in dict.fromkeys(asked):
        yield Heading(f"{criterion}, against {_STANDARDS[found.against]}")
        yield _figures(everyone, criterion)
        measured = [(name, j, j.criteria[criterion]) for name, j in everyone if criterion in j.criteria]
        readings = [(name, " ".join(each.reading)) for name, j, each in measured if j.kind == "model"]
        yield Terms(readings[:MOST_ROWS])
        for field, groups in found.by.items():
            for value, group in groups.items():
                yield Fold(
                    f"{field.capitalize()} {value}",
                    count(group.items, "item"),
                    [_figures(named(group.judges), criterion)],
                )
        tables = [
            _confusion(name, each.confusion)
            for name, j, each in measured
            if j.kind == "model" and each.confusion
        ]
        if tables:
            yield Fold("Which answers are confused", "", tables[:MOST_ROWS])


def _figures(everyone: list[tuple[str, JudgeCalibration]], criterion: str) -> Table:
    measured = [(name, j.kind, j.criteria[criterion]) for name, j in everyone if criterion in j.criteria]
    filters = any(each.filtering for _, _, each in measured)
    every_item, rows = max((each.items for _, _, each in measured), default=0), []
    for name, kind, each in measured:
        cells = _as_filter(each.filtering, each.failed) if filters else _as_scorer(each)
        rows.append(Row([name, *cells], style="aside" if kind == "floor" else ""))
        # On a sample, keeping everything scores differently, and can seem to beat the floor.
        if filters and 0 < each.items < every_item:
            rows.append(Row([f"{KEEP_ALL}, on the same items", *_as_filter(each.keep_all, 0)], style="aside"))
    if filters:
        columns = ["Judge", "Retention", "Interception", "Precision", "F1", "Failed"]
        note = (
            "Retention is the good that it kept, and interception the bad that it dropped. "
            "Keep-all and drop-all are the floors."
        )
    else:
        columns = ["Judge", "Same answer", "Kappa", "Bias", "Kappa between people", "Failed"]
        note = "Kappa is weighted on a scale. A bias above 0 is more generous than the standard."
        note += " People's kappa is Cohen's, on the judge's items alone: not the alpha under “Agreement”."
    few = (
        f" * On fewer than {FEW} items." if any("*" in cell for row in rows for cell in row.cells[1:]) else ""
    )
    return table(columns, rows, f"{note} Ranges are 95% intervals.{few}")


def _as_filter(found: Filtering | None, failed: int) -> list[str]:
    if found is None:
        return [*[NONE] * 4, whole(failed)]
    return [
        *map(_rate, (found.retention, found.interception, found.precision)),
        decimal(found.f1, 3),
        whole(failed),
    ]


def _as_scorer(each: CriterionCalibration) -> list[str]:
    bias = decimal(each.bias, sign="+") + (f"\n{interval(each.possible_bias)}" if each.possible_bias else "")
    people = each.beside_people.human_to_human if each.beside_people else None
    return [_rate(each.matches), decimal(each.kappa), bias, decimal(people), whole(each.failed)]


def _rate(rate: Rate) -> str:
    if rate.value is None:
        return NONE
    ends = f"\n{percent(rate.ci[0])} to {percent(rate.ci[1])}" if rate.ci else ""
    return f"{percent(rate.value)}{'*' * rate.few}\n{rate.n}/{rate.d}{ends}"


def _confusion(judge: str, found: ConfusionTable) -> Table:
    rows = (
        Row([option, *map(whole, counts)], shades=[n / (sum(counts) or 1) for n in counts])
        for option, counts in zip(found.options, found.counts, strict=True)
    )
    return table(["Right answer", *found.options], rows, f"The columns are the answers of {judge}.")


def _setbacks(facts: Facts, answered: Mapping[str, int]) -> Iterator[str]:
    """One line a judge, however many criteria and standards there are."""
    models: dict[str, dict[Against, JudgeCalibration]] = {}
    for found in facts.calibrations:
        for name, judge in found.judges.items():
            if judge.kind == "model":
                models.setdefault(name, {})[found.against] = judge
    for name, by_standard in models.items():
        unmet = [against for against, judge in by_standard.items() if judge.is_unmeasured]
        failures = listed(f"{n:,} {why}" for why, n in next(iter(by_standard.values())).failures.items())
        if unmet:
            yield f"{name}: {unmeasured(*unmet)}" + f" Calls that failed: {failures}." * bool(failures)
        elif failures:
            yield f"Calls to {name} that failed: {failures}."
    if not models:
        yield from (
            f"{name} gave no usable answer." for name in facts.study.people("judge") if name not in answered
        )


def _comparisons(facts: Facts, unblinded: Unblinded, names: list[str]) -> Iterator[Block]:
    yield Heading("Systems by a judge's answers alone (model-labelled)")
    for name in names[:_MOST_COMPARED]:
        found = compare_study(facts.study, unblinded.key, judge=name)
        blocks: list[Block] = [Paragraph(found.finding)]
        if headline := found.headline:
            blocks += [Heading(f"{title_of(found, headline)}, model-labelled"), *measure_blocks(headline)]
            blocks += parts(found) if headline is found.overall else ()
        yield Fold(name, "model-labelled", [*blocks, Bullets(found.notes)])
    if left := names[_MOST_COMPARED:]:
        yield Paragraph(f"“reviewer compare --judge NAME” gives the same for {listed(left)}.", "note")
