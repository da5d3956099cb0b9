"""Where a study's items stand, read from its log."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Literal, TypeVar

from reviewer.model.item import ItemHead
from reviewer.model.record import SETTLED, Final, Judgment, Origin, Role, Ruling
from reviewer.model.rubric import Criterion
from reviewer.review.settling import Settler, Standing
from reviewer.review.sheets import answer_with_sides_swapped
from reviewer.store.database import pages
from reviewer.store.entries import origin_from
from reviewer.store.log import by_item
from reviewer.store.study import Study

# What counts, of all that reached the log after the unblinding. Results use "nothing": that is the headline.
Late = Literal["nothing", "retractions", "everything"]
_Entry = TypeVar("_Entry", Judgment, Ruling)


class Standings:
    """The items as they stood when this was made, in order of code. The study must stay open.

    Each pass reads the log again, a page at a time, so memory stays small and no writer waits long.
    With `judge`, they hold that model's answers alone, whenever it gave them, and no rulings.
    """

    def __init__(
        self,
        study: Study,
        codes: Collection[str] | None = None,
        judge: str | None = None,
        *,
        late: Late = "everything",
    ) -> None:
        self._study, self._judge, self._late = study, judge, late
        self._role: Role = "judge" if judge else "reviewer"
        log = study.log
        with study.transaction(write=False):
            self.head, self.length, self.revisions = log.head, log.length, study.revisions
            self.items = study.items.heads(codes)
            self._panels = {} if judge else study.assignments.panels(codes)
            self._has_rulings = not judge and log.has("ruling")
            self._has_origins = log.has("origin")
            self.blind_length = log.position("unblinded") or self.length
            # Those with an answer, a ruling or a retraction after the unblinding.
            self.late_items = set() if judge else log.items_answered_after(self.blind_length)
        self._settle = Settler(self.revisions).settle

    def __iter__(self) -> Iterator[Standing]:
        return self.among(self.items)

    def among(self, items: Iterable[ItemHead]) -> Iterator[Standing]:
        for page in pages(items):
            standings = self._read(page, self.length)
            if late := [item for item in page if item.code in self.late_items]:
                blind = {each.item.code: each for each in self._read(late, self.blind_length)}
                standings = map(partial(self._set_apart, blind), standings)
            yield from self._with_origins(list(standings)) if self._has_origins else standings

    def _read(self, items: Sequence[ItemHead], length: int) -> Iterator[Standing]:
        log, codes = self._study.log, [item.code for item in items]
        judged = by_item(log.judgments_on(codes, self._role, author=self._judge, length=length))
        ruled = by_item(log.rulings_on(codes, length=length)) if self._has_rulings else {}
        points, panels = self._points(codes), self._panels
        for item, code in zip(items, codes, strict=True):
            yield self._settle(
                item, points.get(code, ""), panels.get(code, ()), judged.get(code, ()), ruled.get(code, ())
            )

    def _points(self, codes: Sequence[str]) -> dict[str, str]:
        return self._study.items.points_on(codes) if self.revisions.current.point_fields else {}

    def _set_apart(self, at_unblinding: Mapping[str, Standing], now: Standing) -> Standing:
        """Marks what is late by its place in the log: a packet cannot know that the study was unblinded."""
        code = now.item.code
        if (blind := at_unblinding.get(code)) is None:
            return now
        facts = now.item, self._points([code]).get(code, ""), self._panels.get(code, ())
        early = {each.id for each in blind.judgments} | {each.id for each in blind.rulings}
        now = self._settle(
            *facts, [_marked(j, early) for j in now.judgments], [_marked(r, early) for r in now.rulings]
        )
        if self._late == "everything":
            return now
        if self._late == "retractions":
            judgments = [each for each in now.judgments if each.id in early]
            blind = self._settle(*facts, judgments, [each for each in now.rulings if each.id in early])
        return blind._replace(with_late=now)

    def _with_origins(self, standings: Sequence[Standing]) -> Iterator[Standing]:
        """An item takes answers from elsewhere only while nobody has been given it, or has answered it."""
        unassigned = [each for each in standings if each.item.code not in self._panels]
        unseen = [each.item.code for each in unassigned if all(j.retracted for j in each.judgments)]
        entries = self._study.log.entries_on(unseen, "origin", length=self.length)
        origins = {entry.item: origin_from(entry) for entry in entries}
        copied = {origin.item for origin in origins.values() if origin.basis == "same-as" and origin.item}
        if not self._judge:
            self._panels |= self._study.assignments.panels(copied - self._panels.keys())
        originals = {one.item.code: one for one in self.among(self._study.items.heads(copied))}
        for each in standings:
            origin = origins.get(each.item.code)
            if origin and not (self._judge and origin.basis == "reused"):
                original = originals.get(origin.item) if origin.basis == "same-as" else None
                finals = {name: self._taken(c, origin, original) for name, c in each.criteria.items()}
                yield each._replace(finals=finals, origin=origin, original=original)
            else:
                yield each

    def _taken(self, criterion: Criterion, origin: Origin, original: Standing | None) -> Final:
        name = criterion.id
        if original:
            final = original.finals[name]
        elif origin.basis == "reused" and origin.revision >= self.revisions.since[name]:
            final = origin.finals[name]
        elif origin.basis == "same-as" and criterion.is_preference:
            final = Final("tie", criterion.value("tie"), "same-as")
        else:
            final = Final(None, None, "unreviewed" if origin.basis == "reused" else "not-asked")
        if origin.swapped and criterion.is_preference and final.value is not None:
            answer = final.answer and answer_with_sides_swapped(criterion, final.answer)
            final = final._replace(answer=answer, value=1 - final.value)
        return final._replace(basis=origin.basis) if final.basis in SETTLED else final


def _marked(entry: _Entry, early: Collection[str]) -> _Entry:
    if entry.id in early or "after-unblinding" in entry.marks:
        return entry
    return entry._replace(marks=("after-unblinding", *entry.marks))


def standing_of(study: Study, code: str) -> Standing:
    (standing,) = Standings(study, [study.items.head(code).code])
    return standing
