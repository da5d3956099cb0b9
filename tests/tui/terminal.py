"""A program in a real pseudo-terminal, with pyte to read its screen. Every wait is for a condition.

with Terminal("score", "study", "--as", "ana", cwd=folder) as terminal:
    terminal.wait_for("1 of 4")
    terminal.send("3", ENTER)
    terminal.wait_for("2 of 4")
    assert terminal.quit() == 0
"""

import contextlib
import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time

import pyte

ENTER, TAB, ESCAPE, BACKSPACE = "\r", "\t", "\x1b", "\x7f"
REVIEWER = (sys.executable, "-m", "reviewer")
ITEM_CODE = re.compile(r"\b[0-9A-Z]{4}-[0-9A-Z]{2,}\b")

# Textual ends each frame by placing the cursor. Within a frame, text follows each such move.
_FRAME_END = re.compile(rb"\x1b\[\d+;\d+H(?=\x1b\[\d+;\d+H|\x1b[]]|\x1b\[\?|$)")
_FULL_SCREEN, _BACK_TO_SHELL = b"\x1b[?1049h", b"\x1b[?1049l"
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[<>]\d*u|\x1b\[\?\d+\$p")
_PATIENCE = 60
# The screens ignore answers for 150 ms after an item is drawn.
READING_DELAY = 0.16
# Makes the pseudo-terminal the child's controlling one, without running Python between fork and exec.
_TAKE_TERMINAL = ("/bin/sh", "-c", 'exec "$@" <>"$0" >&0 2>&0')


class Terminal:
    def __init__(self, *arguments, cwd=None, size=(120, 40), env=None, program=REVIEWER, controlling=True):
        """Without `controlling`, closing the terminal sends no SIGHUP: the input just ends."""
        self.raw = bytearray()
        self._fed = self._read_at = 0
        self._screen = pyte.Screen(*size)
        self._rows = {}
        self._stream = pyte.ByteStream(self._screen)
        self._master, slave = pty.openpty()
        os.set_blocking(self._master, False)
        self.resize(*size)
        unwanted = ("NO_COLOR", "COLUMNS", "LINES", "COLORFGBG")
        environment = {name: value for name, value in os.environ.items() if name not in unwanted}
        environment |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "XDG_CONFIG_HOME": os.devnull}
        prefix = (*_TAKE_TERMINAL, os.ttyname(slave)) if controlling else ()
        self.process = subprocess.Popen(
            [*prefix, *program, *map(str, arguments)],
            cwd=cwd,
            env=environment | (env or {}),
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.hang_up()

    def send(self, *keys):
        """All in one write, once what is on screen has been there long enough to count as seen."""
        self.idle(self._read_at + READING_DELAY - time.monotonic())
        self.write(*keys)

    def write(self, *keys):
        """At once, as a paste or a held key would."""
        data = "".join(keys).encode()
        while data:
            readable, writable, _ = select.select([self._master], [self._master], [], _PATIENCE)
            assert readable or writable, "the program takes no input"
            if writable:
                with contextlib.suppress(BlockingIOError):
                    data = data[os.write(self._master, data) :]
            elif not self._read(0):
                return

    def resize(self, columns, rows):
        self._screen.resize(rows, columns)
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def _read(self, seconds):
        """Take in what has been written. False once nothing more can come."""
        if self._master is None:
            return False
        if not select.select([self._master], [], [], max(seconds, 0))[0]:
            return True
        try:
            data = os.read(self._master, 1 << 16)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        self.raw += data
        self._read_at = time.monotonic()
        return bool(data)

    @property
    def lines(self):
        """The screen as of the last whole frame."""
        end = len(self.raw)
        if self.raw.rfind(_FULL_SCREEN) > self.raw.rfind(_BACK_TO_SHELL):
            end = max((found.end() for found in _FRAME_END.finditer(self.raw, self._fed)), default=self._fed)
        self._stream.feed(_UNKNOWN_TO_PYTE.sub(b"", self.raw[self._fed : end]))
        self._fed, screen = end, self._screen
        for y in screen.dirty:
            row = screen.buffer[y]
            self._rows[y] = "".join([row[x].data for x in range(screen.columns)])
        screen.dirty.clear()
        return [self._rows[y] for y in range(screen.lines)]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def item(self):
        """The code in the title of the item on screen."""
        titles = (line[line.find("╭─ Queue") + 9 :] if "Queue" in line else line for line in self.lines[1:])
        return next(match[0] for line in titles if (match := ITEM_CODE.search(line)))

    def _wait(self, done, what, patience):
        deadline = time.monotonic() + patience
        while not (found := done()):
            alive = self._read(min(deadline - time.monotonic(), 0.05))
            if not alive or time.monotonic() > deadline:
                found = done()
                assert found, f"{what!r} never came. The screen:\n{self.text}"
                break
        return found

    def wait_for(self, wanted, patience=_PATIENCE):
        """Text, a compiled pattern, or a function of the screen's text. Returns what it found."""
        test = wanted.search if isinstance(wanted, re.Pattern) else wanted
        return self._wait(lambda: test(self.text) if callable(test) else test in self.text, wanted, patience)

    def wait_for_frame(self, holding=b"", since=None, patience=_PATIENCE):
        """Wait for bytes and the end of their frame, without the cost of reading the screen: for timing."""
        start = len(self.raw) if since is None else since

        def done():
            at = self.raw.find(holding, start)
            return at >= 0 and _FRAME_END.search(self.raw, at + 1)

        self._wait(done, holding, patience)

    def idle(self, seconds):
        """Keep reading for a while, as while a person reads."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and self._read(deadline - time.monotonic()):
            pass

    def wait_for_exit(self, patience=_PATIENCE):
        deadline = time.monotonic() + patience
        while self._read(0.05):
            assert time.monotonic() < deadline, f"it did not exit. The screen:\n{self.text}"
        return self.process.wait(patience)

    def quit(self):
        self.send("q")
        return self.wait_for_exit()

    def kill(self, number=signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            self.process.send_signal(number)
        if number == signal.SIGKILL:
            self.process.wait()

    def hang_up(self):
        """Close the terminal, as when a window is shut or a connection drops."""
        if self._master is not None:
            os.close(self._master)
            self._master = None
