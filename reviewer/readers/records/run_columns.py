"""Which column of a run table holds which field, and what to say when one is missing."""

import shlex
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.readers.files.json_text import parse_json
from reviewer.readers.tables.cells import column_key
from reviewer.readers.tables.table import Row, Table

SYSTEM_FIELDS = ("system", "harness", "model")
CONTENT_FIELDS = ("diff", "output", "messages", "file")
RUN_FIELDS = (
    *("id", "task", "attempt", *SYSTEM_FIELDS, "status", "prompt", *CONTENT_FIELDS),
    *("cost_usd", "seconds", "reference"),
)
# Only ever suggested: a guess acted on could show reviewers the wrong column.
OTHER_NAMES = {
    "task": (
        "task_id",
        "instance_id",
        "task_name",
        "problem",
        "problem_id",
        "question_id",
        "case",
        "item",
        "id",
    ),
    "system": (
        "agent",
        "system_name",
        "model_name",
        "model_name_or_path",
        "model_id",
        "agent_name",
        "variant",
    ),
    "diff": ("patch", "model_patch", "git_patch", "change"),
    "output": ("answer", "response", "completion", "result", "text", "prediction", "generation"),
    "messages": ("transcript", "conversation", "history"),
    "file": ("path", "filename", "files"),
}
_ABSENT = object()


def check_mapping(mapping: Mapping[str, str]) -> None:
    """Any name may be mapped, to lift a nested value for --show; a near miss of our own is a slip."""
    for name in mapping:
        if column_key(name) not in RUN_FIELDS and (hint := did_you_mean(name, RUN_FIELDS)):
            cure = f"{hint}Our field comes first, as in --map task=instance_id."
            raise ReviewerError(f'a run has no field "{name}"', cure, "--map")


class Columns:
    """Reads fields from rows, through --map. Mapping a field to nothing sets its column aside."""

    def __init__(self, mapping: Mapping[str, str]) -> None:
        self.mapping = {column_key(f) if column_key(f) in RUN_FIELDS else f: s for f, s in mapping.items()}
        self.expected = (*RUN_FIELDS, *(source.partition(".")[0] for source in mapping.values()))
        self._plan = lru_cache(maxsize=256)(self._make_plan)

    def split(self, row: Row) -> tuple[dict[str, Any], dict[str, Any]]:
        """The run's own fields, and all the others."""
        own, others, nested = self._plan(tuple(row))
        fields = {name: row[column] for name, column in own}
        extras = {name: row[column] for name, column in others if row[column] not in (None, "")}
        for name, column, steps in nested:
            if (value := _descend(row[column], steps)) is not _ABSENT:
                (fields if name in RUN_FIELDS else extras)[name] = value
        return fields, extras

    def found_in(self, table: Table) -> set[str]:
        """The fields, mapped ones too, that the table has a column for."""
        if table.sample:
            splits = [self.split(row) for row in table.sample]
            return {name for own, extras in splits for name in (*own, *extras.keys() & self.mapping)}
        own, others, nested = self._plan(tuple(table.columns))
        lifted = {name for name, _ in others if name in self.mapping}
        return {name for name, _ in own} | {name for name, _, _ in nested} | lifted

    def _make_plan(
        self, columns: tuple[str, ...]
    ) -> tuple[list[tuple[str, str]], list[tuple[str, str]], list[tuple[str, str, list[str]]]]:
        by_key = {column_key(column): column for column in reversed(columns)}
        taken: dict[str, str] = {}
        nested = []
        for name, source in self.mapping.items():
            first, *steps = source.split(".")
            if source and column_key(source) in by_key:
                taken[name] = source if source in columns else by_key[column_key(source)]
            elif steps and column_key(first) in by_key:
                nested.append((name, by_key[column_key(first)], steps))
        used = {*taken.values(), *(column for _, column, _ in nested)}
        for name in RUN_FIELDS:
            if name in by_key and by_key[name] not in used and self.mapping.get(name) != "":
                taken.setdefault(name, by_key[name])
        own = [(name, column) for name, column in taken.items() if name in RUN_FIELDS]
        others = [(column.strip(), column) for column in columns if column not in taken.values()]
        return own, others + [pair for pair in taken.items() if pair not in own], nested


def _descend(value: Any, steps: list[str]) -> Any:
    for step in steps:
        if isinstance(value, str) and value.startswith(("{", "[")):  # JSON in a cell
            value = parse_json(value)
        if isinstance(value, list) and step.removeprefix("-").isdecimal():
            value = value[int(step)] if -len(value) <= int(step) < len(value) else _ABSENT
        else:
            value = value.get(step, _ABSENT) if isinstance(value, dict) else _ABSENT
    return value


def missing_columns(table: Table, columns: Columns, given: frozenset[str]) -> ReviewerError | None:
    """`given` holds the fields that come from outside the table: SYSTEM=PATH, or --layout."""
    found = columns.found_in(table) | given
    for name, source in columns.mapping.items():
        if source and name not in found:
            cure = f"{did_you_mean(source, _paths(table))}Check --map {name}={source}."
            return table.lacks(f'"{source}"', cure)
    wanted = {}
    if "task" not in found:
        wanted["the task"] = _suggestion(table, "task")
    if found.isdisjoint((*SYSTEM_FIELDS, "file")):
        wanted["the system"] = _suggestion(table, "system")
    lists_endings = "status" in found and len(found - given) == len(table.columns)
    if found.isdisjoint(CONTENT_FIELDS) and not lists_endings:
        wanted["what reviewers should see (diff, output, messages or file)"] = _suggestion(
            table, *CONTENT_FIELDS
        )
    if not wanted:
        return None
    naming = f", or name the system as in NAME={table.source}" if "the system" in wanted else ""
    return table.lacks(" or ".join(wanted), f"Add {' '.join(wanted.values())}{naming}.")


def _paths(table: Table) -> list[str]:
    inner = (
        f"{column}.{key}"
        for row in table.sample[:1]
        for column, cell in row.items()
        if isinstance(cell, dict)
        for key in cell
    )
    return [*table.columns, *inner]


def _suggestion(table: Table, *fields: str) -> str:
    paths = {column_key(path.rpartition(".")[2]): path for path in reversed(_paths(table))}
    guesses = [(name, paths[key]) for name in fields for key in (name, *OTHER_NAMES[name]) if key in paths]
    guesses += [(name, path) for name in fields for key, path in paths.items() if name in key]
    name, column = guesses[0] if guesses else ("output" if "output" in fields else fields[0], "COLUMN")
    return f"--map {shlex.quote(f'{name}={column}')}"
