"""Spreading pure work over a few forked processes, which end when this one does, however it ends."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from multiprocessing.connection import Connection
from typing import TypeVar

from reviewer.model.errors import ReviewerError

_Given = TypeVar("_Given")
_Made = TypeVar("_Made")

_MOST_WORKERS = 4
_BATCH_BYTES = 500_000
_BATCH_LENGTH = 1_000
# Fewer batches than this are done before workers would pay for themselves.
_FEWEST_BATCHES = 8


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
    """`map`, with one batch in flight for each worker. `work` must not touch a database."""
    rest = iter(batches)
    first = list(islice(rest, _FEWEST_BATCHES))
    workers = min(_usable_cores(), _MOST_WORKERS)
    can_fork = hasattr(os, "fork") and threading.active_count() == 1
    if len(first) < _FEWEST_BATCHES or workers == 1 or not can_fork:
        yield from map(work, chain(first, rest))
        return

    fork, pipes, processes = multiprocessing.get_context("fork"), list[Connection](), []
    try:
        for _ in range(workers):
            ours, theirs = fork.Pipe()
            pipes.append(ours)
            processes.append(fork.Process(target=_serve, args=(work, theirs, pipes), daemon=True))
            processes[-1].start()
            theirs.close()
        yield from _exchange(pipes, chain(first, rest))
    finally:
        for pipe in pipes:
            pipe.close()
        for process in processes:
            process.join()


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _exchange(pipes: list[Connection], batches: Iterator[object]) -> Iterator[_Made]:
    busy: deque[Connection] = deque()

    def feed(pipe: Connection) -> None:
        for batch in islice(batches, 1):
            with _worker_alive():
                pipe.send(batch)
            busy.append(pipe)

    for pipe in pipes:
        feed(pipe)
    while busy:
        pipe = busy.popleft()
        with _worker_alive():
            made = pipe.recv()
        if isinstance(made, Exception):
            raise made
        feed(pipe)
        yield made


@contextmanager
def _worker_alive() -> Iterator[None]:
    """Left alone, these faults would pass for Ctrl-C, or for a closed standard output and so for success."""
    try:
        yield
    except (EOFError, ConnectionError):
        cause = "a worker process was killed, perhaps for want of memory"
        raise ReviewerError(cause, "Nothing was changed. Free some memory, then try again.") from None


def _serve(work: Callable[[_Given], _Made], pipe: Connection, parents_ends: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()  # a collection would write to, and so copy, every page shared with the parent
    for end in parents_ends:
        end.close()
    with suppress(EOFError, OSError):
        while True:
            batch = pipe.recv()
            try:
                made: _Made | Exception = work(batch)
            except Exception as fault:
                made = fault
            pipe.send(made)
