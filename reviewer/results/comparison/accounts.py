"""What became of each system's runs, and what they cost."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from reviewer.model.rubric import Criterion
from reviewer.results.comparison.evidence import ScoredRun
from reviewer.results.comparison.figures import Account, Spending

_SUCCESS = 0.75  # of the way up the scale


def missing_tasks(runs: Sequence[ScoredRun]) -> dict[str, list[str]]:
    """For each system, the tasks that others ran and it did not. Where no task is shared, none is missing."""
    ran: defaultdict[str, set[str]] = defaultdict(set)
    for run in runs:
        ran[run.system].add(run.task)
    every = set[str]().union(*ran.values())
    shared = sum(map(len, ran.values())) > len(every)
    return {system: sorted(every - tasks) if shared else [] for system, tasks in ran.items()}


def success_in_words(criterion: Criterion | None) -> str:
    if criterion is None or criterion.span is None:
        return ""
    worst, best = criterion.span
    passing = [o.label for o in criterion.options if criterion.scaled(o.value or 0.0) >= _SUCCESS]
    bar = f"{worst + _SUCCESS * (best - worst):g} or more"
    named = len(passing) == 1 and criterion.type != "checklist"
    return f"{criterion.id} is {passing[0] if named else bar}, with no critical failure"


def accounts(
    runs: Sequence[ScoredRun],
    set_aside: Sequence[ScoredRun],
    missing: Mapping[str, Collection[str]],
    success: Criterion | None,
) -> dict[str, Account]:
    by_system: defaultdict[str, list[ScoredRun]] = defaultdict(list)
    for run in runs:
        by_system[run.system].append(run)
    synthetic, tasks = Counter(run.system for run in set_aside), {run.task for run in runs}
    found = {}
    for system in sorted({*by_system, *synthetic}):
        own = by_system[system]
        found[system] = Account(
            runs=len(own),
            tasks=len({run.task for run in own}),
            empty=sum(run.empty for run in own),
            failed=sum(run.failed for run in own),
            unscored=sum(run.unscored for run in own),
            unscorable=sum(run.unscorable for run in own),
            critical=sum(run.critical for run in own),
            critical_disputed=sum(run.critical_disputed for run in own),
            synthetic=synthetic[system],
            missing_tasks=tuple(task for task in missing.get(system, ()) if task in tasks),
            cost_usd=_spending([(run.cost_usd, run) for run in own if run.cost_usd is not None], success),
            seconds=_spending([(run.seconds, run) for run in own if run.seconds is not None], success),
        )
    return found


def _spending(amounts: Sequence[tuple[float, ScoredRun]], success: Criterion | None) -> Spending | None:
    """What failures cost is charged to the successes. Runs that nobody scored are neither."""
    if not amounts:
        return None
    spent, successes = 0.0, 0
    passes = cache(lambda value: success is not None and success.scaled(value) >= _SUCCESS - 1e-9)
    for amount, run in amounts:
        final = run.finals.get(success.id) if success else None
        if final and final.value is not None:
            spent += amount
            successes += passes(final.value) and not run.critical
    per_run = sum(amount for amount, _ in amounts) / len(amounts)
    return Spending(len(amounts), per_run, successes, spent / successes if successes else None)
