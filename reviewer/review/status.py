"""How far a study has come. Counts only: it reads nobody's answers but to count disputes."""

from dataclasses import dataclass
from statistics import median
from typing import Any, Literal, NamedTuple

from reviewer.review.practice import practice_score
from reviewer.review.progress import seconds_by_item
from reviewer.review.queue import count_open_disputes
from reviewer.store.study import Census, Study

_FEWEST_FOR_A_PACE = 5


class ReviewerProgress(NamedTuple):
    name: str
    done: int
    total: int
    begun: int  # have answers, but still owe some: a later stage, or a criterion that was amended
    packet: Literal["", "out", "back"]  # their latest one, if they work by packet
    packet_half_done: bool  # it came back so, and they may have gone on with it
    practice_right: int
    practice_asked: int
    seconds: float | None  # their median for an item, from a sample of those that were timed
    outside_share: int  # items that they answered, by an import, though these were not dealt to them


@dataclass(frozen=True)
class Status:
    census: Census
    reviewers: tuple[ReviewerProgress, ...]
    judges: dict[str, int]  # items answered by each model judge
    judgments: int  # each reviewer and item once
    open_disputes: int
    ruled_items: int
    unblinded: bool
    head: str
    late_items: int  # with an answer, a ruling or a retraction after the unblinding
    awaited_items: int  # answered outside someone's share, and still waiting for their own reviewers

    @property
    def open_assignments(self) -> int:
        return sum(reviewer.total - reviewer.done for reviewer in self.reviewers)

    def to_json(self) -> dict[str, Any]:
        counted = ("runs", "empty_runs", "unreviewed_runs", "items", "tasks", "systems")
        return {
            **{name: getattr(self.census, name) for name in counted},
            "judgments": self.judgments,
            "open_assignments": self.open_assignments,
            "open_disputes": self.open_disputes,
            "ruled_items": self.ruled_items,
            "late_items": self.late_items,
            "awaited_items": self.awaited_items,
            "unblinded": self.unblinded,
            "reviewers": [reviewer._asdict() for reviewer in self.reviewers],
            "judges": self.judges,
            "head": self.head,
        }


def status_of(study: Study) -> Status:
    disputes = count_open_disputes(study)
    with study.transaction(write=False):
        reviewers, judged = [], study.log.items_judged("reviewer")
        all_outside: set[str] = set()
        for name in study.people("reviewer"):
            total = study.assignments.total(name)
            done = total - study.assignments.unfinished(name)
            surplus = judged.get(name, 0) - done
            outside = _outside_share(study, name) if surplus > 0 and study.log.has("imported") else set()
            all_outside |= outside
            begun = min(max(surplus - len(outside), 0), total - done)
            reviewers.append(
                ReviewerProgress(
                    name,
                    done,
                    total,
                    begun,
                    *_packet_of(study, name),
                    *practice_score(study, name),
                    _pace(study, name),
                    len(outside),
                )
            )
        return Status(
            census=study.census,
            reviewers=tuple(reviewers),
            judges=study.log.items_judged("judge"),
            judgments=sum(judged.values()),
            open_disputes=disputes,
            ruled_items=len(study.log.items_ruled()),
            unblinded=study.unblinded,
            head=study.log.head,
            late_items=len(
                study.log.items_answered_after(study.log.position("unblinded") or study.log.length)
            ),
            awaited_items=len(study.assignments.awaited(all_outside)),
        )


def _outside_share(study: Study, name: str) -> set[str]:
    answered = study.log.items_answered_by(name)
    panels = study.assignments.panels(answered)
    return {code for code in answered if name not in panels.get(code, ())}


def _pace(study: Study, name: str) -> float | None:
    timed = seconds_by_item(study, name)
    return round(median(timed), 1) if len(timed) >= _FEWEST_FOR_A_PACE else None


def _packet_of(study: Study, name: str) -> tuple[Literal["", "out", "back"], bool]:
    sent = study.log.entries("packed", role="reviewer", author=name)
    if not sent:
        return "", False
    merges = [entry.data for entry in study.log.entries("merged", role="reviewer", author=name)]
    returns = [each for each in merges if each["packet"] == sent[-1].data["packet"]]
    # Early merges did not record whether the packet was half done, so assume that it was.
    return ("back", returns[-1].get("half_done", True)) if returns else ("out", False)
