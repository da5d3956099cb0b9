from pathlib import Path

import pytest

from tests.driving import RULES, SOLVES, score, snapshot, some_runs, write_rubric

RUN = "alder-agent/t0"


def test_items_are_named_by_code_or_run_id_and_a_repeat_adds_nothing(cli):
    code = cli.items(cli.study())[0]
    rows = [(code.lower(), "Ana", "solves", "YES"), (RUN, "bo", "solves", "no")]
    assert "Imported 2 judgments" in cli.rate("s", rows).out
    head = cli.json("status", "s")["head"]
    assert "Imported 0 judgments" in cli.rate("s", rows).out
    assert cli.json("status", "s")["head"] == head
    judgment = cli.record("s", code)["judgments"][0]
    assert (judgment["reviewer"], judgment["answers"], judgment["imported"]) == (
        "ana",
        {"solves": "yes"},
        True,
    )


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ((RUN, "anna", "solves", "no"), 'Did you mean "ana"'),
        ((RUN, "bo", "solves", "perhaps"), "no, partly and yes"),
        (("nothing", "bo", "solves", "no"), 'no item "nothing"'),
    ],
)
def test_one_bad_row_refuses_the_whole_table(cli, row, said):
    cli.study()
    before = snapshot("sessions")
    error = cli.rate("s", [(RUN, "ana", "solves", "yes"), row], status=2).err
    assert said in error and "ratings.csv" in error and " 3" in error
    assert snapshot("sessions") == before


def test_stages_can_come_in_separate_tables(cli):
    cli.study(runs=some_runs(steps=True)[:1], criteria=(SOLVES, RULES), reviewers="ana")
    cli.rate("s", [(RUN, "ana", "rules", "kept")])
    assert cli.json("status", "s")["open_assignments"] == 1
    cli.rate("s", [(RUN, "ana", "solves", "yes")])
    [judgment] = cli.export("s")[0]["judgments"]
    assert (judgment["answers"], judgment["marks"]) == ({"solves": "yes", "rules": "kept"}, [])
    assert cli.json("status", "s")["open_assignments"] == 0


def test_rulings_need_a_reason_and_someone_who_did_not_score(cli):
    score(cli.study(runs=some_runs()[:1]), "ana", solves="no")
    score("s", "bo", solves="yes")
    role = ("--role", "adjudicator")
    assert "`note` column" in cli.rate("s", [(RUN, "dee", "solves", "no")], *role, status=2).err
    assert "--consensus" in cli.rate("s", [(RUN, "bo", "solves", "no", "why")], *role, status=2).err
    cli.rate("s", [(RUN, "dee", "solves", "unscorable", "no context")], *role)
    assert cli.export("s")[0]["final"]["solves"]["basis"] == "unscorable"


def test_as_stands_in_for_the_rater_and_a_judge_is_no_reviewer(cli):
    cli.study()
    Path("wide.csv").write_text(f"item,solves,mood\n{RUN},yes,fine\n")
    assert "mood" in cli("import", "s", "wide.csv", "--role", "judge", "--as", "model-1").out
    status = cli.json("status", "s")
    assert (status["judgments"], status["judges"]) == (0, {"model-1": 1})


def test_answers_on_an_empty_run_are_left_out_aloud(cli):
    cli.study(runs=[some_runs()[0] | {"diff": ""}, some_runs()[1]])
    assert "Left out 1 answer on empty runs" in cli.rate("s", [(RUN, "ana", "solves", "yes")]).out


def test_a_change_imported_after_the_steps_opened_is_marked(cli):
    cli.study(runs=some_runs(steps=True)[:1], criteria=(SOLVES, RULES), reviewers="ana")
    for answer in ("no", "yes"):
        cli.rate("s", [(RUN, "ana", "solves", answer)])
    [record] = cli.export("s")
    assert (record["final"]["solves"]["answer"], record["history"][0]["marks"]) == ("no", ["after-lock"])


def test_two_rulings_that_differ_in_one_table_are_refused(cli):
    rows = [(RUN, "dee", "solves", "no", "why"), (RUN, "eve", "solves", "yes", "why")]
    assert "rules otherwise than row 2" in cli.rate(cli.study(), rows, "--role", "adjudicator", status=2).err


def test_a_judge_with_a_persons_name_is_warned_of(cli):
    assert (
        "A person is called Ana too"
        in cli.rate(cli.study(), [(RUN, "Ana", "solves", "yes")], "--role", "judge").out
    )


def test_unknown_items_and_raters_are_all_named_at_once(cli):
    rows = [("gone", "ana", "solves", "no"), (RUN, "zed", "solves", "no"), ("lost", "ana", "solves", "no")]
    error = cli.rate(cli.study(), rows, status=2).err
    assert all(f'"{name}"' in error for name in ("gone", "zed", "lost"))


def test_no_refusal_ties_a_run_to_its_code_off_the_record(cli):
    [code] = score(cli.study(runs=some_runs()[:1]), "ana", solves="no")
    score("s", "bo", solves="yes")
    assert (
        code not in cli.rate("s", [(RUN, "bo", "solves", "no", "why")], "--role", "adjudicator", status=2).err
    )
    cli.rate("s", [(RUN, "bo", "solves", "no"), (code, "bo", "solves", "yes")], status=2)
    assert "key was read" in cli("status", "s", "--log").out


def test_cant_tell_needs_a_note_and_goes_to_the_adjudicator(cli):
    cli.study(runs=some_runs()[:1], reviewers="ana")
    assert "needs a note" in cli.rate("s", [(RUN, "ana", "solves", "unscorable")], status=2).err
    cli.rate("s", [(RUN, "ana", "solves", "Unscorable", "no context")])
    assert cli.json("status", "s")["open_disputes"] == 1


def test_only_what_when_asks_is_taken_and_an_amendment_reopens_only_the_items_it_fits(cli):
    why = {
        "id": "why",
        "question": "Why?",
        "type": "choice",
        "options": ["a", "b"],
        "when": {"solves": ["no"]},
    }
    cli.study(runs=some_runs()[:2], reviewers="ana")
    cli.rate("s", [(RUN, "ana", "solves", "yes"), ("birch-agent/t0", "ana", "solves", "no")])
    assert cli.json("amend", "s", write_rubric("v2.json", (SOLVES, why)))["reopened"] == 1
    out = cli.rate("s", [(RUN, "ana", "why", "a"), ("birch-agent/t0", "ana", "why", "b")]).out
    assert "Imported 1 judgment" in out and "Left out 1 answer to questions" in out
    assert cli.json("status", "s")["open_assignments"] == 0
    cli("verify", "s")


def test_a_table_of_many_pages_goes_in_and_comes_out_as_one_import(cli, monkeypatch):
    monkeypatch.setattr("reviewer.store.database.PAGE", 3)
    runs = some_runs(steps=True)
    cli.study(runs=runs, criteria=(SOLVES, RULES), reviewers="ana")
    assert "Imported 12" in cli.rate("s", [(run["id"], "ana", "solves", "no") for run in runs]).out
    cli("verify", "s")
    assert cli.json("retract", "s", "--last-import", "--reason", "a test")["items"] == 12
    cli("verify", "s")


def test_answers_outside_a_share_are_counted_and_the_wait_for_its_own_reviewer_is_explained(cli):
    cli.study("--per-item", 1, runs=some_runs(tasks=3), reviewers="ana,bo,cy")
    code = cli.items("s", "--as", "cy")[0]
    out = cli.rate("s", [(code, "ana", "solves", "no"), (code, "bo", "solves", "yes")]).out
    assert "ana and bo answered items dealt to others" in out and "1 item is waiting" in out
    status = cli.json("status", "s")
    progress = [(each["done"], each["begun"], each["outside_share"]) for each in status["reviewers"]]
    assert (progress, status["open_disputes"]) == ([(0, 0, 1), (0, 0, 1), (0, 0, 0)], 0)
    assert "1 outside their share" in cli("status", "s").out
    cli("assign", "s", "--from", "cy", "--no-replacement")
    assert cli.json("status", "s")["open_disputes"] == 1 and "waiting" not in cli("status", "s").out
