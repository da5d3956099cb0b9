import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("trial", ["crowd", "kills", "full-disk", "read-only", "damage", "limits"])
def test_nothing_saved_is_lost_to_a_fault(trial):
    command = [sys.executable, "-m", "tests.bench.trials", trial, "--small"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith(f"{trial}: ")
