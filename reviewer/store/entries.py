"""Judgments, rulings and events as entries of the log, and back."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from json.encoder import encode_basestring
from typing import Any, Literal, NamedTuple

import msgspec

from reviewer.model.hashing import canonical, compact, sha256
from reviewer.model.item import Stage
from reviewer.model.record import (
    Final,
    Flag,
    Judgment,
    LineNote,
    Mark,
    Origin,
    Retraction,
    Ruling,
    Sheet,
    Tag,
    Tagging,
)
from reviewer.model.text import storable

Kind = Literal[
    # What people and models said.
    "judgment",
    "ruling",
    "tags",
    "retraction",  # of one author's judgments, rulings or tags on one item, which it names by id
    "origin",  # an item takes its answers from an identical one, or from an earlier study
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
    "renamed",  # its author is the new name, and `was` the old one
    "removed",  # its author had no answers and no work
    "retracted",  # sums up the `retraction` entries just before it
    "tags-merged",  # `old` counts as `new`
    "protocol",  # declared after the study was made
    "added",
    "reblinded",
    "assigned",
    "imported",
    "packed",
    "merged",
    "key-read",
    "key-sealed",
    "unblinded",
]

# The reason of a `judge-failure` that is none: half a pair, kept so that no stop makes it be paid for again.
INTERRUPTED = "interrupted"

Row = tuple[Any, ...]  # an Entry, or the same as SQLite gives it


class Entry(NamedTuple):
    id: str
    kind: Kind
    author: str
    role: str
    item: str
    body: str  # JSON, hashed exactly as stored

    @property
    def data(self) -> dict[str, Any]:
        loaded: dict[str, Any] = json.loads(self.body)
        return loaded


def chain_hash(previous: str, entry: Row) -> str:
    # The same text as canonical(entry[:5]), in a third of the time. An import does this under the lock.
    columns = storable(",".join(map(encode_basestring, entry[:5])))
    return sha256(f"{previous}\n[{columns}]\n{entry[5]}")


def new_id() -> str:
    return os.urandom(16).hex()


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def event(kind: Kind, data: Mapping[str, Any], author: str = "", role: str = "", item: str = "") -> Entry:
    return Entry(new_id(), kind, author, role, item, canonical({**data, "at": now()}))


def sheet_data(sheet: Sheet) -> dict[str, Any]:
    """Without the fields that are blank."""
    data: dict[str, Any] = {"answers": sheet.answers}
    if sheet.notes:
        data["notes"] = sheet.notes
    if sheet.line_notes:
        data["line_notes"] = [note._asdict() for note in sheet.line_notes]
    if sheet.flag:
        data["flag"] = sheet.flag
    if seconds := round(sheet.seconds, 2):
        data["seconds"] = seconds
    if sheet.tags:
        data["tags"] = _tags_data(sheet.tags)
    if sheet.open_points:
        data["open_points"] = sheet.open_points
    return data


def sheet_from(data: Mapping[str, Any]) -> Sheet:
    line_notes = tuple([LineNote(**note) for note in data["line_notes"]]) if "line_notes" in data else ()
    return Sheet(
        data["answers"],
        data.get("notes", {}),
        line_notes,
        data.get("flag", ""),
        data.get("seconds", 0.0),
        tuple([Tag(**tag) for tag in data["tags"]]) if "tags" in data else (),
        data.get("open_points", {}),
    )


class _JudgmentBody(msgspec.Struct, omit_defaults=True):
    """What a judgment's entry holds beside its columns. Typed, since that halves the time to read one."""

    stage: Stage
    item_sha256: str
    rubric_sha256: str
    revision: int
    answers: Mapping[str, Any]
    notes: Mapping[str, str] = {}
    line_notes: tuple[dict[str, Any], ...] = ()
    flag: Flag = ""
    seconds: float = 0.0
    supersedes: tuple[str, ...] = ()
    marks: tuple[Mark, ...] = ()
    imported: bool = False
    swapped: bool = False
    at: str = ""
    details: Mapping[str, Any] | None = None


def judgment_entry(judgment: Judgment) -> Entry:
    sheet = judgment.sheet
    body = _JudgmentBody(
        judgment.stage,
        judgment.item_sha256,
        judgment.rubric_sha256,
        judgment.revision,
        sheet.answers,
        sheet.notes,
        tuple([note._asdict() for note in sheet.line_notes]) if sheet.line_notes else (),
        sheet.flag,
        round(sheet.seconds, 2) if sheet.seconds else 0.0,
        judgment.supersedes,
        judgment.marks,
        judgment.imported,
        judgment.swapped,
        judgment.at,
        judgment.details or None,
    )
    return Entry(
        judgment.id, "judgment", judgment.author, judgment.role, judgment.item, compact(body).decode()
    )


_decode_judgment = msgspec.json.Decoder(_JudgmentBody).decode


def judgments_from(entries: Sequence[Row]) -> list[Judgment]:
    """`entries` are judgments and the retractions of any of them. An item's are in the log's order."""
    retracted, judgments, disputed = retractions_in(entries), [], set()
    for name, kind, author, role, item, text in entries:
        if kind == "retraction":
            disputed.update([(author, item)] if json.loads(text)["disputed"] else [])
            continue
        body = _decode_judgment(text)
        # Told by the order of the log, since a packet cannot know of a retraction.
        if disputed and (author, item) in disputed and "after-dispute" not in body.marks:
            body.marks += ("after-dispute",)
        line_notes = tuple([LineNote(**note) for note in body.line_notes]) if body.line_notes else ()
        judgment = Judgment(
            name,
            author,
            role,
            item,
            body.stage,
            Sheet(body.answers, body.notes, line_notes, body.flag, body.seconds),
            body.item_sha256,
            body.rubric_sha256,
            body.revision,
            body.supersedes,
            body.marks,
            body.imported,
            body.swapped,
            body.at,
            body.details,
            retracted.get(name),
        )
        judgments.append(judgment)
    return judgments


def ruling_entry(ruling: Ruling) -> Entry:
    data = ruling._asdict()
    del data["retracted"]
    name, author, item = (data.pop(column) for column in ("id", "author", "item"))
    return Entry(name, "ruling", author, "adjudicator", item, canonical(data))


def rulings_from(entries: Sequence[Row]) -> list[Ruling]:
    """`entries` are rulings and the retractions of any of them."""
    retracted, rulings = retractions_in(entries), []
    for name, kind, author, _, item, text in entries:
        if kind != "retraction":
            data = json.loads(text)
            data.update((field, tuple(data[field])) for field in ("saw", "supersedes", "marks"))
            rulings.append(Ruling(name, author, item, **data, retracted=retracted.get(name)))
    return rulings


def tags_entry(
    author: str, role: str, item: str, tags: Sequence[Tag], supersedes: Sequence[str] = ()
) -> Entry:
    return event("tags", {"tags": _tags_data(tags), "supersedes": supersedes}, author, role, item)


def taggings_from(entries: Sequence[Row]) -> list[Tagging]:
    """`entries` are of the kind `tags`, and the retractions of any of them."""
    retracted, taggings = retractions_in(entries), []
    for name, kind, author, _, item, text in entries:
        if kind != "retraction":
            data = json.loads(text)
            tags = tuple(Tag(**tag) for tag in data["tags"])
            taggings.append(Tagging(name, author, item, tags, tuple(data["supersedes"]), retracted.get(name)))
    return taggings


def _tags_data(tags: Sequence[Tag]) -> list[dict[str, Any]]:
    return [{field: value for field, value in tag._asdict().items() if value} for tag in tags]


def retraction_entry(author: str, role: str, item: str, ids: Sequence[str], why: Retraction) -> Entry:
    """Filed under the author, role and item of what it retracts, so that one query finds both."""
    return event("retraction", {"ids": sorted(ids), **why._asdict()}, author, role, item)


def retractions_in(entries: Sequence[Row]) -> dict[str, Retraction]:
    """By the id of each entry that they retract."""
    bodies = (msgspec.json.decode(entry[5]) for entry in entries if entry[1] == "retraction")
    return {
        name: Retraction(data["reason"], data["scope"], data["disputed"])
        for data in bodies
        for name in data["ids"]
    }


def origin_entry(item: str, origin: Origin) -> Entry:
    return event("origin", {field: value for field, value in origin._asdict().items() if value}, item=item)


def origin_from(entry: Entry) -> Origin:
    data = entry.data
    del data["at"]
    data["finals"] = {name: Final(*each) for name, each in data.get("finals", {}).items()}
    return Origin(**data)
