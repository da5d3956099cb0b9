"""Small and lopsided studies, where correct figures can still mislead."""

from pathlib import Path

import pytest

from reviewer.model.record import Sheet
from tests.driving import RULES, SOLVES, scoring
from tests.results.report.pages import report
from tests.results.scored import ratings_of, runs_of, scored_study, write_table


def both(cli, study):
    return cli("compare", study, "--full").out, report(cli, study).text


def test_high_alpha_without_an_interval_is_not_to_be_relied_on(cli):
    rows = [(f"a{n}", "t0", "", rater, "q", 1) for n in range(7) for rater in ("ana", "bo")]
    for rater, answers in (("ana", "3332221"), ("bo", "3332211")):
        rows += [(f"b{n}", "t1", "", rater, "q", answer) for n, answer in enumerate(answers)]
    found = cli.json("agreement", write_table(rows))["criteria"]["q"]
    assert found["alpha"] > 0.8 and found["alpha_ci"] is None and found["verdict"] == "tentative"
    assert "rely on" not in found["reading"]
    assert "There is no interval: but for one task, every answer is the same." in found["reading"]


def test_other_reviewers_are_mentioned_only_when_they_were_slower(cli):
    study = cli.study()
    for name, seconds in (("ana", 1.0), ("bo", 0.6)):
        with scoring(study, name) as session:
            while work := session.next():
                session.submit(work, Sheet({"solves": "yes"}, seconds=seconds))
    ana, bo = cli.json("agreement", study)["warnings"]
    assert "others" not in ana and "where the others took 1.0 s" in bo


def test_an_interval_is_cut_to_the_scale_for_people_and_whole_in_json(cli):
    study = scored_study(cli, {"x": ["yes", "partly"], "y": ["no", "partly"]})
    assert cli.json("compare", study)["criteria"]["solves"]["pairs"][0]["ci"][1] == pytest.approx(13.7062)
    for text in both(cli, study):
        assert "−2.00 to 2.00" in text and "too few tasks to say" in text
        assert "13.71" not in text and "+15" not in text and "(2 tasks, too few" in text


def test_a_difference_without_an_interval_is_explained(cli):
    for text in both(cli, scored_study(cli, {"x": ["yes", "no"], "y": ["yes", "no"]})):
        assert "Where every task gave the same difference there is no interval" in text


def test_a_difference_larger_than_the_scale_is_never_called_findable(cli):
    for text in both(cli, scored_study(cli, {"x": ["yes", "no"] * 3, "y": ["no", "yes"] * 3})):
        assert "could not reliably find a difference of any size" in text and "easily missed" not in text


def test_only_a_system_with_empty_runs_has_a_row_without_them_and_none_broke_a_rule(cli):
    runs = [run | {"task": "t"} for run in runs_of({"x": ["yes", "yes"], "y": ["yes", ""]})]
    rules = RULES | {"stage": "product", "type": "scale", "options": RULES["options"][::-1]}
    study = cli.study(runs=runs, criteria=[rules])
    cli.rate(study, ratings_of({"x": ["kept"] * 2, "y": ["kept"]}, "rules"))
    cli("unblind", study)
    out = cli("compare", study).out
    assert out.count("without empty runs") == 1
    assert all("not found to have done wrong" in text for text in (out, report(cli, study).text))


def test_runs_that_nobody_scored_are_not_said_to_count_and_a_judge_is_offered(cli):
    answers = {"x": ["yes", "no"], "y": ["no", "no"]}
    study = cli.study(runs=runs_of(answers))
    cli.rate(study, ratings_of(answers, raters=["m"]), "--role", "judge")
    cli("unblind", study, "--early", "a test")
    out = cli("compare", study).out
    assert "so far" not in out and "reviewer compare s --judge m" in out
    cli.rate(study, ratings_of({"x": ["yes"]}, raters=["ana"]))
    out = cli("compare", study).out
    assert "for want of a score: 3 runs" in out and "so far: 1 item still awaiting" in out


def test_systems_judged_on_different_things_carry_a_caveat(cli):
    answers = {"x": ["yes", "no"], "y": ["no", "no"]}
    runs = [
        run | {"diff": "", "output": "Done."} if run["system"] == "y" else run for run in runs_of(answers)
    ]
    study = cli.study(runs=runs)
    cli.rate(study, ratings_of(answers))
    cli("unblind", study)
    for text in both(cli, study):
        assert "Judged on closing messages or steps, where other systems were judged on diffs: y." in text


def test_a_judge_with_no_usable_answer_is_named_once_and_a_bias_stays_on_its_scale(cli):
    answers = {"x": ["yes", "no"], "y": ["partly", "no"]}
    study = cli.study(runs=runs_of(answers), criteria=[SOLVES, SOLVES | {"id": "tidy"}])
    for criterion in ("solves", "tidy"):
        cli.rate(study, ratings_of(answers, criterion))
        contrary = {"x": ["no", "yes"], "y": ["no", "yes"]}
        cli.rate(study, ratings_of(contrary, criterion, ["m"]), "--role", "judge")
    cli("judge", study, "--as", "mistyped", "--command", "echo Hm", "--limit", 2, "--yes", status=1)
    cli("unblind", study)
    out, page = cli("calibrate", study).out, report(cli, study)
    assert out.split("Next:")[0].count("mistyped") == page.text.count("mistyped: It cannot") == 1
    assert not any("mistyped" in row for row in page.rows)
    assert "kappa −0." in out and "-0." not in out and "0.0%*" in out and "not the alpha" in out
    assert any("+0.25 −2.00 to 2.00" in row for row in page.rows)


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        (["-o", "x.XLSX"], ".csv"),
        (["-o", "x.json"], ".jsonl"),
        (["-o", "x.jsonl.gz"], "compress"),
        (["-o", "x.html"], "reviewer report"),
        (["-o", "x.csv", "--format", "jsonl"], "leave --format out"),
    ],
)
def test_export_refuses_an_ending_that_promises_another_format(cli, options, cure):
    assert cure in cli.refused("export", cli.study(), *options)


def test_a_report_is_named_after_its_study_by_default(cli):
    assert "Wrote s-report.html." in cli("report", f"sessions/{cli.study()}/").out
    assert "</html>" in Path("s-report.html").read_text(encoding="utf-8")
