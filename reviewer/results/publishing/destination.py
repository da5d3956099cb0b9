"""Where exports and reports may be written: never over a study, and never into a folder in use."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from reviewer.model.errors import ReviewerError
from reviewer.store.database import is_database
from reviewer.store.location import KEY_FILE, REVIEW_FILE
from reviewer.store.whole_files import staged

_STUDY_FILES = {name + ending for name in (REVIEW_FILE, KEY_FILE) for ending in ("", "-journal")}


def check_file(path: Path) -> None:
    if path.is_dir():
        raise ReviewerError("this is a folder", "Give the name of a file to write.", str(path))
    if path.exists() and not path.is_file():
        raise ReviewerError("this is not an ordinary file", "Give the name of a file to write.", str(path))
    _refuse_study_file(path)


def write_file(path: Path, pieces: Iterable[str]) -> None:
    with staged(path) as staging, staging.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pieces)


def write_folder(path: Path, texts: Mapping[str, str]) -> None:
    _check_folder(path)
    with staged(path) as staging:
        staging.mkdir()
        for name, text in texts.items():
            (staging / name).write_text(text, encoding="utf-8", newline="")


def _check_folder(path: Path) -> None:
    _refuse_study_file(path)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        found = "this folder has files in it" if path.is_dir() else "this is a file, and a folder is needed"
        raise ReviewerError(found, "Give a new or empty folder. Nothing was written.", str(path))


def _refuse_study_file(path: Path) -> None:
    if path.resolve().name.lower() in _STUDY_FILES or (path.is_file() and is_database(path)):
        raise ReviewerError(
            "this would take the place of a study, a key or a packet", "Choose another name.", str(path)
        )
