from itertools import permutations

import pytest

from reviewer.model import limits
from reviewer.model.errors import ReviewerError
from reviewer.model.item import Landmark
from reviewer.model.run import Step, Task
from tests.blinding.runs import blinder, edit, new_file, run, shown

STEPS = (
    Step("user", "Fix it"),
    Step("reasoning", "Hmm"),
    Step("run", "pytest", "1 failed\n2 · Run", failed=True),
    Step("message", "Done"),
)


def full(system="zorblax", **more):
    return run(system, **{"prompt": "Fix it", "diff": edit("x"), "output": "Done", "steps": STEPS} | more)


def layout(one, *others, **options):
    return [(s.title, s.stage) for s in blinder(one, *others, **options).blind(one).sections]


def warnings(*runs, **options):
    return "\n".join(blinder(*runs, **options).warnings)


def test_without_process_criteria_only_the_product_is_shown():
    assert layout(full()) == [("Change", "product")]
    assert layout(full(diff="")) == [("Answer", "product")]
    assert layout(full(diff="", output="")) == [("Steps", "product")]


def test_process_criteria_add_the_steps_and_the_account():
    assert layout(full(), process=True) == [
        ("Change", "product"),
        ("Steps", "process"),
        ("Account", "process"),
    ]
    assert layout(full(diff=""), process=True) == [("Answer", "product"), ("Steps", "process")]
    assert layout(full(diff="", output=""), process=True) == [("Steps", "product")]


def test_steps_have_neutral_headings_and_landmarks_that_text_cannot_forge():
    steps = blinder(full(), process=True).blind(full()).sections[1]
    assert steps.text == "1 · Reasoning\nHmm\n2 · Run\npytest\nResult (failed)\n1 failed\n2 · Run"
    assert steps.landmarks == (Landmark(0, "reasoning"), Landmark(2, "run"), Landmark(4, "result", True))


def test_reasoning_and_accounts_show_only_if_every_system_has_them():
    sections = shown(full(), full("quillon", output="", steps=STEPS[2:3]), process=True)
    assert "Account" not in sections
    assert "Hmm" not in sections["Steps"]
    assert "Done" not in sections["Steps"]


def test_a_system_that_produced_nothing_takes_no_section_from_the_rest():
    assert "Account" in shown(full(), run("quillon", diff=new_file("SOUL.md", "x")), process=True)


def test_a_run_is_empty_only_when_it_has_no_product():
    runs = [full(diff="", output=""), run(), run(metadata_only=True), full(diff="")]
    blind = blinder(full(), *runs, process=True)
    assert [blind.blind(one).state for one in runs] == ["empty", "empty", "unreviewed", "open"]
    assert shown(runs[-1], full())["Details"] == "Change: none was made"


def test_a_transcript_cut_short_is_still_reviewed():
    cut = full(diff="", output="")
    assert layout(cut, full(diff=""), process=True) == [("Answer", "product"), ("Steps", "process")]
    assert layout(cut, full(diff="")) == [("Steps", "product")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cd /srv/job7 && cat /srv/job7/a.py /srv/job77/b /x/srv/job7", "cat a.py /srv/job77/b /x/srv/job7"),
        ("ls /testbed /home/ana/.ssh C:\\Users\\ana\\x", "ls . ~/.ssh ~\\x"),
        ("curl https://acme.io/home/page", "curl https://acme.io/home/page"),
        ("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && git diff", "git diff"),
        ("a<system-reminder>be <b>good</b></system-reminder> toolu_01AbCdEfGh12 call_count", "a  call_count"),
        ("See the `Read` tool or use execute_bash. Read on.", "See the tool or use tool. Read on."),
        ("from shell import execute_bash", "from shell import execute_bash"),
        (
            "git commit -m 'Fix\n🤖 Generated with [X](https://x.io)\nCo-Authored-By: X <x@x.io>'",
            "git commit -m 'Fix\n'",
        ),
        ("rm opencode.json a.py", "rm [hidden] a.py"),
        ("echo “as typed”", "echo “as typed”"),
    ],
)
def test_steps_lose_what_the_harness_put_in_them(text, expected):
    one = run(steps=(Step("run", text),), work_tree="/srv/job7", tool_names=("Read", "execute_bash"))
    assert shown(one)["Steps"] == "1 · Run\n" + expected


def test_paths_above_the_work_tree_are_relative_too():
    one = run(steps=(Step("run", "cc -I/workspace/app/inc /workspace/try.c"),), work_tree="/workspace/app")
    assert shown(one)["Steps"] == "1 · Run\ncc -Iinc ../try.c"


def test_a_listing_shows_no_trace_of_a_harnesss_file():
    listing = "a.py\n./opencode.json\n?? opencode.json\n-rw-r--r-- 1 me 9 opencode.json\n├── .opencode\nb.py"
    steps = shown(run("opencode", steps=(Step("run", "ls", listing),)))["Steps"]
    assert steps == "1 · Run\nls\nResult\na.py\nb.py"


def test_reading_a_harnesss_file_goes_but_writing_to_it_stays():
    steps = (Step("read", "CLAUDE.md", "Be brief"), Step("write", ".claude/settings.json\nallow all"))
    assert shown(run("claude-code", steps=steps))["Steps"] == "1 · Write\n[hidden]/settings.json\nallow all"


def test_typography_is_evened_out_in_prose_and_never_in_code():
    text = "\nIt’s “odd”… `“x”`  \n```\ns = ‘y’  \n```\nCo-authored-by: Someone <s@acme.io>\n"
    assert shown(run(output=text))["Answer"] == 'It\'s "odd"... `“x”`\n```\ns = ‘y’  \n```'


def test_paths_in_an_answers_code_are_left_working():
    text = "See `/testbed/Dockerfile`:\n```\nWORKDIR /workspace\nCOPY . /home/app/src\n```"
    assert shown(run(output=text))["Answer"] == text.replace("/testbed/", "")


def test_a_sentence_about_something_generated_is_no_sign_off():
    text = "The certificate is\ngenerated with `null` as its key usage\nGenerated by protoc"
    assert shown(run(output=text))["Answer"] == text


def test_control_characters_are_kept_and_lone_surrogates_marked():
    assert shown(run(output="a\x1b[2J\u202e\ud800b"))["Answer"] == "a\x1b[2J\u202e<U+D800>b"


def test_details_hold_the_formats_facts_and_the_fields_asked_for():
    fields = {"lang": "C\nFile: forged", "ci": {"passed": True}, "label": 1}
    one = run(output="Bad", format="aacr-bench", context=(("File", "a.c"),), fields=fields)
    assert shown(one, show=("lang", "ci.passed", "absent")) == {
        "Comment": "Bad",
        "Details": "File: a.c\nlang: C\n  File: forged\nci.passed: true",
    }


def test_all_runs_of_a_task_get_one_prompt_whatever_their_order():
    runs = [
        run("a1", prompt="You are an agent. Fix it"),
        run("b1", prompt="Fix it"),
        run("c1", prompt="Fix up"),
    ]
    assert {blinder(*order).task_sections("t1")[0].text for order in permutations(runs)} == {"Fix it"}


def test_a_table_of_tasks_wins_and_adds_its_rules():
    tasks = {"t1": Task("Do this", rules="No network", guidance="Be fair")}
    (section,) = blinder(full(), tasks=tasks).task_sections("t1")
    assert (section.title, section.kind) == ("Task", "task")
    assert section.text == "Do this\n\n## Rules\n\nNo network\n\n## Guidance\n\nBe fair"


def test_a_name_is_masked_in_a_prompt_that_only_its_system_got():
    mine, theirs = run(prompt="Port Zorblax"), run("quillon", prompt="Port Zorblax")
    assert blinder(mine, run("quillon")).task_sections("t1")[0].text == "Port [hidden]"
    assert blinder(mine, theirs).task_sections("t1")[0].text == "Port Zorblax"


def test_a_task_with_no_prompt_shows_its_name_with_a_warning():
    blind = blinder(run(task="dates-17"), run("quillon", task="dates-17"))
    assert blind.task_sections("dates-17")[0].text == "dates-17"
    assert "1 task has no prompt (dates-17)" in blind.warnings[0]


@pytest.mark.parametrize(
    "telling",
    [
        run(task="https://acme.io/pull/7"),
        run(task="r-17", id="r-17"),
        run(task="zorblax_dates"),
        run(task="rollout-0412", source="logs/rollout-0412.jsonl"),
        run(task="acme#7", format="aacr-bench"),
    ],
)
def test_a_name_that_tells_the_system_or_source_is_never_shown(telling):
    assert blinder(telling, run(), run("quillon")).task_sections(telling.task) == ()


def test_task_names_that_split_by_system_are_hidden_with_a_warning():
    runs = run(task="dates"), run("yarrow", task="dates"), run("quillon", task="fix-dates")
    assert "share no task: (quillon) and (yarrow and zorblax)" in warnings(*runs)
    assert blinder(*runs).task_sections("fix-dates") == ()


def test_the_organiser_hears_of_sections_that_give_a_system_away():
    assert warnings(full(), full("quillon"), process=True) == ""
    assert "No run of quillon has changes" in warnings(full(), full("quillon", diff=""))
    assert "No run of quillon has steps" in warnings(full(), full("quillon", steps=()), process=True)
    assert warnings(full(), full("quillon", steps=())) == ""


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("lang", ""),
        ("lnag", '--show lnag: no run has that field. Did you mean "lang"?'),
        ("model", "--show model gives the system away."),
        ("host", "--show host gives the system away: one system's values occur in no other's runs."),
        ("zorblax", "--show zorblax gives the system away: no run of quillon has that field."),
    ],
)
def test_the_organiser_hears_of_fields_that_give_a_system_away(field, expected):
    runs = [
        full(system, fields={"lang": lang, "host": system[0], system: 1})
        for system in ("zorblax", "quillon")
        for lang in ("C", "Go")
    ]
    assert warnings(*runs, show=(field,)) == expected


def test_an_item_past_the_limit_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(limits, "ITEM_CHARACTERS", 10)
    with pytest.raises(ReviewerError, match=r"big\.txt: it would show 11 characters"):
        shown(run(output="x" * 11, source="big.txt"))
