"""Random names for items and tasks, easy to read aloud and to type."""

import random
from collections.abc import Callable, Container

# Without 0 and O, 1, I and L, 5 and S, 8 and B, or U and V. Without E too: 2E34-56 looks like a number.
_ALPHABET = "234679ACDFGHJKMNPQRTWXYZ"
_LETTERS = _ALPHABET.lstrip("234679")


def draw_codes(count: int, rng: random.Random, taken: Container[str] = ()) -> list[str]:
    """Distinct item codes such as K7QM-2D. A letter leads, so no spreadsheet takes one for a date."""

    def draw() -> str:
        rest = "".join(rng.choices(_ALPHABET, k=5))
        return f"{rng.choice(_LETTERS)}{rest[:3]}-{rest[3:]}"

    return _distinct(count, draw, taken)


def draw_task_codes(count: int, rng: random.Random, taken: Container[str] = ()) -> list[str]:
    """Distinct task codes such as T-9XW4H."""
    return _distinct(count, lambda: "T-" + "".join(rng.choices(_ALPHABET, k=5)), taken)


def _distinct(count: int, draw: Callable[[], str], taken: Container[str]) -> list[str]:
    codes: dict[str, None] = {}
    while len(codes) < count:
        if (code := draw()) not in taken:
            codes[code] = None
    return list(codes)
