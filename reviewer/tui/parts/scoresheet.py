"""What the scoring screen draws around the item: its header, the sheet, and practice feedback."""

from dataclasses import dataclass

from reviewer.model.record import CLOSING_FLAGS, Flag, Sheet
from reviewer.model.rubric import Rubric
from reviewer.model.text import count
from reviewer.review.practice import Feedback
from reviewer.review.scoring import OwnItem, Progress, ScoringSession
from reviewer.review.sheets import gaps
from reviewer.review.work import Work
from reviewer.tui.bindings import Keymap
from reviewer.tui.lines import Line, paragraph, shorten, spread, tinted
from reviewer.tui.parts.form import Form
from reviewer.tui.parts.frame import extent_of, frame, inset, window
from reviewer.tui.parts.help import instruction_lines
from reviewer.tui.parts.meter import meter, time_left
from reviewer.tui.parts.questions import current_lines, progress_marks, question_lines

FLAGS: dict[Flag, tuple[str, str]] = {
    "broken": ("Broken item", "closes it without answers"),
    "recognised": ("Recognised the system", "still needs your answers"),
    "conflict": ("Conflict of interest", "closes it without answers"),
    "": ("No flag", "takes the flag away"),
}
_STAGES = {"product": "the work", "process": "the steps", "guess": "your guess"}
_STATES = {
    "done": ("✓", "good"),
    "flagged": ("⚑", "warning"),
    "skipped": ("»", "warning"),
    "started": ("◐", "accent"),
    "to do": ("○", "muted"),
}


def header(
    study: str, reviewer: str, work: Work | None, progress: Progress, width: int, staged: bool
) -> Line:
    place = f"{work.position} of {work.total}" if work else f"{progress.done} of {progress.total} done"
    right = [("Practice " if work and work.practice else "", "strong warning"), (place, "strong"), ("  ", "")]
    if work and staged and not work.practice:
        right.insert(0, (f"{_STAGES[work.stage].capitalize()} · ", "accent"))
    right += meter(progress.share, 1, min(width // 7, 24))
    if work and progress.seconds_left and width >= 70:
        right.append(("  " + time_left(progress.seconds_left), "muted"))
    return spread([(f" {study}", "strong"), (f" · {reviewer}", "muted")], [*right, (" ", "")], width)


def banner(rubric: Rubric, keymap: Keymap, width: int, most: int) -> list[Line]:
    """The rubric's instructions, above the first item and out of the way of its keys."""
    lines = instruction_lines(rubric, width - 4)
    if not lines or most < 3:
        return []
    more = f"{keymap.key('help')} shows the rest · " if len(lines) > most - 2 else ""
    status = [(f"{more}{keymap.key('cancel')} hides this", "muted")]
    title = [("Before you start", "strong")]
    return frame(inset(lines), width, min(len(lines) + 2, most), title, status=status, ink="accent")


def farewell(session: ScoringSession, progress: Progress, keymap: Keymap) -> tuple[str, list[str]]:
    heading = (
        f"All done: {count(progress.done, 'item')} scored" if progress.total else "Nothing is assigned to you"
    )
    saved = "Everything is saved." + " Send this file back to the organiser." * bool(session.study.packet)
    keys = f"Press {keymap.key('quit')} to quit, or {keymap.key('items')} to look over your items."
    return heading, [saved, keys]


def flag_line(flag: Flag) -> Line:
    name, effect = FLAGS[flag]
    return [(f"{name:<24}", ""), (effect, "muted")]


def own_item_line(item: OwnItem, total: int) -> Line:
    sign, ink = _STATES[item.state]
    return [
        (f"{item.position:>{len(str(total))}}  ", "muted"),
        (item.code, ""),
        (f"  {sign} {item.state}", ink),
    ]


def feedback_lines(feedback: Feedback, width: int, spaced: bool = True) -> list[Line]:
    lines: list[Line] = []
    for criterion, given, expected, right in feedback.checks:
        said = f"You said {'nothing' if given is None else criterion.describe(given)}"
        verdict = (
            f"{said}: right." if given == expected else f"{said}; expected {criterion.describe(expected)}."
        )
        ink = "good" if right else "bad"
        lines += paragraph(criterion.question, width, "strong", [("✓ " if right else "✗ ", ink)])
        lines += paragraph(verdict, width, ink, [("  ", "")]) + [[]] * spaced
    return lines + paragraph(feedback.explanation, width)


@dataclass(frozen=True)
class Panel:
    rubric_name: str
    work: Work
    form: Form
    sheet: Sheet
    saved: bool
    feedback: Feedback | None
    amended: bool

    def beside(self, width: int, height: int) -> list[Line]:
        """Every question, with the current one opened out."""
        room, rows, form = width - 4, height - 2, self.form
        if self.feedback:
            return self._feedback(feedback_lines(self.feedback, room), width, height)
        lines = [line for notice in self._notices() for line in [*paragraph(notice, room, "warning"), []]]
        first = last = 0
        for index, criterion in enumerate(form.criteria):
            note = self.sheet.notes.get(criterion.id, "")
            if index == form.at:
                first = len(lines)
                lines += current_lines(form, room, note, rows)
                last = len(lines) - 1
            else:
                lines += question_lines(form, index, room, note)
            lines.append([])
        lines += [tinted(line, "@note") for line in self._notes(room)]
        start = window(len(lines), rows, first, last)
        extent = extent_of(start, rows, len(lines))
        return frame(inset(lines[start:]), width, height, self._title(), status=self._status(), extent=extent)

    def below(self, width: int, most: int) -> list[Line]:
        """The current question alone, in a box that keeps its height from one question to the next."""
        room, form = width - 4, self.form
        if self.feedback:
            lines = feedback_lines(self.feedback, room, spaced=False)
            return self._feedback(lines, width, min(len(lines) + 2, most + 2))
        above = [line for notice in self._notices() for line in paragraph(notice, room, "warning")]
        under = [shorten(line, room) for line in self._notes(room)[:1]]
        rows = most - 2 - len(above + under)
        lines = current_lines(form, room, self.sheet.notes.get(form.current.id, ""), rows)
        tallest = max(len(current_lines(Form([each], {}), room, "", rows)) for each in form.criteria)
        body = above + lines + [[]] * (tallest - len(lines)) + under
        return frame(inset(body), width, len(body) + 2, self._title(), progress_marks(form), self._status())

    def _feedback(self, lines: list[Line], width: int, height: int) -> list[Line]:
        status = [("help shows the rest", "muted @help")] if len(lines) > height - 2 else None
        return frame(inset(lines), width, height, [("How you did", "strong")], status=status, ink="accent")

    def _title(self) -> Line:
        stage = self.work.stage
        return [(self.rubric_name, "strong"), (f" · {_STAGES[stage]}" * (stage != "product"), "accent")]

    def _notices(self) -> list[str]:
        work, notices = self.work, []
        if self.sheet.flag:
            closes = self.sheet.flag in CLOSING_FLAGS
            notices.append(f"⚑ {FLAGS[self.sheet.flag][0]}" + ": submitting closes it unanswered" * closes)
        if self.amended:
            notices.append("The rubric changed after you scored this. Only what changed is asked.")
        if work.clashing:
            notices.append(f"Your packets answered this differently. {self._versions()} Submit what stands.")
        elif work.locked and work.submitted and not gaps(work.criteria, work.submitted):
            notices.append("Locked: a change is kept, but left out of the headline figures.")
        elif work.locked:
            notices.append("You have seen a later stage, so this will count, but not towards agreement.")
        return notices

    def _versions(self) -> str:
        def said(sheet: Sheet) -> str:
            given = [
                (each, sheet.answers[each.id]) for each in self.work.criteria if each.id in sheet.answers
            ]
            return ", ".join(f"{each.id} {each.describe(answer)}" for each, answer in given) or "no answer"

        return f"One has {'; another has '.join(map(said, self.work.clashing))}."

    def _notes(self, width: int) -> list[Line]:
        notes = [self.sheet.notes.get("", "")]
        notes.append(count(len(self.sheet.line_notes), "line note") if self.sheet.line_notes else "")
        return [line for text in notes if text for line in paragraph(text, width, "note", [("✎ ", "note")])]

    def _status(self) -> Line:
        if self.sheet == self.work.submitted:
            return [
                ("to answer", "warning") if gaps(self.form.criteria, self.sheet) else ("submitted", "good")
            ]
        if self.sheet == Sheet():
            return []
        ready = (
            []
            if gaps(self.form.criteria, self.sheet)
            else [("ready to submit", "good @submit"), (" · ", "muted")]
        )
        return [*ready, ("draft saved" if self.saved else "draft", "muted")]
