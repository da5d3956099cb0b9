"""The home screen: pick a study, then a role and a name. Nothing leads back here from scoring or ruling."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import OptionList, Static

from reviewer.model.errors import ReviewerError
from reviewer.model.text import count
from reviewer.reading.lines import Line, fit, pad
from reviewer.review.adjudication import AdjudicationSession
from reviewer.review.scoring import ScoringSession
from reviewer.review.status import Status, status_of
from reviewer.store.database import reporting_waits
from reviewer.store.location import studies_in
from reviewer.store.study import Study
from reviewer.tui import keys
from reviewer.tui.screens.adjudication import AdjudicationScreen
from reviewer.tui.screens.base import BaseScreen
from reviewer.tui.screens.dialogs import Picker
from reviewer.tui.screens.overview import OverviewScreen, meter
from reviewer.tui.screens.scoring import ScoringScreen
from reviewer.tui.widgets.inputs import Prompt

_LONGEST_NAME = 28
_FIRST_STEPS = (
    ("reviewer demo", "Try a small fictional study."),
    ("reviewer new NAME FOLDER --reviewers ana,bo", "Make a study from a folder of runs."),
    ("reviewer score FILE", "Score a packet that you were sent."),
)


class _Role(NamedTuple):
    name: str
    about: str
    begin: Callable[[], object]


class HomeScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.CHOOSING]
    AUTO_FOCUS = ""

    def __init__(self, folder: Path, browse: Callable[[Study], BaseScreen] | None = None) -> None:
        super().__init__()
        self._folder, self._browse = folder, browse
        self._studies: dict[Path, Status | ReviewerError | None] = {}
        self._list = OptionList(id="studies", classes="panel")
        self._list.can_focus = False
        self._first_steps = Static(id="first-steps", classes="panel")

    def compose_body(self) -> ComposeResult:
        self._list.border_title = self._first_steps.border_title = "Studies"
        yield self._list
        yield self._first_steps

    def on_mount(self) -> None:
        self.action_refresh()

    def waiting(self, study: Path) -> None:
        """One busy study must not keep the others from the list."""
        raise ReviewerError("another program is holding this study", "Try again in a moment.")

    def action_refresh(self) -> None:
        self._studies = dict.fromkeys(studies_in(self._folder))
        self._list.set_options("" for _ in self._studies)
        self._list.highlighted = 0
        self._read_all(list(self._studies))
        self.redraw()

    @work(exclusive=True, group="studies")
    async def _read_all(self, paths: list[Path]) -> None:
        def read(path: Path) -> Status:
            with Study.open(path.absolute()) as study:
                return status_of(study)

        for path in paths:
            try:
                self._studies[path] = await self.in_thread(partial(read, path))
            except ReviewerError as error:
                self._studies[path] = error
            self.redraw()

    def hints(self) -> dict[str, str]:
        return dict.fromkeys(
            ["choose", "next_row", "previous_row", "refresh"] if self._studies else ["refresh"], ""
        )

    def redraw(self) -> None:
        super().redraw()
        folder = str(self._folder) if cell_len(str(self._folder)) < self.app.size.width // 2 else ""
        self.title_bar.show(
            [("reviewer", "strong"), (" · blinded review of AI-agent runs", "muted")], [(folder, "muted")]
        )
        self._list.display, self._first_steps.display = bool(self._studies), not self._studies
        room = min(max((cell_len(path.name) for path in self._studies), default=0), _LONGEST_NAME)
        for index, (path, found) in enumerate(self._studies.items()):
            line = [
                ("▸ " if index == self._list.highlighted else "  ", "key"),
                *fit([(path.name, "strong")], room),
            ]
            self._list.replace_option_prompt_at_index(
                index, self.app.text([*line, ("  ", ""), *_summary(found)])
            )
        lines: list[Line] = [
            [],
            [(f"There is no study in {self._folder} yet. Quit, and run one of these:", "")],
        ]
        for command, does in _FIRST_STEPS:
            lines += [[], [(f"  {command}", "key")], [(f"  {does}", "muted")]]
        self._first_steps.update(self.app.text(*lines))

    def action_next_row(self, step: int = 1) -> None:
        self._list.highlighted = (self._list.highlighted or 0) + step

    def action_previous_row(self) -> None:
        self.action_next_row(-1)

    def action_cancel(self) -> None:
        """There is nothing to go back to."""

    async def on_option_list_option_selected(self) -> None:
        await self.app.run_action("choose", self)

    async def action_choose(self) -> None:
        if not self._studies:
            return
        path = list(self._studies)[self._list.highlighted or 0]
        known = self._studies[path]

        def line(role: _Role) -> Line:
            return [*pad([(role.name, "")], _LONGEST_NAME), (f" {role.about}", "muted")]

        def roles() -> list[_Role]:
            with reporting_waits(self.waiting):
                return self._roles(path)

        at = _likely_role(known) if isinstance(known, Status) else 0
        await Picker(f"{path.name}: who are you?", roles, line, at).open(lambda role: role.begin())

    def _roles(self, path: Path) -> list[_Role]:
        study = Study.open(path.absolute())
        status = status_of(study)
        roles = [
            _Role(
                f"Score as {r.name}", f"{r.done:,} of {r.total:,} done", partial(self._score, study, r.name)
            )
            for r in status.reviewers
        ]
        for name in study.people("adjudicator"):
            roles.append(_Role(f"Adjudicate as {name}", "", partial(self._adjudicate, study, name)))
        ask_name = Prompt(
            "Your name, for the record", on_enter=partial(self._adjudicate, study), verb="adjudicate"
        )
        roles.append(_Role("Adjudicate under a new name", "", partial(self.ask, ask_name)))

        def organising(name: str, screen: Callable[[Study], BaseScreen]) -> _Role:
            return _Role(name, "for the organiser", lambda: self.app.push_screen(screen(study)))

        results = (
            [organising("Browse the results", self._browse)] if status.unblinded and self._browse else []
        )
        return [*results, *roles, organising("Overview", OverviewScreen)]

    # These two are awaited by the key's action, so that later keys reach the new screen and not this one.

    async def _score(self, study: Study, name: str) -> None:
        session = await self.in_thread(partial(ScoringSession, study, name))
        await self.app.push_screen(ScoringScreen(session))

    async def _adjudicate(self, study: Study, name: str) -> None:
        session = await self.in_thread(partial(AdjudicationSession, study, name))
        await self.app.push_screen(AdjudicationScreen(session))


def _likely_role(status: Status) -> int:
    """Its place among the roles: the results, or else whoever has work left, or else the overview."""
    has_work = [*(each.done < each.total for each in status.reviewers), status.open_disputes > 0]
    return 0 if status.unblinded else has_work.index(True) if any(has_work) else sys.maxsize


def _summary(found: Status | ReviewerError | None) -> Line:
    if not isinstance(found, Status):
        return [(f"✗ {found.cause}", "bad")] if found else []
    total = sum(reviewer.total for reviewer in found.reviewers)
    done = total - found.open_assignments
    return [
        *meter(done, total, 12),
        (f"  {done:,} of {total:,} scored", ""),
        (f" · {count(found.open_disputes, 'open dispute')}" * bool(found.open_disputes), "warning"),
        (" · unblinded" * found.unblinded, "muted"),
    ]
