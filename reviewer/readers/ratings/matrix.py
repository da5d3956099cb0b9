"""Tables whose columns are raters, as in a matrix, or items, as in a form's responses."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from reviewer.model.errors import ReviewerError
from reviewer.model.ratings import RatingsLayout
from reviewer.model.rubric import Rubric, as_number
from reviewer.model.text import listed, shell_word
from reviewer.readers.ratings.bookkeeping import is_bookkeeping
from reviewer.readers.ratings.flat import ROLE_NAMES, FlatTable, good_rows, reshaped
from reviewer.readers.rubrics.inference import is_ratable
from reviewer.readers.tables.cells import MISSING, as_name, column_key, without_label
from reviewer.readers.tables.table import Row, Table

_NUMBERED_RATER = re.compile(
    r"(?<![a-z])(rater|annotator|reviewer|coder|judge|worker|expert)([ _.-]?\d+|[ _.-][a-z])(?![a-z\d])", re.I
)
_GRID_CELL = re.compile(r"(.*\S)\s*\[(.+)\]", re.DOTALL)  # as Google Forms heads a grid: Question [Row]
_ROW_LABELS = {
    "item": ROLE_NAMES["item"],
    "rater": (*ROLE_NAMES["rater"], "email_address", "username", "email", "name", "your_name", "response_id"),
}
# A row or a column that sums the others up.
_SUMMARY = re.compile(
    r"(grand_|sub_?)?(total|sum|mean|average|avg|median|mode|sd|std|majority|consensus|gold)s?"
    r"(_(score|rating|label|vote))?"
)
_UNNAMED_CRITERION = "rating"
_FEWEST_ROW_NUMBERS = 6  # fewer, counting up, could be answers on a scale

_Columns = Mapping[str, Sequence[str]]


def has_numbered_raters(table: Table) -> bool:
    """Columns such as `rater1` and `rater2` leave no doubt of the shape."""
    numbered = [column for column in table.columns if _NUMBERED_RATER.search(column)]
    return len(numbered) > 1 and not table.column(*ROLE_NAMES["rater"])


def from_matrix(flat: FlatTable, layout: RatingsLayout, rubric: Rubric | None) -> FlatTable:
    """A row for each cell. The columns that it adds are named `#item`, `#rater` and so on."""
    table, is_form = flat.table, layout.shape == "items-as-columns"
    row_role, column_role = ("rater", "item") if is_form else ("item", "rater")
    skipped = _rows_without_answers(table)
    rows = [row for number, row in good_rows(table) if number not in skipped]
    columns = {column: [as_name(row.get(column)) for row in rows] for column in table.columns}

    roles = _roles(flat, columns, row_role, layout)
    labels = (*roles.values(), *map(table.column, _ROW_LABELS[row_role]))
    rest = [column for column in columns if column not in labels]
    if not is_form and has_numbered_raters(table):
        rest = [column for column in rest if _NUMBERED_RATER.search(column)]
    answers = _answer_columns(rest, columns)
    if not answers:
        raise table.lacks(f"any {column_role}'s answers", "Check --shape.")
    heads = _grid_heads(answers, rubric) if is_form else {column: _rater_head(column) for column in answers}
    names_criteria = roles["criterion"] or all(name for _, name in heads.values())
    sole_criterion = "" if names_criteria else _sole_criterion(layout, rubric, table.source)
    is_numbered = not (roles[row_role] or roles["task"])
    kept = [column for column in columns if column not in heads]

    def split(number: int, row: Row) -> Iterator[Row]:
        shared = {column: row.get(column) for column in kept}
        if is_numbered:
            shared[f"#{row_role}"] = f"{table.unit} {number}"
        for column, (label, name) in () if number in skipped else heads.items():
            criterion = name or sole_criterion or row.get(roles["criterion"])
            yield shared | {f"#{column_role}": label, "#criterion": criterion, "#value": row.get(column)}

    added = [column_role, "criterion", "value"]
    labelled = listed(dict.fromkeys(label for label, _ in heads.values()))
    assumed = [*flat.assumed, f"The columns were taken for {column_role}s: {labelled}."]
    if is_numbered:
        added.append(row_role)
        assumed.append(f"Each {table.unit} was taken for one {row_role}.")
    return FlatTable(
        reshaped(table, split)[0], roles | {role: f"#{role}" for role in added}, None, tuple(assumed)
    )


def _roles(flat: FlatTable, columns: _Columns, row_role: str, layout: RatingsLayout) -> dict[str, str]:
    """The columns that say something of the whole row."""
    roles = {
        role: flat.table.column(*ROLE_NAMES[role]) or "" for role in ("criterion", "task", "system", "note")
    }
    if row_role == "rater":  # a form's "Model A" is an item
        roles |= {"task": "", "system": ""}
    # An anonymous form has a column of names with nothing in it, or with the same word throughout.
    named = filter(None, map(flat.table.column, _ROW_LABELS[row_role]))
    roles[row_role] = next((c for c in named if all(columns[c]) and "anonymous" not in columns[c]), "")
    roles |= {role: flat.find(source) or "" for role, source in layout.mapping.items()}
    first, cells = next(iter(columns.items()), ("", ()))
    is_free = first not in roles.values() and not (roles[row_role] or roles["task"])
    if is_free and (row_role == "item" or _is_mostly_numbers(cells)) and _are_row_labels(cells):
        roles[row_role] = first
    return roles


def _are_row_labels(cells: Sequence[str]) -> bool:
    """All different, and either words or numbers that count up."""
    if len(set(cells)) < len(cells):
        return False
    numbers = [number for cell in cells if (number := as_number(cell)) is not None]
    return not _is_mostly_numbers(cells) or (
        len(numbers) >= _FEWEST_ROW_NUMBERS and numbers == sorted(numbers)
    )


def _answer_columns(rest: Sequence[str], columns: _Columns) -> list[str]:
    answers = [c for c in rest if not (is_bookkeeping(c) or _is_summary(c)) and is_ratable(set(columns[c]))]
    # In a matrix of numbers, a column of words is something else, such as a comment or a category.
    numeric = [column for column in answers if _is_mostly_numbers(columns[column])]
    return numeric if len(numeric) * 2 > len(answers) else answers


def _is_summary(label: str) -> bool:
    return bool(_SUMMARY.fullmatch(column_key(label)))


def _is_mostly_numbers(cells: Sequence[str]) -> bool:
    numbers = sum(as_number(without_label(cell).replace(",", ".")) is not None for cell in cells)
    return numbers * 2 > sum(cell.casefold() not in MISSING for cell in cells)


def _rows_without_answers(table: Table) -> set[int]:
    """Totals, and the two rows that Qualtrics puts under the header: the wording, then each `ImportId`."""
    totals = {n for n, row in good_rows(table) if _is_summary(as_name(next(iter(row.values()), "")))}
    first = dict(islice(good_rows(table), 2))
    is_qualtrics = any('"ImportId"' in str(cell) for row in first.values() for cell in row.values())
    return totals | first.keys() if is_qualtrics else totals


def _rater_head(column: str) -> tuple[str, str]:
    """`clarity_rater2` is rater2's answer on clarity, and so is `rater2.clarity`."""
    rater = _NUMBERED_RATER.search(column)
    outer, dot, inner = column.rpartition(".")
    if dot and " " not in column and not _NUMBERED_RATER.search(inner):
        return outer, inner
    return (rater[0], column.replace(rater[0], "").strip(" _.-:()[]")) if rater else (column, "")


def _grid_heads(columns: list[str], rubric: Rubric | None) -> dict[str, tuple[str, str]]:
    """Each column's item and criterion. Either may be the row of a grid, and there are fewer criteria."""
    grid = {column: cell.groups() for column in columns if (cell := _GRID_CELL.fullmatch(column))}
    if not grid:
        return {column: (column, "") for column in columns}
    questions, lines = ({column_key(parts[side]) for parts in grid.values()} for side in (0, 1))
    known = {column_key(name) for c in (rubric.criteria if rubric else ()) for name in (c.id, c.question)}
    lines_are_criteria = bool(lines & known) or (not questions & known and len(lines) < len(questions))
    return {
        column: (question, line) if lines_are_criteria else (line, question)
        for column, (question, line) in grid.items()
    }


def _sole_criterion(layout: RatingsLayout, rubric: Rubric | None, source: str) -> str:
    names = layout.criteria or (
        [c.id for c in rubric.criteria if c.type != "text"] if rubric else [_UNNAMED_CRITERION]
    )
    if len(names) != 1:
        cure = f"Name the one that they answer, as in --criteria {shell_word(next(iter(names), 'NAME'))}"
        raise ReviewerError("its cells do not say which criterion they answer", cure, source)
    return names[0]
