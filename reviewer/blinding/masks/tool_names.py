"""A harness's names for its tools, where the agent or an error message repeats them."""

import re
from collections import Counter
from collections.abc import Iterable

from reviewer.blinding.masks.given import Given
from reviewer.blinding.masks.spans import replace_spans

_COINED = re.compile(r"[A-Za-z]_+[A-Za-z]|[a-z][A-Z]")
_CALLED = re.compile(
    r"\b(?:use|using|call|with|via|tool|function|command)(?:[:=] ?| the | )\W?$", re.IGNORECASE
)


class ToolNames:
    def __init__(self, names: Iterable[str]) -> None:
        self._by_cue: dict[str, list[re.Pattern[str]]] = {}
        for name in sorted(set(names) - {""}):
            # `execute_bash` and `TodoWrite` are little else. `Read` is a tool only in "the Read tool".
            coined = bool(_COINED.search(name))
            literal = re.escape(name)
            tail = r"(?:(`? tool\b)|(?![\w(]|\.\w))" if coined else r"(`? tool\b)"
            pattern = re.compile(rf"{literal}(?<![\w./-]{literal}){tail}")
            self._by_cue.setdefault(name if coined else " tool", []).append(pattern)

    def remove(self, text: str, given: Given, masked: Counter[str], in_speech: bool) -> str:
        """Outside speech, `read_file` may be the project's own function, unless it is spoken of as a tool."""
        spans = []
        for cue, patterns in self._by_cue.items():
            if cue not in text:
                continue
            for found in (found for pattern in patterns for found in pattern.finditer(text)):
                start, end = found.span()
                spoken = in_speech or "__" in cue or _CALLED.search(text, max(0, start - 16), start)
                if found[1] or (spoken and cue not in given):
                    spans.append((start - ("`" in found[0] and text.endswith("`", 0, start)), end, "tool"))
        if spans:
            text, replaced = replace_spans(text, spans)
            masked["tool name"] += replaced
        return text
