"""The adjudication screen."""

from pathlib import Path

import pytest

from reviewer.model.record import Sheet
from tests.driving import RULES, SOLVES, revise, rule, score, some_runs, sql, write_rubric
from tests.driving import scoring as scoring_session
from tests.tui.piloting import adjudicating, scoring

KEPT = RULES | {"stage": "product"}


@pytest.fixture
def disputed(cli):
    """Three items: one split on both questions, one on `solves` alone, one agreed."""
    study = cli.study(runs=some_runs(tasks=1), criteria=[SOLVES, KEPT], reviewers="anastasia,bogdan")
    said = {
        "alder-agent/t0": [("no", "broke"), ("yes", "kept")],
        "birch-agent/t0": [("partly", "kept"), ("yes", "kept")],
        "cedar-agent/t0": [("yes", "kept"), ("yes", "kept")],
    }
    rows = [
        (run, reviewer, criterion, answer, "edits a test" if answer == "broke" else "")
        for run, both in said.items()
        for reviewer, answers in zip(("anastasia", "bogdan"), both, strict=True)
        for criterion, answer in zip(("solves", "rules"), answers, strict=True)
    ]
    cli.rate(study, rows)
    return study


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_each_disputed_question_takes_an_answer_and_a_reason_worst_first(cli, disputed, size):
    async with adjudicating(disputed, size=size) as user:
        worst = user.item
        assert worst == cli.json("queue", disputed)[0]["item"] and "2 open · 0 ruled" in user.lines[0]
        await user.burst("2", *"half", "enter")
        assert "Critical split" in user.text and "edits a test" in user.text
        await user.burst("1", *"allowed", "enter")
        other = user.item
        await user.burst("x", *"cut", "enter")
        assert "No open disputes" in user.text and "0 open · 2 ruled" in user.lines[0]
    rulings = {(r["criterion"], r["answer"], r["reason"]) for r in cli.record(disputed, worst)["rulings"]}
    assert rulings == {("solves", "partly", "half"), ("rules", "kept", "allowed")}
    assert cli.record(disputed, other)["final"]["solves"]["basis"] == "unscorable"


async def test_reviewers_are_letters_and_no_name_or_system_shows(disputed):
    async with adjudicating(disputed) as user:
        seen = user.text
        for key in ("a", "escape", "i", "escape", "?"):
            await user.press(key)
            seen += user.text
    assert "Reviewer A" in seen and "Reviewer B" in seen
    assert not any(name in seen for name in ("anastasia", "bogdan", "alder"))


async def test_a_ruling_needs_a_reason_in_words_and_digits_typed_ahead_stay_out_of_it(cli, disputed):
    async with adjudicating(disputed) as user:
        item = user.item
        await user.press("1", "enter")
        assert "A ruling needs a reason" in user.text
        await user.press("2", "enter")
        assert "A ruling needs a reason" in user.text and cli.json("status", disputed)["ruled_items"] == 0
        await user.burst("escape", "2", "1", "1", *"fails 2 tests", "enter")
    (ruling,) = cli.record(disputed, item)["rulings"]
    assert (ruling["answer"], ruling["reason"]) == ("partly", "fails 2 tests")


async def unfinished(study, name="jo", choice="2", **options):
    """Leaves half a reason on the second dispute, and gives its code."""
    async with adjudicating(study, name, **options) as user:
        await user.press("s")
        await user.burst(choice, *"because", "escape")
        item = user.item
        await user.press("q")
        assert user.has_quit
    return item


@pytest.mark.parametrize(("choice", "answer", "size"), [("2", "partly", (80, 24)), ("x", None, (160, 48))])
async def test_an_unfinished_ruling_is_resumed_and_goes_once_made(cli, disputed, choice, answer, size):
    item = await unfinished(disputed, choice=choice)
    assert cli.record(disputed, item)["rulings"] == []
    async with adjudicating(disputed, size=size) as user:
        assert user.item == item and "Not ruled yet" in user.text and "because" in user.text
        assert "Can't tell" not in user.text
        await user.press("s", "u")
        await user.burst("enter", "!", "enter")
    (ruling,) = cli.record(disputed, item)["rulings"]
    assert (ruling["answer"], ruling["reason"]) == (answer, "because!")
    assert sql("sessions/s/review.db", "SELECT * FROM drafts") == []


async def test_ruling_on_one_question_keeps_the_draft_for_another(disputed):
    async with adjudicating(disputed) as user:
        await user.burst("2", *"first", "escape", "J", "1", *"second", "enter")
    async with adjudicating(disputed) as user:
        assert "Not ruled yet: first" in user.text and "✓ 2  partly" in user.text


async def test_an_emptied_reason_leaves_no_draft(disputed):
    item = await unfinished(disputed)
    async with adjudicating(disputed) as user:
        await user.burst("c", "ctrl+u", "escape", "q")
    async with adjudicating(disputed) as user:
        assert user.item != item


async def test_an_unfinished_ruling_reaches_nobody_else_and_is_no_scoring_draft(cli, disputed):
    item = await unfinished(disputed, "bogdan", consensus=True)
    async with adjudicating(disputed, "jo") as user:
        await user.press("s")
        assert user.item == item and "because" not in user.text
    async with scoring(disputed, "bogdan") as user:
        assert "All done" in user.text
    cli("pack", disputed, "--as", "bogdan", "-o", "own.packet")
    cli("pack", disputed, "--as", "jo", "--role", "adjudicator", "-o", "jo.packet")
    assert not any(b"because" in Path(name).read_bytes() for name in ("own.packet", "jo.packet"))
    assert "because" not in cli("export", disputed).out
    cli("verify", disputed)


@pytest.mark.parametrize("change", ["an answer", "a ruling", "another question's answer"])
async def test_an_unfinished_ruling_is_dropped_aloud_once_what_it_spoke_of_has_changed(disputed, change):
    item = await unfinished(disputed)
    if change == "a ruling":
        rule(disputed, "kim", item, solves="no")
    elif change == "an answer":
        revise(disputed, "anastasia", item, solves="no", rules="kept")
    else:
        with scoring_session(disputed, "anastasia") as session:
            session.submit(session.open(item), Sheet({"solves": "partly", "rules": "broke"}, {"rules": "no"}))
    stands = change == "another question's answer"
    async with adjudicating(disputed) as user:
        assert user.item == item
        assert ("because" in user.text, "was dropped" in user.text) == (stands, not stands)
        await user.press("q")
    assert bool(sql("sessions/s/review.db", "SELECT * FROM drafts")) == stands


async def test_answers_are_told_in_the_rubric_of_an_amendment_made_while_the_screen_is_open(cli, disputed):
    async with adjudicating(disputed) as user:
        cli("amend", disputed, write_rubric("v2.json", [SOLVES | {"options": ["bad", "good"]}, KEPT], 2))
        score(disputed, "anastasia", solves="bad")
        score(disputed, "bogdan", solves="good")
        await user.press("s", "a")
        assert "Does it solve the task?  good" in user.text


async def test_an_earlier_ruling_can_be_revisited_and_replaced(cli, disputed):
    async with adjudicating(disputed) as user:
        await user.press("s")
        item = user.item
        await user.burst("3", *"works", "enter")
    async with adjudicating(disputed) as user:
        await user.burst("i", *"ruled", "enter")
        assert user.item == item and "Ruled: yes. “works”" in user.text
        await user.burst("2", *"misses", "enter")
    assert cli.record(disputed, item)["final"]["solves"]["answer"] == "partly"


async def test_keys_typed_ahead_rule_on_no_question_that_was_not_painted(cli, disputed):
    async with adjudicating(disputed) as user:
        await user.burst(*["1", "r", "enter"] * 3)
    assert sum(len(each["rulings"]) for each in cli.export("s")) == 1


async def test_someone_who_scored_the_items_is_told_why_the_queue_is_empty(disputed):
    async with adjudicating(disputed, "bogdan") as user:
        assert "2 disputes" in user.text and "--consensus" in user.text


async def test_line_notes_show_in_place_under_their_letter(cli):
    study = cli.study(runs=some_runs(tasks=1)[:1])
    for name, digit in (("ana", "1"), ("bo", "3")):
        async with scoring(study, name) as user:
            await user.burst("/", *"sum(", "enter", "a", *f"note{digit}", "enter", digit, "enter")
    async with adjudicating(study) as user:
        under = user.lines[user.lines.index(user.line_with("sum(")) + 1 :][:2]
        letter_of_no = "A" if "A said no" in user.text else "B"
        assert f"{letter_of_no}: note1" in "".join(under) and "note3" in "".join(under)
