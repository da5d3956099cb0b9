"""Where each item stands: opinions, rulings, disputes and final answers, derived from the log alone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from reviewer.model.item import ItemHead
from reviewer.model.record import CLOSING_FLAGS, Final, Judgment, Ruling
from reviewer.model.revisions import Revisions
from reviewer.model.rubric import Criterion
from reviewer.review.finals import Split, Verdicts, for_empty, from_ruling
from reviewer.review.opinions import Opinion, opinion_of, unsuperseded
from reviewer.store.study import Study

_Said = TypeVar("_Said", Judgment, Ruling)


class Standing(NamedTuple):
    item: ItemHead
    judgments: Sequence[Judgment]  # superseded ones too
    rulings: Sequence[Ruling]  # superseded and stale ones too
    opinions: Sequence[Opinion]  # of all who answered or were assigned, in order of name
    in_force: dict[str, Ruling]  # by criterion
    disputes: dict[str, Split]  # by criterion; open ones only
    finals: dict[str, Final]  # by criterion


def standing_of(study: Study, code: str) -> Standing:
    with study.transaction(write=False):
        item = study.items.head(code)
        assigned = study.assignments.reviewers_by_item(item.code).get(item.code, [])
        judgments, rulings = study.log.judgments(item=item.code), study.log.rulings(item=item.code)
        return _settle(item, assigned, judgments, rulings, study.revisions, Verdicts())


def standings(study: Study, judge: str | None = None) -> list[Standing]:
    """Every item, in order of code. With `judge`, that model's answers alone, and no rulings."""
    with study.transaction(write=False):
        revisions, items = study.revisions, study.items.heads()
        if judge is None:
            assigned = study.assignments.reviewers_by_item()
            judgments, rulings = study.log.judgments(), study.log.rulings()
        else:
            assigned, judgments, rulings = {}, study.log.judgments("judge", author=judge), []
    judged, ruled, verdicts = _by_item(judgments), _by_item(rulings), Verdicts()
    return [
        _settle(
            item,
            assigned.get(item.code, ()),
            judged.get(item.code, ()),
            ruled.get(item.code, ()),
            revisions,
            verdicts,
        )
        for item in items
    ]


def judgments_under(opinions: Iterable[Opinion], criterion: str) -> list[Judgment]:
    """What a ruling on this criterion rests on."""
    found = (opinion.closed_by or opinion.sources.get(criterion) for opinion in opinions)
    return [judgment for judgment in found if judgment]


def _by_item(said: Iterable[_Said]) -> dict[str, list[_Said]]:
    grouped = defaultdict(list)
    for each in said:
        grouped[each.item].append(each)
    return grouped


def _settle(
    item: ItemHead,
    assigned: Sequence[str],
    judgments: Sequence[Judgment],
    rulings: Sequence[Ruling],
    revisions: Revisions,
    verdicts: Verdicts,
) -> Standing:
    criteria = revisions.current.criteria
    if item.state == "empty":
        return Standing(item, (), (), (), {}, {}, {c.id: for_empty(c, item) for c in criteria})

    by_author: dict[str, list[Judgment]] = {name: [] for name in assigned}
    for judgment in judgments:
        by_author.setdefault(judgment.author, []).append(judgment)
    opinions = [opinion_of(name, by_author[name], revisions) for name in sorted(by_author)]
    awaited = {criterion.id for o in opinions if o.owed and o.author in assigned for criterion in o.owed}
    flagged = [opinion for opinion in opinions if opinion.closed_by]

    standing = Standing(item, judgments, rulings, opinions, {}, {}, {})
    for criterion in criteria:
        name = criterion.id
        answers = [o.sources[name].sheet.answers[name] for o in opinions if name in o.sources]
        split, final = verdicts.on(criterion, answers)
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
        if name in awaited or (split and awaited):
            standing.finals[name] = Final(None, final.value, "pending", final.critical)
        elif split:
            standing.disputes[name] = split
            standing.finals[name] = Final(None, final.value, "disputed", final.critical)
        else:
            standing.finals[name] = final
    return standing


def _ruling_on(criterion: Criterion, standing: Standing, revisions: Revisions) -> tuple[Ruling | None, str]:
    """The ruling in force, or else why the item must return."""
    name = criterion.id
    latest = unsuperseded([ruling for ruling in standing.rulings if ruling.criterion == name])
    latest = [ruling for ruling in latest if ruling.revision >= revisions.since[name]]
    today = _gist(judgments_under(standing.opinions, name), name)
    fresh = [r for r in latest if _gist([j for j in standing.judgments if j.id in r.saw], name) == today]
    if not fresh:
        return None, "stale" if latest else ""
    if any(ruling.answer != fresh[0].answer for ruling in fresh):
        return None, "rulings-clash"
    return min(fresh, key=lambda ruling: ruling.id), ""


def _gist(judgments: Iterable[Judgment], criterion: str) -> dict[str, object]:
    """Who said what. A revision that leaves this alone leaves the ruling standing."""
    return {j.author: (j.sheet.answers.get(criterion), j.sheet.flag in CLOSING_FLAGS) for j in judgments}
