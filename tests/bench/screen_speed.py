"""How long the screens keep a person waiting, measured through a real pseudo-terminal.

    python -m tests.bench.screen_speed [--items 100000] [--size 160x48]

Each time runs from writing a key to reading the last byte of the frame that answers it.
"""

import argparse
import csv
import json
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.tui.terminal import ENTER, REVIEWER, Terminal

RUBRIC = {
    "name": "speed",
    "criteria": [
        {"id": "good", "question": "Is it good?", "type": "scale", "options": ["no", "so-so", "yes"]}
    ],
}
WORDS = ["total", "price", "rows", "cache", "parse", "limit", "order", "value", "index", "result"]
READING = 0.25  # seconds that an item is looked at: far less than any person takes
SAMPLES = 40


def python_diff(lines, rng):
    body = []
    while len(body) < lines:
        a, b, c = rng.sample(WORDS, 3)
        body += [
            f"@@ -{len(body) + 1},8 +{len(body) + 1},8 @@",
            f" def {a}_{b}(self, {c}: int = {rng.randrange(99)}) -> list[str]:",
            f'     """Give the {a} of each {b}."""',
            f"     if {c} is None or not self.{b}:",
            f'         raise ValueError(f"no {a} for {{{c}}}")',
            f"-    {a} = sorted(self.{b}, key=len)[:{c}]",
            f"+    {a} = sorted(self.{b}, key=str.lower)[: {c} + 1]",
            f"     # The {b} comes last.",
            f"     return [str(each) for each in {a}]",
            " ",
        ]
    return "diff --git a/shop.py b/shop.py\n--- a/shop.py\n+++ b/shop.py\n" + "\n".join(body) + "\n"


def one_long_line(characters, rng):
    text = " ".join(rng.choices(WORDS, k=characters // 6))
    return f"diff --git a/data.js b/data.js\n--- a/data.js\n+++ b/data.js\n@@ -0,0 +1 @@\n+{text}\n"


def make_study(folder, name, diffs):
    """Fifty runs to a task, so that nearly all items open on their change."""
    with (folder / "runs.jsonl").open("w") as file:
        for number, diff in enumerate(diffs):
            run = {"id": f"r{number}", "task": f"t{number // 50}", "system": f"s{number % 2}", "diff": diff}
            file.write(json.dumps(run) + "\n")
    (folder / "rubric.json").write_text(json.dumps(RUBRIC))
    reviewer(folder, "new", name, "runs.jsonl", "--rubric", "rubric.json", "--reviewers", "ana,bo")


def reviewer(folder, *arguments):
    subprocess.run([*REVIEWER, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def timed(terminal, keys, holding=b""):
    since, started = len(terminal.raw), time.perf_counter()
    terminal.send(keys)
    terminal.wait_for_frame(holding, since)
    return time.perf_counter() - started


def report(what, seconds):
    ranked = sorted(seconds)
    tail = ranked[min(round(0.95 * len(ranked)), len(ranked)) - 1]
    print(
        f"{what:<52}{statistics.median(ranked) * 1000:8.1f} ms median {tail * 1000:8.1f} ms at 95%",
        flush=True,
    )


def report_memory(what, terminal):
    status = Path(f"/proc/{terminal.process.pid}/status")
    if status.exists():
        peak = next(line for line in status.read_text().split("\n") if line.startswith("VmHWM"))
        print(f"{what:<52}{int(peak.split()[1]) / 1024:8.1f} MB at its peak", flush=True)


def time_start(what, arguments, holding, **options):
    times = []
    for _ in range(7):
        started = time.perf_counter()
        with Terminal(*arguments, **options) as terminal:
            terminal.wait_for_frame(holding, since=0)
            times.append(time.perf_counter() - started)
    report(what, times)


def time_submits(terminal, places, total, reading):
    answers, submits = [], []
    for place in places:
        terminal.idle(reading)
        answers.append(timed(terminal, "2", "✓".encode()))
        terminal.idle(reading / 2)
        submits.append(timed(terminal, ENTER, f"{place + 1} of {total}".encode()))
    return answers, submits


def time_scoring(folder, size):
    rng, score = random.Random(1), ("score", "usual", "--as", "ana")
    total = 2 * SAMPLES + 10
    make_study(folder, "usual", (python_diff(200, rng) for _ in range(total)))
    time_start("Command to first item", score, b"1 of", cwd=folder, size=size)
    with Terminal(*score, cwd=folder, size=size) as terminal:
        terminal.wait_for_frame(b"1 of", since=0)
        answers, submits = time_submits(terminal, range(1, SAMPLES + 1), total, READING)
        report("Answer a criterion", answers)
        report("Submit to next item, 200 lines", submits)
        report(
            "The same with no pause between keys",
            time_submits(terminal, range(SAMPLES + 1, 2 * SAMPLES), total, 0)[1],
        )
    for what, diff in (
        ("100,000 lines", python_diff(100_000, rng)),
        ("one line of 1 MB", one_long_line(1 << 20, rng)),
    ):
        name = what[:3]
        make_study(folder, name, [diff] * 13)
        with Terminal("score", name, "--as", "ana", cwd=folder, size=size) as terminal:
            terminal.wait_for_frame(b"1 of", since=0)
            report(f"Submit to next item, {what}", time_submits(terminal, range(1, 13), 13, READING)[1])
            pages = []
            for _ in range(SAMPLES):
                terminal.idle(READING / 2)
                pages.append(timed(terminal, " "))
            report(f"Scroll a page, {what}", pages)
            terminal.idle(READING)
            report(f"Jump to the end, {what}", [timed(terminal, "G", b"end")])
            report_memory(f"Memory, {what}", terminal)


def time_large_study(folder, size, items):
    rng, options = random.Random(2), {"cwd": folder, "size": size}
    make_study(folder, "large", (python_diff(40, rng) for _ in range(items)))
    score = ("score", "large", "--as", "ana")
    time_start(f"Command to first item, {items:,} items", score, b"1 of", **options)
    with Terminal(*score, **options) as terminal:
        terminal.wait_for_frame(b"1 of", since=0)
        report(
            f"Submit to next item, {items:,} items",
            time_submits(terminal, range(1, SAMPLES), items, READING)[1],
        )
        report(f"Open the list of {items:,} own items", [timed(terminal, "i", b"Your items")])
        report("Narrow it by a letter", [timed(terminal, letter) for letter in "done"])
        report_memory(f"Memory, {items:,} items", terminal)

    with (folder / "ratings.csv").open("w", newline="") as file:
        rows = ((f"r{n}", *said) for n in range(items) for said in (("ana", "no"), ("bo", "yes")))
        csv.writer(file).writerows([("item", "rater", "good"), *rows])
    reviewer(folder, "import", "large", "ratings.csv")
    adjudicate = ("adjudicate", "large", "--as", "jo")
    time_start(f"Command to first dispute, {items:,} disputes", adjudicate, b" open", **options)
    with Terminal(*adjudicate, **options) as terminal:
        terminal.wait_for_frame(b" open", since=0)
        rulings = []
        for ruled in range(1, SAMPLES):
            timed(terminal, "2why", b"Reason")
            terminal.idle(READING)
            rulings.append(timed(terminal, ENTER, f"{ruled} ruled".encode()))
        report(f"Ruling to next dispute, {items:,} disputes", rulings)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--items", type=int, default=1000, help="in the large study")
    parser.add_argument("--size", default="120x40", help="of the terminal")
    options = parser.parse_args()
    size = tuple(map(int, options.size.split("x")))
    with tempfile.TemporaryDirectory() as folder:
        time_scoring(Path(folder), size)
        time_large_study(Path(folder), size, options.items)


if __name__ == "__main__":
    main()
