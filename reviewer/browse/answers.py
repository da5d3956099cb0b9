"""What people answered and wrote on a task's runs, as lines."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from reviewer.model.numbers import decimal, percent
from reviewer.model.record import Final
from reviewer.model.rubric import UNSCORABLE, Criterion
from reviewer.reading.lines import Line, fit, paragraph, shorten, styled, wrap
from reviewer.results.comparison.evidence import ScoredPair
from reviewer.results.explanation.reviewed import Remark, ReviewedRun, ReviewedStudy
from reviewer.tui.widgets.lines_view import LinesView

_INDENT: Line = [("  ", "")]
_LONGEST_IN_BRIEF = 400  # characters of a note
_NO_ANSWER = {
    "unscorable": "Can't tell",
    "unreviewed": "Not reviewed",
    "not-asked": "Not asked",
    "pending": "Unfinished",
}


class AnswersPanel(LinesView):
    """As many of the lines as fit, and how to read the rest."""

    def __init__(self, lines: Callable[[int], list[Line]], hint: Callable[[], str]) -> None:
        super().__init__("answers", "panel")
        self._lines, self._hint = lines, hint
        self.heading: Line = []

    def draw(self, width: int, height: int) -> list[Line]:
        lines = self._lines(width)
        self.set_labels(self.heading, [(self._hint(), "muted")] if len(lines) > height else [])
        return lines


def simulation_label(study: ReviewedStudy) -> Line:
    return [(" · simulated reviewers: no real result", "warning")] if study.is_simulated else []


def score_style(share: float) -> str:
    return "bad" if share < 0.5 else "good" if share > 0.5 else ""


def run_name(run: ReviewedRun, among: Sequence[ReviewedRun]) -> str:
    """With its attempt, where its system has several."""
    own = [each.scored.id for each in among if each.scored.system == run.scored.system]
    return run.scored.system + f" #{own.index(run.scored.id) + 1}" * (len(own) > 1)


def side_by_side(columns: Sequence[Callable[[int], list[Line]]], width: int) -> list[Line]:
    each = (width - 2 * (len(columns) - 1)) // len(columns)
    rows = zip_longest(*(column(each) for column in columns), fillvalue=Line())
    return [[piece for line in row for piece in (*fit(line, each), ("  ", ""))][:-1] for row in rows]


def run_lines(
    study: ReviewedStudy, run: ReviewedRun, among: Sequence[ReviewedRun], width: int, full: bool = False
) -> list[Line]:
    """`among` is all the runs of its task. `full` adds each reviewer's own answers, and quoted lines."""
    scored = run.scored
    title: Line = [(run_name(run, among), "strong")]
    if run.score is not None:
        title.append((f"  {decimal(run.score)}", score_style(run.score)))
    states = {"empty": scored.empty, "unscored": scored.unscored, scored.status: scored.status != "ok"}
    is_open = any(final.basis == "disputed" for final in scored.finals.values())
    states["disputed" if is_open else "was disputed"] = run.is_disputed
    title += [("  ✗ critical", "bad")] * scored.critical
    title.append(
        ("".join(f"  {word}" for word, holds in states.items() if holds) + f"  {scored.item}", "muted")
    )
    lines = [shorten(title, width)]
    for criterion in (
        study.evidence.rubric.criteria if scored.ratings or not (scored.empty or scored.unscored) else ()
    ):
        final = scored.finals.get(criterion.id)
        if final and criterion.type != "text" and final.basis != "not-asked":
            said = [
                (name, _answer(criterion, own[criterion.id]))
                for name, own in scored.ratings
                if criterion.id in own
            ]
            lines += _question(
                criterion.id, _answer(criterion, final), final.basis == "ruling", said, width, full
            )
    for code, side in run.items:
        if pair := study.pairs.get(code):
            lines += _pair_lines(pair, side, among, width, full)
        for remark in study.remarks_on(code):
            if remark.side in ("", side):
                lines += _remark(remark, side, width, full)
    return lines


def _question(
    name: str, answer: str, is_ruled: bool, said: Sequence[tuple[str, str]], width: int, full: bool
) -> list[Line]:
    text = answer + " (ruled)" * is_ruled
    if said and (full or any(own != answer for _, own in said)):
        text += " · " + ", ".join(f"{reviewer}: {own}" for reviewer, own in said)
    return paragraph(text, width, lead=shorten([*_INDENT, (f"{name}  ", "muted")], width // 2))


def _answer(criterion: Criterion, final: Final) -> str:
    if final.answer is None or (criterion.options_from and final.answer != UNSCORABLE):
        if final.value is None:
            return _NO_ANSWER.get(final.basis, "Reviewers differ")
        return decimal(final.value)
    return criterion.describe(final.answer)


def _pair_lines(
    pair: ScoredPair, side: str, among: Sequence[ReviewedRun], width: int, full: bool
) -> Iterator[Line]:
    def outcome(value: float) -> str:
        value = value if side == "a" else 1 - value
        return {1.0: "won", 0.5: "tied", 0.0: "lost"}.get(value, f"split, {percent(value)}")

    rival = next(run for run in among if run.scored.id == (pair.b if side == "a" else pair.a).id)
    for name, votes in pair.votes.items():
        mean = outcome(sum(vote.value for vote in votes) / len(votes)) if votes else "Not reviewed"
        said = [
            (each.reviewer, outcome(each.value))
            for each in (*votes, *pair.alternative.get(name, ()))
            if each.reviewer
        ]
        is_ruled = name in pair.alternative and not any(vote.reviewer for vote in votes)
        yield from _question(
            name,
            f"{mean} against {run_name(rival, among)}",
            is_ruled,
            said if full or is_ruled else (),
            width,
            full,
        )


def _remark(remark: Remark, side: str, width: int, full: bool) -> list[Line]:
    if remark.kind == "missed":
        return paragraph(remark.quote, width, "muted", [*_INDENT, ("✗ ", "bad")])
    text = remark.text if full else " ".join(remark.text[:_LONGEST_IN_BRIEF].split())
    source = f"{remark.author}{remark.source('this', side)}: " + f"#{remark.about} " * (remark.kind == "tag")
    first, *rest = text.split("\n")
    paragraphs = [[*styled(source, style="note"), *styled(first)], *map(styled, rest)]
    lines = [[*_INDENT, ("┃ ", "note"), *row] for each in paragraphs for row in wrap(each, width - 4)]
    if full and remark.quote:
        lines += paragraph(remark.quote, width, "muted", [*_INDENT, ("    ", "")])
    return lines
