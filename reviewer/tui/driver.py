"""Textual's terminal driver, changed so that we know which keys came before a paint.

Textual reads keys on a thread, and dates each when it gets round to parsing it: the end of a long
burst can be dated after a paint that it preceded. Here keys are read on the event loop, and
`read_waiting` takes in all that has arrived before a paint begins. It also notices a closed terminal.
"""

import codecs
import contextlib
import os
import select
import signal
import sys
from typing import TYPE_CHECKING, Any, TextIO, cast

from textual._xterm_parser import XTermParser
from textual.constants import ESCAPE_DELAY
from textual.drivers.linux_driver import LinuxDriver

if TYPE_CHECKING:
    from textual.app import App

_MOST_READS = 256


class _Output:
    """Writes that cannot fail: Textual's writer would die of it, and the program then wait on it for ever."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def write(self, text: str) -> None:
        data = text.encode(errors="replace")
        with contextlib.suppress(OSError):
            while data:
                try:
                    data = data[os.write(self._descriptor, data) :]
                except BlockingIOError:
                    select.select([], [self._descriptor], [])

    def flush(self) -> None:
        pass


class TerminalDriver(LinuxDriver):
    def __init__(self, app: "App[Any]", **options: Any) -> None:
        super().__init__(app, **options)
        self._file = cast(Any, _Output(cast(TextIO, sys.__stdout__).fileno()))
        self._parser = XTermParser()
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._listening = False

    def run_input_thread(self) -> None:
        pass

    def start_application_mode(self) -> None:
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self._listening = True
        self._loop.add_reader(self.fileno, self.read_waiting)
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(number, self._app.exit)

    def disable_input(self) -> None:
        self._stop_listening()
        super().disable_input()

    def _stop_listening(self) -> None:
        self._listening = False
        self._loop.remove_reader(self.fileno)

    def read_waiting(self) -> None:
        for _ in range(_MOST_READS):
            if not (self._listening and select.select([self.fileno], [], [], 0)[0]):
                return
            try:
                data = os.read(self.fileno, 4096)
            except OSError:
                data = b""
            if not data:
                self._stop_listening()
                self._app.exit()
            elif text := self._decode(data):
                for event in self._parser.feed(text):
                    self.process_message(event)
                if "\x1b" in text:
                    self._loop.call_later(ESCAPE_DELAY * 1.1, self._take_lone_escape)

    def _take_lone_escape(self) -> None:
        self.read_waiting()
        for event in self._parser.tick():
            self.process_message(event)
