"""The tables of review.db. A packet has the same ones."""

from typing import TYPE_CHECKING

from reviewer.store.migrations import StoredFormat

if TYPE_CHECKING:
    from sqlite_utils import Database


def _first_format(db: "Database") -> None:
    # The record. The other tables are sealed by hashes in it, or can be derived from it.
    entry = dict.fromkeys(("id", "kind", "author", "role", "item", "body", "chain"), str)
    db.create_table("log", {"seq": int, **entry}, pk="seq", not_null=set(entry))
    db.table("log").create_index(["id"], unique=True)
    db.table("log").create_index(["kind", "role", "author", "item"])
    db.table("log").create_index(["item", "kind"])

    db.create_table("items", dict.fromkeys(("code", "task", "sha256", "state", "forfeit"), str), pk="code")
    section = dict.fromkeys(("title", "kind", "stage", "side", "landmarks", "text"), str)
    db.create_table(
        "sections",
        {"item": str, "place": int, **section},
        pk=("item", "place"),
        foreign_keys=[("item", "items", "code")],
    )

    db.create_table("practice", {"place": int, "body": str}, pk="place")

    planned = {"reviewer": str, "position": int, "item": str, "task": str}
    counters = dict.fromkeys(("swapped", "third_opinion", "due", "waiting", "skipped"), int)
    db.create_table(
        "assignments",
        {**planned, **counters, "flag": str},
        pk=("item", "reviewer"),
        foreign_keys=[("item", "items", "code")],
    )
    db.table("assignments").create_index(["reviewer", "position"])
    db.table("assignments").create_index(["reviewer", "task", "due"])
    db.execute(
        "CREATE INDEX open_assignments ON assignments (reviewer, waiting, skipped, position) WHERE due < 3"
    )

    db.create_table(
        "drafts",
        {"reviewer": str, "item": str, "stage": str, "revision": int, "sheet": str},
        pk=("reviewer", "item", "stage"),
    )
    db.create_table("disputes", {"item": str, "critical": int, "width": float, "criteria": str}, pk="item")
    db.create_table("judged", {"role": str, "author": str, "items": int}, pk=("role", "author"))
    db.create_table("bookmarks", {"name": str, "value": str}, pk="name")


def _second_format(db: "Database") -> None:
    db.create_table("blobs", {"sha256": str, "content": bytes}, pk="sha256")
    db.execute("ALTER TABLE sections ADD COLUMN extras TEXT NOT NULL DEFAULT ''")
    db.execute("ALTER TABLE items ADD COLUMN points TEXT NOT NULL DEFAULT ''")
    db.create_table("invitations", {"name": str, "role": str, "token_sha256": str}, pk=("name", "role"))
    # With `due` in it, this index was half the cost of storing progress.
    db.execute("DROP INDEX idx_assignments_reviewer_task_due")
    db.table("assignments").create_index(["reviewer", "task"])
    db.execute("CREATE INDEX later_stages ON assignments (reviewer, due) WHERE due IN (1, 2)")


# A section of just over 2 KB would leave half of a 4 KB page empty.
REVIEW_FORMAT = StoredFormat(
    "a study or a packet", int.from_bytes(b"RvwS"), [_first_format, _second_format], 8_192
)
