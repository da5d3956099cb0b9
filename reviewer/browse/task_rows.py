"""The table of tasks: a row a task, a column a system, then marks and tags."""

import math

from reviewer.browse.answers import score_style, simulation_label
from reviewer.model.numbers import NONE, decimal
from reviewer.model.text import count
from reviewer.reading.lines import Line, fit, shorten, width_of
from reviewer.results.explanation.task_list import TaskList
from reviewer.tui.widgets.choice_list import ChoiceList

_WIDEST_TASK, _SHORTEST_NAME, _ROOM_FOR_TAGS = 36, 8, 14
_LEGEND = [("   ✗ critical  ≠ disputed", "faint")]
_MARGIN = 3  # for the cursor


class TaskRows(ChoiceList[int]):
    """Under a row of headings. Systems that do not fit are left off, the last first."""

    def __init__(self) -> None:
        super().__init__(self._row, "tasks", "panel")
        self.tasks: TaskList | None = None
        self.placeholder: Line = []  # shown until there are tasks
        self._task_width = 0
        self._columns: dict[str, int] = {}

    def draw(self, width: int, height: int) -> list[Line]:
        if (tasks := self.tasks) is None:
            return [self.placeholder]
        self._task_width = min(max(tasks.longest_name, 4), _WIDEST_TASK, width // 3)
        room, self._columns = width - _MARGIN - self._task_width - _ROOM_FOR_TAGS, {}
        for name in tasks.systems:
            size = min(max(width_of([(name, "")]), 5), max(_SHORTEST_NAME, room // len(tasks.systems) - 2))
            if sum(self._columns.values()) + size + 2 * len(self._columns) <= room or len(self._columns) < 2:
                self._columns[name] = size
        titles = [piece for name, size in self._columns.items() for piece in _right([(name, "muted")], size)]
        header = [
            (" " * _MARGIN, ""),
            *fit([("Task", "muted")], self._task_width),
            *titles,
            ("     Tags", "muted"),
        ]
        header += _LEGEND if width_of(header + _LEGEND) <= width else []
        hidden = len(tasks.systems) - len(self._columns)
        place = f"{self.at + 1:,} of {len(tasks.rows):,}" if tasks.rows else "none"
        remarks = [place, tasks.order.title, *[f"{count(hidden, 'more system')}"] * bool(hidden)]
        title = [(tasks.criterion or "Overall score", "strong"), *simulation_label(tasks.study)]
        self.set_labels(title, [(" · ".join(remarks), "muted")])
        if not tasks.rows:
            return [
                header,
                [(f"   No task matches. {self.app.key_for('cancel')} clears the filter.", "muted")],
            ]
        return [header, *super().draw(width, height - 1)]

    def _row(self, task: int) -> Line:
        tasks = self.tasks
        assert tasks
        line = fit([(tasks.table.tasks[task], "")], self._task_width)
        for name, size in self._columns.items():
            score = float(tasks.scores[tasks.table.row[name], task])
            cell = (
                (decimal(score), score_style(tasks.scaled(score)))
                if math.isfinite(score)
                else (NONE, "muted")
            )
            line += _right([cell], size)
        runs = tasks.matching_runs(task)
        line += [("  ", ""), ("✗" if any(run.scored.critical for run in runs) else " ", "bad")]
        line += [("≠ " if any(run.is_disputed for run in runs) else "  ", "warning")]
        return [*line, (", ".join(dict.fromkeys(tag for run in runs for tag in tasks.tags_of(run))), "muted")]


def _right(line: Line, width: int) -> Line:
    line = shorten(line, width)
    return [(" " * (2 + width - width_of(line)), ""), *line]
