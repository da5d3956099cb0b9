"""Copying a study while people work on it."""

from pathlib import Path

from reviewer.key.key import Key
from reviewer.store.location import KEY_FILE, REVIEW_FILE
from reviewer.store.study import Study
from reviewer.store.whole_files import refuse_if_taken, staged


def back_up(study: Study, key: Key | None, folder: Path) -> str:
    """The copy is a study like any other. Gives the head of its chain."""
    refuse_if_taken(folder, "Name a new folder for each backup.")
    with staged(folder) as staging:
        staging.mkdir()
        # The study first: a key that is newer than its study still opens it, and an older one does not.
        study.database.copy_to(staging / REVIEW_FILE)
        if key:
            key.database.copy_to(staging / KEY_FILE, 0o600)
        with Study.open(staging) as copy:
            copy.database.path = study.path  # any damage is the original's
            copy.database.check_pages()
            return copy.log.head
