"""The ways in to the screens. Each runs until its user quits."""

import gc
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.model.errors import Crashed, ReviewerError
from reviewer.tui.settings import load_settings

if TYPE_CHECKING:
    from reviewer.review.adjudication import AdjudicationSession
    from reviewer.review.scoring import ScoringSession
    from reviewer.tui.pages.page import Page

_FRAMES_SHOWN = 12


def score(session: "ScoringSession", restricted: bool = False) -> None:
    from reviewer.tui.pages.scoring import ScoringPage

    _run(lambda: ScoringPage(session, load_settings()), restricted)


def adjudicate(session: "AdjudicationSession", restricted: bool = False) -> None:
    from reviewer.tui.pages.adjudication import AdjudicationPage

    _run(lambda: AdjudicationPage(session, load_settings()), restricted)


def home(folder: Path) -> None:
    from reviewer.tui.pages.home import HomePage

    _run(lambda: HomePage(folder, load_settings()), restricted=False)


def _run(first_page: Callable[[], "Page"], restricted: bool) -> None:
    """No page can change its user, write a file or start a program, so `restricted` has only Textual's
    own switches to turn off: they can log keys, save screenshots and import a driver."""
    for name in [name for name in os.environ if restricted and name.startswith("TEXTUAL")]:
        del os.environ[name]
    # Frames are drawn only when something changes, so a high ceiling costs nothing and saves a wait.
    os.environ.setdefault("TEXTUAL_FPS", "500")
    # Keys should not wait out another thread's whole turn.
    sys.setswitchinterval(0.001)
    try:
        crash = _show(first_page)
    except ReviewerError:
        raise
    except Exception as error:
        crash = error
    if crash:
        raise _without_data(crash) from None


def _show(first_page: Callable[[], "Page"]) -> Exception | None:
    # Nothing made while starting is garbage, and searching it again and again would stall a key.
    gc.disable()
    try:
        from reviewer.tui.app import ReviewApp

        app = ReviewApp(first_page())
        gc.freeze()
    finally:
        gc.enable()
    try:
        app.run()
    finally:
        _hush_closed_terminal()
        if not app.page.finished:
            app.page.leave()
    return app.crash


def _hush_closed_terminal() -> None:
    """Parting words written to a terminal that has gone would turn a clean exit into an error."""
    if not os.isatty(1):
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for descriptor in (1, 2):
            os.dup2(nowhere, descriptor)


def _without_data(crash: Exception) -> ReviewerError:
    """Where it happened and its type. Its message and variables could hold the study's text."""
    frames = traceback.extract_tb(crash.__traceback__)[-_FRAMES_SHOWN:]
    places = "".join(f"\n  {'/'.join(Path(f.filename).parts[-3:])}:{f.lineno} in {f.name}" for f in frames)
    return Crashed(
        f"the screen stopped on a fault of its own ({type(crash).__name__})",
        f"All that you submitted is saved: run the same command to go on. To report it, send this:{places}",
    )
