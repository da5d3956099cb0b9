"""Prompts, fields and further samples that come after a study was made."""

import io
from base64 import b64encode
from contextlib import nullcontext
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pytest
from PIL import Image

from reviewer.key.identity import runs_left_out
from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError
from reviewer.model.record import LineNote, Sheet, Tag
from reviewer.organise.add import add_runs
from reviewer.organise.making.gathering import Sources
from reviewer.organise.reblind import reblind
from reviewer.store.study import Study
from tests.driving import SYSTEMS, score, scoring, snapshot, some_runs, write_runs
from tests.readers.files import write

UNASKED = [{name: value for name, value in run.items() if name != "prompt"} for run in some_runs(tasks=2)]
TASKS = "task,prompt\nt0,Sum the prices.\nt1,Count the prices.\n"


def prompts(cli):
    sections = (section for item in cli.json("show", "s") for section in item["sections"])
    return {section["text"] for section in sections if section["kind"] == "task"}


def test_forgotten_prompts_reach_the_runs_already_there_and_can_be_corrected_until_scoring_begins(cli):
    cli.study(runs=UNASKED)
    codes = cli.items("s", "--as", "ana")
    assert "what is asked in 2 tasks" in cli("add", "s", "--tasks", write("tasks.csv", TASKS)).out
    assert prompts(cli) == {"Sum the prices.", "Count the prices."}
    cli("add", "s", "--tasks", write("tasks.csv", TASKS.replace("Sum", "Add")))
    score("s", "ana", most=1)
    late = cli("add", "s", "--tasks", write("tasks.csv", TASKS)).out
    assert "Added nothing" in late and 'keep the words they had: "t0"' in late
    assert prompts(cli) == {"Add the prices.", "Count the prices."}
    assert cli.items("s", "--as", "ana") == codes
    cli("verify", "s")


def test_answers_given_without_the_prompt_stand_and_are_marked_even_from_a_packet(cli):
    cli.study(runs=UNASKED)
    score("s", "ana", most=2)
    cli("pack", "s", "--as", "bo", "-o", "bo.packet")
    score("bo.packet", "bo")
    added = cli("add", "s", "--tasks", write("tasks.csv", TASKS)).out
    assert "2 items had been scored without" in added and "Packets already sent" in added
    assert prompts(cli) == {"Sum the prices.", "Count the prices."}
    cli("merge", "s", "bo.packet")
    assert "no prompt" not in cli("new", "t", "s-runs.jsonl", "--like", "s", "--dry-run").out
    cli("verify", "s")
    assert cli.json("status", "s")["open_assignments"] == 4


def test_late_rules_leave_each_run_of_a_pair_its_own_prompt_and_images(cli):
    Image.new("RGB", (4, 4)).save(png := io.BytesIO(), "PNG")
    picture = {"type": "image", "source": {"data": b64encode(png.getvalue()).decode()}}
    asked = {"x": [{"type": "text", "text": "Name this colour."}, picture], "y": "Name any colour."}
    reply = {"role": "assistant", "content": "Black."}
    runs = [
        {"task": "t", "system": system, "messages": [{"role": "user", "content": content}, reply]}
        for system, content in asked.items()
    ]
    [code] = score(cli.study("--pairs", "--rubric", "preference", runs=runs), "ana")
    cli("add", "s", "--tasks", write("tasks.csv", "task,rules\nt,Be brief.\n"))
    with Study.open("s") as study:
        tasks = [each for each in study.items.get(code).sections if each.kind == "task"]
    assert [each.side for each in tasks] == ["a", "b"]
    assert all(each.text.endswith("Be brief.") for each in tasks)
    openings = {(each.text.partition("## Rules")[0].strip(), len(each.images)) for each in tasks}
    assert openings == {("Name this colour.\n[Image 1]", 1), ("Name any colour.", 0)}
    cli("verify", "s")


def test_a_word_that_is_hidden_later_leaves_the_quotations_in_drafts(cli):
    cli.study(runs=some_runs(tasks=1))
    notes = [LineNote("Change", "", 7, 7, quote, "Odd") for quote in ("sum(prices)", "return 0")]
    with scoring("s", "ana") as session:
        tag = Tag("hasty", "", "Change", 7, 7, "sum(prices)")
        session.save_draft(session.next(), Sheet({"solves": "no"}, line_notes=tuple(notes), tags=(tag,)))
    cli("reblind", "s", "--hide", "prices")
    assert b"prices" not in Path("sessions/s/review.db").read_bytes()
    with scoring("s", "ana") as session:
        sheet = session.start().sheet
    assert (sheet.answers, sheet.line_notes) == ({"solves": "no"}, (notes[0]._replace(quote=""), notes[1]))


def test_a_screen_that_was_open_meanwhile_saves_its_answers_without_the_hidden_word(cli):
    cli.study(runs=some_runs(tasks=1))
    note = LineNote("Change", "", 7, 7, "sum(prices)", "Odd")
    with scoring("s", "ana") as session:
        work = session.next()
        cli("reblind", "s", "--hide", "prices")
        session.save_draft(work, Sheet({"solves": "no"}, line_notes=(note,)))
    assert b"prices" not in Path("sessions/s/review.db").read_bytes()
    with scoring("s", "ana") as session:
        sheet = session.start().sheet
    assert (sheet.answers, sheet.line_notes) == ({"solves": "no"}, (note._replace(quote=""),))


def test_a_draft_of_an_item_that_reblinding_leaves_alone_keeps_its_quotations(cli):
    cli.study(runs=some_runs(tasks=1))
    note = LineNote("Change", "", 7, 8, "two lines, as no section has them", "Odd")
    with scoring("s", "ana") as session:
        session.save_draft(session.next(), Sheet(line_notes=(note,)))
    assert cli.json("reblind", "s", "--hide", "zebra")["changed"] == 0
    with scoring("s", "ana") as session:
        assert session.start().sheet.line_notes == (note,)


def test_reblind_masks_what_was_added_while_it_waited_for_the_key(cli):
    with Study.open(cli.study()) as study, Key.open(study) as key:
        cli("add", "s", write_runs("more.jsonl", some_runs(tasks=1, first_task=4)))
        changed, _ = reblind(study, key, ["prices"], {}, lambda *_: None)
    assert changed == 15 and "prices" not in cli("show", "s").out
    cli("verify", "s")


def test_stopping_reblind_during_its_audit_says_that_the_masks_are_in(cli, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    cli.study()
    monkeypatch.setattr("reviewer.organise.audit.run_audit", interrupted)
    out = cli("reblind", "s", "--hide", "prices").out
    assert "12 items changed" in out and "unmeasured" in out and "reviewer audit s" in out


def test_fields_join_by_system_and_task_or_by_id_and_later_ones_win(cli):
    verdicts = "System;Task;verdict\nALDER-AGENT;t0;resolved\nbirch-agent;t0;unresolved\nelm;t9;resolved\n"
    cli.study("--fields", write("v.csv", verdicts), runs=some_runs(tasks=1))
    score("s", "ana")
    late = write("late.jsonl", [{"id": "birch-agent/t0", "verdict": "flaky"}])
    assert "fields to 1 run" in cli("add", "s", "--fields", late).out
    assert "Added nothing" in cli("add", "s", "--fields", late).out
    cli("unblind", "s", "--early", "test")
    records = cli.export("s", "--field", "verdict")
    assert {each["run"]["system"]: each["run"]["fields"].get("verdict") for each in records} == {
        "alder-agent": "resolved",
        "birch-agent": "flaky",
        "cedar-agent": None,
    }
    cli("verify", "s")


def test_a_fields_table_that_names_no_run_or_contradicts_itself_is_refused(cli):
    cli.study()
    said = cli.refused("add", "s", "--fields", write("v.csv", "system,task,ok\nalder,t0,1\n"))
    assert 'it has "t0" by "alder", and the runs have "t0" by "alder-agent"' in said
    twice = write("v.csv", "task,ok\nt0,1\nt0,0\n")
    assert "v.csv, row 3" in cli.refused("add", "s", "--fields", twice)
    unclear = write("v.csv", "agent,task,ok\nalder-agent,t0,1\n")
    assert "--map system=agent" in cli.refused("add", "s", "--fields", unclear)
    assert "--tasks or --fields" in cli.refused("add", "s")


def test_a_sample_grows_by_new_tasks_that_are_read_as_the_first_were(cli):
    runs = [{"case": run.pop("task"), **run} for run in some_runs(tasks=10)]
    cli.study("--sample", 3, "--map", "task=case", "--systems", "alder-agent,birch-agent", runs=runs)
    scored = score("s", "ana")
    assert cli.json("add", "s", "s-runs.jsonl", "--map", "task=case")["new_runs"] == 0
    before = snapshot()
    assert cli.json("add", "s", "s-runs.jsonl", "--sample", 4, "--dry-run")["tasks"] == 7
    assert snapshot() == before
    grown = cli.json("add", "s", "s-runs.jsonl", "--sample", 4)
    assert [grown[name] for name in ("tasks", "runs", "systems", "outside_sample")] == [7, 14, 2, 6]
    assert len(score("s", "ana")) == 8 and cli.items("s", "--as", "ana")[:6] == scored
    assert cli.json("new", "t", "s-runs.jsonl", "--like", "s", "--dry-run")["tasks"] == 7
    assert "only 3 new tasks" in cli("add", "s", "s-runs.jsonl", "--sample", 4).out
    cli("verify", "s")


def test_a_system_that_was_left_out_can_be_added_from_the_same_file(cli):
    cli.study("--systems", "alder-agent")
    assert cli.json("add", "s", "s-runs.jsonl", "--systems", "cedar-agent")["runs"] == 8
    assert cli.json("add", "s", "s-runs.jsonl", "--systems", "cedar-agent")["new_runs"] == 0
    table = write_runs("r.jsonl", some_runs())
    assert 'Did you mean "birch-agent"' in cli.refused("new", "t", table, "--systems", "brich-agent")


@pytest.mark.parametrize(("system", "status"), [("alder-agent", 0), ("elm", 2)])
def test_a_reviewer_can_answer_while_add_works_unless_that_freezes_items_it_blinded_again(
    cli, system, status
):
    cli.study()
    more = write_runs("more.jsonl", some_runs(tasks=1, systems=[system], first_task=4))
    scored = []

    def answer_meanwhile(what, _done, _total):
        if what == "Blinding" and not scored:
            scored.extend(score("s", "ana", most=1))

    outcome = pytest.raises(ReviewerError, match="scoring began") if status else nullcontext()
    with Study.open("s") as study, Key.open(study) as key, outcome:
        add_runs(study, key, Sources([more]), (), answer_meanwhile)
    assert len(score("s", "ana")) == (11 if status else 12) and len(scored) == 1
    cli("verify", "s")


def test_an_answer_given_while_reblind_works_is_saved_and_freezes_the_items(cli):
    shown = cli.json("show", cli.study())
    scored = []

    def answer_meanwhile(what, _done, _total):
        if what == "Blinding" and not scored:
            scored.extend(score("s", "ana", most=1))

    with Study.open("s") as study, Key.open(study) as key, pytest.raises(ReviewerError, match="frozen"):
        reblind(study, key, ["prices"], {}, answer_meanwhile)
    assert cli.json("status", "s")["judgments"] == 1 and cli.json("show", "s") == shown
    cli("verify", "s")


@pytest.mark.parametrize("systems", [SYSTEMS, SYSTEMS[:2]])
def test_late_tasks_stay_whole_and_are_spread_over_the_whole_list(cli, systems):
    cli.study(runs=some_runs(tasks=90), reviewers="ana")
    earlier = set(cli.items("s"))
    cli("add", "s", write_runs("more.jsonl", some_runs(tasks=60, systems=systems, first_task=90)))
    tasks = [list(items) for _, items in groupby(cli.json("show", "s", "--as", "ana"), itemgetter("task"))]
    late = [items[0]["item"] not in earlier for items in tasks]
    assert len(late) == 150 and all(12 <= sum(late[start : start + 50]) <= 28 for start in (0, 50, 100))


def test_a_bare_list_of_tasks_bounds_a_sample_and_left_out_runs_are_counted_once(cli):
    listed = write("tasks.csv", "task\nt0\nt1\nt2\n")
    cli.study("--tasks", listed, "--only-tasks", "--sample", 1, runs=some_runs(tasks=5))
    assert "reviewer add s s-runs.jsonl --sample 1" in cli.refused("add", "s", "--sample", 1)
    assert cli.json("add", "s", "s-runs.jsonl", "--sample", 1)["tasks"] == 2
    with Study.open("s") as study, Key.open(study) as key:
        assert runs_left_out(key.intakes()) == {"--only-tasks": 6, "--sample": 3}
    assert "lacks 2 tasks" in cli("new", "t", "s-runs.jsonl", "--tasks", listed, "--dry-run").out
