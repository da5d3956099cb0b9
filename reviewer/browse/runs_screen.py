"""Two runs of a task side by side under their systems' names, with what people said of each."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from reviewer.browse.answers import AnswersPanel, run_lines, run_name, side_by_side, simulation_label
from reviewer.model.errors import ReviewerError
from reviewer.model.item import Item, Section, Side
from reviewer.model.record import LineNote, Tag
from reviewer.reading.lines import Line
from reviewer.reading.viewport import Annotation
from reviewer.results.explanation.reviewed import Remark, ReviewedRun
from reviewer.results.explanation.task_list import TaskList
from reviewer.tui import keys
from reviewer.tui.screens.base import BaseScreen
from reviewer.tui.screens.dialogs import Picker, TextDialog
from reviewer.tui.widgets.choice_list import ChoiceList
from reviewer.tui.widgets.evidence_view import EvidenceView


class RunsScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.BROWSING_A_TASK]
    AUTO_FOCUS = "ItemView"

    def __init__(
        self, tasks: TaskList, rows: ChoiceList[int], author: str, repositories: Mapping[str, str]
    ) -> None:
        """It shows the task that is highlighted in `rows`, and moves that highlight."""
        super().__init__()
        self._tasks, self._rows, self._author = tasks, rows, author
        self.item_view = EvidenceView(tasks.study.dataset.study.items.blob, repositories)
        self._answers = AnswersPanel(self._answer_lines, lambda: f"{self.app.key_for('read_all')} reads all")
        self._task_name = ""
        self._runs: list[ReviewedRun] = []  # all of the task's
        self._shown: list[ReviewedRun] = []

    def compose_body(self) -> ComposeResult:
        yield self.item_view
        yield self._answers

    def on_mount(self) -> None:
        self.action_next_task(0)

    def _show(self, task: int, shown: list[ReviewedRun]) -> None:
        async def load() -> None:
            item = await self.in_thread(partial(self._tasks.study.side_by_side, shown))
            self._task_name, self._runs, self._shown = (
                self._tasks.table.tasks[task],
                self._tasks.runs_of(task),
                shown,
            )
            view = self.item_view
            view.show(item, title=" " if len(shown) > 1 else run_name(shown[0], self._runs))
            view.side_names = [f"· {run_name(run, self._runs)}" for run in shown]
            view.side = int(len(shown) > 1 and shown[0].scored.empty)
            self._annotate()
            if words := self._tasks.words:
                view.searched = words[0]
                self.call_after_refresh(self.app.run_action, "next_match(0)", view)

        self.run_worker(self.app.attempt(load), exclusive=True)

    def _annotate(self) -> None:
        found, item = [], self.item_view.item
        for run, side in zip(self._shown, self._sides, strict=True):
            for remark in self._tasks.study.remarks_about(run):
                if note := _on_lines(remark, item, side):
                    found.append(Annotation(remark.author, note))
        self.item_view.annotations = list(dict.fromkeys(found))

    @property
    def _sides(self) -> list[Side]:
        return ["a", "b"] if len(self._shown) > 1 else [""] * len(self._shown)

    @property
    def _side(self) -> int:
        """That of the run at the cursor."""
        return self.item_view.side % max(len(self._shown), 1)

    # Drawing

    def hints(self) -> dict[str, str]:
        own = ["next_task", "read_all", "tag_run", *["other_run"] * (len(self._runs) > 2)]
        return dict.fromkeys(
            ["cancel", *self.item_view.hints()[:2], *own, *self.item_view.hints()[2:], "copy"], ""
        )

    def redraw(self) -> None:
        place = f"  {self._rows.at + 1:,} of {len(self._rows.choices):,}"
        self.title_bar.show(
            [(self._task_name, "strong"), *simulation_label(self._tasks.study)], [(place, "muted")]
        )
        wanted = len(self._answer_lines(self.app.size.width - 4))
        self._answers.styles.height = 2 + max(min(wanted, self.app.size.height // 4), 1)
        self._answers.display = not self.item_view.zoomed
        self._answers.redraw()
        self.item_view.redraw()
        super().redraw()

    def _answer_lines(self, width: int) -> list[Line]:
        columns = [partial(run_lines, self._tasks.study, run, self._runs) for run in self._shown]
        return side_by_side(columns, width) if columns else []

    def on_document_view_pointed(self) -> None:
        self.redraw()

    def on_document_view_tab_clicked(self) -> None:
        self.redraw()

    # Actions

    def action_next_task(self, step: int = 1) -> None:
        if not 0 <= self._rows.at + step < len(self._rows.choices):
            raise ReviewerError(f"this is the {'last' if step > 0 else 'first'} task in the list")
        self._rows.at += step
        task = self._rows.choices[self._rows.at]
        first, *rest = self._tasks.matching_first(task)
        rivals = sorted(rest, key=lambda run: run.scored.system == first.scored.system)
        self._show(task, [first, *rivals[:1]])

    def action_previous_task(self) -> None:
        self.action_next_task(-1)

    async def action_other_run(self) -> None:
        def replace_with(run: ReviewedRun) -> None:
            shown = [run if place == self._side else each for place, each in enumerate(self._shown)]
            self._show(self._rows.choices[self._rows.at], shown)

        def line(run: ReviewedRun) -> Line:
            return run_lines(self._tasks.study, run, self._runs, 80)[0]

        if not (others := [run for run in self._runs if all(run is not each for each in self._shown)]):
            raise ReviewerError("this task has no other run")
        title = f"In place of {run_name(self._shown[self._side], self._runs)}"
        await Picker(title, others, line, digits=True).open(replace_with)

    async def action_read_all(self) -> None:
        def lines(width: int) -> list[Line]:
            each = (run_lines(self._tasks.study, run, self._runs, width, full=True) for run in self._runs)
            return [line for own in each for line in (*own, [])][:-1]

        await self.app.push_screen(TextDialog("Every answer, note and ruling", lines))

    async def action_tag_run(self) -> None:
        """On the selected lines, if there are any."""
        if not (self._shown and self._shown[self._side].items):
            raise ReviewerError("this run is in no item, so it cannot be tagged")
        run, viewport = self._shown[self._side], self.item_view.viewport
        code, side = run.items[0]
        lines = viewport.selected_lines() if viewport.anchor else None
        place = (lines.section, lines.first, lines.last, lines.quote) if lines else ("", 0, 0, "")

        async def tag(name: str) -> None:
            await self.in_thread(
                partial(self._tasks.add_tag, self._author, run, code, Tag(name, side, *place))
            )
            self.item_view.drop_selection()
            self._annotate()
            self.say("Tagged. As the systems are known, it is counted apart from the blind tags.", "muted")

        names = list(dict.fromkeys([*self._tasks.tagged, *self._tasks.study.evidence.rubric.tags]))
        title = f"Tag {run_name(run, self._runs)}"
        await Picker(title, names, lambda name: [(name, "")], new=str).open(tag)

    def action_cancel(self) -> None:
        if self.item_view.searched in self._tasks.words[:1]:  # it came from the list, and is no step to undo
            self.item_view.searched = ""
        if not self.item_view.cancel():
            self.app.pop_screen()


def _on_lines(remark: Remark, item: Item, side: Side) -> LineNote | None:
    """Where it points in the item as shown, in which its run has that side."""
    text = " ".join(filter(None, [f"#{remark.about}" * (remark.kind == "tag"), remark.text]))
    for section in (each for each in item.sections if each.side in (side, "")):
        if remark.first and section.title == remark.section:
            return LineNote(section.title, section.side, remark.first, remark.last, remark.quote, text)
        if remark.step and not remark.first and (line := _heading_of(remark.step, section)):
            return LineNote(section.title, section.side, line, line, "", text)
    return None


def _heading_of(step: int, section: Section) -> int:
    """Its line, from 1, or 0 if the section has no such step."""
    headings = [mark.line + 1 for mark in section.landmarks if mark.kind != "result"]
    return headings[step - 1] if step <= len(headings) else 0
