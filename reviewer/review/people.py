"""Who is at the keyboard when no name is given, and whose name says that they are no person."""

import getpass
from contextlib import suppress

from reviewer.model.errors import ReviewerError
from reviewer.model.text import listed
from reviewer.store.study import Study


def is_simulated(name: str) -> bool:
    return "simulated" in name.casefold()


def login_name() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "me"


def default_reviewer(study: Study) -> str:
    """The packet's holder, the only reviewer, or the one named like this login."""
    known = study.people("reviewer")
    if study.packet or len(known) == 1:
        return study.packet.holder if study.packet else known[0]
    if found := study.find_person(login_name(), "reviewer"):
        return found
    raise ReviewerError("say who you are", f"Pass --as NAME. Reviewers: {listed(known)}.", str(study.path))


def default_adjudicator(study: Study) -> str:
    return study.packet.holder if study.packet else login_name()
