"""Where one item stands: opinions, rulings, disputes and final answers, from what was said alone."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reviewer.model.item import ItemHead
from reviewer.model.record import CLOSING_FLAGS, Final, Judgment, Ruling
from reviewer.model.revisions import Revisions
from reviewer.model.rubric import Criterion
from reviewer.review.finals import Split, for_empty, from_ruling, verdicts_on
from reviewer.review.opinions import Opinion, opinion_of, unsuperseded


class Standing(NamedTuple):
    item: ItemHead
    seconds: Sequence[float]  # that each of the judgments took
    judgments: Sequence[Judgment]  # superseded ones too
    rulings: Sequence[Ruling]  # superseded and stale ones too
    opinions: Sequence[Opinion]  # of all who answered or were assigned, in order of name
    in_force: dict[str, Ruling]  # by criterion
    disputes: dict[str, Split]  # by criterion; open ones only
    finals: dict[str, Final]  # by criterion


class Settler:
    def __init__(self, revisions: Revisions) -> None:
        self._revisions = revisions
        self._verdicts = [(criterion, verdicts_on(criterion)) for criterion in revisions.current.criteria]

    def settle(
        self,
        item: ItemHead,
        assigned: Sequence[str],
        judgments: Sequence[Judgment],
        rulings: Sequence[Ruling],
    ) -> Standing:
        revisions = self._revisions
        if item.state == "empty":
            finals = {criterion.id: for_empty(criterion, item) for criterion in revisions.current.criteria}
            return Standing(item, (), (), (), (), {}, {}, finals)

        by_author: dict[str, list[Judgment]] = {name: [] for name in assigned}
        for judgment in judgments:
            by_author.setdefault(judgment.author, []).append(judgment)
        opinions, sheets, awaited, flagged = [], [], set(), False
        for author in sorted(by_author):
            opinion = opinion_of(author, by_author[author], revisions)
            opinions.append(opinion)
            sheets.append(opinion.answers)
            flagged = flagged or opinion.closed_by is not None
            if opinion.owed and author in assigned:
                awaited.update([criterion.id for criterion in opinion.owed])

        seconds = [judgment.sheet.seconds for judgment in judgments]
        standing = Standing(item, seconds, judgments, rulings, opinions, {}, {}, {})
        for criterion, verdict in self._verdicts:
            name = criterion.id
            split, final = verdict(*[sheet[name] for sheet in sheets if name in sheet])
            if flagged and not criterion.optional:
                split = split or Split(False, 1.0, "flagged")
            if rulings:
                ruling, trouble = _ruling_on(criterion, standing, revisions)
                if ruling:
                    standing.in_force[name] = ruling
                    standing.finals[name] = from_ruling(criterion, ruling)
                    continue
                if trouble:
                    split = (split or Split(False, 0.0, ""))._replace(why=trouble)
            # A dispute opens only when the whole item is in: a ruling would taint the answers still to come.
            if awaited and (split or name in awaited):
                final = Final(None, final.value, "pending", final.critical)
            elif split:
                standing.disputes[name] = split
                final = Final(None, final.value, "disputed", final.critical)
            standing.finals[name] = final
        return standing


def judgments_under(opinions: Iterable[Opinion], criterion: str) -> list[Judgment]:
    """What a ruling on this criterion rests on."""
    found = (opinion.closed_by or opinion.sources.get(criterion) for opinion in opinions)
    return [judgment for judgment in found if judgment]


def _ruling_on(criterion: Criterion, standing: Standing, revisions: Revisions) -> tuple[Ruling | None, str]:
    """The ruling in force, or else why the item must return."""
    name = criterion.id
    latest = unsuperseded([ruling for ruling in standing.rulings if ruling.criterion == name])
    latest = [ruling for ruling in latest if ruling.revision >= revisions.since[name]]
    today = _who_said_what(judgments_under(standing.opinions, name), name)
    fresh = [
        r for r in latest if _who_said_what([j for j in standing.judgments if j.id in r.saw], name) == today
    ]
    if not fresh:
        return None, "stale" if latest else ""
    if any(ruling.answer != fresh[0].answer for ruling in fresh):
        return None, "rulings-clash"
    return min(fresh, key=lambda ruling: ruling.id), ""


def _who_said_what(judgments: Iterable[Judgment], criterion: str) -> dict[str, object]:
    """A revision that leaves this alone leaves the ruling standing."""
    return {j.author: (j.sheet.answers.get(criterion), j.sheet.flag in CLOSING_FLAGS) for j in judgments}
