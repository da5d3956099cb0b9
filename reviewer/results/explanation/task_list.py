"""The tasks of an unblinded study as a list to filter, search, sort and export.

A query is terms with spaces between them. A task is listed if one of its runs meets them all.
"""

import operator
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.record import Tag
from reviewer.model.rubric import as_number
from reviewer.model.text import listed, natural_order, storable
from reviewer.results.comparison.winners import highest_first
from reviewer.results.explanation.explain import rivals, won_tied_lost
from reviewer.results.explanation.reviewed import ReviewedRun, ReviewedStudy
from reviewer.results.export.tables import CsvTable, csv_lines
from reviewer.results.publishing.destination import check_file, write_file
from reviewer.results.publishing.redaction import Redactor
from reviewer.results.run_fields import RunFields, field_text
from reviewer.stats.arrays import Floats, Ints, Mask, numbered
from reviewer.store.database import pages
from reviewer.store.text_index import TextIndex, item_texts

Progress = Callable[[int, int], None]

_TERM = re.compile(r'(-?)(?:([\w.-]+)(:?[<>]=?|[:=]))?(?:"([^"]*)"?|(\S+))')
_COMPARISONS: Mapping[str, Callable[[Any, float], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "": operator.eq,
}
_STATES: Mapping[str, Callable[[ReviewedRun], bool]] = {
    "disputed": lambda run: run.is_disputed,
    "critical": lambda run: run.scored.critical,
    "empty": lambda run: run.scored.empty,
    "unscored": lambda run: run.scored.unscored,
    "cant-tell": lambda run: run.scored.cant_tell,
}
_OUTCOMES = {"lost": -1, "tied": 0, "won": 1}
_MOST_VALUES_OFFERED, _RUNS_SAMPLED = 12, 2_000


class Term(NamedTuple):
    is_negated: bool
    name: str  # none for words to search for
    comparison: str  # a key of _COMPARISONS
    value: str
    typed: str


class Order(NamedTuple):
    title: str
    key: Callable[[], Floats]  # by task, lowest first


class TaskList:
    """`rows` has the tasks in view, as places in `study.table.tasks`."""

    def __init__(self, study: ReviewedStudy, system: str | None = None, versus: str | None = None) -> None:
        self.study, self.table = study, study.table
        self._named = system, versus
        self._index: TextIndex | None = None
        self._columns: dict[str, tuple[Ints, list[str]]] = {}
        self._states: dict[str, Mask] = {}
        self.longest_name = max(map(len, self.table.tasks), default=0)
        self.query, self.words, self._order = "", list[str](), ""
        self.matching: Mask = np.ones(len(study.runs), np.bool_)  # by run
        self.measure_by(study.main_criterion)

    def measure_by(self, criterion: str | None) -> None:
        self.criterion, self.scores = criterion, self.table.scores(criterion)
        self.filter(self.query)

    def filter(self, query: str, progress: Progress = lambda *_: None) -> None:
        """The system of a `system:` term becomes the one that wins and loses. A refusal changes nothing."""
        terms = [self._term(found) for found in _TERM.finditer(query)]
        means = self.table.system_means(self.scores)
        system, versus = rivals(means, *self._named)
        if chosen := [term for term in terms if term.name == "system" and not term.is_negated]:
            named = self._systems(chosen[0].value)[0]
            system, versus = named, system if named == versus else versus
        gaps = (
            self.table.differences(self.criterion, system, versus)
            if versus
            else np.full_like(self.scores[0], np.nan)
        )
        matching = np.ones(len(self.study.runs), np.bool_)
        for term in terms:
            matching &= self._runs_with(term, gaps, system, progress) ^ term.is_negated
        self.query, self.words = query.strip(), [t.value for t in terms if not (t.name or t.is_negated)]
        self.system, self.versus, self.gaps, self.matching = system, versus, gaps, matching
        others = [name for name in highest_first(means) if name not in (system, versus)]
        self.systems = [system, *filter(None, [versus]), *others]
        self.sort(self._order)

    def sort(self, title: str) -> None:
        """By the title of one of `orders`, or else by the first. Tasks without a score come last."""
        orders = self.orders()
        self.order = next((each for each in orders if each.title == title), orders[0])
        self._order, listed_tasks = title, np.unique(self.table.task[self.matching])
        self.rows: list[int] = listed_tasks[
            np.lexsort((self._by_name[listed_tasks], self.order.key()[listed_tasks]))
        ].tolist()
        self.tally = won_tied_lost(self.gaps[listed_tasks])

    def orders(self) -> list[Order]:
        def by_system(name: str, sign: int) -> Order:
            title = f"{name}'s {'lowest' if sign > 0 else 'highest'} first"
            return Order(title, lambda: sign * self.scores[self.table.row[name]])

        rivalry = [
            Order("worst loss first", lambda: self.gaps),
            Order("best win first", lambda: -self.gaps),
            Order("widest spread first", lambda: np.fmin.reduce(self.scores) - np.fmax.reduce(self.scores)),
        ]
        own = [by_system(name, sign) for name in self.systems for sign in (1, -1)]
        return [
            *(rivalry if self.versus else ()),
            *own,
            Order("by name", lambda: self._by_name.astype(np.float64)),
        ]

    def runs_of(self, task: int) -> list[ReviewedRun]:
        """In the order of `systems`."""
        runs = self.study.by_task[self.table.tasks[task]]
        return sorted(
            runs, key=lambda run: (self.systems.index(run.scored.system), natural_order(run.identity.attempt))
        )

    def matching_runs(self, task: int) -> list[ReviewedRun]:
        return [run for run in self.runs_of(task) if self.matching[self._place[run.scored.id]]]

    def matching_first(self, task: int) -> list[ReviewedRun]:
        """All its runs, with one that matches the query first."""
        first = self.matching_runs(task)[:1]
        return [*first, *(run for run in self.runs_of(task) if not any(run is each for each in first))]

    def scaled(self, score: float) -> float:
        return self.study.evidence.rubric.by_id[self.criterion].scaled(score) if self.criterion else score

    def tags_of(self, run: ReviewedRun) -> list[str]:
        return list(dict.fromkeys(each.about for each in self.study.remarks_about(run) if each.kind == "tag"))

    def suggestions(self) -> list[str]:
        """Terms that would narrow the list. Fields are offered where a sample of runs has few values."""

        def term(name: str, value: str) -> str:
            return f'{name}:"{value}"' if " " in value else f"{name}:{value}"

        values: dict[str, set[str]] = {}
        for run in islice(self.study.runs, _RUNS_SAMPLED):
            for name in run.scored.fields:
                values.setdefault(name, set()).add(field_text(run.scored.fields, name))
        return [
            *(
                f"is:{name}"
                for name in (*(_OUTCOMES if self.versus else ()), *_STATES)
                if name in _OUTCOMES or self._state(name).any()
            ),
            *(
                term("tag", name)
                for name, _ in Counter({name: len(own) for name, own in self.tagged.items()}).most_common()
            ),
            *(term("system", name) for name in self.systems),
            *("score:<0.5", "score:>=0.5"),
            *(
                term(name, value)
                for name, own in sorted(values.items())
                if 1 < len(own) <= _MOST_VALUES_OFFERED and name != "task" and re.fullmatch(r"[\w.-]+", name)
                for value in sorted(own, key=natural_order)
            ),
        ]

    def add_tag(self, author: str, run: ReviewedRun, code: str, tag: Tag) -> None:
        self.study.add_tag(author, code, tag)
        self.tagged.setdefault(tag.name, []).append(self._place[run.scored.id])

    def export(self, path: Path) -> int:
        """A row for each run of the tasks in view, as CSV. Gives their number."""
        if path.suffix.lower() != ".csv" or path.exists():
            cause = f"{path} exists already" if path.exists() else "the rows are written as CSV"
            raise ReviewerError(cause, "Give a new name that ends in .csv.")
        check_file(path)
        criteria, redactor = self.study.valued_criteria, Redactor(self.study.dataset.study, anonymous=False)
        columns = [
            "task",
            "system",
            "run",
            "items",
            "matches",
            "score",
            *(f"{name}.value" for name in criteria),
        ]
        columns += ["disputed", "critical", "tags", "notes"]
        scores, runs = self._run_scores(), [run for task in self.rows for run in self.runs_of(task)]

        def rows() -> Iterator[dict[str, Any]]:
            for run in runs:
                place, own = self._place[run.scored.id], run.scored
                said = [
                    each
                    for code, side in run.items
                    for each in self.study.remarks_on(code)
                    if each.side in ("", side)
                ]
                cells = [
                    *map(redactor.label, (own.task, own.system, own.id)),
                    " ".join(code for code, _ in run.items),
                    bool(self.matching[place]),
                    float(scores[place]) if np.isfinite(scores[place]) else None,
                    *(own.finals[name].value if own.finals else None for name in criteria),
                    *(run.is_disputed, own.critical, redactor.text("; ".join(self.tags_of(run)))),
                    redactor.text("\n".join(f"{each.author}: {each.text}" for each in said if each.text)),
                ]
                yield dict(zip(columns, cells, strict=True))

        write_file(path, csv_lines(CsvTable(columns, rows())))
        return len(runs)

    # Terms

    def _term(self, found: re.Match[str]) -> Term:
        """What looks like a filter but names no field, such as an address, is words to search for."""
        minus, name, comparison, quoted, bare = found.groups("")
        if name and name.lower() in ("system", "tag", "is", "score"):
            name = name.lower()
        elif name and name not in self.study.evidence.rubric.by_id and not any(self._column(name)[1]):
            return Term(bool(minus), "", "", found[0].removeprefix(minus), found[0])
        return Term(bool(minus), name, comparison.lstrip(":").removeprefix("="), quoted or bare, found[0])

    def _runs_with(self, term: Term, gaps: Floats, system: str, progress: Progress) -> Mask:
        _, name, comparison, value, typed = term
        wanted, number = value.casefold(), as_number(value)
        if not name:
            return self._among(self._search_index(progress).find(value))
        if name == "system":
            return np.isin(self.table.system, [self.table.row[each] for each in self._systems(value)])
        if name == "tag":
            tags = _named(value, self.tagged, "tag")
            return self._among([place for tag in tags for place in self.tagged[tag]])
        if name == "is":
            (state, *_) = _named(value, [*_OUTCOMES, *_STATES], "state")
            if state in _STATES:
                return self._state(state)
            signs: Mask = np.sign(gaps.round(9))[self.table.task] == _OUTCOMES[state]
            signs &= self.table.system == self.table.row[system]
            return signs
        if number is None and (comparison or name == "score"):
            raise ReviewerError(f"{typed} needs a number", "For example: score:<0.5")
        if name == "score":
            found: Mask = _COMPARISONS[comparison](self._run_scores().round(9), number or 0.0)
            return found
        place, values = self._column(name)

        def meets(text: str) -> bool:
            if number is not None and (own := as_number(text)) is not None:
                return bool(_COMPARISONS[comparison](own, number))
            return not comparison and wanted in text.casefold().split("\n")

        return np.array(list(map(meets, values)), np.bool_)[place]

    def _systems(self, typed: str) -> list[str]:
        return _named(typed, self.table.systems, "system")

    def _state(self, name: str) -> Mask:
        if name not in self._states:
            self._states[name] = np.fromiter(map(_STATES[name], self.study.runs), np.bool_)
        return self._states[name]

    def _among(self, places: Sequence[int]) -> Mask:
        found = np.zeros(len(self.study.runs), np.bool_)
        found[np.array(places, np.intp)] = True
        return found

    def _run_scores(self) -> Floats:
        """In a pair study, a run has its system's share of the task's pairs."""
        values = self.table.values
        own = values.overall if self.criterion is None else values.criteria[self.criterion]
        if own is None or self.study.evidence.pairs is not None:
            return self.scores[self.table.system, self.table.task]
        return np.where(np.isfinite(own), own, np.nan)

    def _column(self, name: str) -> tuple[Ints, list[str]]:
        """A field or a criterion's final answer: each run's place among its values, and those values."""

        def text(run: ReviewedRun) -> str:
            if (final := run.scored.finals.get(name)) is None:
                # Not the run's own RunFields, which would keep every field of every run in memory.
                return field_text(RunFields(run.identity), name)
            answer = final.value if final.answer is None else final.answer
            return "\n".join(answer) if isinstance(answer, list) else "" if answer is None else str(answer)

        if name not in self._columns:
            self._columns[name] = numbered(list(map(text, self.study.runs)))
        return self._columns[name]

    def _search_index(self, progress: Progress) -> TextIndex:
        """Built on first use. Each run is indexed with its task, its work and steps, and what was said."""
        if self._index is None:
            index, study = TextIndex(), self.study
            for page in pages(enumerate(study.runs)):
                texts = item_texts(
                    study.dataset.study.database, [code for _, run in page for code, _ in run.items[:1]]
                )
                index.add((place, storable("\n".join(self._texts_of(run, texts)))) for place, run in page)
                progress(page[-1][0] + 1, len(study.runs))
            self._index = index
        return self._index

    def _texts_of(self, run: ReviewedRun, texts: Mapping[tuple[str, str], str]) -> Iterator[str]:
        yield from (run.scored.task, run.scored.id)
        for code, side in run.items[:1]:
            yield from (texts.get((code, each), "") for each in {"", side})
        for code, side in run.items:
            yield code
            said = [each for each in self.study.remarks_on(code) if each.side in ("", side)]
            yield from (f"{each.about * (each.kind == 'tag')} {each.text}" for each in said)

    @cached_property
    def tagged(self) -> dict[str, list[int]]:
        """The places of the runs that have each tag."""
        found: dict[str, list[int]] = {}
        for place, run in enumerate(self.study.runs if self.study.dataset.tags else ()):
            for name in self.tags_of(run):
                found.setdefault(name, []).append(place)
        return found

    @cached_property
    def _place(self) -> dict[str, int]:
        return {run.scored.id: place for place, run in enumerate(self.study.runs)}

    @cached_property
    def _by_name(self) -> Ints:
        """Each task's rank, with numbers in names read as numbers."""
        return numbered(self.table.tasks, sorted(self.table.tasks, key=natural_order))[0]


def _named(typed: str, known: Collection[str], what: str) -> list[str]:
    """The name that was typed, in any case, or else all that contain it."""
    wanted = typed.casefold()
    found = [name for name in known if name.casefold() == wanted]
    if found := found or [name for name in known if wanted in name.casefold()]:
        return found
    raise ReviewerError(
        f'there is no {what} "{typed}"', f"{did_you_mean(typed, known)}There are {listed(known) or 'none'}."
    )
