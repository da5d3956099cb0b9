"""--overlap, --once, --like and --reuse."""

from collections import Counter, defaultdict
from pathlib import Path

import pytest

from reviewer.model.record import Sheet
from tests.driving import SOLVES, SYSTEMS, a_diff, score, scoring, some_runs, write_runs


def panels(cli, names):
    found = defaultdict(set)
    for name in names:
        for item in cli.json("show", "s", "--as", name):
            found[item["task"]].add(name)
    return found


def bases(cli, study, criterion="solves"):
    cli("unblind", study, "--early", "test")
    return Counter(record["final"][criterion]["basis"] for record in cli.export(study))


def with_twins(tasks=2, first_task=0):
    """The first two systems make the same change."""
    runs = some_runs(tasks, first_task=first_task)
    return [run | {"diff": a_diff(0)} if run["system"] in SYSTEMS[:2] else run for run in runs]


def test_overlap_gives_a_share_of_whole_tasks_a_second_reviewer_and_evens_the_loads(cli):
    names = ("ana", "bo", "cy")
    cli.study("--overlap", 0.25, runs=some_runs(tasks=12), reviewers=",".join(names))
    assert Counter(map(len, panels(cli, names).values())) == {1: 9, 2: 3}
    assert [len(cli.items("s", "--as", name)) for name in names] == [15, 15, 15]
    cli("add", "s", write_runs("more.jsonl", some_runs(tasks=16, systems=["elm"])))
    assert Counter(map(len, panels(cli, names).values())) == {1: 12, 2: 4}


@pytest.mark.parametrize("options", [["--reviewers", "ana"], ["--reviewers", "ana,bo", "--per-item", 2]])
def test_overlap_needs_a_second_reviewer_and_no_other_number(cli, options):
    assert "--overlap" in cli.refused(
        "new", "s", write_runs("r.jsonl", some_runs()), "--overlap", 0.5, *options
    )


def test_new_says_what_each_option_would_save(cli):
    arguments = "new", "s", write_runs("r.jsonl", with_twins(4)), "--reviewers", "ana,bo", "--dry-run"
    assert cli.json(*arguments)["savings"] == {"--once": 8, "--overlap 0.25": 9}
    assert "of 24 judgments, --once would save 8" in cli(*arguments).out
    assert cli.json(*arguments, "--once", "--overlap", 0.25)["savings"] == {}


def test_identical_items_are_dealt_once_even_when_they_come_later(cli):
    cli.study("--once", runs=with_twins())
    late = [run | {"diff": a_diff(0)} for run in some_runs(tasks=2, systems=["elm"])]
    cli("add", "s", write_runs("more.jsonl", late))
    assert [len(score("s", name)) for name in ("ana", "bo")] == [4, 4]
    cli("verify", "s")
    assert bases(cli, "s") == {"unanimous": 4, "same-as": 4}


def test_a_copy_and_a_reuse_withhold_what_was_written_on_recognising_the_original(cli):
    why = {"id": "why", "question": "Why?", "type": "text"}
    cli.study("--once", runs=with_twins(), criteria=(SOLVES, why), reviewers="ana")
    with scoring("s", "ana") as session:
        while work := session.next():
            session.submit(work, Sheet({"solves": "yes", "why": "my hunch"}, flag="recognised"))
    assert "hunch" not in cli("export", "s").out + cli("export", "s", "--format", "csv").out
    assert cli.json("new", "t", "s-runs.jsonl", "--like", "s", "--reuse", "s")["reused"]
    assert b"hunch" not in Path("sessions/t/review.db").read_bytes()
    assert "same-as" in bases(cli, "s")
    assert all(record["final"]["why"]["answer"] == "my hunch" for record in cli.export("s"))


def test_an_identical_pair_ties_unseen_and_a_copy_keeps_its_own_sides(cli):
    cli.study("--once", "--pairs", "--rubric", "preference", runs=with_twins(6), reviewers="ana")
    assert len(score("s", "ana")) == 6
    cli("unblind", "s")
    winners = defaultdict(list)
    for record in cli.export("s"):
        answer, runs = record["final"]["preference"]["answer"], record["runs"]
        winner = "tie" if answer == "tie" else runs["ab".index(answer)]["system"]
        winners[runs[0]["task"]].append("twin" if winner in SYSTEMS[:2] else winner)
    assert {tuple(sorted(each)) for each in winners.values()} <= {
        ("tie", "twin", "twin"),
        ("cedar-agent", "cedar-agent", "tie"),
    }


def test_like_takes_everything_but_the_seed_and_what_is_given_again(cli):
    runs = [{"case": run.pop("task"), **run} for run in some_runs(tasks=8)]
    cli.study("--overlap", 0.5, "--hide", "prices", "--map", "task=case", runs=runs, reviewers="ana,bo")
    made = cli.json("new", "t", "s-runs.jsonl", "--like", "s")
    assert (made["rubric"], made["reviewers"]) == ("test", {"ana": 18, "bo": 18})
    assert "prices" not in cli("show", "t").out
    assert not set(cli.items("s")) & set(cli.items("t"))
    other = cli.json("new", "u", "s-runs.jsonl", "--like", "s", "--per-item", 2, "--reviewers", "cy,dee")
    assert other["reviewers"] == {"cy": 24, "dee": 24}


def test_only_tasks_in_which_nothing_changed_are_reused(cli):
    cli.study()
    score("s", "ana"), score("s", "bo")
    runs = some_runs(tasks=5)
    runs[0]["diff"] = a_diff(999)
    arguments = write_runs("next.jsonl", runs), "--like", "s"
    assert cli.json("new", "t", *arguments, "--dry-run")["savings"]["--reuse"] == 18
    out = cli("new", "t", *arguments, "--reuse", "s", "--rubric", "patch", "--dry-run").out
    assert "found nothing: 3 tasks scored under a rubric that differs in solves, merge and the instr" in out
    made = cli.json("new", "t", *arguments, "--reuse", "s")
    assert (made["reused"], made["reviewers"]) == (9, {"ana": 6, "bo": 6})
    assert "not reused: 1 task" in "".join(made["notices"]) and "looks different" in "".join(made["notices"])

    late = cli.json("add", "t", write_runs("late.jsonl", some_runs(tasks=1, systems=["elm"], first_task=1)))
    assert late["reviewers"] == {"ana": 10, "bo": 10}
    score("t", "ana"), score("t", "bo")
    cli("verify", "t")
    assert bases(cli, "t") == {"unanimous": 10, "reused": 6}


def test_a_sample_that_reuses_takes_the_earlier_sample_first(cli):
    cli.study("--sample", 2, runs=some_runs(tasks=30), reviewers="ana")
    score("s", "ana")
    assert "sample of 2 tasks, as s is" in cli("new", "t", "s-runs.jsonl", "--like", "s", "--dry-run").out
    made = cli.json("new", "t", "s-runs.jsonl", "--like", "s", "--reuse", "s", "--sample", 3)
    assert (made["tasks"], made["reused"], made["reviewers"]) == (3, 6, {"ana": 3})


def test_next_week_says_who_and_what_is_not_carried_over_and_why(cli):
    cli.study("--systems", SYSTEMS[0], runs=some_runs(tasks=2), reviewers="ana,bo")
    cli.rate("s", [("alder-agent/t0", "ana", "solves", "no"), ("alder-agent/t0", "bo", "solves", "yes")])
    cli("assign", "s", "--from", "bo", "--no-replacement")
    again = "new", "t", "s-runs.jsonl", "--like", "s", "--dry-run"
    assert "Not taken: its --systems; bo, whose work there was handed on." in cli(*again).out
    out = cli(*again, "--reuse", "s", "--systems", SYSTEMS[0], "--reviewers", "cy").out
    assert "1 task with a dispute" in out and "1 task not fully scored" in out and "Not taken" not in out
