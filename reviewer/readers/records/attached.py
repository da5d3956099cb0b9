"""The files that hold the content of a row or a record."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from reviewer.model.errors import ReviewerError
from reviewer.model.run import Run
from reviewer.model.text import natural_order
from reviewer.readers.files.names import is_housekeeping
from reviewer.readers.format import Format, SourceFile
from reviewer.readers.records.merging import FileRun, filled, merged
from reviewer.readers.records.plain import DIFF, TEXT
from reviewer.readers.records.swe_bench import PREDICTIONS
from reviewer.readers.tables.table import first_fault
from reviewer.readers.transcripts.formats import TRANSCRIPT_FORMATS

_CONTENT_FORMATS = (*TRANSCRIPT_FORMATS, PREDICTIONS, DIFF, TEXT)
_CONTENT_SUFFIXES = (".diff", ".patch", ".md", ".txt", ".jsonl", ".traj", ".traj.json", ".trajectory.json")


def _format_of(file: SourceFile) -> Format | None:
    return next((format for format in _CONTENT_FORMATS if format.recognises(file)), None)


def claim_with_neighbours(owner: SourceFile, path: Path, within: Path) -> list[SourceFile]:
    """The file at `path`, or those with content in the folder there. None that lie outside `within`."""
    if named := owner.neighbour(path, within=within):
        files = [named]
    else:
        found = (owner.neighbour(each, within=within, claim=False) for each in _files_under(path, within))
        files = [file for file in found if file and _format_of(file)]
    leading: list[SourceFile] = []
    for file in files:
        owner.neighbour(file.path)
        if (format := _format_of(file)) and format.claim and not _is_owned(file, leading):
            format.claim(file)
            leading.append(file)
    # A subagent's log or a trial's trajectory is read with the file that it belongs to.
    return [file for file in files if not _is_owned(file, leading)]


def _is_owned(file: SourceFile, others: Sequence[SourceFile]) -> bool:
    return any(other.owns(file.path) for other in others)


def files_named(owner: SourceFile, stems: Iterable[str]) -> list[SourceFile]:
    """`STEM.diff`, `STEM.patch`, the folder `STEM` and so on, beside a record."""
    folder = owner.path.parent
    names = [
        stem + suffix
        for stem in dict.fromkeys(stems)
        if stem and "/" not in stem and not stem.startswith(".")
        for suffix in (*_CONTENT_SUFFIXES, "")
    ]
    paths = [folder / name for name in names if name != owner.path.name]
    return [file for path in paths for file in claim_with_neighbours(owner, path, folder)]


def with_content(record: Run, files: Sequence[SourceFile]) -> Run | ReviewerError:
    """A metadata record, completed from its files, or marked as having come without any."""
    try:
        return (
            filled(record, content_of(files, record.task)) if files else record._replace(metadata_only=True)
        )
    except ReviewerError as error:
        return error


def content_of(files: Sequence[SourceFile], task: str) -> Run:
    """What the files say, short of whose run it is to be filed as: no id and no attempt."""
    return merged([_part(file, task) for file in files])._replace(id="", attempt="")


def _part(file: SourceFile, task: str) -> FileRun:
    format = _format_of(file)
    if format is None:
        if not file.head and file.first_bytes:
            raise ReviewerError("it is not text", "Name a diff, a text or a transcript.", str(file.path))
        if file.path.suffix.startswith(".json") and (fault := first_fault(file)):
            raise fault
        if file.sample:
            file.notice("a named JSON file is no known transcript, so reviewers see it as it is")
        format = TEXT
    runs = []
    for run in format.read(file):
        if isinstance(run, ReviewerError):
            raise run
        runs.append(run)
    fitting = runs if len(runs) == 1 else [run for run in runs if run.task == task]
    if len(fitting) != 1:
        cure = "Name a file that holds one run, or give this file as a source of its own."
        raise ReviewerError(f"it holds {len(runs)} runs, and one is needed", cure, str(file.path))
    return FileRun(file.path.name, format, fitting[0])


def _files_under(folder: Path, within: Path) -> list[Path]:
    try:
        if not folder.is_dir() or within.resolve() not in folder.resolve().parents:
            return []
    except (OSError, ValueError):
        return []
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths += (Path(parent, name) for name in names if not (name.startswith(".") or is_housekeeping(name)))
    return sorted(paths, key=lambda path: natural_order(path.as_posix()))
