"""The organiser's overview: progress by reviewer, agreement, and open disputes. It names no system."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from reviewer.model.numbers import decimal, interval, percent
from reviewer.model.text import count
from reviewer.review.queue import open_disputes
from reviewer.review.status import status_of
from reviewer.store.study import Study
from reviewer.tui.bindings import CHOOSING_KEYS
from reviewer.tui.lines import Line, cells, fit, harmless, paragraph, shorten, spread
from reviewer.tui.pages.page import Chore, Page
from reviewer.tui.parts.docket import Docket
from reviewer.tui.parts.frame import extent_of, frame, inset
from reviewer.tui.parts.meter import meter
from reviewer.tui.settings import Settings

if TYPE_CHECKING:
    from reviewer.review.agreement.figures import Agreement, CriterionAgreement

_DISPUTES_SHOWN = 10
_LONGEST_NAME = 20
_VERDICTS = {"reliable": "good", "tentative": "warning", "low": "bad", "undefined": "muted"}


class OverviewPage(Page):
    groups = CHOOSING_KEYS

    def __init__(self, study: Study, settings: Settings, back: Page) -> None:
        super().__init__(settings)
        self._study, self._back, self._start = study, back, 0
        self.do_refresh()

    def do_refresh(self) -> None:
        self._status = status_of(self._study)
        self._worst = Docket(open_disputes(self._study)[:_DISPUTES_SHOWN], ())
        self._agreement: Agreement | None = None
        self._measuring = False

    def chore(self) -> Chore | None:
        return None if self._measuring else Chore(0, self._measure)

    def _measure(self) -> None:
        self._measuring = True
        from reviewer.review.agreement.study import study_agreement

        self._agreement = study_agreement(self._study)

    def header(self, width: int) -> Line:
        state = ("unblinded ", "warning") if self._status.unblinded else ("key sealed ", "muted")
        return spread([(f" {self._study.name}", "strong"), (" · overview", "muted")], [state], width)

    def hints(self) -> list[str]:
        return ["cancel", "refresh", "next_row", "previous_row"]

    def body(self, width: int, height: int) -> list[Line]:
        room, rows, census = width - 4, height - 2, self._status.census
        lines = [*self._progress(room), [], *self._agreed(room), [], *self._disputes()]
        self._start = start = max(min(self._start, len(lines) - rows), 0)
        sizes = [count(census.items, "item"), count(census.tasks, "task"), count(census.systems, "system")]
        sizes += [count(census.empty_runs, "empty run")] * bool(census.empty_runs)
        body = inset([shorten(line, room) for line in lines[start:]])
        return frame(
            body, width, height, [(" · ".join(sizes), "")], extent=extent_of(start, rows, len(lines))
        )

    def _progress(self, width: int) -> list[Line]:
        reviewers, lines = self._status.reviewers, [[("Progress", "strong")]]
        room = _room(reviewer.name for reviewer in reviewers)
        for each in reviewers:
            name, done, total, asked = each.name, each.done, each.total, each.practice_asked
            practice = f"  practice {each.practice_right} of {asked} right" if asked else ""
            bar = meter(done, total, min(width // 4, 30))
            lines.append([*_named(name, room), *bar, (f"  {done:,} of {total:,}", ""), (practice, "muted")])
        judges = self._status.judges.items()
        return lines + [
            [(f"  {name}, a model judge: {count(items, 'item')}", "muted")] for name, items in judges
        ]

    def _agreed(self, width: int) -> list[Line]:
        lines = [[("Agreement", "strong"), ("  Krippendorff's alpha, with its 95% interval", "muted")]]
        if self._agreement is None:
            return [*lines, [("  Working it out…", "muted")]]
        room = _room(self._agreement.criteria)
        lines += [_named(name, room) + _figures(each) for name, each in self._agreement.criteria.items()]
        for warning in self._agreement.warnings:
            lines += paragraph(warning, width, "warning", [("  ! ", "warning")])
        return lines

    def _disputes(self) -> list[Line]:
        status, shown = self._status, len(self._worst.codes)
        lines = [
            [
                ("Disputes", "strong"),
                (f"  {status.open_disputes:,} open · {status.ruled_items:,} ruled", "muted"),
            ]
        ]
        lines += [self._worst.line(index) for index in range(shown)]
        more = status.open_disputes - shown
        return lines + [[(f"  and {more:,} more: `reviewer queue` lists them all", "muted")]] * (more > 0)

    def do_next_row(self) -> None:
        self._start += 1

    def do_previous_row(self) -> None:
        self._start -= 1

    def do_cancel(self) -> None:
        self.successor = self._back


def _room(names: Iterable[str]) -> int:
    return min(max((cells(harmless(name)) for name in names), default=0), _LONGEST_NAME)


def _named(name: str, room: int) -> Line:
    return [("  ", ""), *fit([(name, "")], room), ("  ", "")]


def _figures(found: "CriterionAgreement") -> Line:
    if found.alpha is None:
        return [(f"undefined: {found.undefined}", "muted")]
    return [
        (f"{decimal(found.alpha):>5}  ", "strong"),
        (f"{interval(found.alpha_ci):<16}", "muted"),
        (f"{found.verdict:<11}", _VERDICTS[found.verdict]),
        (f"{percent(found.percent_agreement)} alike on {count(found.items, 'item')}", "muted"),
    ]
