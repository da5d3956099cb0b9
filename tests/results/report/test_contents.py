import json
from pathlib import Path

import pytest

from reviewer.model.record import Sheet
from tests.driving import SOLVES, SYSTEMS, a_diff, some_runs, write_rubric, write_runs
from tests.results.eventful import (
    ADJUDICATOR,
    CODE,
    KEY,
    PRIVATE_NOTE,
    PROMPT,
    REASON,
    REVIEWERS,
    eventful_study,
    score,
)
from tests.results.export.foreign import RESULT, write_records
from tests.results.report.pages import FORMS, lacking, leaking, report
from tests.results.scored import scored_study

RUN = "alder-agent/t0"
PRIVATE = {
    "names": REVIEWERS,
    "notes": (PRIVATE_NOTE, REASON, "may be None"),
    "prompts": (PROMPT, "Be terse"),
    "code": (CODE,),
}


@pytest.fixture
def eventful(cli):
    study = eventful_study(cli)
    cli("unblind", study)
    return study


@pytest.mark.parametrize("form", FORMS)
def test_the_report_gives_the_figures_of_the_other_commands(cli, eventful, form):
    page, found = report(cli, eventful, form, "--by", "size"), cli.json("compare", eventful, "--by", "size")
    assert not lacking(
        page, found["finding"], *found["claim"]["to_raise"], cli.json("status", eventful)["head"]
    )
    assert not lacking(page, f"Claim level: {found['claim_level']}", found["by"]["large"]["finding"])
    for name, each in found["overall"]["systems"].items():
        low, high = each["ci"]
        assert [name, f"{each['mean']:.2f}", f"{low:.2f} to {high:.2f}", str(each["runs"])] in page.rows
    pair = found["overall"]["pairs"][0]
    row = next(row for row in page.rows if row[0].startswith(f"{pair['a']} − {pair['b']}"))
    assert (row[1], row[3]) == (f"{pair['difference']:+.2f}", str(pair["tasks"]))
    for name, each in cli.json("agreement", eventful)["criteria"].items():
        assert [name, f"{each['alpha']:.3f}"] in [row[:2] for row in page.rows]
    assert ["All systems", "23", "22", "1", "1"] in page.rows
    assert ["cedar-agent", "1 of 7"] in page.rows
    assert ["birch-agent", "0", "0", "1", "1"] in page.rows
    assert not lacking(
        page,
        *(
            "without empty runs",
            "missing as worst",
            "cedar-agent lacks t0",
            "1 timeout",
            "1 empty run and 1 missing run",
            "Cost/run",
        ),
        *("1 flag by a reviewer who recognised the system", "after 44 judgments", "It was vague"),
        *("Reworded, with answers kept: solves", "Product stage: no leak found", "guesses were right"),
        *("By the model-labelled answers of lenient-model", "solves, against people's final answers"),
        *(
            "Scoring took",
            "We studied 23 runs by 3 systems on 8 tasks",
            cli.export(eventful)[0]["rubric"]["sha256"],
        ),
    )
    assert all(link.startswith("#") for link in page.links)
    assert not page.tags & {"script", "img", "link", "iframe"}


@pytest.mark.parametrize("form", FORMS)
def test_private_things_appear_only_when_each_is_asked_for(cli, eventful, form):
    never = (KEY, "bart@corp.com", str(Path.cwd()))
    assert not leaking(report(cli, eventful, form), *never, ADJUDICATOR, *sum(PRIVATE.values(), ()))
    for extra, phrases in PRIVATE.items():
        page = report(cli, eventful, form, "--include", extra)
        assert not lacking(page, *phrases)
        assert not leaking(page, *never, *(p for other in PRIVATE if other != extra for p in PRIVATE[other]))


@pytest.mark.parametrize("form", FORMS)
def test_the_first_page_says_who_won_where_and_how_surely_before_any_term_of_art(cli, form):
    study = scored_study(cli, {"x": ["yes"] * 11 + ["no"], "y": ["no", "partly"] * 6})
    first, rest = report(cli, study, form).text.split("How to read these figures")
    said = "x did better than y.", "y won 1, tied 0 and lost 11 of 12 tasks", "Where y falls behind x"
    assert all(phrase in first for phrase in (*said, "on 6 of its 12 runs, against 1 of 12", "no ranking"))
    for term in ("Holm p", "claim level"):
        assert term not in first and term in rest


def test_examples_quote_notes_on_losses_but_no_name_and_no_code(cli):
    study = cli.study(runs=some_runs(3, SYSTEMS[:2]), reviewers="anastasia")
    rows = [(run["id"], "anastasia", "solves", "yes") for run in some_runs(3, SYSTEMS[:1])]
    rows += [(f"birch-agent/t{n}", "anastasia", "solves", "no", f"Off by {n}01") for n in range(3)]
    cli.rate(study, rows)
    cli("unblind", study)
    assert not leaking(report(cli, study), "Off by")
    page = report(cli, study, "html", "--include", "examples")
    assert page.text.count("Off by") == 2 and not leaking(page, "anastasia", "sum(prices)")


def test_every_correction_is_listed_with_its_reason_and_without_names(cli):
    study = cli.study(reviewers="anastasia,bartholomew")
    cli.rate(study, [(RUN, "anastasia", "solves", "yes")])
    cli("retract", study, "--as", "anastasia", "--reason", "anastasia had the wrong login")
    cli("assign", study, "--rename", "bartholomew=barnaby")
    Path("protocol.json").write_text('{"question": "Which is better?"}')
    cli("amend", study, "--protocol", "protocol.json")
    page = report(cli, study)
    assert not lacking(page, "retracted, on 1 item", "the wrong login", "was corrected", "declared late")
    assert not leaking(page, "anastasia", "bartholomew", "barnaby")


def test_items_scored_before_their_prompt_was_added_are_on_the_first_page(cli):
    study = cli.study(runs=[run | {"prompt": ""} for run in some_runs(2)])
    cli.rate(study, [(RUN, "ana", "solves", "yes")])
    Path("tasks.csv").write_text("task,prompt\nt0,Add up.\nt1,Add up again.\n")
    cli("add", study, "--tasks", "tasks.csv")
    assert not lacking(report(cli, study), "which was added later: 1 item", "Details were added to 2 tasks")


def test_a_blind_study_gets_an_interim_report_without_its_key(cli):
    study = eventful_study(cli, tasks=4)
    Path(f"sessions/{study}/key.db").unlink()
    head = cli.json("status", study)["head"]
    page = report(cli, study, "html", *(f"--include={extra}" for extra in PRIVATE))
    assert not leaking(page, *SYSTEMS)
    assert not lacking(page, "interim report", "20 of 20 judgments", "Krippendorff", "lenient-model", head)
    assert cli.json("status", study)["head"] == head
    assert "still blind" in cli("report", study, "-o", "r.md", "--by", "size", status=2).err


def test_every_irregularity_of_a_study_is_told(cli):
    table = Path(write_runs("runs.jsonl", some_runs(3, SYSTEMS[:2])))
    table.write_text(table.read_text() + '{"task": "t9", "confidential\n')
    rubric = write_rubric("rubric.json", [SOLVES])
    cli("new", "s", table, "--rubric", rubric, "--reviewers", "ana,bo", "--skip-bad")
    split = ("alder-agent/t0", "alder-agent/t1", "alder-agent/t2")
    cli.rate(
        "s", [(run, who, "solves", said) for run in split for who, said in (("ana", "yes"), ("bo", "no"))]
    )
    cli.rate(
        "s", [(split[0], "ana", "solves", "no", "on reflection")], "--role", "adjudicator", "--consensus"
    )
    cli.rate("s", [(split[1], "dee", "solves", "unscorable", "garbled")], "--role", "adjudicator")
    cli("add", "s", write_runs("late.jsonl", some_runs(1, SYSTEMS[2:])))
    cli("audit", "s")
    cli("unblind", "s", "--early", "ana left")
    cli.rate("s", [("birch-agent/t0", "bo", "solves", "yes")])
    cli("amend", "s", write_rubric("next.json", [SOLVES | {"weight": 3}], 2))
    page = report(cli, "s")
    assert not lacking(
        page,
        *("1 unreadable record", "1 ruling made by consensus", "1 ruling that an item is unscorable"),
        *("Still in dispute: 1 item", "unblinded early", "after unblinding are in no figure"),
        *("marked them out: cedar-agent", "after 7 judgments and after unblinding", "another weight"),
        *("Imported from a table: 6 of 6", "the key was read for", "audit (1 time)"),
    )
    assert ["System", "Runs", "Scored", "In dispute", "Unfinished", "Unscorable", "Missing"] in page.rows
    assert ["All systems", "7", "1", "1", "4", "1", "2"] in page.rows
    assert not leaking(page, "confidential", "ana left", "before the systems were revealed")


def test_a_leak_is_on_the_front_page_and_its_phrase_is_quoted_only_with_the_code(cli):
    runs = some_runs(30, SYSTEMS[:2])
    for run in runs[::2]:
        run["diff"] = run["diff"].replace("sum(prices)", "zanzibar_total(prices)")
    study = cli.study(runs=runs)
    cli("unblind", study, "--early", "to look")
    page = report(cli, study)
    assert page.text.index("The audit could tell systems apart") < page.text.index("What may be claimed")
    assert ["contains a certain phrase", "alder-agent", "100%", "0%"] in page.rows
    assert not leaking(page, "zanzibar")
    assert any("zanzibar" in row[0] for row in report(cli, study, "html", "--include", "code").rows)


def test_warnings_keep_even_one_letter_names_back_and_simulated_reviewers_stay_simulated(cli):
    study = cli.study(reviewers="Q,simulated-bo")
    for name in ("Q", "simulated-bo"):
        score(study, name, lambda _: Sheet({"solves": "yes"}, seconds=0.5))
    page = report(cli, study)
    assert page.text.count("was implausibly fast") == 2
    assert not leaking(page, "Q was", "simulated-bo")
    assert not lacking(page, "The answers of 1 reviewer were simulated", "simulated-reviewer-")


def test_a_task_that_is_named_by_its_prompt_goes_by_its_code(cli):
    runs = [run | {"task": f"Please make the total add up in case {run['task']}"} for run in some_runs(3)[1:]]
    study = cli.study(runs=runs)
    cli.rate(study, [(run["id"], who, "solves", "yes") for run in runs for who in ("ana", "bo")])
    cli("unblind", study)
    page = report(cli, study)
    assert not leaking(page, "Please make")
    assert not lacking(page, *{record["task"] for record in cli.export(study)})


def test_a_pair_study_reports_wins_and_sides(cli):
    runs = [*some_runs(6, SYSTEMS[:2]), *some_runs(1, SYSTEMS[:1], first_task=9)]
    runs[1]["diff"] = ""
    study = cli.study("--pairs", "--rubric", "preference", runs=runs)
    for name in ("ana", "bo"):
        score(study, name, lambda _: Sheet({"preference": "a"}))
    cli("unblind", study, "--early", "to look")
    page = report(cli, study, "md", "--include", "code")
    fates = ["Runs", "Scored", "In dispute", "Unopposed", "Empty", "Unpaired", "Missing"]
    counts = dict(zip(fates, page.rows[page.rows.index(["System", *fates]) + 1][1:], strict=True))
    assert int(counts["Scored"]) + int(counts["In dispute"]) == 5
    assert (counts["Runs"], counts["Unopposed"], counts["Unpaired"]) == ("7", "1", "1")
    assert not lacking(page, "Wins", "on the left won 10 of 10 times", "in pairs", "Change a", "Change b")


def test_a_task_s_own_points_are_counted_and_a_question_s_condition_is_given(cli):
    points = {"id": "points", "type": "checklist", "options_from": "rubric", "when": {"solves": ["no"]}}
    tasks = write_runs("tasks.jsonl", [{"task": "t0", "rubric": ["Adds up", "Is short"]}])
    cli.study("--tasks", tasks, runs=some_runs(1), criteria=(SOLVES, points), reviewers="ana")
    cli.rate("s", [(RUN, "ana", "solves", "no"), (RUN, "ana", "points", "1")])
    page = report(cli, "s", "md", "--include", "code")
    assert not lacking(
        page, "1 of 2 points, single", "own points, asked at the product stage if solves is no"
    )
    assert not leaking(page, "Adds up")


def test_the_methods_say_that_rulings_are_left_out_under_partial_overlap(cli):
    study = cli.study("--overlap", 0.5, runs=some_runs(2))
    for name, answer in (("ana", "yes"), ("bo", "no")):
        score(study, name, lambda _, answer=answer: Sheet({"solves": answer}))
    rulings = [(each["item"], "dee", "solves", "no", "why") for each in cli.json("queue", study)]
    cli.rate(study, rulings, "--role", "adjudicator")
    cli("unblind", study)
    assert "the main result leaves those rulings out" in report(cli, study).text


def test_records_that_share_no_task_are_described_and_not_ranked(cli):
    def record(n):
        return RESULT | {
            "id": f"record-{n}",
            "model": {"provider": "p", "name": f"m{n % 2}"},
            "synthetic": n == 4,
        }

    folder = write_records({f"record-{n}": record(n) for n in range(5)}, bare=["record-3"])
    cli("new", "s", folder, "--rubric", "pull-request", "--reviewers", "ana")
    cli.rate("s", [(f"record-{n}", "ana", "verdict", "approve") for n in (0, 1, 2, 4)])
    cli("unblind", "s")
    page = report(cli, "s")
    assert not lacking(page, "unpaired", "1 synthetic run", "No content", "agreement cannot be measured")
    assert "Holm" not in page.text


def test_aacr_bench_brings_its_halves_floors_caveat_and_hash(cli):
    rows = [
        {"pr_url": f"pr{n // 2}", "note": f"Remark {n}", "source_model": "m" * (n % 2), "label": int(n < 4)}
        | {"is_ai_comment": bool(n % 2)}
        for n in range(6)
    ]
    Path("dataset.json").write_text(json.dumps(rows))
    cli("new", "s", "dataset.json", "--rubric", "review-comment", "--reviewers", "anastasia")
    cli.rate("s", [(n, "anastasia", "valid", "yes") for n in range(6)])
    cli.rate("s", [(n, "strict", "valid", "no" if n else "yes", "why") for n in range(6)], "--role", "judge")
    cli.rate("s", [(n, "lenient", "valid", "yes") for n in range(3)], "--role", "judge")
    cli("unblind", "s")
    page = report(cli, "s")
    assert not lacking(page, "keep-all, on the same items 100.0%* 3/3")
    assert not lacking(page, "not its leaderboard's task", "may have been trained on", "Below keep-all")
    assert not lacking(page, cli.export("s")[0]["run"]["source_sha256"], "Written by", "25.0%* 1/4", "0.800")
    assert not leaking(page, "anastasia", "Remark")


def test_long_tables_are_bounded_and_say_so(cli):
    runs = [
        {"id": f"{system}/{task}", "task": f"t{task}", "system": f"system-{system}", "diff": a_diff(task)}
        for system in range(9)
        for task in range(120 if system < 2 else 3)
    ]
    study = cli.study(runs=runs, reviewers="ana")
    cli.rate(
        study, [(run["id"], "ana", "solves", SOLVES["options"][n % 7 % 3]) for n, run in enumerate(runs)]
    )
    cli("unblind", study)
    page = report(cli, study)
    assert not lacking(page, "100 of 120 tasks", "Only the 8 systems", "pairs are shown", "112 more")


@pytest.mark.parametrize("options", [(), ("--human-share", "0")])
def test_a_study_that_nobody_has_scored_still_gets_a_report(cli, options):
    study = cli.study(*options)
    assert "still blind" in report(cli, study, "md").text
    cli("unblind", study, "--early", "to look")
    assert not lacking(report(cli, study), "No run has a score yet", "No person scored any item")


def test_a_judge_s_answers_alone_are_never_passed_off_as_people_s(cli):
    study = cli.study("--human-share", "0")
    cli.rate(study, [(run["id"], "model", "solves", "yes") for run in some_runs()], "--role", "judge")
    cli("unblind", study)
    page = report(cli, study)
    assert not lacking(
        page, "the only results are model-labelled", "not measured here", "By the model-labelled"
    )
    assert "Systems were compared" not in page.text


def test_a_name_that_is_neither_html_nor_markdown_is_refused(cli):
    assert ".html or .md" in cli("report", cli.study(), "-o", "report.pdf", status=2).err
