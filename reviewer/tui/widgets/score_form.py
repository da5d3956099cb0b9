"""A reviewer's form: the questions, with notices above, notes and tags below, and practice feedback."""

from reviewer.model.record import CLOSING_FLAGS, Sheet, Tag
from reviewer.model.text import count
from reviewer.reading.lines import Line, paragraph, with_style
from reviewer.review.practice import Feedback
from reviewer.review.sheets import FLAGS
from reviewer.review.work import STAGE_NAMES, Work
from reviewer.tui.widgets.rubric_form import INDENT, RubricForm, describe, question_lines


class ScoreForm(RubricForm):
    work: Work | None = None
    feedback: Feedback | None = None
    is_saved = True

    def draw(self, width: int, height: int) -> list[Line]:
        if not self.feedback:
            return super().draw(width, height)
        lines = feedback_lines(self.feedback, width, spaced=not self.most_rows)
        rows = self.most_rows + 2 if self.most_rows else height
        more = [("help shows the rest", "muted @app.help")] if len(lines) > rows else []
        self.set_labels([("How you did", "strong")], more)
        return lines[:rows]

    def labels(self) -> tuple[Line, Line]:
        assert self.work
        work, sheet = self.work, self.form.sheet
        title = [
            (work.rubric.name, "strong"),
            (f" · {STAGE_NAMES[work.stage]}" * (work.stage != "product"), "accent"),
        ]
        if sheet == work.submitted:
            return title, [("to answer", "warning") if work.gaps(sheet) else ("submitted", "good")]
        if sheet == work.saved:
            return title, []
        ready = [] if work.gaps(sheet) else [("ready to submit", "good @screen.submit"), (" · ", "muted")]
        return title, [*ready, ("draft saved" if self.is_saved else "draft", "muted")]

    def question(self, width: int, rows: int) -> list[Line]:
        cant_tell = self.form.current.is_cant_tell(self.form.answer)
        under = [[("✓ ", "good"), (self.app.key_for("cant_tell"), "key"), ("  Can't tell", "strong good")]]
        return question_lines(self.form, width, rows, under=under if cant_tell else [])

    def above(self, width: int) -> list[Line]:
        assert self.work
        work, flag, notices = self.work, self.form.sheet.flag, []
        if flag:
            notices.append(
                f"⚑ {FLAGS[flag][0]}" + ": submitting closes it unanswered" * (flag in CLOSING_FLAGS)
            )
        notices += work.notices()
        if work.clashing:
            notices.append(f"One has {'; another has '.join(_in_brief(work, s) for s in work.clashing)}.")
        lines = [line for notice in notices for line in paragraph(notice, width, "warning")]
        earlier = [
            f"{criterion.id if self.most_rows else criterion.question} "
            f"{describe(criterion, answer)}{' (asked again)' * (not stands)}"
            for criterion, answer, stands in work.earlier
        ]
        said = " · ".join(earlier) if self.most_rows else "".join(f"\n{each}" for each in earlier)
        return lines + (paragraph(f"You said: {said}", width, "muted") if earlier else [])

    def below(self, width: int) -> list[Line]:
        sheet, lines = self.form.sheet, []
        marks = [
            *map(describe_tag, sheet.tags),
            *[count(len(sheet.line_notes), "line note")] * bool(sheet.line_notes),
        ]
        for text, action in (
            (("  " if self.most_rows else "\n").join(marks), "focused.annotation(1)"),
            (sheet.notes.get("", ""), "screen.note"),
        ):
            if text:
                rows = paragraph(text, width, "note", [("✎ ", "note")])[: 1 if self.most_rows else None]
                lines += [with_style(line, f"@{action}") for line in rows]
        return lines


def _in_brief(work: Work, sheet: Sheet) -> str:
    return (
        ", ".join(
            f"{c.id} {describe(c, sheet.answers[c.id])}" for c in work.criteria if c.id in sheet.answers
        )
        or "no answer"
    )


def describe_tag(tag: Tag) -> str:
    where = ", ".join(filter(None, [tag.side.upper(), f"step {tag.step}" if tag.step else tag.section]))
    return f"#{tag.name} ({where})" if where else f"#{tag.name}"


def feedback_lines(feedback: Feedback, width: int, spaced: bool = True) -> list[Line]:
    lines: list[Line] = []
    for criterion, given, expected, right in feedback.checks:
        said = f"You said {'nothing' if given is None else criterion.describe(given)}"
        verdict = (
            f"{said}: right." if given == expected else f"{said}; expected {criterion.describe(expected)}."
        )
        style = "good" if right else "bad"
        lines += paragraph(criterion.question, width, "strong", [("✓ " if right else "✗ ", style)])
        lines += paragraph(verdict, width, style, INDENT) + [[]] * spaced
    return lines + paragraph(feedback.explanation, width)
