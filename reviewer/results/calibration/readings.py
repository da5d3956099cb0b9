"""A judge's figures in plain sentences."""

from collections.abc import Iterator

from reviewer.model.numbers import decimal
from reviewer.model.text import count, listed
from reviewer.results.calibration.figures import FEW, Against, CriterionCalibration, Filtering, Leaning
from reviewer.review.agreement.figures import RELIABLE, TENTATIVE
from reviewer.stats.alt_test import FEWEST_ITEMS
from reviewer.stats.paired import SIGNIFICANT, Estimate

_STANDARDS = {"humans": "people", "reference": "the reference labels"}
_NEAR_CHANCE = 0.2
_HOW_WELL = (
    (RELIABLE, "well"),
    (TENTATIVE, "fairly well"),
    (0.4, "only moderately"),
    (_NEAR_CHANCE, "poorly"),
)


def reading(
    figures: CriterionCalibration, against: Against, beyond_chance: Estimate | None
) -> tuple[str, ...]:
    """`beyond_chance` is how much more often good items are kept than bad ones."""
    standard = _STANDARDS[against]
    if not figures.items:
        sentences = [unmeasured(against)]
    elif figures.filtering and figures.keep_all:
        sentences = list(_as_a_filter(figures, figures.filtering, figures.keep_all, beyond_chance))
    else:
        sentences = list(_as_a_scorer(figures, standard))
    if figures.failed:
        asked = figures.items + figures.failed
        sentences.append(f"It failed on {figures.failed:,} of {count(asked, 'item')}, which no rate counts.")
    if 0 < figures.items < FEW:
        sentences.append(f"This rests on only {count(figures.items, 'item')}.")
    return (*sentences, *_beside_people(figures), *_leanings(figures, standard))


def unmeasured(*against: Against) -> str:
    standards = " or ".join(_STANDARDS[each] for each in against)
    return f"It cannot be trusted yet: it has no usable answer to set against {standards}."


def _as_a_filter(
    figures: CriterionCalibration, own: Filtering, floor: Filtering, beyond_chance: Estimate | None
) -> Iterator[str]:
    good, bad = own.retention, own.interception
    if floor.f1 is None:
        yield "None of its items was good, so retention is unknown."
    elif own.f1 is None:
        yield "Below keep-all: it dropped everything."
    elif own.precision.d == figures.items:
        yield "No better than keep-all: it kept everything."
    else:
        verdict = "Below" if figures.below_keep_all else "Above" if own.f1 > floor.f1 else "No better than"
        yield f"{verdict} keep-all: its F1 is {own.f1:.3f}, and keeping everything gives {floor.f1:.3f}."
    lost = f"{good.d - good.n:,} of {count(good.d, 'good item')}"
    yield f"It lost {lost}, and caught {bad.n:,} of {count(bad.d, 'bad one')}."
    if beyond_chance and beyond_chance.p is not None and 0 < own.precision.d < figures.items:
        if beyond_chance.p >= SIGNIFICANT:
            yield "Its choices cannot be told from chance."
        elif (beyond_chance.value or 0.0) < 0:
            yield "It does worse than chance."


def _as_a_scorer(figures: CriterionCalibration, standard: str) -> Iterator[str]:
    kappa = figures.kappa
    if kappa is None:
        yield f"It and {standard} gave one and the same answer throughout, so kappa is undefined."
    else:
        how = next((words for least, words in _HOW_WELL if kappa >= least), "hardly at all")
        yield f"It agrees with {standard} {how} (kappa {decimal(kappa)})."
    if figures.bias and not (figures.bias_ci and figures.bias_ci[0] <= 0 <= figures.bias_ci[1]):
        yield f"It scores {abs(figures.bias):.2f} {'higher' if figures.bias > 0 else 'lower'} on average."


def _beside_people(figures: CriterionCalibration) -> Iterator[str]:
    beside, test = figures.beside_people, figures.alt_test
    if beside and beside.judge_to_human is not None and beside.human_to_human is not None:
        yield (
            f"Against one person at a time its kappa is {decimal(beside.judge_to_human)}; "
            f"between two people it is {decimal(beside.human_to_human)}."
        )
    if test:
        yield (
            f"It {'passes' if test.passed else 'fails'} the alternative-annotator test: "
            f"it could stand in for {test.won} of {count(test.humans, 'person', 'people')}."
        )
        if test.passed and beside and (beside.judge_to_human or 0.0) < _NEAR_CHANCE:
            yield "That says little: where people seldom agree, or one answer dominates, guessing passes too."
    elif beside:
        yield f"The alternative-annotator test needs {FEWEST_ITEMS} items that two people scored."


def _leanings(figures: CriterionCalibration, standard: str) -> Iterator[str]:
    if (orders := figures.orders_agree) and orders.n < orders.d:
        yield f"It changed its answer with the order on {orders.d - orders.n:,} of {count(orders.d, 'pair')}."
    found = [leaning for leaning in figures.leanings if leaning.found]
    for verb, sign in (("favours", 1), ("marks down", -1)):
        ranked = sorted(
            (each for each in found if each.difference * sign > 0), key=lambda e: -abs(e.difference)
        )
        if ranked:
            yield f"It {verb} {listed(map(_sized, ranked), 4)} more than {standard} do."
    clear = dict.fromkeys(each.towards for each in figures.leanings)
    if unfound := [name for name in clear if all(each.towards != name for each in found)]:
        yield f"No leaning was found by {listed(unfound).replace(' and ', ' or ')}."


def _sized(leaning: Leaning) -> str:
    return f"{leaning.subject} ({decimal(leaning.difference * 100, 0, '+')}% of the scale)"
