import json
from pathlib import Path

import pytest

from reviewer.model.record import LineNote, Sheet, Tag
from tests.driving import scoring
from tests.results.scored import ratings_of, runs_of, scored_study, write_table
from tests.results.test_checks import PREFERENCE

ANSWERS = {
    "x": ["yes", "yes", "yes", "no"],
    "y": ["partly", "no", "yes", "partly"],
    "z": ["yes"] * 3 + ["no"],
}
HOSTILE = "[bold]\x1b]0;owned\x07"


def tag(cli, study, *rows):
    cli("tag", study, write_table(rows, ("item", "rater", "tag", "note"), "tags.csv"))


def test_the_last_system_is_set_against_the_first_with_its_worst_loss_first(cli):
    study = cli.study(runs=runs_of(ANSWERS))
    cli.rate(study, [(*row[:4], f"about {row[0]} {HOSTILE}") for row in ratings_of(ANSWERS)])
    tag(cli, study, ("y/1", "ana", "gave-up", ""), ("y/1", "bo", "gave-up", ""), ("x/3", "bo", "gave-up", ""))
    assert "still blind" in cli.refused("explain", study)
    cli("unblind", study)
    tag(cli, study, ("y/0", "ana", "hindsight", "now that I know"))

    found = cli.json("explain", study)
    assert [found[name] for name in ("system", "versus", "won", "tied", "lost")] == ["y", "x", 1, 1, 2]
    worst, other = found["losses"]
    assert (worst["task"], worst["difference"], other["difference"]) == ("t1", -1, -0.5)
    assert (worst["notes"], worst["tags"], len(worst["items"])) == ([f"about y/1 {HOSTILE}"], ["gave-up"], 2)
    assert found["tags"] == {
        "gave-up": {name: {"n": n, "d": 4} for name, n in zip("xyz", (1, 1, 0), strict=True)}
    }
    assert found["tags_after_unblinding"]["hindsight"]["y"] == {"n": 1, "d": 4}
    assert found["answers"]["solves.partly"]["y"] == {"n": 2, "d": 4}
    out = cli("explain", study).out
    assert "y won 1, tied 1 and lost 2 of 4 tasks" in out and "exploratory" in out
    assert "about y/1 [bold]" in out and "\x1b" not in out


def test_systems_and_the_criterion_can_be_named_and_wrong_names_are_explained(cli):
    study = scored_study(cli, ANSWERS)
    found = cli.json("explain", study, "--system", "X", "--versus", "y", "--criterion", "solves")
    assert [(loss["task"], loss["difference"]) for loss in found["losses"]] == [("t3", -1)]
    assert cli.json("explain", study, "--system", "x")["versus"] == "z"
    assert "Systems: x, y and z" in cli.refused("explain", study, "--system", "w")
    assert "itself" in cli.refused("explain", study, "--system", "x", "--versus", "x")
    assert "It has solves" in cli.refused("explain", study, "--criterion", "solved")


def test_a_pairs_notes_and_tags_go_to_the_run_on_their_side(cli):
    runs = runs_of(dict.fromkeys("xy", ["?"] * 3))
    runs = [run | {"diff": run["diff"] + f"+# {ord(run['system'])}\n"} for run in runs]
    study = cli.study("--pairs", runs=runs, criteria=[PREFERENCE], reviewers="ana")
    with scoring(study, "ana") as session:
        while work := session.next():
            good, bad = (next(s for s in work.item.sections if f"# {ord(n)}" in s.text) for n in "xy")
            notes = [
                LineNote(s.title, s.side, 1, 1, "the line", text)
                for s, text in ((good, "neat"), (bad, "odd"))
            ]
            tags = (Tag("sloppy", bad.side),)
            session.submit(work, Sheet({"better": good.side}, line_notes=tuple(notes), tags=tags))
    cli("unblind", study)
    found = cli.json("explain", study)
    assert (found["system"], found["lost"]) == ("y", 3)
    assert {(loss["difference"], *loss["notes"], *loss["tags"]) for loss in found["losses"]} == {
        (-1, "odd", "sloppy")
    }
    assert found["tags"]["sloppy"] == {"x": {"n": 0, "d": 3}, "y": {"n": 3, "d": 3}}
    assert "the line" in cli("explain", study).out


def test_a_line_note_is_cited_by_its_file_and_line_which_a_report_names_only_with_code(cli):
    diff = (
        "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x\n+y\n"
        "--- a/src/prix é.py\n+++ b/src/prix é.py\n@@ -1 +1,2 @@\n top\n+more\n"
        "@@ -40,3 +41,4 @@\n kept\n-gone\n+first\n+second\n last\n"
    )
    places = {"+y": "a.py:1", "-gone": "src/prix é.py, old line 41", "+second": "src/prix é.py:43"}
    places |= {" last": "src/prix é.py:44", "+++ b/a.py": "a.py"}
    study = cli.study(runs=[run | {"diff": diff} for run in runs_of({"x": ["?"]})], reviewers="ana")
    with scoring(study, "ana") as session:
        work = session.next()
        change = work.item.sections[-1]
        numbers = {line: number for number, line in enumerate(change.text.split("\n"), 1)}
        notes = [LineNote(change.title, "", numbers[line], numbers[line], line, "why") for line in places]
        session.submit(work, Sheet({"solves": "no"}, line_notes=tuple(notes)))
    cli("unblind", study)
    remarks = cli.json("explain", study)["lowest"][0]["remarks"]
    assert {each["quote"]: each["place"] for each in remarks} == places
    assert "ana (a.py:1): why" in cli("explain", study).out
    for extras, is_named in (([], False), (["--include", "code"], True)):
        cli("report", study, "-o", "r.md", "--include", "examples", *extras)
        assert ("a.py" in Path("r.md").read_text("utf-8")) == is_named


def test_one_system_with_tags_and_no_scores_is_still_explained(cli):
    study = cli.study(runs=runs_of({"x": ["?"] * 3}))
    tag(cli, study, ("x/1", "ana", "gave-up", "stopped at once"))
    cli("unblind", study, "--early", "a test")
    found = cli.json("explain", study)
    assert (found["versus"], found["losses"], found["tags"]) == (
        None,
        [],
        {"gave-up": {"x": {"n": 1, "d": 1}}},
    )
    assert "stopped at once" in cli("explain", study).out


def test_a_tasks_own_points_are_scored_explained_and_calibrated(cli):
    points = {"id": "points", "question": "Which?", "type": "checklist", "options_from": "rubric"}
    own = [{"text": "Adds up", "weight": 3}, {"text": "Keeps order"}]
    tasks = [{"task": f"t{n}", "rubric": own[::step]} for n, step in enumerate((1, -1))]
    Path("tasks.jsonl").write_text("\n".join(map(json.dumps, tasks)))
    answers = {"x": ["1;2", "1;2"], "y": ["1", "1"]}
    study = cli.study("--tasks", "tasks.jsonl", runs=runs_of(answers), criteria=[points])
    cli.rate(study, ratings_of(answers, "points"))
    cli.rate(study, ratings_of(answers | {"y": ["1", "1;2"]}, "points", ["m"]), "--role", "judge")
    cli("unblind", study)
    found = cli.json("compare", study)["criteria"]["points"]
    assert found["by_task"] == {"t0": {"x": 1, "y": 0.75}, "t1": {"x": 1, "y": 0.25}}
    assert "Missed: Adds up" in cli("explain", study).out
    judged = cli.json("calibrate", study)["judges"]["m"]["criteria"]
    assert [judged["points"]["matches"][part] for part in "nd"] == [7, 8]
    assert judged["points.score"]["bias"] == pytest.approx(0.75 / 4)


def test_people_are_set_against_a_verdict_and_passed_but_rejected_comes_first(cli):
    verdicts = {"x": ["ok", "bad", "ok", "ok"], "y": ["ok", "bad", "ok", ""], "z": ["ok"] * 3 + ["bad"]}
    study = scored_study(
        cli, ANSWERS, tests=lambda s, t: {"verdict": verdicts[s][t], "passed": verdicts[s][t] == "ok"}
    )
    found = cli.json("compare", study, "--verdict", "tests.verdict=OK")["verdict"]
    assert found["systems"]["y"] == {"ok": {"runs": 2, "mean": 0.75}, "bad": {"runs": 1, "mean": 0}}
    conflicts = [
        (each["system"], each["task"], each["verdict"], each["value"]) for each in found["conflicts"]
    ]
    assert (conflicts, found["without_verdict"]) == ([("x", "t3", "ok", 0), ("x", "t1", "bad", 1)], {"y": 1})
    assert (
        "Passed the tests, rejected by people: 1 run"
        in cli("compare", study, "--verdict", "tests.passed").out
    )
    assert "--verdict tests.verdict=VALUE" in cli.refused("compare", study, "--verdict", "tests.verdict")
    assert "It has bad and ok" in cli.refused("compare", study, "--verdict", "tests.verdict=fine")
    assert 'no run has a field "test"' in cli.refused("compare", study, "--verdict", "test")
