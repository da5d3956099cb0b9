"""Agreement as it is printed."""

from reviewer.cli.printing import prose, say, table, warn
from reviewer.cli.text.plots import Axis, Point, plotted_table, shortened
from reviewer.model.numbers import decimal, interval, percent
from reviewer.model.text import count, listed, one_line
from reviewer.review.agreement.figures import (
    RELIABLE,
    TENTATIVE,
    Agreement,
    CriterionAgreement,
    FullAgreement,
)

_NAME = 24
_MOST_PAIRS = 15
_MOST_CONFUSIONS = 5


def print_agreement(found: Agreement, of_study: bool = True) -> None:
    criteria = found.criteria
    if not criteria:
        prose("The rubric has only text criteria, and those have no agreement.")
        return
    answers = sum(each.answers for each in criteria.values())
    noun = "independent answer" if of_study else "answer"
    say(f"{count(answers, noun)} from {count(len(found.reviewers), 'reviewer')}\n", bold=True)
    rows = [(_cells(name, each), Point(each.alpha, each.alpha_ci)) for name, each in criteria.items()]
    lowest = min((each.alpha_ci or (each.alpha or 0.0,))[0] for each in criteria.values())
    axis = Axis(min(0.0, lowest), 1.0, [(0.0, "0"), (RELIABLE, f"{RELIABLE}")])
    plotted_table(["Criterion", "Alpha", "95% interval", "Match", "Items"], rows, axis)
    for name, each in criteria.items():
        say(f"\n{one_line(name)} ({each.level})", bold=True)
        prose(each.reading, "  ")
        if each.answers:
            shares = (f"{option}: {percent(n / each.answers)}" for option, n in each.spread.items())
            prose(one_line(", ".join(shares)), "  Answers   ")
        if each.full and each.items:
            _print_full(each.full)
    say()
    prose(
        f"Krippendorff's alpha is 1 for perfect agreement and 0 for chance; {RELIABLE} is reliable and "
        f"{TENTATIVE} tentative. Match is the share of pairs of answers that are the same, over the items "
        "with two or more.",
        dim=True,
    )
    for why, number in found.left_out.items():
        prose(f"{count(number, 'answer')} {why}.", "Left out: ")
    for warning in found.warnings:
        warn(one_line(warning))


def _cells(name: str, each: CriterionAgreement) -> list[str]:
    figures = decimal(each.alpha, digits=3), interval(each.alpha_ci), percent(each.percent_agreement)
    return [shortened(name, _NAME), *figures, f"{each.items:,}"]


def _print_full(full: FullAgreement) -> None:
    coefficients = {
        "Fleiss' kappa": full.fleiss_kappa,
        "Gwet's AC1": full.gwet_ac1,
        "linear AC2": full.gwet_ac2_linear,
        "quadratic AC2": full.gwet_ac2_quadratic,
    }
    if known := [f"{name} {decimal(value)}" for name, value in coefficients.items() if value is not None]:
        prose(", ".join(known), "  Others    ")
    if full.severity:
        complete = f"{count(full.icc_items, 'item')} that every reviewer scored"
        icc = f"(2,1) {decimal(full.icc_2_1)} and (2,k) {decimal(full.icc_2_k)}, on {complete}"
        prose(f"undefined, on {complete}" if full.icc_2_1 is None else icc, "  ICC       ")
    if full.confusions:
        confused = (f"{c.a} with {c.b} ({percent(c.share)})" for c in full.confusions)
        prose(one_line(listed(confused, _MOST_CONFUSIONS)), "  Confused  ")
    _print_pairs(full)
    if full.severity:
        grouped = full.severity[-1].group > 1
        say()
        table(
            ["Reviewer", "Severity", "Answers", *["Group"] * grouped],
            [
                [shortened(s.reviewer, _NAME), decimal(s.effect, sign="+"), s.answers, *[s.group] * grouped]
                for s in full.severity
            ],
        )
        apart = " Groups share no item, so compare only within one." if grouped else ""
        prose(f"Below 0 is harsher than colleagues, on the same items.{apart}", "  ", dim=True)


def _print_pairs(full: FullAgreement) -> None:
    pairs = sorted(full.pairs, key=lambda pair: -pair.items)[:_MOST_PAIRS]
    columns = 6 if full.severity else 4
    rows = [
        [
            *(f"{shortened(p.a, 14)} and {shortened(p.b, 14)}", p.items, percent(p.percent_agreement)),
            *map(decimal, (p.kappa, p.kappa_linear, p.kappa_quadratic)),
        ][:columns]
        for p in pairs
    ]
    say()
    table(["Cohen's kappa", "Items", "Match", "Plain", "Linear", "Quadratic"][:columns], rows)
    if len(pairs) < len(full.pairs):
        say(f"  {count(len(full.pairs) - len(pairs), 'pair')} with fewer items: see --json.", dim=True)
