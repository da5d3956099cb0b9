"""Waiting for another program's lock, and what comes between working a change out and writing it."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from reviewer.model.errors import ReviewerError
from reviewer.model.record import Sheet
from reviewer.organise import recording
from reviewer.store.database import StorageError, reporting_waits
from reviewer.store.study import Study
from tests.driving import RULES, SOLVES, score, scoring, some_runs, write_rubric

FILE = "sessions/s/review.db"


def test_a_wait_is_reported_once_and_can_be_given_up(cli, monkeypatch):
    monkeypatch.setattr("reviewer.store.database._REPORT_AFTER_SECONDS", 0.1)
    with Study.open(cli.study()) as study, closing(sqlite3.connect(FILE, check_same_thread=False)) as other:
        other.execute("BEGIN EXCLUSIVE")
        reported = []
        with reporting_waits(
            lambda path: (reported.append(path), threading.Timer(0.3, other.rollback).start())
        ):
            assert study.people("reviewer") == ["ana", "bo"]
        assert reported == [study.path]
        other.execute("BEGIN EXCLUSIVE")
        study.database.stop_waiting()
        with pytest.raises(StorageError, match="another program is holding it"):
            study.people("reviewer")


def test_a_study_that_was_moved_while_open_is_not_called_read_only(cli):
    with scoring(cli.study(), "ana") as session:
        work = session.next()
        Path("sessions/s").rename("sessions/moved")
        with pytest.raises(ReviewerError, match="was moved"):
            session.submit(work, Sheet({"solves": "yes"}))
    cli("verify", "moved")


def test_an_old_sqlite_is_named_and_the_file_not_blamed(cli, monkeypatch):
    cli.study()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    assert "needs 3.35" in cli.refused("status", "s")


def meanwhile(monkeypatch, module, act):
    """Run `act` once the command has worked its change out. It would fail if the command held the lock."""
    monkeypatch.setattr("reviewer.store.database.BUSY_SECONDS", 0)
    acts = [act]

    def interrupted(study, work_out, write):
        return recording.record_change(study, lambda: (work_out(), acts and acts.pop()())[0], write)

    monkeypatch.setattr(f"reviewer.organise.{module}.record_change", interrupted)
    return acts


@pytest.mark.parametrize(
    ("module", "command"),
    [
        ("imports", ["import", "s", "ana.csv"]),
        ("merging", ["merge", "s", "ana.packet"]),
        ("packing", ["pack", "s", "--as", "ana"]),
        ("assign", ["assign", "s", "--add", "cy", "--from", "ana"]),
        ("amend", ["amend", "s", "v2.json"]),
    ],
)
def test_reviewers_go_on_while_a_change_is_worked_out_and_lose_nothing(cli, monkeypatch, module, command):
    runs = some_runs(2, steps=True)
    cli("pack", cli.study(runs=runs, criteria=(SOLVES, RULES)), "--as", "ana", "-o", "ana.packet")
    score("ana.packet", "ana", most=2)
    Path("ana.csv").write_text("item,rater,solves\n" + "".join(f"{run['id']},ana,yes\n" for run in runs[1:]))
    write_rubric("v2.json", (SOLVES | {"options": ["no", "yes"]}, RULES))
    pending = meanwhile(monkeypatch, module, lambda: (score("s", "ana", most=4), score("s", "bo", most=7)))
    cli(*command)
    assert not pending
    assert cli.json("status", "s")["judgments"] >= 7
    cli("verify", "s")


def test_an_import_that_an_unblinding_overtakes_is_worked_out_again(cli, monkeypatch):
    [code] = cli.items(cli.study(runs=some_runs()[:1]))
    meanwhile(monkeypatch, "imports", lambda: cli("unblind", "s", "--early", "a test"))
    cli.rate("s", [(code, "ana", "solves", "yes")])
    with Study.open("s") as study:
        assert [each.marks for each in study.log.judgments()] == [("after-unblinding",)]
