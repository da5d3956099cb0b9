"""Withdrawing answers, rulings and tags. They stay in the log, and the work is open again."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from reviewer.model.errors import ReviewerError
from reviewer.model.item import STAGES
from reviewer.model.record import Retraction
from reviewer.model.text import listed
from reviewer.organise.item_names import ItemNames
from reviewer.organise.people import roles_among
from reviewer.organise.recording import record_change
from reviewer.review.finals import split_of
from reviewer.review.opinions import opinion_of
from reviewer.review.progress import Writes, own_judgments, own_slots
from reviewer.review.queue import refresh_disputes
from reviewer.review.settling import Standing
from reviewer.review.standings import Standings
from reviewer.store.database import pages
from reviewer.store.entries import Entry, Kind, event, retraction_entry
from reviewer.store.study import Study

_SAID: tuple[Kind, ...] = ("judgment", "ruling", "tags", "judge-failure")
_SEE_THE_LOG = "Nothing was changed. `reviewer status STUDY --log` shows what was imported and retracted."


class Retracted(NamedTuple):
    items: int
    people: list[str]
    disputed: int  # items on which an answer given again will not be independent
    after_unblinding: bool


def retract_answers(
    study: Study, name: str, role: str | None, items: Collection[str], reason: str, key_path: Path | None
) -> Retracted:
    """What one person or judge said on those items, named by code or run id. With none, on all."""
    role, name = _author(study, name, role)
    names = ItemNames(study, set(items), key_path)
    if unknown := [item for item in items if item not in names.items]:
        raise names.unknown(unknown[0])
    codes, summary = {head.code for head in names.items.values()}, {"name": name, "role": role}

    def work_out() -> tuple[Writes, Retracted]:
        said, gone = study.log.entries(*_SAID, role=role, author=name), study.log.retracted_ids()
        chosen = [entry for entry in said if entry.id not in gone and (entry.item in codes or not codes)]
        answered = {entry.item for entry in chosen}
        blank = [item for item in items if names.items[item].code not in answered]
        if blank or not chosen:
            where = f" on {listed(blank)}" if blank else ""
            raise ReviewerError(f"{name} has no answer to retract{where}", _SEE_THE_LOG)
        if codes or role != "reviewer":
            return _withdraw(study, chosen, Retraction(reason, "items" if codes else "all"), summary)
        # It may have been someone else under this name, so the stages they opened and their drafts go too.
        openings = [e for e in study.log.entries("opened", role=role, author=name) if "undoes" not in e.data]
        writes, done = _withdraw(study, chosen + openings, Retraction(reason, "all"), summary)
        writes.spent_drafts += [
            (name, slot.item, stage) for slot in study.assignments.of(name) for stage in STAGES
        ]
        return writes, done

    return _record(study, work_out, lambda: names.note_key_read("retract"))


def retract_import(study: Study, reason: str) -> Retracted:
    """The latest import that still stands."""

    def work_out() -> tuple[Writes, Retracted]:
        undone = {entry.data.get("import") for entry in study.log.entries("retracted")}
        imports = [entry for entry in study.log.entries("imported") if entry.id not in undone]
        if not imports:
            raise ReviewerError("there is no import left to retract", _SEE_THE_LOG)
        summary = {"role": imports[-1].data["role"], "import": imports[-1].id}
        return _withdraw(study, _brought_by(study, imports[-1]), Retraction(reason, "import"), summary)

    return _record(study, work_out)


def _record(
    study: Study, work_out: Callable[[], tuple[Writes, Retracted]], also: Callable[[], None] = lambda: None
) -> Retracted:
    def write(plan: tuple[Writes, Retracted]) -> None:
        plan[0].store(study)
        also()

    _, done = record_change(study, work_out, write)
    refresh_disputes(study)
    return done


def _author(study: Study, name: str, role: str | None) -> tuple[str, str]:
    """Their role, and their name as the log spells it. Someone who only gave tags has the role ""."""
    roles = [role] if role else ["reviewer", "adjudicator", "judge", ""]
    authors = {each: {who for kind in _SAID for who in study.log.authors(kind, each)} for each in roles}
    found = roles_among(authors, name, f'"{name}" has given no answers to retract')
    found = {role: known for role, known in found.items() if role} or found
    if len(found) > 1:
        cause = f"{name} has answered as {listed(found)}"
        raise ReviewerError(cause, "Say which to retract, with --role.", "--as")
    return found.popitem()


def _brought_by(study: Study, closing: Entry) -> list[Entry]:
    """An import is one transaction, so its entries stand together just before the one that sums it up."""
    brought: list[Entry] = []
    for _, entry, _ in study.log.walk():
        if entry.id == closing.id:
            break
        if entry.kind in ("judgment", "ruling") and entry.data.get("imported"):
            brought.append(entry._replace(body=""))
        elif entry.kind == "opened" and brought:
            brought.append(entry)  # nobody saw that stage: only the import opened it
        elif entry.kind not in ("sight", "enrolled", "key-read"):
            brought.clear()
    return brought


def _withdraw(
    study: Study, entries: Iterable[Entry], why: Retraction, summary: Mapping[str, Any]
) -> tuple[Writes, Retracted]:
    if not why.reason.strip():
        raise ReviewerError("the reason is empty", "Say why; it goes into the report.", "--reason")
    gone, names = study.log.retracted_ids(), study.log.present_names()
    ids, answered, closings = defaultdict(list), set(), []
    for entry_id, kind, author, role, item, _ in entries:
        author = names.get((role, author), author)
        if kind == "opened":
            closings.append(event("opened", {"stage": "product", "undoes": entry_id}, author, role, item))
        elif entry_id not in gone:
            ids[author, role, item].append(entry_id)
            answered.update([(author, item)] if (kind, role) == ("judgment", "reviewer") else [])
    disputed = set(_disputed(study, {code for _, code in answered}, why))
    people, codes = sorted({author for author, _, _ in ids}), {code for _, _, code in ids}
    done = Retracted(len(codes), people, len(disputed), study.unblinded)

    writes = _progress_without(study, answered, {name for own in ids.values() for name in own}, why)
    # Item by item, so that the log is read and indexed in order while the study is locked.
    in_order = sorted(ids, key=itemgetter(2, 0))
    writes.entries[:0] = [
        *(retraction_entry(*of, ids[of], why._replace(disputed=of[2] in disputed)) for of in in_order),
        *closings,
        event("retracted", {"scope": why.scope, "reason": why.reason, **summary, **done._asdict()}),
    ]
    return writes, done


def _progress_without(study: Study, answered: set[tuple[str, str]], ids: set[str], why: Retraction) -> Writes:
    """What these reviewers will owe on these items, once the judgments with those ids are retracted."""
    writes, revisions = Writes(), study.revisions
    for page in pages(sorted(answered)):
        own = own_judgments(study, "reviewer", page)
        for (reviewer, code), slot in own_slots(study, page).items():
            judgments = [
                each._replace(retracted=why) if each.id in ids else each for each in own[reviewer, code]
            ]
            writes.note(slot, opinion_of(reviewer, judgments, revisions), study.design.guess)
    writes.open_stages(study, revisions)
    return writes


def _disputed(study: Study, codes: set[str], why: Retraction) -> Iterator[str]:
    """A wrong file makes disputes of its own, so an import's count only once an adjudicator has seen them."""
    if why.scope == "import":
        codes = codes & study.log.items_with("sight")
    return (standing.item.code for standing in Standings(study, codes) if _is_or_was_split(standing))


def _is_or_was_split(standing: Standing) -> bool:
    return any(each.retracted and each.retracted.disputed for each in standing.judgments) or any(
        split_of(criterion, [each.answers[name] for each in standing.opinions if name in each.answers])
        for name, criterion in standing.criteria.items()
    )
