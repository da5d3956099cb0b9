"""One SQLite file: safe settings, the one transaction helper, and faults in plain words."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from reviewer.model.errors import ReviewerError

# Long enough to wait out a large import; a shorter wait would turn a queue into an error.
BUSY_SECONDS = 180
# Items read at once: so few that no writer waits long, and that what they become fits the CPU's cache.
PAGE = 500
_MAGIC = b"SQLite format 3\0"
_CACHE_KB = 24_000
_SMALL_CACHE_KB = 2_000
_LARGE_CACHE_KB = 128_000

# For `WHERE column {AMONG}`, with a JSON array as its value: one statement serves lists of any length.
AMONG = "IN (SELECT value FROM json_each(?))"
_Each = TypeVar("_Each")

_KEPT = "Everything saved before this is safe."
_DAMAGED = ("the file is damaged", "Keep it as it is, and restore a copy made by `reviewer backup`.")
_READ_ONLY = ("it or its folder is read-only", f"{_KEPT} Get write permission on both, then try again.")
_FAULTS = {
    sqlite3.SQLITE_FULL: ("the disk is full", f"{_KEPT} Free some space, then try again."),
    sqlite3.SQLITE_IOERR: ("the disk failed or is full", f"{_KEPT} Check it, then try again."),
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: ("it or its journal cannot be opened", _READ_ONLY[1]),
    sqlite3.SQLITE_BUSY: ("another program is holding it", f"{_KEPT} Close that program, then try again."),
    sqlite3.SQLITE_NOTADB: ("the file is damaged, or is not one of reviewer's", _DAMAGED[1]),
}


class StorageError(ReviewerError):
    """The file could not be read or written. The transaction under way was undone."""


def is_database(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(len(_MAGIC)) == _MAGIC


def pages(everything: Iterable[_Each]) -> Iterator[list[_Each]]:
    rest = iter(everything)
    while page := list(islice(rest, PAGE)):
        yield page


class Database:
    """Safe to share between threads: a transaction holds the lock until it ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        try:
            self.connection = sqlite3.connect(
                f"{path.absolute().as_uri()}?mode=rw",
                uri=True,
                timeout=BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        except sqlite3.Error as fault:
            raise self._explain(fault) from None
        # The default rollback journal stays: under WAL a study could not be copied as one file.
        for setting in ("synchronous=FULL", "foreign_keys=ON", "trusted_schema=OFF", "secure_delete=ON"):
            self.run(f"PRAGMA {setting}")
        self._set_cache(_CACHE_KB)

    @classmethod
    def create(cls, path: Path, mode: int = 0o666) -> "Database":
        path.touch(mode, exist_ok=False)
        return cls(path)

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Fetched at once, since a read left open would block every writer."""
        with self._lock:
            try:
                return self.connection.execute(sql, values).fetchall()
            except (sqlite3.Error, UnicodeDecodeError) as fault:
                raise self._explain(fault) from None

    def value(self, sql: str, *values: object) -> Any:
        found = self.rows(sql, *values)
        return found[0][0] if found else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def run(self, sql: str, *values: object) -> None:
        self.rows(sql, *values)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._lock:
            try:
                self.connection.executemany(sql, rows)
            except sqlite3.Error as fault:
                raise self._explain(fault) from None

    def insert(self, into: str, rows: Iterable[Sequence[object]], on_conflict: str = "") -> None:
        """Many rows a statement, which is faster. Not for large values: a statement keeps its last ones."""
        for page in pages(rows):
            places = ",".join([f"({','.join('?' * len(page[0]))})"] * len(page))
            self.run(f"INSERT INTO {into} VALUES {places} {on_conflict}", *chain.from_iterable(page))

    @contextmanager
    def transaction(self, *, write: bool = True, keep: bool = True) -> Iterator[None]:
        """All or nothing; an inner one joins the outer. With `write=False`, one consistent view.

        With `keep=False`, it is only a rehearsal.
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

    def set_page_size(self, size: int) -> None:
        """Of a file that is still empty. The cache is counted in pages, so it is set again."""
        self.run(f"PRAGMA page_size={size}")
        self._set_cache(_CACHE_KB)

    def stay_small(self) -> None:
        """For a session of hours, which reads each page about once."""
        self._set_cache(_SMALL_CACHE_KB)

    def make_room(self) -> None:
        """For a pass that jumps about a whole table. The memory is taken only as pages are read."""
        self._set_cache(_LARGE_CACHE_KB)

    def sort_rows(self, table: str, order: str) -> None:
        """Rewrite a table, inside a transaction, so that where a row lies does not say when it came."""
        self.run("PRAGMA defer_foreign_keys=ON")
        self.run(f"CREATE TEMP TABLE sorting AS SELECT * FROM {table} ORDER BY {order}")
        self.run(f"DELETE FROM {table}")
        self.run(f"INSERT INTO {table} SELECT * FROM temp.sorting")
        self.run("DROP TABLE temp.sorting")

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

    def check_writable(self) -> None:
        """So that nobody reads an item only to find that their answer cannot be saved."""
        if not (os.access(self.path, os.W_OK) and os.access(self.path.absolute().parent, os.W_OK)):
            raise StorageError(*_READ_ONLY, str(self.path))

    def check_pages(self) -> None:
        self.make_room()
        verdict = self.value("PRAGMA integrity_check(1)")
        if verdict != "ok":
            raise self.damaged(verdict.replace("\n", " "))

    def damaged(self, detail: object) -> StorageError:
        return StorageError(f"{_DAMAGED[0]} ({detail})", _DAMAGED[1], str(self.path))

    def close(self) -> None:
        with self._lock:
            self.connection.close()

    def _set_cache(self, kilobytes: int) -> None:
        self.run(f"PRAGMA cache_size=-{kilobytes}")

    def _explain(self, fault: Exception) -> StorageError:
        if isinstance(fault, sqlite3.ProgrammingError):
            return StorageError(f"reviewer misused it ({fault})", "The file is unharmed.", str(self.path))
        primary_code = getattr(fault, "sqlite_errorcode", 0) & 0xFF
        if primary_code not in _FAULTS:
            # Without SQLite's own words where they quote a cell, which could be someone's answer.
            return self.damaged(fault if primary_code else "some text cannot be read")
        return StorageError(*_FAULTS[primary_code], str(self.path))
