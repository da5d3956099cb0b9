"""The stored practice items. They stand outside the log, so that they can be blinded again."""

from collections.abc import Iterable

from reviewer.model.hashing import digest
from reviewer.store.database import Database


class PracticeItems:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[str]:
        """Each as JSON."""
        return self._database.column("SELECT body FROM practice ORDER BY place")

    def replace(self, bodies: Iterable[str]) -> None:
        self._database.run("DELETE FROM practice")
        self._database.run_many("INSERT INTO practice VALUES (?, ?)", enumerate(bodies))

    def seal(self) -> str:
        return digest(self.all())
