"""Running commands as a user would, and small fictional studies to run them on."""

import csv
import io
import json
import sqlite3
import sys
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from reviewer.cli.main import run
from reviewer.model.record import Sheet
from reviewer.review.adjudication import AdjudicationSession
from reviewer.review.scoring import ScoringSession
from reviewer.store.study import Study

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
STEPS = [
    {"role": "assistant", "content": "I read calc.py first."},
    {"role": "user", "content": "Go on."},
    {"role": "assistant", "content": "The total adds up now."},
]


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

    def record(self, study, code):
        return next(record for record in self.export(study) if record["item"] == code)

    def items(self, study, *options):
        return [item["item"] for item in self.json("show", study, *options)]

    def refused(self, *arguments, status=2):
        """Runs a command that must fail and change nothing. Gives its message."""
        before = snapshot()
        result = self(*arguments, status=status)
        assert snapshot() == before
        assert "Traceback" not in result.err
        return result.err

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
            **({"messages": STEPS} if steps else {}),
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


def snapshot(folder="."):
    """Every file's bytes, to show that a refused command changed nothing."""
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def sql(file, statement, *values):
    """What someone with a shell and sqlite3 could do."""
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(statement, values).fetchall()


@contextmanager
def scoring(study, name):
    """The session that the scoring screen drives."""
    with Study.open(study, packets=True) as opened:
        yield ScoringSession(opened, name)


@contextmanager
def adjudicating(study, name, consensus=False):
    with Study.open(study, packets=True) as opened:
        yield AdjudicationSession(opened, name, consensus)


def score(study, name, most=10**9, **answers):
    """Submits up to `most` stages, with these answers or else each first option. Gives the item codes."""
    done = []
    with scoring(study, name) as session:
        while len(done) < most and (work := session.next()):
            given = {c.id: answers.get(c.id, c.options[0].id) for c in work.criteria if c.options}
            session.submit(work, Sheet({**work.sheet.answers, **given}, dict.fromkeys(given, "a note")))
            done.append(work.item.code)
    return done


def revise(study, name, code, stage="product", flag="", **answers):
    with scoring(study, name) as session:
        session.submit(session.open(code, stage), Sheet(answers, flag=flag))


def rule(study, name, code, consensus=False, **answers):
    with adjudicating(study, name, consensus) as session:
        for criterion, answer in answers.items():
            session.rule(session.open(code), criterion, answer, "my reason")
