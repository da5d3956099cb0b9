"""Which column of a ratings table is which."""

from dataclasses import dataclass
from difflib import get_close_matches

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.rubric import Rubric
from reviewer.model.text import listed
from reviewer.readers.tables.cells import column_key
from reviewer.readers.tables.table import Table

# Our own name first, then those that annotation tools and forms export.
_NAMES = {
    "item": (
        *("item", "item_id", "run", "run_id", "unit", "unit_id"),
        *("subject", "sample_id", "example_id", "id"),
    ),
    "rater": (
        *("rater", "reviewer", "annotator", "judge", "coder", "worker", "labeler", "labeller", "adjudicator"),
        *("rater_id", "reviewer_id", "annotator_id", "worker_id", "user", "user_id"),
    ),
    "criterion": ("criterion", "criteria", "dimension", "metric", "aspect"),
    "value": ("value", "answer", "rating", "score", "label", "response"),
    "task": ("task", "task_id", "instance_id"),
    "system": ("system", "model", "model_a"),
    "rival": ("model_b",),
    "note": ("note", "notes", "comment", "comments", "remark", "remarks", "reason"),
}
RATING_COLUMNS = tuple(name for names in _NAMES.values() for name in names)

# Never criteria, though they hold numbers or few values.
_BOOKKEEPING = {
    *("id", "row", "index", "date", "time", "timestamp", "created_at", "updated_at", "seconds", "duration"),
    *("lead_time", "attempt", "turn", "batch", "round", "role", "stage", "harness", "cost_usd", "unnamed:_0"),
}
_MISSPELT = 0.8  # difflib's ratio: "solvs" is within it of "solves", and "solves_note" is not
_SHAPES = "A ratings table has item, rater, criterion and value; or item, rater and a column a criterion."


@dataclass(frozen=True)
class RatingColumns:
    """Names are as the table spells them, and empty where it has no such column."""

    item: str
    rater: str
    criterion: str
    value: str
    task: str
    system: str
    rival: str  # the second system of a pair
    note: str
    answers: tuple[tuple[str, str], ...]  # a column and its criterion, empty where each row names one
    others: tuple[str, ...]
    assumed: tuple[str, ...]


def rating_columns(table: Table, rubric: Rubric | None, has_rater: bool) -> RatingColumns:
    criteria = {
        column: criterion.id
        for criterion in (rubric.criteria if rubric else ())
        if (column := table.column(criterion.id, criterion.question))
    }
    is_long = bool(table.column(*_NAMES["criterion"]) and table.column(*_NAMES["value"]))
    roles = {role: table.column(*names) or "" for role, names in _NAMES.items()}
    if not is_long:
        roles = {role: "" if c in criteria and role != column_key(c) else c for role, c in roles.items()}
        roles["criterion"] = roles["value"] = ""
        roles["note"] = "" if roles["note"] in criteria else roles["note"]
    if column_key(roles["system"]) != "model_a":
        roles["rival"] = ""
    assumed = [
        f'The column "{column}" was read as the {role}.'
        for role, column in roles.items()
        if column and column_key(column) not in (role, "model_a", "model_b")
    ]
    if not roles["item"]:
        if not (roles["task"] and roles["system"]):
            raise table.lacks("the item", f"{_near('item', table)}{_SHAPES}")
        assumed.append("With no column for the item, each task and system was taken for one.")
    if not (roles["rater"] or has_rater):
        raise table.lacks(
            "the rater", f"{_near('rater', table)}{_SHAPES} On import, --as NAME stands in for it."
        )
    rest = [column for column in table.columns if column not in roles.values()]
    answers = {roles["value"]: ""} if is_long else _wide_answers(table, rest, rubric, criteria, assumed)
    others = tuple(column for column in rest if column not in answers)
    return RatingColumns(**roles, answers=tuple(answers.items()), others=others, assumed=tuple(assumed))


def _wide_answers(
    table: Table, rest: list[str], rubric: Rubric | None, criteria: dict[str, str], assumed: list[str]
) -> dict[str, str]:
    if table.column("criterion"):
        raise table.lacks("the value", f"{_near('value', table)}{_SHAPES}")
    if rubric is None:
        answers = {column: column for column in rest if column_key(column) not in _BOOKKEEPING}
    else:
        answers = {column: criterion for column, criterion in criteria.items() if column in rest}
        if not answers and len(rubric.criteria) == 1 and (column := table.column(*_NAMES["value"], "winner")):
            answers = {column: rubric.criteria[0].id}
            assumed.append(f'The column "{column}" was read as the answer to {rubric.criteria[0].id}.')
        _refuse_misspelt(table, [column for column in rest if column not in answers], rubric, answers)
    if not answers:
        raise table.lacks(f"any of {listed(rubric.by_id, 20)}" if rubric else "any answer", _SHAPES)
    return answers


def _refuse_misspelt(table: Table, ignored: list[str], rubric: Rubric, answers: dict[str, str]) -> None:
    """Ignoring `solvs` would drop every answer to `solves`."""
    lacking = {column_key(name): name for name in rubric.by_id if name not in answers.values()}
    for column in ignored:
        key = column_key(column)
        if key not in _BOOKKEEPING and (close := get_close_matches(key, lacking, 1, _MISSPELT)):
            raise ReviewerError(
                f'the column "{column}" is no criterion of the rubric',
                f'Did you mean "{lacking[close[0]]}"? Rename the column, or delete it.',
                table.source,
            )


def _near(name: str, table: Table) -> str:
    return f'Call that column "{name}". ' if did_you_mean(name, table.columns) else ""
