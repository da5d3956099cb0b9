"""Where a run took place: its work tree and its user's home."""

import re
from collections import Counter
from functools import lru_cache

from reviewer.blinding.given import Given
from reviewer.blinding.spans import Span, replace_spans

# In code, a relative path would hide the fault of having written an absolute one.
WORK_TREE = "/[work tree]"

_USUAL_TREES = ("/testbed", "/workspace")
_ENDS = r"(?![\w-]|\.\w)"
_HOMES = (
    ("/home/", re.compile(r"/home/\w[\w.-]*")),
    ("/Users/", re.compile(r"/Users/\w[\w.-]*")),
    ("/root", re.compile(r"/root(?=/)")),
    (":\\", re.compile(r"[A-Z]:\\{1,2}Users\\{1,2}\w[\w.-]*")),
)
_STAY_PUT = re.compile(r"""cd (?<!\wcd )(["']?)\./?\1 ?(?:&&|;) ?""")


def relative_paths(text: str, work_tree: str, masked: Counter[str]) -> str:
    """Paths in prose and in steps: relative to the work tree, or else to `~`."""
    spans: list[Span] = []
    for tree in _trees(work_tree, _USUAL_TREES):
        if tree in text:
            spans += [(*found.span(), "" if found[1] else ".") for found in _starts(_tree(tree), text)]
    if spans:
        text, replaced = replace_spans(text, spans)
        text = _STAY_PUT.sub("", text)
        masked["path"] += replaced
    spans = [(*found.span(), "~") for cue, home in _HOMES if cue in text for found in _starts(home, text)]
    if spans:
        text, replaced = replace_spans(text, spans)
        masked["path"] += replaced
    return text


def mask_work_tree(code: str, work_tree: str, given: Given, masked: Counter[str]) -> str:
    """The work tree in added lines, unless the task or the code round them has it too."""
    for tree in work_trees_in(code, work_tree):
        if tree not in given:
            spans = [(m.start(), m.start() + len(tree), WORK_TREE) for m in _starts(_tree(tree), code)]
            if spans:
                code, replaced = replace_spans(code, spans)
                masked["path"] += replaced
    return code


def work_trees_in(code: str, work_tree: str) -> list[str]:
    return [tree for tree in _trees(work_tree, _USUAL_TREES[:1]) if tree in code]


@lru_cache(maxsize=256)
def _trees(work_tree: str, usual: tuple[str, ...]) -> tuple[str, ...]:
    own = work_tree.rstrip("/\\")
    if not own.startswith("/") and own[1:3] not in (":\\", ":/"):
        return usual
    # macOS reports the same temporary folder under two names.
    spellings = ("/private" + own, own) if own.startswith(("/tmp/", "/var/")) else (own,)
    return (*spellings, *(tree for tree in usual if not own.startswith(tree)))


@lru_cache(maxsize=256)
def _tree(tree: str) -> re.Pattern[str]:
    return re.compile(re.escape(tree) + rf"(?:([/\\])(?=[\w.*])|{_ENDS})")


def _starts(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Matches that begin a path, rather than continue a longer path or a URL."""
    found = []
    for match in pattern.finditer(text):
        before = text[max(0, match.start() - 2) : match.start()]
        if before in ("\\n", "\\t") or not (before[-1:].isalnum() or before[-1:] in tuple("_.~}*")):
            found.append(match)
    return found
