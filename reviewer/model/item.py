"""A run as reviewers see it."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from reviewer.model.hashing import compact

Stage = Literal["product", "process", "guess"]
STAGES: tuple[Stage, ...] = ("product", "process", "guess")

# `task` is the prompt. `facts` is lines of "Label: value". `log` is plain text in a fixed width. `images` is
# one marker a line. A `file` is never stored as a section: it is a file of the repository, opened to be read.
SectionKind = Literal["task", "facts", "diff", "prose", "steps", "log", "images", "file"]
WORK_KINDS: tuple[SectionKind, ...] = ("diff", "prose", "steps")
Side = Literal["", "a", "b"]

# `empty`: nothing was produced (in a pair, by either run). `unreviewed`: its work was not supplied or found.
ItemState = Literal["open", "empty", "unreviewed"]

ShownPart = Literal["changes", "steps", "a final answer"]

DELETED = "deleted by the change"


class Gap(NamedTuple):
    """Systems whose runs all lack a part that other systems' runs show."""

    systems: list[str]
    part: ShownPart


class Landmark(NamedTuple):
    """Where a part of a `steps` section begins. Kept beside the text, which could forge it."""

    line: int  # from 0; this line is the part's heading, and its body runs to the next landmark
    kind: str  # a step's kind, or "result" for what the step before it returned
    failed: bool = False


class Image(NamedTuple):
    """A PNG that is stored once, under its hash. A line of the section's text is its marker."""

    line: int  # from 0
    sha256: str  # empty where the image could not be read, as its marker says


class ChangedFile(NamedTuple):
    """A whole file as the change leaves it. Its text is stored once, under its hash."""

    path: str
    sha256: str = ""
    missing: str = ""  # why there is no text: DELETED, or a phrase such as "not text"


class Checkout(NamedTuple):
    """Where a change starts in its repository, and what applying it there gives."""

    repo: str  # its name in the table of tasks, if it has one
    commit: str
    applies: bool
    files: tuple[ChangedFile, ...] = ()


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    kind: SectionKind
    stage: Stage
    text: str  # lines end at "\n" and nowhere else
    side: Side = ""
    landmarks: tuple[Landmark, ...] = ()
    images: tuple[Image, ...] = ()
    checkout: Checkout | None = None  # of a run's change, in a study made with --repo
    is_field: bool = False  # a pane added by --show, such as a reference patch or a test log

    @property
    def is_work(self) -> bool:
        """Whether this is what the run made or did, and not something shown beside that."""
        return self.kind in WORK_KINDS and not self.is_field

    def extras(self) -> dict[str, Any]:
        """The fields that stored format 1 lacks, where they are set. Without any, a hash is as it was."""
        if not (self.images or self.checkout or self.is_field):
            return {}
        fields = {"images": self.images, "checkout": self.checkout, "is_field": self.is_field}
        return {name: value for name, value in fields.items() if value}

    def blobs(self) -> list[str]:
        """The hashes of its images and files."""
        stored = self.images + self.checkout.files if self.checkout else self.images
        return [each.sha256 for each in stored if each.sha256] if stored else []


class ItemHead(NamedTuple):
    """An item without its sections."""

    code: str
    task: str
    sha256: str
    state: ItemState
    forfeit: str


@dataclass(frozen=True, slots=True)
class Item:
    code: str
    task: str  # a code too
    sha256: str
    sections: tuple[Section, ...] = ()
    state: ItemState = "open"
    # The result of a pair that nobody reviews, because a run is empty: "a", "b", or "tie" if both are.
    forfeit: str = ""
    # Its task's own points, as `points_text` writes them, if the rubric has `options_from`.
    points: str = ""

    @property
    def head(self) -> ItemHead:
        return ItemHead(self.code, self.task, self.sha256, self.state, self.forfeit)


def item_hash(
    code: str, task: str, state: str, forfeit: str, sections: Iterable[Section], points: str = ""
) -> str:
    """Covers everything that a reviewer could be shown."""
    running = hashlib.sha256(compact([code, task, state, forfeit]) + points.encode())
    for section in sections:
        text = section.text.encode()
        frame = [section.title, section.kind, section.stage, section.side, section.landmarks, len(text)]
        running.update(compact([*frame, extras] if (extras := section.extras()) else frame))
        running.update(text)
    return running.hexdigest()


def content_hashes(item: Item) -> tuple[str, ...]:
    """One short hash for each run of an open item, `a` before `b`. Runs that look the same hash the same."""
    hashes = []
    for side in sorted({section.side for section in item.sections} - {""}) or [""]:
        running = hashlib.sha256(item.points.encode())
        for s in item.sections:
            if s.side in ("", side):
                frame = (s.title, s.kind, s.stage, len(s.text), s.extras())
                running.update(repr(frame).encode())
                running.update(s.text.encode())
        hashes.append(running.hexdigest()[:20])
    return tuple(hashes)


def make_item(
    code: str,
    task: str,
    sections: Iterable[Section],
    state: ItemState = "open",
    forfeit: str = "",
    points: str = "",
) -> Item:
    kept = tuple(sections)
    return Item(code, task, item_hash(code, task, state, forfeit, kept, points), kept, state, forfeit, points)


def section_from_json(fields: Mapping[str, Any]) -> Section:
    """From a section's fields as JSON gives them back, with lists in place of tuples."""
    typed = dict(fields)
    typed["landmarks"] = tuple(map(Landmark._make, fields.get("landmarks", ())))
    typed["images"] = tuple(map(Image._make, fields.get("images", ())))
    if fields.get("checkout"):
        repo, commit, applies, files = fields["checkout"]
        typed["checkout"] = Checkout(repo, commit, applies, tuple(map(ChangedFile._make, files)))
    return Section(**typed)


def item_from_json(fields: Mapping[str, Any]) -> Item:
    sections = map(section_from_json, fields["sections"])
    return make_item(fields["code"], fields["task"], sections, points=fields.get("points", ""))
