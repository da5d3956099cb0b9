"""What a sheet must hold before it is submitted, and turning a pair round."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reviewer.model.item import Item, Side
from reviewer.model.record import CLOSING_FLAGS, Sheet
from reviewer.model.rubric import Criterion, Option, Rubric
from reviewer.store.study import Study

DONT_KNOW = "?"
WITHHELD = "(withheld until unblinding)"
_OTHER_SIDE: dict[str, Side] = {"a": "b", "b": "a", "": ""}
_GUESS_FOR_OTHER_SIDE = {"system_a": "system_b", "system_b": "system_a"}


class Gap(NamedTuple):
    criterion: str
    needs: str  # "answer" or "note"


def gaps(criteria: Sequence[Criterion], sheet: Sheet) -> list[Gap]:
    if sheet.flag in CLOSING_FLAGS:
        return []
    found = []
    for criterion in criteria:
        answer = sheet.answers.get(criterion.id)
        if answer is None or answer == "":
            found += [] if criterion.optional else [Gap(criterion.id, "answer")]
        elif criterion.needs_note(answer) and not sheet.notes.get(criterion.id, "").strip():
            found.append(Gap(criterion.id, "note"))
    return found


def without_hunches(sheet: Sheet, rubric: Rubric) -> Sheet:
    """For others' eyes while the study is blind. Whoever recognised the system has probably named it."""
    if sheet.flag != "recognised":
        return sheet
    free_text = {criterion.id for criterion in rubric.criteria if criterion.type == "text"}
    answers = {name: WITHHELD if name in free_text else answer for name, answer in sheet.answers.items()}
    return sheet._replace(answers=answers, notes={}, line_notes=())


def guess_criteria(study: Study) -> tuple[Criterion, ...]:
    """Guesses are stored under `system`, or for a pair under `system_a` and `system_b`."""
    options = (*(Option(name, name) for name in study.census.system_names), Option(DONT_KNOW, "Don't know"))
    asked = {"system_a": "A", "system_b": "B"} if study.design.pairs else {"system": "this"}
    return tuple(
        Criterion(name, f"Which system made {run}?", "choice", options, stage="guess")
        for name, run in asked.items()
    )


def turned_item(item: Item) -> Item:
    """A pair with its runs the other way round."""
    sections = [replace(section, side=_OTHER_SIDE[section.side]) for section in item.sections]
    return replace(item, sections=tuple(sorted(sections, key=lambda section: (section.stage, section.side))))


def turned_sheet(sheet: Sheet, rubric: Rubric) -> Sheet:
    """The same answers, said of the pair the other way round."""
    answers = {}
    for name, answer in sheet.answers.items():
        if name not in rubric.by_id:
            answers[_GUESS_FOR_OTHER_SIDE.get(name, name)] = answer
        else:
            turns = rubric.by_id[name].is_preference and answer != "tie"
            answers[name] = _OTHER_SIDE[str(answer)] if turns else answer
    line_notes = tuple(note._replace(side=_OTHER_SIDE[note.side]) for note in sheet.line_notes)
    return sheet._replace(answers=answers, line_notes=line_notes)
