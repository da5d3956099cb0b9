"""Keeping what is half written, from another thread, so that no key waits for the disk."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

_Draft = TypeVar("_Draft")


class Autosave(Generic[_Draft]):
    """Hold `lock` while submitting or changing item: a draft must not land after what replaces it."""

    def __init__(self, read: Callable[[], _Draft], write: Callable[[_Draft], None]) -> None:
        self._read, self._write = read, write
        self.lock = threading.RLock()
        self._kept: _Draft | None = None
        self._tried: _Draft | None = None

    def take_as_saved(self) -> None:
        self._kept = self._tried = self._read()

    @property
    def saved(self) -> bool:
        return self._read() == self._kept

    @property
    def due(self) -> bool:
        """A draft that could not be written is not tried again until it changes."""
        return self._read() != self._tried

    def save(self) -> None:
        with self.lock:
            self._tried = draft = self._read()
            self._write(draft)
            self._kept = draft
