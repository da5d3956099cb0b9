"""The facts that are taken on the organiser's word, from the protocol."""

from collections.abc import Iterator, Mapping
from typing import Any

from reviewer.model.text import listed
from reviewer.results.comparison.claim.figures import Fact, fact

_HELD_EQUAL = ("starting_state", "tools", "permissions", "context")
_CONDITIONS = ("versions", "instructions", *_HELD_EQUAL)
_NEW_STUDY = "`reviewer new --protocol FILE`"


def conditions_of(system: str, protocol: Mapping[str, Any]) -> dict[str, Any]:
    entries = protocol.get("systems", {})
    own = entries.get(system) or {name.casefold(): e for name, e in entries.items()}.get(
        system.casefold(), {}
    )
    return {name: _gist(value) for name, value in (protocol.get("shared", {}) | own).items() if value != ""}


def _gist(value: object) -> object:
    """Case, spacing and the order of a list make no difference."""
    if isinstance(value, Mapping):
        return tuple(sorted((name, str(_gist(each))) for name, each in value.items()))
    if isinstance(value, list):
        return ", ".join(sorted(str(_gist(each)) for each in value)) or "none"
    return " ".join(str(value).casefold().split())


def differing(conditions: Mapping[str, Mapping[str, Any]], name: str) -> bool:
    return len({each[name] for each in conditions.values() if name in each}) > 1


def declared_facts(
    protocol: Mapping[str, Any], conditions: Mapping[str, Mapping[str, Any]]
) -> Iterator[Fact]:
    if not protocol:
        remedy = f"Declare each system's conditions before scoring, with {_NEW_STUDY}."
        yield Fact("illustrative", False, "No protocol was recorded.", remedy)
        return
    absent = [name for name in _CONDITIONS if any(name not in each for each in conditions.values())]
    gaps = (
        listed(absent)
        + " for "
        + listed(s for s, each in conditions.items() if each.keys() < {*each, *absent})
    )
    yield fact(
        "illustrative",
        not absent,
        "Each system's versions, instructions, tools, permissions, context and starting state are given.",
        f"The protocol lacks {gaps}.",
        f"In the next study's protocol, give {gaps}.",
    )
    unequal = listed(name.replace("_", " ") for name in _HELD_EQUAL if differing(conditions, name))
    if unequal or not set(absent) & set(_HELD_EQUAL):
        yield fact(
            "suite",
            not unequal,
            "All systems had the same starting state, tools, permissions and context.",
            f"The systems differed in {unequal}.",
            f"Run the systems with the same {unequal}.",
        )
    yield fact(
        "suite",
        protocol.get("failures_kept"),
        "No run was discarded or repeated for going badly.",
        "The protocol does not say that failed runs were kept.",
        "Keep every failed run, and say so in the protocol with `failures_kept: true`.",
    )
    fixed = {name: protocol.get(name) for name in ("question", "workflow", "runs_per_task")}
    fixed["tasks.count"] = protocol.get("tasks", {}).get("count")
    unfixed = listed(name for name, value in fixed.items() if not value)
    yield fact(
        "bounded",
        not unfixed,
        "The question, the workflow, the tasks and the run count were recorded before scoring.",
        f"The protocol lacks {unfixed}.",
        f"Fix {unfixed} in the protocol beforehand.",
    )
