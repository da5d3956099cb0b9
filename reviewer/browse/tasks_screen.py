"""A table of tasks by system, with the answers on the highlighted task beside it."""

import asyncio
import itertools
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import ClassVar, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from reviewer.browse.answers import AnswersPanel, run_lines
from reviewer.browse.runs_screen import RunsScreen
from reviewer.browse.task_rows import TaskRows
from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError
from reviewer.model.text import count
from reviewer.reading.lines import Line, shorten
from reviewer.results.dataset import Dataset
from reviewer.results.explanation.reviewed import ReviewedStudy
from reviewer.results.explanation.task_list import TaskList
from reviewer.review.people import login_name
from reviewer.store.database import PAGE
from reviewer.store.study import Study
from reviewer.tui import keys
from reviewer.tui.screens.base import BaseScreen, in_sentences
from reviewer.tui.screens.dialogs import Picker
from reviewer.tui.widgets.choice_list import ChoiceList
from reviewer.tui.widgets.inputs import Prompt

_Choice = TypeVar("_Choice")
_PANEL_BESIDE = 130
_WHEEL = 3
_QUICK_SEARCH, _PAUSE_BEFORE_PROMPT = 0.3, 0.03  # seconds
_LONGEST_PROMPT = 500
_MOVES = "choose", "next_row", "previous_row", "page_down", "page_up", "top", "bottom"
_KEYS = [*keys.BROWSING, *(keys.BY_ACTION[action] for action in _MOVES)]


class Options(NamedTuple):
    """From the command line."""

    key_path: Path | None = None
    system: str | None = None
    versus: str | None = None
    person: str | None = None  # who tags
    repositories: Mapping[str, str] = MappingProxyType({})


class TasksScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [*_KEYS]
    AUTO_FOCUS = ""

    def __init__(self, study: Study, options: Options = Options()) -> None:  # noqa: B008
        super().__init__()
        self._study, self._options = study, options
        self._rows = TaskRows()
        self._answers = AnswersPanel(self._answer_lines, lambda: f"{self.app.key_for('choose')} opens")
        self._body = Container(self._rows, self._answers, id="body")
        self._progress = ""  # of the worker that reads the study, or builds the search index
        self._task_prompt = -1, ""  # a task, and the start of what it asked
        self._is_closed = False

    def compose_body(self) -> ComposeResult:
        yield self._body

    def on_mount(self) -> None:
        self.run_worker(self._load())
        self.set_interval(0.2, lambda: self.redraw() if self._progress else None)

    def on_unmount(self) -> None:
        self._is_closed = True
        self._study.database.stop_waiting()

    async def _load(self) -> None:
        def read() -> TaskList:
            done, total = itertools.count(1), self._study.census.items or 1

            def counted(_: object) -> None:
                if (number := next(done)) % PAGE == 0:
                    self._report_progress("Reading the study", number, total)

            with Key.open(self._study, self._options.key_path) as key:
                reviewed = ReviewedStudy(Dataset(self._study, key), counted, compares=False)
            return TaskList(reviewed, self._options.system, self._options.versus)

        try:
            self._progress = "Reading the study…"
            self._rows.tasks = await self.in_thread(read)
        except ReviewerError as error:
            if self._is_first:
                raise
            self._rows.placeholder = [(f" {in_sentences(error)}", "bad")]
        finally:
            self._progress = ""
        self._show_rows()

    def _report_progress(self, what: str, done: int, total: int) -> None:
        """Called from the worker's thread, which it stops once nobody waits for it."""
        if self._is_closed:
            raise ReviewerError("the screen was closed")
        self._progress = f"{what}… {min(done / total, 1):.0%}"

    @property
    def _is_first(self) -> bool:
        """Whether the program began here, and not on the home screen."""
        return self.app.screen_stack[0] is self

    def _show_rows(self) -> None:
        self._rows.choices, self._rows.at = self._rows.tasks.rows if self._rows.tasks else (), 0
        self.redraw()

    # Drawing

    def hints(self) -> dict[str, str]:
        tasks = self._rows.tasks
        can_go_back = (tasks and tasks.query) or not self._is_first
        hints = dict.fromkeys(("choose", "filter", "filters", "sort", "measure", "export_rows"), "")
        return ({"cancel": "clear" if tasks and tasks.query else ""} if can_go_back else {}) | hints

    def redraw(self) -> None:
        super().redraw()
        tasks, title, place = self._rows.tasks, [(self._study.name, "strong")], Line()
        if tasks and tasks.versus:
            won, tied, lost = tasks.tally
            title.append((f" · {tasks.system} against {tasks.versus}", "muted"))
            place = [(f"  won {won:,} · tied {tied:,} · lost {lost:,}", "")]
        if self._progress:
            place = [(f"  {self._progress}", "warning")]
        query = (
            shorten([(f"  / {tasks.query}", "accent")], self.app.size.width // 3)
            if tasks and tasks.query
            else []
        )
        self.title_bar.show(title, place, after=query)
        self._body.set_class(self.app.size.width >= _PANEL_BESIDE, "-wide")
        self._rows.redraw()
        self._answers.redraw()

    def _answer_lines(self, width: int) -> list[Line]:
        tasks, lines = self._rows.tasks, list[Line]()
        if tasks is None or not self._rows.choices:
            self._answers.heading = []
            return lines
        task = self._rows.choices[self._rows.at]
        runs = tasks.runs_of(task)
        self._answers.heading = shorten([(tasks.table.tasks[task], "strong")], width - 4)
        if self._task_prompt[0] != task:
            self._task_prompt = task, ""
            self.run_worker(self.app.attempt(self._read_prompt, task), group="prompt", exclusive=True)
        # The line is there before its text is, so that nothing below it jumps.
        lines.append(shorten([(self._task_prompt[1], "muted")], width))
        for run in tasks.matching_first(task):
            if len(lines) <= self._answers.size.height:
                lines += [
                    *[Line()] * bool(lines and self._body.has_class("-wide")),
                    *run_lines(tasks.study, run, runs, width),
                ]
        return lines

    async def _read_prompt(self, task: int) -> None:
        await asyncio.sleep(_PAUSE_BEFORE_PROMPT)
        codes = [code for run in self._tasks.runs_of(task) for code, _ in run.items]
        prompt = await self.in_thread(partial(self._tasks.study.prompt_of, codes))
        self._task_prompt = task, " ".join(prompt[:_LONGEST_PROMPT].split())

    # Moving

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The list must not be changed while a worker is changing it."""
        is_ready = self._rows.tasks is not None and not self._progress
        return is_ready or all(action != binding.action for binding in _KEYS)

    def _move(self, rows: int) -> None:
        self._rows.at = max(min(self._rows.at + rows, len(self._rows.choices) - 1), 0)

    def action_next_row(self) -> None:
        self._move(1)

    def action_previous_row(self) -> None:
        self._move(-1)

    def action_page_down(self) -> None:
        self._move(self._rows.size.height - 1)

    def action_page_up(self) -> None:
        self._move(1 - self._rows.size.height)

    def action_top(self) -> None:
        self._rows.at = 0

    def action_bottom(self) -> None:
        self._move(len(self._rows.choices))

    def on_mouse_scroll_down(self) -> None:
        self._move(_WHEEL)
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self._move(-_WHEEL)
        self.redraw()

    async def on_choice_list_chosen(self, message: ChoiceList.Chosen) -> None:
        """A click highlights a row, and a second one opens it."""
        if message.index == self._rows.at:
            await self.app.run_action("choose", self)
        self._rows.at = message.index
        self.redraw()

    async def action_choose(self) -> None:
        if (tasks := self._rows.tasks) and self._rows.choices:
            author = self._options.person or login_name()
            await self.app.push_screen(RunsScreen(tasks, self._rows, author, self._options.repositories))

    async def action_cancel(self) -> None:
        if self._rows.tasks and self._rows.tasks.query and not self._progress:
            await self._filter("")
        elif not self._is_first:
            self.app.pop_screen()

    # Choosing the rows

    @property
    def _tasks(self) -> TaskList:
        assert self._rows.tasks
        return self._rows.tasks

    def action_filter(self) -> None:
        title = "Words, or terms such as  is:lost  tag:NAME  system:NAME  score:<0.5  FIELD:VALUE"
        self.ask(Prompt(title, self._tasks.query, on_enter=self._filter, verb="find"))

    async def action_filters(self) -> None:
        picker = Picker("Add a filter", self._tasks.suggestions, lambda term: [(term, "")])
        await picker.open(lambda term: self._filter(f"{self._tasks.query} {term}"))

    async def _filter(self, query: str) -> None:
        async def work() -> None:
            try:
                await self.in_thread(
                    partial(self._tasks.filter, query, partial(self._report_progress, "Indexing"))
                )
            finally:
                self._progress = ""
            self._show_rows()

        # A quick answer holds up the next key, which may well be meant for the new rows.
        self._progress = "Searching…"
        await asyncio.wait(
            [asyncio.ensure_future(self.run_worker(self.app.attempt(work)).wait())], timeout=_QUICK_SEARCH
        )

    def _change(self, change: Callable[[_Choice], None], choice: _Choice) -> None:
        change(choice)
        self._show_rows()

    async def action_sort(self) -> None:
        titles = [order.title for order in self._tasks.orders()]
        picker = Picker(
            "Sort", titles, lambda title: [(title, "")], titles.index(self._tasks.order.title), digits=True
        )
        await picker.open(partial(self._change, self._tasks.sort))

    async def action_measure(self) -> None:
        study = self._tasks.study
        names = list(dict.fromkeys([study.main_criterion, *study.valued_criteria]))
        at = names.index(self._tasks.criterion)
        picker = Picker("Show", names, lambda name: [(name or "Overall score", "")], at, digits=True)
        await picker.open(partial(self._change, self._tasks.measure_by))

    def action_export_rows(self) -> None:
        async def export(name: str) -> None:
            path = Path(name.strip()).expanduser()
            written = await self.in_thread(partial(self._tasks.export, path))
            self.say(f"Wrote {count(written, 'run')} to {path}.", "good")

        title = f"Write the runs of {count(len(self._tasks.rows), 'task')} to"
        self.ask(Prompt(title, f"{self._study.name}-tasks.csv", on_enter=export, verb="write"))
