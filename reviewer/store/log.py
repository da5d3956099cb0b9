"""The append-only, hash-chained log of everything said and done."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar

from reviewer.model.record import Judgment, Role, Ruling
from reviewer.store.bookmarks import Bookmarks
from reviewer.store.database import AMONG, Database
from reviewer.store.entries import NO_GIST, Entry, Kind, judgments_from, ruling_from

_COLUMNS = "id, kind, author, role, item, body"
_STRIDE = 5_000
_ALL = 2**63 - 1
_Filters = dict[str, str | None]
_Said = TypeVar("_Said", Entry, Judgment, Ruling)


def _where(kind: Kind, filters: _Filters, on_items: bool = False) -> tuple[str, list[str]]:
    given = {column: value for column, value in filters.items() if value is not None}
    # Without statistics, SQLite would rather walk every judgment than look an item up.
    index = "INDEXED BY idx_log_item_kind" if on_items or "item" in given else ""
    return f"log {index} WHERE {' = ? AND '.join(['kind', *given])} = ?", [kind, *given.values()]


def by_item(said: Iterable[_Said]) -> dict[str, list[_Said]]:
    """Groups what the `_on` methods give."""
    return {item: list(each) for item, each in groupby(said, attrgetter("item"))}


class Log:
    """Filters are `role`, `author` and `item`; None matches all."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._bookmarks = Bookmarks(database)

    @property
    def head(self) -> str:
        """Kept apart from the entries, so that cutting off the last ones shows."""
        return self._bookmarks.get("head")

    @property
    def length(self) -> int:
        return self._database.value("SELECT max(seq) FROM log") or 0

    def append(self, *entries: Entry) -> None:
        with self._database.transaction():
            self._count_first_judgments(entries)
            chain, rows = self.head, []
            for entry in entries:
                chain = entry.chained_to(chain)
                rows.append((*entry, chain))
            self._database.run_many(f"INSERT INTO log ({_COLUMNS}, chain) VALUES (?,?,?,?,?,?,?)", rows)
            self._bookmarks.set("head", chain)

    def entries(self, kind: Kind, **filters: str | None) -> list[Entry]:
        return list(map(Entry._make, self._rows(kind, filters)))

    def judgments(
        self, role: Role = "reviewer", *, author: str | None = None, item: str | None = None
    ) -> list[Judgment]:
        return judgments_from(self._rows("judgment", {"role": role, "author": author, "item": item}))

    def entries_on(self, items: Sequence[str], kind: Kind, *, length: int = _ALL) -> list[Entry]:
        return list(map(Entry._make, self._rows_on(items, kind, {}, length)))

    def judgments_on(
        self, items: Sequence[str], role: Role = "reviewer", *, author: str | None = None, length: int = _ALL
    ) -> list[Judgment]:
        """Item by item, and among the first `length` entries."""
        return judgments_from(self._rows_on(items, "judgment", {"role": role, "author": author}, length))

    def gists_on(
        self, items: Sequence[str], role: Role, *, author: str | None, length: int
    ) -> dict[str, tuple[str, Sequence[float]]]:
        """The same judgments by item: their gists as one text, and the seconds that each took.

        A gist leaves out what makes a judgment unique, so that items which were answered alike read alike.
        """
        gist = "json_array(author, json_remove(body, " + ", ".join(f"'$.{name}'" for name in NO_GIST) + "))"
        seconds = "ifnull(json_extract(body, '$.seconds'), 0)"
        where, values = _where("judgment", {"role": role, "author": author}, on_items=True)
        # The index gives each item's judgments in the order of the log.
        rows = self._database.rows(
            f"SELECT item, json_group_array({gist}), json_group_array({seconds}) "
            f"FROM {where} AND item {AMONG} AND seq <= ? GROUP BY item",
            *(*values, json.dumps(items), length),
        )
        times = json.loads(f"[{','.join([row[2] for row in rows])}]")
        return {item: (gists, each) for (item, gists, _), each in zip(rows, times, strict=True)}

    def rulings_on(self, items: Sequence[str], *, length: int = _ALL) -> list[Ruling]:
        return list(map(ruling_from, self._rows_on(items, "ruling", {}, length)))

    def some_judgments(self, author: str, most: int) -> list[Judgment]:
        """A reviewer's judgments in order of item code, which is a random sample."""
        where, values = _where("judgment", {"role": "reviewer", "author": author})
        rows = self._database.rows(f"SELECT {_COLUMNS} FROM {where} LIMIT {most}", *values)
        return judgments_from(rows)

    def has(self, kind: Kind, **filters: str | None) -> bool:
        where, values = _where(kind, filters)
        return bool(self._database.rows(f"SELECT 1 FROM {where} LIMIT 1", *values))

    def count(self, kind: Kind, **filters: str | None) -> int:
        where, values = _where(kind, filters)
        return int(self._database.value(f"SELECT count(*) FROM {where}", *values))

    def items_with(self, kind: Kind, **filters: str | None) -> set[str]:
        where, values = _where(kind, filters)
        return set(self._database.column(f"SELECT item FROM {where}", *values))

    def items_judged(self, role: Role) -> dict[str, int]:
        """How many items each author has a judgment on. Kept up by `append`, so it is instant at any size."""
        return dict(
            self._database.rows("SELECT author, items FROM judged WHERE role = ? ORDER BY author", role)
        )

    def recount_items_judged(self, role: Role) -> dict[str, int]:
        sql = "SELECT author, count(DISTINCT item) FROM log WHERE kind = 'judgment' AND role = ? GROUP BY 1"
        return dict(self._database.rows(sql, role))

    def latest(self, *kinds: Kind) -> Entry | None:
        rows = self._database.rows(
            f"SELECT {_COLUMNS} FROM log WHERE seq = "
            f"(SELECT max(+seq) FROM log WHERE kind IN ({','.join('?' * len(kinds))}))",
            *kinds,
        )
        return Entry._make(rows[0]) if rows else None

    def find(self, ids: Sequence[str]) -> dict[str, Entry]:
        """Those that are on the record."""
        rows = self._database.rows(f"SELECT {_COLUMNS} FROM log WHERE id {AMONG}", json.dumps(ids))
        return {row[0]: Entry._make(row) for row in rows}

    def items_answered_after(self, length: int) -> set[str]:
        sql = "SELECT item FROM log WHERE seq > ? AND +kind IN ('judgment', 'ruling') AND +role != 'judge'"
        return set(self._database.column(sql, length))

    def walk(self) -> Iterator[tuple[int, Entry, str]]:
        """Number, entry and chain hash, in order. A page at a time, so that writers are not held up."""
        last, length = 0, self.length
        sql = (
            f"SELECT seq, {_COLUMNS}, chain FROM log WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT {_STRIDE}"
        )
        while page := self._database.rows(sql, last, length):
            last = page[-1][0]
            yield from ((row[0], Entry._make(row[1:-1]), row[-1]) for row in page)

    def _count_first_judgments(self, entries: Iterable[Entry]) -> None:
        judged = {(entry.role, entry.author, entry.item) for entry in entries if entry.kind == "judgment"}
        self._database.run_many(
            "INSERT INTO judged SELECT ?1, ?2, 1 WHERE NOT EXISTS (SELECT 1 FROM log "
            "WHERE kind = 'judgment' AND role = ?1 AND author = ?2 AND item = ?3) "
            "ON CONFLICT DO UPDATE SET items = items + 1",
            sorted(judged),
        )

    def _rows(self, kind: Kind, filters: _Filters) -> list[Any]:
        where, values = _where(kind, filters)
        return self._database.rows(f"SELECT {_COLUMNS} FROM {where} ORDER BY seq", *values)

    def _rows_on(self, items: Sequence[str], kind: Kind, filters: _Filters, length: int) -> list[Any]:
        where, values = _where(kind, filters, on_items=True)
        sql = f"SELECT {_COLUMNS} FROM {where} AND item {AMONG} AND seq <= ? ORDER BY item, seq"
        return self._database.rows(sql, *values, json.dumps(items), length)
