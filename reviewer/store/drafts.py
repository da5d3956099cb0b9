"""Half-given answers. They are no part of the record, and go once submitted."""

import json

from reviewer.model.hashing import canonical
from reviewer.model.item import Stage
from reviewer.model.record import Sheet
from reviewer.store.database import Database
from reviewer.store.entries import sheet_data, sheet_from

_ONE = "reviewer = ? AND item = ? AND stage = ?"


class Drafts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, reviewer: str, item: str, stage: Stage, revision: int, sheet: Sheet) -> None:
        row = (reviewer, item, stage, revision, canonical(sheet_data(sheet)))
        with self._database.transaction():
            self._database.run("INSERT OR REPLACE INTO drafts VALUES (?,?,?,?,?)", *row)

    def get(self, reviewer: str, item: str, stage: Stage) -> tuple[int, Sheet] | None:
        """The rubric revision that it was begun under, and the sheet."""
        rows = self._database.rows(f"SELECT revision, sheet FROM drafts WHERE {_ONE}", reviewer, item, stage)
        return (rows[0][0], sheet_from(json.loads(rows[0][1]))) if rows else None

    def latest(self, reviewer: str) -> tuple[str, Stage] | None:
        sql = "SELECT item, stage FROM drafts WHERE reviewer = ? ORDER BY rowid DESC LIMIT 1"
        return next(iter(self._database.rows(sql, reviewer)), None)

    def discard(self, reviewer: str, item: str, stage: Stage) -> None:
        self._database.run(f"DELETE FROM drafts WHERE {_ONE}", reviewer, item, stage)
