"""A fictional study in which a little of everything happened, for exports and reports to tell of."""

import json
import random
import shutil
from pathlib import Path

from reviewer.key.key import Key
from reviewer.model.record import LineNote, Sheet
from reviewer.review.scoring import ScoringSession
from reviewer.store.study import Study
from tests.driving import RULES, SOLVES, SYSTEMS, some_runs, write_rubric

KEY = "sk-" + "a1B2c3D4" * 4
PRIVATE_NOTE = "the cache is never cleared"
REASON = "the second branch is untested"
PROMPT, CODE = "Make total add up", "sum(prices)"
REVIEWERS = ("anastasia", "bartholomew")
ADJUDICATOR = "desdemona"
CLARITY = {
    "id": "clarity",
    "question": "How easy is it to follow?",
    "type": "scale",
    "options": [1, 2, 3, 4, 5],
}
CRITERIA = (SOLVES, CLARITY, RULES)


def score(study, reviewer, sheet_for):
    """Works through a reviewer's list as the screen does. `sheet_for(work)` gives None to stop."""
    with Study.open(study) as opened:
        session = ScoringSession(opened, reviewer)
        while (work := session.next()) and (sheet := sheet_for(work)):
            session.submit(work, sheet)


def codes_of(study):
    """Run ids by item code."""
    with Study.open(study) as opened, Key.open(opened) as key:
        return {code: runs[0] for code, runs in key.runs_by_item().items()}


def eventful_study(cli, tasks=8):
    """Still blind, with every dispute ruled. Cedar lacks t0, timed out on t1, and broke a rule on t2."""
    # Made once for all tests, beside their folders.
    kept = Path.cwd().parent / f"eventful-{tasks}"
    if kept.exists():
        shutil.copytree(kept, Path.cwd(), dirs_exist_ok=True)
    else:
        _make(cli, "eventful", tasks)
        shutil.copytree(Path.cwd(), kept)
    return "eventful"


def _make(cli, name, tasks):
    runs = [run for run in some_runs(tasks, steps=True) if run["id"] != "cedar-agent/t0"]
    for place, run in enumerate(runs):
        run |= {"cost_usd": 0.2 + place % 7 / 10, "seconds": 60 + place % 11 * 9, "config": {"api_key": KEY}}
        run["size"] = "large" if int(run["task"][1:]) % 2 else "small"
        if run["id"] == "cedar-agent/t1":
            run |= {"diff": "", "messages": [], "status": "timeout"}
        elif run["id"] == "birch-agent/t3":
            run["diff"] += "diff --git a/SOUL.md b/SOUL.md\nnew file mode 100644\n--- /dev/null\n"
            run["diff"] += "+++ b/SOUL.md\n@@ -0,0 +1 @@\n+Be kind.\n"
    protocol = {"question": "Which agent writes the better fix?", "shared": {"instructions": "Be terse."}}
    Path("protocol.json").write_text(json.dumps(protocol))
    options = ("--guess", "--protocol", "protocol.json")
    cli.study(*options, name=name, runs=runs, criteria=CRITERIA, reviewers=",".join(REVIEWERS))
    run_of = codes_of(name)
    for reviewer in REVIEWERS:
        score(name, reviewer, lambda work, who=reviewer: _sheet(who, run_of[work.item.code], work.stage))
    reworded = SOLVES | {"question": "Does the change solve the task?"}
    cli("amend", name, write_rubric("second.json", (reworded, CLARITY, RULES), 2), "--reason", "It was vague")
    rulings = [
        (dispute["item"], ADJUDICATOR, criterion, {"solves": "partly", "clarity": "3"}[criterion], REASON)
        for dispute in cli.json("queue", name)
        for criterion in dispute["criteria"]
    ]
    cli.rate(name, rulings, "--role", "adjudicator")
    lenient = [
        (code, "lenient-model", "solves", "yes") for code, run in run_of.items() if run != "cedar-agent/t1"
    ]
    cli.rate(
        name, [*lenient, *((code, judge, "clarity", "4") for code, judge, *_ in lenient)], "--role", "judge"
    )


def _sheet(reviewer, run, stage):
    truth, own = random.Random(run), random.Random(f"{reviewer} {run} {stage}")
    seconds = own.uniform(15, 70)
    if stage == "guess":
        return Sheet({"system": own.choice([*SYSTEMS, "?"])})
    if stage == "process":
        broke = run == "cedar-agent/t2"
        return Sheet(
            {"rules": "broke" if broke else "kept"}, {"rules": "no"} if broke else {}, seconds=seconds
        )
    quality = 0.85 - 0.22 * SYSTEMS.index(run.split("/")[0]) + truth.gauss(0, 0.22) + own.gauss(0, 0.08)
    answers = {
        "solves": SOLVES["options"][min(2, max(0, int(quality * 3)))],
        "clarity": str(min(5, max(1, round(1 + 4 * quality + own.gauss(0, 0.5))))),
    }
    if run == "alder-agent/t0":
        answers["solves"] = "yes" if reviewer == REVIEWERS[0] else "no"
        note = f"{PRIVATE_NOTE}; ask Bartholomew at bart@corp.com for {KEY}"
        return Sheet(
            answers, {"solves": note}, (LineNote("Change", "", 6, 6, CODE, "may be None"),), "", seconds
        )
    if run == "birch-agent/t1" and reviewer == REVIEWERS[0]:
        return Sheet(answers, {"": "surely birch-agent"}, flag="recognised", seconds=seconds)
    return Sheet(answers, seconds=seconds)
