"""No order of keys, clicks and window sizes breaks a screen or leaves the study unsound."""

import random

import pytest

from reviewer.review.adjudication import AdjudicationSession
from reviewer.review.scoring import ScoringSession
from reviewer.store.study import Study
from reviewer.tui.lines import target_at, width_of
from reviewer.tui.pages.adjudication import AdjudicationPage
from reviewer.tui.pages.scoring import ScoringPage
from reviewer.tui.settings import Settings
from tests.driving import RULES, SOLVES, some_runs, write_runs

EVERY_TYPE = [
    SOLVES,
    {"id": "share", "type": "number", "min": 0, "max": 99},
    {"id": "faults", "type": "checklist", "options": ["slow", {"id": "wrong", "needs_note": True}]},
    {"id": "why", "type": "text"},
    RULES,
]
BETTER = {"id": "better", "type": "choice", "options": ["a", "tie", "b"]}
PREFERENCE = [BETTER, BETTER | {"id": "tidier", "stage": "process"}]
SIZES = [(40, 12), (80, 24), (121, 13), (160, 48), (230, 12), (12, 3)]


def mash(page, rng, presses):
    keys = [key for key, action in page.keymap.actions.items() if action not in ("quit", "answer")]
    size = (80, 24)
    for moment in range(presses):
        size = rng.choice(SIZES) if rng.random() < 0.05 else size
        lines = page.draw(*size)
        if size != SIZES[-1]:
            assert len(lines) == size[1] and {width_of(line) for line in lines[:-3]} == {size[0]}
        page.painted(moment)
        if (chore := page.chore()) and rng.random() < 0.3:
            page.attempt(chore.work)
        for _ in range(rng.choice([1, 1, 3])):
            target, dice = target_at(rng.choice(lines), rng.randrange(size[0])), rng.random()
            if dice < 0.1:
                page.click(target, moment)
            elif dice < 0.13:
                page.drag(target)
            elif dice < 0.16:
                page.wheel(rng.choice([1, -1]), target)
            else:
                page.press(rng.choice(keys if dice < 0.5 else ["1", "2", "3", "enter", "enter"]), moment)
    page.leave()


@pytest.mark.parametrize("pairs", [False, True], ids=["runs", "pairs"])
def test_mashing_the_keyboard_and_the_mouse_breaks_nothing(cli, pairs, seed=1):
    practice = write_runs(
        "p.jsonl", [{"task": "p", "output": "4", "reference": {"solves": "no"}, "explanation": "No."}]
    )
    options, criteria = (["--pairs"], PREFERENCE) if pairs else (["--practice", practice], EVERY_TYPE)
    name = cli.study("--guess", *options, runs=some_runs(tasks=1, steps=True), criteria=criteria)
    rng = random.Random(seed)
    with Study.open(name) as study:
        for reviewer in ("ana", "bo"):
            mash(ScoringPage(ScoringSession(study, reviewer), Settings()), rng, 400)
        mash(AdjudicationPage(AdjudicationSession(study, "jo"), Settings()), rng, 200)
    assert cli.json("status", name)["ruled_items"] > 0
    cli("verify", name)
