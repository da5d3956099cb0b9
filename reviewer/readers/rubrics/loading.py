"""Finding a rubric, built in or on disk, and checking it."""

import os
from pathlib import Path

from reviewer.model.errors import ReviewerError, did_you_mean
from reviewer.model.rubric import Rubric
from reviewer.model.rubric_document import rubric_from
from reviewer.model.text import listed
from reviewer.readers.documents.loading import load_checked, placed
from reviewer.readers.rubrics.sense import faults_in

_PACKAGE = Path(__file__).resolve().parents[2]


def builtin_rubrics() -> dict[str, Path]:
    in_wheel, in_checkout = _PACKAGE / "rubrics", _PACKAGE.parent / "rubrics"
    folder = in_wheel if in_wheel.is_dir() else in_checkout
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def load_rubric(name_or_path: str) -> Rubric:
    """A built-in name wins over a file of the same name, which `./NAME` reaches."""
    path = _find(name_or_path)
    document = load_checked(path, "rubric")
    document.setdefault("version", "1")
    for criterion in document["criteria"]:
        if "options" in criterion:
            criterion["options"] = [o if isinstance(o, dict) else {"id": o} for o in criterion["options"]]
    rubric = rubric_from(dict(document))
    for where, error in faults_in(rubric):
        raise placed(error, document, where, str(path))
    return rubric


def _find(name_or_path: str) -> Path:
    builtin = builtin_rubrics()
    path = builtin.get(name_or_path, Path(name_or_path))
    if path.suffix or os.sep in name_or_path or os.path.isfile(path):  # noqa: PTH113 (never raises)
        return path
    raise ReviewerError(
        f'there is no rubric called "{name_or_path}"',
        f"{did_you_mean(name_or_path, builtin)}Give a file, or one of {listed(builtin, 20)}.",
    )
