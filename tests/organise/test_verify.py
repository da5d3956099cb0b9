import shutil
import stat
from pathlib import Path

import pytest

from tests.driving import rule, score, sql

REVIEW, KEY = "sessions/s/review.db", "sessions/s/key.db"


@pytest.fixture
def study(cli):
    code = score(cli.study(), "ana", solves="no")[0]
    score("s", "bo", solves="yes")
    rule("s", "dee", code, solves="no")
    return "s"


@pytest.mark.parametrize(
    ("file", "tampering", "said"),
    [
        (
            REVIEW,
            """UPDATE log SET body = replace(body, '"solves":"yes"', '"solves":"no"')""",
            "judgment by bo",
        ),
        (REVIEW, "UPDATE log SET body = replace(body, 'my reason', 'another')", "ruling by dee"),
        (REVIEW, "UPDATE log SET body = replace(body, 'Does it', 'Did it')", "entry 2 of the log (rubric)"),
        (REVIEW, "UPDATE log SET body = 'nonsense' WHERE seq = 1", "entry 1 of the log (created)"),
        (REVIEW, "DELETE FROM log WHERE seq = 7", "entry 7 of the log has been removed"),
        (REVIEW, "DELETE FROM log WHERE kind = 'ruling'", "cut short"),
        (REVIEW, "UPDATE sections SET text = replace(text, 'sum', 'max')", "has been altered"),
        (REVIEW, "UPDATE sections SET text = cast(text AS BLOB)", "item "),
        (REVIEW, "DELETE FROM items WHERE rowid = 3", "replaced, added or removed"),
        (REVIEW, "DELETE FROM assignments WHERE rowid = 3", "plan"),
        (REVIEW, "UPDATE assignments SET due = 0 WHERE rowid = 3", "progress"),
        (REVIEW, "UPDATE judged SET items = 1", "count of judgments"),
        (REVIEW, "DELETE FROM disputes", "queue"),
        (KEY, "UPDATE runs SET system = 'birch-agent' WHERE id = 'alder-agent/t0'", "key no longer matches"),
        (KEY, "UPDATE items SET run = 'alder-agent/t0'", "key no longer matches"),
        (KEY, "UPDATE settings SET value = '{}' WHERE name = 'protocol'", "key no longer matches"),
        (KEY, "UPDATE originals SET packed = x'00'", "original content"),
        (KEY, "UPDATE blindings SET state = 'empty'", "key no longer matches"),
    ],
)
def test_verify_names_the_first_thing_altered(cli, study, file, tampering, said):
    cli("verify", study)
    sql(file, tampering)
    assert said in cli.refused("verify", study, status=1)


def test_another_studys_key_fails_the_check(cli, study):
    shutil.copy(f"sessions/{cli.study(name='twin')}/key.db", KEY)
    assert "another study" in cli.refused("verify", study, status=1)


def test_a_head_noted_earlier_proves_that_the_log_only_grew(cli):
    cli("backup", cli.study(), "-o", "rolled/back")
    score("s", "ana", most=1)
    head = cli.json("status", "s")["head"]
    score("s", "ana", most=1)
    cli("verify", "s", "--head", head[:12])
    assert "nowhere in this log" in cli.refused("verify", "rolled/back", "--head", head, status=1)


def test_a_backup_is_a_whole_study_with_a_private_key(cli, study):
    cli("backup", study)
    [copy] = Path("backups").iterdir()
    assert cli.json("verify", copy)["key_checked"]
    assert cli.export(copy) == cli.export(study)
    assert stat.S_IMODE((copy / "key.db").stat().st_mode) == 0o600
    assert "already exists" in cli.refused("backup", study, copy)
    cli("backup", study, "open/copy", "--without-key")
    assert [file.name for file in Path("open/copy").iterdir()] == ["review.db"]


def test_an_altered_key_does_not_unblind(cli, study):
    sql(KEY, "UPDATE runs SET system = 'birch-agent' WHERE id = 'alder-agent/t0'")
    assert "key no longer matches" in cli.refused("unblind", study, "--early", "test", status=1)
