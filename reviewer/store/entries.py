"""Judgments, rulings and events as entries of the log, and back."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from sys import intern
from typing import Any, Literal, NamedTuple

from reviewer.model.hashing import canonical, sha256
from reviewer.model.record import Judgment, LineNote, Ruling, Sheet

Kind = Literal[
    # What people and models said.
    "judgment",
    "ruling",
    "practice",
    "sight",  # an adjudicator saw an item
    "opened",  # a later stage of a task opened for a reviewer; its `item` is the task's code
    "judge",  # a model judge and its settings
    "judge-failure",
    # What happened to the study.
    "created",
    "packet",  # opens a packet's own log, in place of `created`
    "rubric",
    "enrolled",
    "added",
    "reblinded",
    "assigned",
    "imported",
    "packed",
    "merged",
    "key-read",
    "unblinded",
]


class Entry(NamedTuple):
    id: str
    kind: Kind
    author: str
    role: str
    item: str
    body: str  # canonical JSON, hashed exactly as stored

    @property
    def data(self) -> dict[str, Any]:
        loaded: dict[str, Any] = json.loads(self.body)
        return loaded

    def chained_to(self, previous: str) -> str:
        return sha256(f"{previous}\n{canonical(self[:5])}\n{self.body}")


def new_id() -> str:
    return os.urandom(16).hex()


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def event(kind: Kind, data: Mapping[str, Any], author: str = "", role: str = "", item: str = "") -> Entry:
    return Entry(new_id(), kind, author, role, item, canonical({**data, "at": now()}))


def sheet_data(sheet: Sheet) -> dict[str, Any]:
    extras = {
        "notes": sheet.notes,
        "line_notes": [note._asdict() for note in sheet.line_notes],
        "flag": sheet.flag,
        "seconds": round(sheet.seconds, 2),
    }
    return {"answers": sheet.answers, **{name: value for name, value in extras.items() if value}}


def sheet_from(data: Mapping[str, Any]) -> Sheet:
    line_notes = tuple(LineNote(**note) for note in data["line_notes"]) if "line_notes" in data else ()
    return Sheet(
        data["answers"], data.get("notes", {}), line_notes, data.get("flag", ""), data.get("seconds", 0.0)
    )


def judgment_entry(judgment: Judgment) -> Entry:
    fields = judgment._asdict()
    name, author, role, item = (fields.pop(column) for column in ("id", "author", "role", "item"))
    data = sheet_data(fields.pop("sheet")) | {field: value for field, value in fields.items() if value}
    return Entry(name, "judgment", author, role, item, canonical(data))


def judgments_from(entries: Sequence[tuple[Any, ...]]) -> list[Judgment]:
    """Decoded as one array, so that they share their keys, which saves time and memory."""
    bodies = json.loads(f"[{','.join([entry[5] for entry in entries])}]")
    return [_judgment(entry, data) for entry, data in zip(entries, bodies, strict=True)]


def _judgment(entry: tuple[Any, ...], data: dict[str, Any]) -> Judgment:
    name, _, author, role, item, _ = entry
    return Judgment(
        name,
        intern(author),
        role,
        item,
        data["stage"],
        sheet_from(data),
        data["item_sha256"],
        intern(data["rubric_sha256"]),
        data["revision"],
        tuple(data.get("supersedes", ())),
        tuple(data.get("marks", ())),
        data.get("imported", False),
        data.get("swapped", False),
        data.get("at", ""),
        data.get("details"),
    )


def ruling_entry(ruling: Ruling) -> Entry:
    data = ruling._asdict()
    name, author, item = (data.pop(column) for column in ("id", "author", "item"))
    return Entry(name, "ruling", author, "adjudicator", item, canonical(data))


def ruling_from(entry: tuple[Any, ...]) -> Ruling:
    name, _, author, _, item, body = entry
    data = json.loads(body)
    data.update((field, tuple(data[field])) for field in ("saw", "supersedes", "marks"))
    return Ruling(id=name, author=author, item=item, **data)
