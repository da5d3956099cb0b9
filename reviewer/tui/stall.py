"""A word to the user when a key cannot be answered at once, as when an import holds the study file."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PATIENCE = 1.0


class StallWatch:
    """`warn` is called from another thread, since the one that draws is the one that is stuck."""

    def __init__(self, warn: Callable[[], None]) -> None:
        self._warn = warn
        self._began, self._ended = threading.Event(), threading.Event()
        self.warned = False
        threading.Thread(target=self._watch, name="stall", daemon=True).start()

    @contextmanager
    def watching(self) -> Iterator[None]:
        self.warned = False
        self._ended.clear()
        self._began.set()
        try:
            yield
        finally:
            self._began.clear()
            self._ended.set()

    def _watch(self) -> None:
        while self._began.wait():
            if not self._ended.wait(_PATIENCE):
                self.warned = True
                self._warn()
                self._ended.wait()
