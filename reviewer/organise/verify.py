"""Checking the record. It stops at, and names, the first thing altered."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from reviewer.key.key import Key
from reviewer.model.errors import CheckFailed
from reviewer.model.record import Judgment, Ruling
from reviewer.organise.parallel import can_fork, forked
from reviewer.review.progress import due_from
from reviewer.review.queue import as_dispute, open_disputes, urgency
from reviewer.review.settling import Standing
from reviewer.review.standings import Standings
from reviewer.store.assignments import Slot
from reviewer.store.database import Database, pages
from reviewer.store.disputes import OpenDispute
from reviewer.store.integrity import altered, check_record
from reviewer.store.study import Study

_SHORTEST_HEAD = 8
_LARGE_FILE = 20_000_000  # bytes


@dataclass(frozen=True)
class Verified:
    entries: int
    items: int
    rubrics: int
    head: str
    key_checked: bool


def verify(study: Study, key: Key | None, earlier_head: str | None = None) -> Verified:
    """On a copy, so that the study's scorers wait only while that is made."""
    with study.snapshot() as copy, checking_record(copy.database), copy.transaction(keep=False):
        wanted = (earlier_head or "").strip().lower()
        if earlier_head and not (len(wanted) >= _SHORTEST_HEAD and copy.log.had_head(wanted)):
            raise altered(study.path, f"the head {earlier_head} is nowhere in this log")
        try:
            _check_derived(copy)
        except (ValueError, TypeError):
            raise copy.database.damaged("its stored progress or queue cannot be read") from None
        if key:
            _check_key(key)
        return Verified(copy.log.length, copy.items.count(), copy.revisions.number, copy.log.head, bool(key))


@contextmanager
def checking_record(database: Database) -> Iterator[None]:
    """Check the log, the items and the plan: in a large file, on another core while the block runs.

    So the block must change nothing. What this check finds is raised in place of any fault of the block's.
    """
    if database.size < _LARGE_FILE or not can_fork():
        check_record(database)
        yield
        return
    with forked(lambda _: check_record(database.reopened()), 1) as submit:
        checked = submit(None)
        try:
            yield
        except Exception:
            checked.result()
            raise
        checked.result()


def _check_derived(study: Study) -> None:
    """Progress and the queue are kept for speed, and must be what the log implies."""
    if any(
        study.log.items_judged(role) != study.log.recount_items_judged(role) for role in ("reviewer", "judge")
    ):
        raise altered(study.path, "the stored count of judgments is not what the log says")
    if slot := study.assignments.first_wrongly_waiting():
        raise _wrong_progress(study, slot)
    disputes: list[OpenDispute] = []
    earlier_hashes = study.earlier_hashes()
    rubrics = [rubric.sha256 for rubric in study.revisions.rubrics]
    for page in pages(Standings(study)):
        for standing in page:
            if not _is_of_its_item(standing, rubrics, earlier_hashes):
                what = f"an answer on {standing.item.code} was given to another item or rubric"
                raise altered(study.path, what)
        _check_progress(study, page)
        disputes += filter(None, map(as_dispute, page))
    if study.disputes.log_length > study.log.length or open_disputes(study) != sorted(disputes, key=urgency):
        raise altered(study.path, "the stored queue of disputes is not what the log says")


def _is_of_its_item(standing: Standing, rubrics: Sequence[str], earlier: set[tuple[str, str]]) -> bool:
    """Whether all that was said of it was said of this item, or an earlier form of it, and of our rubric."""
    everything: list[Judgment | Ruling] = [*standing.judgments, *standing.rulings]
    for said in everything:
        is_of_item = said.item_sha256 == standing.item.sha256 or (said.item, said.item_sha256) in earlier
        if not is_of_item or said.rubric_sha256 != rubrics[said.revision - 1]:
            return False
    return True


def _check_progress(study: Study, standings: Sequence[Standing]) -> None:
    opinions = {(opinion.author, each.item.code): opinion for each in standings for opinion in each.opinions}
    for slot in study.assignments.on([each.item.code for each in standings]):
        opinion = opinions[slot.reviewer, slot.item]
        if (slot.due, slot.flag) != (due_from(opinion, study.design.guess), opinion.flag):
            raise _wrong_progress(study, slot)


def _wrong_progress(study: Study, slot: Slot) -> CheckFailed:
    return altered(study.path, f"{slot.reviewer}'s progress on {slot.item} is not what the log says")


def _check_key(key: Key) -> None:
    key.database.check_pages()
    key.check_seals()
    key.check_settings()
    key.check_originals()
