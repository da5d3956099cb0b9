"""The append-only, hash-chained log of everything said and done."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar

from reviewer.model.record import Judgment, Role, Ruling, Tagging
from reviewer.store.database import AMONG, Database, pages
from reviewer.store.entries import (
    Entry,
    Kind,
    Row,
    chain_hash,
    judgments_from,
    retractions_in,
    rulings_from,
    taggings_from,
)

_COLUMNS = "id, kind, author, role, item, body"
_LONG_PAGE = 5_000
_ALL = 2**63 - 1
_RETRACTED = "SELECT value FROM log AS r, json_each(r.body, '$.ids') WHERE r.kind = 'retraction'"
# It reads only the item's own retractions, so a large retraction slows nothing else.
_NOT_RETRACTED = f"NOT EXISTS ({_RETRACTED} AND r.item = log.item AND value = log.id)"
_Said = TypeVar("_Said", Entry, Judgment, Ruling, Tagging)


def by_item(said: Iterable[_Said]) -> dict[str, list[_Said]]:
    """Groups what the `_on` methods give."""
    return {item: list(each) for item, each in groupby(said, attrgetter("item"))}


class Bookmarks:
    """Named places in the log: its head, and how far the stored disputes reach."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> str:
        return self._database.value("SELECT value FROM bookmarks WHERE name = ?", name) or ""

    def set(self, name: str, value: str) -> None:
        self._database.run("INSERT OR REPLACE INTO bookmarks VALUES (?, ?)", name, value)


class Log:
    """Filters are `role`, `author` and `item`; None matches all.

    Someone who was renamed goes by their present name. Only `walk` gives entries as they are stored.
    The methods that end in `_on` give item after item, and look only at the first `length` entries.
    """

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

    def head_at(self, length: int) -> str | None:
        """What the head was when the log was this long."""
        head: str | None = self._database.value("SELECT chain FROM log WHERE seq = ?", length)
        return head

    def had_head(self, start: str) -> bool:
        """Whether its head has ever begun with these characters."""
        return bool(self._database.value("SELECT 1 FROM log WHERE instr(chain, ?) = 1 LIMIT 1", start))

    def append(self, *entries: Row) -> None:
        with self._database.transaction():
            chain = self.head
            for page in pages(entries, _LONG_PAGE):
                self._update_items_judged(page)
                rows = ((*entry, chain := chain_hash(chain, entry)) for entry in page)
                self._database.insert(f"log ({_COLUMNS}, chain)", rows)
            self._bookmarks.set("head", chain)

    def present_names(self) -> dict[tuple[str, str], str]:
        """By role and former name."""
        names: dict[tuple[str, str], str] = {}
        sql = "SELECT role, json_extract(body, '$.was'), author FROM log WHERE kind = 'renamed' ORDER BY seq"
        for role, was, now in self._database.rows(sql):
            names |= {former: now for former, name in names.items() if (former[0], name) == (role, was)}
            names[role, was] = now
        return names

    def present_name(self, name: str, role: str) -> str:
        return self.present_names().get((role, name), name)

    def authors(self, kind: Kind, role: str) -> list[str]:
        """All who have such an entry, in order of name."""
        names = self.present_names()
        authors = self._database.column(
            "SELECT DISTINCT author FROM log WHERE kind = ? AND role = ?", kind, role
        )
        return sorted({names.get((role, author), author) for author in authors})

    def entries(self, *kinds: Kind, **filters: str | None) -> list[Entry]:
        return list(map(Entry._make, self._rows(kinds, **filters)))

    def entries_on(
        self, items: Sequence[str], *kinds: Kind, length: int = _ALL, **filters: str
    ) -> list[Entry]:
        return list(map(Entry._make, self._rows_on(items, kinds, length, **filters)))

    def entries_after(self, length: int) -> list[Entry]:
        rows = self._database.rows(f"SELECT {_COLUMNS} FROM log WHERE seq > ? ORDER BY seq", length)
        return list(map(Entry._make, self._renamed(rows)))

    def judgments(
        self, role: Role = "reviewer", *, author: str | None = None, item: str | None = None
    ) -> list[Judgment]:
        return judgments_from(self._rows(("judgment", "retraction"), role=role, author=author, item=item))

    def judgments_on(
        self, items: Sequence[str], role: Role = "reviewer", *, author: str | None = None, length: int = _ALL
    ) -> list[Judgment]:
        kinds: tuple[Kind, ...] = ("judgment", "retraction")
        return judgments_from(self._rows_on(items, kinds, length, role=role, author=author))

    def rulings_on(self, items: Sequence[str], *, length: int = _ALL) -> list[Ruling]:
        return rulings_from(self._rows_on(items, ("ruling", "retraction"), length, role="adjudicator"))

    def taggings(self, author: str | None = None) -> list[Tagging]:
        return taggings_from(self._rows(("tags", "retraction"), author=author))

    def taggings_on(
        self, items: Sequence[str], author: str | None = None, *, length: int = _ALL
    ) -> list[Tagging]:
        return taggings_from(self._rows_on(items, ("tags", "retraction"), length, author=author))

    def some_judgments(self, author: str, most: int) -> list[Judgment]:
        """A reviewer's judgments in order of item code, which is a random sample. None is retracted."""
        where, values = self._where(["judgment"], role="reviewer", author=author)
        sql = f"SELECT * FROM (SELECT {_COLUMNS} FROM {where} LIMIT {most}) AS log WHERE {_NOT_RETRACTED}"
        return judgments_from(self._renamed(self._database.rows(sql, *values)))

    def has(self, kind: Kind, **filters: str | None) -> bool:
        where, values = self._where([kind], None, **filters)
        return bool(self._database.rows(f"SELECT 1 FROM {where} LIMIT 1", *values))

    def count(self, kind: Kind, **filters: str | None) -> int:
        where, values = self._where([kind], None, **filters)
        return int(self._database.value(f"SELECT count(*) FROM {where}", *values))

    def position(self, kind: Kind) -> int | None:
        """The number of the first entry of this kind."""
        position: int | None = self._database.value("SELECT min(+seq) FROM log WHERE kind = ?", kind)
        return position

    def items_with(self, kind: Kind, **filters: str | None) -> set[str]:
        """Retracted entries count here: their author has still seen the item."""
        where, values = self._where([kind], None, **filters)
        return set(self._database.column(f"SELECT item FROM {where}", *values))

    def items_judged(self, role: Role) -> dict[str, int]:
        """On how many items each author has a judgment that is not retracted. `append` keeps the count."""
        sql = "SELECT author, items FROM judged WHERE role = ? AND items != 0 ORDER BY author"
        return dict(self._database.rows(sql, role))

    def recount_items_judged(self, role: Role) -> dict[str, int]:
        authors = self.authors("judgment", role)
        return {author: n for author in authors if (n := len({*self._unretracted(role, author).values()}))}

    def items_answered_by(self, reviewer: str) -> set[str]:
        """The items on which they have a judgment that is not retracted."""
        return set(self._unretracted("reviewer", reviewer).values())

    def items_ruled(self, author: str | None = None) -> set[str]:
        """The items with a ruling that is not retracted."""
        where, values = self._where(["ruling"], role="adjudicator", author=author)
        return set(self._database.column(f"SELECT item FROM {where} AND {_NOT_RETRACTED}", *values))

    def retracted_ids(self) -> set[str]:
        return set(self._database.column(_RETRACTED))

    def latest(self, *kinds: Kind) -> Entry | None:
        where, values = self._where(kinds)
        sql = f"SELECT {_COLUMNS} FROM log WHERE seq = (SELECT max(+seq) FROM {where})"
        return next(map(Entry._make, self._renamed(self._database.rows(sql, *values))), None)

    def find(self, ids: Sequence[str]) -> dict[str, Entry]:
        """Those that are on the record."""
        rows = self._database.rows(f"SELECT {_COLUMNS} FROM log WHERE id {AMONG}", json.dumps(ids))
        return {row[0]: Entry._make(row) for row in self._renamed(rows)}

    def items_answered_after(self, length: int) -> set[str]:
        kinds = "+kind IN ('judgment', 'ruling', 'retraction') AND +role != 'judge'"
        return set(self._database.column(f"SELECT item FROM log WHERE seq > ? AND {kinds}", length))

    def items_answered_twice(self) -> set[str]:
        """Those with several rulings, or with several judgments from one reviewer."""
        if self.present_names():  # one person's judgments may stand under two names
            return self.items_with("judgment", role="reviewer") | self.items_with("ruling")
        return set(
            self._database.column(
                "SELECT item FROM log WHERE kind = 'judgment' AND role = 'reviewer' GROUP BY author, item "
                "HAVING count(*) > 1 "
                "UNION SELECT item FROM log WHERE kind = 'ruling' GROUP BY +item HAVING count(*) > 1"
            )
        )

    def walk(self) -> Iterator[tuple[int, Entry, str]]:
        """Number, entry and chain hash, in order. A page at a time, so that writers are not held up."""
        last, length = 0, self.length
        sql = f"SELECT seq, {_COLUMNS}, chain FROM log WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?"
        while page := self._database.rows(sql, last, length, _LONG_PAGE):
            last = page[-1][0]
            yield from ((row[0], Entry._make(row[1:-1]), row[-1]) for row in page)

    def _update_items_judged(self, entries: Sequence[Row]) -> None:
        """For entries that are about to be appended."""
        touched: dict[tuple[str, str], set[str]] = defaultdict(set)
        arriving: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for name, kind, author, role, item, _ in entries:
            if kind in ("judgment", "retraction"):
                touched[role, author].add(item)
            if kind == "judgment":
                arriving[role, author][name] = item
        retracted = retractions_in(entries)
        for (role, author), items in touched.items():
            before = self._unretracted(role, author, list(items))
            after = {
                item for name, item in (before | arriving[role, author]).items() if name not in retracted
            }
            self._database.run(
                "INSERT INTO judged VALUES (?,?,?) ON CONFLICT DO UPDATE SET items = items + ?3",
                *(role, self.present_name(author, role), len(after) - len(set(before.values()))),
            )

    def _unretracted(self, role: str, author: str, items: Sequence[str] | None = None) -> dict[str, str]:
        """By id, the item of each of the author's judgments that is not retracted: on these items, or all."""
        where, values = self._where(["judgment"], items, role=role, author=author)
        if self.has("retraction", role=role, author=author):
            where += f" AND {_NOT_RETRACTED}"
        return dict(self._database.rows(f"SELECT id, item FROM {where}", *values))

    def _where(
        self, kinds: Sequence[Kind], items: Sequence[str] | None = None, **filters: str | None
    ) -> tuple[str, list[str]]:
        """What follows FROM in a query, and its values."""
        wanted: dict[str, Sequence[str]] = {"kind": kinds}
        wanted |= {column: [value] for column, value in filters.items() if value is not None}
        role, author = filters.get("role"), filters.get("author")
        if author is not None:
            names = {was: now for (of, was), now in self.present_names().items() if role in (None, of)}
            author = names.get(author, author)
            wanted["author"] = [author, *(was for was, now in names.items() if now == author)]
        tests = [f"{column} IN ({','.join('?' * len(values))})" for column, values in wanted.items()]
        values = [value for each in wanted.values() for value in each]
        if items is not None:
            tests.append(f"item {AMONG}")
            values.append(json.dumps(items))
        # Without statistics, SQLite would rather walk every judgment than look an item up.
        by_item = (items is not None or "item" in wanted) and not {"role", "author"} <= wanted.keys()
        return f"log {'INDEXED BY idx_log_item_kind' if by_item else ''} WHERE {' AND '.join(tests)}", values

    def _rows(self, kinds: Sequence[Kind], **filters: str | None) -> list[Any]:
        where, values = self._where(kinds, None, **filters)
        return self._renamed(self._database.rows(f"SELECT {_COLUMNS} FROM {where} ORDER BY +seq", *values))

    def _rows_on(
        self, items: Sequence[str], kinds: Sequence[Kind], length: int, **filters: str | None
    ) -> list[Any]:
        where, values = self._where(kinds, items, **filters)
        sql = f"SELECT {_COLUMNS} FROM {where} AND +seq <= ? ORDER BY +item, seq"
        return self._renamed(self._database.rows(sql, *values, length))

    def _renamed(self, rows: list[Any]) -> list[Any]:
        if not (names := rows and self.present_names()):
            return rows
        return [(*row[:2], names.get((row[3], row[2]), row[2]), *row[3:]) for row in rows]
