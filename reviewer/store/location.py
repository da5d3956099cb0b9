"""Where studies live."""

import os
from pathlib import Path

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.text import listed

SESSIONS = Path("sessions")
REVIEW_FILE = "review.db"
KEY_FILE = "key.db"
_NONE_HERE = "A name is looked up under the current folder. Give its path, or make it with `reviewer new`."


def study_folder(name: str | os.PathLike[str]) -> Path:
    """A bare name means sessions/NAME; anything else is a path."""
    text = os.fspath(name)
    if not text.strip():
        raise ReviewerError("the study's name is empty", "Give a name such as `patches`, or a path.")
    bare = Path(text).name == text and text != ".."
    return SESSIONS / text if bare else Path(text)


def studies_in(folder: Path = SESSIONS) -> list[Path]:
    found = (file.parent for file in folder.glob(f"*/{REVIEW_FILE}"))
    return sorted(study for study in found if not study.name.startswith("."))


def find_study_file(name: str | os.PathLike[str]) -> Path:
    """The review.db of a study, or a packet."""
    for candidate in (study_folder(name) / REVIEW_FILE, Path(name) / REVIEW_FILE, Path(name)):
        if candidate.is_file():
            return candidate
    known = [study.name for study in studies_in()]
    cure = f"Studies here: {listed(known)}." if known else _NONE_HERE
    raise ReviewerError(
        "there is no such study", did_you_mean(Path(name).name, known) + cure, str(study_folder(name))
    )
