"""Half-given answers and half-written rulings. They are no part of the record, and go once submitted."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from reviewer.model.hashing import canonical
from reviewer.model.item import Stage
from reviewer.model.record import Role, Sheet
from reviewer.model.rubric import Answer
from reviewer.store.database import Database
from reviewer.store.entries import sheet_data, sheet_from

_ONE = "reviewer = ? AND item = ? AND stage = ?"
# No hash covers a draft, and a damaged one must not bar its owner from the item.
_UNREADABLE = (ValueError, LookupError, TypeError)


class RulingDraft(NamedTuple):
    answer: Answer | None
    unscorable: bool
    reason: str
    grounds: str  # a digest of what it was written about
    open_points: Sequence[str] = ()  # disputed points that are not yet decided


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
        with suppress(*_UNREADABLE):
            return (rows[0][0], sheet_from(json.loads(rows[0][1]))) if rows else None
        return None

    def latest(self, reviewer: str) -> tuple[str, Stage] | None:
        sql = "SELECT item, stage FROM drafts WHERE reviewer = ? ORDER BY rowid DESC LIMIT 1"
        return next(iter(self._database.rows(sql, reviewer)), None)

    def places(self) -> set[tuple[str, str, Stage]]:
        """The reviewer, item and stage of each draft. There are few, since a draft goes once submitted."""
        return set(self._database.rows("SELECT reviewer, item, stage FROM drafts"))

    def discard(self, *drafts: tuple[str, str, Stage]) -> None:
        """Each is a reviewer, an item and a stage."""
        self._database.run_many(f"DELETE FROM drafts WHERE {_ONE}", drafts)

    def rename(self, was: str, name: str, role: Role) -> None:
        old, new = map(_owner, (was, name)) if role == "adjudicator" else (was, name)
        self._database.run("UPDATE drafts SET reviewer = ? WHERE reviewer = ?", new, old)

    # A ruling's draft has its criterion for a stage.

    def put_rulings(
        self, adjudicator: str, item: str, revision: int, drafts: Mapping[str, RulingDraft]
    ) -> None:
        """In place of all that they had on this item."""
        owner = _owner(adjudicator)
        rows = [(owner, item, name, revision, canonical(draft._asdict())) for name, draft in drafts.items()]
        with self._database.transaction():
            self._database.run("DELETE FROM drafts WHERE reviewer = ? AND item = ?", owner, item)
            self._database.run_many("INSERT INTO drafts VALUES (?,?,?,?,?)", rows)

    def rulings(self, adjudicator: str, item: str) -> dict[str, RulingDraft]:
        """By criterion."""
        sql = "SELECT stage, sheet FROM drafts WHERE reviewer = ? AND item = ?"
        rows = self._database.rows(sql, _owner(adjudicator), item)
        with suppress(*_UNREADABLE):
            return {
                name: (draft := RulingDraft(**json.loads(body)))._replace(
                    open_points=tuple(draft.open_points)
                )
                for name, body in rows
            }
        return {}

    def items_with_rulings(self, adjudicator: str) -> list[str]:
        """The last written first."""
        sql = "SELECT item FROM drafts WHERE reviewer = ? ORDER BY rowid DESC"
        return self._database.column(sql, _owner(adjudicator))


def _owner(adjudicator: str) -> str:
    """No name holds a tab, so no reviewer's drafts are filed here, not even this same person's."""
    return f"adjudicator\t{adjudicator}"
