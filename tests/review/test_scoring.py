from pathlib import Path

import pytest

from reviewer.model.errors import ReviewerError
from reviewer.model.record import LineNote, Sheet
from tests.driving import RULES, SOLVES, SYSTEMS, revise, rule, score, scoring, some_runs, write_runs


def two_stage_study(cli, *options, tasks=2):
    return cli.study(*options, runs=some_runs(tasks, steps=True), criteria=(SOLVES, RULES))


def test_a_session_resumes_on_half_given_answers(cli):
    with scoring(cli.study(), "ana") as session:
        fifth = session.open(session.own_items()[4].code)
        session.save_draft(fifth, Sheet({"solves": "partly"}, {"": "so far"}))
    with scoring("s", "ANA") as session:
        work = session.start()
        assert (work.position, work.sheet.answers, work.sheet.notes) == (
            5,
            {"solves": "partly"},
            {"": "so far"},
        )
    assert cli.json("status", "s")["judgments"] == 0


def test_skipped_items_come_last_and_take_turns(cli):
    with scoring(cli.study(runs=some_runs(tasks=1)), "ana") as session:
        positions = []
        for _ in range(5):
            positions.append((work := session.next()).position)
            session.skip(work)
    assert positions == [1, 2, 3, 1, 2]


def test_a_revision_supersedes_and_history_stays(cli):
    [code] = score(cli.study(), "ana", most=1, solves="no")
    revise("s", "ana", code, solves="yes")
    record = cli.record("s", code)
    assert [judgment["answers"] for judgment in record["judgments"]] == [{"solves": "yes"}]
    assert [earlier["answers"] for earlier in record["history"]] == [{"solves": "no"}]
    assert cli.json("status", "s")["judgments"] == 1


def test_an_incomplete_or_foreign_answer_is_refused(cli):
    with scoring(cli.study(), "ana") as session:
        for answers, said in (({}, "needs an answer"), ({"solves": "maybe"}, "not an answer")):
            with pytest.raises(ReviewerError, match=said):
                session.submit(session.next(), Sheet(answers))


def test_scoring_never_reads_a_colleagues_answers(cli):
    score(two_stage_study(cli), "bo")
    with scoring("s", "ana") as session:
        fetched, rows = [], session.study.database.rows
        session.study.database.rows = lambda *query: fetched.append(rows(*query)) or fetched[-1]
        while work := session.next():
            session.submit(work, Sheet({work.criteria[0].id: work.criteria[0].options[0].id}))
            session.previous(work), session.own_items(), session.progress()
    assert "answers" in repr(fetched) and "a note" not in repr(fetched)


@pytest.mark.parametrize("order", ["by-task", "mixed"])
def test_steps_open_only_when_the_whole_tasks_product_is_answered(cli, order):
    products, seen = {}, []
    with scoring(two_stage_study(cli, "--order", order, "--guess"), "ana") as session:
        while work := session.next():
            has_steps = any(section.kind == "steps" for section in work.item.sections)
            assert has_steps == (products.get(work.item.task, 0) == 3) == (work.stage != "product")
            products[work.item.task] = products.get(work.item.task, 0) + (work.stage == "product")
            seen.append((work.item.task, work.stage))
            session.submit(work, Sheet({work.criteria[0].id: work.criteria[0].options[0].id}))
        assert session.progress()[:2] == (6, 6)
    for task in products:
        assert [stage for its, stage in seen if its == task] == ["product"] * 3 + ["process"] * 3 + [
            "guess"
        ] * 3


def test_show_as_a_reviewer_leaves_out_stages_not_yet_open(cli):
    def with_steps():
        items = cli.json("show", "s", "--as", "ana")
        return [any(section["stage"] == "process" for section in item["sections"]) for item in items]

    score(two_stage_study(cli), "ana", most=2)
    assert with_steps() == [False] * 6
    score("s", "ana", most=1)
    assert with_steps() == [True] * 3 + [False] * 3


def test_progress_moves_with_every_stage_that_is_answered(cli):
    score(two_stage_study(cli), "ana", most=2)
    with scoring("s", "ana") as session:
        session.submit(session.next(), Sheet({"solves": "no"}))
        assert session.progress()[:3] == (0, 6, 0.25)


def test_a_change_after_the_steps_opened_is_kept_marked_and_left_out(cli):
    code = score(two_stage_study(cli, tasks=1), "ana", solves="no")[0]
    score("s", "bo", solves="no")
    revise("s", "ana", code, solves="yes")
    record = cli.record("s", code)
    assert "after-lock" in str(record) and '"yes"' in cli("export", "s").out
    assert (record["final"]["solves"]["answer"], record["final"]["solves"]["basis"]) == ("no", "unanimous")
    assert cli.json("agreement", "s")["criteria"]["solves"]["percent_agreement"] == 1


def test_answers_after_a_ruling_or_the_unblinding_are_marked_and_not_independent(cli):
    first, second = score(cli.study(), "ana", solves="no")[:2]
    score("s", "bo", solves="yes")
    rule("s", "dee", first, solves="yes")
    revise("s", "ana", first, solves="yes")
    cli("unblind", "s", "--early", "test")
    revise("s", "ana", second, solves="yes")
    assert cli.record("s", first)["judgments"][0]["marks"] == ["after-ruling"]
    assert cli.record("s", second)["judgments"][0]["marks"] == ["after-unblinding"]
    assert cli.json("agreement", "s")["criteria"]["solves"]["percent_agreement"] == 0


def test_a_pair_is_stored_in_the_items_own_order_whichever_way_it_was_shown(cli):
    cli.study("--pairs", "--rubric", "preference", runs=some_runs(tasks=6, systems=SYSTEMS[:2]))
    for name in ("ana", "bo"):
        with scoring("s", name) as session:
            turned = 0
            while work := session.next():
                birch = next(s for s in work.item.sections if s.text.rstrip().endswith("1"))
                note = LineNote(birch.title, birch.side, 1, 1, "diff", "this one")
                session.submit(work, Sheet({"preference": birch.side}, line_notes=(note,)))
                assert session.open(work.item.code).sheet == Sheet(
                    {"preference": birch.side}, line_notes=(note,)
                )
                turned += work.swapped
            assert 0 < turned < 6
    cli("unblind", "s")
    for record in cli.export("s"):
        answer = record["final"]["preference"]["answer"]
        assert record["runs"]["ab".index(answer)]["system"] == "birch-agent"
        assert {judgment["line_notes"][0]["side"] for judgment in record["judgments"]} == {answer}


def test_practice_comes_first_gives_feedback_and_counts_in_nothing(cli):
    known = [
        {
            "task": f"p{n}",
            "output": f"Example {n}",
            "reference": {"solves": "yes"},
            "explanation": f"Because {n}.",
        }
        for n in range(2)
    ]
    with scoring(cli.study("--practice", write_runs("practice.jsonl", known)), "ana") as session:
        feedback = [session.submit(session.next(), Sheet({"solves": answer})) for answer in ("yes", "no")]
        assert [(each.checks[0].right, each.explanation) for each in feedback] == [
            (True, "Because 0."),
            (False, "Because 1."),
        ]
        assert session.next().practice is None
    status = cli.json("status", "s")
    assert (status["judgments"], status["runs"], len(cli.export("s"))) == (0, 12, 12)
    assert "1 of 2 right" in cli("status", "s").out


def test_a_practice_run_needs_a_known_answer(cli):
    practice = write_runs(
        "practice.jsonl", [{"task": "p", "output": "Example", "reference": {"solvs": "yes"}}]
    )
    said = cli.refused("new", "s", write_runs("r.jsonl", some_runs()), "--practice", practice)
    assert "practice.jsonl" in said and 'Did you mean "solves"' in said


def test_a_flag_raised_after_unblinding_takes_no_independent_answer_back(cli):
    code = score(cli.study(), "ana")[0]
    score("s", "bo")
    cli("unblind", "s")
    revise("s", "ana", code, flag="conflict")
    assert cli.json("agreement", "s")["criteria"]["solves"]["items"] == 12


def test_an_item_blinded_again_under_an_open_screen_is_not_scored_unseen(cli):
    with scoring(cli.study(), "ana") as session:
        work = session.next()
        cli("reblind", "s", "--hide", "prices")
        with pytest.raises(ReviewerError, match="blinded again"):
            session.submit(work, Sheet({"solves": "yes"}))


def test_practice_items_and_their_explanations_are_masked_and_can_be_masked_again(cli):
    known = {"task": "p", "output": "zebrafy it", "reference": {"solves": "no"}}
    cli.study("--practice", write_runs("p.jsonl", [known | {"explanation": "So alder-agent would zebrafy."}]))
    cli("reblind", "s", "--hide", "zebrafy")
    stored = Path("sessions/s/review.db").read_bytes()
    assert b" would " in stored and b"zebrafy" not in stored and b"alder" not in stored
    cli("verify", "s")


def test_time_spent_on_revisions_adds_up(cli):
    with scoring(cli.study(), "ana") as session:
        code = session.next().item.code
        for answer, seconds in (("no", 300), ("yes", 2)):
            session.submit(session.open(code), Sheet({"solves": answer}, seconds=seconds))
    assert cli.record("s", code)["judgments"][0]["seconds"] == 302
