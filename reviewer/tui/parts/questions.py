"""A form drawn: the current question with its options, and the others with their answers."""

from collections.abc import Collection, Sequence

from reviewer.tui.lines import Line, cells, harmless, pad, paragraph, shorten, spread, tinted, width_of, wrap
from reviewer.tui.parts.form import Form, is_typed, option_keys

_SHORT_LABEL, _SHORT_PANEL, _FEW_OPTIONS = 18, 20, 4
_ROOM_BESIDE = 64


def question_lines(form: Form, index: int, width: int, note: str = "") -> list[Line]:
    """One question that is not the current one."""
    criterion = form.criteria[index]
    answer = form.answers.get(criterion.id)
    if answer is None:
        lines = paragraph(
            criterion.question + " (optional)" * criterion.optional, width, "muted", [("  ", "")]
        )
    else:
        given = [(criterion.describe(answer), "bad" if criterion.is_critical(answer) else "good")]
        lines = paragraph(criterion.question, width, "muted", [("✓ ", "good")])
        if width_of(lines[-1]) + width_of(given) + 2 > width:
            lines.append([("  ", "")])
        lines[-1] = spread(lines[-1], shorten(given, width - 3), width)
    return [tinted(line, f"@question:{index}") for line in lines + _note(note, width)[:2]]


def current_lines(
    form: Form,
    width: int,
    note: str = "",
    most: int = 1000,
    inside: Sequence[Line] = (),
    under: Sequence[Line] = (),
) -> list[Line]:
    """The current question in at most `most` lines if it can be: descriptions give way first.

    `inside` goes between the question and its options, and `under` between those and the note.
    """
    criterion = form.current
    heading = paragraph(criterion.question, width, "strong", [("▸ ", "key")])
    about = paragraph(criterion.help, width, "muted", [("  ", "")]) if criterion.help else []
    foot = [*_entry(form, width), *under, *_note(note, width)[: 1 if most < _SHORT_PANEL else 6]]
    options = [_option(form, index, width) for index in range(len(criterion.options))]
    full = [line for lines in options for line in lines]
    terse = [_option(form, index, width, terse=True)[0] for index in range(len(options))]
    if (
        most < _SHORT_PANEL
        and len(options) > _FEW_OPTIONS
        and not any(each.help for each in criterion.options)
    ):
        full = terse = _run_on(form, width)
    for before, after in ((about, full), ([], full), (about, terse), ([], terse), ([], _run_on(form, width))):
        lines = [*heading, *before, *inside, *after, *foot]
        if len(lines) <= most:
            break
    return lines


def _note(note: str, width: int) -> list[Line]:
    return paragraph(note, width, "note", [("  ✎ ", "note")]) if note else []


def _label(form: Form, index: int, label_width: int = 0) -> Line:
    criterion, keys = form.current, option_keys(form.current)
    option = criterion.options[index]
    chosen = criterion.id in form.answers and option in criterion.chosen(form.answers[criterion.id])
    mark = ("[x] " if chosen else "[ ] ") if criterion.type == "checklist" else ""
    label = [
        (harmless(mark + option.label), "strong good" if chosen else ""),
        (" !" * option.critical, "bad"),
    ]
    tick = ("✓ " if chosen and not mark else "  ", "good")
    return [tick, (keys[index].rjust(max(map(len, keys))), "key"), ("  ", ""), *pad(label, label_width)]


def _option(form: Form, index: int, width: int, terse: bool = False) -> list[Line]:
    options = form.current.options
    about = options[index].help
    widest = max(cells(each.label) + 2 * each.critical for each in options) + 4 * (
        form.current.type == "checklist"
    )
    label = _label(form, index, min(widest, _SHORT_LABEL))
    if terse:
        lines = [shorten([*label, ("  " + about, "muted")] if about else label, width)]
    elif about and widest <= _SHORT_LABEL and (width >= _ROOM_BESIDE or widest <= 4):
        lines = paragraph(about, width, "muted", [*label, ("  ", "")])
    else:
        margin = [(" " * width_of(label[:3]), "")]
        first, *rest = wrap(_label(form, index)[3:], width - width_of(margin))
        lines = [
            label[:3] + first,
            *(margin + row for row in rest),
            *(paragraph(about, width, "muted", margin) if about else []),
        ]
    return [tinted(pad(line, width), f"@option:{index}") for line in lines]


def _run_on(form: Form, width: int) -> list[Line]:
    lines: list[Line] = [[]]
    for index in range(len(form.current.options)):
        label = tinted([*_label(form, index), ("  ", "")], f"@option:{index}")
        if lines[-1] and width_of(lines[-1] + label) > width + 2:
            lines.append([])
        lines[-1] += label
    return lines if lines[0] else []


def _entry(form: Form, width: int) -> list[Line]:
    criterion = form.current
    answer = form.answers.get(criterion.id)
    if criterion.type == "text":
        written = paragraph(str(answer), width, "good", [("  ", "")])[:3] if answer else []
        return [tinted(line, "@write") for line in written or [[("  In your own words", "muted")]]]
    if not is_typed(criterion):
        return []
    asked = f"{criterion.min:g} to {criterion.max:g}" if criterion.type == "number" else "Number"
    standing = (
        [("  ✓ " + criterion.describe(answer), "good")] if answer is not None and not form.typed else []
    )
    return [[(f"  {asked}: ", "muted"), (form.typed, "strong"), (" ", "caret"), *standing]]


def progress_marks(form: Form, unscorable: Collection[str] = ()) -> Line:
    """Every question at a glance, where only the current one has room."""
    line: Line = []
    for index, criterion in enumerate(form.criteria):
        answer = form.answers.get(criterion.id)
        text = "○" if answer is None else "✓ " + criterion.describe(answer)
        text = "✓ Unscorable" if criterion.id in unscorable else text
        mark = shorten([(text, "muted" if text == "○" else "good")], 12)
        line += tinted([("▸" if index == form.at else " ", "key"), *mark, (" ", "")], f"@question:{index}")
    return line[:-1] if len(form.criteria) > 1 else []
