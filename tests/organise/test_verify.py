import hashlib
import shutil
import stat
from pathlib import Path

import pytest

from reviewer.model.record import Sheet
from reviewer.store.items import blob_rows
from reviewer.store.study import Study
from tests.driving import RULES, SOLVES, rule, score, some_runs, sql, write_runs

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
        (
            REVIEW,
            "INSERT INTO log (seq, id, kind, author, role, item, body, chain) "
            "SELECT 0, 'forged', kind, author, role, item, body, chain FROM log WHERE kind = 'ruling'",
            "the log has been altered",
        ),
        (REVIEW, "DELETE FROM log WHERE seq = 7", "entry 7 of the log has been removed"),
        (REVIEW, "DELETE FROM log WHERE kind = 'ruling'", "cut short"),
        (REVIEW, "UPDATE sections SET text = replace(text, 'sum', 'max')", "has been altered"),
        (REVIEW, "UPDATE sections SET text = cast(text AS BLOB)", "item "),
        (
            REVIEW,
            "DELETE FROM items WHERE code = (SELECT max(code) FROM items)",
            "replaced, added or removed",
        ),
        (REVIEW, "DELETE FROM assignments WHERE position = 3", "plan"),
        (REVIEW, "UPDATE assignments SET due = 0 WHERE position = 3", "progress"),
        (REVIEW, "UPDATE judged SET items = 1", "count of judgments"),
        (REVIEW, "DELETE FROM disputes", "queue"),
        (KEY, "UPDATE runs SET system = 'birch-agent' WHERE id = 'alder-agent/t0'", "key no longer matches"),
        (KEY, "UPDATE items SET run = 'alder-agent/t0'", "key no longer matches"),
        (KEY, "UPDATE settings SET value = '{}' WHERE name = 'protocol'", "key no longer matches"),
        (REVIEW, "UPDATE sections SET title = x'4dab24' WHERE title = 'Task'", "item "),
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


# As listed in docs/record.md. None of them can change an answer, a result or who is asked what.
UNCHECKED = {"drafts", "invitations", "assignments.skipped", "batches.confirmed", "blindings.changes"}


def test_an_edit_to_any_stored_column_is_caught_or_documented(cli):
    practice = write_runs("p.jsonl", [{"task": "p", "output": "An example.", "reference": {"solves": "no"}}])
    cli.study("--practice", practice, runs=some_runs(2, steps=True), criteria=(SOLVES, RULES))
    score("s", "ana", solves="no")
    score("s", "bo", most=10, solves="yes")
    Path("fields.csv").write_text("id,passed\nalder-agent/t0,true\n")
    cli("add", "s", "--fields", "fields.csv")
    cli.rate("s", [("alder-agent/t0", "ana", "solves", "partly")])
    with Study.open("s") as study:
        study.invitations.put("a token", "ana", "reviewer")
        study.drafts.put("bo", cli.items("s")[0], "process", 1, Sheet())
        study.items.put_blobs(blob_rows({hashlib.sha256(b"a file").hexdigest(): b"a file"}))
    missed = set()
    for file in (REVIEW, KEY):
        sound = Path(file).read_bytes()
        columns = "SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c"
        for table, column, kind in sql(file, columns):
            assert sql(file, f"SELECT 1 FROM {table}"), f"nothing in {table} to alter"
            value = (
                f"ifnull({column}, 0) + 1000" if kind in ("INTEGER", "FLOAT", "REAL") else f"{column} || 'x'"
            )
            sql(file, f"UPDATE {table} SET {column} = {value} WHERE rowid = (SELECT max(rowid) FROM {table})")
            if cli("verify", "s", status=None).status != 1:
                missed.add(table if table in UNCHECKED else f"{table}.{column}")
            Path(file).write_bytes(sound)
    assert missed == UNCHECKED
    documented = (Path(__file__).parents[2] / "docs" / "record.md").read_text(encoding="utf-8")
    assert all(f"`{name}`" in documented for name in UNCHECKED)


def test_the_key_can_be_left_out_and_is_when_it_may_not_be_read(cli, study, monkeypatch):
    sql(KEY, "UPDATE settings SET value = '1' WHERE name = 'audit'")
    assert "altered" in cli.refused("verify", study, status=1)
    assert not cli.json("verify", study, "--without-key")["key_checked"]
    monkeypatch.setattr("os.access", lambda path, _: Path(path).name != "key.db")
    assert "no permission to read it" in cli("verify", study).out
