"""The organiser's overview: progress by reviewer, agreement, and open disputes. It names no system."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from reviewer.model.numbers import decimal, interval, percent
from reviewer.model.text import count
from reviewer.reading.lines import Line, fit, paragraph
from reviewer.review.adjudication import DisputeQueue
from reviewer.review.queue import open_disputes
from reviewer.review.status import Status, status_of
from reviewer.store.study import Study
from reviewer.tui import keys
from reviewer.tui.screens.adjudication import dispute_line
from reviewer.tui.screens.base import BaseScreen

if TYPE_CHECKING:
    from reviewer.review.agreement.figures import Agreement, CriterionAgreement

_DISPUTES_SHOWN = 10
_LONGEST_NAME = 20
_VERDICTS = {"reliable": "good", "tentative": "warning", "low": "bad", "undefined": "muted"}


def meter(done: int, total: int, width: int) -> Line:
    """Never full before the end, nor empty after the start."""
    filled = width if done >= total else min(max(width * done // total, done > 0), width - 1)
    return [("━" * filled, "good" if done >= total else "accent"), ("─" * (width - filled), "border")]


class OverviewScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [each for each in keys.CHOOSING if each.action != "choose"]

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._found: tuple[Status, DisputeQueue] | None = None
        self._agreement: Agreement | None = None
        self._text = Static()
        self._panel = VerticalScroll(self._text, id="overview", classes="panel")

    def compose_body(self) -> ComposeResult:
        yield self._panel

    def on_mount(self) -> None:
        self.action_refresh()

    def action_refresh(self) -> None:
        def count_up() -> None:
            self._found = (
                status_of(self._study),
                DisputeQueue(open_disputes(self._study)[:_DISPUTES_SHOWN], ()),
            )

        def measure() -> None:
            from reviewer.review.agreement.study import study_agreement

            self._agreement = study_agreement(self._study)

        self._agreement = None
        for work in (count_up, measure):
            self.start(self.in_thread, work)

    def on_unmount(self) -> None:
        self._study.database.stop_waiting()

    def hints(self) -> dict[str, str]:
        return dict.fromkeys(("cancel", "refresh", "next_row", "previous_row"), "")

    def redraw(self) -> None:
        super().redraw()
        if self._found is None:
            return
        (status, worst), width = self._found, self.app.size.width - 5
        state = ("unblinded", "warning") if status.unblinded else ("key sealed", "muted")
        self.title_bar.show([(self._study.name, "strong"), (" · overview", "muted")], [state])
        census = status.census
        sizes = [count(census.items, "item"), count(census.tasks, "task"), count(census.systems, "system")]
        self._panel.border_title = " · ".join(
            sizes + [count(census.empty_runs, "empty run")] * bool(census.empty_runs)
        )
        agreed = _agreement(self._agreement, width)
        self._text.update(
            self.app.text(*_progress(status, width), [], *agreed, [], *_disputes(status, worst))
        )

    def action_next_row(self) -> None:
        self._panel.scroll_down()

    def action_previous_row(self) -> None:
        self._panel.scroll_up()

    def action_cancel(self) -> None:
        self.app.pop_screen()


def _progress(status: Status, width: int) -> list[Line]:
    lines, names = [[("Progress", "strong")]], _aligned(each.name for each in status.reviewers)
    for name, each in zip(names, status.reviewers, strict=True):
        practice = f"  practice {each.practice_right} of {each.practice_asked} right" * bool(
            each.practice_asked
        )
        outside = f"  and {each.outside_share:,} outside their share" * bool(each.outside_share)
        bar = meter(each.done, each.total, min(width // 4, 30))
        lines.append([*name, *bar, (f"  {each.done:,} of {each.total:,}", ""), (outside + practice, "muted")])
    return lines + [
        [(f"  {name}, a model judge: {count(n, 'item')}", "muted")] for name, n in status.judges.items()
    ]


def _agreement(agreement: "Agreement | None", width: int) -> list[Line]:
    lines = [[("Agreement", "strong"), ("  Krippendorff's alpha, with its 95% interval", "muted")]]
    if agreement is None:
        return [*lines, [("  Working it out…", "muted")]]
    for name, each in zip(_aligned(agreement.criteria), agreement.criteria.values(), strict=True):
        lines.append(name + _figures(each))
    for warning in agreement.warnings:
        lines += paragraph(warning, width, "warning", [("  ! ", "warning")])
    return lines


def _disputes(status: Status, worst: DisputeQueue) -> list[Line]:
    lines = [
        [("Disputes", "strong"), (f"  {status.open_disputes:,} open · {status.ruled_items:,} ruled", "muted")]
    ]
    lines += [[("  ", ""), *dispute_line(worst, code)] for code in worst.codes]
    more = status.open_disputes - len(worst.codes)
    return lines + [[(f"  and {more:,} more: `reviewer queue` lists them all", "muted")]] * (more > 0)


def _aligned(names: Iterable[str]) -> list[Line]:
    listed = list(names)
    room = min(max(map(cell_len, listed), default=0), _LONGEST_NAME)
    return [[("  ", ""), *fit([(name, "")], room), ("  ", "")] for name in listed]


def _figures(found: "CriterionAgreement") -> Line:
    if found.alpha is None:
        return [(f"undefined: {found.undefined}", "muted")]
    return [
        (f"{decimal(found.alpha):>5}  ", "strong"),
        (f"{interval(found.alpha_ci):<16}", "muted"),
        (f"{found.verdict:<11}", _VERDICTS[found.verdict]),
        (f"{percent(found.percent_agreement)} alike on {count(found.items, found.unit)}", "muted"),
    ]
