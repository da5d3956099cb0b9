"""The first pass over the sources: what each file is, and which belong to another's run."""

import os
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from reviewer.model.errors import ReviewerError
from reviewer.model.text import shell_word
from reviewer.readers.discovery.layout import Layout
from reviewer.readers.discovery.source_names import Source
from reviewer.readers.discovery.walking import FolderEntry, walk
from reviewer.readers.files.disk import DiskFile, Folder
from reviewer.readers.files.names import suffix_of
from reviewer.readers.findings import Findings
from reviewer.readers.format import Format
from reviewer.readers.formats import formats
from reviewer.readers.records.plain import DIFF, TEXT
from reviewer.readers.records.run_columns import CONTENT_FIELDS, SYSTEM_FIELDS
from reviewer.readers.records.run_table import RUN_TABLE, RunTables, TableOptions
from reviewer.readers.tables.table import TABLE_SUFFIXES, Table, find_table, first_fault
from reviewer.readers.tasks import TASK_COLUMNS, add_tasks, has_tasks
from reviewer.readers.transcripts.messages import is_message

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".traj", ".pred")
_ROWS_DEPTH = 4
_SEE_FORMATS = "The formats that can be read are listed in docs/sources.md."


@dataclass(frozen=True, slots=True)
class RunFile:
    """A file that holds runs."""

    source: Source
    folder: Folder
    path: Path
    real_path: str
    size: int
    format: Format
    labels: Mapping[str, str]  # the system, task and attempt that its place gives it

    def open(self) -> DiskFile:
        return DiskFile(self.path, self.folder)


class PassedOver(ReviewerError):
    """No runs here. In a folder that is listed; in a file that was asked for by name, it is an error."""


class FileScan:
    def __init__(
        self,
        layout: str,
        tables: TableOptions,
        side_tables: Iterable[Path],
        findings: Findings,
        refuse: Callable[[ReviewerError], None],
    ) -> None:
        self._layout = Layout(layout) if layout else None
        self._run_tables = cache(lambda given: RunTables(tables, given))
        self._table_options = tables
        self._findings, self._refuse = findings, refuse
        self._side_tables = {os.path.realpath(path) for path in side_tables}
        self._claimed: set[str] = set()
        self._left_out: list[tuple[Source, DiskFile, ReviewerError]] = []
        self.best_hint: ReviewerError | None = None  # for when no run is found at all

    def entries(self, sources: Sequence[Source], progress: Callable[[int, int], None]) -> list[RunFile]:
        listed = list(self._list(sources))
        done, total = 0, sum(each.size for _, _, each in listed)
        found: list[RunFile] = []
        for source, folder, each in listed:
            try:
                found += self._examine(source, folder, each)
            except ReviewerError as error:
                self._left_out.append((source, DiskFile(each.path, folder), error.with_traceback(None)))
            done += each.size
            progress(done, total)
        # Learning what a run table names takes a whole pass over it, needless where it could name nothing.
        tables = [entry for entry in found if entry.format.name == RUN_TABLE]
        if len(tables) < len(listed):
            for entry in tables:
                _claim(entry.format, entry.open())
        options = self._table_options
        if not any(entry.format.name in (RUN_TABLE, *options.plugins) for entry in found):
            if options.mapping.keys() - self._findings.mapped:
                self._findings.notices["--map changed nothing: no table has those columns"] += 1
            if options.rows:
                self._findings.warnings[f"--rows changed nothing: no file has {options.rows}"] += 1
        self._report_left_out()
        return [entry for entry in found if entry.real_path not in self._claimed]

    def _list(self, sources: Sequence[Source]) -> Iterator[tuple[Source, Folder, FolderEntry]]:
        for source in dict.fromkeys(sources):
            # Notices come from the second pass, or each would be counted twice.
            folder = Folder(
                source.path if source.is_folder else source.path.parent, Findings(), self._claimed
            )
            for each in (
                walk(folder) if source.is_folder else [FolderEntry(source.path, source.path.stat().st_size)]
            ):
                yield source, folder, each

    def _examine(self, source: Source, folder: Folder, listed: FolderEntry) -> list[RunFile]:
        if listed.left_out:
            raise PassedOver(listed.left_out) if isinstance(listed.left_out, str) else listed.left_out
        file = DiskFile(listed.path, folder)
        if file.real_path in self._claimed or (source.is_folder and file.real_path in self._side_tables):
            return []
        fitted = self._layout.labels(listed.path.relative_to(folder.root)) if self._layout else {}
        labels = {**(fitted or {}), **({"system": source.system} if source.system else {})}
        run_tables = self._run_tables(frozenset(labels))
        format = next((each for each in formats(run_tables) if each.recognises(file)), None)
        table = None
        if format in (None, TEXT):
            table = find_table(file, (*run_tables.columns.expected, *TASK_COLUMNS))
            if table and has_tasks(table) and not table.column(*SYSTEM_FIELDS, *CONTENT_FIELDS):
                add_tasks(file, self._table_options.mapping, self._findings, self._findings.tasks)
                self.best_hint = self.best_hint or run_tables.missing_columns(table)
                return []
        if self._layout and fitted is None and source.is_folder:
            raise PassedOver(f"it does not fit the layout {self._layout.pattern}", "Check --layout.")
        if format is None:
            format = self._last_resort(file, table, run_tables, source, labels)
        if format.name != RUN_TABLE:
            _claim(format, file)
        reading = replace(folder, findings=self._findings)
        return [RunFile(source, reading, listed.path, file.real_path, listed.size, format, labels)]

    def _last_resort(
        self,
        file: DiskFile,
        table: Table | None,
        tables: RunTables,
        source: Source,
        labels: Mapping[str, str],
    ) -> Format:
        """Text, where the user pointed at it. Otherwise it raises why the file holds no runs."""
        suffix = suffix_of(file.path)
        is_far_off = not table or (len(tables.columns.found_in(table)) < 2 and suffix not in TABLE_SUFFIXES)
        if is_far_off and len(file.sample) == 1 and (path := _list_of_rows(file.sample[0])):
            cure = f"If its runs are the list at {path}, add --rows {shell_word(path)}."
            raise PassedOver("it is in no known format", cure)
        if table and (error := tables.missing_columns(table)):
            raise PassedOver(
                "it is in no known format, and as a table " * is_far_off + error.cause, error.cure
            )
        if (suffix in _JSON_SUFFIXES or not file.head) and (fault := first_fault(file)):
            raise fault
        if not file.head and file.size > len(BOM_UTF8):
            damaged = suffix in (".eval", ".xlsx", ".diff", ".patch", *_JSON_SUFFIXES)
            if damaged:
                raise ReviewerError(
                    f"this is not a readable {suffix} file", "Write it again.", str(file.path)
                )
            raise PassedOver(
                "it is not text", f"Unpack an archive; save a spreadsheet as xlsx. {_SEE_FORMATS}"
            )
        if not file.head.strip():
            if "task" in labels and suffix in _JSON_SUFFIXES:  # a harness that died before its first line
                return DIFF
            raise PassedOver("it is empty", "Check that the harness finished writing it.")
        is_pointed_at = not source.is_folder or bool(
            self._layout and self._layout.pattern.endswith(suffix or "/")
        )
        if suffix in _JSON_SUFFIXES or not is_pointed_at:
            raise PassedOver("it is in no known format", _SEE_FORMATS)
        return TEXT

    def _report_left_out(self) -> None:
        for source, file, error in self._left_out:
            if file.real_path in self._claimed:
                continue
            if not isinstance(error, PassedOver):
                self._refuse(error)
                continue
            placed = ReviewerError(error.cause, error.cure, source.url or str(file.path))
            if not source.is_folder:
                self._refuse(placed)
                continue
            self._findings.passed_over.append((str(file.path), error.cause.partition("; its columns are")[0]))
            if error.cure and _helpfulness(placed) > _helpfulness(self.best_hint):
                self.best_hint = placed


def _list_of_rows(document: object) -> str:
    """The dotted path of the largest list of objects in a JSON object, unless that object is itself a run."""
    best, level = (0, ""), [("", document)]
    for _ in range(_ROWS_DEPTH):
        level = [
            (f"{path}.{key}" if path else key, inner)
            for path, value in level
            if isinstance(value, dict)
            for key, inner in value.items()
        ]
        lists = [(path, value) for path, value in level if isinstance(value, list) and value]
        if any(isinstance(rows[0], dict) and is_message(rows[0]) for _, rows in lists):
            break
        sizes = [(len(rows) * len(rows[0]), path) for path, rows in lists if isinstance(rows[0], dict)]
        best = max([best, *sizes])
    return best[1]


def _helpfulness(hint: ReviewerError | None) -> int:
    """How likely its cure is to find runs. Most JSON documents have some list that --rows could name."""
    return 0 if hint is None else 1 if "--" not in hint.cure else 2 if "--rows" in hint.cure else 3


def _claim(format: Format, file: DiskFile) -> None:
    if format.claim:
        format.claim(file)
