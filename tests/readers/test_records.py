import json
from collections import Counter

import pytest

from reviewer.model.errors import ReviewerError
from tests.readers.files import CHAT, DIFF, read, write

pytestmark = pytest.mark.usefixtures("cli")  # for its empty folder


def hive(name, **more):
    return {
        "schema_version": "1",
        "id": name,
        "agent": {"name": "fixer", "harness": "goose"},
        "model": {"provider": "local", "name": "small"},
        "task": {"kind": "issue-fix"},
        "outcome": {"pr_opened": True, "wall_clock_s": 90},
        **more,
    }


ARTIFACT = {
    "harness": "Loop",
    "model_version": "small",
    "task_id": "brief",
    "synthetic_data": False,
    "latency_ms": 1500,
    "latency_budget_ms": 2000,
    "cost_usd": 0.25,
    "scores": {"task_success": 0},
}


def test_a_hive_record_takes_its_content_from_a_file_or_folder_of_its_id():
    records = [
        hive("first", cost={"basis": "reported", "usd": 2, "usd_est": 3}),
        hive("second", cost={"basis": "", "usd_est": 3}),
        hive("third", synthetic=True),
    ]
    write("runs/month.json", records)
    write("runs/first.patch", DIFF)
    write("runs/second/change.diff", DIFF)
    write("runs/second/chat.json", {"messages": CHAT})
    runs, findings = read("runs")
    assert [(r.id, r.task, r.diff, r.output, r.metadata_only, r.synthetic, r.cost_usd) for r in runs] == [
        ("first", "first", DIFF, "", False, False, 2),
        ("second", "second", DIFF, "Hello.", False, False, None),
        ("third", "third", "", "", True, True, None),
    ]
    assert [run.record for run in runs] == records
    assert {(run.system, run.format, run.seconds) for run in runs} == {("goose/small", "hive", 90)}
    assert findings.passed_over == []


def test_a_hive_id_cannot_name_a_file_elsewhere():
    write("other.diff", DIFF)
    (run,), _ = read(write("runs/a.json", hive("../other")))
    assert run.metadata_only


def test_an_artifact_takes_its_content_from_a_file_of_its_stem():
    write("runs/one.json", ARTIFACT)
    write("runs/one.md", "The brief.")
    write("runs/two.json", {**ARTIFACT, "latency_ms": 1})
    first, second = read("runs")[0]
    assert (first.id, first.output, first.seconds, first.cost_usd) == (
        "Loop/small/brief/1",
        "The brief.",
        1.5,
        0.25,
    )
    assert first.fields == {"latency_ms": 1500, "latency_budget_ms": 2000}
    assert (first.metadata_only, second.metadata_only, second.attempt) == (False, True, "2")


def test_content_that_could_belong_to_several_artifacts_is_refused():
    write("runs/all.json", [ARTIFACT, ARTIFACT])
    write("runs/all.md", "Whose?")
    with pytest.raises(ReviewerError, match="could belong to any"):
        read("runs")


def test_aacr_in_both_shapes_is_read_once_and_shows_only_the_allowed_facts():
    comments = [
        {"note": note, "path": "a.go", "side": "right", "source_model": model, "from_line": 3, "to_line": 5}
        for note, model in (("A leak.", "m1"), ("Rename it.", ""))
    ]
    url = "https://example.test/pull/1"
    flat = [{**each, "pr_url": url, "pr_category": "Fix", "label": 1 - n} for n, each in enumerate(comments)]
    write("aacr/dataset.json", flat)
    for name, comment in zip(("positive", "negative"), comments, strict=True):
        write(f"aacr/{name}_samples.json", [{"githubPrUrl": url, "category": "Fix", "comments": [comment]}])
    runs, findings = read("aacr")
    assert [(r.id, r.system, r.output, r.reference) for r in runs] == [
        ("0", "m1", "A leak.", {"valid": "yes"}),
        ("1", "human", "Rename it.", {"valid": "no"}),
    ]
    assert dict(runs[0].context) == {
        "File": "a.go",
        "Lines": "3–5",
        "Side": "right (after the change)",
        "Kind of change": "Fix",
    }
    assert findings.repeats == 2


def test_the_published_aacr_comments_keep_every_word_in_either_shape(shared_data):
    folder = shared_data / "aacr"
    runs, _ = read(folder)
    assert [run.output for run in runs] == [
        row["note"] for row in json.loads((folder / "dataset.json").read_bytes())
    ]
    assert Counter(run.reference["valid"] for run in runs) == {"yes": 1505, "no": 640}
    assert Counter(run.fields["is_ai_comment"] for run in runs) == {True: 1597, False: 548}
    nested, _ = read(folder / "negative_samples.json", folder / "positive_samples.json")
    assert {run.id: run.output for run in nested} == {run.id: run.output for run in runs}


def test_the_public_records_all_load_as_metadata(shared_data):
    runs, _ = read(shared_data / "hive", shared_data / "harness-bench")
    assert Counter((run.format, run.synthetic, run.metadata_only) for run in runs) == {
        ("hive", False, True): 31,
        ("hive", True, True): 3,
        ("harness-bench", True, True): 1,
    }
