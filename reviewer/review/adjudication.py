"""One adjudicator's session: the queue, answers under letters, and rulings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from reviewer.model.errors import ReviewerError
from reviewer.model.hashing import digest
from reviewer.model.item import Item
from reviewer.model.record import Flag, Judgment, LineNote, Ruling, Sheet, Tag
from reviewer.model.revisions import Revisions
from reviewer.model.rubric import UNSCORABLE, Answer, Criterion, Rubric
from reviewer.review.finals import Split
from reviewer.review.opinions import Opinion, unsuperseded
from reviewer.review.queue import open_disputes, refresh_disputes
from reviewer.review.rulings import has_scored, items_scored_by, make_ruling, record_sight, under_letters
from reviewer.review.settling import Standing
from reviewer.review.sheets import has_recognised, sheet_for_others
from reviewer.review.standings import standing_of
from reviewer.review.tags import GivenTag, tags_on
from reviewer.store.disputes import OpenDispute
from reviewer.store.drafts import RulingDraft
from reviewer.store.entries import ruling_entry
from reviewer.store.study import Study

# By `Split.why`.
WHY_DISPUTED = {
    "apart": "Answers differ",
    "critical": "Critical split",
    "cant-tell": "A reviewer couldn't tell",
    "flagged": "Flagged by a reviewer",
    "stale": "Answers changed since the ruling",
    "rulings-clash": "Two rulings clash",
}


class ReviewerAnswers(NamedTuple):
    """One reviewer's say on an item, under a letter."""

    letter: str
    answers: dict[str, Answer]
    notes: dict[str, str]  # by criterion; "" is the item as a whole
    line_notes: tuple[LineNote, ...]
    flag: Flag
    swapped: bool  # they saw the pair the other way round, so "A" in their notes is B here
    tags: tuple[Tag, ...] = ()


class DisputedCriterion(NamedTuple):
    criterion: Criterion
    split: Split | None  # None once a ruling is in force
    ruling: Ruling | None  # the latest, even if stale. Its author is not for the screen
    grounds: str  # changes with the criterion, with what any letter said of it, and with each ruling on it
    # A checklist is ruled point by point: these are to be decided, and every reviewer ticked those.
    open_points: tuple[str, ...] = ()
    agreed_ticks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Case:
    item: Item
    voices: tuple[ReviewerAnswers, ...]
    questions: tuple[DisputedCriterion, ...]  # disputed or ruled criteria, in the rubric's order
    rubric: Rubric
    revision: int
    standing: Standing  # holds names: not for the screen
    drafts: Mapping[str, RulingDraft]  # this adjudicator's unfinished rulings, by criterion
    draft_outdated: bool  # there was one whose grounds have changed, and it is left out

    @property
    def is_open(self) -> bool:
        return any(question.split for question in self.questions)

    @property
    def version(self) -> str:
        """Changes with the item, the rubric, the reviewers' answers and the rulings."""
        return digest([self.item.sha256, self.revision, [question.grounds for question in self.questions]])[
            :16
        ]

    def sheet(self, with_drafts: bool = True) -> Sheet:
        """The rulings as a form: each draft, else the ruling in force, else what all reviewers ticked.

        Its notes are the reasons in the drafts, and "can't tell" rules a question unscorable.
        """
        drafts = self.drafts if with_drafts else {}
        answers: dict[str, Answer | None] = {}
        undecided: dict[str, list[str]] = {}
        for criterion, split, ruling, _, open_points, agreed_ticks in self.questions:
            name = criterion.id
            if draft := drafts.get(name):
                answers[name], undecided[name] = (
                    UNSCORABLE if draft.unscorable else draft.answer,
                    [*draft.open_points],
                )
            elif ruling and not split:
                answers[name] = UNSCORABLE if ruling.answer is None else ruling.answer
            elif criterion.options_from:
                answers[name], undecided[name] = [*agreed_ticks], [*open_points]
            elif agreed_ticks:
                answers[name] = [*agreed_ticks]
        return Sheet(
            {name: answer for name, answer in answers.items() if answer is not None},
            {name: draft.reason for name, draft in drafts.items() if draft.reason},
            open_points={name: points for name, points in undecided.items() if points},
        )

    def drafts_in(self, sheet: Sheet) -> dict[str, RulingDraft]:
        """For each question that has a reason, or another answer than it began with."""
        blank, drafts = self.sheet(with_drafts=False), {}
        for question in self.questions:
            name = question.criterion.id
            answer, undecided = sheet.answers.get(name), sheet.open_points.get(name)
            if sheet.notes.get(name) or (answer, undecided) != (
                blank.answers.get(name),
                blank.open_points.get(name),
            ):
                drafts[name] = RulingDraft(
                    None if answer == UNSCORABLE else answer,
                    answer == UNSCORABLE,
                    sheet.notes.get(name, ""),
                    question.grounds,
                    tuple(undecided or ()),
                )
        return drafts


class DisputeQueue:
    """An adjudicator's list: open disputes, worst first, then earlier rulings. Rows keep their places."""

    def __init__(self, disputes: Sequence[OpenDispute], ruled: Sequence[str]) -> None:
        self.disputes = {dispute.item: dispute for dispute in disputes}
        self.codes = [*self.disputes, *(code for code in ruled if code not in self.disputes)]
        self._open = set(self.disputes)

    @property
    def open(self) -> int:
        return len(self._open)

    @property
    def ruled(self) -> int:
        return len(self.codes) - len(self._open)

    def is_open(self, code: str) -> bool:
        return code in self._open

    def mark(self, code: str, is_open: bool) -> None:
        (self._open.add if is_open else self._open.discard)(code)

    def next_open(self, after: int) -> int | None:
        """Going round to the start, where skipped ones wait."""
        order = chain(range(after + 1, len(self.codes)), range(after + 1))
        return next((index for index in order if self.codes[index] in self._open), None)


class AdjudicationSession:
    """Its methods may be called from any thread. A save that fails raises ReviewerError."""

    def __init__(self, study: Study, name: str, consensus: bool = False) -> None:
        if packet := study.packet:
            if packet.role != "adjudicator":
                raise ReviewerError(
                    "this is a reviewer's packet", "Open it with `reviewer score`.", str(study.path)
                )
            if name.casefold() != packet.holder.casefold():
                raise ReviewerError(f"this packet is {packet.holder}'s", "Leave out --as.", str(study.path))
            consensus = packet.consensus
        study.database.check_writable()
        study.database.stay_small()
        self.study = study
        self.adjudicator = study.enrol(name, "adjudicator")
        self.consensus = consensus
        self._barred = set() if consensus else items_scored_by(study, self.adjudicator)
        # Disputes left out of the queue because this person scored them; set by `queue`.
        self.withheld = 0
        # Loads an item ahead without putting a sight of it on the record; `open` gives the same object.
        self.item = lru_cache(maxsize=3)(study.items.get)

    def queue(self) -> list[OpenDispute]:
        """Worst first. It takes time on a large study: call it once, then follow what `rule` returns."""
        disputes = open_disputes(self.study)
        allowed = [dispute for dispute in disputes if dispute.item not in self._barred]
        self.withheld = len(disputes) - len(allowed)
        return allowed

    def ruled(self) -> list[str]:
        """Items with a ruling, open to revisit. A stale one is in the queue as well."""
        return sorted(self.study.log.items_ruled() - self._barred)

    def drafted(self) -> list[str]:
        """Items on which they left a ruling unfinished, the latest first."""
        return self.study.drafts.items_with_rulings(self.adjudicator)

    def may_open(self, code: str, disputed: bool = False) -> bool:
        """Whether the item is theirs to see just now: disputed or else ruled on, and not scored by them."""
        if self.study.items.find(code) is None:
            return False
        standing = standing_of(self.study, code)
        is_own = has_scored(self.study, self.adjudicator, standing) and not self.consensus
        return bool(standing.disputes or (not disputed and unsuperseded(standing.rulings))) and not is_own

    def open(self, code: str) -> Case:
        if code in self._barred:
            raise ReviewerError(f"you scored {code}", "Pass --consensus to rule on your own items.")
        record_sight(self.study, self.adjudicator, code)
        with self.study.transaction(write=False):
            standing, revisions = standing_of(self.study, code), self.study.revisions
            kept = self.study.drafts.rulings(self.adjudicator, code)
            tags = tags_on(self.study, [code]).get(code, [])
        latest = {
            ruling.criterion: ruling
            for ruling in unsuperseded(standing.rulings)
            if ruling.revision >= revisions.since.get(ruling.criterion, revisions.number + 1)
        } | standing.in_force
        voices = tuple(
            _voice(*dealt, standing, tags, revisions) for dealt in under_letters(self.study, standing).items()
        )
        questions = {
            name: DisputedCriterion(
                criterion,
                standing.disputes.get(name),
                latest.get(name),
                _grounds(name, voices, standing, revisions),
                *_points(criterion, voices),
            )
            for name, criterion in standing.criteria.items()
            if name in standing.disputes or (name in latest and standing.finals[name].basis != "not-asked")
        }
        drafts = {
            name: draft
            for name, draft in kept.items()
            if name in questions and draft.grounds == questions[name].grounds
        }
        item, outdated = self.item(code), drafts != kept
        return Case(
            item,
            voices,
            tuple(questions.values()),
            revisions.current,
            revisions.number,
            standing,
            drafts,
            outdated,
        )

    def save_drafts(self, case: Case, drafts: Mapping[str, RulingDraft]) -> None:
        """Keep these unfinished rulings, and no others on this item."""
        if drafts != self.study.drafts.rulings(self.adjudicator, case.item.code):
            self.study.drafts.put_rulings(self.adjudicator, case.item.code, case.revision, drafts)

    def rule(
        self,
        case: Case,
        criterion: str,
        answer: Answer | None,
        reason: str,
        drafts: Mapping[str, RulingDraft] | None = None,
    ) -> Case:
        """None rules it unscorable. Returns the case as it now stands: settled when no split is left.

        This criterion's draft goes. `drafts`, if given, take the place of those on the others.
        """
        with self.study.transaction():
            ruling = make_ruling(
                self.study,
                self.adjudicator,
                case.standing,
                criterion,
                answer,
                reason,
                revision=case.revision,
                consensus=self.consensus,
            )
            self.study.log.append(ruling_entry(ruling))
            others = self.study.drafts.rulings(self.adjudicator, case.item.code) if drafts is None else drafts
            self.save_drafts(case, {name: draft for name, draft in others.items() if name != criterion})
        refresh_disputes(self.study)
        return self.open(case.item.code)


def _grounds(
    criterion: str, voices: tuple[ReviewerAnswers, ...], standing: Standing, revisions: Revisions
) -> str:
    said = [(v.letter, v.answers.get(criterion), v.notes.get(criterion), v.flag) for v in voices]
    rulings = sorted(ruling.id for ruling in standing.rulings if ruling.criterion == criterion)
    return digest([revisions.since[criterion], said, rulings])


def _points(
    criterion: Criterion, voices: Sequence[ReviewerAnswers]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The points to decide, and those ticked by all. If someone gave no ticks, every point is open."""
    answers = [
        voice.answers.get(criterion.id) for voice in voices if criterion.id in voice.answers or voice.flag
    ]
    ticks = [set(answer) for answer in answers if isinstance(answer, list)]
    points = tuple(criterion.by_id) if criterion.type == "checklist" else ()
    if not ticks or len(ticks) < len(answers):
        return points, ()
    by_all, by_any = set.intersection(*ticks), set.union(*ticks)
    return tuple(p for p in points if p in by_any - by_all), tuple(p for p in points if p in by_all)


def _voice(
    letter: str, opinion: Opinion, standing: Standing, tags: Sequence[GivenTag], revisions: Revisions
) -> ReviewerAnswers:
    def shown(judgment: Judgment) -> Sheet:
        return sheet_for_others(judgment, standing.judgments, revisions)

    answers = {name: shown(judgment).answers[name] for name, judgment in opinion.sources.items()}
    sheets = [shown(judgment) for stage, judgment in sorted(opinion.latest.items()) if stage != "guess"]
    notes = {name: note for sheet in sheets for name, note in sheet.notes.items()}
    if overall := [sheet.notes[""] for sheet in sheets if "" in sheet.notes]:
        notes[""] = "\n".join(overall)
    line_notes = tuple(note for sheet in sheets for note in sheet.line_notes)
    swapped = any(judgment.swapped for judgment in opinion.latest.values())
    is_withheld = has_recognised(opinion.author, standing.judgments)
    own = [each.tag for each in tags if each.author == opinion.author and not is_withheld]
    return ReviewerAnswers(letter, answers, notes, line_notes, opinion.flag, swapped, tuple(own))
