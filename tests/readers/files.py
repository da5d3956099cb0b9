"""Writing small sources to disk, and reading them back."""

import csv
import io
import json
from pathlib import Path

from reviewer.readers.findings import Findings
from reviewer.readers.sources import ReadOptions, read_sources

DIFF = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"
CHAT = [{"role": "user", "content": "Say hello."}, {"role": "assistant", "content": "Hello."}]


def write(name, content):
    """Bytes or text as they are; anything else as JSON, or as JSON Lines if the name says so."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = as_lines(content) if path.suffix == ".jsonl" else json.dumps(content, indent=1)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def as_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([rows[0].keys(), *(row.values() for row in rows)])
    return text.getvalue()


def as_xlsx(*sheets, merged=None):
    import openpyxl

    book = openpyxl.Workbook()
    for number, grid in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in grid:
            sheet.append(list(row))
    if merged:
        book.active.merge_cells(merged)
    book.save(content := io.BytesIO())
    return content.getvalue()


def read(*sources, **options):
    findings = Findings()
    return list(read_sources([str(each) for each in sources], ReadOptions(**options), findings)), findings


def ids(*sources, **options):
    return [run.id for run in read(*sources, **options)[0]]


def row(task="t1", system="alder", **more):
    return {"task": task, "system": system, "output": "Done.", **more}
