"""Where one item stands: opinions, rulings, disputes and final answers, from what was said alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial

from reviewer.model.frozen import Frozen
from reviewer.model.item import ItemHead
from reviewer.model.record import CLOSING_FLAGS, Final, Judgment, Origin, Ruling
from reviewer.model.revisions import Revisions
from reviewer.model.rubric import Answer, Criterion
from reviewer.review.finals import Split, for_empty, from_reviewers, from_ruling, split_of
from reviewer.review.opinions import Opinion, opinion_of, unsuperseded
from reviewer.review.sheets import WITHHELD, has_recognised

_CACHED = 4_096


class Standing(Frozen, frozen=True):
    item: ItemHead
    criteria: Mapping[str, Criterion]  # by id, with the task's own points
    judgments: Sequence[Judgment]  # superseded and retracted ones too
    rulings: Sequence[Ruling]  # superseded, stale and retracted ones too
    opinions: Sequence[Opinion]  # of all who answered or were assigned, in order of name
    in_force: dict[str, Ruling]  # by criterion
    disputes: dict[str, Split]  # by criterion; open ones only
    finals: dict[str, Final]  # by criterion
    # Where its finals were taken from, if nobody reviewed this very item.
    origin: Origin | None = None
    original: "Standing | None" = None  # the identical item that was reviewed in its place
    # In the headline: the item as it is now, if anything was said of it or retracted after the unblinding.
    with_late: "Standing | None" = None

    def blind_final(self, criterion: str) -> Final:
        """Without free text that may come from someone who recognised the system, and so may name it."""
        final, reviewed = self.finals[criterion], self.original or self
        if (
            final.answer
            and self.criteria[criterion].type == "text"
            and reviewed.finals[criterion].basis != "ruling"
            and any(has_recognised(each.author, reviewed.judgments) for each in reviewed.opinions)
        ):
            return final._replace(answer=WITHHELD)
        return final


class Settler:
    def __init__(self, revisions: Revisions) -> None:
        self._revisions = revisions
        self._rubric = revisions.current
        # A large study repeats the same few answers. A checklist's are lists, which cannot be cache keys.
        self._cached: dict[str, Callable[..., tuple[Split | None, Final]]] = {
            criterion.id: lru_cache(_CACHED)(partial(_verdict, criterion))
            for criterion in self._rubric.criteria
            if criterion.type != "checklist"
        }

    def settle(
        self,
        item: ItemHead,
        points: str,
        assigned: Sequence[str],
        judgments: Sequence[Judgment],
        rulings: Sequence[Ruling],
    ) -> Standing:
        criteria = {c.id: c for c in self._rubric.criteria_for(points)} if points else self._rubric.by_id
        by_author: dict[str, list[Judgment]] = {name: [] for name in assigned}
        for judgment in judgments:
            by_author.setdefault(judgment.author, []).append(judgment)
        opinions, sheets, awaited, flagged = [], [], set(), False
        for author in sorted(by_author):
            opinion = opinion_of(author, by_author[author], self._revisions)
            opinions.append(opinion)
            sheets.append(opinion.answers)
            flagged = flagged or opinion.closed_by is not None
            if opinion.owed and author in assigned:
                awaited.update([criterion.id for criterion in opinion.owed])

        finals: dict[str, Final] = {}
        standing = Standing(item, criteria, judgments, rulings, opinions, {}, {}, finals)
        for name, criterion in criteria.items():
            answers = [sheet[name] for sheet in sheets if name in sheet]
            if criterion.when:
                if any(earlier in awaited for earlier, _ in criterion.when):
                    awaited.add(name)  # someone may yet be asked it
                if not _is_asked(criterion, finals, bool(answers) or name in awaited, flagged):
                    finals[name] = Final(None, None, "not-asked")
                    continue
            if item.state == "empty":
                finals[name] = for_empty(criterion, item)
                continue
            cached = self._cached.get(name)
            split, final = cached(*answers) if cached else _verdict(criterion, *answers)
            if flagged and not criterion.optional:
                split = split or Split(False, 1.0, "flagged")
            if rulings:
                ruling, split = _ruling_on(name, standing, split, self._revisions)
                if ruling:
                    standing.in_force[name], finals[name] = ruling, from_ruling(criterion, ruling)
                    continue
            # A dispute opens only when the whole item is in: a ruling would taint the answers still to come.
            if awaited and (split or name in awaited):
                final = Final(None, final.value, "pending", final.critical)
            elif split:
                standing.disputes[name] = split
                final = Final(None, final.value, "disputed", final.critical)
            finals[name] = final
        return standing


def _verdict(criterion: Criterion, *answers: Answer) -> tuple[Split | None, Final]:
    return split_of(criterion, answers), from_reviewers(criterion, answers)


def _is_asked(criterion: Criterion, finals: Mapping[str, Final], of_anyone: bool, flagged: bool) -> bool:
    """Whether a criterion with `when` counts on this item, given the final answers before it.

    The reviewers' own answers decide who is asked. A final answer that fails it sets theirs aside.
    """
    earlier = {name: finals[name] for name, _ in criterion.when}
    bases = {final.basis for final in earlier.values()}
    if not bases.isdisjoint(("pending", "disputed", "within-tolerance")):
        return of_anyone
    is_met = criterion.applies({name: final.answer for name, final in earlier.items()})
    return "unreviewed" in bases or (is_met and (of_anyone or flagged or "empty-run" in bases))


def judgments_under(opinions: Iterable[Opinion], criterion: str) -> list[Judgment]:
    """What a ruling on this criterion rests on."""
    found = (opinion.closed_by or opinion.sources.get(criterion) for opinion in opinions)
    return [judgment for judgment in found if judgment]


def _ruling_on(
    name: str, standing: Standing, split: Split | None, revisions: Revisions
) -> tuple[Ruling | None, Split | None]:
    """The ruling in force on a criterion. Failing that, the split, which a stale or clashing ruling makes."""
    latest = unsuperseded([ruling for ruling in standing.rulings if ruling.criterion == name])
    latest = [ruling for ruling in latest if ruling.revision >= revisions.since[name]]
    if not latest:
        return None, split
    today = _who_said_what(judgments_under(standing.opinions, name), name)
    fresh = [
        r for r in latest if _who_said_what([j for j in standing.judgments if j.id in r.saw], name) == today
    ]
    if fresh and all(ruling.answer == fresh[0].answer for ruling in fresh):
        return min(fresh, key=lambda ruling: ruling.id), None
    return None, (split or Split(False, 0.0, "apart"))._replace(why="rulings-clash" if fresh else "stale")


def _who_said_what(judgments: Iterable[Judgment], criterion: str) -> dict[str, object]:
    """A revision that leaves this alone leaves the ruling standing."""
    return {j.author: (j.sheet.answers.get(criterion), j.sheet.flag in CLOSING_FLAGS) for j in judgments}
