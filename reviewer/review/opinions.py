"""What one person's judgments on one item come to, after revisions, retractions, clashes and amendments."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from reviewer.model.frozen import Frozen
from reviewer.model.item import Stage
from reviewer.model.record import CLOSING_FLAGS, Flag, Judgment, Ruling, Tagging
from reviewer.model.revisions import Revisions
from reviewer.model.rubric import Answer, Criterion

_Entry = TypeVar("_Entry", Judgment, Ruling, Tagging)


class Opinion(Frozen, frozen=True):
    author: str
    answers: Mapping[str, Answer]  # those that count for disputes and final answers, by criterion
    sources: Mapping[str, Judgment]  # where each of them was given
    # The last answers given independently: the only ones that agreement uses.
    independent: Mapping[str, Answer]
    latest: Mapping[Stage, Judgment]  # a stage with clashing judgments has none
    owed: tuple[Criterion, ...]  # still to be answered
    closed_by: Judgment | None  # flagged as broken, or as a conflict of interest
    clashing: bool  # two judgments of one stage, from two packets, and neither supersedes the other
    is_plain: bool  # nothing was revised, retracted, marked, flagged or outdated

    @property
    def flag(self) -> Flag:
        for judgment in [self.closed_by] if self.closed_by else self.latest.values():
            if judgment.sheet.flag:
                return judgment.sheet.flag
        return ""


def unretracted(entries: Sequence[_Entry]) -> list[_Entry]:
    """As if the retracted ones had never been: what superseded one now supersedes what that one did."""
    retracted = {each.id: each.supersedes for each in entries if each.retracted}

    def passed_on(ids: Sequence[str]) -> list[str]:
        return [
            last for name in ids for last in (passed_on(retracted[name]) if name in retracted else [name])
        ]

    return [
        each._replace(supersedes=tuple(passed_on(each.supersedes))) if retracted else each
        for each in entries
        if not each.retracted
    ]


def unsuperseded(entries: Sequence[_Entry]) -> list[_Entry]:
    """Those that were neither revised nor retracted."""
    kept = unretracted(entries)
    replaced = {name for each in kept for name in each.supersedes}
    return [each for each in kept if each.id not in replaced]


def in_order_of_revision(entries: Sequence[_Entry]) -> list[_Entry]:
    """Each after what it supersedes, and otherwise by id: the same whatever order packets came in."""
    if len(entries) < 2:
        return list(entries)
    ordered: list[_Entry] = []
    waiting = {each.id: each for each in entries}
    while waiting:
        ready = [name for name, each in waiting.items() if waiting.keys().isdisjoint(each.supersedes)]
        ordered += map(waiting.pop, sorted(ready or waiting))
    return ordered


def opinion_of(author: str, judgments: Sequence[Judgment], revisions: Revisions) -> Opinion:
    """`judgments` is all that this author has said on the item, in any order."""
    if len(judgments) == 1:
        # Nearly every opinion in a large study is one complete judgment, which leaves nothing to work out.
        (only,) = judgments
        given, asked = only.sheet.answers, revisions.complete.get((only.revision, only.stage))
        if asked and given.keys() >= asked and not (only.sheet.flag or only.retracted):
            is_whole = len(given) == len(asked)
            kept = given if is_whole else {name: given[name] for name in given if name in asked}
            every, is_plain = dict.fromkeys(kept, only), is_whole and not only.marks
            return Opinion(
                author, kept, every, {} if only.marks else kept, {only.stage: only}, (), None, False, is_plain
            )
    # In order of stage, and without any of a stage that an amendment removed.
    current = [
        each for stage in (*revisions.current.stages, "guess") for each in judgments if each.stage == stage
    ]
    latest, history, clashing = _history(current)
    is_plain = len(latest) == len(judgments) and all(_is_plain(each, revisions) for each in history)
    sources = _sources(history, revisions)
    answers = {name: judgment.sheet.answers[name] for name, judgment in sources.items()}
    independent = answers
    if not is_plain:
        unmarked = _sources([each for each in history if not each.marks], revisions)
        independent = {name: judgment.sheet.answers[name] for name, judgment in unmarked.items()}
    closers = (each for each in latest.values() if each.stage != "guess" and each.sheet.flag in CLOSING_FLAGS)
    if closed_by := None if is_plain else next(closers, None):
        # A flag that was itself not independent cannot take back answers that were.
        answers, sources, independent = {}, {}, independent if closed_by.marks else {}
    if not is_plain:
        independent = _held_in_agreement(judgments, revisions) | independent
    owed = () if closed_by else _owed(answers, latest, revisions)
    return Opinion(author, answers, sources, independent, latest, owed, closed_by, clashing, is_plain)


def _is_plain(judgment: Judgment, revisions: Revisions) -> bool:
    standing = revisions.standing(judgment.revision, judgment.stage)
    is_outdated = judgment.stage != "guess" and not standing.issuperset(judgment.sheet.answers)
    return not (judgment.marks or judgment.sheet.flag or is_outdated)


def _sources(history: Sequence[Judgment], revisions: Revisions) -> dict[str, Judgment]:
    """For each criterion that was asked and answered, the last judgment that counts."""
    last: dict[str, Judgment] = {}
    for judgment in history:
        for name in revisions.standing(judgment.revision, judgment.stage):
            # A revision may take an optional answer back. A required one can only be replaced.
            speaks_of_it = name in judgment.sheet.answers or name not in revisions.required
            # A change after the lock is left out, unless there is no earlier answer to fall back on.
            if speaks_of_it and not (name in last and "after-lock" in judgment.marks):
                last[name] = judgment
    answers = {name: each.sheet.answers[name] for name, each in last.items() if name in each.sheet.answers}
    return {each.id: last[each.id] for each in revisions.current.asked(answers) if each.id in answers}


def _history(judgments: Sequence[Judgment]) -> tuple[dict[Stage, Judgment], Sequence[Judgment], bool]:
    """Each stage's latest judgment; those and what they revised, oldest first; and whether any clash."""
    latest: dict[Stage, Judgment] = {}
    for judgment in judgments:
        if judgment.supersedes or judgment.retracted or judgment.stage in latest:
            break
        latest[judgment.stage] = judgment
    else:
        return latest, judgments, False
    kept, heads = unretracted(judgments), unsuperseded(judgments)
    stages = [head.stage for head in heads]
    latest = {head.stage: head for head in heads if stages.count(head.stage) == 1}
    history = [each for head in latest.values() for each in reversed(_lineage(head, kept))]
    return latest, history, len(latest) < len(heads)


def _lineage(head: Judgment, judgments: Sequence[Judgment]) -> list[Judgment]:
    """The judgment and those it revised, newest first. Past a clash, it follows the side that was picked."""
    earlier = {judgment.id: judgment for judgment in judgments if judgment.id != head.id}
    lineage = [head]
    while parents := [earlier.pop(name) for name in lineage[-1].supersedes if name in earlier]:
        picked = [p for p in parents if len(parents) == 1 or p.sheet.answers == lineage[-1].sheet.answers]
        if not picked:
            break
        lineage.append(min(picked, key=lambda parent: (bool(parent.marks), parent.id)))
    return lineage


def _owed(
    answers: Mapping[str, Answer], latest: Mapping[Stage, Judgment], revisions: Revisions
) -> tuple[Criterion, ...]:
    """In order of stage. An optional one is owed until its stage is in, or if its answer is outdated."""

    def is_owed(criterion: Criterion) -> bool:
        last = latest.get(criterion.stage)
        if not (criterion.optional and last):
            return True
        return criterion.id in last.sheet.answers and last.revision < revisions.since[criterion.id]

    owed = [each for each in revisions.current.asked(answers) if each.id not in answers and is_owed(each)]
    return tuple(sorted(owed, key=lambda criterion: criterion.stage != "product"))


def _held_in_agreement(judgments: Sequence[Judgment], revisions: Revisions) -> dict[str, Answer]:
    """Retracted answers that were in dispute. Leaving them out would raise agreement.

    Where all that someone said was retracted, they count only on the items that were then done again.
    """
    is_redone = not all(judgment.retracted for judgment in judgments)
    held = [
        each
        for each in judgments
        if each.retracted and each.retracted.disputed and (is_redone or each.retracted.scope != "all")
    ]
    return {
        name: judgment.sheet.answers[name]
        for judgment in in_order_of_revision(held)
        if not judgment.marks
        for name in revisions.standing(judgment.revision, judgment.stage) & judgment.sheet.answers.keys()
    }
