"""YAML as plain JSON values, built from its nodes so that no tag runs and no alias explodes."""

import math
import re
import warnings
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML, MappingNode, SequenceNode
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import Node

from reviewer.model import limits
from reviewer.model.errors import ReviewerError
from reviewer.readers.files.json_text import SpeltNumber, repeated_key, too_deep

_STANDARD_TAG = re.compile(r"tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|timestamp|merge|value)")
# Narrower than YAML's own: `007` and `1:30` stay as they were typed.
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})")
_DECIMAL = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?")
_PILE_OF_BRACKETS = re.compile(rf"(?:[\[{{]\s*){{{limits.NESTING}}}")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


def parse_yaml(text: str) -> Any:
    root = _compose(text)
    return None if root is None else _Builder().value(root, 0)


def line_in_yaml(text: str, path: Sequence[str | int]) -> int | None:
    """The line of the deepest part of `path` that is there. JSON is YAML too."""
    try:
        node = _compose(text)
    except ReviewerError:
        return None
    line = None
    for step in path:
        if isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.value):
            start = node = node.value[step]
        elif isinstance(node, MappingNode) and (pairs := [p for p in node.value if p[0].value == step]):
            start, node = pairs[0]
        else:
            break
        line = start.start_mark.line + 1
    return line


def _compose(text: str) -> Node | None:
    if _PILE_OF_BRACKETS.search(text):  # the library takes seconds to find this out
        raise too_deep()
    try:
        with warnings.catch_warnings(action="ignore"):
            root: Node | None = YAML(typ="safe", pure=True).compose(text)
            if text.count("*") > limits.YAML_ALIASES:
                events = YAML(typ="safe", pure=True).parse(text)
                if sum(isinstance(event, AliasEvent) for event in events) > limits.YAML_ALIASES:
                    raise _too_many_aliases()
            return root
    except RecursionError:
        raise too_deep() from None
    # The library asserts on a version that it does not know, and lets a bad escape overflow.
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise ReviewerError(
            f"this is not valid YAML ({problem})",
            "Indent with spaces, line up the keys, and put quotes around text that holds a colon.",
            f"line {mark.line + 1}" if mark else "",
        ) from None


def _too_many_aliases() -> ReviewerError:
    return ReviewerError(
        f"its YAML aliases pass the limit: {limits.YAML_ALIASES} of them, or {_Builder.MOST // limits.MB} MB "
        "once written out",
        "Write the repeated parts out in full.",
    )


class _Builder:
    MOST = 2 * limits.DOCUMENT_BYTES

    def __init__(self) -> None:
        self._size = 0  # were every alias written out
        self._built: dict[int, tuple[Any, int]] = {}

    def value(self, node: Node, depth: int) -> Any:
        before = self._size
        if id(node) not in self._built:
            self._built[id(node)] = self._build(node, depth), self._size - before + 1 + len(node.value)
        value, size = self._built[id(node)]
        self._size = before + size
        if self._size > self.MOST:
            raise _too_many_aliases()
        return value

    def _build(self, node: Node, depth: int) -> Any:
        if depth > limits.NESTING:
            raise too_deep()
        if not _STANDARD_TAG.fullmatch(str(node.tag)):
            error = ReviewerError(f'the YAML tag "{node.tag}" is not allowed', "Put the text in quotes.")
            raise _placed(error, node)
        if isinstance(node, SequenceNode):
            return [self.value(child, depth + 1) for child in node.value]
        return self._mapping(node, depth) if isinstance(node, MappingNode) else _scalar(node)

    def _mapping(self, node: MappingNode, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, child in node.value:
            if not isinstance(key.value, str):
                raise _placed(ReviewerError("a key must be plain text", "Put the text in quotes."), key)
            if key.value in own:
                raise _placed(repeated_key(key.value), key)
            value = self.value(child, depth + 1)
            parts = value if isinstance(value, list) else [value]
            if str(key.tag).endswith(":merge") and all(isinstance(part, dict) for part in parts):
                for part in parts:
                    merged = part | merged
            else:
                own[key.value] = value
        return merged | own


def _scalar(node: Node) -> Any:
    text: str = node.value
    if str(node.tag).endswith(":str"):
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and math.isfinite(float(text)):
        return SpeltNumber(text)
    return _WORDS.get(text.lower(), text)


def _placed(error: ReviewerError, node: Node) -> ReviewerError:
    return error.at(f"line {node.start_mark.line + 1}")
