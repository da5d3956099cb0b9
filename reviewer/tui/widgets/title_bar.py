"""The top line of every screen: a title, a place, and perhaps a progress bar."""

from textual import getters
from textual.containers import Horizontal
from textual.widgets import Label, ProgressBar

from reviewer.reading.lines import Line, width_of
from reviewer.tui.app import ReviewApp


class TitleBar(Horizontal):
    app = getters.app(ReviewApp)

    def __init__(self) -> None:
        self._labels = Label(id="title"), Label(), Label()
        self._bar = ProgressBar(1, show_percentage=False, show_eta=False)
        self._bar.display = False
        self._shown: list[tuple[Line, str]] = [([], "")] * 3
        super().__init__(*self._labels[:2], self._bar, self._labels[2])

    def show(self, title: Line, place: Line, share: float | None = None, after: Line | None = None) -> None:
        """Only what changed is updated, since a new layout takes longer than a frame."""
        for index, line in enumerate((title, place, after or [])):
            if self._shown[index] != (line, self.app.theme):
                has_moved = width_of(line) != width_of(self._shown[index][0])
                self._labels[index].update(self.app.text(line), layout=has_moved)
                self._shown[index] = line, self.app.theme
        if share is not None and (share != self._bar.progress or not self._bar.display):
            self._bar.display = True
            self._bar.update(progress=share)
