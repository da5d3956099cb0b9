"""Files that a harness leaves in the work tree for its own use."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from reviewer.blinding.diffs import FileChange
from reviewer.blinding.names import HIDDEN

_FOLDERS = (
    "aider|amp|augment|claude|cline|clinerules|codex|crush|cursor|gemini|goose|hermes|junie|kilocode|kiro"
    "|omp|openclaw|opencode|openhands|pi|qwen|roo|serena|swe-agent|windsurf"
)
_FILES = (
    r"\.aider[\w.-]*|opencode\.jsonc?|openclaw[\w.-]*\.json|\.claude\.json|CLAUDE(?:\.local)?\.md|GEMINI\.md"
    r"|QWEN\.md|CRUSH\.md|SOUL\.md|HEARTBEAT\.md|\.(?:cursor|cline|windsurf|roo)rules|\.(?:roo|kilocode)modes"
    r"|\.goosehints|\.openhands_instructions"
)
_OWN = re.compile(rf"(?:^|/)(?:(\.(?:{_FOLDERS}))(?:/|$)|({_FILES})$)")
# Anyone might write one of these. They are a harness's only beside a file that surely is.
_COMPANIONS = frozenset(("AGENTS.md", "BOOTSTRAP.md", "IDENTITY.md", "MEMORY.md", "TOOLS.md", "USER.md"))
_KEEPS_COMPANIONS = ("SOUL.md", "HEARTBEAT.md", "openclaw")
_LISTING = re.compile(r"[\s\"',*?AM-]*|\s*(?:new file:|create mode \d+)\s*|[-dl][-rwxsStT]{9}.*")


def harness_files(changes: Sequence[FileChange], prompt: str = "") -> set[str]:
    """The paths, among those that the run created, that are its harness's and that the task did not name."""
    created = [change.new for change in changes if change.created]
    own = {path for path in created if (name := _own_name(path)) and name not in prompt}
    if any(path.startswith(_KEEPS_COMPANIONS) for path in own):
        own.update(path for path in created if path in _COMPANIONS and path not in prompt)
    return own


def _own_name(path: str) -> str:
    found = _OWN.search(path)
    return found[1] or found[2] if found else ""


class Mentions:
    """Takes the files withheld from a run's change, and any harness's other files, out of its steps."""

    _CUES = (".md", "opencode.json", "openclaw", ".aider", ".claude.json")

    def __init__(self, withheld: Iterable[str], given: str) -> None:
        """`given` is the task and the paths under review, in lower case: what they name is left alone."""
        names = sorted({_own_name(path) or path for path in withheld})
        self._cues = (*self._CUES, *names)
        spellings = "|".join([*map(re.escape, names), _FILES])
        self._pattern = re.compile(rf"(?<![\w.-])(?:{spellings})(?![\w-]|\.\w)")
        self._given = given

    def is_one(self, path: str) -> bool:
        """Whether a step that starts with this line reads or writes such a file."""
        return " " not in path and self._spot(path) is not None

    def remove(self, text: str, masked: Counter[str]) -> str:
        """A line that only lists such a file goes, since a mark would tell as much as the name."""
        if not any(cue in text for cue in self._cues):
            return text
        kept = []
        for line in text.split("\n"):
            found = self._spot(line)
            if found is None:
                kept.append(line)
                continue
            masked["harness file mention"] += 1
            before = line[: found.start()].rpartition(" ")[0] if line[: found.start()][-1:] == "/" else None
            lead = line[: found.start()] if before is None else before
            if " " in line[found.end() :].strip() or not _LISTING.fullmatch(lead):
                kept.append(self._pattern.sub(lambda m: m[0] if self._is_given(m) else HIDDEN, line))
        return "\n".join(kept)

    def _spot(self, line: str) -> re.Match[str] | None:
        if not any(cue in line for cue in self._cues):
            return None
        return next((found for found in self._pattern.finditer(line) if not self._is_given(found)), None)

    def _is_given(self, found: re.Match[str]) -> bool:
        return found[0].lower() in self._given
