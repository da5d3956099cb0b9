"""Damaging records at random, and checking what comes of reading them."""

import copy
import json

from reviewer.model.errors import ReviewerError
from reviewer.model.run import STATUSES
from tests.readers.transcripts.files import read

ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1.5,
    1e308,
    10**40,
    "",
    "\ud800",
    "\x00",
    "²",
    "../x",
    [],
    {},
    [[]],
    [None],
    [{}],
    {"": {}},
]


def places(value):
    """Every container in a value, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


def mutated(files, random, changes=3):
    files = copy.deepcopy(files)
    for _ in range(changes):
        found = [place for value in files.values() for place in places(value)]
        if not found:
            break
        parent, key = random.choice(found)
        other, other_key = random.choice(found)
        value, choice = parent[key], random.randrange(6)
        if choice == 0:
            del parent[key]
        elif choice == 1:
            parent[key] = copy.deepcopy(other[other_key])
        elif choice == 2:
            parent[key] = random.choice([[value], {"text": value}, json.dumps(value)])
        elif choice == 3 and isinstance(value, str):
            start, end = sorted(random.randint(0, len(value)) for _ in range(2))
            parent[key] = random.choice(
                [value[:end], value[start:], value[:start] + value[end:], value[:end] + value[start:]]
            )
        else:
            parent[key] = copy.deepcopy(random.choice(ODD_VALUES))
    return files


def check_reading(folder, files):
    """It ends in well-formed runs or in an error for the user, and in nothing else."""
    try:
        runs, _ = read(folder, files, skip_bad=True)
    except ReviewerError as error:
        assert error.cause
        return
    for run in runs:
        texts = [run.prompt, run.diff, run.output, run.model, run.harness, run.work_tree, *run.tool_names]
        texts += [text for step in run.steps for text in (step.text, step.result)]
        assert all(isinstance(text, str) for text in texts)
        assert all(isinstance(step.failed, bool) for step in run.steps)
        assert run.status in STATUSES
        assert all(amount is None or amount >= 0 for amount in (run.cost_usd, run.seconds))
        json.dumps(run._replace(steps=()), allow_nan=False, default=dict)
