"""An audit as it is printed: each stage with its tells, the verdict, and what can be done."""

from typing import Any

from reviewer.blinding.audit.traits import HAS_SECTION
from reviewer.cli.printing import prose, say
from reviewer.model.text import count, one_line
from reviewer.organise.audit import Audit

Stages = dict[str, dict[str, Any]]

_NO_PROCESS_STAGE: dict[str, Any] = {
    **dict.fromkeys(("accuracy", "chance", "p")),
    "tells": [],
    "leak": False,
    "undefined": "the rubric has no process criteria, so reviewers never see this stage",
}


def named_stages(audit: Audit, unblinded: bool) -> Stages:
    """Systems go by their real names only once the study is unblinded."""
    return {title: _named(stage, audit.systems if unblinded else {}) for title, stage in audit.stages.items()}


def audit_document(audit: Audit, stages: Stages) -> dict[str, Any]:
    both = {"product": {}, "process": _NO_PROCESS_STAGE, **stages}
    return {"stages": both, "leak": audit.leak, "verdict": audit.verdict}


def print_audit(audit: Audit, stages: Stages, frozen: bool, guessing: bool) -> None:
    for title, stage in stages.items():
        _print_stage(title, stage)
    prose(audit.verdict, "Verdict: ", bold=True)
    if audit.leak:
        _print_remedies(stages, frozen, guessing)


def can_mask(stages: Stages, frozen: bool) -> bool:
    return not frozen and any(tell["phrase"] for stage in stages.values() for tell in stage["tells"])


def _named(stage: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    tells = [
        tell
        | {"system": names.get(tell["system"], tell["system"])}
        | {"shares": {names.get(system, system): share for system, share in tell["shares"].items()}}
        for tell in stage["tells"]
    ]
    return stage | {"tells": tells}


def _print_remedies(stages: Stages, frozen: bool, guessing: bool) -> None:
    tells = [tell for stage in stages.values() for tell in stage["tells"]]
    remedies = {
        "Mask words that have no bearing on quality, with `reblind --hide WORD`.": can_mask(stages, frozen),
        "Make the study again from runs that all have the same parts: a change, an answer or steps.": any(
            tell["text"].startswith(HAS_SECTION) for tell in tells
        ),
        "Make it again with a rubric that has no process criteria, so that steps stay hidden.": (
            stages.get("process", _NO_PROCESS_STAGE)["leak"]
        ),
        "Make it again with --guess, to measure whether reviewers can tell too.": not guessing,
        "Go on, and report the leak with the results. `report` includes this audit.": True,
    }
    say()
    say("What you can do", bold=True)
    for remedy, applies in remedies.items():
        if applies:
            prose(remedy, "  • ")


def _print_stage(title: str, stage: dict[str, Any]) -> None:
    found = "leak found" if stage["leak"] else "not measured" if stage["undefined"] else "no leak found"
    say(f"{title.capitalize()} stage: {found}", bold=True)
    if stage["undefined"]:
        plain = " The sections below give systems away without a test." * stage["leak"]
        prose(f"{stage['undefined'].capitalize()}.{plain}", "  ")
    else:
        prose(
            f"On {count(stage['runs'], 'run')} of "
            f"{count(stage['tasks'], 'task')}, a classifier names the system "
            f"{stage['accuracy']:.0%} of the time (p = {stage['p']:.3f}). Chance is {stage['chance']:.0%}, "
            f"and {stage['shuffled']:.0%} with the systems shuffled.",
            "  ",
        )
    if stage["note"]:
        prose(stage["note"], "  ")
    if not all(tell["confirmed"] for tell in stage["tells"]):
        prose(
            "An unconfirmed tell is one of the likeliest, but is not significant alone: it may be luck.", "  "
        )
    if stage["tells"]:
        say()
    for tell in stage["tells"]:
        prose(f"A run that {one_line(tell['text'])}", "  • ")
        shares = sorted(tell["shares"].items(), key=lambda share: -share[1])
        prose(", ".join(f"{one_line(system)} {share:.0%}" for system, share in shares), "    ", dim=True)
    say()
