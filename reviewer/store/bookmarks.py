"""A few named values that say where things stand."""

from reviewer.store.database import Database


class Bookmarks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> str:
        return self._database.value("SELECT value FROM bookmarks WHERE name = ?", name) or ""

    def set(self, name: str, value: str) -> None:
        self._database.run("INSERT OR REPLACE INTO bookmarks VALUES (?, ?)", name, value)
