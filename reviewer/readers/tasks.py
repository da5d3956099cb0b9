"""A table of tasks: what each run was asked to do."""

from pathlib import Path

from reviewer.model.errors import ReviewerError
from reviewer.model.run import Task
from reviewer.readers.files.disk import open_source
from reviewer.readers.files.encoding import with_line_feeds
from reviewer.readers.format import SourceFile
from reviewer.readers.tables.cells import as_name, as_text, column_key
from reviewer.readers.tables.table import Row, Table, require_table

_NAMES = ("task", "instance_id", "task_id", "id")
_PROMPTS = ("prompt", "problem_statement")
_EXTRAS = ("rules", "success", "guidance")
TASK_COLUMNS = (*_NAMES, *_PROMPTS, *_EXTRAS)


def read_tasks(path: Path) -> dict[str, Task]:
    tasks: dict[str, Task] = {}
    add_tasks(open_source(path), tasks)
    if not tasks:
        raise ReviewerError("it holds no prompts", "Fill in a row for each task.", str(path))
    return tasks


def has_tasks(table: Table) -> bool:
    return bool(table.column(*_NAMES) and table.column(*_PROMPTS))


def add_tasks(file: SourceFile, tasks: dict[str, Task]) -> None:
    table = require_table(file, TASK_COLUMNS)
    for what, names in (("the task", _NAMES), ("the prompt", _PROMPTS)):
        if not table.column(*names):
            raise table.lacks(what, f'Call that column "{names[0]}" or "{names[1]}".')
    named_by = column_key(table.column(*_NAMES) or "")
    for number, row in table.rows():
        if isinstance(row, ReviewerError):
            raise row
        cells = {column_key(column): cell for column, cell in row.items()}
        name = as_name(cells.get(named_by))
        if not name:
            raise ReviewerError("it names no task", "Fill it in, or delete the row.", table.place(number))
        task = Task(_text(cells, *_PROMPTS), *(_text(cells, extra) for extra in _EXTRAS))
        if task != Task() and tasks.setdefault(name, task) != task:
            cause = f'the task "{name}" was given before, in other words'
            raise ReviewerError(cause, "Keep one row for each task.", table.place(number))


def _text(cells: Row, *keys: str) -> str:
    cell = next((cells[key] for key in keys if cells.get(key) not in (None, "", [])), None)
    if isinstance(cell, list) and all(isinstance(line, str) for line in cell):
        cell = "\n".join(f"- {line}" for line in cell)
    return with_line_feeds(as_text(cell)).strip()
