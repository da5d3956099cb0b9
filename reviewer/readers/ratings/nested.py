"""JSON records that hold several raters' answers each, in a list of annotations or in lists of scores."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from reviewer.model.errors import ReviewerError
from reviewer.model.text import listed, shell_word
from reviewer.readers.ratings.flat import ROLE_NAMES, FlatTable, dotted, reshaped, shortened
from reviewer.readers.tables.cells import as_name, column_key
from reviewer.readers.tables.table import Row, Table

_ABOUT_RATING = re.compile(r"annot|rating|rater|judg|label|score|vote|review|eval|respon|human|grade", re.I)
_SAMPLED = 200  # records


def unnested(table: Table, mapping: Mapping[str, str], has_rater: bool) -> FlatTable:
    """A row for each annotation in a record's list, or for each place in its lists of scores."""
    table, named = _as_records(table), mapping.get("rater", "")
    sample = [dotted(row) for row in table.sample]
    is_by_rater = any(
        _is_rater(key, named) and not isinstance(row[key], list) for row in sample for key in row
    )
    route = [] if is_by_rater else _annotation_route(sample, named, table.source)
    entries = [cells for row in sample for cells, _ in _descend(row, route)]
    keys = list(dict.fromkeys(key for cells in entries for key in cells))
    rater = next((key for key in keys if _is_rater(key, named)), "")
    lists = _answer_lists(entries, keys, rater, has_rater)
    if not (route or lists):
        return FlatTable(reshaped(table, lambda _, row: [dotted(row)], shortened)[0])

    id_names = ROLE_NAMES["item"] + ROLE_NAMES["task"]
    own_id = next((key for row in sample for key in row if column_key(key) in id_names), "")
    has_system = any(column_key(_last(key)) in ROLE_NAMES["system"] for key in keys)
    # What lies between a record and the ratings, such as its sentences or each system's reply, are the items.
    item_depth = len(route) if lists else len(route) - 1

    def split(number: int, row: Row) -> Iterator[Row]:
        record = as_name(row.get(own_id)) or str(number)
        for cells, places in _descend(dotted(row), route):
            if item_depth or not own_id:
                cells["item"] = "/".join([record, *map(str, places[:item_depth])])
            if item_depth and has_system:
                cells.setdefault("task", record)
            for place, answers in enumerate(_across(cells, lists), 1) if lists else [(places[-1], {})]:
                yield cells | answers | ({} if rater else {"rater": f"rater {place}"})

    flat, names = reshaped(table, split, shortened)
    answers = lists or [key for key in names if key.startswith(f"{route[-1]}.")]
    where = listed(f'"{path}"' for path in lists or route[-1:])
    assumed = [f"Each entry of {where} was taken for one rater's."]
    if not rater:
        assumed.append("No rater is named, so the first of each list counts as rater 1, and so on.")
    roles = {"rater": names.get(rater or "rater", "")}
    return FlatTable(flat, roles, frozenset(names[key] for key in answers if key in names), tuple(assumed))


def _as_records(table: Table) -> Table:
    """One object of objects is taken to be keyed by item."""
    (first, *others) = table.sample
    if others or len(first) < 2 or not _is_objects(list(first.values())):
        return table
    records = [{"item": key, **cells} for key, cells in first.items()]
    return replace(table, rows=lambda: enumerate(records, 1), unit="record", sample=records[:_SAMPLED])


def _last(path: str) -> str:
    return path.rpartition(".")[2]


def _is_rater(path: str, named: str) -> bool:
    return named in (path, _last(path)) if named else column_key(_last(path)) in ROLE_NAMES["rater"]


def _is_scalars(cell: Any, kind: Any = str | int | float) -> bool:
    return (
        isinstance(cell, list) and bool(cell) and all(each is None or isinstance(each, kind) for each in cell)
    )


def _answer_lists(entries: Sequence[Row], keys: Sequence[str], rater: str, has_rater: bool) -> list[str]:
    """The lists that have a place for each rater. In one rater's row, a list is a checklist's ticks."""
    lists = [key for key in keys if any(_is_scalars(cells.get(key)) for cells in entries)]
    if rater not in lists and (rater or has_rater):
        return []
    return [
        key
        for key in lists
        if key == rater
        or _ABOUT_RATING.search(_last(key))
        or any(_is_scalars(cells.get(key), int | float) for cells in entries)
        or (
            rater
            and all(
                len(cells[key]) == len(cells[rater]) for cells in entries if _has_lists(cells, key, rater)
            )
        )
    ]


def _has_lists(cells: Row, *keys: str) -> bool:
    return all(isinstance(cells.get(key), list) for key in keys)


def _across(cells: Row, keys: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The first entry of every list, then the second, and so on."""
    present = [key for key in keys if _has_lists(cells, key)]
    return (dict(zip(present, each, strict=True)) for each in zip_longest(*(cells[key] for key in present)))


def _annotation_route(rows: Sequence[Row], named: str, source: str) -> list[str]:
    """The lists of objects to go down through, outermost first, to reach one rater's answers."""

    def names_raters(route: list[str]) -> bool:
        keys = {key for row in rows for cells, _ in _descend(row, route) for key in cells}
        return any(key.startswith(f"{route[-1]}.") and _is_rater(key, named) for key in keys)

    routes = _routes(rows, [])
    if chosen := [route for route in routes if f"{named}.".startswith(f"{route[-1]}.")]:
        return max(chosen, key=len)
    by_name = [route for route in routes if _ABOUT_RATING.search(_last(route[-1]))]
    innermost = [route for route in by_name if not any(route == other[:-1] for other in by_name)]
    likely = list(filter(names_raters, routes)) or innermost
    if len(likely) > 1:
        options = " or ".join(f"--map {shell_word(f'rater={route[-1]}')}" for route in likely)
        lists = listed(f'"{route[-1]}"' for route in likely)
        raise ReviewerError(
            f"the lists {lists} could each hold the ratings", f"Choose one: {options}", source
        )
    return likely[0] if likely else []


def _routes(rows: Sequence[Row], above: list[str]) -> list[list[str]]:
    lists = dict.fromkeys(key for row in rows for key, cell in row.items() if _is_objects(cell))
    routes = []
    for key in lists:
        entries = [dotted(each, f"{key}.") for row in rows if _is_objects(row.get(key)) for each in row[key]]
        routes += [[*above, key], *_routes(entries, [*above, key])]
    return routes


def _is_objects(cell: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and all(isinstance(each, dict) for each in cell)


def _descend(cells: Row, paths: Sequence[str]) -> Iterator[tuple[dict[str, Any], tuple[int, ...]]]:
    """Each innermost entry with the cells of those around it, and its place in each list, from 1."""
    outer = dict(cells)
    if not paths:
        yield outer, ()
        return
    entries = outer.pop(paths[0], None)
    for place, entry in enumerate(entries if isinstance(entries, list) else (), 1):
        if isinstance(entry, dict):
            for inner, places in _descend(outer | dotted(entry, f"{paths[0]}."), paths[1:]):
                yield inner, (place, *places)
