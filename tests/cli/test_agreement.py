import json

import pytest

from reviewer.model.record import Sheet
from reviewer.review.scoring import ScoringSession
from reviewer.store.study import Study
from tests.driving import write_rubric
from tests.results.scored import ratings_of, runs_of, table_of, write_table

ANSWERS = {"x": ["yes", "no", "partly"], "y": ["no", "no", "yes"]}


def test_every_reference_table_matches_through_the_command(cli, shared_data):
    for case in json.loads((shared_data / "oracles/agreement.json").read_text())["cases"]:
        options = [{"id": c, "value": v} for c, v in zip(case["categories"], case["values"], strict=True)]
        criterion = {"id": "q", "question": "?", "type": "scale", "level": case["level"], "options": options}
        rows = [(i, f"r{r}", answer) for i, row in enumerate(case["ratings"]) for r, answer in enumerate(row)]
        table, rubric = write_table(rows, ("item", "rater", "q")), write_rubric("r.json", [criterion])
        found = cli.json("agreement", table, "--rubric", rubric)["criteria"]["q"]
        expected = [
            case["expected"][name]["value"] for name in (f"alpha_{case['level']}", "percent_agreement")
        ]
        assert [found["alpha"], found["percent_agreement"]] == pytest.approx(expected, abs=1e-9), case["id"]


@pytest.mark.parametrize("name", ["summeval", "rankme", "mtbench_pairs"])
def test_real_ratings_match_without_a_rubric_and_the_assumption_is_stated(cli, shared_data, name):
    folder = shared_data / "ratings" / name
    found = cli.json("agreement", folder / "ratings.csv")
    for criterion, expected in json.loads((folder / "expected.json").read_text())["criteria"].items():
        entry = found["criteria"][criterion]
        assert [entry["alpha"], entry["percent_agreement"], entry["items"]] == pytest.approx(
            [expected[f"alpha_{entry['level']}"], expected["percent_agreement"], expected["pairable_items"]]
        )
    assert len(found["assumed"]) == len(found["criteria"])


def test_the_short_view_leaves_the_other_coefficients_to_full(cli):
    rows = [
        (item, rater, 1 + (item + len(rater) * (item > 4)) % 4, "x")
        for item in range(8)
        for rater in ("ana", "bo")
    ]
    table = write_table(rows, ("item", "rater", "q", "room"))
    rubric = write_rubric("r.json", [{"id": "q", "question": "?", "type": "scale", "options": [1, 2, 3, 4]}])
    short, full = (cli("agreement", table, "--rubric", rubric, *more).out for more in ([], ["--full"]))
    assert all(words in short for words in ("62%", "only 8 items", "Columns ignored: room"))
    assert all(
        words in full and words not in short for words in ("Fleiss", "AC1", "ICC", "Severity", "ana and bo")
    )


def test_a_study_needs_no_key_and_a_new_one_says_why_there_is_no_alpha(cli, tmp_path):
    study = cli.study()
    (tmp_path / "sessions/s/key.db").unlink()
    assert cli.json("agreement", study)["criteria"]["solves"]["undefined"] == "no answers yet"
    assert "no answers yet" in cli("agreement", study, "--full").out


def test_answers_changed_after_a_ruling_or_unblinding_are_counted_and_move_nothing(cli):
    study = cli.study(runs=runs_of(ANSWERS))
    cli.rate(
        study,
        ratings_of(ANSWERS, raters=["ana"]) + ratings_of(ANSWERS | {"y": ["yes", "no", "no"]}, raters=["bo"]),
    )
    before = cli.json("agreement", study)
    cli.rate(study, ratings_of({"y": ["no"]}, raters=["dee"]), "--role", "adjudicator")
    cli.rate(study, ratings_of({"y": ["no"]}, raters=["bo"]))
    cli("unblind", study, "--early", "a test")
    cli.rate(study, ratings_of({"y": [None, None, "yes"]}, raters=["bo"]))
    after = cli.json("agreement", study)
    assert after["criteria"] == before["criteria"]
    assert after["left_out"] == {"given after a ruling on the item": 1, "given after unblinding": 1}


@pytest.mark.parametrize(("seconds", "warned"), [(1, True), (9, True), (30, False)])
def test_an_implausibly_fast_reviewer_is_warned_of(cli, seconds, warned):
    with Study.open(cli.study(runs=runs_of(ANSWERS))) as study:
        for name, pace in (("ana", 60), ("bo", seconds)):
            session = ScoringSession(study, name)
            while work := session.next():
                session.submit(work, Sheet({"solves": "yes"}, seconds=pace))
    warnings = cli.json("agreement", "s")["warnings"]
    assert [each.startswith("bo was implausibly fast") for each in warnings] == [True] * warned


def test_a_rubric_is_refused_for_a_study_and_a_missing_table_is_named(cli):
    assert "a study has its own" in cli("agreement", cli.study(), "--rubric", "patch", status=2).err
    error = cli("agreement", "absent.csv", status=2).err
    assert "absent.csv" in error
    assert "study" not in error


@pytest.mark.parametrize("command", ["agreement", "compare"])
def test_values_whose_squares_would_overflow_are_refused(cli, command):
    assert "too large" in cli(command, table_of(x=[1e200, 0.5], y=[1, 2]), status=2).err
