"""The demo's made-up runs, from script.yaml."""

import csv
import random
from difflib import unified_diff
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from reviewer.store.whole_files import refuse_if_taken, staged

# Typical dollars and seconds for a run.
_APPETITE = {"heron": (0.42, 150), "otter": (0.19, 95), "wren": (0.06, 40)}


@cache
def script() -> dict[str, Any]:
    loaded: dict[str, Any] = YAML(typ="safe").load((files(__package__) / "script.yaml").read_text("utf-8"))
    return loaded


def parts_by_run() -> dict[str, dict[str, Any]]:
    return {f"{task['name']}/{name}": run for task in script()["tasks"] for name, run in task["runs"].items()}


def run_table() -> list[dict[str, Any]]:
    rng = random.Random(0)
    return [
        {
            "id": f"{task['name']}/{name}",
            "task": task["name"],
            "system": f"fictional-{name}",
            "harness": name,
            "model": "fictional-model",
            "status": run.get("status", "ok"),
            "prompt": f"{task['prompt']}\n(A fictional task, from the demo.)",
            "diff": _change(task, run),
            "cost_usd": round(_APPETITE[name][0] * rng.uniform(0.6, 1.4), 3),
            "seconds": round(_APPETITE[name][1] * rng.uniform(0.6, 1.4)),
        }
        for task in script()["tasks"]
        for name, run in task["runs"].items()
    ]


def write_run_files(folder: Path) -> int:
    """As a user might have them: a folder of diffs for each system, and a table of tasks."""
    refuse_if_taken(folder, "Name a new folder.")
    runs = run_table()
    with staged(folder) as staging:
        for run in runs:
            (staging / run["system"]).mkdir(parents=True, exist_ok=True)
            (staging / run["system"] / f"{run['task']}.diff").write_text(run["diff"], "utf-8")
        with (staging / "tasks.csv").open("w", encoding="utf-8", newline="") as table:
            csv.writer(table).writerows([("task", "prompt"), *{r["task"]: r["prompt"] for r in runs}.items()])
    return len(runs)


def _change(task: dict[str, Any], run: dict[str, Any]) -> str:
    after = task["before"]
    for old, new in run.get("edits", {}).items():
        after = after.replace(old, new, 1)
    added = (_diff(path, "", text) for path, text in run.get("adds", {}).items())
    return _diff(task["file"], task["before"], after) + "".join(added)


def _diff(path: str, before: str, after: str) -> str:
    old_name = f"a/{path}" if before else "/dev/null"
    return "".join(unified_diff(before.splitlines(True), after.splitlines(True), old_name, f"b/{path}", n=6))
