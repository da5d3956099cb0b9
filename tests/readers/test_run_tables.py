import gzip
import json
from pathlib import Path
from types import SimpleNamespace

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.model.errors import ReviewerError
from tests.readers.files import CHAT, DIFF, as_csv, as_lines, as_xlsx, ids, read, row, write

pytestmark = pytest.mark.usefixtures("cli")  # for its empty folder

ROWS = [
    {
        "id": 7,
        "task": 101,
        "system": "alder",
        "output": 'Café, “yes”; "no"\nend',
        "cost_usd": 0.5,
        "seconds": 1200,
    },
    {"id": 8, "task": 102, "system": "bêta", "output": "  indented", "cost_usd": 12.25, "seconds": 3},
]
CSV = as_csv(ROWS, lineterminator="\n")
GRID = [ROWS[0].keys(), *(each.values() for each in ROWS)]
GERMAN = as_csv(ROWS, delimiter=";").replace("0.5", "0,5").replace("12.25", "12,25").replace("1200", "1.200")
SAVED = {
    "plain.csv": CSV,
    "mark.csv": CSV.encode("utf-8-sig"),
    "unicode.txt": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "no-mark.csv": CSV.encode("utf-16-le"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old-mac.csv": as_csv(ROWS, lineterminator="\r"),
    "german.csv": GERMAN,
    "hinted.csv": "sep=;\r\n" + GERMAN,
    "titled.csv": "Task results, week 3\n\n" + CSV + "\n,,,,,\n",
    "shouting.csv": CSV.replace("id,task,system,output,cost_usd", " ID ,Task,SYSTEM ,Output,Cost USD"),
    "floats.csv": CSV.replace("7,101,", "7.0, 101.0 ,"),
    "money.csv": CSV.replace("0.5,1200", '$0.50,"1,200 s"'),
    "joined.csv": CSV + CSV.partition("\n")[0],
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "book.xlsx": as_xlsx([["Notes"]], [["Results"], [], *GRID]),
    "lines.jsonl": as_lines(ROWS),
    "lines-wide.jsonl": as_lines(ROWS).replace("\n", "\r\n\r\n").encode("utf-16"),
    "frames.zst": b"".join(zstandard.compress(as_lines([each]).encode()) for each in ROWS),
    "array.json": json.dumps(ROWS),
    "row-a-line.json": "[" + ",\n".join(map(json.dumps, ROWS)) + "\n]",
    "wrapped.json": json.dumps({"made": "today", "runs": ROWS}, indent=2),
    "from-jq.json": "\n".join(json.dumps(each, indent=2) for each in ROWS),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(name):
    runs, _ = read(write(name, SAVED[name]))
    assert [(r.id, r.task, r.system, r.output, r.cost_usd, r.seconds, r.fields) for r in runs] == [
        ("7", "101", "alder", 'Café, “yes”; "no"\nend', 0.5, 1200, {}),
        ("8", "102", "bêta", "  indented", 12.25, 3, {}),
    ]


@settings(max_examples=40)
@given(
    st.lists(
        st.text(st.characters(codec="utf-8", exclude_categories=["Cc"], include_characters="\n\t")),
        min_size=1,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_comes_through_csv_and_json_lines_unchanged(outputs, delimiter, encoding):
    rows = [row(f"t{number}", output=output) for number, output in enumerate(outputs)]
    for name, text in (("a.csv", as_csv(rows, delimiter=delimiter)), ("a.jsonl", as_lines(rows))):
        assert [run.output for run in read(write(name, text.encode(encoding)))[0]] == outputs


def test_a_very_large_cell_and_a_line_separator_are_kept():
    output = "a\u2028b\x0c" * 100_000
    for path in write("a.csv", as_csv([row(output=output)])), write("a.jsonl", [row(output=output)] * 2):
        assert read(path)[0][0].output == output


def test_line_ends_that_are_part_of_a_diff_are_kept():
    mixed = DIFF.replace("x = 2\n", "x = 2\r\n")
    runs, _ = read(write("a.jsonl", [row(diff=mixed), row(diff=DIFF.replace("\n", "\r\n"))]))
    assert [run.diff for run in runs] == [mixed, DIFF]


def test_a_quote_in_an_unquoted_tsv_is_text():
    runs, _ = read(write("a.tsv", 'task\tsystem\toutput\nt1\ta\t"Yes" it is\nt2\ta\t"open\n'))
    assert [run.output for run in runs] == ['"Yes" it is', '"open']


def test_a_cell_merged_down_a_sheet_speaks_for_each_row():
    grid = [["system", "task", "output"], ["alder", "t1", "x"], [None, "t2", "y"]]
    assert ids(write("a.xlsx", as_xlsx(grid, merged="A2:A3"))) == ["alder/t1/1", "alder/t2/1"]


def test_rows_without_an_id_are_further_attempts_in_file_order():
    rows = [row(), row(attempt="2"), row(), row(attempt="best"), row(attempt="best"), row(system="birch")]
    attempts = ["1", "2", "3", "best", "4"]
    assert ids(write("a.jsonl", rows)) == [*(f"alder/t1/{each}" for each in attempts), "birch/t1/1"]


def test_an_id_is_read_once_with_the_same_content_and_refused_with_another():
    first = write("a.jsonl", [row(id="r"), row(id="r")])
    runs, findings = read(first)
    assert (len(runs), findings.repeats) == (1, 1)
    second = write("b.jsonl", [row(id="r", output="Other.")])
    with pytest.raises(ReviewerError, match=r'b.jsonl: the id "r" is used for two different runs.* a.jsonl'):
        read(first, second)
    assert ids(first, second, mapping={"id": ""}) == ["alder/t1/1", "alder/t1/2", "alder/t1/3"]


def test_harness_and_model_make_the_system_and_stray_case_does_not_split_one():
    rows = [row(system="", harness="loop", model="m1"), row(system="Alder"), row(system="alder. ")]
    assert [run.system for run in read(write("a.jsonl", rows))[0]] == ["loop/m1", "Alder", "Alder"]


def test_other_fields_are_kept_and_a_reference_may_be_written_three_ways():
    text = (
        'task,system,output,status,lang,reference,reference.merge\nt1,a,x,Timed out,go,"{""ok"": ""no""}",\n'
    )
    first, second = read(write("a.csv", text + "t2,a,x,,,ok=yes; size=3,no\n"))[0]
    assert (first.status, first.fields, first.reference) == ("timeout", {"lang": "go"}, {"ok": "no"})
    assert (second.status, second.reference) == ("ok", {"ok": "yes", "size": "3", "merge": "no"})


def test_map_reads_other_columns_and_dotted_paths():
    rows = [
        {"case": "t1", "meta": {"agent": "alder", "lang": "go"}, "choices": [{"text": "Hi"}], "output": 3}
    ]
    mapping = {"task": "Case", "system": "meta.agent", "output": "choices.0.text", "language": "meta.lang"}
    (run,) = read(write("a.jsonl", rows), mapping=mapping)[0]
    assert (run.id, run.output, run.fields["language"]) == ("alder/t1/1", "Hi", "go")


def test_messages_are_read_as_a_transcript_from_json_or_from_a_cell():
    rows = [{"task": "t1", "system": "alder", "messages": CHAT}]
    (run,) = read(write("a.jsonl", rows))[0]
    (from_cell,) = read(write("a.csv", as_csv([{**rows[0], "messages": json.dumps(CHAT)}])))[0]
    assert (run.prompt, run.output) == ("Say hello.", "Hello.")
    assert from_cell._replace(source=run.source, source_sha256=run.source_sha256) == run


def test_files_that_a_table_names_are_its_content_and_not_runs_of_their_own():
    write("runs/a/change", DIFF)
    write("runs/a/chat.json", {"messages": CHAT})
    write("runs/z.csv", "task,system,file\nt1,alder,a\\change; a/chat.json\n")
    for sources in (["runs"], ["runs/a", "runs/z.csv"]):
        (run,), findings = read(*sources)
        assert (run.id, run.diff, run.output, findings.passed_over) == ("alder/t1/1", DIFF, "Hello.", [])


@pytest.mark.parametrize(
    "name", ["../secret.txt", "link.txt", "linked/secret.txt", "linked", "..", "absolute"]
)
def test_a_path_cannot_reach_outside_the_tables_folder(name):
    secret = write("runs/secret.txt", "private").resolve()
    write(
        "runs/table/a.jsonl",
        [{"task": "t", "system": "s", "file": str(secret) if name == "absolute" else name}],
    )
    Path("runs/table/link.txt").symlink_to(secret)
    Path("runs/table/linked").symlink_to(secret.parent)
    with pytest.raises(ReviewerError, match=r"line 1: .* lies outside the table's folder"):
        read("runs")


HEADER = "task,system,output,status,seconds\n"
FAULTS = [
    (
        "a.csv",
        "instance_id,agent,patch\n1,a,x\n",
        '"patch"\nAdd --map task=instance_id --map system=agent --map diff=patch',
    ),
    ("a.csv", "task,output\nt1,x\n", "name the system as in NAME=a.csv"),
    ("a.csv", HEADER + "t1,a,x,ok,1\n,a,x,ok,1\n", "a.csv, row 3: it names no task"),
    ("a.csv", HEADER + "t1,a,x,timout,1\n", 'Did you mean "timeout"'),
    ("a.csv", HEADER + 't1,a,x,ok,"1,200"\n', 'row 2, seconds: "1,200" could be 1200 or 1.200'),
    ("a.csv", HEADER + "t1,a,x,ok,-1\n", "below zero"),
    ("a.csv", HEADER + "t1,a,one, two,ok,1\n", "row 2: it has 6 cells, and the header has 5"),
    ("a.csv", HEADER + 't1,a,"open,ok,1\nt2,a,x,ok,1\n', "line 2: a quote"),
    ("a.csv", "task,system,output,Task\n1,a,x,2\n", 'the column "task" is there twice'),
    ("a.csv", HEADER, "no runs were found"),
    ("a.csv", "", "it is empty"),
    ("a.csv", "task,system,file\nt1,a,gone.diff\n", 'there is no file "gone.diff"'),
    ("a.jsonl", as_lines([row()]) + '{"task": "t2", "sys', "line 2: the JSON stops half way"),
    ("a.json", json.dumps([row(), row()], indent=1)[:-2] + "\nx]", "a.json, line 12: this is not valid JSON"),
    ("a.json", json.dumps([row(), 5]), "record 2: it is not a JSON object"),
    ("a.xlsx", as_xlsx(GRID, GRID), "could each be the table"),
    ("a.xlsx", as_xlsx(GRID)[:900], "this workbook is damaged"),
]


@pytest.mark.parametrize(("name", "content", "message"), FAULTS, ids=range(len(FAULTS)))
def test_a_fault_is_named_with_its_place_and_cure(name, content, message):
    with pytest.raises(ReviewerError) as caught:
        read(write(name, content))
    assert message in str(caught.value)


def test_on_windows_a_suggested_option_is_in_double_quotes(monkeypatch):
    monkeypatch.setattr("reviewer.model.text.sys", SimpleNamespace(platform="win32"))
    Path("runs.csv").write_text("Task ID,system,output\nt,x,done\n")
    with pytest.raises(ReviewerError, match='--map "task=Task ID"'):
        read("runs.csv")


def test_a_misspelt_map_gets_a_suggestion():
    path = write("a.csv", "case,system,output\nt1,a,x\n")
    with pytest.raises(ReviewerError, match='Did you mean "task"'):
        read(path, mapping={"tsak": "case"})
    with pytest.raises(ReviewerError, match='Did you mean "case"'):
        read(path, mapping={"task": "caze"})


def test_skip_bad_counts_each_unreadable_record_and_reads_the_rest():
    write("runs/a.jsonl", "{broken\n" + as_lines([row(), row(task=""), row("t2")]))
    write("runs/b.json", '{"cut": ')
    runs, findings = read("runs", skip_bad=True)
    assert [run.task for run in runs] == ["t1", "t2"]
    places = ["runs/a.jsonl, line 1", "runs/a.jsonl, line 3", "runs/b.json, line 1"]
    assert sorted(error.place for error in findings.unreadable) == places
