"""What a file's name says about it."""

import re
from pathlib import PurePath

_PACKED = re.compile(r"\.(gz|zst|zstd)$", re.IGNORECASE)
# Only known suffixes go, because a task's name may hold dots of its own.
_SUFFIXES = re.compile(
    r"(?<=.)(\.(gz|zstd?|jsonl?|ndjson|traj|pred|eval|diff|patch|txt|text|md|markdown|rst|log|[ct]sv|xlsx)){1,4}$",
    re.IGNORECASE,
)
_ABOUT_THE_FOLDER = re.compile(
    r"(readme|licen[cs]e(-\w+)?|copying|notice|changelog|contributing|authors|makefile|dockerfile|sha256sums)"
    r"(\.(md|txt|rst))?|requirements.*\.txt|.*\.lock|.*-lock\.(json|yaml)|(package|tsconfig)\.json"
    r"|.*\.schema\.json|thumbs\.db|desktop\.ini|~\$.*|.*~",
    re.IGNORECASE,
)


def suffix_of(path: PurePath) -> str:
    """In lower case, looking through compression."""
    return PurePath(_PACKED.sub("", path.name)).suffix.lower()


def stem_of(name: str) -> str:
    return _SUFFIXES.sub("", name)


def is_housekeeping(name: str) -> bool:
    """A licence, a README, a lock file and the like."""
    return bool(_ABOUT_THE_FOLDER.fullmatch(name))
