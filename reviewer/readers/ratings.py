"""A ratings table, long or wide, as answers to a rubric."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reviewer.model.errors import ReviewerError
from reviewer.model.ratings import Rating, RatingsTable
from reviewer.model.rubric import Answer, Criterion, Rubric
from reviewer.readers.encoding import with_line_feeds
from reviewer.readers.rating_columns import RATING_COLUMNS, RatingColumns, rating_columns
from reviewer.readers.rubric_inference import infer_rubric, is_ratable
from reviewer.readers.source_file import open_source
from reviewer.readers.tables.cells import MISSING, UNSCORABLE, as_name, as_quantity, as_text, column_key
from reviewer.readers.tables.table import Table, require_table


def read_ratings(
    path: Path, rubric: Rubric | None, rater: str = "", *, allow_unscorable: bool = False
) -> RatingsTable:
    """`rater` stands in for an absent column or an empty cell. Without a rubric, one is inferred."""
    table = require_table(open_source(path), (*RATING_COLUMNS, *(rubric.by_id if rubric else ())))
    columns = rating_columns(table, rubric, has_rater=bool(rater))
    others: dict[str, dict[str, str]] = {name: {} for name in columns.others}
    cells = list(_cells(table, columns, rater, others))
    assumed = list(columns.assumed)
    if rubric is None and cells:
        values: dict[str, set[str]] = {}
        for cell in cells:
            values.setdefault(cell[2], set()).add(cell[3])
        if not columns.value:
            cells = _without_unratable(cells, values, others)
        rubric = infer_rubric(values, table.decimal_comma, assumed) if values else None
    ratings = _Answers(table, rubric, allow_unscorable).checked(cells) if rubric else []
    if not (rubric and ratings):
        raise ReviewerError("it holds no answers", "Fill in a row for each answer.", str(path))
    return RatingsTable(str(path), rubric, ratings, tuple(assumed), others)


# A Rating whose criterion and answer are still as they were typed.
_Cell = tuple[str, str, str, str, str, str, str, int]


class _Names(dict[Any, str]):
    """Each distinct cell is tidied once, and its rows then share one string."""

    def __missing__(self, cell: Any) -> str:
        self[cell] = name = as_name(cell)
        return name


def _cells(
    table: Table, columns: RatingColumns, stand_in: str, others: dict[str, dict[str, str]]
) -> Iterator[_Cell]:
    names = _Names()
    for number, row in table.rows():
        if isinstance(row, ReviewerError):
            raise row
        if table.sample:
            row = columns.flattened(row)
        get = row.get
        task, system = names[get(columns.task)], names[get(columns.system)]
        if columns.rival:
            system = f"{system}|{names[get(columns.rival)]}"
        item = names[get(columns.item)] if columns.item else f"{system}/{task}"
        rater = names[get(columns.rater)] or stand_in
        note = with_line_feeds(get(columns.note) or "").strip() if columns.note else ""
        for column, criterion in columns.answers:
            value = names[get(column)]
            if not value:
                continue
            criterion = criterion or names[get(columns.criterion)]
            if not (item and rater and criterion):
                what = "item" if not item else "criterion" if rater else "rater"
                raise ReviewerError(
                    f"it names no {what}", "Fill it in, or delete the row.", table.place(number)
                )
            yield item, rater, criterion, value, task, system, note, number
        for column in columns.others:
            if text := names[get(column)]:
                others[column].setdefault(item, text)


def _without_unratable(
    cells: list[_Cell], values: dict[str, set[str]], others: dict[str, dict[str, str]]
) -> list[_Cell]:
    """With no rubric to say which columns are criteria, those of free text or dates are not."""
    for name in [name for name, seen in values.items() if not is_ratable(seen)]:
        del values[name]
        others[name] = {cell[0]: cell[3] for cell in reversed(cells) if cell[2] == name}
    return [cell for cell in cells if cell[2] in values]


@dataclass(frozen=True)
class _Answers:
    table: Table
    rubric: Rubric
    allow_unscorable: bool

    def checked(self, cells: list[_Cell]) -> list[Rating]:
        parsed: dict[tuple[str, str], tuple[str, Answer | None]] = {}
        ratings: dict[tuple[str, str, str], Rating] = {}
        labels: dict[str, tuple[str, str]] = {}
        for item, rater, name, value, task, system, note, row in cells:
            if (name, value) not in parsed:
                try:
                    criterion = self._criterion(name)
                    parsed[name, value] = criterion.id, self._answer(criterion, value)
                except ReviewerError as error:
                    raise error.at(self.table.place(row)) from None
            name, answer = parsed[name, value]
            if answer is None:
                continue
            if labels.setdefault(item, (task, system)) != (task, system):
                labels[item] = self._reconciled(item, labels[item], (task, system), row)
            rating = Rating(item, rater, name, answer, task, system, note, row)
            earlier = ratings.setdefault((item, rater, name), rating)
            if earlier.answer != answer:
                raise self._contradiction(earlier, rating)
        return [_labelled(rating, labels) for rating in ratings.values()]

    def _criterion(self, name: str) -> Criterion:
        for criterion in self.rubric.criteria:
            if column_key(name) == column_key(criterion.id):
                return criterion
        for criterion in self.rubric.criteria:
            if column_key(name) == column_key(criterion.question):
                return criterion
        return self.rubric.criterion(name)

    def _answer(self, criterion: Criterion, value: str) -> Answer | None:
        if self.allow_unscorable and value.casefold() == UNSCORABLE:
            return UNSCORABLE
        try:
            return criterion.parse(value)
        except ReviewerError as refusal:
            if value.casefold() in MISSING:
                return None
            if criterion.type == "checklist" and value.startswith("["):
                return criterion.parse(value.strip("[]").replace('"', "").replace("'", "").strip() or "none")
            try:
                number = as_quantity(value, self.table.decimal_comma)
            except ReviewerError:
                raise refusal from None
            return criterion.parse(as_text(number))

    def _reconciled(
        self, item: str, known: tuple[str, str], given: tuple[str, str], row: int
    ) -> tuple[str, str]:
        for what, first, second in zip(("task", "system"), known, given, strict=True):
            if first and second and first != second:
                raise ReviewerError(
                    f'the item "{item}" has the {what} "{second}" here, and "{first}" above',
                    "An item is one run, or one pair in one order. Give each an id of its own.",
                    self.table.place(row),
                )
        return known[0] or given[0], known[1] or given[1]

    def _contradiction(self, earlier: Rating, later: Rating) -> ReviewerError:
        return ReviewerError(
            f'{later.rater} answers {later.criterion} for "{later.item}" with "{later.answer}" here, '
            f'and with "{earlier.answer}" in {self.table.unit} {earlier.row}',
            "Delete the answer that no longer stands.",
            self.table.place(later.row),
        )


def _labelled(rating: Rating, labels: Mapping[str, tuple[str, str]]) -> Rating:
    """People often write an item's task and system in its first row only."""
    task, system = labels[rating.item]
    return (
        rating
        if rating.task == task and rating.system == system
        else rating._replace(task=task, system=system)
    )
