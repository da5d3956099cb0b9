"""What is published reads the key only after `unblind` has put that on the record."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from reviewer.key.key import Key
from reviewer.store.study import Study


def unblinded_key(study: Study, path: Path | None) -> AbstractContextManager[Key | None]:
    return Key.open(study, path) if study.unblinded else nullcontext()
