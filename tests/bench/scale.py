"""Time and memory of every command as a study grows, each in a process of its own.

    python -m tests.bench.scale [1000 10000 100000] [--scored N] [--varied N] [--crowded N]
        [--transcripts 300 3000] [--beside CHECKOUT]

Runs are 2 KB diffs, four systems to a task. Three simulated reviewers answer two criteria on every item.
"""

import argparse
import compileall
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import reviewer
from reviewer.model.record import Sheet
from reviewer.review.progress import Writes
from reviewer.review.submit import Submission, add_judgments
from reviewer.store.database import pages
from reviewer.store.study import Study
from tests.bench.screen_speed import WORDS, python_diff
from tests.driving import REVIEWER, SOLVES, write_rubric
from tests.tui.terminal import ENTER, TAB, Terminal

NAMES = ("ana", "bo", "cy")
OPTIONS = SOLVES["options"]
# Only one of them can be disputed, so that every ruling leads to the next item.
TWO_CRITERIA = (SOLVES, SOLVES | {"id": "tidy", "tolerance": 2})
STEPS = 40
READING = 0.25  # seconds that an item is looked at


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def timed(*arguments, times=1):
    """The median seconds, and the most megabytes that the command and its workers held together."""
    seconds, megabytes = [], [0]

    def watch(pid, done):
        while not done.wait(0.25):
            with suppress(OSError):
                children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
                megabytes.append(sum(map(share_of_memory, [pid, *children])) if children else 0)

    for _ in range(times):
        began, done = time.perf_counter(), threading.Event()
        process = subprocess.Popen([*REVIEWER, *map(str, arguments)], stdout=subprocess.DEVNULL)
        threading.Thread(target=watch, args=(process.pid, done)).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds.append(time.perf_counter() - began)
        done.set()
        assert status == 0, arguments
        megabytes.append(usage.ru_maxrss / 1024)
    return Cost(statistics.median(seconds), max(megabytes))


def share_of_memory(pid):
    """In megabytes, with each shared page divided among its sharers."""
    fields = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
    return int(fields[fields.index("Pss:") + 1]) / 1024 if fields else 0


def score_everything(name):
    """With the code under test, and in a process of its own, since a command's peak memory starts from
    that of its parent."""
    program = f"from tests.bench.scale import answer_everything; answer_everything({name!r})"
    subprocess.run([sys.executable, "-c", program], check=True)


def on_screen(command, name, first, keys, then):
    """Start-up, the wait after each of STEPS submissions, and peak memory."""
    began = time.perf_counter()
    with Terminal(command, "s", "--as", name) as terminal:
        terminal.wait_for_frame(first)
        start, waits = time.perf_counter() - began, []
        for step in range(1, STEPS + 1):
            terminal.idle(READING)
            if command == "score" and step % 4 == 1:  # a new task opens on its prompt
                terminal.send(TAB)
                terminal.idle(READING)
            terminal.send(keys)
            terminal.idle(READING / 2)
            since, began = len(terminal.raw), time.perf_counter()
            terminal.write(ENTER)
            terminal.wait_for_frame(then(step), since)
            waits.append((time.perf_counter() - began) * 1000)
        peak = Path(f"/proc/{terminal.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
        terminal.quit()
    p95 = sorted(waits)[int(STEPS * 0.95) - 1]
    return (
        f"opens in {start:.2f} s; next in {statistics.median(waits):.0f} ms "
        f"(95th {p95:.0f}); {int(peak) / 1024:.0f} MB"
    )


def write_runs(name, numbers):
    rng = random.Random(numbers[-1])
    with Path(name).open("w") as runs:
        for number in numbers:
            task, system = divmod(number, 4)
            run = {"id": f"r{number}", "task": f"t{task}", "system": f"system-{system}"}
            run |= {"prompt": f"Fix bug {task}", "diff": python_diff(50, rng), "cost_usd": rng.random()}
            runs.write(json.dumps(run) + "\n")
    return name


def write_ratings(name, size, raters):
    rng = random.Random(name)
    with Path(name).open("w") as ratings:
        ratings.write("item,rater,task,system,solves,tidy\n")
        for number in range(size):
            task, system = divmod(number, 4)
            truth = random.Random(number).choices(OPTIONS, [3, 3, 2 + system], k=2)
            for rater in raters:
                said = [answer if rng.random() < 0.9 else rng.choice(OPTIONS) for answer in truth]
                ratings.write(f"r{number},{rater},t{task},system-{system},{','.join(said)}\n")
    return name


def answer_everything(name):
    """As the screens would have: in no order, each answer timed, and some with notes or revised."""
    rng = random.Random(0)
    with Study.open(name, packets=True) as study, study.transaction():
        items = {item.code: item for item in study.items.heads()}
        criteria, slots = study.rubric.criteria, study.assignments.all()
        for due in (rng.sample(slots, len(slots)), rng.sample(slots, len(slots) // 50)):
            for page in pages(due):
                submissions = []
                for slot in page:
                    truth = random.Random(slot.item)
                    either = [(truth.choice(c.options), rng.choice(c.options)) for c in criteria]
                    answers = {
                        c.id: two[rng.random() > 0.85].id for c, two in zip(criteria, either, strict=True)
                    }
                    notes = {"": " ".join(rng.choices(WORDS, k=15))} if rng.random() < 0.2 else {}
                    sheet = Sheet(answers, notes, seconds=rng.uniform(20, 200))
                    submissions.append(Submission(slot.reviewer, items[slot.item], "product", sheet))
                writes = Writes()
                add_judgments(writes, study, "reviewer", submissions, revision=1)
                writes.store(study)


def measure(size):
    rubric = write_rubric("rubric.json", TWO_CRITERIA)
    runs, ratings = write_runs("runs.jsonl", range(size)), write_ratings("ratings.csv", size, NAMES)
    yield "new", timed("new", "s", runs, "--rubric", rubric, "--reviewers", ",".join(NAMES), "--per-item", 3)
    yield "backup", timed("backup", "s", "copy")
    yield "reblind", timed("reblind", "./copy", "--hide", WORDS[0])
    yield "add", timed("add", "./copy", write_runs("more.jsonl", range(size, size + size // 10)))
    yield "pack", timed("pack", "./copy", "--as", "ana", "-o", "ana.packet")
    score_everything("ana.packet")
    yield "merge", timed("merge", "./copy", "ana.packet")
    shutil.rmtree("copy")

    yield "score", on_screen("score", "ana", b"1 of ", "33", lambda step: f"{step + 1} of ".encode())
    yield "import", timed("import", "s", ratings)
    yield "status", timed("status", "s", times=5)
    for command in ("agreement", "queue", "audit"):
        yield command, timed(command, "s", times=3)
    yield (
        "adjudicate",
        on_screen("adjudicate", "dee", b" open", "1why", lambda step: f"{step} ruled".encode()),
    )
    yield "unblind", timed("unblind", "s", "--early", "a benchmark")
    yield "compare", timed("compare", "s", times=3)
    yield "report", timed("report", "s", "-o", "report.html", times=3)
    for command in ("agreement", "compare"):
        yield f"{command} RATINGS", timed(command, ratings, "--rubric", rubric, times=3)
    for command in ("export", "show", "verify"):
        yield command, timed(command, "s")
    timed("import", "s", write_ratings("judge.csv", size, ["model"]), "--role", "judge")
    yield "calibrate", timed("calibrate", "s")
    yield "amend", timed("amend", "s", write_rubric("v2.json", [SOLVES]))
    yield "assign", timed("assign", "s", "--add", "eve", "--third-opinion")


def measure_scored(size, criteria=TWO_CRITERIA, reviewers=NAMES):
    """The same study, answered as on the screens and not imported."""
    runs, rubric = write_runs("runs.jsonl", range(size)), write_rubric("rubric.json", criteria)
    timed("new", "s", runs, "--rubric", rubric, "--reviewers", ",".join(reviewers), "--per-item", 3)
    score_everything("s")
    yield "queue, first", timed("queue", "s")
    for command in ("queue", "agreement"):
        yield command, timed(command, "s", times=3)
    yield "agreement --full", timed("agreement", "s", "--full")
    timed("unblind", "s", "--early", "a benchmark")
    yield "compare", timed("compare", "s", times=3)
    yield "report", timed("report", "s", "-o", "report.html", times=3)


def measure_varied(size):
    """Twelve reviewers, three to an item, on five criteria of five options: hardly two items read alike."""
    criteria = [SOLVES | {"id": f"q{n}", "options": [1, 2, 3, 4, 5]} for n in range(5)]
    return measure_scored(size, criteria, [f"simulated-{n}" for n in range(12)])


def measure_crowded(size):
    """Two hundred reviewers, three to an item."""
    return measure_scored(size, reviewers=[f"simulated-{n}" for n in range(200)])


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


def run_with(checkout, folder, steps):
    """Takes each step in `folder`, with the code of `checkout`."""
    folder.mkdir(parents=True)
    while True:
        os.chdir(folder)
        os.environ["PYTHONPATH"] = str(checkout)
        if (step := next(steps, None)) is None:
            return
        yield step


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int)
    others = {
        "scored": measure_scored,
        "varied": measure_varied,
        "crowded": measure_crowded,
        "transcripts": measure_transcripts,
    }
    for noun, trial in others.items():
        parser.add_argument(f"--{noun}", nargs="*", type=int, default=[], metavar="SIZE", help=trial.__doc__)
    parser.add_argument("--keep", type=Path, help="leave the studies in this folder, to profile them")
    parser.add_argument("--beside", type=Path, help="another checkout, to take turns with at each command")
    options = parser.parse_args()
    checkouts = [Path(reviewer.__file__).parents[1], *filter(None, [options.beside])]
    checkouts = [checkout.absolute() for checkout in checkouts]
    for checkout in checkouts:
        compileall.compile_dir(checkout / "reviewer", quiet=1)  # as installing does
    print(f"--help: {timed('--help', times=9)}")
    trials = [(measure, "items", size) for size in options.sizes]
    trials += [(trial, noun, size) for noun, trial in others.items() for size in getattr(options, noun)]
    costs = {}
    for trial, noun, size in trials or [(measure, "items", 1000)]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(options.keep or scratch, f"{noun}-{size}").absolute()
            turns = [run_with(each, folder / str(n), trial(size)) for n, each in enumerate(checkouts)]
            for (name, cost), *beside in zip(*turns, strict=True):
                costs[noun, name, size], tenth = cost, costs.get((noun, name, size / 10))
                line = f"{size:>7,} {noun}  {name:<18}{cost}"
                line += f"; {cost.seconds / tenth.seconds:.1f}× a tenth" if isinstance(tenth, Cost) else ""
                for _, other in beside:
                    ratio = f"{cost.seconds / other.seconds:.2f}× " if isinstance(other, Cost) else ""
                    line += f"  | {ratio}beside {other}"
                print(line, flush=True)
            os.chdir("/")


if __name__ == "__main__":
    main()
