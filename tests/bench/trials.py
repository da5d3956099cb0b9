"""Faults, for real: a crowd of writers, kill -9, a full disk, a read-only folder, a damaged file.

    python -m tests.bench.trials [crowd|kills|full-disk|read-only|damage|limits ...] [--small]

Each trial asserts what must hold, and prints a line of figures. The test suite runs them with --small.
"""

import argparse
import gzip
import importlib
import multiprocessing
import os
import pkgutil
import random
import re
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import zstandard

import reviewer
from reviewer.model.errors import ReviewerError
from reviewer.model.record import Sheet
from tests.driving import (
    REVIEWER,
    SOLVES,
    SYSTEMS,
    Command,
    score,
    scoring,
    some_runs,
    write_rubric,
    write_runs,
)
from tests.tui.terminal import ENTER, Terminal

cli = Command()
FORK = multiprocessing.get_context("fork")
NOBODY = 65534


def in_a_child(work):
    """Runs `work` where limits and a dropped user harm nothing, and gives what it returns."""
    ours, theirs = FORK.Pipe()
    child = FORK.Process(target=lambda: theirs.send(work()))
    child.start()
    theirs.close()
    result = ours.recv()
    child.join()
    return result


def judgments(study):
    return cli.json("status", study)["judgments"]


def crowd(small):
    people, each = (8, 10) if small else (50, 100)
    names = [f"r{number}" for number in range(people)]
    cli.study("--per-item", people, runs=some_runs(each // 2, SYSTEMS[:2]), reviewers=",".join(names))
    together, waits = FORK.Barrier(people), FORK.Queue()

    def work(name):
        with scoring("s", name) as session:
            together.wait()
            took = []
            while item := session.next():
                began = time.perf_counter()
                session.submit(item, Sheet({"solves": "yes"}))
                took.append(time.perf_counter() - began)
        waits.put(took)

    began = time.perf_counter()
    workers = [FORK.Process(target=work, args=(name,)) for name in names]
    for worker in workers:
        worker.start()
    cli("backup", "s", "during/copy")
    cli("pack", "s", "--as", names[0])
    cli("amend", "s", write_rubric("v2.json", [SOLVES | {"question": "Is it solved?"}]))
    cli.rate("s", [(code, "simulated-judge", "solves", "no") for code in cli.items("s")], "--role", "judge")
    took = sorted(wait for _ in workers for wait in waits.get(timeout=600))
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0] * people
    assert judgments("s") == people * each
    cli("verify", "s")
    cli("verify", "during/copy")
    return (
        f"{people} processes × {each} judgments in "
        f"{time.perf_counter() - began:.0f} s: none lost, none refused; "
        f"median submit {took[len(took) // 2] * 1000:.0f} ms, longest {took[-1]:.1f} s"
    )


def state_of(study):
    if not Path("sessions", study).exists():
        return None
    cli("verify", study)
    people = [each["name"] for each in cli.json("status", study)["reviewers"]]
    records = [(record["item"], record["final"], record["rubric"]) for record in cli.export(study)]
    return people, records, cli.json("show", study)


def kill_a_command(arguments, rounds, rng, found):
    def attempt(after):
        shutil.rmtree("sessions/trial", ignore_errors=True)
        if arguments[0] != "new":
            shutil.copytree("sessions/s", "sessions/trial")
        child, began = FORK.Process(target=cli, args=arguments), time.perf_counter()
        child.start()
        child.join(after)
        child.kill()
        child.join()
        return child.exitcode, time.perf_counter() - began

    before = None if arguments[0] == "new" else state_of("s")
    _, whole = attempt(None)
    done, killed = state_of("trial"), 0
    assert done not in (None, before)
    while killed < rounds:
        status, _ = attempt(rng.uniform(0, whole * 1.1))
        assert status in (0, -signal.SIGKILL)
        killed += status != 0
        found["inside a transaction"] += any(Path("sessions").glob("*trial*/*-journal"))
        state = state_of("trial")
        assert state == done or (status != 0 and state == before), arguments
        if status != 0:
            found[arguments[0]] += 1
            if state != done:
                cli(*arguments)
                assert state_of("trial") == done
        assert not list(Path("sessions").glob(".*"))


def kill_the_screen(rounds, rng, found):
    # Without a prompt, each item opens on the work and takes an answer at once.
    runs = [run | {"prompt": ""} for run in some_runs(rounds * 3)]
    cli.study(name="screen", runs=runs, reviewers="ana")
    for _ in range(rounds):
        saved = judgments("screen")
        with Terminal("score", "screen") as terminal:
            for _ in range(rng.randrange(3)):
                terminal.wait_for(f" {saved + 1} of ")
                terminal.send("3", ENTER)
                saved += 1
            terminal.wait_for(f" {saved + 1} of ")
            terminal.send("3", ENTER)
            terminal.idle(rng.uniform(0, 0.03))
            terminal.kill()
            acknowledged = int(re.search(r" (\d+) of ", terminal.lines[0])[1]) - 1
        found["inside a transaction"] += Path("sessions/screen/review.db-journal").exists()
        found["score"] += 1
        assert acknowledged <= judgments("screen") <= saved + 1
        cli("verify", "screen")


def kills(small):
    rounds, rng, found = 1 if small else 25, random.Random(0), Counter()
    runs = some_runs(tasks=6 if small else 30)
    cli.study(runs=runs)
    kill_a_command(("reblind", "trial", "--hide", "prices"), rounds, rng, found)
    score("s", "ana")
    cli("pack", "s", "--as", "bo", "-o", "bo.packet")
    score("bo.packet", "bo", solves="yes")
    Path("bo.csv").write_text("item,rater,solves\n" + "".join(f"{run['id']},bo,yes\n" for run in runs))
    for arguments in (
        ("new", "trial", "s-runs.jsonl", "--seed", 1),
        ("import", "trial", "bo.csv"),
        ("merge", "trial", "bo.packet"),
        ("amend", "trial", write_rubric("v2.json", [SOLVES | {"options": ["no", "yes"]}])),
        ("assign", "trial", "--add", "cy", "--from", "bo"),
        ("retract", "trial", "--as", "ana", "--reason", "a trial"),
        ("add", "trial", write_runs("more.jsonl", some_runs(first_task=100))),
    ):
        kill_a_command(arguments, rounds, rng, found)
    kill_the_screen(rounds, rng, found)
    return f"nothing acknowledged was lost, nothing half written, verify passed: {dict(found)}"


def score_until_refused(study):
    saved = 0
    try:
        with scoring(study, "ana") as session:
            while work := session.next():
                session.submit(work, Sheet({"solves": "yes"}, {"": "a long note " * 500}))
                saved += 1
    except ReviewerError as error:
        return saved, str(error)
    raise AssertionError("every save went through")


def full_disk(small):
    """On a 1 MB file system where one can be mounted; else, and when small, under a cap on file size."""
    Path("disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", "disk"]
    mounted = not small and subprocess.run(mount, capture_output=True).returncode == 0
    try:
        cli.study(runs=some_runs(tasks=60), reviewers="ana")
        shutil.copytree("sessions/s", "disk/s")
        write_runs("large.jsonl", [run | {"output": os.urandom(9000).hex()} for run in some_runs(60)])

        def fill():
            if not mounted:
                resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
            saved, said = score_until_refused("disk/s")
            return saved, [said, cli("new", "disk/t", "large.jsonl", status=2).err]

        saved, messages = in_a_child(fill)
        assert all("full" in message or "space" in message for message in messages), messages
        assert judgments("disk/s") == saved > 0
        assert [path.name for path in Path("disk").iterdir()] == ["s"]
        cli("verify", "disk/s")
    finally:
        if mounted:
            subprocess.run(["umount", "disk"], check=True)
    return f"{'tmpfs' if mounted else 'file-size cap'}: {saved} saved and kept, then {messages[0]!r}"


def read_only(_small):
    score(cli.study(), "ana", most=3)
    Path().chmod(0o755)
    for folder in ("sessions/s", "sessions"):
        Path(folder).chmod(0o555)

    def try_to_write():
        if os.geteuid() == 0:
            os.setuid(NOBODY)
        return score_until_refused("s")[1], cli("new", "t", "s-runs.jsonl", status=2).err, judgments("s")

    try:
        said, making, readable = in_a_child(try_to_write)
    finally:
        for folder in ("sessions/s", "sessions"):
            Path(folder).chmod(0o755)
    assert "read-only" in said and "Permission denied" in making
    assert readable == judgments("s") == 3
    cli("verify", "s")
    return f"still readable, nothing lost: {said!r}"


def damage(small):
    """Overwrite or cut the file at random. Each command works or explains, and verify misses nothing."""
    rng, outcomes = random.Random(0), Counter()
    score(cli.study(), "ana", solves="no")
    score("s", "bo", solves="yes")
    file = Path("sessions/s/review.db")
    sound, truth = file.read_bytes(), (cli.export("s"), cli.json("show", "s"))
    in_use = [place for place, byte in enumerate(sound) if byte]
    for _ in range(15 if small else 500):
        at, length = rng.choice(in_use), rng.choice([1, 1, 16, 4096])
        file.write_bytes(
            sound[:at] + (b"" if rng.random() < 0.1 else rng.randbytes(length) + sound[at + length :])
        )
        damaged = file.read_bytes()
        for command in ("status", "show", "queue", "agreement", "export"):
            result = cli(command, "s", status=None)
            assert result.status == 0 or (result.status == 2 and "review.db" in result.err), result
        passed = cli("verify", "s", status=None).status == 0
        assert not passed or (cli.export("s"), cli.json("show", "s")) == truth
        assert file.read_bytes() == damaged
        outcomes["harmless" if passed else "caught by verify"] += 1
    return f"no crash, and the file left as found: {dict(outcomes)}"


def limits(small):
    """Input far past each limit, to a process that is allowed 1 GB of memory and 20 s."""
    with Path("huge.json").open("wb") as file:
        file.write(b'[{"task": "t", "system": "s", "output": "' + b"a" * 100_000)
        file.truncate(600 * 2**20)
    Path("deep.jsonl").write_text('{"task": "t", "system": "s", "x": ' + "[" * 200_000 + "]" * 200_000 + "}")
    laughs = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}' if n else 'ha'] * 9)}]" for n in range(10)]
    Path("laughs.yaml").write_text("\n".join(laughs))
    commands = {name: ["new", "s", name] for name in ("huge.json", "deep.jsonl")}
    commands["laughs.yaml"] = ["rubric", "laughs.yaml"]
    if not small:
        write_runs("item.jsonl", [{"task": "t", "system": "s", "output": "a" * 70 * 2**20}])
        for name, opener in (("bomb.jsonl.gz", gzip.open), ("bomb.jsonl.zst", zstandard.open)):
            with opener(name, "wb") as file:
                file.write(b'{"task": "t", "system": "s", "output": "')
                for _ in range(3 * 1024):
                    file.write(b"a" * 2**20)
        commands |= {name: ["new", "s", name] for name in ("item.jsonl", "bomb.jsonl.gz", "bomb.jsonl.zst")}

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    took = {}
    for name, arguments in commands.items():
        began = time.perf_counter()
        result = subprocess.run([*REVIEWER, *arguments], preexec_fn=cap, capture_output=True, text=True)
        assert result.returncode == 2 and name in result.stderr and not Path("sessions").exists(), result
        took[name] = f"{time.perf_counter() - began:.1f} s"
    return f"each refused by name: {took}"


TRIALS = {
    "limits": limits,
    "crowd": crowd,
    "kills": kills,
    "full-disk": full_disk,
    "read-only": read_only,
    "damage": damage,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(TRIALS))
    parser.add_argument("--small", action="store_true")
    options = parser.parse_args()
    # Loaded ahead, so that kills land in the work and not in imports, and a dropped user need import nothing.
    for module in pkgutil.walk_packages([str(Path(reviewer.__file__).parent / "cli")], "reviewer.cli."):
        importlib.import_module(module.name)
    for name in options.trials:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            print(f"{name}: {TRIALS[name](options.small)}", flush=True)
            os.chdir("/")


if __name__ == "__main__":
    main()
