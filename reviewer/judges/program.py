"""A judge that is a program: the prompt on its standard input, the reply on its standard output."""

import asyncio
import os
import shlex
import shutil
import signal
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import partial

from reviewer.judges.transport import REPLY_BYTES, Connection, NoReply, Reply
from reviewer.model.errors import ReviewerError

# EX_TEMPFAIL of sysexits.h.
_TRY_AGAIN = 75


def connect_program(command: str) -> Connection:
    try:
        words = shlex.split(command)
    except ValueError as fault:
        raise ReviewerError(str(fault).lower(), "Quote its words as in a shell.", "--command") from None
    if not words or not shutil.which(words[0]):
        raise ReviewerError(
            f'"{words[0].partition("=")[0] if words else ""}" is not a program that can be run',
            "Give its path, and make it executable. There is no shell: put pipes and variables in a script.",
            "--command",
        )
    return nullcontext(partial(_ask, words))


class _Output(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.streams = {1: bytearray(), 2: bytearray()}
        self.enough, self.closed = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        if len(self.streams[fd]) <= REPLY_BYTES and isinstance(data, bytes):
            self.streams[fd] += data
        if len(self.streams[1]) > REPLY_BYTES:
            self.enough.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.enough.set()
        self.closed.set()


async def _ask(words: Sequence[str], prompt: str) -> Reply:
    try:
        # In a session of its own, so that Ctrl-C does not kill a call that is already paid for.
        process, output = await asyncio.get_running_loop().subprocess_exec(
            _Output, *words, start_new_session=True
        )
    except OSError as fault:
        cause = f'"{words[0]}" could not be started ({fault.strerror})'
        raise ReviewerError(cause, "A script needs a first line such as #!/bin/sh.", "--command") from None
    try:
        if isinstance(stdin := process.get_pipe_transport(0), asyncio.WriteTransport):
            stdin.write(prompt.encode())
            stdin.write_eof()
        await output.enough.wait()
    finally:
        if not output.closed.is_set():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.get_pid(), signal.SIGKILL)
            with suppress(TimeoutError):
                await asyncio.wait_for(output.closed.wait(), 1)
        process.close()

    reply, complaint = (
        bytes(output.streams[fd][:REPLY_BYTES]).decode("utf-8-sig", "replace") for fd in (1, 2)
    )
    if len(output.streams[1]) > REPLY_BYTES:
        return Reply(reply, fault="cut-off")
    if status := process.get_returncode():
        last_line = (complaint.strip() or reply.strip()).rpartition("\n")[2]
        detail = f"exit status {status}: {last_line}".removesuffix(": ")
        raise NoReply("command-failed", detail, transient=status == _TRY_AGAIN)
    return Reply(reply)
