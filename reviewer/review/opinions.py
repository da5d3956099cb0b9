"""What one person's judgments on one item come to, after revisions, clashes and amendments."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from reviewer.model.item import Stage
from reviewer.model.record import CLOSING_FLAGS, Flag, Judgment, Ruling
from reviewer.model.revisions import Revisions
from reviewer.model.rubric import Answer, Criterion

_Said = TypeVar("_Said", Judgment, Ruling)


class Opinion(NamedTuple):
    author: str
    answers: Mapping[str, Answer]  # those that count for disputes and final answers, by criterion
    sources: dict[str, Judgment]  # where each of them was given
    # The last answers given independently: the only ones that agreement uses.
    independent: Mapping[str, Answer]
    latest: dict[Stage, Judgment]  # a stage with clashing judgments has none
    owed: tuple[Criterion, ...]
    closed_by: Judgment | None = None  # flagged as broken, or as a conflict of interest
    clashing: bool = False
    is_plain: bool = False  # one complete, unmarked judgment a stage, all of which stands

    @property
    def flag(self) -> Flag:
        judgments = [self.closed_by] if self.closed_by else self.latest.values()
        return next((judgment.sheet.flag for judgment in judgments if judgment.sheet.flag), "")


def unsuperseded(said: Sequence[_Said]) -> list[_Said]:
    replaced = {name for each in said for name in each.supersedes}
    return [each for each in said if each.id not in replaced]


def in_order_of_revision(said: Sequence[_Said]) -> list[_Said]:
    """Each after what it supersedes, and otherwise by id: the same whatever order packets came in."""
    if len(said) < 2:
        return list(said)
    ordered: list[_Said] = []
    waiting = {each.id: each for each in said}
    while waiting:
        ready = [name for name, each in waiting.items() if waiting.keys().isdisjoint(each.supersedes)]
        ordered += map(waiting.pop, sorted(ready or waiting))
    return ordered


def opinion_of(author: str, judgments: Sequence[Judgment], revisions: Revisions) -> Opinion:
    """`judgments` is all that this author has said on the item, in any order."""
    return _plain_opinion(author, judgments, revisions) or _any_opinion(author, judgments, revisions)


def _any_opinion(author: str, judgments: Sequence[Judgment], revisions: Revisions) -> Opinion:
    heads: dict[Stage, list[Judgment]] = {}
    for judgment in unsuperseded(judgments):
        if judgment.stage == "guess" or judgment.stage in revisions.by_stage:
            heads.setdefault(judgment.stage, []).append(judgment)
    latest = {stage: found[0] for stage, found in heads.items() if len(found) == 1}
    clashing = len(latest) < len(heads)
    asked = [latest[stage] for stage in revisions.by_stage if stage in latest]
    closer = next((judgment for judgment in asked if judgment.sheet.flag in CLOSING_FLAGS), None)

    sources, independent, owed = {}, {}, []
    for stage, criteria in revisions.by_stage.items():
        lineage = _lineage(latest[stage], judgments) if stage in latest else []
        for criterion in criteria:
            name = criterion.id
            valid = [
                judgment
                for judgment in lineage
                if judgment.revision >= revisions.since[name]
                and (criterion.optional or name in judgment.sheet.answers)
            ]
            if not valid:
                if not (criterion.optional and lineage and name not in lineage[0].sheet.answers):
                    owed.append(criterion)
                continue
            # A change after the lock is left out, unless there is no earlier answer to fall back on.
            counted = next((judgment for judgment in valid if "after-lock" not in judgment.marks), valid[-1])
            if name in counted.sheet.answers:
                sources[name] = counted
            unmarked = next((judgment for judgment in valid if not judgment.marks), None)
            if unmarked and name in unmarked.sheet.answers:
                independent[name] = unmarked.sheet.answers[name]
    if closer:
        # A flag that was itself not independent cannot take back answers that were.
        return Opinion(author, {}, {}, independent if closer.marks else {}, latest, (), closer, clashing)
    answers = {name: judgment.sheet.answers[name] for name, judgment in sources.items()}
    return Opinion(author, answers, sources, independent, latest, tuple(owed), None, clashing)


def _plain_opinion(author: str, judgments: Sequence[Judgment], revisions: Revisions) -> Opinion | None:
    """The common case, worked out quickly. It comes to the same as `_any_opinion`."""
    answers: Mapping[str, Answer] = {}
    sources: dict[str, Judgment] = {}
    latest: dict[Stage, Judgment] = {}
    for judgment in judgments:
        stage, sheet = judgment.stage, judgment.sheet
        if judgment.marks or judgment.supersedes or sheet.flag or stage in latest:
            return None
        if judgment.revision < revisions.last_change:
            return None
        latest[stage] = judgment
        if stage != "guess":
            if not sheet.answers.keys() <= revisions.asked_in.get(stage, frozenset()):
                return None
            for name in sheet.answers:
                sources[name] = judgment
            answers = {**answers, **sheet.answers} if answers else sheet.answers
    if answers.keys() >= revisions.required and len(latest) - ("guess" in latest) == len(revisions.by_stage):
        return Opinion(author, answers, sources, answers, latest, (), None, False, True)
    return None


def _lineage(head: Judgment, judgments: Sequence[Judgment]) -> list[Judgment]:
    """The judgment and those it revised, newest first. Past a clash, it follows the side that was picked."""
    earlier = {judgment.id: judgment for judgment in judgments if judgment is not head}
    lineage = [head]
    while parents := [earlier.pop(name) for name in lineage[-1].supersedes if name in earlier]:
        picked = [p for p in parents if len(parents) == 1 or p.sheet.answers == lineage[-1].sheet.answers]
        if not picked:
            break
        lineage.append(min(picked, key=lambda parent: (bool(parent.marks), parent.id)))
    return lineage
