"""A run as reviewers see it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reviewer.model.hashing import canonical

Stage = Literal["product", "process", "guess"]
STAGES: tuple[Stage, ...] = ("product", "process", "guess")

# `task` is the prompt; `facts` is lines of "Label: value".
SectionKind = Literal["task", "facts", "diff", "prose", "steps"]
Side = Literal["", "a", "b"]

# `empty`: nothing was produced (in a pair, by either run). `unreviewed`: the content was never supplied.
ItemState = Literal["open", "empty", "unreviewed"]

ShownPart = Literal["changes", "steps", "a final answer"]


class Gap(NamedTuple):
    """Systems whose runs all lack a part that other systems' runs show."""

    systems: list[str]
    part: ShownPart


class Landmark(NamedTuple):
    """Where a part of a `steps` section begins. Kept beside the text, which could forge it."""

    line: int  # from 0; this line is the part's heading, and its body runs to the next landmark
    kind: str  # a step's kind, or "result" for what the step before it returned
    failed: bool = False


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    kind: SectionKind
    stage: Stage
    text: str  # lines end at "\n" and nowhere else
    side: Side = ""
    landmarks: tuple[Landmark, ...] = ()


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
    # In a pair with an empty run, the answer that stands unseen: "a", "b", or "tie" if both are empty.
    forfeit: str = ""

    @property
    def head(self) -> ItemHead:
        return ItemHead(self.code, self.task, self.sha256, self.state, self.forfeit)


def item_hash(code: str, task: str, state: str, forfeit: str, sections: Iterable[Section]) -> str:
    """Covers everything that a reviewer could be shown."""
    running = hashlib.sha256(canonical([code, task, state, forfeit]).encode())
    for section in sections:
        text = section.text.encode()
        frame = [section.title, section.kind, section.stage, section.side, section.landmarks, len(text)]
        running.update(canonical(frame).encode())
        running.update(text)
    return running.hexdigest()


def make_item(
    code: str, task: str, sections: Iterable[Section], state: ItemState = "open", forfeit: str = ""
) -> Item:
    kept = tuple(sections)
    return Item(code, task, item_hash(code, task, state, forfeit, kept), kept, state, forfeit)
