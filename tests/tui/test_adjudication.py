"""The adjudication screen."""

import pytest

from tests.driving import RULES, SOLVES, some_runs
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


def record(cli, item):
    return next(each for each in cli.export("s") if each["item"] == item)


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_each_disputed_question_takes_an_answer_and_a_reason_worst_first(cli, disputed, size):
    async with adjudicating(disputed, size=size) as screen:
        worst = screen.item
        assert worst == cli.json("queue", disputed)[0]["item"] and "2 open · 0 ruled" in screen.lines[0]
        await screen.burst("2", *"half", "enter")
        assert "Critical split" in screen.text and "edits a test" in screen.text
        await screen.burst("1", *"allowed", "enter")
        other = screen.item
        await screen.burst("x", *"cut", "enter")
        assert "No open disputes" in screen.text and "0 open · 2 ruled" in screen.lines[0]
    rulings = {(r["criterion"], r["answer"], r["reason"]) for r in record(cli, worst)["rulings"]}
    assert rulings == {("solves", "partly", "half"), ("rules", "kept", "allowed")}
    assert record(cli, other)["final"]["solves"]["basis"] == "unscorable"


async def test_reviewers_are_letters_and_no_name_or_system_shows(disputed):
    async with adjudicating(disputed) as screen:
        seen = screen.text
        for key in ("a", "escape", "i", "escape", "?"):
            await screen.press(key)
            seen += screen.text
    assert "Reviewer A" in seen and "Reviewer B" in seen
    assert not any(name in seen for name in ("anastasia", "bogdan", "alder"))


async def test_a_ruling_needs_a_reason_and_a_typed_one_is_not_dropped_unasked(cli, disputed):
    async with adjudicating(disputed) as screen:
        first = screen.item
        await screen.press("1", "enter")
        assert "A ruling needs a reason" in screen.text
        await screen.burst(*"because", "escape", "s")
        assert "not saved" in screen.text and screen.item == first
        await screen.press("s")
        assert screen.item != first
    assert record(cli, first)["rulings"] == []


async def test_an_earlier_ruling_can_be_revisited_and_replaced(cli, disputed):
    async with adjudicating(disputed) as screen:
        await screen.press("s")
        item = screen.item
        await screen.burst("3", *"works", "enter")
    async with adjudicating(disputed) as screen:
        await screen.burst("i", *"ruled", "enter")
        assert screen.item == item and "Ruled: yes. “works”" in screen.text
        await screen.burst("2", *"misses", "enter")
    assert record(cli, item)["final"]["solves"]["answer"] == "partly"


async def test_keys_typed_ahead_rule_on_no_question_that_was_not_painted(cli, disputed):
    async with adjudicating(disputed) as screen:
        await screen.burst(*["1", "r", "enter"] * 3)
    assert sum(len(each["rulings"]) for each in cli.export("s")) == 1


async def test_someone_who_scored_the_items_is_told_why_the_queue_is_empty(disputed):
    async with adjudicating(disputed, "bogdan") as screen:
        assert "2 disputes" in screen.text and "--consensus" in screen.text


async def test_line_notes_show_in_place_under_their_letter(cli):
    study = cli.study(runs=some_runs(tasks=1)[:1])
    for name, digit in (("ana", "1"), ("bo", "3")):
        async with scoring(study, name) as screen:
            await screen.burst("/", *"sum(", "enter", "a", *f"note{digit}", "enter", digit, "enter")
    async with adjudicating(study) as screen:
        under = screen.lines[screen.lines.index(screen.line_with("sum(")) + 1 :][:2]
        letter_of_no = "A" if "A said no" in screen.text else "B"
        assert f"{letter_of_no}: note1" in "".join(under) and "note3" in "".join(under)
