"""Listing the files of a source, and saying why any is left out."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from reviewer.model.errors import ReviewerError
from reviewer.model.text import natural_order
from reviewer.readers.files.disk import Folder
from reviewer.readers.files.names import is_housekeeping

_TOOL_FOLDERS = ("node_modules", "__pycache__", "__MACOSX")


class FolderEntry(NamedTuple):
    path: Path
    size: int = 0
    left_out: str | ReviewerError = ""  # why, if it is


def walk(folder: Folder) -> Iterator[FolderEntry]:
    """In one order on every machine. No link is followed out of the folder."""
    pending = [folder.root]
    while pending:
        parent = pending.pop()
        try:
            with os.scandir(parent) as listing:
                entries = sorted(listing, key=lambda entry: natural_order(entry.name))
            below = []
            for entry in entries:
                if why := _why_left_out(entry, folder):
                    yield FolderEntry(parent / entry.name, left_out=why)
                elif entry.is_dir():
                    below.append(parent / entry.name)
                else:
                    yield FolderEntry(parent / entry.name, entry.stat().st_size)
            pending += reversed(below)
        except OSError as error:
            cause = f"this folder cannot be read ({str(error.strerror).lower()})"
            yield FolderEntry(parent, left_out=ReviewerError(cause, "Check its permissions.", str(parent)))


def _why_left_out(entry: os.DirEntry[str], folder: Folder) -> str:
    if entry.name.startswith(".") or entry.name in _TOOL_FOLDERS:
        return "it is hidden, or belongs to a tool"
    if entry.is_symlink():
        if not folder.holds(os.path.realpath(entry)):
            return "it is a link that leads out of the folder; to read it, give it as a source"
        if not Path(entry).is_file():
            return "it is a link to a folder, or to nothing"
    if entry.is_dir():
        return ""
    if not entry.is_file():
        return "it is not an ordinary file"
    return "its name shows that it is no run" if is_housekeeping(entry.name) else ""
