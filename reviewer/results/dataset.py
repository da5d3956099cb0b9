"""Every item with its final answers and, through the key, its runs: what all results are made from."""

from dataclasses import dataclass
from typing import NamedTuple

from reviewer.key.identity import Identity
from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError
from reviewer.model.rubric import Rubric
from reviewer.review.standing import Standing, standings
from reviewer.store.study import Study


class Outcome(NamedTuple):
    standing: Standing
    runs: tuple[Identity, ...]  # one; for a pair, `a` and then `b`


@dataclass(frozen=True)
class Dataset:
    rubric: Rubric
    pairs: bool
    outcomes: list[Outcome]  # in order of item code
    runs: dict[str, Identity]  # by id; includes runs that could not be paired


def load_dataset(study: Study, key: Key, judge: str | None = None) -> Dataset:
    """With `judge`, final answers are that model's alone. The caller answers for keeping the blind."""
    runs, by_item = key.identities(), key.runs_by_item()
    try:
        outcomes = [
            Outcome(standing, tuple([runs[name] for name in by_item[standing.item.code]]))
            for standing in standings(study, judge)
        ]
    except KeyError as missing:
        raise key.database.damaged(f"it lacks {missing}") from None
    return Dataset(study.rubric, study.design.pairs, outcomes, runs)


def require_unblinded(study: Study) -> None:
    if not study.unblinded:
        raise ReviewerError(
            "the study is still blind, and this would name its systems",
            "When scoring and adjudication are done, run `reviewer unblind` on it.",
            str(study.path.parent),
        )
