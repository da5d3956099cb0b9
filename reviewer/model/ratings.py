"""Answers as rows, whether they come from a table or from a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reviewer.model.frozen import Frozen
from reviewer.model.rubric import Answer, Rubric

SHAPES = ("raters-as-columns", "items-as-columns")


@dataclass(frozen=True)
class RatingsLayout:
    """What the user said of a table, with --map, --criteria and --shape."""

    mapping: Mapping[str, str] = field(default_factory=dict)
    criteria: tuple[str, ...] = ()
    shape: str = ""

    def flags(self) -> list[str]:
        """The options again, for a command that is suggested next."""
        words = [word for name, source in self.mapping.items() for word in ("--map", f"{name}={source}")]
        words += ["--criteria", ",".join(self.criteria)] if self.criteria else []
        return words + (["--shape", self.shape] if self.shape else [])


class Rating(Frozen, frozen=True):
    item: str
    rater: str
    criterion: str
    answer: Answer
    task: str = ""
    system: str = ""  # "A|B" for a pair
    note: str = ""
    row: int = 0  # where it stood in its file, for messages


@dataclass(frozen=True)
class RatingsTable:
    source: str
    rubric: Rubric  # the one given, or one inferred from the values
    ratings: Sequence[Rating]
    assumed: tuple[str, ...] = ()  # in words, each guess that reading it took
    # Other columns, by name and then by item. They count for nothing, unless --by asks for one.
    other_columns: dict[str, dict[str, str]] | None = None

    def place_of(self, rating: Rating) -> str:
        return f"{self.source}, row {rating.row}" if rating.row else self.source
