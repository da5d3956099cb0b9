"""What people and models said: the values that go into a study's log."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from reviewer.model.frozen import Frozen
from reviewer.model.item import Side, Stage
from reviewer.model.rubric import Answer

Role = Literal["reviewer", "adjudicator", "judge"]

Flag = Literal["", "broken", "conflict", "recognised"]
# These close an assignment without answers.
CLOSING_FLAGS = ("broken", "conflict")

# Why an answer is not independent; one with no mark is. `after-lock`: a later stage was already open.
Mark = Literal[
    "after-ruling", "after-adjudicating", "after-unblinding", "after-lock", "after-dispute", "third-opinion"
]
# Where an answer has several marks, the first of these is given as the reason.
MARKS_IN_WORDS: dict[Mark, str] = {
    "third-opinion": "asked for because of a dispute",
    "after-unblinding": "given after unblinding",
    "after-dispute": "redone after a disputed answer was retracted",
    "after-ruling": "given after a ruling on the item",
    "after-adjudicating": "given after seeing the item as adjudicator",
    "after-lock": "given after a later stage had opened",
}

Basis = Literal[
    "unanimous",
    "within-tolerance",
    "single",
    "ruling",
    "disputed",
    "pending",
    "unscorable",
    "unreviewed",
    "empty-run",
    "not-asked",  # its `when` was not met
    "same-as",  # taken from an identical item of the task, or the tie of an identical pair
    "reused",  # taken from an earlier study
]

# With these, an answer stands and nothing more is awaited.
SETTLED: tuple[Basis, ...] = ("unanimous", "within-tolerance", "single", "ruling", "same-as", "reused")


class LineNote(NamedTuple):
    section: str  # its title
    side: Side
    first: int  # lines of the section's text, from 1, inclusive
    last: int
    quote: str
    text: str


class Tag(NamedTuple):
    """A kind of failure, put on a whole item, on some lines of it, or on a step."""

    name: str
    side: Side = ""
    section: str = ""  # its title; with `first`, `last` and `quote` as in a LineNote
    first: int = 0
    last: int = 0
    quote: str = ""
    step: int = 0  # the number that reviewers see
    note: str = ""


class Retraction(NamedTuple):
    """Why a judgment or ruling no longer counts."""

    reason: str
    scope: Literal["items", "all", "import"]  # chosen items, all that its author said, or one import
    disputed: bool = False  # the item was in dispute, so an answer given again is not independent


class Sheet(Frozen, frozen=True):
    """What one person has filled in for one stage of one item, submitted or not."""

    answers: Mapping[str, Answer] = {}
    notes: Mapping[str, str] = {}  # by criterion; "" is the item as a whole
    line_notes: tuple[LineNote, ...] = ()
    flag: Flag = ""
    seconds: float = 0.0
    # The last two are kept in drafts, but are no part of a judgment.
    tags: tuple[Tag, ...] = ()  # all their tags on the item, which get an entry of their own in the log
    open_points: Mapping[str, list[str]] = {}  # by criterion, the points not yet ticked or turned down


class Judgment(Frozen, frozen=True):
    """A sheet that was submitted."""

    id: str
    author: str
    role: Role
    item: str
    stage: Stage
    sheet: Sheet
    item_sha256: str
    rubric_sha256: str
    revision: int  # of the study's rubric, from 1
    supersedes: tuple[str, ...] = ()
    marks: tuple[Mark, ...] = ()
    imported: bool = False
    swapped: bool = False  # a pair was shown with `b` on the left
    at: str = ""  # for people to read; clocks decide nothing
    details: Mapping[str, Any] | None = None  # a model's prompt, reply, tokens and time
    retracted: Retraction | None = None  # from a later entry


class Ruling(NamedTuple):
    id: str
    author: str
    item: str
    criterion: str
    answer: Answer | None  # None rules the item unscorable
    reason: str
    saw: tuple[str, ...]  # ids of judgments
    item_sha256: str
    rubric_sha256: str
    revision: int
    supersedes: tuple[str, ...] = ()
    marks: tuple[Mark, ...] = ()
    consensus: bool = False
    imported: bool = False
    at: str = ""
    retracted: Retraction | None = None  # from a later entry


class Tagging(NamedTuple):
    """The tags that one person put on one item at one time."""

    id: str
    author: str
    item: str
    tags: tuple[Tag, ...]
    supersedes: tuple[str, ...] = ()
    retracted: Retraction | None = None  # from a later entry


class Final(NamedTuple):
    """What stands for one item and criterion."""

    answer: Answer | None
    value: float | None
    basis: Basis
    critical: bool = False


class Origin(NamedTuple):
    """Where an item that nobody reviews gets its final answers."""

    basis: Literal["same-as", "reused"]
    item: str = ""  # the one that was reviewed. An identical pair has none, and is a tie
    swapped: bool = False  # that one has the pair's runs the other way round
    # If reused: the earlier study's name, id and chain head, this study's rubric revision, and the answers.
    study: str = ""
    study_id: str = ""
    head: str = ""
    revision: int = 0
    finals: Mapping[str, Final] = {}
