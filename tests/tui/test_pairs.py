"""Two runs on one screen: side by side where they fit, and otherwise one at a time."""

import pytest

from tests.tui.piloting import adjudicating, scoring

NARROW, WIDE = (80, 24), (160, 48)


def patch(word):
    lines = "".join(f"+    {word}_{n} = total(prices, discount, rounding=HALF_EVEN)\n" for n in range(30))
    return f"diff --git a/calc.py b/calc.py\n--- a/calc.py\n+++ b/calc.py\n@@ -0,0 +1,30 @@\n{lines}"


@pytest.fixture
def pair(cli):
    runs = [
        {"task": "t", "system": system, "diff": patch(word)} for system, word in (("x", "ash"), ("y", "elm"))
    ]
    return cli.study("--pairs", "--rubric", "preference", runs=runs)


def runs_shown(screen):
    return {word for word in ("ash", "elm") if f"{word}_" in screen.text}


async def test_code_takes_turns_on_a_narrow_screen_and_tab_walks_through_both_runs(pair):
    async with scoring(pair, size=NARROW) as screen:
        walked, seen = [], set()
        for key in ("tab", "tab", "tab", "shift+tab", "p"):
            await screen.press(key)
            assert len(runs_shown(screen)) <= 1
            walked, seen = walked + screen.inked("tab"), seen | runs_shown(screen)
        assert walked == [" Change A ", " Change B ", " Task ", " Change B ", " Change A "]
        assert seen == {"ash", "elm"} and screen.text.count("rounding=HALF_EVEN)") >= 12
        await screen.click("Change B")
        assert screen.inked("tab") == [" Change B "]


async def test_the_run_that_waits_its_turn_is_coloured_without_another_key(pair):
    async with scoring(pair, size=NARROW) as screen:
        await screen.press("tab")
        await screen.pilot.pause(0.05)  # for the work that follows a frame
        await screen.settle()
        hidden = screen.app.page.evidence.views[1]
        assert hidden.document.row(hidden.shown[-1]).block.spans


async def test_paging_goes_on_from_the_end_of_one_run_to_the_top_of_the_other(pair):
    async with scoring(pair, size=NARROW) as screen:
        await screen.press("space", "G", "space")
        assert screen.inked("tab") == [" Change B "] and "_0 =" in screen.text


@pytest.mark.parametrize(("size", "at_once"), [(NARROW, [1, 2]), (WIDE, [2, 1])])
async def test_a_key_switches_between_side_by_side_and_one_at_a_time(pair, size, at_once):
    async with scoring(pair, size=size) as screen:
        for key, expected in zip(("tab", "|"), at_once, strict=True):
            await screen.press(key)
            assert len(runs_shown(screen)) == expected


async def test_a_preference_counts_and_brings_up_the_run_that_was_never_on_screen(cli, pair):
    for name, digit in (("ana", "1"), ("bo", "2")):
        async with scoring(pair, name, size=NARROW) as screen:
            await screen.press("tab", digit)
            assert screen.inked("tab") == [" Change B "] and "run B, which you had not seen" in screen.text
            await screen.press("enter")
            assert "All done" in screen.text
    async with adjudicating(pair, size=NARROW) as screen:
        await screen.press("1")
        assert "run B, which you had not seen" in screen.text
        await screen.burst(*"why", "enter")
    assert cli.json("status", pair)["ruled_items"] == 1


async def test_a_long_note_does_not_push_out_the_warning_that_its_writer_saw_the_runs_turned(cli, pair):
    for name in ("ana", "bo"):
        async with scoring(pair, name, size=WIDE) as screen:
            await screen.press("c")
            await screen.type("A is slow. " * 9)
            await screen.press("enter", "2" if name == "ana" else "1", "enter")
    turned = [cli.json("show", pair, "--as", name)[0]["sides_shown"] == ["b", "a"] for name in ("ana", "bo")]
    async with adjudicating(pair, size=NARROW) as screen:
        assert screen.text.count("(their A is B here)  “A is slow.") == sum(turned) > 0
        assert "a shows it all" in screen.text
