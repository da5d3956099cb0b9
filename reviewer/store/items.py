"""The stored items, and the files, images and points that they share."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.hashing import canonical
from reviewer.model.item import (
    STAGES,
    WORK_KINDS,
    Item,
    ItemHead,
    Section,
    SectionKind,
    Side,
    Stage,
    item_hash,
    section_from_json,
)
from reviewer.store.database import AMONG, Database, pages
from reviewer.store.row_order import row_id

_HEAD = "code, task, sha256, state, forfeit"
_SECTION = "title, kind, stage, side, landmarks, text, extras"
_FEW = 50  # items read at once, since one can be large


class ItemRows(NamedTuple):
    """An item ready to store. Plain tuples cross between processes quickly."""

    item: tuple[object, ...]
    sections: list[tuple[object, ...]]
    blobs: list[tuple[str, bytes]]

    @property
    def code(self) -> str:
        return str(self.item[0])

    @property
    def sha256(self) -> str:
        return str(self.item[2])


def item_rows(item: Item, blobs: Mapping[str, bytes] | None = None) -> ItemRows:
    """`blobs` holds, by hash, the files and images that its sections name and that are not yet stored."""
    points = hashlib.sha256(item.points.encode()).hexdigest() if item.points else ""
    contents = {**(blobs or {}), **({points: item.points.encode()} if points else {})}
    sections = [
        (row_id(item.code, place), item.code, place, *_section_row(section))
        for place, section in enumerate(item.sections)
    ]
    return ItemRows((*item.head, points, row_id(item.code)), sections, blob_rows(contents))


def blob_rows(blobs: Mapping[str, bytes]) -> list[tuple[str, bytes]]:
    if not blobs:
        return []
    import zstandard

    return [(sha256, zstandard.compress(content, 3)) for sha256, content in blobs.items()]


class Items:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._points = lru_cache(1_000)(lambda sha256: self.blob(sha256).decode() if sha256 else "")

    def put(self, items: Iterable[ItemRows]) -> None:
        """A known code keeps its place, and takes the new hash and sections."""
        listed = list(items)
        codes = json.dumps([rows.code for rows in listed])
        self._database.run(f"DELETE FROM sections WHERE item {AMONG}", codes)
        updated = "ON CONFLICT (code) DO UPDATE SET sha256 = excluded.sha256, points = excluded.points"
        self._database.insert(f"items ({_HEAD}, points, rowid)", [rows.item for rows in listed], updated)
        self._database.run_many(
            f"INSERT INTO sections (rowid, item, place, {_SECTION}) VALUES (?,?,?,?,?,?,?,?,?,?)",
            [section for rows in listed for section in rows.sections],
        )
        self.put_blobs([blob for rows in listed for blob in rows.blobs])

    def put_blobs(self, rows: Iterable[tuple[str, bytes]]) -> None:
        """Each is numbered by its hash, so that where it lies does not say when it came."""
        self._database.run_many(
            "INSERT INTO blobs (rowid, sha256, content) VALUES (?,?,?) ON CONFLICT (sha256) DO NOTHING",
            [(int(sha256[:15], 16), sha256, content) for sha256, content in rows],
        )

    def drop_unused_blobs(self) -> None:
        """After items are blinded again, so that no file stays as it was masked before."""
        self._database.run(
            "DELETE FROM blobs WHERE sha256 NOT IN (SELECT points FROM items "
            "UNION SELECT atom FROM sections, json_tree(nullif(extras, '')) WHERE type = 'text' "
            "UNION SELECT atom FROM practice, json_tree(body) WHERE type = 'text')"
        )

    def copy_from(self, other: "Items", codes: Iterable[str]) -> None:
        """Those items of another file, with all that they refer to. They are in memory together."""
        items = list(other.each(codes))
        self.put(map(item_rows, items))
        for item in items:
            self.copy_blobs(other, item)

    def copy_blobs(self, other: "Items", item: Item) -> None:
        sql = "SELECT sha256, content FROM blobs WHERE sha256 = ?"
        for sha256 in (sha256 for section in item.sections for sha256 in section.blobs()):
            self.put_blobs(other._database.rows(sql, sha256))

    def heads(self, codes: Iterable[str] | None = None) -> list[ItemHead]:
        """Of these items, or of all, in order of code."""
        where, values = ("", []) if codes is None else (f"WHERE code {AMONG}", [json.dumps(sorted(codes))])
        rows = self._database.rows(f"SELECT {_HEAD} FROM items {where} ORDER BY code", *values)
        return list(map(ItemHead._make, rows))

    def hashes(self) -> dict[str, str]:
        """By code."""
        return dict(self._database.rows("SELECT code, sha256 FROM items ORDER BY code"))

    def tasks_of_open(self) -> dict[str, str]:
        """The task of each item that can be reviewed, by code."""
        return dict(self._database.rows("SELECT code, task FROM items WHERE state = 'open'"))

    def codes_by_task(self, tasks: Iterable[str]) -> dict[str, list[str]]:
        """Of every item of those tasks, whatever its state."""
        codes: dict[str, list[str]] = {task: [] for task in tasks}
        sql = f"SELECT task, code FROM items WHERE task {AMONG} ORDER BY code"
        for task, code in self._database.rows(sql, json.dumps([*codes])):
            codes[task].append(code)
        return codes

    def count(self) -> int:
        return int(self._database.value("SELECT count(*) FROM items"))

    def count_open(self) -> int:
        return int(self._database.value("SELECT count(*) FROM items WHERE state = 'open'"))

    def has_images(self) -> bool:
        with_images = """SELECT 1 FROM sections WHERE extras LIKE '%"images"%'"""
        return bool(self._database.value(f"SELECT EXISTS (SELECT 1 FROM blobs) AND EXISTS ({with_images})"))

    def find(self, code: str) -> ItemHead | None:
        rows = self._database.rows(f"SELECT {_HEAD} FROM items WHERE code = ?", code)
        return ItemHead._make(rows[0]) if rows else None

    def head(self, code: str) -> ItemHead:
        found = self.find(code) or self.find(code.strip().upper())
        if found is None:
            near = self._database.column(
                "SELECT code FROM items WHERE code LIKE ? LIMIT 5000", f"{code[:1]}%"
            )
            raise ReviewerError(
                f'there is no item "{code}"',
                f"{did_you_mean(code, near)}An item's code stands at the top of its screen.",
                str(self._database.path),
            )
        return found

    def get(self, code: str, stages: Collection[Stage] = ("product", "process")) -> Item:
        """The item, with only the sections of those stages."""
        (item,) = self.each([self.head(code).code], stages)
        return item

    def each(
        self, codes: Iterable[str], stages: Collection[Stage] = ("product", "process")
    ) -> Iterator[Item]:
        """Those items in the order given, read a few at a time."""
        for page in pages(codes, _FEW):
            sql = f"SELECT {_HEAD}, points FROM items WHERE code {AMONG}"
            rows = {row[0]: row for row in self._database.rows(sql, json.dumps(page))}
            sections = self._sections(page, stages)
            for code, task, sha256, state, forfeit, points in map(rows.__getitem__, page):
                yield Item(code, task, sha256, tuple(sections[code]), state, forfeit, self._points(points))

    def points_on(self, codes: Iterable[str]) -> dict[str, str]:
        """`Item.points` for each of those items, without reading their sections."""
        rows = self._database.rows(f"SELECT code, points FROM items WHERE code {AMONG}", json.dumps([*codes]))
        return {code: self._points(points) for code, points in rows}

    def has_checkouts(self) -> bool:
        return bool(self._database.value("SELECT 1 FROM sections WHERE extras LIKE '%\"checkout\"%' LIMIT 1"))

    def work_lengths(self, codes: Iterable[str], stages: Collection[Stage]) -> dict[tuple[str, str], int]:
        """By code and side, the characters in those stages' sections that are `is_work`."""
        sql = (
            f"SELECT item, side, sum(length(text)) FROM sections WHERE item {AMONG} AND stage {AMONG} "
            f"AND kind {AMONG} AND extras NOT LIKE '%\"is_field\":true%' GROUP BY item, side"
        )
        rows = self._database.rows(sql, *(json.dumps([*each]) for each in (codes, stages, WORK_KINDS)))
        return {(code, side): length for code, side, length in rows}

    def blob(self, sha256: str) -> bytes:
        """A file's text in UTF-8, or an image as PNG."""
        if (content := self._blob(sha256)) is None:
            raise self._database.damaged("a stored file or image is missing or altered")
        return content

    def seal(self) -> str:
        """One hash over every item's hash."""
        return self._database.seal("code, sha256", "items ORDER BY code")

    def first_altered(self) -> str | None:
        """What is no longer as it was stored, such as "item K7QM-2D"."""
        sound = {
            sha for sha in self._database.column("SELECT sha256 FROM blobs") if self._blob(sha) is not None
        }
        rows = self._database.rows(f"SELECT {_HEAD}, points FROM items ORDER BY code")
        for page in pages(rows, _FEW):
            by_code = self._sections([row[0] for row in page], STAGES)
            for code, task, sha256, state, forfeit, points in map(_all_text, page):
                sections = by_code[code]
                named = [sha for section in sections for sha in section.blobs()] + [points] * bool(points)
                if (
                    not sound.issuperset(named)
                    or item_hash(code, task, state, forfeit, sections, self._points(points)) != sha256
                ):
                    return f"item {code}"
        stored = self._database.value("SELECT count(*) FROM blobs")
        return "a stored file or image" if stored > len(sound) else None

    def _blob(self, sha256: str) -> bytes | None:
        import zstandard

        packed = self._database.value("SELECT content FROM blobs WHERE sha256 = ?", sha256)
        try:
            content = zstandard.decompress(packed)
        except (zstandard.ZstdError, TypeError):
            return None
        return content if hashlib.sha256(content).hexdigest() == sha256 else None

    def _sections(self, codes: Sequence[str], stages: Collection[Stage]) -> dict[str, list[Section]]:
        sql = (
            f"SELECT item, {_SECTION} FROM sections WHERE item {AMONG} AND stage {AMONG} ORDER BY item, place"
        )
        found: dict[str, list[Section]] = {code: [] for code in codes}
        for code, *row in self._database.rows(sql, json.dumps(codes), json.dumps([*stages])):
            try:
                found[code].append(_section(*_all_text(row)))
            except (ValueError, TypeError):
                raise self._database.damaged(f"item {code} cannot be read") from None
        return found


def _all_text(row: Sequence[Any]) -> Sequence[Any]:
    """A blob would be hashed as its base64, and so could pass for that text."""
    if set(map(type, row)) != {str}:
        raise TypeError
    return row


def _section_row(s: Section) -> tuple[str, ...]:
    return s.title, s.kind, s.stage, s.side, _json(s.landmarks), s.text, _json(s.extras())


def _section(
    title: str, kind: SectionKind, stage: Stage, side: Side, landmarks: str, text: str, extras: str
) -> Section:
    if not landmarks and not extras:
        return Section(title, kind, stage, text, side)
    fields = {"title": title, "kind": kind, "stage": stage, "side": side, "text": text}
    return section_from_json(
        fields | {"landmarks": json.loads(landmarks or "[]")} | json.loads(extras or "{}")
    )


def _json(value: object) -> str:
    return canonical(value) if value else ""
