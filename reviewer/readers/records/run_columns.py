"""Which column of a run table holds which field, and what to say when one is missing."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.text import shell_word
from reviewer.readers.files.json_text import parse_json
from reviewer.readers.tables.cells import column_key
from reviewer.readers.tables.table import Row, Table

SYSTEM_FIELDS = ("system", "harness", "model")
CONTENT_FIELDS = ("diff", "output", "messages", "file")
RUN_FIELDS = (
    *("id", "task", "attempt", *SYSTEM_FIELDS, "status", "prompt", *CONTENT_FIELDS),
    *("cost_usd", "seconds", "reference", "images"),
)
REPOSITORY_FIELDS = ("repo", "base_commit")
# Only ever suggested: a guess acted on could show reviewers the wrong column.
OTHER_NAMES = {
    field: names.split()
    for field, names in {
        "task": "task_id instance_id task_name problem_id question_id case item id",
        "prompt": "question instruction problem query input",
        "system": "agent system_name model_name model_name_or_path model_id agent_name variant generator",
        "diff": "patch model_patch git_patch change",
        "output": "response completion prediction generation filtered_resps answer result text",
        "messages": "transcript conversation history traj trajectory",
        "file": "path filename files",
    }.items()
}
# As in `output_path` or `output_tokens`: about the field, and not the field itself.
_ABOUT_A_FIELD = ("path", "file", "dir", "tokens", "len", "length", "count", "format", "type", "cost", "time")
_LONGEST_VERDICT = 10  # characters: a `result` such as "unresolved" is no content
_SHORTEST_ANSWER = 80  # characters, for a text under an unknown name to be suggested as one
_ABSENT = object()


def check_mapping(mapping: Mapping[str, str]) -> None:
    """Any name may be mapped, to lift a nested value for --show; a near miss of our own is a slip."""
    for name in mapping:
        if column_key(name).partition(".")[0] not in RUN_FIELDS and (hint := did_you_mean(name, RUN_FIELDS)):
            cure = f"{hint}Our field comes first, as in --map task=instance_id."
            raise ReviewerError(f'a run has no field "{name}"', cure, "--map")


class Columns:
    """Reads fields from rows, through --map. Mapping a field to nothing sets its column aside."""

    def __init__(self, mapping: Mapping[str, str], fields: Collection[str] = RUN_FIELDS) -> None:
        self._fields = fields
        self.mapping = {column_key(f) if column_key(f) in fields else f: s for f, s in mapping.items()}
        self.expected = (*fields, *(source.partition(".")[0] for source in mapping.values()))
        self._plan = lru_cache(maxsize=256)(self._make_plan)

    def split(self, row: Row) -> tuple[dict[str, Any], dict[str, Any]]:
        """The run's own fields, and all the others."""
        own, others, nested = self._plan(tuple(row))
        fields = {name: row[column] for name, column in own}
        extras = {name: row[column] for name, column in others if row[column] not in (None, "")}
        for name, column, steps in nested:
            if (value := value_at(row[column], steps, _ABSENT)) is not _ABSENT:
                (fields if name in self._fields else extras)[name] = value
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
        if taken.get("task") == by_key.get("prompt"):  # a prompt that names the task is still the prompt
            used.discard(taken.get("task", ""))
        for name in self._fields:
            if name in by_key and by_key[name] not in used and self.mapping.get(name) != "":
                taken.setdefault(name, by_key[name])
        own = [(name, column) for name, column in taken.items() if name in self._fields]
        others = [(_field_name(column), column) for column in columns if column not in taken.values()]
        return own, others + [pair for pair in taken.items() if pair not in own], nested


def _field_name(column: str) -> str:
    """As typed, except for those that --repo looks for."""
    return column_key(column) if column_key(column) in REPOSITORY_FIELDS else column.strip()


def value_at(value: Any, steps: list[str], absent: object = None) -> Any:
    """Follows the steps of a dotted path."""
    for step in steps:
        if isinstance(value, str) and value.startswith(("{", "[")):  # JSON in a cell
            value = parse_json(value)
        if isinstance(value, list) and step.removeprefix("-").isdecimal():
            value = value[int(step)] if -len(value) <= int(step) < len(value) else absent
        else:
            value = value.get(step, absent) if isinstance(value, dict) else absent
    return value


def unread_content(extras: Mapping[str, Any]) -> dict[str, int]:
    """For a row with no content: its other cells that look like content, as if under another name."""
    names = {name for field in CONTENT_FIELDS for name in OTHER_NAMES[field]}
    return {
        f'column "{column}"': 1
        for column, cell in extras.items()
        if cell and column_key(column) in names and len(str(cell)) > _LONGEST_VERDICT
    }


def missing_columns(
    table: Table, columns: Columns, given: Collection[str], mapped_elsewhere: Collection[str]
) -> ReviewerError | None:
    """`given` holds the fields that come from outside the table: SYSTEM=PATH, or --layout."""
    found = columns.found_in(table).union(given)
    for name, source in columns.mapping.items():
        if source and name not in found and name not in mapped_elsewhere:
            cure = f"{did_you_mean(source, _paths(table))}Check --map {name}={source}."
            return table.lacks(f'"{source}"', cure)
    wanted = {}
    # Equal prompts are one task, unless a column seems to name the task. An `id` is more often the row's.
    likely_task = table.column(*(name for name in OTHER_NAMES["task"] if name != "id"))
    if "task" not in found and (likely_task or found.isdisjoint(("prompt", "messages"))):
        wanted["the task"] = suggested_map(table, "task")
    if found.isdisjoint((*SYSTEM_FIELDS, "file")):
        wanted["the system"] = suggested_map(table, "system")
    lists_endings = "status" in found and len(found.difference(given)) == len(table.columns)
    if found.isdisjoint(CONTENT_FIELDS) and not lists_endings:
        shown = "what reviewers should see (diff, output, messages or file)"
        wanted[shown] = suggested_map(table, *CONTENT_FIELDS)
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


def _texts_in(value: object, path: str) -> Iterator[tuple[int, str]]:
    """The length and dotted path of each text, looking at the first member of each list."""
    if isinstance(value, str):
        yield len(value), path.removeprefix(".")
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            yield from _texts_in(inner, f"{path}.{step}")


def suggested_map(table: Table, *fields: str) -> str:
    """The --map that most likely gives one of these fields."""
    paths = {column_key(path.rpartition(".")[2]): path for path in reversed(_paths(table))}
    guesses = [(name, paths[key]) for name in fields for key in (name, *OTHER_NAMES[name]) if key in paths]
    guesses.sort(key=lambda guess: guess[1] not in table.columns)  # a column before a path inside one
    guesses += [
        (name, path)
        for name in fields
        for key, path in paths.items()
        if name in key and not key.endswith(_ABOUT_A_FIELD)
    ]
    if "task" in fields and not guesses:
        guesses += [("prompt", paths[key]) for key in OTHER_NAMES["prompt"] if key in paths]
    if "output" in fields and not guesses and table.sample:
        length, path = max(_texts_in(dict(table.sample[0]), ""), default=(0, ""))
        guesses += [("output", path)] if length >= _SHORTEST_ANSWER else []
    name, column = guesses[0] if guesses else ("output" if "output" in fields else fields[0], "COLUMN")
    return f"--map {shell_word(f'{name}={column}')}"
