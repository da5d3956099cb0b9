"""A base for the values that a large study holds by the hundred thousand."""

from typing import Any, Self

import msgspec


class Frozen(msgspec.Struct, frozen=True, gc=False):
    """Built in a fifth of the time of a NamedTuple. It must never be part of a reference cycle."""

    def _replace(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)
