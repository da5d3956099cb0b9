import csv
import io
import re
import subprocess
import sys
from pathlib import Path

import pytest

import reviewer
from tests.results.eventful import eventful_study

DOCS = Path(__file__).parents[1] / "docs" / "python.md"


def test_importing_the_package_loads_nothing_else():
    code = "import sys; before = {*sys.modules}; import reviewer; print(*{*sys.modules} - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["reviewer"]


def test_the_public_names_are_the_documented_ones():
    public = {f"reviewer.{name}" for name in reviewer.__all__ if getattr(reviewer, name)}
    public |= {f"study.{name}" for name in vars(reviewer.Study) if not name.startswith("_")}
    assert public == set(re.findall(r"^\| `([\w.]+)", DOCS.read_text(), re.MULTILINE))
    assert not hasattr(reviewer, "open")


def test_the_api_gives_what_the_commands_print(cli, monkeypatch):
    name = eventful_study(cli, tasks=4)
    Path(f"sessions/{name}/key.db").rename("kept.db")
    study = reviewer.open_study(name, key="kept.db")
    assert not study.unblinded
    assert study.records() == cli.export(name)
    assert study.agreement(full=True) == cli.json("agreement", name, "--full")
    assert {row["system"] for row in study.rows()} == {None}
    with pytest.raises(reviewer.ReviewerError, match="still blind"):
        study.compare()

    key = ("--key", "kept.db")
    cli("unblind", name, *key)
    assert study.records(anonymous=True, fields=["size"]) == cli.export(
        name, *key, "--anonymous", "--field=size"
    )
    assert study.compare(by="size").items() <= cli.json("compare", name, *key, "--by", "size").items()
    assert study.compare(judge="lenient-model")["model_labelled"]
    for rows, options in ((study.rows(), ()), (study.answers(), ("--long",))):
        header, *lines = csv.reader(io.StringIO(cli("export", name, *key, "--format=csv", *options).out))
        assert [list(row) for row in rows] == [header] * len(lines)
        assert {type(cell) for row in rows for cell in row.values()} <= {str, int, float, bool, type(None)}
    monkeypatch.chdir("sessions")
    assert len(study.rows()) == 11


def test_a_missing_study_is_a_reviewer_error(cli):
    with pytest.raises(reviewer.ReviewerError, match="no such study"):
        reviewer.open_study("absent")
