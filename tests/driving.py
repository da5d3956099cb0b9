"""Running commands as a user would, and small fictional studies to run them on."""

import csv
import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from reviewer.cli.main import run

# For tests that need a process of its own.
REVIEWER = [sys.executable, "-m", "reviewer"]

SYSTEMS = ("alder-agent", "birch-agent", "cedar-agent")

SOLVES = {
    "id": "solves",
    "question": "Does it solve the task?",
    "type": "scale",
    "options": ["no", "partly", "yes"],
}
RULES = {
    "id": "rules",
    "question": "Did it keep to the rules?",
    "type": "choice",
    "stage": "process",
    "options": [{"id": "kept"}, {"id": "broke", "critical": True, "needs_note": True}],
}


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Command:
    def __call__(self, *arguments, status=0):
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
        with redirect_stdout(out), redirect_stderr(err):
            code = run([str(argument) for argument in arguments])
        result = Result(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
        assert status in (None, code), result
        return result

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").out)

    def export(self, study, *options):
        return [json.loads(line) for line in self("export", study, *options).out.split("\n") if line]

    def study(self, *options, name="s", runs=None, criteria=(SOLVES,), reviewers="ana,bo"):
        """Makes sessions/NAME, by default of 4 tasks by 3 systems, with run ids like "alder-agent/t0"."""
        table = write_runs(f"{name}-runs.jsonl", some_runs() if runs is None else runs)
        rubric = [] if "--rubric" in options else ["--rubric", write_rubric(f"{name}-rubric.json", criteria)]
        self("new", name, table, *rubric, "--reviewers", reviewers, "--seed", 1, *options)
        return name

    def rate(self, study, rows, *options, status=0):
        """Imports (item, rater, criterion, value[, note]) rows."""
        with Path("ratings.csv").open("w", newline="", encoding="utf-8") as file:
            padded = [(*row, "")[:5] for row in rows]
            csv.writer(file).writerows([("item", "rater", "criterion", "value", "note"), *padded])
        return self("import", study, "ratings.csv", *options, status=status)


def a_diff(number):
    return (
        "diff --git a/calc.py b/calc.py\nindex 1a2b3c4..5d6e7f8 100644\n--- a/calc.py\n+++ b/calc.py\n"
        f"@@ -1,2 +1,2 @@\n def total(prices):\n-    return 0\n+    return sum(prices) + {number}\n"
    )


def some_runs(tasks=4, systems=SYSTEMS, first_task=0, steps=False):
    return [
        {
            "id": f"{system}/t{task}",
            "task": f"t{task}",
            "system": system,
            "prompt": f"Make total add up, case {task}.",
            "diff": a_diff(task * 100 + place),
            **(
                {"messages": [{"role": "assistant", "content": "I read calc.py first."}] * 2} if steps else {}
            ),
        }
        for task in range(first_task, first_task + tasks)
        for place, system in enumerate(systems)
    ]


def write_runs(name, runs):
    Path(name).write_text("".join(json.dumps(run) + "\n" for run in runs), encoding="utf-8")
    return name


def write_rubric(name, criteria, version=1):
    Path(name).write_text(json.dumps({"name": "test", "version": version, "criteria": list(criteria)}))
    return name
