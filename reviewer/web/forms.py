"""A sheet as the fields of an HTML form, and back."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from flask import abort
from werkzeug.datastructures import MultiDict

from reviewer.model.errors import ReviewerError
from reviewer.model.item import Item, Section
from reviewer.model.record import Flag, LineNote, Sheet, Tag
from reviewer.model.rubric import UNSCORABLE, Answer, Criterion, as_number
from reviewer.reading.rows import lines_of
from reviewer.review.sheets import FLAGS, Missing, open_points, option_keys
from reviewer.review.tags import LONGEST_NAME

FormData = MultiDict[str, str]

_LONGEST_QUOTE = 2_000
_MOST_LINE_NOTES = 500
_MOST_SECONDS = 1e7
_DECIMAL_COMMA = re.compile(r",(?!\d{3}$)")  # "1,500" could be either, and so is asked again


class Question(NamedTuple):
    """A criterion with what has been filled in for it, ready for the template."""

    criterion: Criterion
    chosen: Sequence[str]  # the values of its inputs that are ticked
    typed: str  # a number or a text
    undecided: Sequence[str]  # of a task's own points
    keys: Sequence[str]
    note: str
    problem: str
    when: str  # JSON: the conditions that depend on other questions of this form


class LineRemark(NamedTuple):
    """A note, a tag or both on some lines: one row of the form."""

    place: str  # JSON: the section's title and side, and the first and last line
    quote: str
    note: str = ""
    tag: str = ""


def questions(criteria: Sequence[Criterion], sheet: Sheet, problems: Mapping[str, str]) -> list[Question]:
    found, here = [], {criterion.id for criterion in criteria}
    for criterion in criteria:
        name, answer = criterion.id, sheet.answers.get(criterion.id)
        chosen = (answer or [""]) if isinstance(answer, list) else [answer] if isinstance(answer, str) else []
        is_typed = answer is not None and not criterion.options and not criterion.is_cant_tell(answer)
        when = {earlier: sorted(wanted) for earlier, wanted in criterion.when if earlier in here}
        found.append(
            Question(
                criterion,
                chosen,
                str(answer).removesuffix(".0" * (criterion.type == "number")) if is_typed else "",
                open_points(criterion, sheet) if isinstance(answer, list) else list(criterion.by_id),
                option_keys(criterion),
                sheet.notes.get(name, ""),
                problems.get(name, ""),
                json.dumps(when) if when else "",
            )
        )
    return found


def in_words(missing: Missing) -> str:
    if missing.needs == "note":
        return "This answer needs a note. Say why, in a few words."
    return "Choose Yes or No for every point." if missing.point else "This question needs an answer."


def not_saved(error: ReviewerError) -> str:
    return f"Not saved: {error.cause}. Your answers are still here. Tell the organiser, then submit again."


def read_answers(
    fields: FormData, criteria: Sequence[Criterion], base: Sheet
) -> tuple[Sheet, dict[str, str]]:
    """`base` with these criteria's answers and notes as they were sent, and what could not be understood."""
    names = {criterion.id for criterion in criteria}
    answers = {name: answer for name, answer in base.answers.items() if name not in names}
    notes = {name: note for name, note in base.notes.items() if name not in names}
    undecided, problems = {}, {}
    for criterion in criteria:
        name = criterion.id
        try:
            answer, points = _answer(fields, criterion)
        except ReviewerError as error:
            answer, points, problems[name] = None, [], f"{error.cause}. {error.cure}"
        if answer is not None:
            answers[name] = answer
        if points:
            undecided[name] = points
        if note := _text(fields.get(f"note:{name}", "")):
            notes[name] = note
    return base._replace(answers=answers, notes=notes, open_points=undecided), problems


def read_remarks(fields: FormData, item: Item, sheet: Sheet) -> Sheet:
    """The sheet with the flag, the time, the note on the whole item, and the tags and notes on lines."""
    flag: Flag = next((each for each in FLAGS if each == fields.get("flag", "")), "")
    notes = {name: note for name, note in {**sheet.notes, "": _text(fields.get("note", ""))}.items() if note}
    tags, line_notes = [], []
    for side in ("", "a", "b"):
        for name in filter(None, map(_tag_name, fields.getlist(f"tag:{side}"))):
            kept = [tag for tag in sheet.tags if (tag.name, tag.side, tag.section) == (name, side, "")]
            tags += kept or [Tag(name, side)]
    rows = list(zip(*map(fields.getlist, ("line-place", "line-note", "line-tag")), strict=False))
    if len(rows) > _MOST_LINE_NOTES:
        abort(413, f"An item can have at most {_MOST_LINE_NOTES} notes on lines.")
    for place, note, name in rows:
        lines, step = _lines_at(place, item, sheet)
        line_notes += [lines._replace(text=_text(note))] if note.strip() else []
        if name := _tag_name(name):
            kept = [tag for tag in sheet.tags if (tag.name, _place(tag)) == (name, _place(lines))]
            tags += kept or [Tag(name, lines.side, lines.section, lines.first, lines.last, lines.quote, step)]
    # In the order that they had, so that sending a form unchanged changes nothing.
    tags = [*(tag for tag in sheet.tags if tag in tags), *tags]
    seconds = min(max(as_number(fields.get("seconds", "")) or 0.0, 0.0), _MOST_SECONDS)
    return sheet._replace(
        notes=notes, line_notes=tuple(line_notes), tags=tuple(dict.fromkeys(tags)), flag=flag, seconds=seconds
    )


def line_remarks(sheet: Sheet) -> Iterator[LineRemark]:
    yield from (LineRemark(_place(note), note.quote, note=note.text) for note in sheet.line_notes)
    yield from (LineRemark(_place(tag), tag.quote, tag=tag.name) for tag in sheet.tags if tag.section)


def _answer(fields: FormData, criterion: Criterion) -> tuple[Answer | None, list[str]]:
    """The answer, and the points that are still undecided."""
    values = fields.getlist(f"answer:{criterion.id}")
    if criterion.type == "text":
        # In a ruling, the box for "unscorable" comes after the text.
        return _text("".join(values[-1:])) or None, []
    if UNSCORABLE in values:
        return criterion.parse(UNSCORABLE), []
    if criterion.options_from:
        said = {point: fields.get(f"point:{criterion.id};{point}") for point in criterion.by_id}
        ticks, undecided = [p for p in said if said[p] == "yes"], [p for p in said if not said[p]]
        return (ticks, undecided) if any(said.values()) else (None, [])
    if criterion.type == "checklist":
        # "None of these" has a blank value, which tells it from a question that was passed over.
        return criterion.parse(list(filter(None, values))) if values else None, []
    typed = "".join(values[:1]).strip()
    if criterion.type == "number":
        typed = _DECIMAL_COMMA.sub(".", typed)
    return (criterion.parse(typed) if typed else None), []


def _text(sent: str) -> str:
    return sent.replace("\r\n", "\n").strip()


def _tag_name(sent: str) -> str:
    return " ".join(sent.split())[:LONGEST_NAME]


def _place(lines: LineNote | Tag) -> str:
    return json.dumps([lines.section, lines.side, lines.first, lines.last])


def _lines_at(place: str, item: Item, sheet: Sheet) -> tuple[LineNote, int]:
    """A note without words, and the number of its step. The quotation is ours, never the browser's."""
    with suppress(ValueError, TypeError, RecursionError):
        title, side, first, last = json.loads(place)
        section = next((each for each in item.sections if (each.title, each.side) == (title, side)), None)
        step = _step_at(section, first - 1) if section else 0
        # An earlier one keeps its quotation, and may be on a section that this stage does not show.
        earlier: list[LineNote | Tag] = [*sheet.line_notes, *sheet.tags]
        for each in earlier:
            if (each.section, each.side, each.first, each.last) == (title, side, first, last):
                return LineNote(each.section, each.side, each.first, each.last, each.quote, ""), step
        lines = lines_of(section.text) if section else []
        if type(first) is type(last) is int and 1 <= first <= last <= len(lines):
            quoted = lines[first - 1 : min(last, first + _LONGEST_QUOTE)]
            return LineNote(title, side, first, last, "\n".join(quoted)[:_LONGEST_QUOTE], ""), step
    return abort(400, "A note points to lines that this item does not have. Remove it, and try again.")


def _step_at(section: Section, line: int) -> int:
    """The number in the heading of the step that holds this line, or 0."""
    headings = [mark.line for mark in section.landmarks if mark.line <= line and mark.kind != "result"]
    number = lines_of(section.text)[headings[-1]].partition(" ")[0] if headings else ""
    return int(number) if number.isdecimal() else 0
