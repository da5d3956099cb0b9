"""The scoring screen, by keyboard and mouse, checked against what the study then holds."""

import json
import time
from pathlib import Path

import pytest

from reviewer.store.database import StorageError
from reviewer.store.log import Log
from tests.driving import RULES, SOLVES, SYSTEMS, a_diff, score, some_runs, write_rubric, write_runs
from tests.tui.piloting import scoring

CLARITY = {"id": "clarity", "question": "How clear?", "type": "scale", "options": [0, 1, 2, 3]}
KEPT = RULES | {"stage": "product"}


def judgment(cli, item):
    (found,) = next(record for record in cli.export("s") if record["item"] == item)["judgments"]
    return found


def judged(cli):
    return cli.json("status", "s")["judgments"]


async def test_a_digit_for_each_question_and_enter_score_an_item(cli):
    async with scoring(cli.study(criteria=[SOLVES, CLARITY])) as user:
        first = user.item
        assert "1 of 12" in user.lines[0] and first in user.text
        await user.press("2", "0", "enter")
        assert "2 of 12" in user.lines[0] and first not in user.text
    assert judgment(cli, first)["answers"] == {"solves": "partly", "clarity": "0"}
    assert judgment(cli, first)["seconds"] >= 0


async def test_an_item_opens_on_its_task_only_the_first_time_that_task_is_met(cli):
    async with scoring(cli.study(), on_work=False) as user:
        opened = []
        for _ in range(4):
            opened += user.styled("tab")
            await user.press(*["tab"] * (opened[-1] == " Task "), "1", "enter")
    assert opened == [" Task ", " Change ", " Change ", " Task "]


async def test_an_unfinished_item_or_an_unknown_option_is_refused_in_words(cli):
    async with scoring(cli.study(criteria=[SOLVES, CLARITY])) as user:
        await user.press("7")
        assert "There is no option 7. Choose from 1, 2, 3." in user.text
        await user.press("3", "enter")
        assert "Answer this first: How clear?" in user.text
    assert judged(cli) == 0


async def test_instructions_show_once_and_swallow_no_key(cli):
    Path("r.json").write_text(json.dumps({"name": "r", "instructions": "Be fair.", "criteria": [SOLVES]}))
    study = cli.study("--rubric", "r.json")
    async with scoring(study, size=(80, 24), on_work=False) as user:
        assert "Be fair." in user.text
        await user.press("tab", "3", "enter")
        assert "2 of 12" in user.text and "Be fair." not in user.text
    async with scoring(study) as user:
        assert "Be fair." not in user.text
        await user.press("?")
        assert "Be fair." in user.text


async def test_an_option_that_needs_a_note_opens_the_field_even_for_a_fast_typist(cli):
    async with scoring(cli.study(criteria=[KEPT])) as user:
        item = user.item
        await user.press("2", "enter")
        assert "This needs a few words" in user.text
        await user.press("escape", "backspace")
        await user.burst(*"2quits", "space", *"12", "enter")
        assert "2 of 12" in user.text
    assert judgment(cli, item)["notes"] == {"rules": "quits 12"}


async def test_every_type_of_question_can_be_answered(cli):
    criteria = [
        {"id": "share", "type": "number", "min": -1, "max": 1},
        {"id": "ten", "type": "scale", "options": list(range(1, 11))},
        {"id": "faults", "type": "checklist", "options": ["slow", "wrong", "ugly"]},
        {"id": "none", "type": "checklist", "options": ["one", "two"]},
        {"id": "why", "type": "text", "optional": False},
    ]
    async with scoring(cli.study(criteria=criteria)) as user:
        item = user.item
        await user.press("7", "enter")
        assert "Give a number from -1 to 1" in user.text
        await user.burst(*"-0,59", "backspace", "enter", *"10", "enter", *"3212", "enter", "enter")
        await user.burst(*"fine", "enter")
    assert judgment(cli, item)["answers"] == {
        "share": -0.5,
        "ten": "10",
        "faults": ["slow", "ugly"],
        "none": [],
        "why": "fine",
    }


async def test_half_given_answers_survive_quitting(cli):
    study = cli.study(criteria=[SOLVES, CLARITY])
    async with scoring(study) as user:
        item = user.item
        await user.burst("3", *"chmm", "enter", "q")
    async with scoring(study) as user:
        assert user.item == item and "hmm" in user.text
        await user.press("1", "enter")
    assert judgment(cli, item)["answers"] == {"solves": "yes", "clarity": "1"}


async def test_going_back_revises_and_returns_to_the_first_unscored(cli):
    async with scoring(cli.study()) as user:
        first = user.item
        await user.press("1", "enter", "1", "enter", "u", "u")
        assert user.item == first and "submitted" in user.text
        await user.press("3", "enter")
        assert "3 of 12" in user.text
    assert judgment(cli, first)["answers"] == {"solves": "yes"}


async def test_a_skipped_item_comes_last_and_the_end_says_so(cli):
    async with scoring(cli.study(runs=some_runs(tasks=1))) as user:
        first = user.item
        await user.press("s", "1", "enter", "1", "enter")
        assert user.item == first
        await user.press("1", "enter", "1", "enter", "f")
        assert "All done: 3 items scored" in user.text


async def test_flags_close_an_item_or_still_need_answers(cli):
    async with scoring(cli.study()) as user:
        broken = user.item
        await user.burst("f", "1", *"cut", "enter")
        recognised = user.item
        await user.press("f", "2", "enter")
        assert "Answer this first" in user.text
        await user.press("3", "enter")
    assert [judgment(cli, broken)[name] for name in ("flag", "answers", "notes")] == [
        "broken",
        {},
        {"": "cut"},
    ]
    assert judgment(cli, recognised)["flag"] == "recognised"


async def test_the_list_of_own_items_shows_their_states_and_jumps(cli):
    async with scoring(cli.study()) as user:
        await user.press("1", "enter")
        skipped = user.item
        await user.press("s", "f", "3", "enter", "i")
        assert all(state in user.text for state in ("✓ done", "» skipped", "⚑ flagged", "○ to do"))
        await user.burst(*"skip", "enter")
        assert user.item == skipped


async def test_line_notes_show_in_place_and_are_exported_with_their_quote(cli):
    runs = [{"task": "t", "system": "x", "diff": a_diff(1)}]
    async with scoring(cli.study(runs=runs)) as user:
        item = user.item
        await user.click("Change")
        await user.click("return 0")
        await user.burst("v", "j", "c", *"why?", "enter")
        assert user.lines.index(user.line_with("why?")) == user.lines.index(user.line_with("sum(")) + 1
        await user.click("def total")
        await user.burst("a", *"gone", "enter", "a", "ctrl+u", "enter", "3", "enter")
    (note,) = judgment(cli, item)["line_notes"]
    assert (note["quote"], note["text"]) == ("-    return 0\n+    return sum(prices) + 1", "why?")


async def test_the_mouse_answers_selects_and_submits(cli):
    async with scoring(cli.study()) as user:
        item = user.item
        await user.click("Change")
        await user.drag("def total", "return 0")
        await user.press("c")
        assert "Note on these 2 lines" in user.text
        await user.click("partly")
        await user.click("submit")
    assert judgment(cli, item)["answers"] == {"solves": "partly"}


async def test_keys_that_came_before_an_item_was_painted_judge_nothing(cli):
    async with scoring(cli.study()) as user:
        await user.burst("1", "enter", "2", "enter", "s", "f", "1", "enter", ":", *"skip", "enter")
        assert "2 of 12" in user.text and "✓" not in user.text and "were ignored" in user.text
    assert judged(cli) == 1


async def test_an_item_hidden_behind_help_has_not_been_painted(cli):
    async with scoring(cli.study()) as user:
        await user.burst("1", "enter", "?")
        await user.burst("escape", "2", "enter")
    assert judged(cli) == 1


async def test_a_save_that_fails_says_so_and_keeps_the_answers(cli, monkeypatch):
    def full(*_):
        raise StorageError("the disk is full", "Free some space, then try again.")

    async with scoring(cli.study(), size=(80, 24)) as user:
        item = user.item
        with monkeypatch.context() as patch:
            patch.setattr(Log, "append", full)
            await user.press("3", "enter")
        assert "Not saved: the disk is full. Your answers are still here." in user.text
        assert user.item == item
        await user.press("enter")
    assert judgment(cli, item)["answers"] == {"solves": "yes"}


async def test_quitting_with_a_draft_that_cannot_be_saved_asks_twice(cli, monkeypatch):
    def full(*_):
        raise StorageError("the disk is full")

    async with scoring(cli.study()) as user:
        monkeypatch.setattr("reviewer.store.drafts.Drafts.put", full)
        await user.press("3", "q")
        assert "Quit again" in user.text and not user.has_quit
        await user.press("q")
        assert user.has_quit


async def test_a_question_asked_again_after_the_lock_is_not_said_to_be_left_out(cli):
    study = cli.study(runs=some_runs(tasks=1, steps=True), criteria=[SOLVES, RULES])
    score(study, "ana")
    cli("amend", study, write_rubric("second.json", [SOLVES | {"options": ["no", "yes"]}, RULES]))
    async with scoring(study, size=(80, 24)) as user:
        assert "this will count, but not towards agreement" in user.text and "Locked" not in user.text


async def test_steps_open_only_once_the_products_of_the_task_are_locked_and_guesses_come_last(cli):
    study = cli.study("--guess", runs=some_runs(tasks=1, steps=True), criteria=[SOLVES, RULES])
    async with scoring(study) as user:
        for _ in range(3):
            assert "Steps" not in user.text and SYSTEMS[0] not in user.text
            await user.press("3", "enter")
        assert "I read calc.py first." in user.text
        await user.press("u")
        assert "Locked" in user.text
        await user.press("enter")
        for _ in range(3):
            assert SYSTEMS[0] not in user.text
            await user.press("1", "enter")
        assert all(words in user.text for words in ("Which system made this?", *SYSTEMS, "4  Don't know"))
        await user.press(*["4", "enter"] * 3)
        assert "All done" in user.text


async def test_preferring_the_left_run_credits_the_run_that_was_on_the_left(cli):
    runs = [{"task": f"t{n}", "system": s, "output": f"{s[:2]}{n}!"} for n in range(6) for s in SYSTEMS[:2]]
    on_the_left = {}
    async with scoring(cli.study("--pairs", "--rubric", "preference", runs=runs), size=(80, 24)) as user:
        for _ in range(6):
            await user.click("Answer")
            line = user.line_with("!")
            on_the_left[user.item] = SYSTEMS[line.index("bi") < line.index("al")]
            await user.press("1", "enter")
    cli("unblind", "s", "--early", "a test")
    for record in cli.export("s"):
        winner = record["runs"]["ab".index(record["judgments"][0]["answers"]["preference"])]
        assert winner["system"] == on_the_left[record["item"]]


async def test_practice_comes_first_with_feedback_and_counts_for_nothing(cli):
    known = {"task": "p", "prompt": "Add.", "output": "42"}
    known |= {"reference": {"solves": "no"}, "explanation": "It guessed."}
    async with scoring(cli.study("--practice", write_runs("p.jsonl", [known])), size=(80, 24)) as user:
        assert "Practice 1 of 1" in user.lines[0]
        await user.burst("3", "enter", "enter")
        assert "You said yes; expected no." in user.text and "It guessed." in user.text
        assert user.styled("tab") == [" Answer "]
        await user.press("1", "enter")
        assert "1 of 12" in user.lines[0]
    assert judged(cli) == 0


async def test_markup_in_a_run_a_rubric_or_a_name_is_shown_as_it_was_written(cli):
    odd = "list[int] [/x] [@click=app.quit]go[/]"
    runs = [{"task": "t", "system": "x", "output": odd}]
    study = cli.study(runs=runs, criteria=[SOLVES | {"question": "[b]Good?[/i]"}], reviewers="[red]ana")
    async with scoring(study, "[red]ana") as user:
        await user.click("Answer")
        assert all(text in user.text for text in (odd, "[b]Good?[/i]", "[red]ana"))


async def test_the_palette_runs_a_command_and_offers_no_way_to_the_overview(cli):
    async with scoring(cli.study()) as user:
        await user.burst(":", *"overview")
        assert "verview" not in "".join(user.lines[4:]) and "Search for" not in user.text
        await user.press("ctrl+u")
        await user.burst(*"skip", "enter")
        assert "2 of 12" in user.text


@pytest.mark.parametrize("key", ["tab", "3"])
async def test_instructions_give_way_to_reading_or_answering(cli, key):
    Path("r.json").write_text(json.dumps({"name": "r", "instructions": "Be fair.", "criteria": [SOLVES]}))
    async with scoring(cli.study("--rubric", "r.json"), size=(80, 24), on_work=False) as user:
        await user.press("?", "escape")
        assert "Before you start" in user.text
        await user.press(key)
        assert "Before you start" not in user.text


async def test_an_item_reopened_by_an_amendment_says_why_and_is_not_called_submitted(cli):
    score(cli.study(criteria=[SOLVES, CLARITY]), "ana")
    cli("amend", "s", write_rubric("v2.json", [SOLVES, CLARITY | {"options": [0, 1]}], version=2))
    async with scoring("s", size=(80, 24)) as user:
        assert "The rubric changed" in user.text and "submitted" not in user.text
        await user.press("1", "enter", "u")
        assert "The rubric changed" not in user.text and "submitted" in user.text


async def test_an_item_that_an_import_left_open_does_not_blame_the_rubric(cli):
    study = cli.study(runs=some_runs(1)[:1], criteria=[SOLVES, CLARITY])
    cli.rate(study, [(cli.items(study)[0], "ana", "solves", "yes")])
    async with scoring(study) as user:
        assert "to answer" in user.text and "rubric changed" not in user.text


async def test_the_header_names_the_stage_where_there_are_several(cli):
    study = cli.study("--guess", runs=some_runs(1, SYSTEMS[:2], steps=True), criteria=[SOLVES, RULES])
    async with scoring(study, size=(80, 24)) as user:
        for stage in ("The work", "The steps", "Your guess"):
            for place in (1, 2):
                assert f"{stage} · {place} of 2" in user.lines[0]
                await user.press("1", "enter")


async def test_the_footer_offers_no_answer_to_a_question_that_is_hidden(cli):
    async with scoring(cli.study("--pairs", "--rubric", "preference"), size=(80, 24)) as user:
        await user.press("m")
        assert "m show the question" in user.lines[-1] and "answer" not in user.lines[-1]
        await user.press("m")
        assert "1-3 answer" in user.lines[-1]


async def test_a_long_option_hangs_under_its_own_first_word(cli):
    options = [{"id": "long", "label": "first " + "word " * 8 + "|"}, "short"]
    async with scoring(cli.study(criteria=[SOLVES | {"options": options}]), size=(160, 48)) as user:
        first = user.line_with("first word")
        column, second = first.index("first word"), user.lines[user.lines.index(first) + 1]
        assert second[column - 5 : column + 4] == "     word"


async def test_answers_count_where_textual_keeps_another_clock_as_on_windows(cli, monkeypatch):
    monkeypatch.setattr("textual._time.get_time", lambda: time.monotonic() - 3_600)
    async with scoring(cli.study()) as user:
        item = user.item
        await user.press("1", "enter")
    assert cli.record("s", item)["judgments"][0]["seconds"] < 3_600
