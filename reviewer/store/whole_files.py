"""Files and folders that appear whole or not at all."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewer.model.errors import ReviewerError

_SUFFIX = ".partial"
_IS_POSIX = os.name == "posix"
_LONGEST_COMMAND = 24 * 3600  # seconds


def refuse_if_taken(folder: Path, cure: str) -> None:
    """A folder is made only where there is nothing, or an empty folder."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise ReviewerError("something already exists there", cure, str(folder))


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A free path beside `target`. The file or folder made there takes its place on success.

    An existing file is replaced; an existing folder only if it is empty.
    """
    target = target.resolve()
    staging = target.with_name(f".{target.name}.{os.getpid()}{_SUFFIX}")
    new_parents = [parent for parent in target.parents if not parent.exists()]
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _sweep(target)
        yield staging
        for path in (*(staging.rglob("*") if staging.is_dir() else ()), staging):
            _flush(path)
        if staging.is_dir() and target.is_dir():
            target.rmdir()  # Windows does not rename onto a folder, even an empty one
        staging.replace(target)
        _flush(target.parent)
    except BaseException as fault:
        _remove(staging)
        for parent in new_parents:
            with suppress(OSError):
                parent.rmdir()
        if isinstance(fault, OSError):
            cure = "Nothing was written. Check the path, its permissions and the free space."
            raise ReviewerError(f"cannot write it: {fault.strerror}", cure, str(target)) from None
        raise


def _sweep(target: Path) -> None:
    """Remove what a killed process left: it may hold a key."""
    prefix = f".{target.name}."
    for path in target.parent.glob(f".*{_SUFFIX}*"):
        owner = path.name.removeprefix(prefix).partition(_SUFFIX)[0]
        if owner.isdecimal() and (int(owner) == os.getpid() or _is_abandoned(path, int(owner))):
            _remove(path)


def _is_abandoned(path: Path, process: int) -> bool:
    try:
        if not _IS_POSIX:  # there, signal 0 would interrupt the process and not just look for it
            return time.time() - path.stat().st_mtime > _LONGEST_COMMAND
        os.kill(process, 0)
    except (ProcessLookupError, OverflowError):
        return True
    except (PermissionError, FileNotFoundError):
        pass
    return False


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _flush(path: Path) -> None:
    """Windows flushes only what is open for writing, and cannot open a folder."""
    if _IS_POSIX or path.is_file():
        descriptor = os.open(path, os.O_RDONLY if _IS_POSIX else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
