"""A whole run as compressed JSON, so that it can be blinded again."""

import json
from dataclasses import fields

import zstandard

from reviewer.model.run import Run, Step

_FIELDS = tuple(field.name for field in fields(Run))
_ENCODER = json.JSONEncoder(separators=(",", ":"), default=str)
_COMPRESSOR = zstandard.ZstdCompressor(level=1)
_DECOMPRESSOR = zstandard.ZstdDecompressor()


def pack_run(run: Run) -> bytes:
    data = {name: getattr(run, name) for name in _FIELDS}
    data["steps"] = [(step.kind, step.text, step.result, step.failed) for step in run.steps]
    return _COMPRESSOR.compress(_ENCODER.encode(data).encode())


def unpack_run(packed: bytes) -> Run:
    data = json.loads(_DECOMPRESSOR.decompress(packed))
    data["steps"] = tuple(Step(*step) for step in data["steps"])
    data["context"] = tuple(map(tuple, data["context"]))
    data["tool_names"] = tuple(data["tool_names"])
    return Run(**data)
