"""A ratings table, long or wide, as answers to a rubric."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.ratings import Rating, RatingsLayout, RatingsTable
from reviewer.model.rubric import UNSCORABLE, Answer, Criterion, Rubric
from reviewer.model.text import count, listed
from reviewer.readers.files.disk import open_source
from reviewer.readers.ratings.bookkeeping import not_opinions
from reviewer.readers.ratings.columns import RatingColumns, check_mapping, rating_columns
from reviewer.readers.ratings.flat import ROLE_NAMES, FlatTable
from reviewer.readers.ratings.matrix import from_matrix, has_numbered_raters
from reviewer.readers.ratings.nested import unnested
from reviewer.readers.ratings.row_faults import RowFaults
from reviewer.readers.ratings.tools import TOOL_COLUMNS, from_tool
from reviewer.readers.rubrics.inference import infer_rubric, is_ratable
from reviewer.readers.tables.cells import (
    MISSING,
    as_name,
    as_prose,
    as_quantity,
    as_text,
    column_key,
    without_label,
)
from reviewer.readers.tables.table import Row, Table, require_table

# The fields of a Rating, with its criterion and answer still as they were typed.
_Cell = tuple[str, str, str, str, str, str, str, int]
_OtherColumns = dict[str, dict[str, str]]


def read_ratings(
    path: Path,
    rubric: Rubric | None,
    rater: str = "",
    *,
    layout: RatingsLayout | None = None,
) -> RatingsTable:
    """`rater` stands in for an absent column or an empty cell. Without a rubric, one is inferred.

    An answer on a task's own points is the list of ids as typed: only its item can check them."""
    layout = layout or RatingsLayout()
    flat, faults = _flat_table(path, rubric, layout, has_rater=bool(rater)), RowFaults()
    columns = rating_columns(flat, rubric, layout, has_rater=bool(rater))
    others: _OtherColumns = {name: {} for name in columns.others}
    cells = list(_cells(flat.table, columns, rater, others, faults))
    assumed = list(columns.assumed)
    if columns.criterion and layout.criteria:
        cells = _of_criteria(cells, layout.criteria, str(path))
    if rubric is None:
        faults.refuse()  # a rubric inferred from some of the rows could blame the wrong ones
        if not (columns.criterion or layout.criteria):
            cells = _without_bookkeeping(cells, others, assumed)
        values = defaultdict(set)
        for cell in cells:
            values[cell[2]].add(cell[3])
        rubric = infer_rubric(values, flat.table.decimal_mark, assumed)
    spellings = {
        **_usual_spellings((cell[1] for cell in cells), assumed),
        **_usual_spellings((cell[5] for cell in cells), assumed),
    }
    if spellings:
        cells = [(c[0], spellings.get(c[1], c[1]), *c[2:5], spellings.get(c[5], c[5]), *c[6:]) for c in cells]
    ratings = _Answers(flat.table, rubric, faults).checked(cells)
    faults.refuse()
    if not ratings:
        cure = "Fill in a row for each answer, or name the columns of answers with --criteria A,B."
        raise ReviewerError("it holds no answers", cure, str(path))
    return RatingsTable(str(path), rubric, _asked(ratings, rubric, assumed), tuple(assumed), others)


def _flat_table(path: Path, rubric: Rubric | None, layout: RatingsLayout, has_rater: bool) -> FlatTable:
    check_mapping(layout.mapping, list(ROLE_NAMES))
    file = open_source(path)
    if file.first_bytes.startswith(b"SQLite format 3\0"):
        cure = "If it is a packet that a reviewer sent back, take it in with `reviewer merge STUDY FILE`."
        raise ReviewerError("it is a SQLite database, not a ratings table", cure, str(path))
    expected = [name for names in ROLE_NAMES.values() for name in names]
    expected += [*TOOL_COLUMNS, *layout.mapping.values(), *layout.criteria, *(rubric.by_id if rubric else ())]
    table = require_table(file, expected)
    flat = None if layout.shape else from_tool(table)
    flat = flat or (unnested(table, layout.mapping, has_rater) if table.sample else FlatTable(table))
    is_matrix = has_numbered_raters(flat.table) and "rater" not in (*flat.roles, *layout.mapping)
    return from_matrix(flat, layout, rubric) if layout.shape or is_matrix else flat


class _Names(dict[str | None, str]):
    """Each distinct cell is tidied once, and its rows then share one string."""

    def __missing__(self, cell: str | None) -> str:
        self[cell] = name = as_name(cell)
        return name

    def joiner(self, columns: Sequence[str], mark: str) -> Callable[[Row], str]:
        """Gives the name that these columns of a row make together, or nothing if one is empty."""
        if len(columns) == 1:
            return lambda row: self[row.get(columns[0])]
        return lambda row: mark.join(parts) if all(parts := [self[row.get(c)] for c in columns]) else ""


def _cells(
    table: Table, columns: RatingColumns, stand_in: str, others: _OtherColumns, faults: RowFaults
) -> Iterator[_Cell]:
    names, rows_met = _Names(), Counter[tuple[str, str]]()
    answers = list(columns.answers.items())
    item_in, system_in = names.joiner(columns.item, "/"), names.joiner(columns.system, "|")
    for number, row in table.rows():
        if isinstance(row, ReviewerError):
            faults.add(number, row)
            continue
        get = row.get
        item, task, system = item_in(row), names[get(columns.task)], system_in(row)
        named = names[get(columns.criterion)]
        rater = names[get(columns.rater)] or stand_in
        if not (rater or columns.rater):
            rows_met[item, named] += 1
            rater = f"rater {rows_met[item, named]}"
        note = as_prose(get(columns.note) or "") if columns.note else ""
        for column, criterion in answers:
            value = get(column)
            if not value or value.isspace():
                continue
            if not (item and rater and (criterion or named)):
                what = "item" if not item else "criterion" if rater else "rater"
                cure = "Fill it in, or delete the row."
                faults.add(number, ReviewerError(f"it names no {what}", cure, table.place(number)))
                break
            yield item, rater, criterion or named, value, task, system, note, number
        for column in columns.others:
            if item not in others[column] and (text := as_name(get(column))):
                others[column][item] = text


def _of_criteria(cells: list[_Cell], wanted: Iterable[str], source: str) -> list[_Cell]:
    met = {column_key(name): name for name in dict.fromkeys(cell[2] for cell in cells)}
    for name in wanted:
        if column_key(name) not in met:
            cure = f"{did_you_mean(name, met.values())}Its criteria are {listed(met.values(), 20)}."
            raise ReviewerError(f'it has no answer to "{name}", which --criteria names', cure, source)
    keys = set(map(column_key, wanted))
    return [cell for cell in cells if column_key(cell[2]) in keys]


def _without_bookkeeping(cells: list[_Cell], others: _OtherColumns, assumed: list[str]) -> list[_Cell]:
    """With no rubric to say which columns are criteria, free text, dates and facts about the item are not."""
    columns = defaultdict(list)
    for item, rater, name, value, *_ in cells:
        columns[name].append((item, rater, value))
    kept = {name: each for name, each in columns.items() if is_ratable({value for _, _, value in each})}
    for name, reason in not_opinions(kept).items():
        del kept[name]
        assumed.append(f"{name} is no criterion, since it {reason}. --criteria A,B names them.")
    for name in columns:
        if name not in kept:
            others[name] = {item: value for item, _, value in reversed(columns[name])}
    return [cell for cell in cells if cell[2] in kept]


def _asked(ratings: list[Rating], rubric: Rubric, assumed: list[str]) -> list[Rating]:
    """Leaves out what the rubric's `when` does not ask, going by the same rater's other answers."""
    conditional = [criterion for criterion in rubric.criteria if criterion.when]
    if not conditional:
        return ratings
    answers: dict[tuple[str, str], dict[str, Answer | None]] = defaultdict(dict)
    for rating in ratings:
        answers[rating.item, rating.rater][rating.criterion] = rating.answer
    for own in answers.values():
        for criterion in conditional:
            # Unlike in `Rubric.asked`, an answer that the table lacks may have been given elsewhere.
            if all(name in own for name, _ in criterion.when) and not criterion.applies(own):
                own[criterion.id] = None
    asked = [each for each in ratings if answers[each.item, each.rater][each.criterion] is not None]
    if unasked := len(ratings) - len(asked):
        assumed.append(f"Left out {count(unasked, 'answer')} that the rubric's `when` does not ask for.")
    return asked


def _usual_spellings(names: Iterable[str], assumed: list[str]) -> dict[str, str]:
    """`Ana` in one row and `ana` in the rest are one person. Gives the usual spelling by the stray one."""
    usual: dict[str, str] = {}
    strays = {}
    for name, _ in Counter(names).most_common():
        if (spelling := usual.setdefault(name.casefold().rstrip("."), name)) != name:
            strays[name] = spelling
            assumed.append(f'"{name}" was read as "{spelling}".')
    return strays


@dataclass(frozen=True)
class _Answers:
    table: Table
    rubric: Rubric
    faults: RowFaults

    def checked(self, cells: list[_Cell]) -> list[Rating]:
        parsed: dict[tuple[str, str], tuple[str, Answer | None]] = {}
        refused: dict[tuple[str, str], ReviewerError] = {}
        ratings: dict[tuple[str, str, str], Rating] = {}
        labels = self._labels(cells)
        for item, rater, name, value, _, _, note, row in cells:
            if (name, value) not in parsed and (name, value) not in refused:
                try:
                    criterion = self._criterion(name)
                    parsed[name, value] = criterion.id, self._answer(criterion, value)
                except ReviewerError as error:
                    refused[name, value] = error
            if refused and (name, value) in refused:
                self.faults.add(row, refused[name, value].at(self.table.place(row)))
                continue
            name, answer = parsed[name, value]
            if answer is not None:
                task, system = labels[item]
                rating = Rating(item, rater, name, answer, task, system, note, row)
                earlier = ratings.setdefault((item, rater, name), rating)
                if earlier.answer != answer:
                    self.faults.add(row, self._contradiction(earlier, rating))
        return list(ratings.values())

    def _labels(self, cells: list[_Cell]) -> dict[str, tuple[str, str]]:
        """Each item's task and system, which people often write in its first row only."""
        labels: dict[str, tuple[str, str]] = {}
        for item, _, _, _, task, system, _, row in cells:
            given = task, system
            known = labels.setdefault(item, given)
            if known == given:
                continue
            for what, first, second in zip(("task", "system"), known, given, strict=True):
                if first and second and first != second:
                    fault = ReviewerError(
                        f'the item "{item}" has the {what} "{second}" here, and "{first}" above',
                        "An item is one run, or one pair in one order. Give each an id of its own.",
                        self.table.place(row),
                    )
                    self.faults.add(row, fault)
            labels[item] = known[0] or task, known[1] or system
        return labels

    def _criterion(self, name: str) -> Criterion:
        criteria = self.rubric.criteria
        by_key = {column_key(c.question): c for c in criteria} | {column_key(c.id): c for c in criteria}
        return by_key.get(column_key(name)) or self.rubric.criterion(name)

    def _answer(self, criterion: Criterion, typed: str) -> Answer | None:
        value = as_name(typed)
        if value.casefold() == UNSCORABLE:
            return UNSCORABLE
        if criterion.type == "text":
            return as_prose(typed)
        if criterion.type == "number":
            number = as_quantity(without_label(value), self.table.decimal_mark)
            return None if number is None else criterion.parse(as_text(number))
        if criterion.options_from:
            ticks = [tick.strip() for tick in re.split("[;,|]", _without_brackets(value)) if tick.strip()]
            return [] if value.casefold() in ("none", "-") else None if value.casefold() in MISSING else ticks
        try:
            return criterion.parse(value)
        except ReviewerError:
            if value.casefold() in MISSING:
                return None
            if criterion.type == "checklist":
                return criterion.parse(_without_brackets(value))
            if re.fullmatch(r"-?\d+,\d+", value):
                return criterion.parse(value.replace(",", "."))
            return criterion.parse(without_label(value))

    def _contradiction(self, earlier: Rating, later: Rating) -> ReviewerError:
        return ReviewerError(
            f'{later.rater} answers {later.criterion} for "{later.item}" with "{later.answer}" here, '
            f'and with "{earlier.answer}" in {self.table.unit} {earlier.row}',
            "Delete the answer that no longer stands. If they are on different things, join the columns that "
            "tell them apart, as in --map item=A+B",
            self.table.place(later.row),
        )


def _without_brackets(ticks: str) -> str:
    """A list as Python or JSON prints it."""
    return re.sub(r"""[][\"']""", "", ticks) if ticks.startswith("[") else ticks
