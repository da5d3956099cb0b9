"""Every stored format that was ever released must open, whole. Add a fixture for each new version."""

import json
import multiprocessing
import os
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.model.hashing import canonical, compact
from reviewer.store.migrations import StoredFormat
from tests.driving import score, snapshot, sql
from tests.store.formats_fixture import CURRENT, FIXTURES


def holds(today, then):
    """Later versions may add keys, and nothing else."""
    if isinstance(then, dict):
        return all(name in today and holds(today[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(today) == len(then) and all(map(holds, today, then))
    return today == then


def test_the_current_formats_have_a_fixture():
    assert CURRENT.exists()


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("*.zip")), ids=lambda path: path.stem)
def test_a_released_study_key_and_packet_open_whole_and_work_goes_on(cli, fixture):
    with zipfile.ZipFile(fixture) as archive:
        archive.extractall()
    expected = json.loads(Path("expected.json").read_text())
    assert cli.json("verify", "s", "--head", expected["status"]["head"])["key_checked"]
    assert holds(cli.json("status", "s"), expected["status"])
    assert holds(cli.json("show", "s"), expected["show"])
    assert holds(cli.export("s"), expected["export"])
    assert score("bo.packet", "bo")
    cli("merge", "s", "bo.packet")
    cli("add", "s", "more.jsonl")
    for table, column in (("items", "code"), ("sections", "item"), ("assignments", "item")):
        stored = sql("sessions/s/review.db", f"SELECT {column} FROM {table} ORDER BY rowid")
        assert stored == sorted(stored)
    cli("unblind", "s", "--early", "a test")
    cli("report", "s", "-o", "report.html")
    cli("verify", "s")


def test_format_1_is_read_without_being_changed_where_it_cannot_or_need_not_be(cli, monkeypatch):
    with zipfile.ZipFile(FIXTURES / "study-1-key-1.zip") as archive:
        archive.extractall()
    before = snapshot()
    cli("verify", "s")
    cli("verify", "bo.packet")
    with monkeypatch.context() as read_only:
        read_only.setattr("os.access", lambda _, mode: mode != os.W_OK)
        assert holds(cli.export("s"), json.loads(Path("expected.json").read_text())["export"])
        assert "read-only" in cli.refused("merge", "s", "bo.packet")
    assert snapshot() == before
    # Its holder may go on with the older release.
    assert cli.json("merge", "s", "bo.packet")["packets"][0]["new"] == 1
    assert Path("bo.packet").read_bytes() == before[Path("bo.packet")]


@pytest.mark.parametrize(("file", "command"), [("review.db", "status"), ("key.db", "audit")])
def test_a_newer_file_is_refused_untouched(cli, file, command):
    sql(f"sessions/{cli.study()}/{file}", "PRAGMA user_version=99")
    assert "newer reviewer (format 99" in cli.refused(command, "s")


def test_migrations_run_in_order_once_however_many_open_the_file_together(tmp_path):
    steps = [
        lambda db: db.create_table("steps", {"name": str}),
        lambda db: db.table("steps").insert({"name": "second"}),
        lambda db: db.table("steps").insert({"name": "third"}),
    ]
    StoredFormat("a file", 1, steps[:1]).create(tmp_path / "f.db").close()
    fork, newer = multiprocessing.get_context("fork"), StoredFormat("a file", 1, steps)
    openers = [fork.Process(target=newer.open, args=(tmp_path / "f.db",)) for _ in range(6)]
    for opener in openers:
        opener.start()
    assert [opener.join() or opener.exitcode for opener in openers] == [0] * 6
    assert sql(tmp_path / "f.db", "SELECT name FROM steps") == [("second",), ("third",)]


def test_a_migration_that_fails_leaves_the_file_as_it_was(tmp_path):
    steps = [
        lambda db: db.create_table("a", {"n": int}),
        lambda db: db.table("a").insert({"n": 1}),
        lambda _: 1 / 0,
    ]
    StoredFormat("a file", 1, steps[:1]).create(tmp_path / "f.db").close()
    before = (tmp_path / "f.db").read_bytes()
    with pytest.raises(ZeroDivisionError):
        StoredFormat("a file", 1, steps).open(tmp_path / "f.db")
    assert (tmp_path / "f.db").read_bytes() == before


ANY_TEXT = st.text(st.characters(exclude_categories=()))


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | ANY_TEXT,
        lambda inner: st.lists(inner) | st.dictionaries(ANY_TEXT, inner),
        max_leaves=6,
    )
)
def test_items_are_hashed_in_format_1s_spelling_of_json(value):
    assert compact(value) == canonical(value).encode()
