"""What people and models said about one item, as JSON values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum
from operator import itemgetter
from typing import Any

from reviewer.model.item import STAGES
from reviewer.model.record import Judgment, Retraction, Ruling
from reviewer.model.revisions import Revisions
from reviewer.model.rubric import Answer
from reviewer.results.publishing.redaction import Redactor
from reviewer.review.opinions import Opinion, in_order_of_revision, opinion_of, unretracted, unsuperseded
from reviewer.review.settling import Standing
from reviewer.review.sheets import WITHHELD, has_recognised
from reviewer.review.tags import GivenTag

Json = dict[str, Any]


def standing_judgments(opinion: Opinion) -> list[Judgment]:
    """Those that the opinion is made of, by stage and then oldest rubric first. Guesses are not."""
    if opinion.closed_by:
        return [opinion.closed_by]
    found = {judgment.id: judgment for judgment in opinion.sources.values()}
    for stage, last in opinion.latest.items():
        # A stage of optional questions may have been submitted blank.
        if not last.sheet.answers and stage != "guess" and all(j.stage != stage for j in found.values()):
            found[last.id] = last
    return sorted(found.values(), key=_in_order) if len(found) > 1 else [*found.values()]


def ruling_state(ruling: Ruling, standing: Standing) -> str:
    if ruling.retracted:
        return "retracted"
    in_force = standing.in_force.get(ruling.criterion)
    if in_force and in_force.id == ruling.id:
        return "in-force"
    if any(ruling.id in later.supersedes for later in unretracted(standing.rulings)):
        return "superseded"
    if in_force and in_force.answer == ruling.answer:
        return "concurring"
    dispute = standing.disputes.get(ruling.criterion)
    return "clashing" if dispute and dispute.why == "rulings-clash" else "stale"


@dataclass(frozen=True)
class Statements:
    revisions: Revisions
    redactor: Redactor
    unblinded: bool
    pairs: bool

    def by_reviewers(self, standing: Standing) -> tuple[list[Json], list[Json]]:
        """Each reviewer's standing answers, and every judgment that does not stand."""
        entries, past = [], []
        for opinion in standing.opinions:
            author, parts = opinion.author, standing_judgments(opinion)
            own = [j for j in standing.judgments if j.author == author and j.stage != "guess"]
            withheld = self._is_withheld(author, standing)
            if parts:
                entries.append(self._reviewer(opinion, parts, own, withheld))
            if len(own) > len(parts):
                counted = {part.id for part in parts}
                ordered = sorted(in_order_of_revision([j for j in own if j.id not in counted]), key=_in_order)
                past += [self._past(judgment, own, withheld) for judgment in ordered]
        return _by("reviewer", entries), _by("reviewer", past)

    def by_judges(self, judgments: Sequence[Judgment]) -> list[Json]:
        """Answers only: a model's prompt, settings and raw reply stay in the study."""
        entries = []
        for name in sorted({judgment.author for judgment in judgments}):
            opinion = opinion_of(name, [j for j in judgments if j.author == name], self.revisions)
            if parts := standing_judgments(opinion):
                entries.append(self._sheet({"judge": self.redactor.label(name)}, parts, opinion.answers))
        return entries

    def rulings(self, standing: Standing) -> list[Json]:
        in_order = sorted(in_order_of_revision(standing.rulings), key=lambda ruling: ruling.criterion)
        return [
            {
                "id": ruling.id,
                "adjudicator": self.redactor.person(ruling.author),
                "criterion": ruling.criterion,
                "answer": ruling.answer and self.answer(ruling.criterion, ruling.answer),
                "reason": self.redactor.text(ruling.reason),
                "state": ruling_state(ruling, standing),
                "retracted": self._retraction(ruling.retracted),
                "consensus": ruling.consensus,
                "saw": list(ruling.saw),
                "supersedes": list(ruling.supersedes),
                "marks": list(ruling.marks),
                "imported": ruling.imported,
                "rubric_revision": ruling.revision,
                "rubric_sha256": ruling.rubric_sha256,
                "at": self._time(ruling.at),
            }
            for ruling in in_order
        ]

    def guesses(self, standing: Standing) -> list[Json] | None:
        if not self.unblinded:
            return None
        entries = [
            {
                "reviewer": self.redactor.person(guess.author),
                "answers": {run: self.redactor.label(str(name)) for run, name in guess.sheet.answers.items()},
                "marks": list(guess.marks),
            }
            for opinion in standing.opinions
            if (guess := opinion.latest.get("guess"))
        ]
        return _by("reviewer", entries)

    def tags(self, given: Sequence[GivenTag], standing: Standing) -> list[Json]:
        text = self.redactor.text
        entries = [
            {"author": self.redactor.person(author), **tag._asdict(), "blind": blind}
            | {"name": text(tag.name), "quote": text(tag.quote), "note": text(tag.note)}
            for author, tag, blind in given
            if not self._is_withheld(author, standing)
        ]
        return _by("author", entries)

    def answer(self, criterion: str, answer: Answer) -> Answer:
        """Only free text is redacted: an option's id is the rubric's own word."""
        return (
            self.redactor.text(answer) if criterion in self._free_text and isinstance(answer, str) else answer
        )

    def final_answer(self, criterion: str, standing: Standing) -> Answer | None:
        answer = (standing.finals[criterion] if self.unblinded else standing.blind_final(criterion)).answer
        return answer and self.answer(criterion, answer)

    @cached_property
    def _criteria(self) -> list[str]:
        """In the rubric's order, and then those that amendments removed."""
        return list(
            dict.fromkeys(name for rubric in reversed(self.revisions.rubrics) for name in rubric.by_id)
        )

    @cached_property
    def _free_text(self) -> set[str]:
        return {c.id for rubric in self.revisions.rubrics for c in rubric.criteria if c.type == "text"}

    def _answers(self, answers: Mapping[str, Answer], withheld: bool) -> dict[str, Answer]:
        ordered = {name: answers[name] for name in self._criteria if name in answers}
        for name in self._free_text:
            if name in answers:
                ordered[name] = WITHHELD if withheld else self.answer(name, answers[name])
        return ordered

    def _is_withheld(self, author: str, standing: Standing) -> bool:
        return not self.unblinded and has_recognised(author, standing.judgments)

    def _reviewer(
        self, opinion: Opinion, parts: Sequence[Judgment], own: Sequence[Judgment], withheld: bool
    ) -> Json:
        """`own` is all their judgments of the item, whose time counts even where they no longer stand."""
        entry = self._sheet(
            {"reviewer": self.redactor.person(opinion.author)}, parts, opinion.answers, withheld
        )
        entry["independent"] = not entry["marks"]
        entry["independent_answers"] = self._answers(opinion.independent, withheld)
        entry["ids"] = [part.id for part in parts]
        if len(own) > len(parts):
            entry["seconds"] = round(fsum([judgment.sheet.seconds for judgment in own]), 2) or None
        return entry

    def _past(self, judgment: Judgment, own: Sequence[Judgment], withheld: bool) -> Json:
        heads = [head.id for head in unsuperseded([j for j in own if j.stage == judgment.stage])]
        state = "superseded" if judgment.id not in heads else "clashing" if len(heads) > 1 else "not-counted"
        entry = {
            "reviewer": self.redactor.person(judgment.author),
            "id": judgment.id,
            "stage": judgment.stage,
            "state": "retracted" if judgment.retracted else state,
            "retracted": self._retraction(judgment.retracted),
            "supersedes": list(judgment.supersedes),
        }
        return self._sheet(entry, [judgment], judgment.sheet.answers, withheld)

    def _retraction(self, retraction: Retraction | None) -> Json | None:
        return (
            {"reason": self.redactor.text(retraction.reason), "scope": retraction.scope}
            if retraction
            else None
        )

    def _sheet(
        self, entry: Json, parts: Sequence[Judgment], answers: Mapping[str, Answer], withheld: bool = False
    ) -> Json:
        """Adds to `entry` what one person's judgments of an item hold between them."""
        newest, flag, seconds, imported, at, has_notes = parts[0], "", 0.0, False, "", False
        marks: set[str] = set()
        for part in parts:
            sheet = part.sheet
            newest = part if part.revision > newest.revision else newest
            flag, imported, at = flag or sheet.flag, imported or part.imported, max(at, part.at)
            has_notes = has_notes or bool(sheet.notes or sheet.line_notes)
            seconds += sheet.seconds
            marks.update(part.marks)
        entry["answers"] = self._answers(answers, withheld)
        entry["notes"] = self._notes(parts) if has_notes and not withheld else {}
        entry["line_notes"] = self._line_notes(parts) if has_notes and not withheld else []
        entry["flag"] = flag or None
        entry["seconds"] = round(seconds, 2) or None
        entry["marks"] = sorted(marks)
        entry["imported"] = imported
        entry["rubric_revision"] = newest.revision
        entry["rubric_sha256"] = newest.rubric_sha256
        entry["at"] = self._time(at)
        if self.pairs:
            on_screen = newest.role == "reviewer" and not imported
            entry["sides_shown"] = (["b", "a"] if newest.swapped else ["a", "b"]) if on_screen else None
        return entry

    def _line_notes(self, parts: Iterable[Judgment]) -> list[Json]:
        text, notes = (
            self.redactor.text,
            dict.fromkeys(note for part in parts for note in part.sheet.line_notes),
        )
        return [note._asdict() | {"quote": text(note.quote), "text": text(note.text)} for note in notes]

    def _notes(self, parts: Iterable[Judgment]) -> dict[str, str]:
        written: dict[str, dict[str, None]] = {}
        for part in parts:
            for criterion, note in part.sheet.notes.items():
                written.setdefault(criterion, {})[note] = None
        return {criterion: self.redactor.text("\n".join(notes)) for criterion, notes in written.items()}

    def _time(self, at: str) -> str | None:
        """Answers imported a system at a time, or given to a late arrival, are told apart by their times."""
        return at if self.unblinded and at else None


def _in_order(judgment: Judgment) -> tuple[int, int]:
    return STAGES.index(judgment.stage), judgment.revision


def _by(key: str, entries: list[Json]) -> list[Json]:
    """Sorted after renaming, or the order would tell who is behind each alias."""
    return sorted(entries, key=itemgetter(key))
