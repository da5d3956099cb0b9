"""An adjudicator's form: why a question is here, what each reviewer said, and the options to rule on."""

from reviewer.model.rubric import UNSCORABLE, Answer, Criterion
from reviewer.reading.lines import Line, paragraph, shorten, width_of, with_style
from reviewer.review.adjudication import WHY_DISPUTED, Case, ReviewerAnswers
from reviewer.review.sheets import FLAGS
from reviewer.tui.widgets.rubric_form import INDENT, RubricForm, describe, question_lines
from reviewer.tui.widgets.score_form import describe_tag


class RulingForm(RubricForm):
    """The form's notes are the reasons for its rulings."""

    case: Case | None = None
    is_typing = False
    _is_cut = False

    def labels(self) -> tuple[Line, Line]:
        assert self.case
        split, more = self.case.questions[self.form.at].split, self._more() if self._is_cut else []
        if split is None:
            return [("Ruled", "strong good")], more
        return [
            ("! " * split.critical + WHY_DISPUTED[split.why], "strong bad" if split.critical else "strong")
        ], more

    def brief_answer(self, criterion: Criterion, answer: Answer) -> str:
        return describe_ruling(criterion, answer)

    def _more(self) -> Line:
        return [(f"{self.app.key_for('read_answers')} shows it all", "muted @screen.read_answers")]

    def question(self, width: int, rows: int) -> list[Line]:
        assert self.case
        form, voices = self.form, self.case.voices
        criterion, split, ruling, *_ = self.case.questions[form.at]
        remarks = [(_answer_line(voice, criterion), _remarks(voice, criterion.id, "")) for voice in voices]
        if ruling:
            words = f"{'Earlier ruling' if split else 'Ruled'}: {describe_ruling(criterion, ruling.answer)}."
            remarks.append(([], [(f"{words} “{ruling.reason}”", "accent")]))
        is_unscorable = form.answer == UNSCORABLE
        reason = "" if self.is_typing else form.sheet.notes.get(criterion.id, "")
        note = reason and f"Not ruled yet{' (unscorable)' * is_unscorable}: {reason}"
        on_points = {
            point.id: _on_point(voices, criterion, point.id) for point in form.points[form.point :][:1]
        }
        said: list[Line] = []
        if self.most_rows:
            said = [
                INDENT + first + [(f"{'  ' * bool(first)}{text[:width]}", style) for text, style in rest]
                for first, rest in remarks
            ]
            self._is_cut = any(width_of(line) > width for line in said)
            inside = [with_style(shorten(line, width), "@screen.read_answers") for line in said]
            return question_lines(form, width, rows, inside=inside, note=note, on_points=on_points)
        for first, rest in remarks:
            said.append(shorten(INDENT + first, width))
            said += [
                line
                for text, style in rest
                for line in paragraph(text, width, style, INDENT * (1 + bool(first)))
            ]
        room = max(rows - len(question_lines(form, width, rows // 2, note=note)) - 4, 1)
        self._is_cut, inside = len(said) > room, [[], *said[:room], [], [("  Your ruling", "strong")]]
        unscorable = [("✓ " if is_unscorable else "  ", "good"), (self.app.key_for("unscorable"), "key")]
        unscorable.append(("  Unscorable", "strong good" if is_unscorable else "muted"))
        under = [with_style(unscorable, "@screen.unscorable")]
        return question_lines(form, width, rows, inside=inside, under=under, note=note, on_points=on_points)


def describe_ruling(criterion: Criterion, answer: Answer | None) -> str:
    return "Unscorable" if answer is None or answer == UNSCORABLE else describe(criterion, answer)


def _answer_line(voice: ReviewerAnswers, criterion: Criterion) -> Line:
    said, answer = ("nothing", "muted"), voice.answers.get(criterion.id)
    if answer is not None:
        said = (
            describe(criterion, answer),
            "strong bad" if criterion.is_critical(answer) else "strong",
        )
    return [(voice.letter, "strong warning"), (" said ", "muted"), said]


def _on_point(voices: tuple[ReviewerAnswers, ...], criterion: Criterion, point: str) -> Line:
    line: Line = []
    for voice in voices:
        if isinstance(ticks := voice.answers.get(criterion.id), list):
            line += [(voice.letter, "strong warning"), (" yes  " if point in ticks else " no  ", "")]
    return line


def _remarks(voice: ReviewerAnswers, *notes: str) -> Line:
    """Their flag, their tags, and their notes on these criteria."""
    remarks = [(f"⚑ {FLAGS[voice.flag][0]}", "warning")] if voice.flag else []
    if voice.swapped and (voice.notes or voice.line_notes):
        # Ahead of the note, so that it is not the part cut off.
        remarks.append(("(their A is B here)", "muted"))
    remarks += [(" ".join(map(describe_tag, voice.tags)), "accent")] if voice.tags else []
    return remarks + [(f"“{voice.notes[name]}”", "note") for name in notes if voice.notes.get(name)]


def all_answers(case: Case, width: int) -> list[Line]:
    lines: list[Line] = []
    for voice in case.voices:
        lines.append([(f"Reviewer {voice.letter}", "strong warning")])
        for criterion in case.rubric.criteria_for(case.item.points):
            if (answer := voice.answers.get(criterion.id)) is not None:
                lines += paragraph(f"{criterion.question}  {describe(criterion, answer)}", width, lead=INDENT)
                for point in criterion.chosen(answer) if criterion.options_from else ():
                    lines += paragraph(point.label, width, "muted", [("    [✓] ", "good")])
            if note := voice.notes.get(criterion.id):
                lines += paragraph(f"“{note}”", width, "note", INDENT * 2)
        lines += [
            line for text, style in _remarks(voice, "") for line in paragraph(text, width, style, INDENT)
        ]
        quoted = [(note.section, note.quote, f"“{note.text}”") for note in voice.line_notes]
        quoted += [
            (t.section, t.quote, f"{describe_tag(t)} {t.note}") for t in voice.tags if t.quote or t.note
        ]
        for section, quote, text in quoted:
            lines.append(
                shorten([*INDENT, (section and f"{section}: ", "muted"), (quote[:width], "faint")], width)
            )
            lines += paragraph(text, width, "note", INDENT * 2)
        lines.append([])
    for criterion, _, ruling, *_ in case.questions:
        if ruling:
            lines += paragraph(f"Reason for the ruling on {criterion.id}: {ruling.reason}", width)
    return lines if lines[-1:] != [[]] else lines[:-1]
