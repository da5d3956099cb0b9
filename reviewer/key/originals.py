"""A whole run as compressed JSON, so that it can be blinded again."""

import json
from dataclasses import fields
from operator import attrgetter

import zstandard

from reviewer.model.run import Run, Step

_FIELDS = tuple(field.name for field in fields(Run))
_VALUES = attrgetter(*_FIELDS)
_DEFAULTS = _VALUES(Run("", "", ""))
_ENCODER = json.JSONEncoder(separators=(",", ":"), default=str)
_COMPRESSOR = zstandard.ZstdCompressor(level=1)
_DECOMPRESSOR = zstandard.ZstdDecompressor()


def pack_run(run: Run) -> bytes:
    """Fields at their defaults are left out, so those defaults are part of the stored format."""
    values = zip(_FIELDS, _VALUES(run), _DEFAULTS, strict=True)
    data = {name: value for name, value, default in values if value != default}
    if run.steps:
        data["steps"] = [(step.kind, step.text, step.result, step.failed) for step in run.steps]
    return _COMPRESSOR.compress(_ENCODER.encode(data).encode())


def unpack_run(packed: bytes) -> Run:
    data = {"id": "", "task": "", "system": ""} | json.loads(_DECOMPRESSOR.decompress(packed).decode())
    data["steps"] = tuple([Step(*step) for step in data.get("steps", ())])
    data["context"] = tuple(map(tuple, data.get("context", ())))
    data["tool_names"] = tuple(data.get("tool_names", ()))
    return Run(**data)


def unpacked_size(packed: bytes) -> int:
    return zstandard.frame_content_size(packed)
