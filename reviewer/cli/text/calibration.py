"""A calibration in the terminal: for each criterion a table, then what it means."""

from collections.abc import Iterator, Mapping

from reviewer.cli.printing import prose, say, table
from reviewer.model.numbers import NONE, decimal
from reviewer.model.text import count, listed, one_line
from reviewer.results.calibration.figures import (
    FEW,
    KEEP_ALL,
    AltTest,
    Calibration,
    CriterionCalibration,
    Filtering,
    JudgeCalibration,
    Rate,
)
from reviewer.results.calibration.readings import unmeasured

_STANDARDS = {"humans": "people's answers", "reference": "the reference labels"}
_OWN_FLOOR = f"└ {KEEP_ALL}"
_Rows = dict[str, CriterionCalibration]  # by judge
_Table = tuple[list[str], list[list[object]]]


def print_calibration(found: Calibration, *, brief: bool = False) -> None:
    """`brief` leaves out the confusion tables."""
    prose(f"Measured against {_STANDARDS[found.against]}, on {count(found.items, 'item')}.", bold=True)
    for name, judge in found.judges.items():
        facts = _facts(judge)
        if judge.is_unmeasured:
            prose(unmeasured(found.against) + f" ({facts})" * bool(facts), f"  {one_line(name)}: ", fg="red")
        elif facts:
            prose(facts, f"  {one_line(name)}: ")
    measured = {name: judge for name, judge in found.judges.items() if not judge.is_unmeasured}
    for criterion in dict.fromkeys(name for judge in measured.values() for name in judge.criteria):
        rows = _rows(measured, criterion)
        say()
        say(one_line(criterion), bold=True)
        _print_table(rows)
        _print_readings(rows)
        if not brief:
            _print_confusions(rows)
        for field, groups in found.by.items():
            for value, group in groups.items():
                say()
                say(one_line(f"{criterion}, {field}: {value} ({count(group.items, 'item')})"), bold=True)
                _print_table(_rows({name: group.judges[name] for name in measured}, criterion))
    say()
    for note in (*_legend(found), *found.notes):
        prose(note, dim=True)


def _legend(found: Calibration) -> Iterator[str]:
    entries = [
        figures
        for judge in found.judges.values()
        if not judge.is_unmeasured
        for figures in judge.criteria.values()
    ]
    if any(figures.filtering for figures in entries):
        yield "Retention is good items kept, and interception bad items dropped, with 95% intervals beneath."
    if any(figures.filtering and 0 < figures.items < found.items for figures in entries):
        yield f"{_OWN_FLOOR} is the floor on just the items that the judge above it answered."
    if any(figures.beside_people and not figures.filtering for figures in entries):
        yield '"To a person" is kappa against one person at a time: set it beside "Two people".'
    if any(figures.beside_people for figures in entries):
        yield "People's kappa is Cohen's, on the judge's items alone: not the alpha of `reviewer agreement`."
    if any(figures.filtering or figures.matches.few for figures in entries) or (entries and found.by):
        yield f"* marks a rate on fewer than {FEW} items."


def _facts(judge: JudgeCalibration) -> str:
    facts = [judge.model, f"prompt {judge.prompt_sha256[:12]}" if judge.prompt_sha256 else ""]
    if judge.failures:
        reasons = listed(f"{number:,} {reason}" for reason, number in judge.failures.items())
        facts.append(f"{count(sum(judge.failures.values()), 'failure')} ({reasons})")
    return ", ".join(filter(None, facts))


def _rows(judges: Mapping[str, JudgeCalibration], criterion: str) -> _Rows:
    return {name: judge.criteria[criterion] for name, judge in judges.items() if criterion in judge.criteria}


def _print_table(rows: _Rows) -> None:
    header, lines = _filters(rows) if KEEP_ALL in rows else _scorers(rows)
    if lines:
        table(header, lines)


def _filters(rows: _Rows) -> _Table:
    lines: list[list[object]] = []
    for name, figures in rows.items():
        lines += _filter_lines(name, figures.filtering, figures.failed, intervals=bool(figures.items))
        if 0 < figures.items < rows[KEEP_ALL].items:
            lines += _filter_lines(_OWN_FLOOR, figures.keep_all, 0, intervals=False)
    header = ["", "Retention", "Interception", "Precision", "F1"]
    header += ["Failed"] if any(figures.failed for figures in rows.values()) else []
    return header, [line[: len(header)] for line in lines]


def _filter_lines(name: str, figures: Filtering | None, failed: int, intervals: bool) -> list[list[object]]:
    if figures is None:
        return []
    rates = figures.retention, figures.interception, figures.precision
    lines: list[list[object]] = [[name, *map(_rate, rates), decimal(figures.f1, digits=3), failed or ""]]
    return [*lines, ["", *map(_interval, rates), "", ""]] if intervals else lines


def _scorers(rows: _Rows) -> _Table:
    cells = {
        name: {
            "Items": f"{figures.items:,}",
            "Same": _share(figures.matches),
            "Kappa": decimal(figures.kappa),
            "Bias": decimal(figures.bias, sign="+"),
            "To a person": decimal(beside.judge_to_human if (beside := figures.beside_people) else None),
            "Two people": decimal(beside.human_to_human if beside else None),
            "Alt-test": _outcome(test := figures.alt_test),
            "Advantage": decimal(test.advantage_prob if test else None),
            "Failed": f"{figures.failed:,}" if figures.failed else NONE,
        }
        for name, figures in rows.items()
    }
    titles = [
        title for title in next(iter(cells.values()), {}) if any(row[title] != NONE for row in cells.values())
    ]
    return ["", *titles], [[name, *(row[title] for title in titles)] for name, row in cells.items()]


def _print_readings(rows: _Rows) -> None:
    for name, figures in rows.items():
        if figures.reading:
            verdict, *rest = figures.reading
            say()
            prose(f"{one_line(name)}: {verdict}", "  ", bold=True, fg="red" if _is_useless(figures) else None)
            if rest:
                prose(" ".join(rest), "    ")


def _is_useless(figures: CriterionCalibration) -> bool:
    own, floor = figures.filtering, figures.keep_all
    return not figures.items or figures.below_keep_all or bool(own and own == floor)


def _print_confusions(rows: _Rows) -> None:
    for name, figures in rows.items():
        if figures.items and figures.confusion and not figures.filtering:
            options, counts = figures.confusion.options, figures.confusion.counts
            say()
            lines = [[option, *row] for option, row in zip(options, counts, strict=True)]
            table([f"right answer ↓  {name} →", *options], lines)


def _outcome(test: AltTest | None) -> str:
    return f"{'passes' if test.passed else 'fails'} {test.won}/{test.humans}" if test else NONE


def _rate(rate: Rate) -> str:
    return f"{rate.n:,}/{rate.d:,} {_share(rate):>6}" if rate.d else NONE


def _share(rate: Rate) -> str:
    return NONE if rate.value is None else f"{rate.value:.1%}{'*' * rate.few}"


def _interval(rate: Rate) -> str:
    return f"{rate.ci[0] * 100:.1f}–{rate.ci[1]:.1%}" if rate.ci else ""
