"""Where a study's items stand, read from its log."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from reviewer.model.item import ItemHead
from reviewer.model.record import Role
from reviewer.review.settling import Settler, Standing
from reviewer.store.database import pages
from reviewer.store.entries import judgments_in_gist
from reviewer.store.log import by_item
from reviewer.store.study import Study

_ANY_ITEM = ItemHead("", "", "", "open", "")
_NOTHING_SAID = "[]", ()
_REMEMBERED = 2_048


class Standings:
    """The items as they stood when this was made, in order of code. The study must stay open.

    Each pass reads the log again, a page at a time, so memory stays small and no writer waits long.
    With `judge`, they hold that model's answers alone, and no rulings.
    """

    def __init__(self, study: Study, codes: Collection[str] | None = None, judge: str | None = None) -> None:
        self._log, self._judge = study.log, judge
        self._role: Role = "judge" if judge else "reviewer"
        if codes is None:
            study.database.make_room()
        with study.transaction(write=False):
            self.head, self.length, self.revisions = study.log.head, study.log.length, study.revisions
            self.items = study.items.heads() if codes is None else sorted(map(study.items.head, codes))
            self._panels = {} if judge else study.assignments.panels(codes)
            self._has_rulings = not judge and study.log.has("ruling")
        self._settle = Settler(self.revisions).settle

    def __iter__(self) -> Iterator[Standing]:
        return self.among(self.items)

    def among(self, items: Iterable[ItemHead]) -> Iterator[Standing]:
        for page in pages(items):
            codes = [item.code for item in page]
            judged = by_item(
                self._log.judgments_on(codes, self._role, author=self._judge, length=self.length)
            )
            ruled = by_item(self._log.rulings_on(codes, length=self.length)) if self._has_rulings else {}
            for item, code in zip(page, codes, strict=True):
                yield self._settle(
                    item, self._panels.get(code, ()), judged.get(code, ()), ruled.get(code, ())
                )

    def in_gist(self) -> Iterator[Standing]:
        """Quicker, for counting: items that were answered alike are worked out once.

        They then share their parts, and their judgments are gists, without ids, notes or times:
        change nothing in them, and use plain iteration for whatever quotes a judgment.
        """
        alike = lru_cache(_REMEMBERED)(self._settle_gists)
        ruled = self._log.items_with("ruling") if self._has_rulings else set()
        for page in pages(self.items):
            said = self._log.gists_on(
                [item.code for item in page], self._role, author=self._judge, length=self.length
            )
            # Rulings and revisions name judgments by id.
            whole = ruled.intersection(item.code for item in page)
            whole.update(code for code, (gists, _) in said.items() if '"supersedes"' in gists)
            whole.update(item.code for item in page if item.state == "empty")
            in_full = self.among([item for item in page if item.code in whole])
            for item in page:
                if item.code in whole:
                    yield next(in_full)
                else:
                    gists, seconds = said.get(item.code, _NOTHING_SAID)
                    shared = alike(self._panels.get(item.code, ()), gists)
                    yield shared._replace(item=item, seconds=seconds)

    def _settle_gists(self, assigned: Sequence[str], gists: str) -> Standing:
        return self._settle(_ANY_ITEM, assigned, judgments_in_gist(gists, self._role), ())


def standing_of(study: Study, code: str) -> Standing:
    (standing,) = Standings(study, [study.items.head(code).code])
    return standing
