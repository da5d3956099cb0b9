"""What help says: the keys, from the bindings, and the rubric in full."""

import re
from itertools import groupby

from reviewer.model.rubric import Rubric
from reviewer.tui.bindings import Keymap
from reviewer.tui.lines import Line, abreast, pad, paragraph
from reviewer.tui.parts.form import Form
from reviewer.tui.parts.questions import current_lines

_TWO_COLUMNS = 130
_MEASURE = 100


def key_lines(keymap: Keymap, width: int) -> list[Line]:
    column = width // 2 if width >= _TWO_COLUMNS else width
    groups = {}
    for group, bindings in groupby(keymap.bindings.values(), lambda binding: binding.group):
        lines = [[(group, "strong")]]
        for binding in bindings:
            lead = [*pad([("  " + " ".join(binding.keys), "key")], 17), (" ", "")]
            lines += paragraph(binding.help, column - 1, lead=lead)
        groups[group] = [*lines, []]
    longest = max(groups, key=lambda group: len(groups[group]))
    if column == width:
        return [line for lines in groups.values() for line in lines][:-1]
    others = [line for group, lines in groups.items() if group != longest for line in lines]
    return [pad(left, column) + right for left, right in abreast(others, groups[longest])][:-1]


def instruction_lines(rubric: Rubric, width: int) -> list[Line]:
    """They were written to the width of a file, so only paragraphs and lists keep their breaks."""
    text = re.sub(r"(?<=\S)\n(?![\s*•-]|\d+[.)] )", " ", rubric.instructions.strip())
    return paragraph(text, width) if text else []


def full_help(keymap: Keymap, rubric: Rubric, width: int) -> list[Line]:
    lines = instruction_lines(rubric, width)
    lines += [*([[]] if lines else []), *key_lines(keymap, width), [], [(f"Rubric: {rubric.name}", "strong")]]
    for criterion in rubric.criteria:
        lines += [[], *current_lines(Form([criterion], {}), min(width, _MEASURE))]
    # Nothing here answers to a click.
    return [[(text, ink.partition("@")[0]) for text, ink in line] for line in lines]
