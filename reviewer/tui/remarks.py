"""Asking a reviewer for what goes on a sheet beside its answers: notes, tags and a flag."""

from collections.abc import Callable
from functools import partial

from reviewer.model.record import CLOSING_FLAGS, Flag, LineNote, Tag
from reviewer.reading.lines import Line
from reviewer.review.sheets import FLAGS
from reviewer.review.tags import LONGEST_NAME, tag_name
from reviewer.tui.form import Form
from reviewer.tui.screens.dialogs import Menu, Picker
from reviewer.tui.widgets.inputs import Prompt


def note_prompt(form: Form, title: str, criterion: str = "") -> Prompt:
    """Without `criterion`, for the note on the whole item."""
    return Prompt(title, form.sheet.notes.get(criterion, ""), partial(form.set_note, criterion))


def line_note_prompt(form: Form, lines: LineNote, is_selection: bool) -> Prompt:
    """It edits the note that is on just these lines or, without a selection, any that covers the cursor."""

    def is_there(note: LineNote) -> bool:
        if (note.section, note.side) != (lines.section, lines.side):
            return False
        if is_selection:
            return (note.first, note.last) == (lines.first, lines.last)
        return note.first <= lines.first <= note.last

    note = next(filter(is_there, form.sheet.line_notes), lines)
    others = tuple(each for each in form.sheet.line_notes if each != note)

    def on_change(text: str) -> None:
        own = (note._replace(text=text.strip()),) if text.strip() else ()
        form.sheet = form.sheet._replace(line_notes=others + own)

    return Prompt(f"Note on {_these_lines(note)}", note.text, on_change)


async def pick_tag(form: Form, place: Tag, names: list[str]) -> None:
    """`place` is a tag without a name. Picking one that is there takes it away. A new one joins `names`."""

    def line(name: str) -> Line:
        is_there = place._replace(name=name) in form.sheet.tags
        return [(name, ""), ("  ✓ pick again to remove" * is_there, "good")]

    def toggle(name: str) -> None:
        tag, tags = place._replace(name=tag_name(name)), form.sheet.tags
        others = tuple(each for each in tags if each != tag)
        form.sheet = form.sheet._replace(tags=others if tag in tags else (*tags, tag))
        if tag.name not in names:
            names.append(tag.name)

    if place.first:
        what = f"step {place.step}" if place.step else _these_lines(place)
    else:
        what = f"run {place.side.upper()}" if place.side else "this item"
    offered = list(dict.fromkeys([*names, *(tag.name for tag in form.sheet.tags)]))
    await Picker(f"Tag {what}", offered, line, digits=True, new=lambda typed: typed[:LONGEST_NAME]).open(
        toggle
    )


async def pick_flag(form: Form, on_closing: Callable[[], None]) -> None:
    """`on_closing` follows a flag that closes the item without answers."""

    def line(flag: Flag) -> Line:
        name, effect = FLAGS[flag]
        return [(f"{name:<24}", ""), (effect, "muted")]

    def set_flag(flag: Flag) -> None:
        form.sheet = form.sheet._replace(flag=flag)
        if flag in CLOSING_FLAGS:
            on_closing()

    await Menu("Flag this item", [flag for flag in FLAGS if flag or form.sheet.flag], line).open(set_flag)


def _these_lines(place: LineNote | Tag) -> str:
    return "this line" if place.first == place.last else f"these {place.last - place.first + 1:,} lines"
