"""What a sheet must hold before it is submitted, what others may see of it, and swapping a pair's sides."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from reviewer.model.item import Item, Section, Side
from reviewer.model.record import CLOSING_FLAGS, Flag, Judgment, Sheet
from reviewer.model.revisions import Revisions
from reviewer.model.rubric import Answer, Criterion, Option, Rubric
from reviewer.store.study import Study

DONT_KNOW = "?"
WITHHELD = "(withheld until unblinding)"
# Each flag's name, and what it does to the item.
FLAGS: dict[Flag, tuple[str, str]] = {
    "broken": ("Broken item", "closes it without answers"),
    "recognised": ("Recognised the system", "still needs your answers"),
    "conflict": ("Conflict of interest", "closes it without answers"),
    "": ("No flag", "takes the flag away"),
}
_OTHER_SIDE: dict[str, Side] = {"a": "b", "b": "a", "": ""}
_GUESS_FOR_OTHER_SIDE = {"system_a": "system_b", "system_b": "system_a"}


class Missing(NamedTuple):
    criterion: str
    needs: Literal["answer", "note"]
    point: str = ""  # the first of a task's own points that is neither ticked nor turned down


def gaps(criteria: Sequence[Criterion], sheet: Sheet) -> list[Missing]:
    if sheet.flag in CLOSING_FLAGS:
        return []
    found = []
    for criterion in criteria:
        answer, undecided = sheet.answers.get(criterion.id), open_points(criterion, sheet)
        if answer is None or answer == "":
            found += [] if criterion.optional else [Missing(criterion.id, "answer", *undecided[:1])]
        elif undecided:
            found.append(Missing(criterion.id, "answer", undecided[0]))
        elif criterion.needs_note(answer) and not sheet.notes.get(criterion.id, "").strip():
            found.append(Missing(criterion.id, "note"))
    return found


def open_points(criterion: Criterion, sheet: Sheet) -> list[str]:
    """A task's own points that are still undecided. Leaving one unticked has to be a deliberate act."""
    if not criterion.options_from or criterion.is_cant_tell(answer := sheet.answers.get(criterion.id)):
        return []
    return list(criterion.by_id if answer is None else sheet.open_points.get(criterion.id, ()))


def with_point(sheet: Sheet, criterion: Criterion, point: str, ticked: bool) -> Sheet:
    """The sheet with one of a task's own points decided."""
    name, answer = criterion.id, sheet.answers.get(criterion.id)
    ticks, undecided = (
        (answer, open_points(criterion, sheet)) if isinstance(answer, list) else ([], [*criterion.by_id])
    )
    ticks = [each for each in criterion.by_id if (ticked if each == point else each in ticks)]
    left = {**sheet.open_points, name: [each for each in undecided if each != point]}
    return sheet._replace(
        answers={**sheet.answers, name: ticks}, open_points={key: ids for key, ids in left.items() if ids}
    )


def option_keys(criterion: Criterion) -> list[str]:
    """What to type for each option: its id where all ids are digits, else its position."""
    ids = [] if criterion.options_from else list(criterion.by_id)
    return ids if all(id.isascii() and id.isdigit() for id in ids) else [str(n + 1) for n in range(len(ids))]


def has_recognised(author: str, judgments: Iterable[Judgment]) -> bool:
    """Among an item's judgments. Whoever recognised its system may have named it, at any stage."""
    return any(each.author == author and each.sheet.flag == "recognised" for each in judgments)


def sheet_for_others(judgment: Judgment, judgments: Iterable[Judgment], revisions: Revisions) -> Sheet:
    """What an adjudicator may read of it, given all the item's judgments."""
    sheet = judgment.sheet
    if not has_recognised(judgment.author, judgments):
        return sheet
    free_text = {each.id for each in revisions.at(judgment.revision).criteria if each.type == "text"}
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


def without_stale_quotes(sheet: Sheet, sections: Iterable[Section]) -> Sheet:
    """For an item that was blinded again: a note quotes its lines as they were, with what is now masked."""
    text = "\n".join(section.text for section in sections)
    notes = tuple(each if each.quote in text else each._replace(quote="") for each in sheet.line_notes)
    tags = tuple(each if each.quote in text else each._replace(quote="") for each in sheet.tags)
    return sheet._replace(line_notes=notes, tags=tags)


def item_with_sides_swapped(item: Item) -> Item:
    """A pair with its runs the other way round."""
    sections = [replace(section, side=_OTHER_SIDE[section.side]) for section in item.sections]
    sections.sort(key=lambda s: (s.stage != "product", s.kind != "task", s.is_field, s.side))
    return replace(item, sections=tuple(sections))


def answer_with_sides_swapped(criterion: Criterion, answer: Answer) -> Answer:
    return _OTHER_SIDE[str(answer)] if criterion.is_preference and answer in ("a", "b") else answer


def sheet_with_sides_swapped(sheet: Sheet, rubric: Rubric) -> Sheet:
    """The same answers, said of the pair the other way round."""
    answers = {}
    for name, answer in sheet.answers.items():
        if name in rubric.by_id:
            answers[name] = answer_with_sides_swapped(rubric.by_id[name], answer)
        else:
            answers[_GUESS_FOR_OTHER_SIDE.get(name, name)] = answer
    return sheet._replace(
        answers=answers,
        line_notes=tuple(note._replace(side=_OTHER_SIDE[note.side]) for note in sheet.line_notes),
        tags=tuple(tag._replace(side=_OTHER_SIDE[tag.side]) for tag in sheet.tags),
    )
