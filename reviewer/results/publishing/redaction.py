"""What every published text goes through: no secrets, no e-mail addresses and, on request, no names."""

import re
from collections import Counter
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

from reviewer.blinding.masks.secrets import mask_secrets
from reviewer.key.key import Key
from reviewer.review.people import is_simulated
from reviewer.store.study import Study

# Usual logins and stand-ins. They name nobody, and "the root cause" must stay as it is.
_NOBODY = frozenset(("admin", "human", "me", "reviewer", "root", "runner", "test", "user", "you"))


class Redactor:
    def __init__(self, study: Study, anonymous: bool) -> None:
        # An address as a name would be masked, and two masked people would become one.
        self._people = {
            name: alias for name, alias in _aliases(study).items() if anonymous or mask_secrets(name) != name
        }
        # "Will" is a name and "will" is not, so a name is looked for only as enrolled and capitalised.
        self._mentions = {
            spelling: alias
            for name, alias in self._people.items()
            for spelling in (name, name[0].upper() + name[1:])
            if len(name) > 1 and name.casefold() not in _NOBODY
        }
        longest_first = sorted(self._mentions, key=len, reverse=True)
        self._mention = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")
        # For an id, a task or a system: those that differ still differ once masked.
        self.label = cache(self._label)
        self._masked_alike: Counter[str] = Counter()

    def person(self, name: str) -> str:
        return self._people.get(name, name)

    def text(self, text: str) -> str:
        """For what a person wrote, which may mention a colleague."""
        if self._mentions:
            text = self._mention.sub(lambda found: self._mentions[found[0]], text)
        return mask_secrets(text)

    def _label(self, name: str) -> str:
        masked = mask_secrets(name)
        if masked == name:
            return name
        self._masked_alike[masked] += 1
        return f"{masked} #{self._masked_alike[masked]}"


def unblinded_key(study: Study, path: Path | None) -> AbstractContextManager[Key | None]:
    """What is published reads the key only after `unblind` has put that on the record."""
    return Key.open(study, path) if study.unblinded else nullcontext()


def without_secrets(value: Any) -> Any:
    """A copy of a JSON value, with every string masked."""
    if isinstance(value, dict):
        return {key: without_secrets(each) for key, each in value.items()}
    if isinstance(value, list):
        return [without_secrets(each) for each in value]
    return mask_secrets(value) if isinstance(value, str) else value


def _aliases(study: Study) -> dict[str, str]:
    """Numbered by the random ids of the enrolments, so that the numbers owe nothing to the names."""
    aliases: dict[str, str] = {}
    by_person: dict[str, str] = {}
    for role in ("reviewer", "adjudicator"):
        for number, entry in enumerate(sorted(study.log.entries("enrolled", role=role)), 1):
            alias = f"{'simulated-' * is_simulated(entry.author)}{role}-{number}"
            aliases[entry.author] = by_person.setdefault(entry.author.casefold(), alias)
    # A note, or the reason for a retraction, may still use the name that someone had before.
    for (role, former), present in study.log.present_names().items():
        if role != "judge" and present in aliases:
            aliases.setdefault(former, aliases[present])
    return aliases
