"""`plan`, partial overlap, and help from an automatic score."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.stats.assisted import assisted_mean
from reviewer.stats.planning import blind_sd, difference_shown, rough_difference_shown, tasks_needed
from tests.results.scored import CONDITIONS, ratings_of, runs_of, table_of

OPTIONS = ["no", "partly", "yes"]


@pytest.fixture(scope="module")
def reference(shared_data):
    return json.loads((shared_data / "oracles/planning.json").read_text())


def test_the_methods_match_the_reference(reference):
    for case in reference["tasks_needed"]["cases"]:
        assert tasks_needed(case["difference"], case["sd"], case["pairs"]) == case["tasks"]
    blind = reference["blind_variance"]
    assert blind_sd(blind["runs_by_task"]) ** 2 == pytest.approx(blind["variance"])
    for case in reference["judge_assisted"]["cases"]:
        people, judge = np.array(case["people"]), np.array(case["judge"])
        found = assisted_mean(people, judge[: people.size], judge, np.empty(0)).estimate
        assert [found.value, found.se, *found.ci] == pytest.approx(
            [case["estimate"], case["se"], *case["ci"]]
        )


@given(st.integers(20, 5000), st.floats(0.05, 1), st.integers(1, 20))
def test_tasks_and_difference_are_each_others_inverse(tasks, sd, pairs):
    difference = difference_shown(tasks, sd, pairs)
    assert tasks_needed(difference, sd, pairs) == tasks
    assert rough_difference_shown(tasks, sd, pairs) == pytest.approx(difference, rel=0.01)


def test_a_plan_gives_tasks_ratings_hours_and_the_command(cli):
    options = "--sd", 0.3, "--systems", 3, "--overlap", 0.25, "--minutes", 2
    found = cli.json("plan", "--difference", 0.1, *options)
    assert [found[name] for name in ("tasks", "ratings", "hours", "sd")] == [98, 368, 368 / 30, 0.3]
    back = cli.json("plan", "--hours", found["hours"], *options)
    assert (back["tasks"], back["difference"]) == (98, pytest.approx(0.1, abs=0.001))
    assert cli.json("plan", "--difference", 0.1, "--overlap", 0, "--rubric", "preference")["sd"] == 0.77
    out = cli("plan", "--difference", 0.1, "--tasks", 40, *options).out
    assert "The 40 tasks at hand can show a difference of 0.16" in out and "--sample 40 --overlap 0.25" in out
    assert "either --difference" in cli.refused("plan")
    assert "Allow 1.2 hours" in cli.refused("plan", "--hours", 1)


def test_a_pilot_gives_its_own_spread_without_the_key_and_a_small_or_flat_one_is_refused(cli):
    answers = {"x": ["yes"] * 20, "y": ["yes"] * 19 + [None]}
    study = cli.study(runs=runs_of(dict.fromkeys("xy", ["?"] * 20)))
    cli.rate(study, ratings_of(answers))
    refusal = cli.refused("plan", study, "--difference", 0.1)
    assert "this study has 19" in refusal and "(2 judgments to go). To plan now, add --sd 0.26" in refusal
    assert "--sample 16" in cli.refused("plan", cli.study(name="small"), "--hours", 9)
    cli.rate(study, ratings_of({"y": ["yes"] * 20}))
    assert "no variance" in cli.refused("plan", study, "--difference", 0.1)
    cli.rate(study, ratings_of({"y": ["partly", "yes"] * 10}))
    Path("sessions/s/key.db").unlink()
    found = cli.json("plan", study, "--difference", 0.1)
    assert (found["sd"], found["tasks"]) == (pytest.approx(0.125**0.5), 101)
    assert cli.json("plan", study, "--difference", 0.9)["tasks"] == 30
    assert "reviewer add s SOURCE --sample 81" in cli("plan", study, "--difference", 0.1).out


def numbered_runs(tasks, attempts=1, **fields):
    """Each diff ends with its system and task, so that a test can answer as it has been dealt."""
    runs = runs_of(dict.fromkeys("xy", ["?"] * tasks), attempts, **fields)
    return [run | {"diff": run["diff"] + f"+# {ord(run['system'])} {run['task'][1:]}\n"} for run in runs]


def dealt(cli, study, name):
    for item in cli.json("show", study, "--as", name):
        diff = next(section["text"] for section in item["sections"] if section["kind"] == "diff")
        system, task = map(int, diff.split()[-2:])
        yield item["item"], chr(system), task


@pytest.mark.parametrize(("tasks", "level"), [(40, "suite"), (24, "illustrative")])
def test_under_partial_overlap_rulings_stand_beside_the_result_and_twenty_tasks_make_a_suite(
    cli, tasks, level
):
    Path("p.json").write_text(json.dumps({"shared": CONDITIONS, "failures_kept": True}))
    study = cli.study("--overlap", 0.5, "--protocol", "p.json", runs=numbered_runs(tasks, 2))
    shares = {name: list(dealt(cli, study, name)) for name in ("ana", "bo")}
    split = next(each[0] for each in shares["ana"] if each in shares["bo"] and each[1] == "x")
    said = [
        (item, name, "solves", "no" if system == "y" or (item, name) == (split, "bo") else "yes")
        for name, own in shares.items()
        for item, system, _ in own
    ]
    cli.rate(study, said)
    cli.rate(study, [(split, "dee", "solves", "no", "why")], "--role", "adjudicator")
    cli("unblind", study)
    found = cli.json("compare", study)
    solves = found["criteria"]["solves"]
    assert solves["pairs"][0]["difference"] == pytest.approx(2 - 0.5 / tasks)
    assert solves["with_rulings"]["pairs"][0]["difference"] == pytest.approx(2 - 1 / tasks)
    assert found["claim_level"] == level


def partly_scored(cli, share=0.4, name="s"):
    """100 tasks. The tests and the judge follow the truth but for a few tasks, where they favour y."""
    rng = random.Random(0)
    truth = {
        (system, task): rng.random() < rate
        for task in range(100)
        for system, rate in (("x", 0.7), ("y", 0.4))
    }
    passed = {
        (system, task): good or (system == "y" and task % 9 == 0) for (system, task), good in truth.items()
    }
    study = cli.study(
        "--human-share",
        share,
        name=name,
        reviewers="ana",
        runs=numbered_runs(100, passed=lambda *run: passed[run]),
    )
    judged = [
        (f"{system}/{task}", "m", "solves", OPTIONS[2 * good]) for (system, task), good in passed.items()
    ]
    cli.rate(study, judged, "--role", "judge")
    said = {
        (s, task): (item, "ana", "solves", OPTIONS[2 * truth[s, task]])
        for item, s, task in dealt(cli, study, "ana")
    }
    return study, truth, passed, said


def test_tests_or_a_judge_narrow_the_interval_in_the_pairs_own_units(cli):
    study, truth, passed, said = partly_scored(cli)
    cli.rate(study, said.values())
    cli("unblind", study)
    drawn = sorted({task for _, task in said})
    people, tests = (np.array([float(of["x", n]) - of["y", n] for n in range(100)]) for of in (truth, passed))
    expected = assisted_mean(people[drawn], tests[drawn], tests, np.empty(0)).estimate
    for source in ("passed", "m"):
        pair = cli.json("compare", study, "--assist", source)["criteria"]["solves"]["pairs"][0]
        assert pair["assisted"]["ci"] == pytest.approx([2 * end for end in expected.ci])
        assert np.ptp(pair["assisted"]["ci"]) < 0.8 * np.ptp(pair["ci"])
    out = cli("compare", study, "--assist", "passed").out
    assert "people alone" in out and "times as many" in out


def test_help_is_refused_where_the_method_does_not_hold(cli):
    def refusal(name, share, change):
        study, _, _, said = partly_scored(cli, share, name)
        cli.rate(study, change(said))
        cli("unblind", study, "--early", "a test")
        return cli.refused("compare", study, "--assist", "passed")

    def with_a_chosen_task(said):
        task = next(task for task in range(100) if ("x", task) not in said)
        return [*said.values(), (f"x/{task}", "ana", "solves", "yes")]

    assert "needs 30" in refusal("few", 0.29, dict.values)
    assert "not been finished" in refusal("early", 0.4, lambda said: list(said.values())[1:])
    assert "did not draw at random" in refusal("chosen", 0.4, with_a_chosen_task)
    assert "--human-share" in cli.refused("compare", table_of(x=[1, 2], y=[2, 3]), "--assist", "passed")
