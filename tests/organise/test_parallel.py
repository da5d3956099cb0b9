import subprocess
import sys

import pytest

from tests.driving import REVIEWER, score, snapshot, some_runs, sql, write_runs

LARGE = [run | {"diff": run["diff"] + "+# padding\n" * 15_000} for run in some_runs(tasks=12)]
WITH_WORKERS_THAT_DIE = """
import os
from reviewer.cli.main import main
from reviewer.organise import parallel, verify
parallel._usable_cores = lambda: 2
verify._LARGE_FILE = 0
parallel._start_worker = lambda *_: os._exit(9)
main()
"""
AS_IF_LARGE = """
from reviewer.cli.main import main
from reviewer.organise import parallel, verify
parallel._usable_cores = lambda: 2
verify._LARGE_FILE = 0
main()
"""


def as_if_large(*arguments):
    return subprocess.run([sys.executable, "-c", AS_IF_LARGE, *arguments], capture_output=True, text=True)


def test_a_study_large_enough_for_workers_is_the_one_that_a_single_process_makes(cli, monkeypatch):
    arguments = [write_runs("runs.jsonl", LARGE), "--seed", "1"]
    subprocess.run([*REVIEWER, "new", "several", *arguments], check=True, capture_output=True)
    monkeypatch.setattr("reviewer.organise.parallel._MOST_WORKERS", 1)
    cli("new", "single", *arguments)
    several, single = (
        sql(f"sessions/{name}/review.db", "SELECT * FROM items") for name in ("several", "single")
    )
    assert several == single and len(single) == 36
    cli("verify", "several")


@pytest.mark.parametrize("command", [["new", "t", "s-runs.jsonl"], ["reblind", "s", "--hide", "sum"]])
def test_a_killed_worker_is_an_error_that_changes_nothing(cli, command):
    cli.study(runs=LARGE)
    before = snapshot()
    ended = subprocess.run([sys.executable, "-c", WITH_WORKERS_THAT_DIE, *command], capture_output=True)
    assert ended.returncode == 2 and b"a worker process was killed" in ended.stderr
    assert snapshot() == before


def test_merge_does_not_blame_the_packet_for_a_killed_worker(cli):
    cli("pack", cli.study(), "--as", "ana", "-o", "ana.packet")
    command = [sys.executable, "-c", WITH_WORKERS_THAT_DIE, "merge", "s", "ana.packet"]
    ended = subprocess.run(command, capture_output=True)
    assert ended.returncode == 2 and b"Free some memory" in ended.stderr


def test_a_record_checked_on_another_core_merges_and_verifies(cli):
    cli("pack", cli.study(), "--as", "ana", "-o", "ana.packet")
    score("ana.packet", "ana")
    assert as_if_large("merge", "s", "ana.packet").returncode == 0
    assert as_if_large("verify", "s").returncode == 0
    assert cli.json("status", "s")["judgments"] == 12


@pytest.mark.parametrize("body", ["""replace(body, '"solves":"no"', '"solves":"yes"')""", "'nonsense'"])
def test_the_other_core_names_an_altered_entry_whatever_this_one_makes_of_it(cli, body):
    cli("pack", cli.study(), "--as", "ana", "-o", "ana.packet")
    score("ana.packet", "ana", solves="no")
    score("s", "bo", solves="no")
    for file, command in (
        ("ana.packet", ["merge", "s", "ana.packet"]),
        ("sessions/s/review.db", ["verify", "s"]),
    ):
        sql(file, f"UPDATE log SET body = {body} WHERE kind = 'judgment'")
        before, ended = snapshot(), as_if_large(*command)
        assert ended.returncode and "has been altered" in ended.stderr and "Traceback" not in ended.stderr
        assert snapshot() == before
