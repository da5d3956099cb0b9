"""Taking in answers that were given elsewhere, all or nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from reviewer.model.errors import ReviewerError
from reviewer.model.frozen import Frozen
from reviewer.model.item import ItemHead, Stage
from reviewer.model.ratings import Rating, RatingsTable
from reviewer.model.record import CLOSING_FLAGS, Judgment, Role, Sheet
from reviewer.model.rubric import UNSCORABLE, Answer, Rubric
from reviewer.organise.item_names import ItemNames
from reviewer.organise.progress import Progress
from reviewer.organise.recording import record_change
from reviewer.organise.spool import Spool
from reviewer.readers.ratings.row_faults import RowFaults
from reviewer.review.opinions import unsuperseded
from reviewer.review.progress import Writes, own_judgments
from reviewer.review.queue import open_disputes, refresh_disputes
from reviewer.review.rulings import make_ruling
from reviewer.review.sheets import gaps
from reviewer.review.standings import Standings
from reviewer.review.submit import Submission, add_judgments
from reviewer.review.work import still_standing
from reviewer.store.database import PAGE, pages
from reviewer.store.entries import Row, event, origin_from, ruling_entry
from reviewer.store.study import Study

_BLANK = Sheet()


@dataclass
class Imported:
    """As in `status`, one person's judgments of one item count once, whatever their stages."""

    raters: list[str]
    assumed: Sequence[str]  # what the reader of the table had to guess
    ignored_columns: list[str]
    recorded: int = 0  # judgments or rulings
    revised: int = 0  # of those, the ones that change an earlier answer
    revised_for: list[str] = field(default_factory=list)  # whose earlier answers those were
    unchanged: int = 0
    incomplete: int = 0  # lack a required answer, and so stay open
    without_notes: int = 0  # answers that on screen would have needed a note
    not_asked: int = 0  # answers whose `when` the rater's other answers do not meet
    left_out: int = 0  # rows on runs that are empty or came without content
    on_copies: int = 0  # rows on items that take their answers from an identical item or an earlier study
    disputed: int = 0  # of the items that changed, those now in dispute


class _Group(Frozen, frozen=True):
    """One person's rows on one item."""

    item: ItemHead
    author: str
    rows: list[Rating]


def import_ratings(
    study: Study,
    read: Callable[[Rubric], RatingsTable],
    role: Role,
    key_path: Path | None,
    consensus: bool,
    progress: Progress,
) -> Imported:
    """`read` gives the table, checked against a rubric. It is called again if that is amended meanwhile."""
    with ExitStack() as spools:

        def work_out() -> _Import:
            return _Import(study, read, role, key_path, consensus, progress, spools.enter_context(Spool()))

        plan = record_change(study, work_out, _Import.write)
    tally, changed = plan.tally, plan.changed
    del plan  # frees the table, which is most of the memory in use
    if changed and role != "judge":
        refresh_disputes(study)
        tally.disputed = sum(dispute.item in changed for dispute in open_disputes(study))
    return tally


class _Import:
    """Making one checks the whole table and works out what to write. It changes nothing until `write`."""

    def __init__(
        self,
        study: Study,
        read: Callable[[Rubric], RatingsTable],
        role: Role,
        key_path: Path | None,
        consensus: bool,
        progress: Progress,
        spool: Spool[Row],
    ) -> None:
        self.study, self.role, self.revisions = study, role, study.revisions
        self.table = table = read(self.revisions.current)
        self.criteria = {stage: table.rubric.criteria_for("", stage) for stage in table.rubric.stages}
        self.faults = RowFaults()
        self.names = ItemNames(study, {rating.item for rating in table.ratings}, key_path)
        for rating in _first_rows(table, lambda rating: rating.item):
            if rating.item not in self.names.items:
                self.faults.add(rating.row, self.names.unknown(rating.item, table.place_of(rating)))
        self.people = self._find_people()
        self.faults.refuse()

        self.tally = Imported(sorted({*self.people.values()}), table.assumed, list(table.other_columns or ()))
        self.writes, self.spool = Writes(), spool
        self.changed: set[str] = set()
        for page in self._grouped(self._wanted_rows(), progress):
            if role == "adjudicator":
                self._add_rulings(page, consensus)
            else:
                self._add_judgments(page)
            self.changed.update([entry.item for entry in self.writes.entries])
            spool.put(list(map(tuple, self.writes.entries)))  # plain tuples are pickled much faster
            self.writes.entries.clear()
        self.faults.refuse()  # those that only an item's own points could show
        self.writes.open_stages(study, self.revisions)

    def write(self) -> None:
        if self.tally.recorded:
            for name in self.people.values():
                self.study.enrol(name, self.role)
            for entries in self.spool:
                self.study.log.append(*entries)
            self.writes.store(self.study)
            self.names.note_key_read("import")
            self.study.log.append(event("imported", {"role": self.role, "recorded": self.tally.recorded}))

    def _find_people(self) -> dict[str, str]:
        study, people = self.study, {}
        for rating in _first_rows(self.table, lambda rating: rating.rater):
            try:
                if self.role == "reviewer":
                    name = study.reviewer(rating.rater)
                else:
                    name = study.name_to_enrol(rating.rater, self.role)
                if self.role == "judge" and study.log.has("judge", author=name):
                    raise ReviewerError(f'"{name}" is a judge that `reviewer judge` ran', "Use another name.")
                people[rating.rater] = name
            except ReviewerError as error:
                self.faults.add(
                    rating.row, ReviewerError(error.cause, error.cure, self.table.place_of(rating))
                )
        return people

    def _wanted_rows(self) -> dict[ItemHead, list[Rating]]:
        """Without those on items that nobody is asked about."""
        by_name = defaultdict(list)
        for rating in self.table.ratings:
            by_name[rating.item].append(rating)
        origins = self.study.log.entries("origin")
        # A judge is asked about reused items, since only people's answers are reused.
        copies = {e.item for e in origins if self.role != "judge" or origin_from(e).basis == "same-as"}
        copies -= self.study.assignments.panels(copies).keys()
        wanted: dict[ItemHead, list[Rating]] = defaultdict(list)
        for name, rows in by_name.items():
            item = self.names.items[name]
            if item.state != "open":
                self.tally.left_out += len(rows)
            elif item.code in copies:
                self.tally.on_copies += len(rows)
            else:
                wanted[item] += rows
        return wanted

    def _grouped(self, rows: Mapping[ItemHead, list[Rating]], progress: Progress) -> Iterator[list[_Group]]:
        """In pages, by code, so that the log's order says nothing of the table's, which may be by system."""
        for number, items in enumerate(pages(sorted(rows, key=attrgetter("code")))):
            progress("Importing", number * PAGE, len(rows))
            codes = [item.code for item in items]
            points = self.study.items.points_on(codes) if self.table.rubric.point_fields else {}
            page = []
            for item in items:
                by_author = defaultdict(list)
                for row in self._checked(rows[item], points.get(item.code)):
                    by_author[self.people[row.rater]].append(row)
                page += [_Group(item, author, by_author[author]) for author in sorted(by_author)]
            yield page

    def _checked(self, rows: Sequence[Rating], points: str | None) -> Iterable[Rating]:
        """One item's rows, without repeats. Only here can answers on the task's own points be checked."""
        criteria = {each.id: each for each in self.table.rubric.criteria_for(points)} if points else {}
        kept: dict[tuple[str, str], Rating] = {}
        for row in rows:
            if criteria and criteria[row.criterion].options_from:
                try:
                    row = row._replace(answer=criteria[row.criterion].parse(row.answer))
                except ReviewerError as error:
                    self.faults.add(row.row, error.at(self.table.place_of(row)))
                    continue
            # Of two adjudicators' rulings only one could stand, so they must agree.
            first = kept.setdefault(
                ("" if self.role == "adjudicator" else self.people[row.rater], row.criterion), row
            )
            if first.answer != row.answer:
                raise self._contradiction(first, row)
        return kept.values()

    def _contradiction(self, first: Rating, row: Rating) -> ReviewerError:
        if first.item.upper() != row.item.upper():
            self.names.note_key_read("import")  # the message tells that a code and a run's id are one item
        if self.role == "adjudicator":
            cause = f"it rules otherwise than row {first.row}, on the same item and criterion"
        else:
            cause = f"it gives another answer than row {first.row} for the same item, rater and criterion"
        return ReviewerError(cause, "Keep the one that is to stand.", self.table.place_of(row))

    def _add_judgments(self, page: Sequence[_Group]) -> None:
        own = own_judgments(self.study, self.role, [(group.author, group.item.code) for group in page])
        submissions = []
        for group in page:
            submissions += self._changed_stages(group, own.get((group.author, group.item.code), ()))
        revision = self.revisions.number
        add_judgments(self.writes, self.study, self.role, submissions, revision=revision, imported=True)

    def _changed_stages(self, group: _Group, own: Sequence[Judgment]) -> list[Submission]:
        """A table may answer only some criteria. The author's other answers carry over."""
        rubric, tally = self.table.rubric, self.tally
        submissions, revised, incomplete = [], False, False
        so_far: dict[str, Answer] = {}
        for stage, criteria in self.criteria.items():
            earlier = self._earlier_sheets(own, stage) if own else []
            carried = earlier[0] if len(earlier) == 1 and earlier[0].flag not in CLOSING_FLAGS else _BLANK
            rows = [row for row in group.rows if rubric.by_id[row.criterion].stage == stage]
            answers, notes = dict(carried.answers), dict(carried.notes)
            for row in rows:
                answers[row.criterion] = row.answer
                if row.note:
                    notes[row.criterion] = row.note
                elif row.answer == UNSCORABLE and row.criterion not in notes:
                    self._refuse_cant_tell(row)
            if rubric.has_conditions:
                so_far |= answers
                criteria = rubric.criteria_for("", stage, so_far)
                answers = {each.id: answers[each.id] for each in criteria if each.id in answers}
                tally.not_asked += sum(row.criterion not in answers for row in rows)
            sheet = Sheet(answers, notes, carried.line_notes, carried.flag)
            if rows and earlier != [sheet] and (answers or earlier):
                for gap in gaps(criteria, sheet):
                    tally.without_notes += gap.needs == "note"
                    incomplete |= gap.needs == "answer"
                revised |= not carried.answers.items() <= answers.items()
                submissions.append(Submission(group.author, group.item, stage, sheet))
        tally.recorded += bool(submissions)
        tally.unchanged += bool(own) and not submissions
        tally.revised += revised
        if revised and group.author not in tally.revised_for:
            tally.revised_for.append(group.author)
        tally.incomplete += incomplete
        return submissions

    def _earlier_sheets(self, own: Sequence[Judgment], stage: Stage) -> list[Sheet]:
        """What still stands of the author's last judgment. There are several where two of theirs clash."""
        latest = [each for each in unsuperseded(own) if each.stage == stage]
        return [
            still_standing(each.sheet, each.revision, self.revisions)._replace(seconds=0.0) for each in latest
        ]

    def _refuse_cant_tell(self, row: Rating) -> None:
        """For want of a note, which only a reviewer owes."""
        if self.role == "reviewer" and self.table.rubric.by_id[row.criterion].is_cant_tell(row.answer):
            cure = "Say in the `note` column what the reviewer lacked, for the adjudicator."
            raise ReviewerError(f'"{UNSCORABLE}" needs a note', cure, self.table.place_of(row))

    def _add_rulings(self, page: Sequence[_Group], consensus: bool) -> None:
        study, codes = self.study, sorted({group.item.code for group in page})
        seen = {(entry.author, entry.item) for entry in study.log.entries_on(codes, "sight")}
        standings = {each.item.code: each for each in Standings(study, codes)}
        for item, author, row in ((group.item, group.author, row) for group in page for row in group.rows):
            try:
                if not row.note.strip():
                    raise ReviewerError("a ruling needs a reason", "Give it in the `note` column.")
                ruling = make_ruling(
                    *(study, author, standings[item.code], row.criterion, row.answer, row.note),
                    revision=self.revisions.number,
                    consensus=consensus,
                    imported=True,
                )
            except ReviewerError as error:
                # Under the name that the table uses, which may be a run's id.
                cause = error.cause.replace(item.code, row.item)
                raise ReviewerError(cause, error.cure, self.table.place_of(row)) from None
            held = standings[item.code].in_force.get(row.criterion)
            if held and (held.author, held.answer, held.reason) == (author, ruling.answer, ruling.reason):
                self.tally.unchanged += 1
                continue
            if (author, item.code) not in seen:
                seen.add((author, item.code))
                self.writes.entries.append(event("sight", {}, author, "adjudicator", item.code))
            self.writes.entries.append(ruling_entry(ruling))
            self.tally.recorded += 1
            self.tally.revised += bool(ruling.supersedes)


def _first_rows(table: RatingsTable, name_in: Callable[[Rating], str]) -> list[Rating]:
    """The row in which each name first stands."""
    first: dict[str, Rating] = {}
    for rating in table.ratings:
        first.setdefault(name_in(rating), rating)
    return list(first.values())
