"""A file on disk as readers see it: unpacked, decoded and within the limits."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from reviewer.model import limits
from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.readers.files.compression import Compression, compression_of, open_bytes, unpacked_size
from reviewer.readers.files.encoding import Decoder
from reviewer.readers.files.json_text import parse_json, parse_json_sequence
from reviewer.readers.findings import Findings

_HEAD_BYTES = 64 * 1024
_SAMPLE_LINES = 50
_SAMPLE_CHARACTERS = 8 * limits.MB


@dataclass
class Folder:
    """The folder that a source's files may not reach out of, and which of them belong to others."""

    root: Path
    findings: Findings
    claimed: set[str] = field(default_factory=set)  # real paths

    @cached_property
    def _prefix(self) -> str:
        return os.path.realpath(self.root).rstrip(os.sep) + os.sep

    def holds(self, real_path: str) -> bool:
        return (real_path + os.sep).startswith(self._prefix)


class _Start(NamedTuple):
    values: list[tuple[int, Any]]
    is_whole: bool  # nothing follows these values


class DiskFile:
    """The `SourceFile` that readers are given. It caches what it parses, so let it go after use."""

    def __init__(self, path: Path, folder: Folder) -> None:
        self.path, self.folder = path, folder
        self.neighbours: set[str] = set()  # the real paths of those claimed by it, or by them in turn
        self._owned: set[str] = set()
        self.position = 0  # characters read so far, for a progress bar

    @cached_property
    def real_path(self) -> str:
        return os.path.realpath(self.path)

    @cached_property
    def sha256(self) -> str:
        with self._reading(), self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    @property
    def size(self) -> int:
        """Unpacked. Raises for a file that cannot be read at all."""
        if isinstance(self._size, ReviewerError):
            raise self._size
        return self._size

    @cached_property
    def _size(self) -> int | ReviewerError:
        """A refusal is remembered too, since it may have taken a gigabyte of unpacking."""
        try:
            with self._reading():
                if self._compression:
                    return unpacked_size(self.path, self._compression)
                return self.path.stat().st_size
        except ReviewerError as error:
            return error

    @cached_property
    def first_bytes(self) -> bytes:
        try:
            with self.open() as stream:
                return stream.read(_HEAD_BYTES)
        except ReviewerError:
            return b""

    @cached_property
    def head(self) -> str:
        return self._decoder.head()

    @cached_property
    def sample(self) -> list[Any]:
        return [value for _, value in self._start.values if not isinstance(value, ReviewerError)]

    def open(self) -> IO[bytes]:
        with self._reading():
            return open_bytes(self.path, self._compression if self.size else "")

    def content(self) -> bytes:
        if self.size > limits.FILE_BYTES:
            raise self._too_large("it is", "Save it as JSON Lines, which is read a line at a time.")
        with self._reading(), self.open() as stream:
            return stream.read()

    def text(self) -> str:
        with self._reading():
            return self._decoder.text(self.content())

    def lines(self) -> Iterator[str]:
        if self.size > limits.FILE_BYTES:
            self._refuse_endless_line()
        with self._reading(), self.open() as stream:
            self.position = 0
            for line in self._decoder.lines(stream):
                self.position += len(line)
                yield line

    def values(self) -> Iterator[tuple[int, Any]]:
        return iter(self._start.values) if self._start.is_whole else self._parsed_lines()

    def neighbour(self, path: Path, *, within: Path | None = None, claim: bool = True) -> "DiskFile | None":
        folder = replace(self.folder, root=within) if within else self.folder
        try:
            real = os.path.realpath(path)
            if not (folder.holds(real) and path.is_file()):
                return None
        except (OSError, ValueError):  # a name too long for the system, or with a NUL in it
            return None
        if claim and real != self.real_path:
            folder.claimed.add(real)
            self.neighbours.add(real)
            self._owned.add(real)
        other = DiskFile(path, folder)
        other.neighbours = self.neighbours
        return other

    def owns(self, path: Path) -> bool:
        return os.path.realpath(path) in self._owned

    def notice(self, message: str) -> None:
        self.folder.findings.notices[message] += 1

    def warn(self, message: str) -> None:
        self.folder.findings.warnings[message] += 1

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.path, self.first_bytes)

    @cached_property
    def _compression(self) -> Compression:
        with self.path.open("rb") as stream:
            return compression_of(stream.read(4))

    @cached_property
    def _start(self) -> _Start:
        try:
            with self._reading():
                return self._read_start()
        except ReviewerError as error:
            return _Start([(1, error if error.place.startswith(str(self.path)) else self._at(error))], True)

    def _read_start(self) -> _Start:
        opening = self.head.lstrip()
        if not (opening.startswith(("{", "[")) or "\n{" in opening or "\n[" in opening):
            return _Start([], is_whole=self.size == 0 or not self.head)
        if opening.partition("\n")[0].strip() not in ("{", "[", "[{"):
            lines = self._first_lines()
            records = sum(isinstance(value, dict) for _, value in lines.values)
            # A stream may be mixed with a program's chatter, but an answer that quotes JSON is no stream.
            is_array = opening.startswith("[") and opening.partition("\n")[0].rstrip().endswith(",")
            if records * 3 >= len(lines.values) and not is_array:
                return lines
            if len(lines.values) == 1 and isinstance(lines.values[0][1], list):
                return lines
            if not opening.startswith(("{", "[")):
                return _Start([], is_whole=False)
        return _Start(list(parse_json_sequence(self.text())), is_whole=True)

    def _first_lines(self) -> _Start:
        values: list[tuple[int, Any]] = []
        characters = 0
        for number, line in self._numbered_lines():
            if len(values) == _SAMPLE_LINES or characters > _SAMPLE_CHARACTERS:
                return _Start(values, is_whole=False)
            values.append((number, self._parsed(number, line)))
            characters += len(line)
        return _Start(values, is_whole=True)

    def _parsed_lines(self) -> Iterator[tuple[int, Any]]:
        for number, line in self._numbered_lines():
            yield number, self._parsed(number, line)

    def _parsed(self, number: int, line: str) -> Any:
        try:
            return parse_json(line)
        except ReviewerError as error:
            return self._at(error.at(f"line {number}"))

    def _numbered_lines(self) -> Iterator[tuple[int, str]]:
        return ((number, line) for number, line in enumerate(self.lines(), 1) if line and not line.isspace())

    def _refuse_endless_line(self) -> None:
        length = 0
        with self._reading(), self.open() as stream:
            while chunk := stream.read(limits.MB):
                end = chunk.rfind(b"\n")
                length = length + len(chunk) if end < 0 else len(chunk) - end
                if length > limits.FILE_BYTES:
                    raise self._too_large("one line is", "Save it as JSON Lines, with one run a line.")

    def _at(self, error: ReviewerError) -> ReviewerError:
        return error.at(str(self.path))

    def _too_large(self, subject: str, cure: str) -> ReviewerError:
        limit = limits.FILE_BYTES // limits.MB
        return self._at(ReviewerError(f"{subject} larger than the limit of {limit:,} MB", cure))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = f"it cannot be read ({(error.strerror or str(error)).lower()})"
            raise self._at(ReviewerError(cause, "Check the file and its permissions.")) from error
        except MemoryError:
            cure = "Split it, or save it as JSON Lines with one run a line."
            raise self._at(ReviewerError("there is not enough memory to read it", cure)) from None


def open_source(path: Path) -> DiskFile:
    """A file to be read alone, outside any scan of sources."""
    require_file(path)
    return DiskFile(path, Folder(path.parent, Findings()))


def require_file(path: Path) -> None:
    kind = "missing"
    try:
        if path.is_file():
            return
        if path.exists():
            kind = "folder" if path.is_dir() else "stream"
    except (OSError, ValueError):
        pass
    if kind == "folder":
        raise ReviewerError("this is a folder, and a file is needed", "Name a file in it.", str(path))
    if kind == "stream":
        raise ReviewerError("this is a pipe or a device", "Save its content to a file first.", str(path))
    raise ReviewerError("there is no such file or folder", f"{_similar_name(path)}Check the path.", str(path))


def _similar_name(path: Path) -> str:
    try:
        return did_you_mean(path.name, (other.name for other in islice(path.parent.iterdir(), 2000)))
    except (OSError, ValueError):
        return ""
