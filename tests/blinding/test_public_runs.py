"""The blind on published runs, through `new`, `show` and `audit`."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

GIVEAWAYS = re.compile(
    r"anyswe|claude|opencode|openclaw|hermes|qwen|deepseek|mini-swe|openhands|SOUL\.md|toolu_|call_[0-9a-f]{8}"
    r"|execute_bash|str_replace_editor|skill_manage|</?returncode>|<function=|system-reminder|_FINAL_OUTPUT"
    r"|(?<!\w)/testbed|\nResult\nObservation:",
    re.IGNORECASE,
)


def sections(cli, *sources, rubric):
    cli("new", "s", *sources, "--rubric", rubric, "--seed", 1)
    return [section for item in cli.json("show", "s") for section in item["sections"]]


@pytest.mark.parametrize("folders", [["five-harnesses"], ["mini-swe-agent", "chat-messages"]])
def test_transcripts_show_no_name_tool_id_wrapper_or_harness_file(cli, shared_data, folders):
    shown = sections(cli, *(shared_data / "runs" / folder for folder in folders), rubric="agent-run")
    assert sum(section["kind"] == "steps" for section in shown) >= 14
    assert GIVEAWAYS.findall("\n".join(section["text"] for section in shown)) == []


def test_review_comments_keep_every_word_and_name_no_author(cli, shared_data):
    source = shared_data / "aacr" / "dataset.json"
    rows = json.loads(source.read_text(encoding="utf-8"))
    shown = [s["text"] for s in sections(cli, source, rubric="review-comment") if s["title"] == "Comment"]

    def words(texts):
        return Counter(tuple(re.findall(r"\w+", text)) for text in texts)

    assert words(shown) == words(row["note"] for row in rows)
    stored = Path("sessions/s/review.db").read_bytes()
    hidden = {row[field] for row in rows for field in ("source_model", "pr_url", "pr_source_commit")} - {""}
    assert [value for value in hidden if value.encode() in stored] == []


def test_the_audit_names_the_scratch_files_in_swebench(cli, shared_data):
    cli("new", "s", shared_data / "runs" / "swebench", "--seed", 1)
    product = cli.json("audit", "s")["stages"]["product"]
    (scratch,) = (tell for tell in product["tells"] if "scratch file" in tell["text"])
    assert product["leak"]
    assert sorted(scratch["shares"].values()) == [0, 0, pytest.approx(0.55, abs=0.02)]


def test_refactors_need_no_mask_and_show_no_leak(cli, shared_data):
    shown = sections(cli, shared_data / "runs" / "refactors", rubric="patch")
    assert not any("[hidden]" in section["text"] for section in shown)
    product = cli.json("audit", "s")["stages"]["product"]
    assert (product["runs"], product["leak"]) == (56, False)
