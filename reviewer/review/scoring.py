"""One reviewer's scoring session. It loads nobody else's answers."""

from collections import Counter, deque
from functools import lru_cache, partial
from typing import Literal, NamedTuple

from reviewer.model.errors import ReviewerError
from reviewer.model.item import STAGES, Item, Stage
from reviewer.model.record import CLOSING_FLAGS, Sheet
from reviewer.review.opinions import opinion_of, unsuperseded
from reviewer.review.practice import Feedback, PracticeItem, practice_items, record_practice
from reviewer.review.sheets import sheet_with_sides_swapped, without_stale_quotes
from reviewer.review.submit import record_judgment
from reviewer.review.tags import set_own_tags, tag_name
from reviewer.review.work import Work, item_as_shown, prepare, stage_reached, standing_sheet, visible_stages
from reviewer.store.assignments import Slot
from reviewer.store.database import pages
from reviewer.store.study import Study

_PACE_SAMPLE = 30
_FEWEST_FOR_A_PACE = 3

State = Literal["done", "flagged", "skipped", "started", "reopened", "to do"]


class Progress(NamedTuple):
    done: int
    total: int
    share: float  # of all stages of all items
    seconds_left: float | None  # None until there is a pace to go by
    begun: int  # items with a later stage to go
    reopened: int = 0  # items that they have answered, and that an amendment asks more of


class OwnItem(NamedTuple):
    position: int
    code: str
    state: State


class ScoringSession:
    """Its methods may be called from any thread. A save that fails raises ReviewerError."""

    def __init__(self, study: Study, name: str) -> None:
        if study.packet and study.packet.role != "reviewer":
            raise ReviewerError(
                "this is an adjudicator's packet", "Open it with `reviewer adjudicate`.", str(study.path)
            )
        self.study = study
        self.reviewer = study.reviewer(name)
        study.database.check_writable()
        study.database.stay_small()
        practised = study.log.items_with("practice", role="reviewer", author=self.reviewer)
        self._practice = practice_items(study)
        self._to_practise = [each for each in self._practice if each.item.code not in practised]
        earlier = study.log.some_judgments(self.reviewer, _PACE_SAMPLE)
        # True until their first submission: the time to show the rubric's instructions.
        self.is_new = not earlier and not practised
        self._pace = deque((j.sheet.seconds for j in earlier if j.sheet.seconds), _PACE_SAMPLE)
        self._due, self._counted_at = Counter[Stage](), ("", -1)
        self._own_tags: list[str] | None = None  # read once, since a long study has many
        self._prompts_seen: set[tuple[str, int]] = set()
        self._trail: list[tuple[str, Stage]] = []
        self._item = lru_cache(maxsize=3)(partial(item_as_shown, study))

    def start(self) -> Work | None:
        """Where they left half-given answers, or else what is next."""
        draft = None if self._to_practise else self.study.drafts.latest(self.reviewer)
        slot = self.study.assignments.get(self.reviewer, draft[0]) if draft else None
        if draft and slot and not slot.skipped:
            return self.open(*draft)
        return self.next()

    def next(self) -> Work | None:
        """The first unscored item, skipped ones last. None when all is done."""
        if self._to_practise:
            return self._practice_work(self._to_practise[0])
        with self.study.transaction(write=False):
            ready = self.study.assignments.ready(self.reviewer, 1)
            return self.open(ready[0].item) if ready else None

    def upcoming(self, work: Work) -> Item | None:
        """Load the item likely to follow, so that `next` returns this very object without waiting."""
        for slot in self.study.assignments.ready(self.reviewer, 2):
            if slot.item != work.item.code and slot.due:
                return self._item(slot.item, visible_stages(self.study, slot.due), slot.swapped)
        return None

    def open(self, code: str, stage: Stage | None = None) -> Work:
        """One of their own items: at the stage that is due, and never at one that is not open yet."""
        with self.study.transaction(write=False):
            slot = self._slot(code)
            wanted = (
                (stage if stage in self.study.stages else None) or slot.due or self._stage_to_revisit(slot)
            )
            stage = min(wanted, stage_reached(self.study, slot), key=STAGES.index)
            item = self._item(slot.item, visible_stages(self.study, stage), slot.swapped)
            return prepare(self.study, slot, stage, item, self._has_new_prompt(slot, item))

    def previous(self, work: Work | None) -> Work | None:
        """One step back from `work`, or from the end: through this session, then up the list."""
        if work and work.practice:
            return None
        here = (work.item.code, work.stage) if work else None
        trail = self._trail[: self._trail.index(here)] if here in self._trail else self._trail
        if trail and (here in self._trail or not work or work.submitted is None):
            return self.open(*trail[-1])
        position = work.position - 1 if work else self.study.assignments.total(self.reviewer)
        slot = self.study.assignments.at(self.reviewer, position)
        return self.open(slot.item) if slot else None

    def find(self, code: str, stage: Stage | None = None) -> Work | None:
        """As `open`, for a front end that keeps nothing between requests. None if the item is not theirs.

        It finds practice items too. Compare `Work.version` to learn whether what was shown is out of date.
        """
        with self.study.transaction(write=False):
            if practice := next((each for each in self._practice if each.item.code == code), None):
                return self._practice_work(practice)
            return self.open(code, stage) if self.study.assignments.get(self.reviewer, code) else None

    def tag_names(self) -> list[str]:
        """To choose from: the rubric's, then their own from before, the most used first."""
        if self._own_tags is None:
            own = Counter(
                tag.name for each in unsuperseded(self.study.log.taggings(self.reviewer)) for tag in each.tags
            )
            self._own_tags = [name for name, _ in own.most_common()]
        return list(dict.fromkeys([*self.study.rubric.tags, *self._own_tags]))

    def save_draft(self, work: Work, sheet: Sheet) -> None:
        """Keep half-given answers. A sheet that says nothing new leaves no draft."""
        study, code = self.study, work.item.code
        place = (self.reviewer, code, work.stage)
        if sheet._replace(seconds=0.0) != work.saved:
            with study.transaction():
                if not work.practice and study.items.find(code) != work.item.head:
                    sheet = without_stale_quotes(sheet, study.items.get(code).sections)
                study.drafts.put(*place, work.revision, _as_stored(work, sheet))
        elif study.drafts.get(*place):
            study.drafts.discard(place)

    def submit(self, work: Work, sheet: Sheet) -> Feedback | None:
        """On disk when this returns, and stored once if sent twice. A practice item gives feedback."""
        sheet, feedback = _checked(work, sheet), None
        if work.practice:
            feedback = record_practice(self.study, self.reviewer, work.practice, sheet)
        else:
            self._record(work, _as_stored(work, sheet))
            if work.submitted is None and sheet.seconds:
                self._pace.append(sheet.seconds)
        self.is_new = False
        self._leave(work)
        return feedback

    def skip(self, work: Work) -> None:
        """Leave it for last. A skipped practice item comes again in the next session."""
        if not work.practice:
            with self.study.transaction():
                self.study.assignments.skip(self.reviewer, work.item.code)
        self._leave(work)

    def progress(self) -> Progress:
        with self.study.transaction(write=False):
            total, stages = self.study.assignments.total(self.reviewer), self.study.stages
            due = self._due_now()
            (_, answered), is_amended = self._counted_at, self.study.revisions.number > 1
        left, unbegun = due.total(), due[stages[0]]
        steps_left = sum(due[stage] * (len(stages) - place) for place, stage in enumerate(stages))
        # The median, so that one item left open over lunch changes nothing.
        pace = sorted(self._pace)[len(self._pace) // 2] if len(self._pace) >= _FEWEST_FOR_A_PACE else None
        share = max(0.0, 1 - steps_left / (total * len(stages))) if total else 0.0
        reopened = min(max(answered - (total - unbegun), 0), unbegun) if is_amended else 0
        return Progress(total - left, total, share, pace and pace * steps_left, left - unbegun, reopened)

    def own_items(self) -> list[OwnItem]:
        first_stage, items = self.study.stages[0], []
        for page in pages(self.study.assignments.pages_of(self.reviewer)):
            unbegun = [slot.item for slot in page if slot.due == first_stage]
            answered = {
                j.item for j in self.study.log.judgments_on(unbegun, author=self.reviewer) if not j.retracted
            }
            items += [OwnItem(s.position, s.item, _state(s, first_stage, s.item in answered)) for s in page]
        return items

    def _record(self, work: Work, sheet: Sheet) -> None:
        study, code, answers = self.study, work.item.code, sheet._replace(tags=(), open_points={})
        with study.transaction():
            due, before = self._due_now(), study.assignments.get(self.reviewer, code)
            if before and before.due != work.stage and self._is_on_record(work, answers):
                study.drafts.discard((self.reviewer, code, work.stage))
            else:
                record_judgment(
                    study,
                    self.reviewer,
                    "reviewer",
                    work.item.head,
                    work.stage,
                    answers,
                    revision=work.revision,
                )
            if sheet.tags != _as_stored(work, work.saved).tags:
                set_own_tags(study, self.reviewer, code, sheet.tags)
                if self._own_tags is not None:
                    self._own_tags = [
                        *dict.fromkeys([*self._own_tags, *(tag_name(t.name) for t in sheet.tags)])
                    ]
            after, changes = study.assignments.get(self.reviewer, code), self._changes()
        if before and after:
            due = due - Counter(filter(None, [before.due])) + Counter(filter(None, [after.due]))
        self._due, self._counted_at = due, changes

    def _is_on_record(self, work: Work, sheet: Sheet) -> bool:
        """Whether they have said just this already, on an earlier visit or in a submission sent twice."""
        own = self.study.log.judgments(author=self.reviewer, item=work.item.code)
        latest = opinion_of(self.reviewer, own, self.study.revisions).latest.get(work.stage)
        if latest is None:
            return False
        return standing_sheet(latest, self.study.revisions) == sheet._replace(seconds=0.0)

    def _due_now(self) -> Counter[Stage]:
        """Their unfinished items, by the stage that is due. Call it inside a transaction.

        Counting takes longer in a large study, so it is done again only after a change from elsewhere.
        """
        if (changes := self._changes()) != self._counted_at:
            first, *later = self.study.stages
            due = Counter({stage: self.study.assignments.count_due(self.reviewer, stage) for stage in later})
            due[first] = self.study.assignments.unfinished(self.reviewer) - due.total()
            self._due, self._counted_at = due, changes
        return self._due

    def _changes(self) -> tuple[str, int]:
        """The last event that can have changed their work, and how many items they have answered."""
        event = self.study.log.latest("added", "assigned", "rubric", "imported", "merged", "retracted")
        return event.id if event else "", self.study.log.items_judged("reviewer").get(self.reviewer, 0)

    def _slot(self, code: str) -> Slot:
        slot = self.study.assignments.get(self.reviewer, code)
        if slot is None:
            raise ReviewerError(f"{code} is not among your items", "It may have been handed to someone else.")
        return slot

    def _stage_to_revisit(self, slot: Slot) -> Stage:
        """The stage that holds a closing flag, so that it can be lifted; else the last that they answered."""
        own = self.study.log.judgments(author=self.reviewer, item=slot.item)
        opinion, stages = opinion_of(self.reviewer, own, self.study.revisions), self.study.rubric.stages
        answered = [stage for stage in stages if stage in opinion.latest]
        return opinion.closed_by.stage if opinion.closed_by else (answered or stages)[-1]

    def _has_new_prompt(self, slot: Slot, item: Item) -> bool:
        """Runs of one task can have different prompts, so it goes by the prompt's text."""
        prompt = _prompt_of(item)
        if not prompt or (slot.task, hash(prompt)) in self._prompts_seen:
            return False
        self._prompts_seen.add((slot.task, hash(prompt)))
        siblings = [each.item for each in self.study.assignments.of_task(self.reviewer, slot.task)]
        answered = {
            j.item for j in self.study.log.judgments_on(siblings, author=self.reviewer) if not j.retracted
        }
        return all(_prompt_of(self.study.items.get(code, ["product"])) != prompt for code in answered)

    def _practice_work(self, practice: PracticeItem) -> Work:
        revisions = self.study.revisions
        criteria = revisions.current.criteria_for(practice.item.points)
        draft = self.study.drafts.get(self.reviewer, practice.item.code, "product")
        return Work(
            item=practice.item,
            stage="product",
            position=self._practice.index(practice) + 1,
            total=len(self._practice),
            rubric=revisions.current,
            criteria=tuple(c for c in criteria if c.id in practice.reference),
            sheet=draft[1] if draft and draft[0] == revisions.number else Sheet(),
            revision=revisions.number,
            new_task=bool(_prompt_of(practice.item)),
            practice=practice,
            version=f"practice-{revisions.number}-{practice in self._to_practise}",
        )

    def _leave(self, work: Work) -> None:
        if work.practice:
            self._to_practise = [each for each in self._to_practise if each is not work.practice]
        elif (work.item.code, work.stage) not in self._trail:
            self._trail.append((work.item.code, work.stage))


def _prompt_of(item: Item) -> frozenset[str]:
    """Empty where the task's section holds only its id, such as "django-11099"."""
    tasks = (section for section in item.sections if section.kind == "task")
    return frozenset(s.text for s in tasks if s.images or len(s.text.split()) > 1 or not s.text.isascii())


def _state(slot: Slot, first_stage: Stage, is_answered: bool) -> State:
    if not slot.due:
        return "flagged" if slot.flag else "done"
    if slot.skipped:
        return "skipped"
    return "started" if slot.due != first_stage else "reopened" if is_answered else "to do"


def _checked(work: Work, sheet: Sheet) -> Sheet:
    """With its answers in their stored form, and without those to questions that `when` does not ask."""
    if sheet.flag in CLOSING_FLAGS and work.stage != "guess":
        return sheet._replace(answers={})
    # After an amendment, the sheet also carries earlier answers that are not asked again.
    known = {c.id: c for c in (*work.rubric.criteria_for(work.item.points, work.stage), *work.criteria)}
    if unknown := sorted(sheet.answers.keys() - known.keys()):
        raise ReviewerError(f'"{unknown[0]}" is not asked here', "Open the item again.")
    answers = {name: known[name].parse(given) for name, given in sheet.answers.items() if given != ""}
    sheet = work.without_unasked(sheet._replace(answers=answers))
    for gap in work.gaps(sheet):
        missing = (
            "a note" if gap.needs == "note" else "a yes or no for every point" if gap.point else "an answer"
        )
        raise ReviewerError(f'"{known[gap.criterion].question}" needs {missing}', "Give it, then submit.")
    return sheet


def _as_stored(work: Work, sheet: Sheet) -> Sheet:
    return sheet_with_sides_swapped(sheet, work.rubric) if work.swapped else sheet
