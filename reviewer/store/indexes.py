"""Filling an empty table quickly."""

from collections.abc import Iterator
from contextlib import contextmanager

from reviewer.store.database import Database


@contextmanager
def indexed_afterwards(database: Database, table: str) -> Iterator[None]:
    """One sort at the end costs less than keeping each index in order row by row."""
    sql = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = ? AND sql IS NOT NULL"
    with database.transaction():
        indexes = database.rows(sql, table)
        for name, _ in indexes:
            database.run(f'DROP INDEX "{name}"')
        yield
        for _, definition in indexes:
            database.run(definition)
