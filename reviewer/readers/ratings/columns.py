"""Which column of a ratings table is which, and the option to suggest where that is not certain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import combinations

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.ratings import RatingsLayout
from reviewer.model.rubric import Rubric
from reviewer.model.text import listed, shell_word
from reviewer.readers.ratings.bookkeeping import is_bookkeeping
from reviewer.readers.ratings.flat import ROLE_NAMES, FlatTable
from reviewer.readers.tables.cells import column_key
from reviewer.readers.tables.table import Table

_MISSPELT = 0.8  # difflib's ratio: "solvs" is within it of "solves", and "solves_note" is not
_SHAPES = "A ratings table has item, rater, criterion and value; or item, rater and a column a criterion."
_ONE_RATER = "If the answers are all one rater's, add --map rater="
_A_MATRIX = "If each row is an item and each column a rater, add --shape raters-as-columns"
_A_FORM = "If each row is one person's responses, as from a form, add --shape items-as-columns"
_OTHER_VALUE_NAMES = ("winner", "verdict", "preference", "judgment", "judgement", "grade")
_MOST_COLUMNS_TRIED = 16
_LONGEST_NAME = 100  # characters, in a rater's name


@dataclass(frozen=True)
class RatingColumns:
    """Names are as the table spells them, and empty where it has no such column."""

    item: tuple[str, ...]  # the columns that together name an item
    rater: str
    criterion: str
    task: str
    system: tuple[str, ...]  # two for a pair
    note: str
    answers: Mapping[str, str]  # each column's criterion, empty where each row names one
    others: tuple[str, ...]
    assumed: tuple[str, ...]


def check_mapping(mapping: Mapping[str, str], fields: Sequence[str]) -> None:
    for name in mapping:
        if name not in fields:
            cure = f"{did_you_mean(name, fields)}Ours come first, and are {listed(fields, 10)}."
            raise ReviewerError(f'this table has no field "{name}"', cure, "--map")


def mapped_column(flat: FlatTable, option: str, source: str) -> str:
    if column := flat.find(source):
        return column
    raise flat.table.lacks(f'"{source}"', f"{did_you_mean(source, flat.table.columns)}Check {option}.")


def rating_columns(
    flat: FlatTable, rubric: Rubric | None, layout: RatingsLayout, has_rater: bool
) -> RatingColumns:
    table = flat.table
    criteria = {
        column: criterion.id
        for criterion in (rubric.criteria if rubric else ())
        if (column := table.column(criterion.id, criterion.question))
    }
    given = _given_roles(flat, layout)
    taken = {column for columns in given.values() for column in columns}
    taken |= {column for name in layout.criteria if (column := flat.find(name))}
    roles = _guessed_roles(flat, criteria, given, taken)
    assumed = [*flat.assumed]
    _doubt_item(flat, roles, guessed="item" not in given)
    assumed += [
        f'The column "{column}" was read as the {role}.'
        for role, column in roles.items()
        if column and role not in given and column_key(column) not in (role, "model_a")
    ]

    system = given.get("system") or (roles["system"],) * bool(roles["system"])
    if column_key(roles["system"]) == "model_a" and len(system) == 1 and (rival := table.column("model_b")):
        system = (*system, rival)
    item = given.get("item") or (roles["item"],) * bool(roles["item"])
    if not item and roles["task"]:
        item = (*system, roles["task"], *filter(None, map(table.column, ("turn", "attempt"))))
        assumed.append(f"With no column for the item, each {listed(item)} was taken for one.")
    rest = [column for column in table.columns if column not in (*roles.values(), *item, *system)]
    if not item:
        raise _lacks_item(flat, roles, rest)
    if not (roles["rater"] or has_rater):
        if layout.mapping.get("rater") != "":
            raise _lacks_rater(flat, (*item, roles["criterion"]), rest)
        assumed.append("No rater is named, so an item's first row counts as rater 1, and so on.")

    if roles["criterion"]:
        if not roles["value"]:
            raise table.lacks("the value", f"Add {_map('value', rest[-1] if rest else 'COLUMN')}")
        answers = {roles["value"]: ""}
    else:
        answers = _wide_answers(flat, roles["value"], rest, rubric, criteria, layout, assumed)
    others = tuple(column for column in rest if column not in answers)
    return RatingColumns(
        item,
        roles["rater"],
        roles["criterion"],
        roles["task"],
        system,
        roles["note"],
        answers,
        others,
        tuple(assumed),
    )


def _given_roles(flat: FlatTable, layout: RatingsLayout) -> dict[str, tuple[str, ...]]:
    """What the file's format and --map settle. `item=doc+system` joins columns; `note=` sets one aside."""
    given = {role: (column,) * bool(column) for role, column in flat.roles.items()}
    for role, source in layout.mapping.items():
        if role == "rater" and "rater" in flat.roles and not flat.find(source) and flat.answers is not None:
            continue  # it chose the list of annotations
        parts = source.split("+") if role in ("item", "system") and not flat.find(source) else [source]
        given[role] = tuple(mapped_column(flat, f"--map {role}={source}", part) for part in parts if part)
    return given


def _guessed_roles(
    flat: FlatTable, criteria: Mapping[str, str], given: Mapping[str, tuple[str, ...]], taken: set[str]
) -> dict[str, str]:
    def first(role: str, names: Sequence[str]) -> str:
        if role in given:
            return next(iter(given[role]), "")
        columns = [column for name in names if (column := flat.table.column(name))]
        if role in ("value", "note") and flat.answers is not None:
            columns = [column for column in columns if column in flat.answers]
        # A column may be both the task and a part of the item.
        return next(
            (
                c
                for c in columns
                if c not in taken or (role in ("task", "system") and c in given.get("item", ()))
            ),
            "",
        )

    roles = {role: first(role, names) for role, names in ROLE_NAMES.items()}
    if roles["criterion"] and not roles["value"]:
        roles["value"] = first("value", _OTHER_VALUE_NAMES)
    is_long = roles["criterion"] and (
        roles["value"] or "criterion" in given or flat.table.column("criterion")
    )
    if not is_long:
        for role, column in roles.items():
            is_criterion = column in criteria and (role == "note" or role != column_key(column))
            if role not in given and (is_criterion or role in ("criterion", "value")):
                roles[role] = ""
    return roles


def _doubt_item(flat: FlatTable, roles: dict[str, str], guessed: bool) -> None:
    """A column such as `id` may number the tasks, or the rows, and not the items."""
    item, task, system = roles["item"], roles["task"], roles["system"]
    if not (guessed and item and system) or column_key(item) == "item":
        return
    rows = [row for row in flat.first_rows if row[system]]
    if _distinct(rows, item) < _distinct(rows, item, system):
        roles["item"], roles["task"] = "", task or item
        return
    is_row_number = _distinct(rows, task, system) < _distinct(rows, item) == len(rows)
    if (
        task
        and is_row_number
        and _distinct(rows, task, system, roles["rater"], roles["criterion"]) == len(rows)
    ):
        roles["item"] = ""


def _distinct(rows: Sequence[Mapping[str, str]], *columns: str) -> int:
    return len({tuple(row.get(column) for column in columns) for row in rows})


def _map(role: str, column: str) -> str:
    return f"--map {shell_word(f'{role}={column}')}"


def _is_named_like(role: str, column: str) -> bool:
    return role in column.casefold() or bool(get_close_matches(role, [column.casefold()], 1, _MISSPELT))


def _likeliest(flat: FlatTable, role: str, rest: Sequence[str], beside: Sequence[str]) -> str:
    """The column, or for an item the two joined, that with those `beside` it best tells the rows apart."""
    if named := next((column for column in rest if _is_named_like(role, column)), ""):
        return named
    rows = flat.first_rows
    repeating = [c for c in rest[:_MOST_COLUMNS_TRIED] if 1 < _distinct(rows, c) < len(rows)]
    choices = [(column,) for column in repeating] + (
        list(combinations(repeating, 2)) if role == "item" else []
    )

    def merit(columns: tuple[str, ...]) -> tuple[float, int, int, int]:
        ids = sum(column_key(column).endswith(("id", "name")) for column in columns)
        apart = round(_distinct(rows, *columns, *beside) / len(rows), 2)
        return apart, -len(columns), ids, -sum(len(rows[0][column]) for column in columns)

    best = max(choices, key=merit, default=())
    return "+".join(best) if best and merit(best)[0] > 0.95 else ""


def _lacks_item(flat: FlatTable, roles: Mapping[str, str], rest: Sequence[str]) -> ReviewerError:
    rows, rater = flat.first_rows, roles["rater"]
    ids = [c for c in rest if column_key(c).endswith("_id") or _is_named_like("item", c)]
    if rater and _distinct(rows, rater) < len(rows):
        column = _likeliest(flat, "item", rest, (rater, roles["criterion"], roles["system"])) or "COLUMN"
        cure = f"Add {_map('task' if roles['system'] and '+' not in column else 'item', column)}"
    elif rater or flat.table.column("timestamp", "start_date", "start_time"):
        cure = _A_FORM
    elif crossed := _crossed_columns(rows, rest):
        cure = f"Add {_map('item', crossed[0])} {_map('rater', crossed[1])}"
    else:
        cure = f"Add {_map('item', ids[0])}" if ids else f"{_A_MATRIX}\n{_A_FORM}"
    return flat.table.lacks("the item", f"{cure}\n{_SHAPES}")


def _crossed_columns(rows: Sequence[Mapping[str, str]], columns: Sequence[str]) -> list[str]:
    """Two columns that each repeat and together tell every row apart, the one with more values first."""
    sizes = {
        c: size for c in columns[:_MOST_COLUMNS_TRIED] if 1 < (size := _distinct(rows, c)) <= len(rows) / 2
    }
    pairs = (pair for pair in combinations(sizes, 2) if _distinct(rows, *pair) == len(rows))
    return sorted(next(pairs, ()), key=lambda column: -sizes[column])


def _lacks_rater(flat: FlatTable, item: Sequence[str], rest: Sequence[str]) -> ReviewerError:
    rows = flat.first_rows
    if flat.table.column("start_time") and flat.table.column("completion_time"):  # Microsoft Forms
        cure = _A_FORM
    elif _distinct(rows, *item) < len(rows) or any(_is_named_like("rater", c) for c in rest):
        names = [
            c
            for c in rest
            if all(0 < len(row[c]) < _LONGEST_NAME for row in rows) and c not in flat.roles.values()
        ]
        column = _likeliest(flat, "rater", names if "rater" not in flat.roles else [], item)
        cure = (
            f"Add {_map('rater', column)}"
            if column
            else "To number each item's rows as its raters, add --map rater="
        )
    elif len(rest) > 1:
        cure = f"{_A_MATRIX}\n{_ONE_RATER}"
    else:
        cure = _ONE_RATER
    return flat.table.lacks("the rater", f"{cure}\n{_SHAPES} On import, --as NAME stands in for the rater.")


def _wide_answers(
    flat: FlatTable,
    value: str,
    rest: Sequence[str],
    rubric: Rubric | None,
    criteria: Mapping[str, str],
    layout: RatingsLayout,
    assumed: list[str],
) -> dict[str, str]:
    table = flat.table
    only = rubric.criteria[0].id if rubric and len(rubric.criteria) == 1 else ""
    if value:
        return {value: layout.criteria[0] if layout.criteria else criteria.get(value) or only or value}
    if layout.criteria:
        by_id = {column_key(name): column for column, name in criteria.items()}
        chosen = [
            by_id.get(column_key(name)) or mapped_column(flat, "--criteria", name) for name in layout.criteria
        ]
        return {column: criteria.get(column) or (len(chosen) == 1 and only) or column for column in chosen}
    filled_in = [column for column in rest if flat.answers is None or column in flat.answers]
    if rubric is None:
        answers = {column: column for column in filled_in if not is_bookkeeping(column)}
    else:
        answers = {column: criterion for column, criterion in criteria.items() if column in filled_in}
        if not answers and only and (column := table.column(*ROLE_NAMES["value"], *_OTHER_VALUE_NAMES)):
            answers = {column: only}
            assumed.append(f'The column "{column}" was read as the answer to {only}.')
        _refuse_misspelt(table, [column for column in filled_in if column not in answers], rubric, answers)
    if not answers:
        what = f"any of {listed(rubric.by_id, 20)}" if rubric else "any answer"
        raise table.lacks(what, f"{_SHAPES} --criteria A,B names the columns of answers.")
    return answers


def _refuse_misspelt(table: Table, ignored: list[str], rubric: Rubric, answers: dict[str, str]) -> None:
    """Ignoring `solvs` would drop every answer to `solves`."""
    lacking = {column_key(name): name for name in rubric.by_id if name not in answers.values()}
    for column in ignored:
        if not is_bookkeeping(column) and (
            close := get_close_matches(column_key(column), lacking, 1, _MISSPELT)
        ):
            raise ReviewerError(
                f'the column "{column}" is no criterion of the rubric',
                f'Did you mean "{lacking[close[0]]}"? Rename it, or list the criteria in --criteria.',
                table.source,
            )
