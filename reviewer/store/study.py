"""An open review.db or packet: everything but who made the runs."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

from reviewer.model.errors import CheckFailed, ReviewerError, did_you_mean
from reviewer.model.item import Stage
from reviewer.model.plan import Order
from reviewer.model.record import Role
from reviewer.model.revisions import Revisions
from reviewer.model.rubric import Rubric
from reviewer.model.rubric_document import rubric_from
from reviewer.model.text import listed, one_line
from reviewer.store.assignments import Assignments
from reviewer.store.database import Database
from reviewer.store.disputes import StoredDisputes
from reviewer.store.drafts import Drafts
from reviewer.store.entries import Kind, event
from reviewer.store.integrity import check_record, seals
from reviewer.store.invitations import Invitations
from reviewer.store.items import Items
from reviewer.store.location import find_study_file
from reviewer.store.log import Log
from reviewer.store.practice import PracticeItems
from reviewer.store.row_order import renumber_old_rows
from reviewer.store.schema import REVIEW_FORMAT

_Found = TypeVar("_Found")


@dataclass(frozen=True)
class Design:
    """Fixed when the study is made."""

    per_item: int = 2
    order: Order = "by-task"
    pairs: bool = False
    guess: bool = False
    human_share: float = 1.0
    overlap: float = 0.0
    once: bool = False
    one_stage: bool = False


@dataclass(frozen=True)
class Census:
    runs: int
    empty_runs: int
    unreviewed_runs: int  # records that came without content, and runs that could not be paired
    items: int  # those that can be reviewed
    tasks: int
    systems: int
    system_names: tuple[str, ...] = ()  # sorted, and only where reviewers are asked to guess


@dataclass(frozen=True)
class Packet:
    """What makes a file one person's share of a study."""

    id: str
    name: str
    holder: str
    role: Role
    unblinded: bool
    consensus: bool = False
    scored: tuple[str, ...] = ()  # items that an adjudicator under --consensus also reviewed


def checked_name(name: str) -> str:
    name = name.strip()
    if not name or name != one_line(name):
        raise ReviewerError(f'"{one_line(name)}" cannot be a name', "Use visible characters, on one line.")
    return name


class Study:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.path = database.path
        self.transaction = database.transaction
        self.log = Log(database)
        self.items = Items(database)
        self.invitations = Invitations(database)
        self.assignments = Assignments(database)
        self.practice = PracticeItems(database)
        self.drafts = Drafts(database)
        self.disputes = StoredDisputes(database)
        self._revisions = Revisions(())

    @classmethod
    def create(cls, path: Path) -> Self:
        return cls(REVIEW_FORMAT.create(path))

    @classmethod
    def open(cls, name: str | os.PathLike[str], *, packets: bool = False, read_only: bool = False) -> Self:
        """By bare name or path. A packet is refused unless `packets` is true.

        With `read_only`, a file of an older format is left in that format.
        """
        with ExitStack() as unless_it_opens:
            study = cls(REVIEW_FORMAT.open(find_study_file(name), read_only=read_only))
            unless_it_opens.push(study)
            if study.packet and not packets:
                raise ReviewerError(
                    "this is a packet, and the command needs the study",
                    "Bring its answers in with `reviewer merge STUDY PACKET`.",
                    str(study.path),
                )
            unless_it_opens.pop_all()
        return study

    def snapshot(self) -> "Study":
        """A private copy, for work too long to hold writers up. Closing it deletes it."""
        return Study(self.database.temporary_copy())

    def at_one_moment(self, read: Callable[["Study"], _Found]) -> _Found:
        """What a long read finds in one state of the study, without holding writers up.

        If they changed it meanwhile, what was found or raised is dropped, and a copy is read instead.
        """
        length = self.log.length
        try:
            found = read(self)
            if self.log.length == length:
                return found
        except Exception:
            if self.log.length == length:
                raise
        with self.snapshot() as copy:
            return read(copy)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, fault: BaseException | None, _trace: object) -> None:
        """A value that makes no sense is more often a damaged file than a fault of ours: look, and say so."""
        try:
            if isinstance(fault, LookupError | TypeError | ValueError | AttributeError) and self.log.length:
                check_record(self.database)
        except CheckFailed as damage:
            raise self.database.damaged(damage.cause) from None
        finally:
            self.close()

    @property
    def id(self) -> str:
        return str(self._opening["study"])

    @property
    def salt(self) -> str:
        """Deals the adjudicator's letters. A packet has its own, so that it cannot tell whose they are."""
        return str(self._opening["salt"])

    @property
    def name(self) -> str:
        return self.packet.name if self.packet else self.path.absolute().parent.name

    @cached_property
    def design(self) -> Design:
        return Design(**self._opening["design"])

    @cached_property
    def packet(self) -> Packet | None:
        fields = self._opening.get("packet")
        return Packet(**fields | {"scored": tuple(fields["scored"])}) if fields else None

    @property
    def census(self) -> Census:
        fields = self.latest_data("created", "packet", "added")["census"]
        return Census(**fields | {"system_names": tuple(fields["system_names"])})

    @property
    def revisions(self) -> Revisions:
        """Always up to date, since the rubric can be amended while a screen is open."""
        if self.log.count("rubric") != self._revisions.number:
            documents = [entry.data["rubric"] for entry in self.log.entries("rubric")]
            self._revisions = Revisions(tuple(map(self.rubric_from, documents)))
        return self._revisions

    def rubric_from(self, document: Mapping[str, Any]) -> Rubric:
        """The rubric as this study asks it, which under --one-stage is all at once."""
        return rubric_from(document, one_stage=self.design.one_stage)

    @property
    def rubric(self) -> Rubric:
        return self.revisions.current

    @property
    def stages(self) -> tuple[Stage, ...]:
        return (*self.rubric.stages, "guess") if self.design.guess else self.rubric.stages

    @property
    def unblinded(self) -> bool:
        return self.packet.unblinded if self.packet else self.log.has("unblinded")

    def earlier_hashes(self) -> set[tuple[str, str]]:
        """Each code and hash that an item had before `add --tasks` completed its task."""
        added = [entry.data.get("earlier_hashes", {}).items() for entry in self.log.entries("added")]
        return {
            (code, was) for pairs in (*added, self._opening.get("earlier_hashes", ())) for code, was in pairs
        }

    def people(self, role: Role) -> list[str]:
        last = {entry.author: entry.kind for entry in self.log.entries("enrolled", "removed", role=role)}
        return [name for name, kind in last.items() if kind == "enrolled"]

    def find_person(self, name: str, role: Role) -> str | None:
        """The enrolled spelling of a name, whatever its case."""
        return {known.casefold(): known for known in self.people(role)}.get(name.strip().casefold())

    def reviewer(self, name: str) -> str:
        found = self.find_person(name, "reviewer")
        if found is None:
            known = self.people("reviewer")
            more = "" if self.packet else " Add one with `reviewer assign STUDY --add NAME`."
            raise ReviewerError(
                f'"{name}" is not a reviewer here',
                f"{did_you_mean(name, known)}Reviewers: {listed(known) or 'none'}.{more}",
                str(self.path),
            )
        return found

    def owner_of_name(self, name: str, role: Role) -> str | None:
        """Who has or ever had this name, in any case. They may have been renamed or removed since."""
        owners = {entry.author: entry.author for entry in self.log.entries("enrolled", role=role)}
        owners |= {was: now for (of, was), now in self.log.present_names().items() if of == role}
        return next((now for was, now in owners.items() if was.casefold() == name.casefold()), None)

    def name_to_enrol(self, name: str, role: Role) -> str:
        """The spelling that `enrol` would give."""
        owner = self.owner_of_name(name := checked_name(name), role) or name
        if owner.casefold() != name.casefold():
            cure = f"Use {owner}, or another name for someone else."
            raise ReviewerError(f'"{name}" was renamed to "{owner}"', cure, str(self.path))
        return owner

    def enrol(self, name: str, role: Role) -> str:
        """Add a person unless already there, and give their enrolled spelling."""
        with self.transaction():
            name = self.name_to_enrol(name, role)
            if name not in self.people(role):
                self.log.append(event("enrolled", {}, author=name, role=role))
        return name

    def rename(self, was: str, name: str, role: Role) -> None:
        """The log's entries stay as they are, and are read under the new name. Seal the plan afterwards."""
        self.log.append(event("renamed", {"was": was}, name, role))
        self.database.run("UPDATE judged SET author = ? WHERE author = ? AND role = ?", name, was, role)
        self.database.run("UPDATE invitations SET name = ? WHERE name = ? AND role = ?", name, was, role)
        self.drafts.rename(was, name, role)
        if role != "adjudicator":
            self.database.run("UPDATE assignments SET reviewer = ? WHERE reviewer = ?", name, was)

    def seal(self, kind: Kind, data: Mapping[str, Any]) -> None:
        """Log a change to the items or the plan, with their hashes as they now stand."""
        self.log.append(event(kind, {**data, **seals(self.database)}))

    def hide_order_of_arrival(self) -> None:
        renumber_old_rows(self.database)

    def latest_data(self, *kinds: Kind) -> dict[str, Any]:
        entry = self.log.latest(*kinds)
        if entry is None:
            raise self.database.damaged(f'its log has no "{kinds[0]}" entry')
        return entry.data

    @cached_property
    def _opening(self) -> dict[str, Any]:
        return self.latest_data("created", "packet")
