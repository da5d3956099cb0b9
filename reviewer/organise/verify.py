"""Checking the record. Each check raises CheckFailed, naming the first thing altered."""

from dataclasses import dataclass

from reviewer.key.key import Key
from reviewer.model.errors import CheckFailed
from reviewer.model.item import item_hash
from reviewer.review.queue import as_dispute, open_disputes, urgency
from reviewer.review.standing import standings
from reviewer.review.submit import due_from
from reviewer.store.study import SEALING_KINDS, Study

_CURE = "Keep this copy as it is, and compare it with a backup."
_SHORTEST_HEAD = 8


@dataclass(frozen=True)
class Verified:
    entries: int
    items: int
    rubrics: int
    head: str
    key_checked: bool


def verify(study: Study, key: Key | None, earlier_head: str | None = None) -> Verified:
    """On a copy, so that the study's scorers wait only while that is made."""
    with study.snapshot() as copy:
        copy.database.check_pages()
        chain = check_chain(copy)
        wanted = (earlier_head or "").strip().lower()
        if earlier_head and not (len(wanted) >= _SHORTEST_HEAD and any(h.startswith(wanted) for h in chain)):
            raise _altered(study, f"the head {earlier_head} is nowhere in this log")
        items = check_items(copy)
        check_seals(copy)
        _check_derived(copy)
        if key:
            _check_key(copy, key)
        return Verified(len(chain), items, copy.revisions.number, copy.log.head, key is not None)


def check_chain(study: Study) -> list[str]:
    """Gives the chain's hashes, in order."""
    chain: list[str] = []
    for number, entry, stored in study.log.walk():
        if number != len(chain) + 1:
            raise _altered(study, f"entry {len(chain) + 1} of the log has been removed")
        if (
            not all(isinstance(part, str) for part in entry)
            or entry.chained_to("".join(chain[-1:])) != stored
        ):
            about = [
                f"{entry.kind}",
                f"by {entry.author}" * bool(entry.author),
                f"on {entry.item}" * bool(entry.item),
            ]
            raise _altered(
                study, f"entry {number} of the log ({' '.join(filter(None, about))}) has been altered"
            )
        chain.append(stored)
    if chain[-1:] != [study.log.head]:
        raise _altered(study, f"the log has been cut short, or added to, after entry {len(chain)}")
    return chain


def check_items(study: Study) -> int:
    heads = study.items.heads()
    for head in heads:
        sections = study.items.all_sections(head.code)
        is_text = all(isinstance(section.text, str) for section in sections)
        if not is_text or item_hash(head.code, head.task, head.state, head.forfeit, sections) != head.sha256:
            raise _altered(study, f"item {head.code} has been altered")
    return len(heads)


def check_seals(study: Study) -> None:
    sealed = study.latest_data(*SEALING_KINDS)
    if study.items.seal() != sealed["items_sha256"]:
        raise _altered(study, "an item has been replaced, added or removed")
    if study.assignments.seal() != sealed["plan_sha256"]:
        raise _altered(study, "the plan of who reviews what has been altered")


def _check_derived(study: Study) -> None:
    """Progress and the queue are kept for speed, and must be what the log implies."""
    items = standings(study)
    opinions = {(opinion.author, each.item.code): opinion for each in items for opinion in each.opinions}
    for slot in study.assignments.all():
        opinion = opinions[slot.reviewer, slot.item]
        if (slot.due, slot.flag) != (due_from(opinion, study.design.guess), opinion.flag):
            raise _altered(study, f"{slot.reviewer}'s progress on {slot.item} is not what the log says")
    if open_disputes(study) != sorted(filter(None, map(as_dispute, items)), key=urgency):
        raise _altered(study, "the stored queue of disputes is not what the log says")


def _check_key(study: Study, key: Key) -> None:
    key.database.check_pages()
    for batch, entry in enumerate([*study.log.entries("created"), *study.log.entries("added")], 1):
        if key.seal(batch) != entry.data["key_sha256"]:
            cause = "the key no longer matches the study: a run, its system or the protocol has been altered"
            raise CheckFailed(cause, _CURE, str(key.path))
    if key.first_altered_original() is not None:
        raise CheckFailed("a run's original content has been altered", _CURE, str(key.path))


def _altered(study: Study, what: str) -> CheckFailed:
    return CheckFailed(what, _CURE, str(study.path))
