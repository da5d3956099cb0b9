from pathlib import Path
from typing import Any

import click

from reviewer.cli.options import json_option, key_option, study_argument
from reviewer.cli.printing import next_steps, print_json, progress_bar, prose, say, typed
from reviewer.model.errors import CheckFailed
from reviewer.model.text import count, one_line

_NO_PROCESS_STAGE: dict[str, Any] = {
    **dict.fromkeys(("accuracy", "chance", "p")),
    "tells": [],
    "leak": False,
    "undefined": "the rubric has no process criteria, so reviewers never see this stage",
}


@click.command()
@study_argument()
@click.option("--strict", is_flag=True, help="Exit with status 1 if a leak is found.")
@key_option
@json_option
def command(name: str, strict: bool, key_path: Path | None, as_json: bool) -> None:
    """Measure what still gives systems away, on exactly the text that reviewers see.

    The tells can unblind whoever reads them, so each audit goes on the record.
    """
    from reviewer.key.key import Key
    from reviewer.organise.audit import read_audit
    from reviewer.organise.reblind import is_frozen
    from reviewer.store.study import Study

    with Study.open(name) as study, Key.open(study, key_path) as key, progress_bar() as progress:
        audit, frozen, unblinded = read_audit(study, key, progress), is_frozen(study), study.unblinded
    stages = {
        title: _named(stage, audit.systems if unblinded else {}) for title, stage in audit.stages.items()
    }
    if as_json:
        print_json(
            {
                "stages": {"product": {}, "process": _NO_PROCESS_STAGE, **stages},
                "leak": audit.leak,
                "verdict": audit.verdict,
            }
        )
    else:
        for title, stage in stages.items():
            _print_stage(title, stage)
        prose(audit.verdict, "Verdict: ", bold=True)
        phrases = [tell["phrase"] for stage in stages.values() for tell in stage["tells"] if tell["phrase"]]
        if audit.leak:
            _print_remedies(stages, frozen)
        steps = [(typed("status", name), "go on with the study")]
        if phrases and not frozen:
            steps.insert(
                0, (typed("reblind", name, "--hide", "WORD"), "mask a word that has no bearing on quality")
            )
        next_steps(*steps)
    if strict and audit.leak:
        raise CheckFailed("the audit found a leak", "Mask it with `reviewer reblind`, or report it.", name)


def _named(stage: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    tells = [
        tell
        | {"system": names.get(tell["system"], tell["system"])}
        | {"shares": {names.get(system, system): share for system, share in tell["shares"].items()}}
        for tell in stage["tells"]
    ]
    return stage | {"tells": tells}


def _print_remedies(stages: dict[str, dict[str, Any]], frozen: bool) -> None:
    tells = [tell for stage in stages.values() for tell in stage["tells"]]
    remedies = {
        "Mask words that have no bearing on quality, with `reblind --hide WORD`.": (
            not frozen and any(tell["phrase"] for tell in tells)
        ),
        "Make the study again from runs that all have the same parts: a change, an answer or steps.": any(
            tell["text"].startswith("has the section") for tell in tells
        ),
        "Make it again with a rubric that has no process criteria, so that steps stay hidden.": (
            stages.get("process", _NO_PROCESS_STAGE)["leak"]
        ),
        "Make it again with --guess, to measure whether reviewers can tell too.": True,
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
