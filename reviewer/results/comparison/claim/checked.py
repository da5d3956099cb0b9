"""The facts that are found in the record."""

from collections.abc import Iterator, Mapping

from reviewer.model.text import count, listed
from reviewer.results.comparison.claim.figures import Fact, fact
from reviewer.results.comparison.claim.grounds import Grounds
from reviewer.results.comparison.figures import Account, Design, Measure
from reviewer.review.agreement.figures import TENTATIVE

ENOUGH_TASKS = 20


def checked_facts(
    grounds: Grounds, design: Design, systems: Mapping[str, Account], headline: Measure | None, is_split: bool
) -> Iterator[Fact]:
    yield from _checked_runs(grounds, design, systems, headline)
    yield from _checked_reviews(grounds)
    if grounds.is_study:
        yield from _checked_plan(grounds, is_split)
        yield from _checked_blind(grounds)


def _checked_runs(
    grounds: Grounds, design: Design, systems: Mapping[str, Account], headline: Measure | None
) -> Iterator[Fact]:
    if design == "synthetic":
        yield Fact("illustrative", False, "Every run is synthetic.", "Compare real runs.")
        return
    if design == "unpaired":
        remedy = "Run two or more systems on the same tasks."
        yield Fact("illustrative", False, "No task was run by two systems.", remedy)
        return
    fewest = min((pair.tasks for pair in headline.pairs), default=0) if headline else 0
    yield fact(
        "suite",
        fewest >= ENOUGH_TASKS,
        f"Every two systems are compared on at least {fewest:,} tasks.",
        f"Two systems are compared on only {count(fewest, 'task')}.",
        f"Score at least {ENOUGH_TASKS} tasks that all the systems ran.",
    )
    lost = {
        "missing run": sum(len(a.missing_tasks) for a in systems.values()),
        "unreadable record": grounds.unreadable,
    }
    gone = listed(count(number, noun) for noun, number in lost.items() if number)
    yield fact(
        "suite",
        not gone,
        "No run is missing or unreadable.",
        f"Failures may hide among {gone}.",
        f"Supply the {gone}, even if they failed.",
    )


def _checked_reviews(grounds: Grounds) -> Iterator[Fact]:
    if grounds.agreement is None:
        yield Fact("suite", False, "The answers are model-labelled.", "Compare on people's answers.")
        return
    criteria = grounds.agreement.criteria
    alone, unmeasured = count(grounds.single_items, "item"), listed(grounds.unmeasured_criteria)
    exception = f", though not on {unmeasured}" * bool(unmeasured)
    yield fact(
        "suite",
        not grounds.single_items and grounds.agreement.reviewers,
        f"Every reviewed item has two or more independent reviewers{exception}.",
        f"Fewer than two reviewers scored {alone if grounds.single_items else 'any item'} independently.",
        "Have two reviewers score every item independently.",
    )
    if any(each.items for each in criteria.values()):
        weak = listed(grounds.weak_criteria)
        yield fact(
            "suite",
            not weak,
            f"Alpha is at least {TENTATIVE} on every criterion whose answers vary.",
            f"Alpha is below {TENTATIVE} on {weak}.",
            f"Reach an alpha of {TENTATIVE} on {weak}: clearer options and practice items help.",
        )
    if unmeasured:
        remedy = f"Have two reviewers answer {unmeasured} independently."
        yield Fact("suite", False, f"Agreement on {unmeasured} could not be measured.", remedy)
    if not grounds.is_study:
        return
    changed = grounds.changed_after_unblinding
    faults = {
        f"{count(grounds.open_disputes, 'item')} in dispute": grounds.open_disputes,
        f"{count(grounds.unfinished, 'item')} awaiting a reviewer": grounds.unfinished,
        f"{count(changed, 'item')} answered afterwards": changed,
        "the rubric amended afterwards": grounds.amended_after_unblinding,
    }
    unsettled = listed(text for text, found in faults.items() if found)
    yield fact(
        "suite",
        not unsettled,
        "Scoring and disputes were settled before unblinding.",
        f"Unblinding came too soon: {unsettled}.",
        "Finish scoring, rulings and amendments before unblinding.",
    )


def _checked_plan(grounds: Grounds, is_split: bool) -> Iterator[Fact]:
    if is_split:
        yield Fact("bounded", False, "This split was not fixed beforehand.", "Test it in a study of its own.")
    tasks, runs = grounds.protocol.get("tasks", {}).get("count"), grounds.protocol.get("runs_per_task")
    if not (tasks and runs):
        return
    attempts = " or ".join(map(str, sorted(grounds.attempts)))
    yield fact(
        "bounded",
        grounds.tasks == tasks and grounds.attempts == {runs},
        "The numbers of tasks and runs are those of the protocol.",
        f"The protocol has {count(tasks, 'task')} and {count(runs, 'run')} of each; "
        f"the study has {grounds.tasks:,} and {attempts}.",
        "Keep to the tasks and the run count of the protocol.",
    )


def _checked_blind(grounds: Grounds) -> Iterator[Fact]:
    stages = grounds.audit
    leaking = listed(name for name, stage in stages.items() if stage.get("leak"))
    if leaking or (stages and all(stage.get("p") is not None for stage in stages.values())):
        yield fact(
            "bounded",
            not leaking,
            "The audit found nothing that gives a system away.",
            f"The audit could tell systems apart at the {leaking} stage.",
            "Remove what `reviewer audit` finds, before scoring starts.",
        )
    else:
        remedy = "Check the blind with `reviewer audit`, on enough runs for it to tell."
        yield Fact("bounded", False, "The blind was not measured at every stage.", remedy)
    if grounds.guesses and grounds.guesses.guessable is not None:
        yield fact(
            "bounded",
            not grounds.guesses.guessable,
            "Reviewers did not guess systems clearly better than chance.",
            "Reviewers guessed systems better than chance.",
            "Find out from reviewers what gave systems away, and mask it.",
        )
    if grounds.late_systems:
        late = f"{listed(grounds.late_systems)} came after scoring began."
        yield Fact("bounded", False, late, "Include every system from the start.")
