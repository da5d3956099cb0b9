"""What `new` and `add` found in their sources."""

from collections import Counter
from collections.abc import Sequence

from reviewer.cli.printing import prose, say, say_rest, table, warn
from reviewer.model.text import count, listed
from reviewer.organise.making.summary import Summary

_MOST_LISTED = 5
_MOST_SYSTEMS = 40
_HOW_IT_SAVES = {
    "--once": " on identical runs",
    "--reuse": " on unchanged tasks",
    "--overlap 0.25": ", for an interval about a tenth wider",
}


def print_summary(summary: Summary, rubric_chosen: bool = False) -> None:
    census = summary.census
    say(
        f"{count(census.runs, 'run')} ({census.empty_runs:,} empty), "
        f"{count(census.tasks, 'task')}, {count(census.systems, 'system')}",
        bold=True,
    )
    say()
    columns = ["system", "runs", "empty", "failed", "repeated", "missing"]
    occasional = ("incomplete", "unreviewed", "unpaired")
    columns += [name for name in occasional if any(getattr(row, name) for row in summary.systems)]
    rows = [[getattr(row, name) for name in columns] for row in summary.systems]
    table([name.capitalize() for name in columns], rows[:_MOST_SYSTEMS])
    say_rest(len(rows) - _MOST_SYSTEMS)
    say()
    _print_findings(summary)
    picked = ", picked to fit the runs (--rubric sets another)" if rubric_chosen else ""
    prose(summary.rubric + picked, "Rubric:  ")
    if summary.locks_verdict:
        prose(
            "these runs have an answer and no change, and the verdict on it is locked before the steps are "
            "shown. If only the steps can tell whether it is right, give --one-stage.",
            "Stages:  ",
            fg="yellow",
        )
    _print_plan(summary)
    if summary.audit:
        prose(summary.audit.verdict, "Audit:   ", **({"fg": "yellow"} if summary.audit.leak else {}))


def _print_plan(summary: Summary) -> None:
    loads = ", ".join(f"{name} {items:,}" for name, items in summary.loads.items())
    practice = f", after {count(summary.practice_items, 'practice item')}" if summary.practice_items else ""
    others = {
        "left to model judges": summary.for_judges,
        "identical, and not dealt again": summary.same_as,
        "answered in the earlier study": summary.reused,
    }
    rest = "".join(
        f"; {items:,} {'is' if items == 1 else 'are'} {why}" for why, items in others.items() if items
    )
    prose(f"{count(summary.census.items, 'item')} to review: {loads}{practice}{rest}", "Plan:    ")
    if outlook := summary.outlook.in_words():
        prose(outlook, "Effort:  ")
    if summary.savings:
        savings = [
            f"{option} would save {saved:,}{_HOW_IT_SAVES[option]}"
            for option, saved in summary.savings.items()
        ]
        prose(f"of {count(sum(summary.loads.values()), 'judgment')}, {'; '.join(savings)}.", "Saving:  ")


def _print_findings(summary: Summary) -> None:
    intake = summary.intake
    notes = [
        f"{message.rstrip('.')} ({times:,}×)" if times > 1 else message
        for message, times in intake.notices.items()
    ]
    if intake.outside_sample:
        notes.append(f"{count(intake.outside_sample, 'run')} of tasks outside the sample stayed out.")
    notes += [f"{option} left out {count(runs, 'run')}." for option, runs in intake.left_out.items()]
    if incomplete := sum(row.incomplete for row in summary.systems):
        notes.append(f"Incomplete means not known to have ended ({count(incomplete, 'run')}).")
    if intake.repeats:
        notes.append(f"{count(intake.repeats, 'run')} came twice, with the same id and content: read once.")
    if summary.already_read:
        notes.append(f"Already in the study: {listed(summary.already_read, _MOST_LISTED)}")
    for note in notes:
        prose(note, "Note:    ")
    _print_list(f"Passed over {count(len(intake.passed_over), 'file')}:", intake.passed_over)
    _print_list(f"Skipped {count(len(intake.unreadable), 'unreadable record')}:", intake.unreadable)

    warnings = list(intake.warnings)
    if intake.unread:
        kinds = [f"{kind} ({times:,}×)" for kind, times in Counter(intake.unread).most_common()]
        warnings.append(f"Some content was not understood, and reviewers will not see it: {listed(kinds)}.")
    if unpaired := sum(row.unpaired for row in summary.systems):
        warnings.append(f"{count(unpaired, 'run')} had no rival on the same task, and will stay unreviewed.")
    for warning in warnings:
        warn(warning)
    if notes or warnings or intake.passed_over or intake.unreadable:
        say()


def _print_list(title: str, lines: Sequence[str]) -> None:
    if lines:
        say(title)
        for line in lines[:_MOST_LISTED]:
            prose(line, "  ", dim=True)
        say_rest(len(lines) - _MOST_LISTED)
