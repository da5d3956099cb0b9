"""One SQLite file: safe settings, the one transaction helper, and faults in plain words."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from reviewer.model.errors import ReviewerError
from reviewer.model.hashing import sha256

# Long enough to wait out any other command; a shorter wait would turn a queue into an error.
BUSY_SECONDS = 180
# Items read at once: so few that no writer waits long, and that what they become fits the CPU's cache.
PAGE = 500
# For `WHERE column {AMONG}`, with a JSON array as its value: one statement serves lists of any length.
AMONG = "IN (SELECT value FROM json_each(?))"

# SQLite waits for a lock this long at a time, so that a wait can be reported or given up.
_ATTEMPT_SECONDS = 0.25
_REPORT_AFTER_SECONDS = 1.0
_OLDEST_SQLITE = (3, 35)  # for ON CONFLICT DO UPDATE without a target
_MAGIC = b"SQLite format 3\0"
_CACHE_KB = 24_000
_SMALL_CACHE_KB = 2_000
# The default rollback journal stays: under WAL a study could not be copied as one file.
# Without fullfsync, macOS reports a commit as done while it is still in the drive's cache.
_PRAGMAS = ("synchronous=FULL", "fullfsync=ON", "foreign_keys=ON", "trusted_schema=OFF", "secure_delete=ON")

_KEPT = "Everything saved before this is safe."
_DAMAGED = ("the file is damaged", "Keep it as it is, and restore a copy made by `reviewer backup`.")
_READ_ONLY = ("it or its folder is read-only", f"{_KEPT} Get write permission on both, then try again.")
_UNREADABLE = ("you have no permission to read it", "Ask its owner to run this, or to let you read it.")
_MOVED = (
    "it was moved, replaced or deleted while it was open",
    "What was saved before is in the file that was moved. Quit, and open the study where it is now.",
)
_FAULTS = {
    sqlite3.SQLITE_FULL: ("the disk is full", f"{_KEPT} Free some space, then try again."),
    sqlite3.SQLITE_IOERR: ("the disk failed or is full", f"{_KEPT} Check it, then try again."),
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: ("it or its journal cannot be opened", _READ_ONLY[1]),
    sqlite3.SQLITE_BUSY: ("another program is holding it", f"{_KEPT} Close that program, then try again."),
    sqlite3.SQLITE_NOTADB: ("the file is damaged, or is not one of reviewer's", _DAMAGED[1]),
}

_T = TypeVar("_T")
_wait_reporters: list[Callable[[Path], None]] = []


class StorageError(ReviewerError):
    """The file could not be read or written. The transaction under way was undone."""


@contextmanager
def reporting_waits(report: Callable[[Path], None]) -> Iterator[None]:
    """Call `report`, from the waiting thread, when a statement has waited a second for a file's lock.

    Only the innermost reporter is called, so a screen can take over from the command that opened it.
    """
    _wait_reporters.append(report)
    try:
        yield
    finally:
        _wait_reporters.remove(report)


def is_database(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(len(_MAGIC)) == _MAGIC


def pages(everything: Iterable[_T], size: int | None = None) -> Iterator[list[_T]]:
    rest = iter(everything)
    while page := list(islice(rest, size or PAGE)):
        yield page


class Database:
    """Safe to share between threads: a transaction holds the lock until it ends."""

    def __init__(self, file: Path) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StorageError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and reviewer needs 3.35 or newer",
                "The file is unharmed. Install reviewer under a newer Python, such as one from python.org.",
                str(file),
            )
        self.path = file  # the one that messages name: for a temporary copy, its original
        self._file, self._inode = file.absolute(), file.stat().st_ino
        self._lock = threading.RLock()
        self._patient = True
        self._on_close: Callable[[], None] = lambda: None
        try:
            # A plain path, since SQLite refuses the URI of a Windows network share.
            self.connection = sqlite3.connect(
                self._file, timeout=_ATTEMPT_SECONDS, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as fault:
            raise self._explain(fault) from None
        for pragma in _PRAGMAS:
            self.run(f"PRAGMA {pragma}")
        self._set_cache(_CACHE_KB)

    @classmethod
    def create(cls, path: Path, mode: int = 0o666) -> "Database":
        path.touch(mode, exist_ok=False)
        return cls(path)

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Fetched at once, since a read left open would block every writer."""
        with self._lock:
            began = attempt = time.monotonic()
            while True:
                try:
                    return self.connection.execute(sql, values).fetchall()
                except (sqlite3.Error, UnicodeDecodeError) as fault:
                    if _primary_code(fault) != sqlite3.SQLITE_BUSY or not self._wait_longer(began, attempt):
                        raise self._explain(fault) from None
                attempt = time.monotonic()

    def value(self, sql: str, *values: object) -> Any:
        found = self.rows(sql, *values)
        return found[0][0] if found else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def seal(self, columns: str, source: str) -> str:
        """The `digest` of these rows. SQLite writes the same JSON sooner, which matters under the lock."""
        rows = f"SELECT {columns} FROM {source}"
        return sha256(self.value(f"SELECT json_group_array(json_array({columns})) FROM ({rows})"))

    def run(self, sql: str, *values: object) -> None:
        self.rows(sql, *values)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            try:
                self.connection.executemany(sql, rows)
            except sqlite3.Error as fault:
                raise self._explain(fault) from None

    def insert(self, into: str, rows: Iterable[Sequence[object]], on_conflict: str = "") -> None:
        """Many rows a statement, which is faster. Not for items' text: a statement keeps its last values."""
        for page in pages(rows):
            places = ",".join([f"({','.join('?' * len(page[0]))})"] * len(page))
            self.run(f"INSERT INTO {into} VALUES {places} {on_conflict}", *chain.from_iterable(page))

    @contextmanager
    def transaction(self, *, write: bool = True, keep: bool = True) -> Iterator[None]:
        """All or nothing; an inner one joins the outer. With `write=False`, one consistent view.

        With `keep=False`, it is rolled back at the end.
        Writers begin IMMEDIATE: a deferred one fails as "locked" instead of waiting.
        """
        with self._lock:
            if self.connection.in_transaction:
                yield
                return
            self.run("BEGIN IMMEDIATE" if write else "BEGIN")
            try:
                yield
                if keep:
                    self.run("COMMIT")
            except sqlite3.Error as fault:
                raise self._explain(fault) from None
            finally:
                if self.connection.in_transaction:
                    self.run("ROLLBACK")

    def stop_waiting(self) -> None:
        """From now on, fail rather than wait for another program's lock. May be called from any thread."""
        self._patient = False

    def set_page_size(self, size: int) -> None:
        """Of a file that is still empty. The cache is counted in pages, so it is set again."""
        self.run(f"PRAGMA page_size={size}")
        self._set_cache(_CACHE_KB)

    def stay_small(self) -> None:
        """Shrink the cache, for a session of hours that reads each page about once."""
        self._set_cache(_SMALL_CACHE_KB)

    @contextmanager
    def indexed_afterwards(self, table: str) -> Iterator[None]:
        """For filling an empty table: one sort at the end costs less than keeping each index in order."""
        sql = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = ? AND sql IS NOT NULL"
        with self.transaction():
            indexes = self.rows(sql, table)
            for name, _ in indexes:
                self.run(f'DROP INDEX "{name}"')
            yield
            for _, definition in indexes:
                self.run(definition)

    def shrink(self) -> None:
        self.run("VACUUM")

    def copy_to(self, target: Path, mode: int = 0o666, *, durable: bool = True) -> None:
        """A consistent copy, whoever else is writing. One that is not durable does not wait for the disk."""
        with self.transaction(write=False), closing(Database.create(target, mode)) as copy:
            copy.run(f"PRAGMA synchronous={'FULL' if durable else 'OFF'}")
            self.run("SELECT count(*) FROM sqlite_master")  # takes the read lock, waiting if need be
            try:
                self.connection.backup(copy.connection)
            except sqlite3.Error as fault:
                raise copy._explain(fault) from None

    def temporary_copy(self) -> "Database":
        """A private copy, deleted when it is closed. Its errors name the original."""
        from tempfile import TemporaryDirectory

        folder = TemporaryDirectory()
        self.copy_to(Path(folder.name, "copy.db"), durable=False)
        copy = Database(Path(folder.name, "copy.db"))
        copy.path, copy._on_close = self.path, folder.cleanup
        copy.run("PRAGMA synchronous=OFF")
        return copy

    def reopened(self) -> "Database":
        """A second connection, as a forked process needs."""
        second = Database(self._file)
        second.path = self.path
        return second

    @property
    def size(self) -> int:
        return self._file.stat().st_size

    @property
    def is_writable(self) -> bool:
        return os.access(self.path, os.W_OK) and os.access(self.path.absolute().parent, os.W_OK)

    def check_writable(self) -> None:
        """So that nobody reads an item only to find that their answer cannot be saved."""
        if not self.is_writable:
            raise StorageError(*_READ_ONLY, str(self.path))

    def check_pages(self) -> None:
        verdict = self.value("PRAGMA integrity_check(1)")
        if verdict != "ok":
            raise self.damaged(verdict.replace("\n", " "))

    def damaged(self, detail: object) -> StorageError:
        return StorageError(f"{_DAMAGED[0]} ({detail})", _DAMAGED[1], str(self.path))

    def close(self) -> None:
        with self._lock:
            self.connection.close()
            self._on_close()

    def _set_cache(self, kilobytes: int) -> None:
        self.run(f"PRAGMA cache_size=-{kilobytes}")

    def _wait_longer(self, began: float, attempt: float) -> bool:
        """Whether to try a statement again that found the file locked."""
        now = time.monotonic()
        if _wait_reporters and attempt - began < _REPORT_AFTER_SECONDS <= now - began:
            _wait_reporters[-1](self.path)
        # SQLite gives up at once, without waiting, where waiting would be a deadlock.
        return self._patient and now - attempt > _ATTEMPT_SECONDS / 2 and now - began < BUSY_SECONDS

    def _explain(self, fault: Exception) -> StorageError:
        code = _primary_code(fault)
        if isinstance(fault, sqlite3.ProgrammingError):
            return StorageError(f"reviewer misused it ({fault})", "The file is unharmed.", str(self.path))
        if not (self._file.exists() and self._file.stat().st_ino == self._inode):
            return StorageError(*_MOVED, str(self.path))
        if not os.access(self._file, os.R_OK):
            return StorageError(*_UNREADABLE, str(self.path))
        if code not in _FAULTS:
            # Without SQLite's own words where they quote a cell, which could be someone's answer.
            return self.damaged(fault if code else "some text cannot be read")
        return StorageError(*_FAULTS[code], str(self.path))


def _primary_code(fault: Exception) -> int:
    return getattr(fault, "sqlite_errorcode", 0) & 0xFF
