"""One spelling for each JSON value, so that equal things hash equally everywhere."""

import hashlib
import json

import msgspec

from reviewer.model.text import storable

_ENCODER = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, allow_nan=False, sort_keys=True, separators=(",", ":")
)
_FAST_ENCODER = msgspec.json.Encoder(order="sorted")


def canonical(value: object) -> str:
    return storable(_ENCODER.encode(value))


def compact(value: object) -> bytes:
    """The text of `canonical` in a fifth of the time, but a float may be spelt otherwise, and NaN is null."""
    try:
        return _FAST_ENCODER.encode(value)
    except UnicodeEncodeError:  # a lone surrogate
        return canonical(msgspec.to_builtins(value)).encode()


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def digest(value: object) -> str:
    return sha256(canonical(value))
