"""A table of tags that were given elsewhere."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from reviewer.model.errors import ReviewerError
from reviewer.model.text import shell_word
from reviewer.readers.files.disk import open_source
from reviewer.readers.ratings.columns import check_mapping, mapped_column
from reviewer.readers.ratings.flat import ROLE_NAMES, FlatTable, dotted, reshaped, shortened
from reviewer.readers.ratings.row_faults import RowFaults
from reviewer.readers.tables.cells import MISSING, as_name, as_prose
from reviewer.readers.tables.table import require_table

_NAMES = {
    "item": ROLE_NAMES["item"],
    "rater": ROLE_NAMES["rater"],
    "tag": ("tag", "tags"),
    "note": ROLE_NAMES["note"],
    "step": ("step", "step_number"),
}
# Only suggested, since a table may have such a column beside its tags.
_LIKELY_TAGS = ("category", "failure", "failure_mode", "error_type", "kind", "label", "type")


class TagRow(NamedTuple):
    item: str
    rater: str
    tag: str
    note: str
    step: int | None  # from 1, as reviewers see it
    place: str  # its file and row, for messages


def read_tags(path: Path, mapping: Mapping[str, str], rater: str = "") -> list[TagRow]:
    """`rater` stands in for an absent column or an empty cell. A cell may hold several tags, split by `;`."""
    check_mapping(mapping, list(_NAMES))
    table = require_table(
        open_source(path), (*mapping.values(), *(n for each in _NAMES.values() for n in each))
    )
    if table.sample:
        table, _ = reshaped(table, lambda _, row: [dotted(row)], shortened)
    columns = {role: table.column(*names) or "" for role, names in _NAMES.items()}
    for role, source in mapping.items():
        columns[role] = source and mapped_column(FlatTable(table), f"--map {role}={source}", source)
    for role in ("item", "tag", *["rater"] * (not rater)):
        if not columns[role]:
            likely = table.column(*_LIKELY_TAGS) if role == "tag" else None
            cure = (
                "Add --map "
                + shell_word(f"{role}={likely or 'COLUMN'}")
                + (", or give --as NAME." if role == "rater" else "")
            )
            raise table.lacks(f"the {role}", cure)

    tags, faults = [], RowFaults()
    for number, row in table.rows():
        if isinstance(row, ReviewerError):
            faults.add(number, row)
            continue
        item, author, given, step = (
            as_name(row.get(columns[role])) for role in ("item", "rater", "tag", "step")
        )
        names = [name.strip() for name in given.split(";") if name.strip() not in ("", "[]")]
        author, place, has_step = author or rater, table.place(number), step.casefold() not in MISSING
        if names and not (item and author):
            cause = f"it names no {'rater' if item else 'item'}"
            faults.add(number, ReviewerError(cause, "Fill it in, or delete the row.", place))
        elif has_step and not (step.isdecimal() and len(step) < 10 and int(step)):
            cure = "Give the number that reviewers see, from 1, or leave it empty."
            faults.add(number, ReviewerError(f'"{step[:60]}" is not a step', cure, place))
        else:
            note = as_prose(row.get(columns["note"]) or "")
            tags += [
                TagRow(item, author, name, note, int(step) if has_step else None, place) for name in names
            ]
    faults.refuse()
    if not tags:
        raise ReviewerError("it holds no tags", "Fill in a row for each tag.", str(path))
    return tags
