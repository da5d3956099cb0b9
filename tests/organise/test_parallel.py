import subprocess

from tests.driving import REVIEWER, some_runs, sql, write_runs


def test_a_study_large_enough_for_workers_is_the_one_that_a_single_process_makes(cli, monkeypatch):
    runs = [run | {"diff": run["diff"] + "+# padding\n" * 15_000} for run in some_runs(tasks=12)]
    arguments = [write_runs("runs.jsonl", runs), "--seed", "1"]
    subprocess.run([*REVIEWER, "new", "several", *arguments], check=True, capture_output=True)
    monkeypatch.setattr("reviewer.organise.making.parallel._MOST_WORKERS", 1)
    cli("new", "single", *arguments)
    several, single = (
        sql(f"sessions/{name}/review.db", "SELECT * FROM items") for name in ("several", "single")
    )
    assert several == single and len(single) == 36
    cli("verify", "several")
