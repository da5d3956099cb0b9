"""A form on screen: the current question with its options, and the others with their answers."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from rich.cells import cell_len
from textual.geometry import Size

from reviewer.model.record import Sheet
from reviewer.model.rubric import Answer, Criterion
from reviewer.model.text import count, one_line
from reviewer.reading.lines import Line, pad, paragraph, shorten, spread, width_of, with_style, wrap
from reviewer.review.sheets import open_points, option_keys
from reviewer.tui.form import Form, is_typed
from reviewer.tui.widgets.lines_view import LinesView, window

_Describe = Callable[[Criterion, Answer], str]
INDENT: Line = [("  ", "")]
SHORT_PANEL = 20  # rows
_SHORT_LABEL, _FEW_OPTIONS, _ROOM_FOR_DESCRIPTIONS = 18, 4, 64


class RubricForm(LinesView):
    """Beside the item it lists every question. Under it, it shows only the current one, in `most_rows`."""

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.form = Form(lambda _: (), Sheet())
        self.most_rows: int | None = None  # None: it stands beside the item

    # What scoring and adjudicating add

    def labels(self) -> tuple[Line, Line]:
        """Its title, and its status."""
        raise NotImplementedError

    def question(self, width: int, rows: int) -> list[Line]:
        return question_lines(self.form, width, rows)

    def brief_answer(self, criterion: Criterion, answer: Answer) -> str:
        return describe(criterion, answer)

    def above(self, width: int) -> list[Line]:
        return []

    def below(self, width: int) -> list[Line]:
        return []

    # Layout

    def draw(self, width: int, height: int) -> list[Line]:
        if not self.form.criteria:
            return []
        title, subtitle = self.labels()
        if self.most_rows is None:
            # The status is a line of its own, since a change to the border repaints the whole form.
            self.set_labels(title, [])
            lines = self._every_question(width, height - 1)[: height - 1]
            return [*lines, *[[]] * (height - 1 - len(lines)), spread([], subtitle, width)]
        self.set_labels(title + _progress_marks(self.form, self.brief_answer), subtitle)
        return self._current_question(width, self.most_rows)

    def _every_question(self, width: int, height: int) -> list[Line]:
        form, lines = self.form, self.above(width)
        lines += [[]] * bool(lines)
        first = last = 0
        for index in range(len(form.criteria)):
            if index == form.at:
                first = len(lines)
                lines += self.question(width, height - 2 * bool(form.points))
                last = len(lines) - 1
            else:
                lines += _summary(form, index, width, self.brief_answer)
            lines.append([])
        lines += self.below(width)
        return lines[window(len(lines), height, first, last) :]

    def _current_question(self, width: int, rows: int) -> list[Line]:
        """As tall as the tallest question, so that the item above does not jump from one to the next."""
        above, below = self.above(width), self.below(width)[:2]
        rows = max(rows - len(above + below), 2)
        lines = self.question(width, rows)
        tallest = max(_blank_height(each, width, rows) for each in self.form.criteria)
        return above + lines + [[]] * (tallest - len(lines)) + below

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.draw(width, container.height))

    def redraw(self) -> None:
        super().redraw()
        if self.most_rows and self.size and self.lines_wanted != self.size.height:
            self.refresh(layout=True)


def blank_form(criterion: Criterion) -> Form:
    return Form(lambda _: [criterion], Sheet())


@lru_cache(maxsize=256)
def _blank_height(criterion: Criterion, width: int, rows: int) -> int:
    return len(question_lines(blank_form(criterion), width, rows))


def describe(criterion: Criterion, answer: Answer) -> str:
    """In a few words, which the labels of a task's own points are not."""
    if not (criterion.options_from and isinstance(answer, list)):
        return criterion.describe(answer)
    return f"{len(answer)} of {len(criterion.options)} ticked"


def _summary(form: Form, index: int, width: int, in_brief: _Describe) -> list[Line]:
    criterion = form.criteria[index]
    answer = form.sheet.answers.get(criterion.id)
    if answer is None:
        lines = paragraph(criterion.question + " (optional)" * criterion.optional, width, "muted", INDENT)
    else:
        unfinished = open_points(criterion, form.sheet)
        style = "warning" if unfinished else "bad" if criterion.is_critical(answer) else "good"
        words = f"{count(len(unfinished), 'point')} to go" if unfinished else in_brief(criterion, answer)
        given = [(words, style)]
        lines = paragraph(criterion.question, width, "muted", INDENT if unfinished else [("✓ ", "good")])
        if width_of(lines[-1]) + width_of(given) + 2 > width:
            lines.append(INDENT)
        lines[-1] = spread(lines[-1], shorten(given, width - 3), width)
    lines += _note(form.sheet.notes.get(criterion.id, ""), width)[:2]
    return [with_style(line, f"@screen.question({index})") for line in lines]


def _progress_marks(form: Form, in_brief: _Describe) -> Line:
    """Every question at a glance, where only the current one has room."""
    line: Line = [("  ", "")]
    for index, criterion in enumerate(form.criteria):
        is_answered = criterion.id in form.sheet.answers and not open_points(criterion, form.sheet)
        mark = [
            ("✓ " + in_brief(criterion, form.sheet.answers[criterion.id]), "good")
            if is_answered
            else ("○", "muted")
        ]
        mark = [
            (" ▸" if index == form.at else "  ", "key"),
            *shorten(mark, 12 if len(form.criteria) < 6 else 2),
        ]
        line += with_style(mark, f"@screen.question({index})")
    return line if len(form.criteria) > 1 else []


def question_lines(
    form: Form,
    width: int,
    rows: int,
    *,
    inside: Sequence[Line] = (),
    under: Sequence[Line] = (),
    note: str | None = None,
    on_points: dict[str, Line] | None = None,
) -> list[Line]:
    """The current question, in `rows` if it can be: descriptions give way first.

    `inside` goes between the question and its options, and `under` between those and the note.
    """
    criterion = form.current
    heading = paragraph(criterion.question, width, "strong", [("▸ ", "key")])
    about = paragraph(criterion.help, width, "muted", INDENT) if criterion.help else []
    noted = _note(form.sheet.notes.get(criterion.id, "") if note is None else note, width)
    foot = [*_entry(form, width), *under, *noted[: 1 if rows < SHORT_PANEL else 6]]
    if form.points:
        head = [*heading, *(about if rows >= SHORT_PANEL else []), *inside]
        return [*head, *_points(form, width, max(rows - len(head + foot), 2), on_points or {}), *foot]
    options = range(len(criterion.options))
    full = [line for index in options for line in _option(form, index, width)]
    terse = [_option(form, index, width, terse=True)[0] for index in options]
    if rows < SHORT_PANEL and len(options) > _FEW_OPTIONS and not any(o.help for o in criterion.options):
        full = terse = _options_inline(form, width)
    for before, after in ((about, full), ([], full), (about, terse), ([], terse)):
        if len(lines := [*heading, *before, *inside, *after, *foot]) <= rows:
            return lines
    return [*heading, *inside, *_options_inline(form, width), *foot]


def _note(note: str, width: int) -> list[Line]:
    return paragraph(note, width, "note", [("  ✎ ", "note")]) if note else []


def _label(form: Form, index: int, label_width: int = 0) -> Line:
    criterion, keys, answer = form.current, option_keys(form.current), form.answer
    option = criterion.options[index]
    chosen = answer is not None and option in criterion.chosen(answer)
    box = ("[x] " if chosen else "[ ] ") if criterion.type == "checklist" else ""
    # On a scale of bare numbers, the key is the label.
    words = "" if option.label == keys[index] else option.label
    label = [(one_line(box + words), "strong good" if chosen else ""), (" !" * option.critical, "bad")]
    key = (keys[index].rjust(max(map(len, keys))), "key")
    return [("✓ " if chosen and not box else "  ", "good"), key, ("  ", ""), *pad(label, label_width)]


def _option(form: Form, index: int, width: int, terse: bool = False) -> list[Line]:
    options, keys = form.current.options, option_keys(form.current)
    about = options[index].help
    sizes = (
        cell_len(o.label) * (o.label != key) + 2 * o.critical for o, key in zip(options, keys, strict=True)
    )
    widest = max(sizes) + 4 * (form.current.type == "checklist")
    label = [*_label(form, index, min(widest, _SHORT_LABEL)), ("  " * bool(widest and about), "")]
    if terse:
        lines = [shorten([*label, (about, "muted")], width)]
    elif about and widest <= _SHORT_LABEL and (width >= _ROOM_FOR_DESCRIPTIONS or widest <= 4):
        lines = paragraph(about, width, "muted", label)
    else:
        margin = [(" " * width_of(label[:3]), "")]
        first, *rest = wrap(_label(form, index)[3:], width - width_of(margin))
        lines = [label[:3] + first, *(margin + row for row in rest)]
        lines += paragraph(about, width, "muted", margin) if about else []
    return [with_style(pad(line, width), f"@screen.option({index})") for line in lines]


def _options_inline(form: Form, width: int) -> list[Line]:
    lines: list[Line] = [[]]
    for index in range(len(form.current.options)):
        label = with_style([*_label(form, index), ("  ", "")], f"@screen.option({index})")
        if lines[-1] and width_of(lines[-1] + label) > width + 2:
            lines.append([])
        lines[-1] += label
    return lines if lines[0] else []


def _points(form: Form, width: int, rows: int, remarks: dict[str, Line]) -> list[Line]:
    """The current point among as many of its neighbours as fit. In a short panel they get one line each."""
    criterion, points, answer = form.current, form.points, form.answer
    ticked = answer if isinstance(answer, list) else []
    undecided = open_points(criterion, form.sheet) if isinstance(answer, list) else criterion.by_id

    def lines_of(index: int) -> list[Line]:
        point, is_current = points[index], index == form.point
        box = ("[✓]", "good") if point.id in ticked else ("[ ]", "muted")
        lead = [("› " if is_current else "  ", "key"), ("[?]", "warning") if point.id in undecided else box]
        text = "Fault: " * ((point.value or 0) < 0) + point.label + " (critical)" * point.critical
        remark = [[(" " * 6, ""), *remarks[point.id]]] if is_current and point.id in remarks else []
        lines = paragraph(text, width, "strong" if is_current else "muted", [*lead, (" ", "")])
        room = max(rows - 1 - len(remark), 1) if is_current or is_tall else 1
        if len(lines) > room:
            lines[room - 1 :] = [
                spread(lines[room - 1], [("… more in help" if is_current else "…", "muted")], width)
            ]
        return [with_style(line, f"@screen.point({index})") for line in lines] + remark

    is_tall, room = rows >= SHORT_PANEL // 2, rows - 1
    before, current, after = list[Line](), lines_of(form.point), list[Line]()
    for index in range(form.point - 1, max(form.point - room, -1), -1):
        before = before if len(before) >= room else lines_of(index) + before
    for index in range(form.point + 1, min(form.point + room, len(points))):
        after += [] if len(after) >= room else lines_of(index)
    lines = before + current + after
    start = window(len(lines), room, len(before), len(before + current) - 1)
    keys = [
        *with_style([("  1", "key"), (" no ", "")], "@screen.answer('1')"),
        *with_style([("  2", "key"), (" yes ", "")], "@screen.answer('2')"),
    ]
    place = [(f"point {form.point + 1} of {len(points)}", "muted")]
    return [*lines[start : start + max(room, len(current))], spread(keys, place, width)]


def _entry(form: Form, width: int) -> list[Line]:
    criterion, answer = form.current, form.answer
    if criterion.type == "text":
        written = paragraph(str(answer), width, "good", INDENT)[:3] if answer else []
        return [with_style(line, "@screen.write") for line in written or [[("  In your own words", "muted")]]]
    if not is_typed(criterion):
        return []
    asked = f"{criterion.min:g} to {criterion.max:g}" if criterion.type == "number" else "Number"
    given = (
        "" if answer is None or form.typed or criterion.is_cant_tell(answer) else criterion.describe(answer)
    )
    return [
        [
            (f"  {asked}: ", "muted"),
            (form.typed, "strong"),
            (" ", "caret"),
            (given and f"  ✓ {given}", "good"),
        ]
    ]
