"""Open disputes, worst first."""

from collections.abc import Collection
from contextlib import suppress

from reviewer.review.settling import Standing
from reviewer.review.standings import Standings
from reviewer.store.database import StorageError
from reviewer.store.disputes import OpenDispute
from reviewer.store.study import Study

# Scoring never works disputes out, as that would load colleagues' answers. Readers catch up instead,
# and store what they found once this many items have changed.
_WORTH_KEEPING = 200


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
        fresh = _work_out(study, changed)
    return sorted(kept + fresh, key=urgency)


def count_open_disputes(study: Study) -> int:
    _keep_up(study)
    with study.transaction(write=False):
        changed = _changed(study)
        return study.disputes.count_apart_from(changed) + len(_work_out(study, changed))


def refresh_disputes(study: Study, also: Collection[str] = ()) -> None:
    """Store the open disputes. `also` names items whose reviewers or rubric have changed."""
    with study.transaction():
        changed = _changed(study).union(also)
        study.disputes.replace(changed, _work_out(study, changed), study.log.length)


def _changed(study: Study) -> set[str]:
    return study.log.items_answered_after(study.disputes.log_length)


def _keep_up(study: Study) -> None:
    if study.log.length - study.disputes.log_length > _WORTH_KEEPING:
        with suppress(StorageError):  # a read-only copy still answers, only more slowly
            refresh_disputes(study)


def _work_out(study: Study, codes: Collection[str]) -> list[OpenDispute]:
    return list(filter(None, map(as_dispute, Standings(study, codes).in_gist())))
