"""Whether the log, the items and the plan are as they were written."""

from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.model.errors import CheckFailed
from reviewer.model.item import item_hash
from reviewer.store.entries import Kind

if TYPE_CHECKING:
    from reviewer.store.study import Study

_SEALING_KINDS: tuple[Kind, ...] = ("created", "packet", "added", "reblinded", "assigned")


def check_record(study: "Study") -> list[str]:
    """Raises at the first thing altered. Gives the chain's hashes, in order."""
    study.database.check_pages()
    try:
        chain = _check_chain(study)
        _check_items(study)
        _check_seals(study)
    except (TypeError, ValueError, AttributeError):
        raise study.database.damaged("a value is not of its column's type") from None
    return chain


def altered(file: Path, what: str) -> CheckFailed:
    return CheckFailed(what, "Keep this copy as it is, and compare it with a backup.", str(file))


def _check_chain(study: "Study") -> list[str]:
    chain: list[str] = []
    for number, entry, stored in study.log.walk():
        if number != len(chain) + 1:
            raise altered(study.path, f"entry {len(chain) + 1} of the log has been removed")
        if (
            not all(isinstance(part, str) for part in entry)
            or entry.chained_to("".join(chain[-1:])) != stored
        ):
            about = [
                f"{entry.kind}",
                f"by {entry.author}" * bool(entry.author),
                f"on {entry.item}" * bool(entry.item),
            ]
            raise altered(
                study.path, f"entry {number} of the log ({' '.join(filter(None, about))}) has been altered"
            )
        chain.append(stored)
    if chain[-1:] != [study.log.head]:
        raise altered(study.path, f"the log has been cut short, or added to, after entry {len(chain)}")
    return chain


def _check_items(study: "Study") -> None:
    for head in study.items.heads():
        sections = study.items.all_sections(head.code)
        is_text = all(isinstance(section.text, str) for section in sections)
        if not is_text or item_hash(head.code, head.task, head.state, head.forfeit, sections) != head.sha256:
            raise altered(study.path, f"item {head.code} has been altered")


def _check_seals(study: "Study") -> None:
    sealed = study.latest_data(*_SEALING_KINDS)
    if study.items.seal() != sealed["items_sha256"]:
        raise altered(study.path, "an item has been replaced, added or removed")
    if study.practice.seal() != sealed["practice_sha256"]:
        raise altered(study.path, "a practice item has been altered")
    if study.assignments.seal() != sealed["plan_sha256"]:
        raise altered(study.path, "the plan of who reviews what has been altered")
