"""Small fictional records in other projects' formats."""

import json
from pathlib import Path

from tests.driving import a_diff

ARTIFACT = {
    "harness": "alder",
    "harness_version": "3",
    "model_version": "fictional-1",
    "task_id": "sum-prices",
    "task_version": "1",
    "rubric_version": "1",
    "environment": "a container",
    "tool_permission_scope": "the checkout",
    "seed_policy": "none",
    "run_date": "2026-03-04",
    "synthetic_data": False,
    "run_count": 1,
    "latency_ms": 900,
    "latency_budget_ms": 1000,
    "cost_usd": 0.5,
    "cost_budget_usd": 1,
    "scores": {"task_success": 0, "output_quality": 0, "observable_trace_quality": 0},
}
RESULT = {
    "schema_version": "1",
    "id": "fictional-1",
    "published_at": "2026-03-04T05:06:07Z",
    "source": {"hive_id": "h1", "hive_version": "5"},
    "agent": {"name": "fixer", "harness": "other"},
    "model": {"provider": "local", "name": "fictional-1"},
    "sandbox_runtime": "none",
    "task": {"kind": "issue-fix"},
    "outcome": {"pr_opened": True},
}


def write_records(records, bare=()):
    """By stem. Each has a diff beside it, unless its stem is in `bare`."""
    folder = Path("records")
    folder.mkdir()
    for number, (stem, record) in enumerate(records.items()):
        (folder / f"{stem}.json").write_text(json.dumps(record))
        if stem not in bare:
            (folder / f"{stem}.diff").write_text(a_diff(number))
    return folder


def written(folder="out"):
    return [json.loads(path.read_text()) for path in sorted(Path(folder).iterdir())]
