"""Open disputes as last worked out. Derived from the log, and kept so that a large study answers at once."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from reviewer.store.database import AMONG, Database
from reviewer.store.log import Bookmarks


class OpenDispute(NamedTuple):
    item: str
    critical: bool
    width: float  # the widest gap, as a share of the criterion's range
    criteria: tuple[str, ...]


class StoredDisputes:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._bookmarks = Bookmarks(database)

    @property
    def log_length(self) -> int:
        """How much of the log they take into account."""
        return int(self._bookmarks.get("disputes") or 0)

    def all(self) -> list[OpenDispute]:
        rows = self._database.rows("SELECT item, critical, width, criteria FROM disputes")
        try:
            parsed = {text: tuple(json.loads(text)) for text in {row[3] for row in rows}}
        except (ValueError, TypeError):
            raise self._database.damaged("its queue of disputes cannot be read") from None
        return [OpenDispute(item, critical > 0, width, parsed[text]) for item, critical, width, text in rows]

    def count_apart_from(self, items: Iterable[str]) -> int:
        among = f"SELECT count(*) FROM disputes WHERE item {AMONG}"
        return int(
            self._database.value(f"SELECT count(*) - ({among}) FROM disputes", json.dumps(list(items)))
        )

    def forget(self) -> None:
        """After a change that may touch any item. The next reader works them all out again."""
        self._bookmarks.set("disputes", "0")

    def replace(self, items: Iterable[str], disputes: Iterable[OpenDispute], log_length: int) -> None:
        self._database.run(f"DELETE FROM disputes WHERE item {AMONG}", json.dumps(sorted(items)))
        self._database.run_many(
            "INSERT INTO disputes VALUES (?,?,?,?)",
            [(d.item, d.critical, d.width, json.dumps(d.criteria)) for d in disputes],
        )
        self._bookmarks.set("disputes", str(log_length))
