"""Making the demo study, and playing its simulated parts through the same doors as people use."""

import json
import random
import tempfile
from pathlib import Path
from typing import Any

from reviewer.blinding.plan import PlanItem
from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError
from reviewer.model.record import Sheet, Tag
from reviewer.organise.assign import Request, assign
from reviewer.organise.dealing import Roster, plan_reordering
from reviewer.organise.demo.script import parts_by_run, run_table, script
from reviewer.organise.making.gathering import Sources
from reviewer.organise.new import Choices, make_study
from reviewer.organise.unblind import unblind
from reviewer.review.adjudication import AdjudicationSession
from reviewer.review.scoring import ScoringSession
from reviewer.store.study import Study
from reviewer.store.whole_files import staged

YOU = "you"
SIMULATED_REVIEWERS = ("simulated-1", "simulated-2")
SIMULATED_ADJUDICATOR = "simulated-adjudicator"
_YOUR_TASKS = ("split-evenly", "month-end")


def make_demo(folder: Path) -> None:
    """The simulated reviewers have finished, and two tasks wait for you. A demo already there is kept."""
    if folder.exists():
        with Study.open(folder) as study:
            if tuple(study.people("reviewer")[:2]) != SIMULATED_REVIEWERS:
                cure = "Give the demo another name: `reviewer demo NAME`."
                raise ReviewerError("a study of your own is there", cure, str(folder))
        return
    with staged(folder) as staging, tempfile.TemporaryDirectory() as scratch:
        runs, protocol = Path(scratch, "fictional-runs.json"), Path(scratch, "protocol.json")
        runs.write_text(json.dumps(run_table()))
        protocol.write_text(json.dumps(script()["protocol"]))
        make_study(
            staging, Sources([str(runs)]), Choices("patch", SIMULATED_REVIEWERS, seed=1, protocol=protocol)
        )
        with Study.open(staging) as study, Key.open(study) as key, study.transaction():
            for turn, name in enumerate(SIMULATED_REVIEWERS):
                _simulate_reviewer(ScoringSession(study, name), turn, _parts_by_item(key))
            _deal_to_you(study, key)


def finish_demo(study: Study, key: Key) -> None:
    """Release you from what you have not scored, rule on what is open, and unblind."""
    with study.transaction():
        if study.assignments.unfinished(YOU):
            assign(study, Request(absent=YOU))
        parts, session = _parts_by_item(key), AdjudicationSession(study, SIMULATED_ADJUDICATOR)
        for dispute in session.queue():
            case, part = session.open(dispute.item), parts[dispute.item]
            for criterion in dispute.criteria:
                fallback = (
                    _answers(part["said"][0]).get(criterion),
                    "Simulated: sides with the first reviewer.",
                )
                case = session.rule(case, criterion, *part.get("ruled", {}).get(criterion, fallback))
        unblind(study, key)


def _parts_by_item(key: Key) -> dict[str, dict[str, Any]]:
    parts = parts_by_run()
    return {code: parts[runs[0]] for code, runs in key.runs_by_item().items()}


def _answers(said: list[str]) -> dict[str, str]:
    return {"solves": said[0], "merge": said[1]}


def _simulate_reviewer(session: ScoringSession, turn: int, parts: dict[str, dict[str, Any]]) -> None:
    rng = random.Random(turn)
    while work := session.next():
        part = parts[work.item.code]
        said, tags = part["said"][turn], (Tag(part["tag"]),) if "tag" in part else ()
        notes = {"": "".join(said[2:])}
        session.submit(work, Sheet(_answers(said), notes, seconds=rng.uniform(35, 140), tags=tags))


def _deal_to_you(study: Study, key: Key) -> None:
    tasks = {key.task_codes()[name] for name in _YOUR_TASKS}
    items = [PlanItem(head.code, head.task, "") for head in study.items.heads() if head.task in tasks]
    plan_reordering(study, study.enrol(YOU, "reviewer"), items, random.Random(1)).store(study)
    roster = Roster([*SIMULATED_REVIEWERS, YOU], len(SIMULATED_REVIEWERS))
    study.seal(
        "assigned", {"roster": vars(roster), "given": {YOU: len(items)}, "taken": {}, "third_opinion": False}
    )
