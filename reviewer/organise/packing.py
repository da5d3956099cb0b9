"""One person's share of a study, as one file."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reviewer.model.errors import ReviewerError
from reviewer.model.hashing import canonical
from reviewer.model.plan import Assignment
from reviewer.model.record import Retraction, Role
from reviewer.organise.recording import record_change
from reviewer.review.opinions import in_order_of_revision
from reviewer.review.progress import update_progress
from reviewer.review.queue import open_disputes, refresh_disputes
from reviewer.review.rulings import items_scored_by, under_letters
from reviewer.review.sheets import has_recognised, sheet_for_others
from reviewer.review.standings import Standings
from reviewer.store.entries import Entry, event, judgment_entry, new_id, retraction_entry, ruling_entry
from reviewer.store.study import Packet, Study
from reviewer.store.whole_files import staged

# Taking the read lock for each item is slow while others save, and keeping it throughout would stop them.
_COPIED_AT_ONCE = 50
_ANOTHER_ADJUDICATOR = "(another adjudicator)"
# A packet under such a name would be opened with the wrong program, and taken for a broken file.
_OTHER_FORMATS = {
    *(".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".yaml", ".yml", ".parquet"),
    *(".html", ".md", ".txt", ".pdf", ".docx", ".zip", ".gz", ".zst", ".tar"),
}


class _Share(NamedTuple):
    codes: list[str]
    entries: list[Entry]  # for the packet's log
    assignments: Sequence[Assignment] = ()
    scored: tuple[str, ...] = ()  # as in Packet
    sights: Sequence[Entry] = ()  # for the study's log too


def pack(study: Study, name: str, role: Role, target: Path, consensus: bool = False) -> int:
    """Gives the number of items packed."""
    if target.suffix.lower() in _OTHER_FORMATS:
        raise ReviewerError(
            f"a packet is a file for `reviewer score` or `adjudicate`, and cannot be a {target.suffix} file",
            f"Name it {target.stem}.packet. To score in a spreadsheet, see `reviewer import --help`.",
            str(target),
        )
    if target.exists():
        cure = "It may hold answers not yet merged. Choose another name, or merge it and remove it."
        raise ReviewerError("a file already exists there", cure, str(target))

    def work_out() -> list[Entry]:
        if role == "reviewer":
            holder = study.reviewer(name)
            share = _reviewers_share(study, holder)
        else:
            holder = study.name_to_enrol(name, role)
            share = _adjudicators_share(study, holder, consensus)
        if not share.codes:
            nothing = "has no items" if role == "reviewer" else "has no open dispute to rule on"
            cure = "`reviewer status` shows what is open."
            raise ReviewerError(f"{holder} {nothing}", cure, str(study.path.parent))
        label = Packet(new_id(), study.name, holder, role, study.unblinded, consensus, share.scored)
        staging.unlink(missing_ok=True)
        with Study.create(staging) as packet, packet.transaction():
            _fill(packet, study, label, share)
            sent = {"length": packet.log.length, "head": packet.log.head, "items": len(share.codes)}
        return [*share.sights, event("packed", {"packet": label.id, **sent}, holder, role)]

    def write(entries: list[Entry]) -> None:
        study.enrol(name, role)
        study.log.append(*entries)

    with staged(target) as staging:
        return int(record_change(study, work_out, write)[-1].data["items"])


def _fill(packet: Study, study: Study, label: Packet, share: _Share) -> None:
    for start in range(0, len(share.codes), _COPIED_AT_ONCE):
        with study.transaction(write=False):
            packet.items.copy_from(study.items, share.codes[start : start + _COPIED_AT_ONCE])
    if label.role == "reviewer":
        packet.practice.copy_from(study.practice)
    with packet.database.indexed_afterwards("assignments"):
        packet.assignments.add(share.assignments, study.stages[0])
    packed = set(share.codes)
    opening = {
        "study": study.id,
        "salt": new_id(),
        "design": vars(study.design),
        "census": vars(study.census),
        "packet": vars(label),
        "earlier_hashes": sorted(pair for pair in study.earlier_hashes() if pair[0] in packed),
    }
    packet.seal("packet", opening)
    packet.log.append(*study.log.entries("rubric"), *_without_retracted(study, share.entries), *share.sights)
    packet.enrol(label.holder, label.role)
    answered = packet.log.items_with("judgment", role="reviewer", author=label.holder)
    update_progress(packet, packet.assignments.on(sorted(answered)))
    refresh_disputes(packet)


def _reviewers_share(study: Study, holder: str) -> _Share:
    """Their items, and their own earlier answers, so that a revision supersedes them."""
    assignments = [Assignment._make(slot[: len(Assignment._fields)]) for slot in study.assignments.of(holder)]
    own = study.log.entries("judgment", "tags", "opened", role="reviewer", author=holder)
    if as_adjudicator := study.find_person(holder, "adjudicator"):
        own += study.log.entries("sight", role="adjudicator", author=as_adjudicator)
    packed = {name for each in assignments for name in (each.item, each.task)}
    entries = study.log.entries("practice", role="reviewer", author=holder)
    entries += [entry for entry in own if entry.item in packed]
    return _Share(sorted(each.item for each in assignments), entries, assignments)


def _adjudicators_share(study: Study, holder: str, consensus: bool) -> _Share:
    """The answers under letters, without the times that could tell colleagues apart."""
    scored, revisions = items_scored_by(study, holder), study.revisions
    codes = sorted(each.item for each in open_disputes(study) if consensus or each.item not in scored)
    entries = study.log.entries("tags-merged")
    for standing in Standings(study, codes):
        for letter, opinion in under_letters(study, standing).items():
            for judgment in in_order_of_revision(standing.judgments):
                if judgment.author == opinion.author and judgment.stage != "guess":
                    sheet = sheet_for_others(judgment, standing.judgments, revisions)._replace(seconds=0)
                    shown = judgment._replace(author=letter, at="", imported=False, sheet=sheet)
                    entries.append(judgment_entry(shown))
            if not has_recognised(opinion.author, standing.judgments):
                tags = study.log.entries(
                    "tags", role="reviewer", author=opinion.author, item=standing.item.code
                )
                entries += [_undated(entry)._replace(author=letter) for entry in tags]
        for ruling in standing.rulings:
            anonymous = ruling._replace(author=_ANOTHER_ADJUDICATOR, at="")
            entries.append(ruling_entry(ruling if ruling.author == holder else anonymous))
    seen = {entry.item: entry for entry in study.log.entries("sight", role="adjudicator", author=holder)}
    entries += [seen[code] for code in codes if code in seen]
    return _Share(
        codes,
        entries,
        scored=tuple(code for code in codes if code in scored),
        sights=[event("sight", {}, holder, "adjudicator", code) for code in codes if code not in seen],
    )


def _without_retracted(study: Study, entries: Sequence[Entry]) -> list[Entry]:
    """Retracted answers stay behind: if someone scored under the wrong name, they are a colleague's.

    One that a later revision or ruling refers to has to go along, with a retraction that gives no reason.
    """
    retracted = study.log.retracted_ids()
    touched = {entry.item for entry in entries if entry.id in retracted}
    kept = []
    referred_to: set[str] = set()
    for entry in reversed(entries):
        if entry.id in retracted:
            if entry.id not in referred_to:
                continue
            kept.append(
                retraction_entry(entry.author, entry.role, entry.item, [entry.id], Retraction("", "items"))
            )
        if entry.item in touched:
            referred_to.update(entry.data.get("supersedes", ()), entry.data.get("saw", ()))
        kept.append(entry)
    return kept[::-1]


def _undated(entry: Entry) -> Entry:
    return entry._replace(body=canonical(entry.data | {"at": ""}))
