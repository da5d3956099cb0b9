"""The highest claim that every fact supports, and what would raise it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from reviewer.key.identity import Identity
from reviewer.model.text import count, listed
from reviewer.results.comparison.evidence import ClaimFacts
from reviewer.results.comparison.figures import PERMITS, Claim, ClaimLevel, Design, Fact, Measure, RunCounts
from reviewer.review.agreement.figures import TENTATIVE

ENOUGH_TASKS = 20

_HELD_EQUAL = ("starting_state", "tools", "permissions", "instructions", "context")
_CONDITIONS = ("versions", *_HELD_EQUAL)
# These need not be declared, but must not differ where they are.
_ALSO_EQUAL = ("approval_policy", "memory", "operator_rescue")
# Runs' own fields that say what a system was given or allowed.
_CONDITION_FIELDS = (
    *(*_HELD_EQUAL, *_ALSO_EQUAL, "tool_permission_scope", "permission_mode", "sandbox_policy"),
    *("environment", "task_version", "base_commit"),
)

_Conditions = Mapping[str, Mapping[str, Any]]  # by system


def claim_for(
    facts: ClaimFacts,
    design: Design,
    systems: Mapping[str, RunCounts],
    headline: Measure | None,
    *,
    is_split: bool,
    is_synthetic: bool,
) -> Claim:
    protocol = facts.protocol
    ranked = {name: account for name, account in systems.items() if account.runs}
    conditions = {name: _conditions_of(name, protocol) for name in ranked}
    declared = tuple(_declared_facts(facts, conditions))
    checked = (*_checked_runs(facts, design, ranked, headline), *_checked_reviews(facts))
    if facts.is_study:
        checked += (*_checked_plan(facts, is_split, is_synthetic), *_checked_blind(facts))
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
        limits=tuple(_limits(facts, conditions, ranked)),
        question=protocol.get("question", ""),
        workflow=protocol.get("workflow", ""),
    )


def unequal_fields(runs: Iterable[Identity]) -> list[str]:
    """The conditions on which, by their own fields, two systems' runs of one task differ."""
    said: defaultdict[tuple[str, str], defaultdict[str, set[object]]] = defaultdict(lambda: defaultdict(set))
    for run in runs:
        fields = {name.casefold(): value for name, value in (run.setup | run.fields).items()}
        for name in fields.keys() & _CONDITION_FIELDS:
            if fields[name] not in (None, ""):
                said[name, run.task][run.system].add(_normalised(fields[name]))
    return sorted({name for (name, _), own in said.items() if len(set(map(frozenset, own.values()))) > 1})


def _limits(facts: ClaimFacts, conditions: _Conditions, systems: Mapping[str, RunCounts]) -> Iterator[str]:
    yield "No level permits a general ranking of products."
    harnesses = facts.harnesses > 1 or _differing(conditions, "harness")
    if harnesses and (facts.models > 1 or _differing(conditions, "model")):
        yield "Where harness and model both differ, the difference belongs to neither alone."
    spent = {
        "cost": any(account.cost_usd for account in systems.values()),
        "time": any(account.seconds for account in systems.values()),
    }
    for name in (name for name, known in spent.items() if known):
        includes = facts.protocol.get(f"{name}_includes", "").rstrip(". ")
        yield (
            f"As declared, {name} includes: {includes}."
            if includes
            else f"What {name} includes is not declared."
        )


def _fact(level: ClaimLevel, holds: object, if_so: str, if_not: str, remedy: str) -> Fact:
    return Fact(level, True, if_so) if holds else Fact(level, False, if_not, remedy)


def _conditions_of(system: str, protocol: Mapping[str, Any]) -> dict[str, Any]:
    entries = protocol.get("systems", {})
    by_folded_name = {name.casefold(): entry for name, entry in entries.items()}
    own = entries.get(system) or by_folded_name.get(system.casefold(), {})
    common = {name: protocol[name] for name in _ALSO_EQUAL if name in protocol} | protocol.get("shared", {})
    return {name: _normalised(value) for name, value in (common | own).items() if value != ""}


def _normalised(value: object) -> object:
    """Case, spacing and the order of a list make no difference."""
    if isinstance(value, Mapping):
        return tuple(sorted((name, str(_normalised(each))) for name, each in value.items()))
    if isinstance(value, list):
        return ", ".join(sorted(str(_normalised(each)) for each in value)) or "none"
    return " ".join(str(value).casefold().split())


def _differing(conditions: _Conditions, name: str) -> bool:
    return len({each[name] for each in conditions.values() if name in each}) > 1


def _declared_facts(facts: ClaimFacts, conditions: _Conditions) -> Iterator[Fact]:
    """Those that are taken on the organiser's word."""
    if not (protocol := facts.protocol):
        remedy = "Declare each system's conditions with `reviewer new --protocol FILE`, or late with `amend`."
        yield Fact("illustrative", False, "No protocol was recorded.", remedy)
        return
    absent = [name for name in _CONDITIONS if any(name not in each for each in conditions.values())]
    gaps = f"{listed(absent)} for {listed(name for name, own in conditions.items() if absent - own.keys())}"
    yield _fact(
        "illustrative",
        not absent,
        "Each system's versions, instructions, tools, permissions, context and starting state are given.",
        f"The protocol lacks {gaps}.",
        f"Give {gaps}, with `reviewer amend --protocol FILE`.",
    )
    unequal = listed(
        name.replace("_", " ") for name in (*_HELD_EQUAL, *_ALSO_EQUAL) if _differing(conditions, name)
    )
    if unequal or not set(absent) & set(_HELD_EQUAL):
        yield _fact(
            "suite",
            not unequal,
            "All systems had the same starting state, tools, permissions, instructions and context.",
            f"The systems differed in {unequal}.",
            f"Run the systems with the same {unequal}.",
        )
    yield _fact(
        "suite",
        protocol.get("failures_kept"),
        "No run was discarded or repeated for going badly.",
        "The protocol does not say that failed runs were kept.",
        "Keep every failed run, and say so in the protocol with `failures_kept: true`.",
    )
    fixed = {name: protocol.get(name) for name in ("question", "workflow", "runs_per_task")}
    fixed["tasks.count"] = protocol.get("tasks", {}).get("count")
    unfixed = listed(name for name, value in fixed.items() if not value)
    if facts.protocol_is_late:
        remedy = "In the next study, give the protocol to `reviewer new`."
        yield Fact(
            "bounded", False, "The protocol was declared late, so it fixed nothing beforehand.", remedy
        )
        return
    yield _fact(
        "bounded",
        not unfixed,
        "The question, the workflow, the tasks and the run count were recorded before scoring.",
        f"The protocol lacks {unfixed}.",
        f"Fix {unfixed} in the protocol beforehand.",
    )


def _checked_runs(
    facts: ClaimFacts, design: Design, systems: Mapping[str, RunCounts], headline: Measure | None
) -> Iterator[Fact]:
    if design == "synthetic":
        yield Fact("illustrative", False, "Every run is synthetic.", "Compare real runs.")
        return
    if design == "unpaired":
        remedy = "Run two or more systems on the same tasks."
        yield Fact("illustrative", False, "No task was run by two systems.", remedy)
        return
    fewest = min((pair.tasks for pair in headline.pairs), default=0) if headline else 0
    yield _fact(
        "suite",
        fewest >= ENOUGH_TASKS,
        f"Every two systems are compared on at least {fewest:,} tasks.",
        f"Two systems are compared on only {count(fewest, 'task')}.",
        f"Score at least {ENOUGH_TASKS} tasks that all the systems ran.",
    )
    if facts.is_study:
        yield _fact(
            "suite",
            min(facts.attempts, default=0) > 1,
            "Every system made more than one attempt at each of its tasks.",
            "One run of a system on a task cannot show that its result repeats.",
            "Run every system at least twice on each task.",
        )
    if unequal := listed(facts.unequal_fields):
        text = f"By the runs' own fields, which outrank the protocol, systems differed in {unequal}."
        yield Fact("suite", False, text, f"Run the systems with the same {unequal}.")
    lost = {
        "missing run": sum(len(a.missing_tasks) for a in systems.values()),
        "unreadable record": facts.unreadable,
    }
    gone = listed(count(number, noun) for noun, number in lost.items() if number)
    yield _fact(
        "suite",
        not gone,
        "No run is missing or unreadable.",
        f"Failures may hide among {gone}.",
        f"Supply the {gone}, even if they failed.",
    )


def _checked_reviews(facts: ClaimFacts) -> Iterator[Fact]:
    if facts.agreement is None:
        yield Fact("suite", False, "The answers are model-labelled.", "Compare on people's answers.")
        return
    criteria = facts.agreement.criteria
    alone, unmeasured = count(facts.single_items, "item"), listed(facts.unmeasured_criteria)
    exception = f", though not on {unmeasured}" * bool(unmeasured)
    if (twice := facts.twice_rated_tasks) is not None:
        yield _fact(
            "suite",
            twice >= ENOUGH_TASKS,
            f"A random {twice:,} of the tasks have two independent reviewers{exception}.",
            f"Only {count(twice, 'task')} had two independent reviewers.",
            f"Have two reviewers score at least {ENOUGH_TASKS} tasks: raise --overlap.",
        )
    else:
        yield _fact(
            "suite",
            not facts.single_items and facts.agreement.reviewers,
            f"Every reviewed item has two or more independent reviewers{exception}.",
            f"Fewer than two reviewers scored {alone if facts.single_items else 'any item'} independently.",
            "Have two reviewers score every item independently.",
        )
    if any(each.items for each in criteria.values()):
        weak = listed(facts.weak_criteria)
        yield _fact(
            "suite",
            not weak,
            f"Alpha is at least {TENTATIVE} on every criterion whose answers vary.",
            f"Alpha is below {TENTATIVE} on {weak}.",
            f"Reach an alpha of {TENTATIVE} on {weak}: clearer options and practice items help.",
        )
    if unmeasured:
        remedy = f"Have two reviewers answer {unmeasured} independently."
        yield Fact("suite", False, f"Agreement on {unmeasured} could not be measured.", remedy)
    if not facts.is_study:
        return
    changed, retracted = facts.changed_after_unblinding, facts.retracted_after_unblinding
    faults = {
        f"{count(facts.open_disputes, 'item')} in dispute": facts.open_disputes,
        f"{count(facts.unfinished, 'item')} awaiting a reviewer": facts.unfinished,
        f"{count(changed, 'item')} answered afterwards": changed,
        f"answers retracted afterwards on {count(retracted, 'item')}": retracted,
        "the rubric amended afterwards": facts.amended_after_unblinding,
    }
    unsettled = listed(text for text, found in faults.items() if found)
    yield _fact(
        "suite",
        not unsettled,
        "Scoring and disputes were settled before unblinding.",
        f"Unblinding came too soon: {unsettled}.",
        "Finish scoring, rulings and amendments before unblinding.",
    )


def _checked_plan(facts: ClaimFacts, is_split: bool, is_synthetic: bool) -> Iterator[Fact]:
    if is_synthetic:
        yield Fact("bounded", False, "The suite is synthetic.", "Compare real runs of the workflow.")
    if is_split:
        yield Fact("bounded", False, "This split was not fixed beforehand.", "Test it in a study of its own.")
    tasks, runs = facts.protocol.get("tasks", {}).get("count"), facts.protocol.get("runs_per_task")
    if not (tasks and runs):
        return
    attempts = " or ".join(map(str, sorted(facts.attempts)))
    yield _fact(
        "bounded",
        facts.tasks == tasks and facts.attempts == {runs},
        "The numbers of tasks and runs are those of the protocol.",
        f"The protocol has {count(tasks, 'task')} and {count(runs, 'run')} of each; "
        f"the study has {facts.tasks:,} and {attempts}.",
        "Keep to the tasks and the run count of the protocol.",
    )


def _checked_blind(facts: ClaimFacts) -> Iterator[Fact]:
    stages = facts.audit
    leaking = listed(name for name, stage in stages.items() if stage.get("leak"))
    is_measured = all(
        stage.get("p") is not None and not stage.get("small_sample") for stage in stages.values()
    )
    images = ", but did not look at images" * any(stage.get("has_images") for stage in stages.values())
    if leaking or (stages and is_measured):
        yield _fact(
            "bounded",
            not leaking,
            f"The audit found nothing that gives a system away{images}.",
            f"The audit could tell systems apart at the {leaking} stage.",
            "Remove what `reviewer audit` finds, before scoring starts.",
        )
    else:
        remedy = "Check the blind with `reviewer audit`, on enough runs for it to tell."
        yield Fact("bounded", False, "At some stage the audit had too few runs to find a leak.", remedy)
    if facts.guesses and facts.guesses.guessable is not None:
        yield _fact(
            "bounded",
            not facts.guesses.guessable,
            "Reviewers did not guess systems clearly better than chance.",
            "Reviewers guessed systems better than chance.",
            "Find out from reviewers what gave systems away, and mask it.",
        )
    if facts.late_systems:
        late = f"{listed(facts.late_systems)} came after scoring began."
        yield Fact("bounded", False, late, "Include every system from the start.")
