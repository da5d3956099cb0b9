import json
import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from reviewer.model.errors import ReviewerError
from reviewer.readers.findings import Findings
from reviewer.readers.sources import ReadOptions, read_sources
from tests.readers.files import CHAT, DIFF, ids, read, row, write

pytestmark = pytest.mark.usefixtures("cli")  # for its empty folder


def diffs(*names):
    for name in names:
        write(name, DIFF)


def test_a_folder_of_diffs_and_text_takes_tasks_from_stems():
    diffs("a/t10.diff", "a/t2", "a/pkg.1.2.patch")
    write("a/t3.md", "Try this:\n```diff\n" + DIFF + "```\n")
    write("a/t4.diff", "")
    runs, findings = read("alder=a")
    assert [(run.task, run.format, bool(run.diff)) for run in runs] == [
        ("pkg.1.2", "diff", True),
        ("t2", "diff", True),
        ("t3", "text", False),
        ("t4", "diff", False),
        ("t10", "diff", True),
    ]
    assert findings.notices == {"no task was named, so it is the name of the run's file": 5}


def test_the_folder_names_the_task_where_stems_repeat_within_a_system():
    diffs("a/t1/fix.diff", "a/t2/fix.diff", "b/t1/fix.diff", "b/t2/fix.diff")
    assert ids("alder=a", "birch=b") == ["alder/t1/1", "alder/t2/1", "birch/t1/1", "birch/t2/1"]
    assert ids("a") == ["diff/t1/1", "diff/t2/1"]


def test_a_stem_shared_by_two_systems_transcripts_stays_the_task():
    for model in ("m1", "m2"):
        write(f"runs/{model}/t1.json", {"model": model, "messages": CHAT})
    assert ids("runs") == ["m1/t1/1", "m2/t1/1"]


def test_folders_of_the_same_file_names_are_systems_or_else_attempts():
    diffs("runs/a/t1.diff", "runs/a/t2.diff", "runs/b/t1.diff", "runs/b/t2.diff")
    assert ids("runs") == ["a/t1/1", "a/t2/1", "b/t1/1", "b/t2/1"]
    assert ids("x=runs/a", "x=runs/b") == ["x/t1/1", "x/t2/1", "x/t1/2", "x/t2/2"]


@pytest.mark.parametrize(
    ("layout", "name", "expected"),
    [
        ("{system}/{task}/*", "gpt-4.1/t1/deep/x.diff", "gpt-4.1/t1/1"),
        ("{system}/{task}", "a/pkg.pr_1.diff", "a/pkg.pr_1/1"),
        ("{system}/{task}.*", "a/pkg.pr_1.diff.gz", "a/pkg.pr_1/1"),
        ("{system}/*_fix_{task}", "a/a_code_fix_two_words", "a/two_words/1"),
        ("{task}/{system}-try{attempt}.diff", "t1/big-model-try3.diff", "big-model/t1/3"),
        ("**/{system}/{system}_{task}.diff", "x/y/a_b/a_b_t1.diff", "a_b/t1/1"),
    ],
)
def test_layout_takes_labels_from_paths(layout, name, expected):
    diffs(f"runs/{name}")
    assert ids("runs", layout=layout) == [expected]


def test_files_that_give_the_same_labels_are_one_run_without_its_logs():
    diffs("runs/a/t1/change.diff", "runs/stray.diff")
    write("runs/a/t1/chat.json", {"messages": CHAT})
    for name, text in {
        "answer.md": "Final.",
        "prompt.txt": "Asked.",
        "reward.txt": "1",
        "run.yaml": "m: 1",
    }.items():
        write(f"runs/a/t1/{name}", text)
    (run,), findings = read("runs", layout="{system}/{task}/*")
    assert (run.prompt, run.diff, run.output, run.format) == ("Asked.", DIFF, "Final.", "chat-messages")
    assert sorted(Path(path).name for path, _ in findings.passed_over) == [
        "reward.txt",
        "run.yaml",
        "stray.diff",
    ]


def test_under_a_layout_an_empty_log_is_an_empty_run_and_an_unknown_stream_is_no_table():
    write("runs/a/t1/log.jsonl", "")
    write("runs/a/t2/log.jsonl", [{"kind": "start"}, {"kind": "tool", "output": "x"}])
    runs, findings = read("runs", layout="{system}/{task}/*")
    assert [(run.id, run.diff, run.output) for run in runs] == [("a/t1/1", "", "")]
    assert "no known format" in findings.passed_over[0][1]


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("{sytem}/*", 'Did you mean "system"'),
        ("*/*", "none of"),
        ("{system}/{task}/*", "does not fit the layout"),
    ],
)
def test_a_wrong_layout_is_explained(layout, message):
    diffs("runs/t1.diff")
    with pytest.raises(ReviewerError, match=message):
        read("runs", layout=layout)


def test_a_diff_joins_the_transcript_beside_it_and_a_harness_summary_doubles_nothing():
    write(
        "runs/t1/t1.traj", {"trajectory": [{"action": "ls", "observation": "a"}], "history": [], "info": {}}
    )
    diffs("runs/t1/t1.patch")
    patches = {"t1": {"model_patch": DIFF}, "t2": {"model_patch": None}}
    write("runs/preds.json", patches)
    runs, findings = read("alder=runs")
    assert [(run.id, run.diff, len(run.steps)) for run in runs] == [
        ("alder/t1/1", DIFF, 1),
        ("alder/t2/1", "", 0),
    ]
    assert findings.repeats == 1


def test_every_file_that_is_no_run_is_listed_and_a_task_table_gives_prompts():
    write("runs/a.jsonl", [row()])
    write("runs/tasks.csv", "instance_id,problem_statement\nt1,Fix it.\n")
    others = [
        "README.md",
        "uv.lock",
        "notes.txt",
        "scores.csv",
        "settings.json",
        "plot.png",
        ".git",
        "pipe",
        "out",
    ]
    contents = ["Hi", "x", "Hi", "task,system,resolved\nt1,a,1\n", {"a": 1}, bytes(range(256))]
    for name, content in zip(others, contents, strict=False):
        write(f"runs/{name}", content)
    diffs("runs/.git/x.diff", "outside.diff")
    os.mkfifo("runs/pipe")
    Path("runs/out").symlink_to("../outside.diff")
    runs, findings = read("runs")
    assert (len(runs), findings.tasks["t1"].prompt) == (1, "Fix it.")
    assert sorted(Path(path).name for path, _ in findings.passed_over) == sorted(others)


def test_a_file_is_read_once_though_it_is_named_twice_or_copied():
    shutil.copy(write("runs/a.jsonl", [row()]), "runs/b.jsonl")
    runs, findings = read("runs", "runs/a.jsonl")
    assert len(runs) == 1
    assert findings.passed_over == [("runs/b.jsonl", "it is a copy of runs/a.jsonl")]
    assert ids("x=runs/a.jsonl", "y=runs/a.jsonl") == ["x/t1/1", "y/t1/1"]


def test_a_known_file_adds_nothing_but_the_same_diff_elsewhere_is_a_new_run():
    diffs("a/t1.diff")
    known = frozenset(read(write("a.jsonl", [row()]), "alder=a")[1].files)
    shutil.move("a.jsonl", "moved.jsonl")
    runs, findings = read("moved.jsonl", "alder=a", known_files=known)
    assert (runs, findings.already_read) == ([], ["moved.jsonl", "a/t1.diff"])
    diffs("a/t2.diff")
    assert ids("alder=a", "birch=a", known_files=known) == ["alder/t2/1", "birch/t1/1", "birch/t2/1"]


def test_a_path_with_an_equals_sign_is_a_path_and_a_misspelt_one_gets_a_suggestion():
    assert ids(write("lr=0.1/a.jsonl", [row()])) == ["alder/t1/1"]
    assert ids("org/model=lr=0.1") == ["org/model/t1/1"]
    with pytest.raises(ReviewerError, match=r'Did you mean "a.jsonl"'):
        read("x=lr=0.1/a.jsnl")


def test_progress_only_rises_and_ends_at_the_whole():
    path, reports = write("a.jsonl", [row(f"t{number}") for number in range(1200)]), []
    list(read_sources([str(path)], ReadOptions(), Findings(), lambda *report: reports.append(report)))
    assert reports == sorted(set(reports))
    assert (len(reports), reports[-1]) == (4, (path.stat().st_size,) * 2)


@pytest.mark.parametrize("shape", ["lines", "array", "object"])
def test_predictions_come_in_three_shapes_with_empty_and_repeated_instances(shape):
    records = [
        json.dumps({"instance_id": task, "model_name_or_path": "m", "model_patch": patch})
        for task, patch in (("t1", DIFF), ("t2", None), ("t1", ""))
    ]
    keyed = ",\n".join(f'"{json.loads(each)["instance_id"]}": {each}' for each in records)
    text = {"lines": "\n".join(records), "array": f"[{','.join(records)}]", "object": f"{{\n{keyed}}}"}[shape]
    runs, _ = read(write("out.txt", text))
    assert [(run.id, run.diff) for run in runs] == [("m/t1/1", DIFF), ("m/t2/1", ""), ("m/t1/2", "")]


RUN_COUNTS = {
    "atif": 7,
    "chat-messages": 7,
    "claude-code-log": 5,
    "claude-code-stream": 10,
    "codex-exec": 3,
    "codex-rollout": 2,
    "five-harnesses": 25,
    "gemini-cli": 1,
    "inspect": 13,
    "mini-swe-agent": 9,
    "opencode": 2,
    "openhands": 11,
    "refactors": 56,
    "swe-agent": 4,
    "swebench": 651,
}


@pytest.mark.parametrize("folder", RUN_COUNTS)
def test_each_public_folder_loads_with_no_run_doubled_or_dropped(shared_data, folder):
    runs, findings = read(shared_data / "runs" / folder)
    assert len({run.id for run in runs}) == len(runs) == RUN_COUNTS[folder]
    assert all(run.task and run.system and run.attempt and run.format and run.source_sha256 for run in runs)
    assert [why for _, why in findings.passed_over if why != "it holds no runs"] == []


def test_the_public_predictions_and_streams_have_their_known_shape(shared_data):
    runs, _ = read(shared_data / "runs/swebench")
    assert sum(not run.diff.strip() for run in runs) == 18
    assert (len({run.task for run in runs}), len({run.system for run in runs})) == (300, 3)
    runs, _ = read(shared_data / "runs/claude-code-stream", layout="{system}/{task}/*")
    assert Counter(run.system for run in runs if run.diff and run.steps) == {"baseline": 5, "with-lumen": 5}


@pytest.mark.parametrize("folders", [("alder", "birch"), ("alder/out", "birch/out")])
def test_folders_of_plain_files_given_apart_are_a_system_each(folders):
    diffs(*(f"{folder}/{folder[0]}_fix_t1.diff" for folder in folders))
    runs, findings = read(*folders)
    assert tuple(run.system for run in runs) == folders
    assert any("each folder given was taken" in notice for notice in findings.notices)
    assert ids(*folders, layout="*_fix_{task}") == [f"{folder}/t1/1" for folder in folders]


def test_folders_that_are_one_run_each_are_not_taken_for_systems():
    diffs("t1/patch.diff", "t2/patch.diff")
    assert ids("t1", "t2") == ["diff/t1/1", "diff/t2/1"]


def test_a_tasks_table_that_matches_no_task_is_told_with_a_layout_that_works(cli):
    diffs("alder/alder_fix_t1.diff", "birch/birch_fix_t1.diff")
    tasks = write("tasks.jsonl", [{"task": "t1", "prompt": "Mend it."}])
    command = "new", "s", "alder", "birch", "--tasks", tasks, "--dry-run"
    said = " ".join("".join(cli(*command)[1:]).split())
    assert 'matches none of the 2 tasks: it has names such as "t1", and the runs have "alder_fix_t1"' in said
    assert "--layout '*_fix_{task}'" in said and "Give the prompts" not in said
    assert "no prompt" not in "".join(cli(*command, "--layout", "*_fix_{task}")[1:])
