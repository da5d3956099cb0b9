"""Rows that wait on disk until the study is locked to take them, so that memory stays flat."""

import pickle
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Generic, Self, TypeVar

_Row = TypeVar("_Row")


class Spool(Generic[_Row]):
    """Gives back the batches that were put, in order."""

    def __init__(self) -> None:
        self._file, self._batches = TemporaryFile(), 0  # noqa: SIM115 (closed on exit)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def put(self, rows: list[_Row]) -> None:
        pickle.dump(rows, self._file)
        self._batches += 1

    def __iter__(self) -> Iterator[list[_Row]]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._batches))
