"""Taking in answers that were given elsewhere, all or nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from reviewer.key.key import Key, key_at_hand, note_key_read
from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.item import STAGES, ItemHead, Stage
from reviewer.model.ratings import UNSCORABLE, Rating, RatingsTable
from reviewer.model.record import CLOSING_FLAGS, Judgment, Role, Sheet
from reviewer.model.revisions import Revisions
from reviewer.organise.progress import Progress
from reviewer.readers.ratings.row_faults import RowFaults
from reviewer.review.opinions import unsuperseded
from reviewer.review.progress import own_judgments
from reviewer.review.queue import refresh_disputes
from reviewer.review.rulings import record_ruling
from reviewer.review.sheets import gaps
from reviewer.review.standings import standing_of
from reviewer.review.submit import Submission, record_judgments
from reviewer.review.work import still_standing
from reviewer.store.entries import event
from reviewer.store.study import Study

_BATCH = 2_000


class _Group(NamedTuple):
    """One person's rows for one stage of one item."""

    stage: Stage
    item: ItemHead
    author: str
    rows: list[Rating]


@dataclass
class Imported:
    """As in `status`, one person's judgments of one item count once, whatever their stages."""

    recorded: set[object] = field(default_factory=set)  # judgments or rulings
    revised: set[object] = field(default_factory=set)  # of those, the ones that change an earlier answer
    unchanged: set[object] = field(default_factory=set)
    incomplete: set[object] = field(default_factory=set)  # lack a required answer, and so stay open
    without_notes: int = 0  # answers that on screen would have needed a note
    left_out: int = 0  # rows on runs that are empty or came without content

    def to_json(self) -> dict[str, int]:
        counts = vars(self) | {"unchanged": self.unchanged - self.recorded}
        return {name: each if isinstance(each, int) else len(each) for name, each in counts.items()}


def import_ratings(
    study: Study, table: RatingsTable, role: Role, key_path: Path | None, consensus: bool, progress: Progress
) -> Imported:
    tally = Imported()
    with study.transaction():
        revisions = study.revisions
        if revisions.current.sha256 != table.rubric.sha256:
            raise ReviewerError("the rubric was amended while the table was read", "Import it again.")
        faults = RowFaults()
        items, used_key = _find_items(study, table, key_path, faults)
        people = _find_people(study, table, role, faults)
        faults.refuse()
        ratings = [rating for rating in table.ratings if items[rating.item].state == "open"]
        tally.left_out = len(table.ratings) - len(ratings)

        groups = _grouped(table, ratings, items, people)
        if role == "adjudicator":
            _refuse_rival_rulings(table, ratings, items)
        for done, batch in _batches(groups):
            progress("Importing", done, len(groups))
            if role == "adjudicator":
                for group in batch:
                    _import_rulings(study, table, group, consensus, tally)
            else:
                _import_judgments(study, revisions, role, batch, tally)
        if tally.recorded:
            if used_key:
                note_key_read(study, "import")
            study.log.append(event("imported", {"role": role, "recorded": len(tally.recorded)}))
            refresh_disputes(study)
    return tally


def _grouped(
    table: RatingsTable, ratings: Sequence[Rating], items: Mapping[str, ItemHead], people: Mapping[str, str]
) -> list[_Group]:
    """By stage and code, so that the log's order says nothing of the table's, which may be by system."""
    groups: dict[tuple[Stage, ItemHead, str], dict[str, Rating]] = defaultdict(dict)
    for rating in ratings:
        group = groups[table.rubric.by_id[rating.criterion].stage, items[rating.item], people[rating.rater]]
        first = group.setdefault(rating.criterion, rating)
        if first.answer != rating.answer:
            cause = f"it gives another answer than row {first.row} for the same item, rater and criterion"
            raise ReviewerError(cause, "Keep one of the two.", table.place_of(rating))
    ordered = sorted(groups, key=lambda group: (STAGES.index(group[0]), group[1].code, group[2]))
    return [_Group(*group, list(groups[group].values())) for group in ordered]


def _refuse_rival_rulings(
    table: RatingsTable, ratings: Sequence[Rating], items: Mapping[str, ItemHead]
) -> None:
    rulings: dict[tuple[str, str], Rating] = {}
    for rating in ratings:
        first = rulings.setdefault((items[rating.item].code, rating.criterion), rating)
        if first.answer != rating.answer:
            cause = f"it rules otherwise than row {first.row}, on the same item and criterion"
            raise ReviewerError(cause, "Keep the ruling that is to stand.", table.place_of(rating))


def _batches(groups: Sequence[_Group]) -> Iterator[tuple[int, list[_Group]]]:
    """Each of one stage, with how many groups came before it."""
    for start in range(0, len(groups), _BATCH):
        for _, batch in groupby(groups[start : start + _BATCH], key=lambda group: group.stage):
            yield start, list(batch)


def _import_judgments(
    study: Study, revisions: Revisions, role: Role, groups: Sequence[_Group], tally: Imported
) -> None:
    own = own_judgments(study, role, [(group.author, group.item.code) for group in groups])
    changed = (_submission(revisions, group, own[group.author, group.item.code], tally) for group in groups)
    record_judgments(study, role, list(filter(None, changed)), revision=revisions.number, imported=True)


def _submission(
    revisions: Revisions, group: _Group, own: Sequence[Judgment], tally: Imported
) -> Submission | None:
    """None if it is on the record already."""
    stage, item, author, rows = group
    earlier = [still_standing(j.sheet, j.revision, revisions) for j in unsuperseded(own) if j.stage == stage]
    # A table may answer only some criteria; the author's other answers carry over.
    carried = earlier[0] if len(earlier) == 1 and earlier[0].flag not in CLOSING_FLAGS else Sheet()
    answers = {**carried.answers, **{row.criterion: row.answer for row in rows}}
    notes = {**carried.notes, **{row.criterion: row.note for row in rows if row.note}}
    sheet = Sheet(answers, notes, carried.line_notes, carried.flag)
    if [each._replace(seconds=0.0) for each in earlier] == [sheet]:
        tally.unchanged.add((author, item.code))
        return None
    lacking = [gap.needs for gap in gaps(revisions.by_stage[stage], sheet)]
    tally.recorded.add((author, item.code))
    if any(answers[name] != answer for name, answer in carried.answers.items()):
        tally.revised.add((author, item.code))
    if "answer" in lacking:
        tally.incomplete.add((author, item.code))
    tally.without_notes += lacking.count("note")
    return Submission(author, item, stage, sheet)


def _import_rulings(
    study: Study, table: RatingsTable, group: _Group, consensus: bool, tally: Imported
) -> None:
    _, item, author, rows = group
    standing, revision = standing_of(study, item.code), study.revisions.number
    for row in rows:
        is_option = UNSCORABLE in table.rubric.by_id[row.criterion].by_id
        answer = None if row.answer == UNSCORABLE and not is_option else row.answer
        held = standing.in_force.get(row.criterion)
        if held and (held.author, held.answer, held.reason) == (author, answer, row.note.strip()):
            tally.unchanged.add(held.id)
            continue
        try:
            if not row.note.strip():
                raise ReviewerError("a ruling needs a reason", "Give it in the `note` column.")
            ruling = record_ruling(
                study,
                author,
                standing,
                row.criterion,
                answer,
                row.note,
                revision=revision,
                consensus=consensus,
                imported=True,
            )
        except ReviewerError as error:
            raise error.at(table.place_of(row)) from None
        tally.recorded.add(ruling.id)
        if ruling.supersedes:
            tally.revised.add(ruling.id)


def _find_people(study: Study, table: RatingsTable, role: Role, faults: RowFaults) -> dict[str, str]:
    people: dict[str, str] = {}
    for rating in _first_rows(table, lambda rating: rating.rater):
        try:
            name = study.reviewer(rating.rater) if role == "reviewer" else study.enrol(rating.rater, role)
            if role == "judge" and study.log.has("judge", author=name):
                raise ReviewerError(f'"{name}" is a judge that `reviewer judge` ran', "Use another name.")
            people[rating.rater] = name
        except ReviewerError as error:
            faults.add(rating.row, ReviewerError(error.cause, error.cure, table.place_of(rating)))
    return people


def _find_items(
    study: Study, table: RatingsTable, key_path: Path | None, faults: RowFaults
) -> tuple[dict[str, ItemHead], bool]:
    """Each name in the table's `item` column as an item, and whether that took the key."""
    by_code = {head.code: head for head in study.items.heads()}
    names = {rating.item for rating in table.ratings}
    found = {name: by_code[name.upper()] for name in names if name.upper() in by_code}
    by_run: Mapping[str, str] = {}
    has_key = key_at_hand(study, key_path)
    if len(found) < len(names) and has_key and not study.design.pairs:
        with Key.open(study, key_path) as key:
            by_run = {runs[0]: code for code, runs in key.runs_by_item().items()}
        found |= {name: by_code[by_run[name]] for name in names - found.keys() if name in by_run}
    if study.design.pairs:
        cure = "Give a pair's code, as `reviewer show` prints it."
    else:
        cure = "Give an item's code or a run's id." + (
            "" if has_key else " A run's id needs the key: pass --key PATH."
        )
    unknown = [
        rating for rating in _first_rows(table, lambda rating: rating.item) if rating.item not in found
    ]
    for rating in unknown:
        suggestion = did_you_mean(rating.item, list(by_code)[:5000]) if rating is unknown[0] else ""
        cause = f'the study has no item "{rating.item}"'
        faults.add(rating.row, ReviewerError(cause, suggestion + cure, table.place_of(rating)))
    return found, bool(by_run)


def _first_rows(table: RatingsTable, name_in: Callable[[Rating], str]) -> list[Rating]:
    """The row in which each name first stands."""
    first: dict[str, Rating] = {}
    for rating in table.ratings:
        first.setdefault(name_in(rating), rating)
    return list(first.values())
