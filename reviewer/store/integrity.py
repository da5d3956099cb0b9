"""Whether the log, the items and the plan are as they were written."""

from pathlib import Path

from reviewer.model.errors import CheckFailed
from reviewer.store.assignments import Assignments
from reviewer.store.database import Database
from reviewer.store.entries import Kind, chain_hash
from reviewer.store.items import Items
from reviewer.store.log import Log
from reviewer.store.practice import PracticeItems

_SEALING_KINDS: tuple[Kind, ...] = ("created", "packet", "added", "reblinded", "assigned")
_BROKEN_SEALS = {
    "items_sha256": "an item has been replaced, added or removed",
    "practice_sha256": "a practice item has been altered",
    "plan_sha256": "the plan of who reviews what has been altered",
}
# Hashes cover the content and order of rows, but not the numbers and names that they are stored under.
_OUT_OF_PLACE = (
    "SELECT 'the log' FROM log WHERE seq < 1",
    "SELECT 'item ' || item FROM sections GROUP BY item HAVING min(place) != 0 OR max(place) >= count(*)",
    "SELECT 'a practice item' FROM practice GROUP BY 1 HAVING min(place) != 0 OR max(place) >= count(*)",
    "SELECT 'a bookmark' FROM bookmarks WHERE name NOT IN ('head', 'disputes')",
)


def seals(database: Database) -> dict[str, str]:
    """The hashes of what is stored outside the log, as it now stands."""
    return {
        "items_sha256": Items(database).seal(),
        "practice_sha256": PracticeItems(database).seal(),
        "plan_sha256": Assignments(database).seal(),
    }


def check_record(database: Database) -> None:
    """Raises at the first thing altered."""
    database.check_pages()
    try:
        _check_chain(database)
        _check_items(database)
        _check_seals(database)
    except (TypeError, ValueError, AttributeError):
        raise database.damaged("a value is not of its column's type") from None


def altered(file: Path, what: str) -> CheckFailed:
    return CheckFailed(what, "Keep this copy as it is, and compare it with a backup.", str(file))


def _check_chain(database: Database) -> None:
    log, last, number = Log(database), "", 0
    for expected, (number, entry, stored) in enumerate(log.walk(), 1):
        if number != expected:
            raise altered(database.path, f"entry {expected} of the log has been removed")
        if not isinstance(entry.body, str) or chain_hash(last, entry) != stored:
            by, on = f" by {entry.author}" if entry.author else "", f" on {entry.item}" if entry.item else ""
            raise altered(database.path, f"entry {number} of the log ({entry.kind}{by}{on}) has been altered")
        last = stored
    if not number or last != log.head:
        raise altered(database.path, f"the log has been cut short, or added to, after entry {number}")


def _check_items(database: Database) -> None:
    if what := Items(database).first_altered() or next(
        filter(None, map(database.value, _OUT_OF_PLACE)), None
    ):
        raise altered(database.path, f"{what} has been altered")


def _check_seals(database: Database) -> None:
    entry = Log(database).latest(*_SEALING_KINDS)
    sealed = entry.data if entry else {}
    for name, seal in seals(database).items():
        if seal != sealed.get(name):
            raise altered(database.path, _BROKEN_SEALS[name])
