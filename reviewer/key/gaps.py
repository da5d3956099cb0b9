"""Which systems lacked a part that others showed, batch by batch: a caveat on every comparison."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from reviewer.key.key import Key
from reviewer.model.item import Gap, ShownPart

# A batch with no gaps on record has them only in its stored warnings, whose words cannot change.
_STORED = re.compile(r"No run of (.+) has (changes|a final answer|steps), while other systems' runs do\.")


def note_gaps(key: Key, gaps: Sequence[Gap]) -> None:
    """Of the open batch."""
    key.set("gaps", (key.get("gaps") or {}) | {str(key.batches): gaps})


def read_gaps(key: Key) -> Iterator[Gap]:
    noted = key.get("gaps") or {}
    for batch, intake in enumerate(key.intakes(), 1):
        if str(batch) in noted:
            yield from map(Gap._make, noted[str(batch)])
        else:
            for found in filter(None, map(_STORED.match, intake.warnings)):
                yield Gap([found[1]], cast(ShownPart, found[2]))
