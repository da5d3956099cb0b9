"""What a study holds of a judge."""

from collections import Counter

from reviewer.judges.record import open_failures
from reviewer.store.study import Study


def judgments(name="m"):
    with Study.open("s") as study:
        return study.log.judgments("judge", author=name)


def failures(name="m"):
    with Study.open("s") as study:
        return Counter(failure.reason for failure in open_failures(study, name).values())


def log_length():
    with Study.open("s") as study:
        return study.log.length
