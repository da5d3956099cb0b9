"""Opening the key, on the record."""

from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError
from reviewer.model.text import count, listed
from reviewer.review.queue import count_open_disputes
from reviewer.review.status import status_of
from reviewer.store.entries import event
from reviewer.store.study import Study


def unblind(study: Study, key: Key, early: str | None = None) -> bool:
    """False if it was open already. `early` is the reason for not waiting until all work is done."""
    if early is not None and not early.strip():
        raise ReviewerError("the reason is empty", "Say why; it goes into the report.", "--early")
    key.check_seals()
    count_open_disputes(study)  # catches up with recent answers before the lock is taken
    with study.transaction():
        if study.unblinded:
            return False
        status = status_of(study)
        unfinished = [f"{count(status.open_assignments, 'judgment')} to go"] * bool(status.open_assignments)
        unfinished += [count(status.open_disputes, "open dispute")] * bool(status.open_disputes)
        if unfinished and early is None:
            raise ReviewerError(
                f"work is still open: {listed(unfinished)}",
                "`reviewer status` says whose, and which packets are out. To unblind "
                "anyway, on the record, pass --early REASON.",
                str(study.path.parent),
            )
        data = {
            "early": early.strip() if early and unfinished else "",
            "open_assignments": status.open_assignments,
            "open_disputes": status.open_disputes,
        }
        study.log.append(event("unblinded", data))
    return True
