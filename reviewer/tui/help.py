"""The text behind `?`: the keys that work on this screen, the instructions, and the whole rubric."""

import re
from itertools import zip_longest

from reviewer.model.rubric import Rubric
from reviewer.reading.lines import Line, pad, paragraph
from reviewer.tui import keys
from reviewer.tui.app import ReviewApp
from reviewer.tui.widgets.rubric_form import INDENT, blank_form, question_lines

_TWO_COLUMNS, _WIDEST_QUESTION = 130, 100
_ANY_HEIGHT = 1_000


def key_help(app: ReviewApp, width: int) -> list[Line]:
    live = {binding.id for binding, _ in app.commands()}
    column = width // 2 if width >= _TWO_COLUMNS else width

    def entry(pressed: str, does: str) -> list[Line]:
        return paragraph(does, column - 1, lead=[*pad([(f"  {pressed}", "key")], 17), (" ", "")])

    groups: list[list[Line]] = []
    for heading, bindings in keys.GROUPS.items():
        rows = {name: " ".join(app.settings.keys[name]) for name in keys.names(bindings) if name in live}
        lines = [line for name, own in rows.items() for line in entry(own, keys.BY_ACTION[name].tooltip)]
        if "submit" in rows:
            lines = entry("0-9", "Answer the current question") + lines
        groups += [[[(heading, "strong")], *lines, []]] if lines else []
    right = max(groups, key=len) if column < width else []
    left = [line for group in groups if group is not right for line in group]
    both = zip_longest(left, right, fillvalue=Line())
    return [pad(one, column * bool(other)) + other for one, other in both][:-1]


def instruction_lines(rubric: Rubric, width: int) -> list[Line]:
    """They were written to the width of a file, so only paragraphs and lists keep their breaks."""
    text = re.sub(r"(?<=\S)\n(?![\s*•-]|\d+[.)] )", " ", rubric.instructions.strip())
    return paragraph(text, width) if text else []


def rubric_help(rubric: Rubric, points: str, width: int) -> list[Line]:
    """`points` is `Item.points`."""
    lines, width = [[(f"Rubric: {rubric.name}", "strong")]], min(width, _WIDEST_QUESTION)
    for criterion in rubric.criteria_for(points):
        if criterion.options_from:
            lines += [[], *paragraph(criterion.question, width, "strong", [("▸ ", "key")])]
            lines += paragraph(criterion.help, width, "muted", INDENT) if criterion.help else []
            for number, point in enumerate(criterion.options, 1):
                lines += paragraph(point.label, width, lead=[(f"{number:>5}  ", "muted")])
        else:
            lines += [[], *question_lines(blank_form(criterion), width, _ANY_HEIGHT)]
    # A style's "@action" makes it clickable, and nothing here should answer a question.
    return [[(text, style.partition("@")[0]) for text, style in line] for line in lines]
