"""The highest claim that every fact supports, and what would raise it."""

from collections.abc import Iterator, Mapping
from typing import Any

from reviewer.results.comparison.claim.checked import checked_facts
from reviewer.results.comparison.claim.declared import conditions_of, declared_facts, differing
from reviewer.results.comparison.claim.figures import PERMITS, Claim
from reviewer.results.comparison.claim.grounds import Grounds
from reviewer.results.comparison.figures import Account, Design, Measure


def claim_for(
    grounds: Grounds, design: Design, systems: Mapping[str, Account], headline: Measure | None, is_split: bool
) -> Claim:
    protocol = grounds.protocol
    ranked = {name: account for name, account in systems.items() if account.runs}
    conditions = {name: conditions_of(name, protocol) for name in ranked}
    declared = tuple(declared_facts(protocol, conditions))
    checked = tuple(checked_facts(grounds, design, ranked, headline, is_split))
    levels = list(PERMITS)
    lacking = [fact for fact in (*declared, *checked) if not fact.holds]
    blocked = min((levels.index(fact.needed_for) for fact in lacking), default=len(levels))
    level, next_level = levels[blocked - 1], levels[blocked] if lacking else None
    return Claim(
        level=level,
        permits=PERMITS[level],
        declared=declared,
        checked=checked,
        next_level=next_level,
        to_raise=tuple(fact.remedy for fact in lacking if fact.needed_for == next_level),
        limits=tuple(_limits(grounds, conditions, ranked)),
        question=protocol.get("question", ""),
        workflow=protocol.get("workflow", ""),
    )


def _limits(
    grounds: Grounds, conditions: Mapping[str, Mapping[str, Any]], systems: Mapping[str, Account]
) -> Iterator[str]:
    yield "No level permits a general ranking of products."
    harnesses = grounds.harnesses > 1 or differing(conditions, "harness")
    if harnesses and (grounds.models > 1 or differing(conditions, "model")):
        yield "Where harness and model both differ, the difference belongs to neither alone."
    spent = {
        "cost": any(account.cost_usd for account in systems.values()),
        "time": any(account.seconds for account in systems.values()),
    }
    for name in (name for name, known in spent.items() if known):
        includes = grounds.protocol.get(f"{name}_includes", "").rstrip(". ")
        yield (
            f"As declared, {name} includes: {includes}."
            if includes
            else f"What {name} includes is not declared."
        )
