"""The home screen: pick a study, then a role and a name. It leads on to other pages, and none leads back
from scoring or adjudicating."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from reviewer.model.errors import ReviewerError
from reviewer.model.text import count
from reviewer.review.adjudication import AdjudicationSession
from reviewer.review.scoring import ScoringSession
from reviewer.review.status import Status, status_of
from reviewer.store.location import studies_in
from reviewer.store.study import Study
from reviewer.tui.bindings import CHOOSING_KEYS
from reviewer.tui.lines import Line, cells, fit, harmless, pad, paragraph, spread, tinted
from reviewer.tui.pages.adjudication import AdjudicationPage
from reviewer.tui.pages.overview import OverviewPage
from reviewer.tui.pages.page import Chore, Page
from reviewer.tui.pages.scoring import ScoringPage
from reviewer.tui.parts.dialogs import Choices, Picker, Prompt
from reviewer.tui.parts.frame import extent_of, frame, inset, window
from reviewer.tui.parts.meter import meter
from reviewer.tui.settings import Settings

_LONGEST_NAME = 28
_FIRST_STEPS = (
    ("reviewer demo", "Try a small fictional study."),
    ("reviewer new NAME FOLDER --reviewers ana,bo", "Make a study from a folder of runs."),
    ("reviewer score FILE", "Score a packet that you were sent."),
)


class HomePage(Page):
    groups = CHOOSING_KEYS

    def __init__(self, folder: Path, settings: Settings) -> None:
        super().__init__(settings)
        self._folder = folder
        self.do_refresh()

    def do_refresh(self) -> None:
        self._studies, self._at = studies_in(self._folder), 0
        self._known: dict[Path, Status | ReviewerError] = {}

    def chore(self) -> Chore | None:
        unread = next((path for path in self._studies if path not in self._known), None)
        return Chore(0, partial(self._read, unread)) if unread else None

    def _read(self, path: Path) -> None:
        try:
            with Study.open(path.absolute()) as study:
                self._known[path] = status_of(study)
        except ReviewerError as error:
            self._known[path] = error

    def header(self, width: int) -> Line:
        left = [(" reviewer", "strong"), (" · blinded review of AI-agent runs", "muted")]
        return spread(
            left, [(f"{self._folder} ", "muted")] if cells(str(self._folder)) < width // 2 else [], width
        )

    def hints(self) -> list[str]:
        return ["choose", "next_row", "previous_row", "refresh"] if self._studies else ["refresh"]

    def body(self, width: int, height: int) -> list[Line]:
        if not self._studies:
            lines = [
                [],
                *paragraph(
                    f"There is no study in {self._folder} yet. Quit, and run one of these:", width - 4
                ),
            ]
            for command, does in _FIRST_STEPS:
                lines += [[], [(f"  {command}", "key")], [(f"  {does}", "muted")]]
            return frame(inset(lines), width, height, [("Studies", "strong")])
        rows, size = height - 2, len(self._studies)
        start = window(size, rows, self._at, self._at)
        body = [self._row(index, width - 2) for index in range(start, min(start + rows, size))]
        return frame(body, width, height, [("Studies", "strong")], extent=extent_of(start, rows, size))

    def _row(self, index: int, width: int) -> Line:
        path, here = self._studies[index], index == self._at
        room = min(max(cells(harmless(study.name)) for study in self._studies), _LONGEST_NAME)
        line = [(" ▸ " if here else "   ", "key"), *fit([(path.name, "strong")], room), ("  ", "")]
        match self._known.get(path):
            case Status() as status:
                total = sum(reviewer.total for reviewer in status.reviewers)
                done = total - status.open_assignments
                line += [*meter(done, total, 12), (f"  {done:,} of {total:,} scored", "")]
                line += [(f" · {count(status.open_disputes, 'open dispute')}", "warning")] * bool(
                    status.open_disputes
                )
                line += [(" · unblinded", "muted")] * status.unblinded
            case ReviewerError() as error:
                line.append((f"✗ {error.cause}", "bad"))
        return tinted(fit(line, width), f"@study:{index}" + " selected" * here)

    def do_next_row(self) -> None:
        self._at = min(self._at + 1, max(len(self._studies) - 1, 0))

    def do_previous_row(self) -> None:
        self._at = max(self._at - 1, 0)

    def do_study(self, index: int) -> None:
        self._at = index
        self.do_choose()

    def do_choose(self) -> None:
        if not self._studies:
            return
        study = Study.open(self._studies[self._at].absolute())
        reviewers = status_of(study).reviewers
        roles: list[tuple[str, str, Callable[[], None]]] = [
            (
                f"Score as {each.name}",
                f"{each.done:,} of {each.total:,} done",
                partial(self._score, study, each.name),
            )
            for each in reviewers
        ]
        roles += [
            (f"Adjudicate as {n}", "", partial(self._adjudicate, study, n))
            for n in study.people("adjudicator")
        ]
        roles.append(("Adjudicate under a new name", "", partial(self._ask_name, study)))
        roles.append(("Overview", "for the organiser", partial(self._overview, study)))
        lines = [[*pad([(role, "")], _LONGEST_NAME), (" " + about, "muted")] for role, about, _ in roles]
        at = next((index for index, each in enumerate(reviewers) if each.done < each.total), len(reviewers))
        self.dialog = Picker(
            f"{study.name}: who are you?", Choices.of(lines), lambda index: roles[index][2](), at
        )

    def _score(self, study: Study, name: str) -> None:
        self.successor = ScoringPage(ScoringSession(study, name), self.settings)

    def _adjudicate(self, study: Study, name: str) -> None:
        self.successor = AdjudicationPage(AdjudicationSession(study, name), self.settings)

    def _ask_name(self, study: Study) -> None:
        self.dialog = prompt = Prompt("Your name, for the record", "", lambda _: None)
        prompt.on_enter(lambda: self._adjudicate(study, prompt.field.text), lambda: "adjudicate")

    def _overview(self, study: Study) -> None:
        self.successor = OverviewPage(study, self.settings, back=self)
