"""What scoring and adjudicating share: an item beside a form, drafts, and no answer to what was not seen."""

import asyncio
import gc
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from typing import ClassVar, TypeVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.widgets import Static
from textual.worker import Worker, WorkerError

from reviewer.model.errors import ReviewerError
from reviewer.model.item import Item, Section
from reviewer.model.record import LineNote, Sheet, Tag
from reviewer.model.rubric import Rubric
from reviewer.reading.lines import Line
from reviewer.reading.viewport import Annotation
from reviewer.review.sheets import option_keys
from reviewer.store.database import StorageError
from reviewer.store.study import Study
from reviewer.tui import app, keys
from reviewer.tui.form import Form
from reviewer.tui.help import instruction_lines, rubric_help
from reviewer.tui.screens.base import WAITING, BaseScreen
from reviewer.tui.widgets.document_view import DocumentView
from reviewer.tui.widgets.evidence_view import EvidenceView
from reviewer.tui.widgets.item_panes import HEAD_START
from reviewer.tui.widgets.lines_view import Box
from reviewer.tui.widgets.rubric_form import RubricForm

_Loaded = TypeVar("_Loaded")
_FORM_BESIDE, _FORM_BESIDE_A_PAIR = 120, 200
# Seconds before a draft is saved.
PAUSE_IN_ANSWERING, PAUSE_IN_TYPING = 0.03, 0.25
_QUICK_SAVE, _SLOW = 0.06, 0.3  # seconds
_TIMES_WITH_DESCRIPTIONS = 3
_LARGE_ITEM = 500_000  # characters
# Actions that are ignored until the item has been on screen long enough to be read.
_NEED_A_SEEN_ITEM = {*keys.names(keys.ANSWERING + keys.SCORING + keys.ADJUDICATING)}
_NEED_A_SEEN_ITEM = _NEED_A_SEEN_ITEM - {"back", "items"} | {
    "answer",
    "option",
    "point",
    "question",
    "step",
    "write",
}


class AnsweringScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.ANSWERING]
    AUTO_FOCUS = "ItemView"

    def __init__(self, study: Study, repositories: Mapping[str, str], panel: RubricForm) -> None:
        super().__init__()
        self.study, self.panel = study, panel
        self.item_view = EvidenceView(study.items.blob, repositories)
        self.rubric: Rubric | None = None
        self.is_loaded = False
        self.busy = False  # a worker is saving, or fetching the next item
        self.times_answered = 0  # how often the questions now asked were dealt with since the screen opened
        self._body = Box(self.item_view, panel, id="work")
        self._ending = Container(Static(), id="ending", classes="panel")
        self.saved_sheet = self._last_sheet_sent = Sheet()
        self._autosaving = self._leaving = False
        self._seconds_waited = 0.0

    def compose_body(self) -> ComposeResult:
        self._body.set_class(self.work_width() < _FORM_BESIDE, "-stacked", update=False)
        yield self._body
        yield self._ending

    # What subclasses give

    def draft_writer(self) -> Callable[[], None]:
        """A function for a worker, which saves the form as it is now."""
        raise NotImplementedError

    def next_item_loader(self) -> Callable[[], Item | None]:
        """A function for a worker, which loads the item likely to follow."""
        raise NotImplementedError

    def unseen(self) -> Section | None:
        """The work that must be on screen before an answer is taken, if it has not been."""
        raise NotImplementedError

    def answered(self) -> None:
        """The current question has just been given an answer."""
        raise NotImplementedError

    def action_write(self) -> None:
        raise NotImplementedError

    def ending_text(self) -> list[str]:
        """A heading and paragraphs, in place of an item."""
        raise NotImplementedError

    # Showing

    @property
    def form(self) -> Form:
        return self.panel.form

    @property
    def has_item(self) -> bool:
        return bool(self.form.criteria)

    @property
    def seconds_in_view(self) -> float:
        return max(app.now() - self.item_view.first_painted_at - self._seconds_waited, 0.0)

    def set_form(self, form: Form) -> None:
        self.panel.form = form
        self.saved_sheet = self._last_sheet_sent = form.sheet
        self.item_view.expect_paint()

    def set_item(self, item: Item | None, stage: str = "product", task_first: bool = False) -> None:
        self.item_view.show(item or Item("", "", ""), stage, task_first)
        self._seconds_waited = 0.0
        if item:
            self._prepare_next(self.next_item_loader(), stage)

    @work(description="prepare")
    async def _prepare_next(self, upcoming: Callable[[], Item | None], stage: str) -> None:
        def prepare() -> None:
            if item := upcoming():
                self.item_view.prepare(item, stage)

        await asyncio.sleep(5 * HEAD_START)
        if sum(len(section.text) for section in self.item_view.item.sections) > _LARGE_ITEM:
            gc.collect()  # finished workers hold earlier items, in cycles
        if not self.busy:
            with suppress(ReviewerError):  # it is reported if that item is asked for
                await self.in_thread(prepare)
                self.item_view.colour()

    def form_rows(self, height: int) -> int:
        """The most that the form may take under the item. It shrinks once the options are familiar."""
        rows = (height // 2, max(height // 3, 7), max(height // 5, 4))
        level = (len(self.item_view.tab.columns) > 1) + (self.times_answered >= _TIMES_WITH_DESCRIPTIONS)
        return height // 2 if any(each.options_from for each in self.form.criteria) else rows[level]

    def work_width(self) -> int:
        return self.app.size.width

    def redraw(self) -> None:
        ending = self.ending_text() if self.is_loaded and not self.has_item else []
        self._ending.display, self._body.display = bool(ending), self.has_item
        if ending:
            lines: list[Line] = [[("✓ ", "good"), (ending[0], "strong good")]]
            lines += [line for text in ending[1:] for line in ([], [(text, "")])]
            self._ending.query_one(Static).update(self.app.text(*lines))
        elif self.has_item:
            view, height = self.item_view, self.app.size.height - 2
            stacked = self.work_width() < (_FORM_BESIDE_A_PAIR if view.is_pair else _FORM_BESIDE)
            self._body.set_class(stacked, "-stacked")
            self.panel.display = not view.zoomed
            self.panel.most_rows = max(min(self.form_rows(height), height - 5), 3) - 2 if stacked else None
            if not self.busy:
                self.panel.redraw()
            view.redraw()
            if not (self.focused or self.prompt):
                self.set_focus(view)
            if self.form.sheet != self._last_sheet_sent and not (self._autosaving or self.busy):
                self._autosaving, self._leaving = True, False
                self.start(self._autosave)
        super().redraw()

    def refresh_bindings(self) -> None:
        """Rebuilding the footer must not hold up the next item."""
        is_coming = self.busy or (self.has_item and self.item_view.painted_at == math.inf)
        if self.is_waiting or not is_coming:
            super().refresh_bindings()

    def on_document_view_painted(self) -> None:
        self.refresh_bindings()

    @on(DocumentView.Pointed)
    @on(DocumentView.TabClicked)
    def _follow_mouse(self) -> None:
        self.redraw()

    def hint(self, action: str, label: str) -> Binding:
        if action != "answer":
            return super().hint(action, label)
        if self.form.points:
            return Binding("digits", action, "no or yes", key_display="1-2")
        digits = sorted(option_keys(self.form.current), key=int) or ["0", "9"]
        label = "tick" if self.form.current.type == "checklist" else label
        return Binding("digits", action, label, key_display=f"{digits[0]}-{digits[-1]}")

    def help_lines(self, width: int) -> list[Line]:
        if self.rubric is None:
            return super().help_lines(width)
        lines = instruction_lines(self.rubric, width)
        lines += [[]] * bool(lines) + super().help_lines(width)
        return [*lines, [], *rubric_help(self.rubric, self.item_view.item.points, width)]

    # Saving

    def save_or_load(self, job: Callable[[], _Loaded], then: Callable[[_Loaded], object]) -> Worker[None]:
        """In a worker. Until `then` has its result, the item stays and takes no answers."""

        async def run() -> None:
            began = app.now()
            try:
                # A quick save gets one frame, and not another first for the field that has just closed.
                with ExitStack() as held_frames:
                    held_frames.callback(self.check_idle)
                    held_frames.enter_context(self.app.batch_update())
                    asyncio.get_running_loop().call_later(_QUICK_SAVE, held_frames.close)
                    loaded = await self.in_thread(job)
            except ReviewerError as error:
                if not self.is_loaded:
                    self.app.crash = error
                    self.app.exit()
                raise (
                    _not_saved(error) if self.has_item and isinstance(error, StorageError) else error
                ) from None
            finally:
                self.busy = False
                self._seconds_waited += app.now() - began
            self.is_loaded = True
            then(loaded)

        self.busy = True
        return self.start(run)

    async def begin(self, job: Callable[[], _Loaded], then: Callable[[_Loaded], object]) -> None:
        """Load the first item. Unless that is slow, the first frame waits for it, which saves a blank one."""
        with suppress(TimeoutError, WorkerError):
            await asyncio.wait_for(asyncio.shield(self.save_or_load(job, then).wait()), _SLOW)

    def move_on(self, load: Callable[[], _Loaded], then: Callable[[_Loaded], object]) -> None:
        """`save_or_load`, keeping the draft of the item that is left."""
        save = self.draft_writer() if self.has_item else lambda: None

        def save_and_load() -> _Loaded:
            save()
            return load()

        self.save_or_load(save_and_load, then)

    async def _save_draft(self) -> None:
        form = self.form
        self._last_sheet_sent = sheet = form.sheet
        try:
            await self.in_thread(self.draft_writer())
        except StorageError as error:
            raise _not_saved(error) from None
        if form is self.form:
            self.saved_sheet = sheet

    async def _autosave(self) -> None:
        """A draft that could not be written is not tried again until it changes."""
        await asyncio.sleep(PAUSE_IN_TYPING if self.prompt else PAUSE_IN_ANSWERING)
        if self.form.sheet != self._last_sheet_sent and not self.busy:
            try:
                await self._save_draft()
            except ReviewerError as error:
                self.report(error)
        self._autosaving = False

    def leave(self) -> None:
        async def save_and_leave() -> None:
            give_up = "Quit again to give them up."
            warning = f"Your answers are not saved yet: another program is holding the study. {give_up}"
            timer = self.set_timer(_SLOW, lambda: self.say(warning))
            try:
                await self.in_thread(lambda: None)
                if self.form.sheet != self.saved_sheet:
                    await self._save_draft()
            except ReviewerError as error:
                raise ReviewerError(error.cause, f"{error.cure} {give_up}") from None
            finally:
                timer.stop()
            self.app.exit()

        if self._leaving or self.form.sheet == self.saved_sheet:
            self.app.exit()
        else:
            self._leaving = True
            self.start(save_and_leave)

    def on_unmount(self) -> None:
        """However the program ends: by a key, a signal, a closed terminal or a fault."""
        self.study.database.stop_waiting()
        if self.has_item and not self.busy:
            with suppress(ReviewerError):
                self.draft_writer()()

    # Answering

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Every key, click and command of the palette passes here."""
        takes_number = self.has_item and self.form.current.type == "number"
        if action == "answer" and not (str(parameters[0]).isdigit() or takes_number):
            return False
        if action not in _NEED_A_SEEN_ITEM:
            return not (self.busy and action in ("back", "items"))
        if self.busy or self.app.input_time < self.item_view.painted_at + app.READING_DELAY:
            self.app.ignore_rest_of_burst()
            if self.is_waiting:
                self.say(WAITING)
            elif self.has_item:
                self.say("Keys pressed before this was shown were ignored.", "muted")
            return False
        return self.has_item

    def has_seen_work(self) -> bool:
        """If not, the work is brought up, and the key that asked does nothing else."""
        self.item_view.zoomed = False
        if section := self.unseen():
            self.item_view.show_section(section)
            self.app.ignore_rest_of_burst()
            what = f"run {section.side.upper()}" if section.side else f"the {section.title.lower()}"
            self.say(f"Not answered yet: first see {what}, which is now on screen.")
        return section is None

    def action_answer(self, character: str) -> None:
        if not self.has_seen_work():
            return
        if self.form.current.type == "text":
            self.action_write()
            self.field.insert(character)
        elif self.form.type(character):
            self.answered()

    def action_option(self, index: int) -> None:
        if index < len(self.form.current.options) and self.has_seen_work() and self.form.choose(index):
            self.answered()

    def action_point(self, index: int) -> None:
        self.form.point = min(index, max(len(self.form.points) - 1, 0))

    def action_question(self, index: int) -> None:
        self.form.go(index)

    def action_step(self, step: int) -> None:
        self.item_view.zoomed = False
        self.form.step(step)

    def action_erase(self) -> None:
        self.item_view.zoomed = False
        self.form.erase()

    def action_cancel(self) -> None:
        self.item_view.cancel()


def _not_saved(error: StorageError) -> ReviewerError:
    return ReviewerError(f"not saved: {error.cause}", f"Your answers are still here. {error.cure}")


def annotations(label: str, notes: Iterable[LineNote], tags: Iterable[Tag]) -> list[Annotation]:
    """One person's notes and tags, as far as they point to lines."""
    tagged = (LineNote(t.section, t.side, t.first, t.last, t.quote, f"#{t.name}") for t in tags if t.first)
    return [Annotation(label, note) for note in (*notes, *tagged)]
