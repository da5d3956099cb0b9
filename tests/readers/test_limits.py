import gzip
import json

import pytest
import zstandard

from reviewer.model import limits
from reviewer.model.errors import ReviewerError
from reviewer.readers.documents.loading import load_document
from tests.readers.files import as_lines, as_xlsx, ids, read, row, write

pytestmark = pytest.mark.usefixtures("cli")  # for its empty folder

LINES = as_lines([row(f"t{number}") for number in range(300)]).encode()


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress])
def test_a_packed_file_is_refused_when_cut_short_or_too_large(pack, monkeypatch):
    with pytest.raises(ReviewerError, match="damaged or cut short"):
        read(write("cut", pack(LINES)[:-9]))
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", len(LINES) - 1)
    with pytest.raises(ReviewerError, match="unpacks to more than the limit"):
        read(write("bomb", pack(LINES)))


def test_the_size_limit_binds_a_whole_document_and_only_each_line_of_a_stream(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    assert len(ids(write("a.jsonl", LINES))) == 300
    with pytest.raises(ReviewerError, match=r"it is larger than the limit.*\n.*JSON Lines"):
        read(write("a.json", [row()] * 50))
    with pytest.raises(ReviewerError, match="one line is larger than the limit"):
        read(write("b.json", json.dumps([row()] * 50)))


def test_an_oversized_run_is_refused_or_counted(monkeypatch):
    monkeypatch.setattr(limits, "ITEM_CHARACTERS", 100)
    runs, findings = read(write("a.jsonl", [row(output="x" * 101), row("t2")]), skip_bad=True)
    assert [run.task for run in runs] == ["t2"]
    assert 'the run of "t1" is larger than the limit' in str(findings.unreadable[0])
    with pytest.raises(ReviewerError, match=r"t1.diff: it is larger than the limit"):
        read(write("t1.diff", "x" * 101))


@pytest.mark.parametrize("depth", [limits.NESTING + 1, 5000])
def test_deep_nesting_is_refused_everywhere(depth):
    deep = "[" * depth + "]" * depth
    with pytest.raises(ReviewerError, match=r"line 301: it is nested more than the limit"):
        read(write("a.jsonl", LINES + f'{{"extra": {deep}}}'.encode()))
    for name, text in {"a.json": f'{{"a": {deep}}}', "a.yaml": f"a: {deep}", "a.toml": f"a = {deep}"}.items():
        with pytest.raises(ReviewerError, match="nested more than the limit"):
            load_document(write(name, text))


def test_a_sheet_with_a_cell_in_a_far_corner_is_refused_before_it_is_loaded():
    grid = [["task", "system", "output", *[None] * 9000, "far"], *[[]] * 9000, ["low"]]
    with pytest.raises(ReviewerError, match="past the limit of 20,000,000"):
        read(write("a.xlsx", as_xlsx(grid)))


LAUGHS = "a0: &a0 [ha]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 11))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LAUGHS, "aliases pass the limit"),
        ("a: &a 1\nb: [" + "*a, " * 101 + "]", "aliases pass the limit"),
        ("a: &a [*a]", "nested more than"),
        ("a: !!python/name:os.getcwd x", "is not allowed"),
        ("a: " + "x" * limits.DOCUMENT_BYTES, "larger than the limit"),
    ],
    ids=["laughs", "many", "cycle", "tag", "size"],
)
def test_a_hostile_document_is_refused(text, message):
    with pytest.raises(ReviewerError, match=message):
        load_document(write("a.yaml", text))
