"""Ctrl-C during a run: the first stops asking, the second stops waiting."""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from reviewer.judges.run import JudgeRun


@contextmanager
def stopping_gently(run: JudgeRun, patience: float | None, announce: Callable[[int], None]) -> Iterator[None]:
    """For use in the run's event loop. `patience` is how long to wait unasked, if not to the time-out."""
    loop = asyncio.get_running_loop()

    def interrupted() -> None:
        if run.tally.interrupted:
            run.abandon()
        elif under_way := run.stop():
            if patience is not None:
                loop.call_later(patience, run.abandon)
            announce(under_way)

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if in_main_thread else ()
    # Under nohup a hang-up is ignored, and must stay so.
    earlier = {
        n: signal.getsignal(n) for n in numbers if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN
    }
    for number in earlier:
        loop.add_signal_handler(number, interrupted)
    try:
        yield
    finally:
        for number, handler in earlier.items():
            loop.remove_signal_handler(number)
            signal.signal(number, handler)
