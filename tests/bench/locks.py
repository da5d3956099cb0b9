"""For how long each organiser's command keeps a reviewer from saving.

    python -m tests.bench.locks [30000]

While a command runs, another connection tries to take the file for writing every few milliseconds.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing

from tests.bench.scale import NAMES, TWO_CRITERIA, score_everything, write_ratings, write_runs
from tests.bench.screen_speed import WORDS
from tests.driving import REVIEWER, SOLVES, write_rubric


def longest_wait(*arguments):
    process = subprocess.Popen([*REVIEWER, *map(str, arguments)], stdout=subprocess.DEVNULL)
    began = free = time.perf_counter()
    longest = 0.0
    with closing(
        sqlite3.connect(f"sessions/{arguments[1]}/review.db", timeout=0, isolation_level=None)
    ) as probe:
        while process.poll() is None:
            try:
                # A commit needs the exclusive lock, so a long read counts too.
                probe.executescript("BEGIN EXCLUSIVE; ROLLBACK")
                free = time.perf_counter()
            except sqlite3.OperationalError:
                longest = max(longest, time.perf_counter() - free)
            time.sleep(0.005)
    assert process.returncode == 0, arguments
    label = " ".join(map(str, [arguments[0], *arguments[2:4]]))
    print(f"{label:<32}held for {longest:.2f} s of {time.perf_counter() - began:.1f} s", flush=True)


def measure(size):
    runs, rubric = write_runs("runs.jsonl", range(size)), write_rubric("rubric.json", TWO_CRITERIA)
    making = ["new", "s", runs, "--rubric", rubric, "--reviewers", ",".join(NAMES), "--per-item", "3"]
    subprocess.run([*REVIEWER, *making], stdout=subprocess.DEVNULL, check=True)
    for name in ("packets", "scored"):
        shutil.copytree("sessions/s", f"sessions/{name}")

    longest_wait("reblind", "packets", "--hide", WORDS[0])
    longest_wait("add", "packets", write_runs("more.jsonl", range(size, size + size // 10)))
    longest_wait("pack", "packets", "--as", "ana", "-o", "ana.packet")
    score_everything("ana.packet")
    longest_wait("merge", "packets", "ana.packet")
    longest_wait("assign", "packets", "--from", "bo", "--add", "eve")
    score_everything("scored")
    longest_wait("queue", "scored")
    longest_wait("assign", "scored", "--third-opinion", "--add", "eve")
    longest_wait("amend", "scored", write_rubric("v2.json", [SOLVES | {"options": ["no", "yes"]}]))
    longest_wait("import", "s", write_ratings("ratings.csv", size, NAMES))
    longest_wait("verify", "s")
    longest_wait("backup", "s")
    longest_wait("retract", "s", "--last-import", "--reason", "a benchmark")
    longest_wait("unblind", "s", "--early", "a benchmark")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure(int(sys.argv[1]) if sys.argv[1:] else 30_000)
        os.chdir("/")
