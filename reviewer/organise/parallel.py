"""Spreading pure work over a few forked processes, which end when this one does, however it ends."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from reviewer.model.errors import WorkerKilled

if TYPE_CHECKING:
    from concurrent.futures import Future

_Given = TypeVar("_Given")
_Made = TypeVar("_Made")

_MOST_WORKERS = 4
_BATCH_BYTES = 500_000
_BATCH_LENGTH = 1_000
# Fewer batches than this are done before workers would pay for themselves.
_FEWEST_BATCHES = 8

_work: Callable[[Any], Any]  # set in each worker


def in_batches(things: Iterable[_Given], size_of: Callable[[_Given], int]) -> Iterator[list[_Given]]:
    """Of about the same size in memory, be the things large or small."""
    batch: list[_Given] = []
    size = 0
    for thing in things:
        batch.append(thing)
        size += size_of(thing)
        if size >= _BATCH_BYTES or len(batch) == _BATCH_LENGTH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def in_parallel(work: Callable[[_Given], _Made], batches: Iterable[_Given]) -> Iterator[_Made]:
    """`map`, with two batches in flight for each worker. `work` must not touch an open database."""
    rest = iter(batches)
    first = list(islice(rest, _FEWEST_BATCHES))
    if len(first) < _FEWEST_BATCHES or not can_fork():
        yield from map(work, chain(first, rest))
        return
    workers = _worker_count()
    pending: deque[Future[_Made]] = deque()
    with forked(work, workers) as submit:
        for batch in chain(first, rest):
            pending.append(submit(batch))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def can_fork() -> bool:
    """Elsewhere than on Linux, forking is unsafe or absent."""
    return sys.platform == "linux" and threading.active_count() == 1 and _worker_count() > 1


@contextmanager
def forked(work: Callable[[_Given], _Made], workers: int) -> Iterator[Callable[[_Given], "Future[_Made]"]]:
    """Gives a function that hands `work` its argument. The workers inherit `work`, which can be large."""
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (work,)) as pool:
        try:
            yield lambda given: pool.submit(_do_work, given)
        except BrokenProcessPool:
            cause = "a worker process was killed, perhaps for want of memory"
            raise WorkerKilled(cause, "Nothing was changed. Free some memory, then try again.") from None


def _worker_count() -> int:
    return min(_usable_cores(), _MOST_WORKERS)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()  # a collection would write to, and so copy, every page shared with the parent
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's workers would wait for ever if the command were killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do_work(batch: Any) -> Any:
    return _work(batch)
