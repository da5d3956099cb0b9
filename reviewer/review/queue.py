"""Open disputes, worst first."""

from contextlib import suppress

from reviewer.review.settling import Standing
from reviewer.review.standings import Standings
from reviewer.store.database import StorageError
from reviewer.store.disputes import OpenDispute
from reviewer.store.entries import Kind
from reviewer.store.study import Study

# Scoring never works disputes out, as that would load colleagues' answers. Readers catch up instead,
# and store what they found once this many entries are new.
_WORTH_KEEPING = 200
# These change disputes without any new answer.
_CHANGES_OF_PLAN: tuple[Kind, ...] = ("rubric", "assigned", "added", "renamed")


def as_dispute(standing: Standing) -> OpenDispute | None:
    if not standing.disputes:
        return None
    splits = standing.disputes.values()
    critical, width = any(split.critical for split in splits), max(split.width for split in splits)
    return OpenDispute(standing.item.code, critical, round(width, 9), tuple(standing.disputes))


def urgency(dispute: OpenDispute) -> tuple[bool, float, int, str]:
    return not dispute.critical, -dispute.width, -len(dispute.criteria), dispute.item


def open_disputes(study: Study) -> list[OpenDispute]:
    _keep_up(study)
    with study.transaction(write=False):
        changed = _changed(study)
        kept = [dispute for dispute in study.disputes.all() if dispute.item not in changed]
        standings = _may_be_disputed(study, changed)
    return sorted(kept + _disputes_in(standings), key=urgency)


def count_open_disputes(study: Study) -> int:
    _keep_up(study)
    with study.transaction(write=False):
        changed = _changed(study)
        kept, standings = study.disputes.count_apart_from(changed), _may_be_disputed(study, changed)
    return kept + len(_disputes_in(standings))


def refresh_disputes(study: Study) -> None:
    """Store the open disputes. Outside a transaction, it holds the lock only to write them."""

    def version() -> object:
        return study.disputes.log_length, study.log.latest(*_CHANGES_OF_PLAN)

    with study.transaction(write=False):
        before, changed = version(), _changed(study)
        standings = _may_be_disputed(study, changed)
    found = _disputes_in(standings)
    with study.transaction():
        # Otherwise they may be out of date already, and the next reader works them out again.
        if version() == before:
            study.disputes.replace(changed, found, standings.length)


def note_change_of_reviewers(study: Study, codes: set[str]) -> None:
    """Call it in the transaction that changed who reviews these items."""
    if study.assignments.awaited(codes) == codes:
        study.disputes.replace(codes, [], study.disputes.log_length)  # no dispute opens while one is awaited
    else:
        study.disputes.forget()


def _changed(study: Study) -> set[str]:
    return study.log.items_answered_after(study.disputes.log_length)


def _may_be_disputed(study: Study, codes: set[str]) -> Standings:
    """No dispute opens on an item while one of its reviewers still owes an answer."""
    return Standings(study, codes - study.assignments.awaited(codes))


def _keep_up(study: Study) -> None:
    if study.log.length - study.disputes.log_length > _WORTH_KEEPING:
        with suppress(StorageError):  # a read-only copy still answers, only more slowly
            refresh_disputes(study)


def _disputes_in(standings: Standings) -> list[OpenDispute]:
    return list(filter(None, map(as_dispute, standings)))
