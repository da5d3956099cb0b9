from pathlib import Path

import pytest

from reviewer.model.errors import ReviewerError
from reviewer.model.record import Sheet
from tests.driving import SOLVES, adjudicating, revise, rule, score, scoring, some_runs

FIVE = {"id": "q", "question": "?", "type": "scale", "options": [1, 2, 3, 4, 5]}
SHARE = {"id": "q", "question": "?", "type": "number", "min": 0, "max": 1}
TICKS = {"id": "q", "question": "?", "type": "checklist", "options": ["x", "y"]}
GRAVE = FIVE | {"options": [{"id": 1, "critical": True}, 2, 3, 4, 5]}
RUN = "alder-agent/t0"


def one_item(cli, criterion=SOLVES):
    cli.study(runs=some_runs(tasks=1)[:1], criteria=[criterion])
    return cli.items("s")[0]


def final(cli, criterion="solves"):
    found = cli.export("s")[0]["final"][criterion]
    return found["answer"], found["value"], found["basis"]


def disputed_item(cli):
    code = one_item(cli)
    score("s", "ana", solves="no")
    score("s", "bo", solves="yes")
    return code


@pytest.mark.parametrize(
    ("criterion", "answers", "expected"),
    [
        (FIVE, (4, 4), ("4", 4, "unanimous")),
        (FIVE, (3, 4), (None, 3.5, "within-tolerance")),
        (FIVE, (2, 4), (None, 3, "disputed")),
        (FIVE | {"tolerance": 0}, (3, 4), (None, 3.5, "disputed")),
        (FIVE, (3, ""), (None, 3, "pending")),
        (GRAVE, (1, 2), (None, 1.5, "disputed")),
        (SHARE, (0.7, 0.8), (None, 0.75, "within-tolerance")),
        (SHARE, (0.5, 0.75), (None, 0.625, "disputed")),
        (TICKS, ("x;y", "y;x"), (["x", "y"], None, "unanimous")),
        (TICKS, ("x", "x;y"), (None, None, "disputed")),
    ],
)
def test_answers_further_apart_than_the_tolerance_are_disputed(cli, criterion, answers, expected):
    one_item(cli, criterion)
    cli.rate("s", [(RUN, "ana", "q", answers[0]), (RUN, "bo", "q", answers[1])])
    assert final(cli, "q") == expected
    assert (
        len(cli.json("queue", "s")) == cli.json("status", "s")["open_disputes"] == (expected[2] == "disputed")
    )


def test_the_queue_puts_critical_splits_first_and_then_the_widest(cli):
    cli.study(runs=some_runs(tasks=1), criteria=[GRAVE])
    narrow, wide, critical = codes = cli.items("s")
    answers = zip(codes, [(2, 4), (2, 5), (1, 2)], strict=True)
    cli.rate(
        "s", [(code, name, "q", pair[n]) for code, pair in answers for n, name in enumerate(["ana", "bo"])]
    )
    assert [(d["item"], d["critical"]) for d in cli.json("queue", "s")] == [
        (critical, True),
        (wide, False),
        (narrow, False),
    ]


def test_an_empty_run_takes_the_worst_value(cli):
    cli.study(runs=[some_runs()[0] | {"diff": ""}])
    assert final(cli) == ("no", 0, "empty-run")


def test_a_ruling_settles_a_dispute_with_the_key_taken_away(cli):
    code = disputed_item(cli)
    Path("sessions/s/key.db").unlink()
    rule("s", "dee", code, solves="partly")
    assert (final(cli), cli.json("queue", "s")) == (("partly", 1, "ruling"), [])
    rule("s", "dee", code, solves=None)
    assert final(cli) == (None, None, "unscorable")
    assert len(cli.export("s")[0]["rulings"]) == 2


def test_a_ruling_goes_stale_when_an_answer_under_it_changes_but_not_for_a_note(cli):
    code = disputed_item(cli)
    rule("s", "dee", code, solves="no")
    with scoring("s", "ana") as session:
        session.submit(session.open(code), Sheet({"solves": "no"}, {"": "a further thought"}))
    assert final(cli)[2] == "ruling"
    revise("s", "ana", code, solves="yes")
    assert (final(cli)[2], len(cli.json("queue", "s"))) == ("disputed", 1)


def test_a_ruling_on_answers_that_changed_while_it_was_written_is_stale_at_once(cli):
    code = disputed_item(cli)
    with adjudicating("s", "dee") as session:
        case = session.open(code)
        revise("s", "ana", code, solves="partly")
        assert session.rule(case, "solves", "no", "reason").questions[0].split.why == "stale"


def test_nobody_rules_on_their_own_item_without_consensus(cli):
    code = disputed_item(cli)
    with adjudicating("s", "Ana") as session:
        assert (session.queue(), session.withheld) == ([], 1)
        with pytest.raises(ReviewerError, match="--consensus"):
            session.open(code)
    rule("s", "ana", code, consensus=True, solves="no")
    assert cli.export("s")[0]["rulings"][0]["consensus"] is True


def test_letters_are_dealt_afresh_for_each_item(cli):
    codes = score(cli.study(runs=some_runs(tasks=10)), "ana", solves="no")
    score("s", "bo", solves="yes")
    with adjudicating("s", "dee") as session:
        assert {session.open(code).voices[0].answers["solves"] for code in codes} == {"no", "yes"}


@pytest.mark.parametrize("flag", ["broken", "conflict"])
def test_a_closing_flag_ends_the_assignment_and_disputes_the_item(cli, flag):
    code = one_item(cli)
    revise("s", "ana", code, flag=flag)
    score("s", "bo", solves="yes")
    assert cli.json("status", "s")["open_assignments"] == 0
    assert [dispute["criteria"] for dispute in cli.json("queue", "s")] == [["solves"]]
    revise("s", "ana", code, solves="yes")
    assert final(cli) == ("yes", 2, "unanimous")


def test_recognising_the_system_still_needs_answers(cli):
    with pytest.raises(ReviewerError, match="needs an answer"):
        revise("s", "ana", one_item(cli), flag="recognised")


def test_unblinding_waits_for_open_work_unless_there_is_a_reason(cli):
    disputed_item(cli)
    assert "1 open dispute" in cli.refused("unblind", "s")
    assert "empty" in cli.refused("unblind", "s", "--early", " ")
    cli("unblind", "s", "--early", "the deadline")
    assert "Unblinded early: the deadline" in cli("status", "s", "--log").out


def test_the_queue_is_the_same_before_and_after_it_is_stored(cli, monkeypatch):
    score(cli.study(), "ana", solves="no")
    score("s", "bo", most=7, solves="yes")
    worked_out = cli.json("queue", "s")
    monkeypatch.setattr("reviewer.review.queue._WORTH_KEEPING", 0)
    assert cli.json("queue", "s") == worked_out == cli.json("queue", "s")
    assert len(worked_out) == 7
