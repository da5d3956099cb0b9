"""One person's share of a study, as one file."""

from collections.abc import Sequence
from pathlib import Path

from reviewer.model.errors import ReviewerError
from reviewer.model.plan import Assignment
from reviewer.model.record import Role
from reviewer.review.opinions import in_order_of_revision
from reviewer.review.progress import update_progress
from reviewer.review.queue import open_disputes, refresh_disputes
from reviewer.review.rulings import items_scored_by, record_sight, under_letters
from reviewer.review.sheets import without_hunches
from reviewer.review.standings import Standings
from reviewer.store.entries import Entry, event, judgment_entry, new_id, ruling_entry
from reviewer.store.items import item_rows
from reviewer.store.study import Packet, Study
from reviewer.store.whole_files import staged

_ANOTHER_ADJUDICATOR = "(another adjudicator)"


def pack(study: Study, name: str, role: Role, target: Path, consensus: bool = False) -> int:
    """Gives the number of items packed."""
    if target.exists():
        cure = "It may hold answers not yet merged. Choose another name, or merge it and remove it."
        raise ReviewerError("a file already exists there", cure, str(target))
    with (
        staged(target) as staging,
        study.transaction(),
        Study.create(staging) as packet,
        packet.transaction(),
    ):
        if role == "reviewer":
            holder, scored = study.reviewer(name), set()
            codes, entries = _reviewers_share(study, packet, holder)
        else:
            holder = study.enrol(name, role)
            scored = items_scored_by(study, holder)
            codes = sorted(d.item for d in open_disputes(study) if consensus or d.item not in scored)
            entries = _adjudicators_share(study, packet, holder, codes)
        if not codes:
            nothing = "has no items" if role == "reviewer" else "has no open dispute to rule on"
            raise ReviewerError(
                f"{holder} {nothing}", "`reviewer status` shows what is open.", str(study.path.parent)
            )

        label = Packet(
            new_id(), study.name, holder, role, study.unblinded, consensus, tuple(sorted(scored & {*codes}))
        )
        opening = {"design": vars(study.design), "census": vars(study.census), "packet": vars(label)}
        packet.seal("packet", {"study": study.id, "salt": new_id(), **opening})
        packet.log.append(*study.log.entries("rubric"), *entries)
        packet.enrol(holder, role)
        update_progress(packet, packet.assignments.all())
        refresh_disputes(packet)
        handed = {
            "packet": label.id,
            "items": len(codes),
            "length": packet.log.length,
            "head": packet.log.head,
        }
        study.log.append(event("packed", handed, holder, role))
    return len(codes)


def _reviewers_share(study: Study, packet: Study, holder: str) -> tuple[list[str], list[Entry]]:
    """Their items, and their own earlier answers, so that a revision supersedes them."""
    slots = study.assignments.of(holder)
    codes = sorted(slot.item for slot in slots)
    _copy_items(study, packet, codes)
    packet.assignments.add(
        [Assignment._make(slot[: len(Assignment._fields)]) for slot in slots], study.stages[0]
    )
    own = study.log.entries("judgment", role="reviewer", author=holder)
    if as_adjudicator := study.find_person(holder, "adjudicator"):
        own += study.log.entries("sight", role="adjudicator", author=as_adjudicator)
    own += study.log.entries("opened", role="reviewer", author=holder)
    packed = {*codes, *(slot.task for slot in slots)}
    packet.practice.replace(study.practice.all())
    practice = study.log.entries("practice", role="reviewer", author=holder)
    return codes, [*practice, *(entry for entry in own if entry.item in packed)]


def _adjudicators_share(study: Study, packet: Study, holder: str, codes: Sequence[str]) -> list[Entry]:
    """The answers under letters, without the times that could tell colleagues apart."""
    _copy_items(study, packet, codes)
    entries, revisions = [], study.revisions
    for standing in Standings(study, codes):
        code = standing.item.code
        record_sight(study, holder, code)
        for letter, opinion in under_letters(study, standing).items():
            for judgment in in_order_of_revision(standing.judgments):
                if judgment.author == opinion.author and judgment.stage != "guess":
                    sheet = without_hunches(
                        judgment.sheet._replace(seconds=0), revisions.at(judgment.revision)
                    )
                    entries.append(
                        judgment_entry(judgment._replace(author=letter, at="", imported=False, sheet=sheet))
                    )
        for ruling in standing.rulings:
            shown = ruling if ruling.author == holder else ruling._replace(author=_ANOTHER_ADJUDICATOR, at="")
            entries.append(ruling_entry(shown))
        entries += study.log.entries("sight", role="adjudicator", author=holder, item=code)
    return entries


def _copy_items(study: Study, packet: Study, codes: Sequence[str]) -> None:
    for code in codes:
        packet.items.put([item_rows(study.items.get(code))])
