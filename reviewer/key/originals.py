"""A whole run as compressed JSON, so that it can be blinded again."""

import json
from typing import Any

import msgspec
import zstandard

from reviewer.model.run import Run, Step

_BLANK = Run("", "", "")
_COMPRESSOR = zstandard.ZstdCompressor(level=1)
_DECOMPRESSOR = zstandard.ZstdDecompressor()


def pack_run(run: Run) -> bytes:
    """Fields at their defaults are left out, so those defaults are part of the stored format."""
    values = zip(Run._fields, run, _BLANK, strict=True)
    data: dict[str, Any] = {name: value for name, value, default in values if value != default}
    if run.steps:
        data["steps"] = [(step.kind, step.text, step.result, step.failed) for step in run.steps]
    return _COMPRESSOR.compress(_encoded(data))


def unpack_run(packed: bytes) -> Run:
    data = {"id": "", "task": "", "system": ""} | _decoded(_DECOMPRESSOR.decompress(packed))
    if "steps" in data:
        data["steps"] = tuple([Step(*step) for step in data["steps"]])
    if "context" in data:
        data["context"] = tuple(map(tuple, data["context"]))
    if "tool_names" in data:
        data["tool_names"] = tuple(data["tool_names"])
    return Run(**data)


def unpacked_size(packed: bytes) -> int:
    return zstandard.frame_content_size(packed)


def _encoded(data: dict[str, Any]) -> bytes:
    try:
        return msgspec.json.encode(data, enc_hook=str)
    except UnicodeError:  # a lone surrogate, which only the slower standard library writes or reads
        return json.dumps(data, separators=(",", ":"), default=str).encode()


def _decoded(text: bytes) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return json.loads(text)
