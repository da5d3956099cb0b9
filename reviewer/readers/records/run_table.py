"""A run table: one row a run, in JSON Lines, a JSON array, CSV, TSV or xlsx."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.run import STATUSES, Run, Status
from reviewer.readers.files.encoding import with_line_feeds
from reviewer.readers.files.json_text import parse_json
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.records.attached import claim_with_neighbours, content_of
from reviewer.readers.records.merging import filled
from reviewer.readers.records.run_columns import CONTENT_FIELDS, SYSTEM_FIELDS, Columns, missing_columns
from reviewer.readers.tables.cells import as_name, as_quantity, as_text, column_key
from reviewer.readers.tables.table import Row, Table, find_table, require_table
from reviewer.readers.transcripts.harnesses.chat import read_messages

RUN_TABLE = "run-table"

_STATUSES: dict[str, Status] = {
    **{status: status for status in STATUSES},
    **dict.fromkeys(("", "success", "succeeded", "complete", "completed", "done", "finished"), "ok"),
    **dict.fromkeys(("fail", "failure"), "failed"),
    **dict.fromkeys(("timed_out", "time_out"), "timeout"),
    **dict.fromkeys(("errored", "crashed"), "error"),
    "refusal": "refused",
}
_UNITS = {
    "cost_usd": re.compile(r"^(US)?\$|(\$|USD)$|^USD"),
    "seconds": re.compile(r"(?<=[\d\s])s(ec(onds)?)?$"),
}
_PAIR = re.compile(r"\s*([\w-]+)\s*=\s*([^;=\n]+?)\s*(?:;|$)")


class RunTables:
    """`given` holds the fields that come from outside the table: SYSTEM=PATH, or --layout."""

    def __init__(self, mapping: Mapping[str, str], given: frozenset[str]) -> None:
        self.columns, self.given = Columns(mapping), given
        self.format = Format(RUN_TABLE, self._recognises, self._read, self._claim)
        self.mapped_format = replace(self.format, recognises=self._fits_mapping)

    def _fits_mapping(self, file: SourceFile) -> bool:
        table = find_table(file, self.columns.expected) if any(self.columns.mapping.values()) else None
        return table is not None and not missing_columns(table, self.columns, self.given)

    def _recognises(self, file: SourceFile) -> bool:
        """Generous, so that a table with one column misnamed is an error and is not passed over."""
        table = find_table(file, self.columns.expected)
        if table is None:
            return False
        found = self.columns.found_in(table)
        if table.sample and "task" not in found:
            # An unknown stream of events may have an `output` here and there; a table has one throughout.
            with_content = sum(
                not self.columns.split(row)[0].keys().isdisjoint(CONTENT_FIELDS) for row in table.sample
            )
            if with_content < len(table.sample):
                return False
        has_labels = "task" in self.given or not found.isdisjoint(("task", *SYSTEM_FIELDS))
        has_content = not found.isdisjoint(CONTENT_FIELDS)
        return (has_labels and has_content) or not missing_columns(table, self.columns, self.given)

    def _claim(self, file: SourceFile) -> None:
        # Faults are left for reading to report.
        with suppress(ReviewerError):
            for _, row in require_table(file, self.columns.expected).rows():
                with suppress(ReviewerError):
                    if not isinstance(row, ReviewerError):
                        _named_files(file, self.columns.split(row)[0].get("file"))

    def _read(self, file: SourceFile) -> Iterator[Run | ReviewerError]:
        table = require_table(file, self.columns.expected)
        if error := missing_columns(table, self.columns, self.given):
            raise error
        for number, row in table.rows():
            try:
                yield row if isinstance(row, ReviewerError) else self._run(file, table, row)
            except ReviewerError as error:
                yield error.at(table.place(number))

    def _run(self, file: SourceFile, table: Table, row: Row) -> Run:
        cells, extras = self.columns.split(row)
        get = cells.get
        run = Run(
            id=as_name(get("id")),
            task=as_name(get("task")),
            system=as_name(get("system")),
            attempt=as_name(get("attempt")),
            harness=as_name(get("harness")),
            model=as_name(get("model")),
            status=_status(get("status")),
            prompt=with_line_feeds(as_text(get("prompt", ""))),
            diff=with_line_feeds(as_text(get("diff", ""))),
            output=with_line_feeds(as_text(get("output", ""))),
            cost_usd=_amount(cells, "cost_usd", table),
            seconds=_amount(cells, "seconds", table),
            reference=_reference(get("reference"), extras, file),
            fields=extras,
        )
        stated = run.status
        if get("messages"):
            run = filled(run, read_messages(cells["messages"])._replace(id="", attempt=""))
        if "file" in cells and (files := _named_files(file, cells["file"])):
            run = filled(run, content_of(files, run.task))
        if run.status != stated and as_name(get("status")):
            run = run._replace(status=stated)
        if not run.task and "task" not in self.given:
            raise ReviewerError("it names no task", "Fill it in, or delete the row.")
        if not (run.system or run.harness or run.model or "system" in self.given):
            raise ReviewerError("it names no system", f"Fill it in, or give the table as NAME={file.path}.")
        return run


def _status(cell: object) -> Status:
    if cell is None:
        return "ok"
    word = column_key(as_name(cell))
    if word not in _STATUSES:
        raise ReviewerError(
            f'"{as_name(cell)[:60]}" is not a status',
            f"{did_you_mean(word, STATUSES)}A status says how the run ended: {', '.join(STATUSES)}. "
            "If the column means something else, set it aside with --map status=",
        )
    return _STATUSES[word]


def _amount(cells: Row, name: str, table: Table) -> float | None:
    cell = cells.get(name)
    if cell is None or (type(cell) is float and cell >= 0):
        return cell
    if isinstance(cell, str):
        cell = _UNITS[name].sub("", cell.strip())
    try:
        amount = as_quantity(cell, table.decimal_mark)
    except ReviewerError as error:
        raise error.at(name) from None
    if amount is not None and amount < 0:
        raise ReviewerError(f"{amount:g} is below zero", "Leave it empty where it is not known.", name)
    return amount


def _reference(cell: Any, extras: dict[str, Any], file: SourceFile) -> dict[str, Any]:
    """From an object, `valid=yes; merge=no`, or columns such as `reference.valid`, which leave `extras`."""
    spread = [name for name in extras if name[:10].lower() == "reference."]
    answers = {name.partition(".")[2]: extras.pop(name) for name in spread}
    if isinstance(cell, str) and cell.lstrip().startswith('{"'):
        cell = parse_json(cell)
    elif isinstance(cell, str) and len(cell) < 1000 and not _PAIR.sub("", cell).strip():
        cell = dict(_PAIR.findall(cell))
    if isinstance(cell, dict):
        return answers | {name: answer for name, answer in cell.items() if answer not in (None, "")}
    if cell is not None:
        file.notice("a reference that is not {criterion: answer} was kept as an ordinary field")
        extras["reference"] = cell
    return answers


def _named_files(table: SourceFile, cell: Any) -> list[SourceFile]:
    if cell is None:
        return []
    folder = table.path.parent
    if isinstance(cell, str) and cell.lstrip().startswith('["'):
        cell = parse_json(cell)
    names = [as_text(name).strip() for name in (cell if isinstance(cell, list) else [cell])]
    if len(names) == 1 and not os.path.lexists(folder / names[0]):
        names = [name.strip().replace("\\", "/") for name in re.split(r"[;|\n]", names[0])]
    files: list[SourceFile] = []
    for name in filter(None, names):
        found = claim_with_neighbours(table, folder / name, folder)
        if not found:
            raise _unreachable(name, folder)
        files += found
    return files


def _unreachable(name: str, folder: Path) -> ReviewerError:
    if "\0" not in name and not Path(os.path.realpath(folder / name)).is_relative_to(folder.resolve()):
        cure = "Copy the file into that folder, or move the table up to a folder that holds both."
        return ReviewerError(f'"{name[:200]}" lies outside the table\'s folder', cure)
    return ReviewerError(
        f'there is no file "{name[:200]}"', f"Paths start from the table's folder, {folder}."
    )
