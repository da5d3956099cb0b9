"""Time and memory of every command as a study grows, each in a process of its own.

    python -m tests.bench.scale [1000 10000 100000] [--transcripts 300 3000] [--keep FOLDER]

Runs are 2 KB diffs, four systems to a task. Three simulated reviewers answer two criteria on every item.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.bench.screen_speed import WORDS, python_diff
from tests.driving import REVIEWER, SOLVES, write_rubric
from tests.tui.terminal import ENTER, Terminal

NAMES = ("ana", "bo", "cy")
OPTIONS = SOLVES["options"]
STEPS = 40
READING = 0.25  # seconds that an item is looked at


def timed(*arguments, times=1):
    """The median seconds, and the most megabytes."""
    seconds, megabytes = [], 0
    for _ in range(times):
        began = time.perf_counter()
        process = subprocess.Popen([*REVIEWER, *map(str, arguments)], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, arguments
        seconds.append(time.perf_counter() - began)
        megabytes = max(megabytes, usage.ru_maxrss / 1024)
    return f"{statistics.median(seconds):.2f} s, {megabytes:.0f} MB"


def on_screen(command, name, first, keys, then):
    """Start-up, the wait after each of STEPS submissions, and peak memory."""
    began = time.perf_counter()
    with Terminal(command, "s", "--as", name) as terminal:
        terminal.wait_for_frame(first)
        start, waits = time.perf_counter() - began, []
        for step in range(1, STEPS + 1):
            terminal.idle(READING)
            terminal.send(keys)
            terminal.idle(READING / 2)
            since, began = len(terminal.raw), time.perf_counter()
            terminal.send(ENTER)
            terminal.wait_for_frame(then(step), since)
            waits.append((time.perf_counter() - began) * 1000)
        peak = Path(f"/proc/{terminal.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
        terminal.quit()
    p95 = sorted(waits)[int(STEPS * 0.95) - 1]
    return (
        f"opens in {start:.2f} s; next in {statistics.median(waits):.0f} ms "
        f"(95th {p95:.0f}); {int(peak) / 1024:.0f} MB"
    )


def write_runs_and_ratings(size):
    rng = random.Random(size)
    with Path("runs.jsonl").open("w") as runs, Path("ratings.csv").open("w") as ratings:
        ratings.write("item,rater,solves,tidy\n")
        for number in range(size):
            task, system = divmod(number, 4)
            run = {
                "id": f"r{number}",
                "task": f"t{task}",
                "system": f"system-{system}",
                "prompt": f"Fix bug {task}",
            }
            runs.write(json.dumps(run | {"diff": python_diff(50, rng), "cost_usd": rng.random()}) + "\n")
            truth = rng.choices(OPTIONS, [3, 3, 2 + system], k=2)
            for name in NAMES:
                said = [answer if rng.random() < 0.9 else rng.choice(OPTIONS) for answer in truth]
                ratings.write(f"r{number},{name},{','.join(said)}\n")


def measure(size):
    write_runs_and_ratings(size)
    # Only one criterion can be disputed, so that every ruling leads to the next item.
    rubric = write_rubric("rubric.json", [SOLVES, SOLVES | {"id": "tidy", "tolerance": 2}])
    yield (
        "new",
        timed("new", "s", "runs.jsonl", "--rubric", rubric, "--reviewers", ",".join(NAMES), "--per-item", 3),
    )
    yield "score", on_screen("score", "ana", b"1 of ", "33", lambda step: f"{step + 1} of ".encode())
    yield "import", timed("import", "s", "ratings.csv")
    repeats = 3 if size <= 10_000 else 1
    yield "status", timed("status", "s", times=5)
    for command in ("agreement", "queue", "audit"):
        yield command, timed(command, "s", times=repeats)
    yield (
        "adjudicate",
        on_screen("adjudicate", "dee", b" open", "1why", lambda step: f"{step} ruled".encode()),
    )
    timed("unblind", "s", "--early", "a benchmark")
    yield "compare", timed("compare", "s", times=repeats)
    yield "report", timed("report", "s", "-o", "report.html", times=repeats)
    for command in ("export", "show", "verify"):
        yield command, timed(command, "s")
    yield "pack", timed("pack", "s", "--as", "ana", "-o", "ana.packet")
    yield "merge", timed("merge", "s", "ana.packet")
    yield "amend", timed("amend", "s", write_rubric("v2.json", [SOLVES]))
    yield "assign", timed("assign", "s", "--add", "eve", "--third-opinion")


def measure_transcripts(count):
    """Chat transcripts of 500 KB, a file each."""
    rng = random.Random(count)
    outputs = [python_diff(250, rng)[:10_000] for _ in range(200)]
    for number in range(count):
        messages = [{"role": "user", "content": f"Fix bug {number // 4}"}]
        for turn in range(48):
            call = {"name": "bash", "arguments": json.dumps({"command": f"git show {rng.choice(WORDS)}"})}
            messages.append(
                {
                    "role": "assistant",
                    "tool_calls": [{"id": f"c{turn}", "type": "function", "function": call}],
                }
            )
            messages.append({"role": "tool", "tool_call_id": f"c{turn}", "content": rng.choice(outputs)})
        file = Path(f"logs/system-{number % 4}/t{number // 4}.json")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({"messages": [*messages, {"role": "assistant", "content": "Fixed."}]}))
    yield "new", timed("new", "s", "logs", "--layout", "{system}/{task}.json", "--rubric", "agent-run")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int)
    parser.add_argument("--transcripts", nargs="*", type=int, default=[])
    parser.add_argument("--keep", type=Path, help="leave the studies in this folder, to profile them")
    options = parser.parse_args()
    print(f"--help: {timed('--help', times=9)}")
    trials = [(measure, "items", size) for size in options.sizes or ([] if options.transcripts else [1000])]
    trials += [(measure_transcripts, "transcripts", count) for count in options.transcripts]
    for trial, noun, size in trials:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(options.keep or scratch, f"{noun}-{size}").absolute()
            folder.mkdir(parents=True)
            os.chdir(folder)
            for name, figures in trial(size):
                print(f"{size:>7,} {noun}  {name:<11}{figures}", flush=True)
            os.chdir("/")


if __name__ == "__main__":
    main()
