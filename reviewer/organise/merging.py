"""Taking returned packets in. Entries keep their ids, so order and repetition change no answer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from reviewer.model.errors import ReviewerError, WorkerKilled
from reviewer.model.item import STAGES, Stage
from reviewer.model.record import Judgment, Role, Ruling
from reviewer.model.rubric import Criterion
from reviewer.organise.recording import record_change
from reviewer.organise.verify import checking_record
from reviewer.review.progress import Writes, add_progress
from reviewer.review.queue import refresh_disputes
from reviewer.review.standings import Standings
from reviewer.review.tags import tag_name
from reviewer.store.database import is_database, pages
from reviewer.store.entries import Entry, Kind, event, judgments_from, rulings_from, taggings_from
from reviewer.store.study import Packet, Study

_MAY_BRING: dict[str, tuple[Kind, ...]] = {
    "reviewer": ("judgment", "tags", "practice", "opened"),
    "adjudicator": ("ruling", "sight"),
}


class Merged(NamedTuple):
    file: str
    holder: str
    role: Role
    new: int  # judgments or rulings
    known: int
    outdated: int  # of the new: given under a rubric that has been amended since


class Clash(NamedTuple):
    item: str
    who: str  # a reviewer who answered twice, or "adjudicators"


class _StudyIsBehind(ReviewerError):
    """The packet is sound, but was made from a later state of the study than this copy."""


def merge(study: Study, files: Sequence[Path]) -> tuple[list[Merged], list[Clash]]:
    """All the files or none."""
    plan = record_change(study, lambda: _Merge(study, files), _Merge.write)
    results, clashes = plan.results, sorted(plan.clashes())
    del plan  # frees the packets' entries, which are most of the memory in use
    if any(result.new for result in results):
        refresh_disputes(study)
    return results, clashes


class _Merge:
    """Making one checks every packet and works out what to write. It changes nothing until `write`."""

    def __init__(self, study: Study, files: Sequence[Path]) -> None:
        self.study, self.revisions = study, study.revisions
        self.items = study.items.hashes()
        self.earlier_hashes = study.earlier_hashes()
        self.entries: dict[str, Entry] = {}  # those that are new, by id
        # Of those, by author and item. They are decoded again when needed, which saves memory.
        self.judgments: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        self.answered: dict[str, set[str]] = defaultdict(set)  # by author: the items of all that they sent
        self.progress = Writes()
        self._criteria = lru_cache(self._criteria_by_id)
        self.results = [self._read(file) for file in files]

        self.progress.open_stages(study, self.revisions)
        # A packet brings its own record of the stages that opened in it.
        opened = {(e.author, e.item, e.data["stage"]) for e in self.entries.values() if e.kind == "opened"}
        self.progress.entries[:] = [
            e for e in self.progress.entries if (e.author, e.item, e.data["stage"]) not in opened
        ]

    def write(self) -> None:
        for entry in self.entries.values():
            if entry.kind == "merged":
                # After a restore from an older backup, the study may not know the person whom it packed for.
                self.study.enrol(entry.author, "reviewer" if entry.role == "reviewer" else "adjudicator")
        if self.entries:
            self.study.log.append(*self.entries.values())
            self.progress.store(self.study)

    def clashes(self) -> Iterator[Clash]:
        """Only someone who has spoken twice on an item can clash, and on most items nobody has."""
        suspects = self.study.log.items_answered_twice() & set().union(*self.answered.values())
        for standing in Standings(self.study, suspects):
            code = standing.item.code
            for opinion in standing.opinions:
                if opinion.clashing and code in self.answered.get(opinion.author, ()):
                    yield Clash(code, opinion.author)
            if any(split.why == "rulings-clash" for split in standing.disputes.values()):
                yield Clash(code, "adjudicators")

    def _read(self, file: Path) -> Merged:
        if not file.is_file():
            raise ReviewerError("there is no such file", "Give the packet that came back.", str(file))
        if not is_database(file):
            cure = "A table of ratings goes in with `reviewer import`."
            raise ReviewerError("this is not a packet", cure, str(file))
        with (
            Study.open(file.absolute(), packets=True, read_only=True) as packet,
            packet.transaction(write=False),
        ):
            label = packet.packet
            if label is None or label.role not in _MAY_BRING:
                raise ReviewerError(
                    "this is a study, not a packet", "Give the packet that came back.", str(file)
                )
            if packet.id != self.study.id:
                cause = f'this packet is of another study, "{label.name}"'
                raise ReviewerError(cause, "Nothing was merged. Name that study instead.", str(file))
            try:
                with checking_record(packet.database):
                    self._check_packet(packet, label)
                    merged = self._take_entries(packet, label)
                    self._add_progress(merged.holder)
                return merged._replace(file=str(file))
            except _StudyIsBehind as error:
                cure = (
                    "Nothing was merged. Merge it into the study that it was packed from. If that is lost, "
                    "first repeat here each `add`, `reblind` and `amend` made since this copy."
                )
                raise ReviewerError(
                    f"this copy of the study is older than the packet: {error.cause}", cure, str(file)
                ) from None
            except WorkerKilled:
                raise
            except ReviewerError as error:
                cure = "Nothing was merged. Ask for the file again, as `reviewer` left it."
                raise ReviewerError(error.cause, cure, str(file)) from None

    def _check_packet(self, packet: Study, label: Packet) -> None:
        sent = next((e.data for e in self.study.log.entries("packed") if e.data["packet"] == label.id), None)
        if sent and packet.log.head_at(sent["length"]) != sent["head"]:
            raise ReviewerError("what was sent in this packet has been altered")
        mismatch = ReviewerError if sent else _StudyIsBehind
        for code, sha256 in packet.items.hashes().items():
            if not self._is_ours(code, sha256):
                raise mismatch(f"its item {code} is not the study's")
        theirs, ours = ([each.sha256 for each in of.rubrics] for of in (packet.revisions, self.revisions))
        if theirs != ours[: len(theirs)]:
            raise mismatch("its rubric is not the study's")

    def _is_ours(self, code: str, sha256: str) -> bool:
        return code in self.items and (sha256 == self.items[code] or (code, sha256) in self.earlier_hashes)

    def _take_entries(self, packet: Study, label: Packet) -> Merged:
        """Keep what the holder said that is new. A packet speaks for nobody else."""
        log, kinds = self.study.log, _MAY_BRING[label.role]
        holder = log.present_name(label.holder, label.role)
        # As in `status`, one reviewer's judgments of one item count once, whatever their stages.
        held, fresh, outdated, before = set(), set(), set(), len(self.entries)
        for page in pages(entry for _, entry, _ in packet.log.walk()):
            on_record, new = log.find([entry.id for entry in page]), []
            for entry in page:
                known = on_record.get(entry.id) or self.entries.get(entry.id)
                if (entry.author, entry.role) == (label.holder, label.role) and entry.kind in kinds:
                    entry = entry._replace(author=holder) if holder != label.holder else entry
                    if known not in (None, entry):
                        raise ReviewerError(
                            f"its {entry.kind} on {entry.item} differs from the one on the record"
                        )
                    if entry.kind == kinds[0]:
                        held.add(entry.item if label.role == "reviewer" else entry.id)
                        self.answered[holder].add(entry.item)
                    new += [] if known else [entry]
                elif entry.kind in ("judgment", "ruling", "tags") and not known:
                    raise ReviewerError(
                        f"it holds a {entry.kind} on {entry.item} that is not {label.holder}'s"
                    )
            for said in self._checked(new):
                fresh.add(said.item if label.role == "reviewer" else said.id)
                outdated.update([said.item] if said.revision < self.revisions.number else [])
            for entry in new:
                self.entries[entry.id] = entry
                if entry.kind == "judgment":
                    self.judgments[holder, entry.item].append(entry)
        if len(self.entries) > before:
            half_done = packet.assignments.unfinished(label.holder) > 0
            closing = event(
                "merged", {"packet": label.id, "new": len(fresh), "half_done": half_done}, holder, label.role
            )
            self.entries[closing.id] = closing
        return Merged("", holder, label.role, len(fresh), len(held - fresh), len(outdated))

    def _add_progress(self, reviewer: str) -> None:
        codes = sorted(code for author, code in self.judgments if author == reviewer)
        slots = (slot for page in pages(codes) for slot in self.study.assignments.on(page, reviewer))
        add_progress(self.progress, self.study, slots, self.revisions, self.judgments)

    def _checked(self, entries: Sequence[Entry]) -> Iterator[Judgment | Ruling]:
        """The judgments and rulings among them. It refuses what the screens could not have written."""
        points = (
            self.study.items.points_on(e.item for e in entries) if self.revisions.at(1).point_fields else {}
        )
        for entry in entries:
            said: Judgment | Ruling | None = None
            try:
                if entry.kind in ("judgment", "ruling"):
                    said = (
                        judgments_from([entry])[0] if entry.kind == "judgment" else rulings_from([entry])[0]
                    )
                    sound = self._fits(said, points.get(entry.item, ""))
                elif entry.kind == "tags":
                    names = [tag.name for tag in taggings_from([entry])[0].tags]
                    sound = entry.item in self.items and all(tag_name(name) == name for name in names)
                else:
                    sound = entry.data["stage"] in STAGES if entry.kind == "opened" else bool(entry.data)
            except (ValueError, LookupError, TypeError, AttributeError):
                sound = False
            if not sound:
                raise ReviewerError(f"its {entry.kind} on {entry.item} does not fit the item or the rubric")
            if said:
                yield said

    def _fits(self, said: Judgment | Ruling, points: str) -> bool:
        if isinstance(said, Ruling):
            stage, answers = None, {} if said.answer is None else {said.criterion: said.answer}
        else:
            stage, answers = said.stage, {} if said.stage == "guess" else dict(said.sheet.answers)
        criteria = self._criteria(said.revision, points, stage)
        return (
            self._is_ours(said.item, said.item_sha256)
            and said.rubric_sha256 == self.revisions.at(said.revision).sha256
            and said.retracted is None
            and all(criteria[name].parse(answer) == answer for name, answer in answers.items())
        )

    def _criteria_by_id(self, revision: int, points: str, stage: Stage | None) -> dict[str, Criterion]:
        return {each.id: each for each in self.revisions.at(revision).criteria_for(points, stage)}
