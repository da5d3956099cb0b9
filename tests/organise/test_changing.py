from pathlib import Path

from tests.driving import (
    RULES,
    SOLVES,
    SYSTEMS,
    adjudicating,
    rule,
    score,
    scoring,
    some_runs,
    sql,
    write_rubric,
    write_runs,
)

TIDY = SOLVES | {"id": "tidy"}


def loads(cli):
    return {reviewer["name"]: reviewer["total"] for reviewer in cli.json("status", "s")["reviewers"]}


def test_added_items_are_mixed_among_those_not_begun_in_the_plan_and_in_storage(cli):
    done = score(cli.study(runs=some_runs(tasks=10)), "ana", most=4)
    old = set(cli.items("s"))
    cli("add", "s", write_runs("more.jsonl", some_runs(tasks=10, first_task=10)))
    listed = cli.items("s", "--as", "ana")
    late = [code not in old for code in listed]
    assert listed[:4] == done and late[4:6] == [False, False] and late != sorted(late)
    assert [
        code for (code,) in sql("sessions/s/review.db", "SELECT code FROM items ORDER BY rowid")
    ] == sorted(listed)
    assert cli.json("status", "s")["runs"] == 60
    cli("verify", "s")


def test_a_file_already_read_and_a_dry_run_add_nothing(cli):
    head = cli.json("status", cli.study())["head"]
    assert "Added nothing" in cli("add", "s", "s-runs.jsonl").out
    assert "Added nothing" in cli("add", "s", write_runs("part.jsonl", some_runs()[:2])).out
    assert (
        "would add 3 runs" in cli("add", "s", write_runs("more.jsonl", some_runs(tasks=5)), "--dry-run").out
    )
    assert cli.json("status", "s")["head"] == head
    assert cli.json("add", "s", "more.jsonl")["new_runs"] == 3


def test_an_id_with_other_content_is_refused_but_a_run_without_one_is_a_further_attempt(cli):
    nameless = [{name: value for name, value in run.items() if name != "id"} for run in some_runs(tasks=1)]
    cli.study(runs=[*nameless, some_runs()[-1]])
    assert "other content" in cli.refused(
        "add", "s", write_runs("a.jsonl", [some_runs()[-1] | {"output": "x"}])
    )
    cli("add", "s", write_runs("b.jsonl", [nameless[0] | {"output": "x"}]))
    cli("unblind", "s", "--early", "test")
    assert {"alder-agent/t0/1", "alder-agent/t0/2"} <= {record["run"]["id"] for record in cli.export("s")}


def test_a_late_system_is_warned_of_and_its_runs_join_their_tasks_reviewers_and_prompt(cli):
    score(cli.study(reviewers="ana,bo,cy"), "ana", most=1)
    late = [run | {"prompt": "Short."} for run in some_runs(systems=["larch-agent"])]
    assert "came after scoring began" in cli("add", "s", write_runs("late.jsonl", late)).out
    assert "Short." not in cli("show", "s").out
    for name in ("ana", "bo", "cy"):
        tasks = [item["task"] for item in cli.json("show", "s", "--as", name)]
        assert {tasks.count(task) for task in tasks} == {4}


def test_before_scoring_a_new_systems_name_is_masked_in_the_old_items_too(cli):
    cli.study(runs=[{"task": "t", "system": "alder-agent", "output": "Unlike larch-agent, I checked."}])
    added = cli(
        "add", "s", write_runs("b.jsonl", [{"task": "t", "system": "larch-agent", "output": "Done."}])
    )
    assert "after scoring began" not in added.out
    assert b"larch" not in Path("sessions/s/review.db").read_bytes()


def test_added_runs_are_paired_with_old_ones(cli):
    cli.study("--pairs", "--rubric", "preference", runs=some_runs(systems=SYSTEMS[:2]))
    assert cli.json("add", "s", write_runs("c.jsonl", some_runs(systems=SYSTEMS[2:])))["items"] == 12
    cli("verify", "s")


def test_a_key_from_before_an_add_is_refused_and_one_from_after_a_backup_still_opens(cli):
    cli("backup", cli.study(), "old/copy")
    cli("add", "s", write_runs("more.jsonl", some_runs(first_task=4)))
    assert "older than the study" in cli.refused("audit", "s", "--key", "old/copy/key.db")
    cli("verify", "old/copy", "--key", "sessions/s/key.db")


def test_a_new_reviewer_takes_a_fair_share_of_tasks_not_yet_begun(cli):
    begun = score(cli.study(runs=some_runs(tasks=9)), "ana", most=1)
    cli("assign", "s", "--add", "cy")
    assert loads(cli) == {"ana": 18, "bo": 18, "cy": 18}
    assert cli.items("s", "--as", "ana")[:1] == begun
    cli("verify", "s")


def test_an_absent_reviewers_unfinished_tasks_move_whole_and_their_judgments_stay(cli):
    score(cli.study(), "ana", most=4)
    assert "--add NAME" in cli.refused("assign", "s", "--from", "ana")
    cli("assign", "s", "--from", "ana", "--add", "cy")
    assert loads(cli) == {"ana": 4, "bo": 12, "cy": 9}
    assert cli.json("status", "s")["judgments"] == 4
    cli("add", "s", write_runs("more.jsonl", some_runs(tasks=1, first_task=9)))
    assert loads(cli) == {"ana": 4, "bo": 15, "cy": 12}


def test_every_item_can_be_brought_up_to_more_reviewers(cli):
    cli("assign", cli.study(reviewers="ana"), "--add", "bo", "--per-item", 2)
    assert loads(cli) == {"ana": 12, "bo": 12}


def test_a_third_opinion_stays_out_of_agreement_and_goes_to_nobody_who_adjudicated(cli):
    score(cli.study(), "ana", solves="no")
    seen, fresh = score("s", "bo", most=2, solves="yes")
    score("s", "bo", solves="no")
    agreement = cli.json("agreement", "s")["criteria"]
    with adjudicating("s", "Cy") as session:
        session.open(seen)
    assert "already seen 1 disputed item" in cli("assign", "s", "--third-opinion", "--add", "cy").out
    assert score("s", "cy", solves="yes") == [fresh]
    assert cli.json("agreement", "s")["criteria"] == agreement
    assert len(cli.record("s", fresh)["judgments"]) == 3


def test_rewording_keeps_the_answers_and_makes_a_new_version(cli):
    score(cli.study(reviewers="ana"), "ana")
    Path("next.yaml").write_text(cli("rubric", "--of", "s").out)
    assert "Nothing was changed" in cli("amend", "s", "next.yaml").out
    Path("next.yaml").write_text(Path("next.yaml").read_text().replace("Does it solve", "Has it solved"))
    assert "version 2" in cli("amend", "s", "next.yaml", "--reason", "tense").out
    assert "Nothing was changed" in cli("amend", "s", "next.yaml").out
    assert cli.json("status", "s")["open_assignments"] == 0
    assert "reworded solves; tense" in cli("status", "s", "--log").out


def test_a_criterion_whose_options_changed_goes_back_alone_and_other_rulings_stand(cli):
    cli.study(runs=some_runs()[:1], criteria=(SOLVES, TIDY))
    [code] = score("s", "ana", solves="no")
    score("s", "bo", solves="yes")
    rule("s", "dee", code, solves="partly")
    cli("amend", "s", write_rubric("v2.json", (SOLVES, TIDY | {"options": ["no", "yes"]}), version=2))
    assert cli.json("agreement", "s")["criteria"]["tidy"]["items"] == 0
    with scoring("s", "ana") as session:
        assert [criterion.id for criterion in session.next().criteria] == ["tidy"]
    for name in ("ana", "bo"):
        score("s", name, tidy="yes")
    finals = cli.record("s", code)["final"]
    assert [(final["answer"], final["basis"]) for final in finals.values()] == [
        ("partly", "ruling"),
        ("yes", "unanimous"),
    ]
    assert cli.json("agreement", "s")["criteria"]["solves"]["items"] == 1
    cli("verify", "s")


def test_an_amendment_cannot_ask_about_steps_that_the_items_lack(cli):
    cli.study()
    assert "without their steps" in cli.refused("amend", "s", write_rubric("v2.json", (SOLVES, RULES)))
