"""One spelling for each JSON value, so that equal things hash equally everywhere."""

import hashlib
import json

from reviewer.model.text import storable

_ENCODER = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, allow_nan=False, sort_keys=True, separators=(",", ":")
)


def canonical(value: object) -> str:
    return storable(_ENCODER.encode(value))


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def digest(value: object) -> str:
    return sha256(canonical(value))
