"""Whether there is a terminal for a screen to open on."""

import sys

from reviewer.model.errors import ReviewerError


def on_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def require_terminal() -> None:
    if not on_terminal():
        raise ReviewerError(
            "this opens a screen, and needs a terminal",
            "Over SSH, use `ssh -t`. From a script, use `reviewer show` and `reviewer import`.",
        )
