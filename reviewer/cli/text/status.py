"""A study's progress and history, as they are printed."""

from collections.abc import Iterable

from reviewer.cli.printing import prose, say, table
from reviewer.model.text import count, listed, one_line
from reviewer.review.history import HistoryEvent
from reviewer.review.planning import Outlook
from reviewer.review.status import ReviewerProgress, Status
from reviewer.store.study import Study

_BAR = 16


def print_history(events: Iterable[HistoryEvent]) -> None:
    for each in events:
        prose(one_line(each.text), f"{each.entry:>6}  {each.at[:16].replace('T', ' '):<16}  ")
    say("        Times are UTC, by each machine's own clock.\n", dim=True)


def print_status(study: Study, status: Status, ahead: Outlook | None) -> None:
    census, rubric = status.census, study.rubric
    state = (
        f"{study.packet.holder}'s packet" if study.packet else "unblinded" if status.unblinded else "blind"
    )
    say(
        f"{one_line(study.name)} · {one_line(rubric.name)} rubric, version "
        f"{one_line(rubric.version)} · {state}",
        bold=True,
    )
    aside = f"{census.empty_runs:,} empty"
    aside += f", {census.unreviewed_runs:,} unreviewed" if census.unreviewed_runs else ""
    prose(
        f"{count(census.runs, 'run')} ({aside}), "
        f"{count(census.tasks, 'task')}, {count(census.systems, 'system')}; "
        f"{count(census.items, 'pair' if study.design.pairs else 'item')} to review"
    )
    if status.reviewers:
        say()
        table(("Reviewer", "Done", "", ""), list(map(_row, status.reviewers)), "<><<")
    say()
    for judge, items in status.judges.items():
        say(f"Model judge {one_line(judge)} has answered {count(items, 'item')}.")
    say(
        f"{count(status.judgments, 'judgment')} given, {status.open_assignments:,} to go; "
        f"{count(status.open_disputes, 'open dispute')}, {count(status.ruled_items, 'item')} ruled on"
    )
    print_outside_shares(status)
    if status.late_items:
        prose(
            f"{count(status.late_items, 'item')} changed after the unblinding. "
            "That is on the record, and is kept out of the headline result."
        )
    if ahead and (words := ahead.in_words()):
        prose(words)
    say(f"Chain head: {status.head}", dim=True)


def print_outside_shares(status: Status) -> None:
    """Without this, imported answers would seem to be lost, and their disputes never to open."""
    if not status.awaited_items:
        return
    names = listed(one_line(each.name) for each in status.reviewers if each.outside_share)
    prose(
        f"{names} answered items dealt to others. Those answers count, but an item is settled or disputed "
        f"only once its own reviewers are done: {count(status.awaited_items, 'item is', 'items are')} "
        "waiting. To go on without someone, use `reviewer assign STUDY --from NAME --no-replacement`.",
        "Note: ",
    )


def _row(reviewer: ReviewerProgress) -> tuple[str, ...]:
    bar = ("━" * (_BAR * reviewer.done // reviewer.total)).ljust(_BAR, "─") if reviewer.total else ""
    remarks = {
        f"{reviewer.begun:,} begun": reviewer.begun,
        f"{reviewer.outside_share:,} outside their share": reviewer.outside_share,
        f"{reviewer.seconds or 0:,.0f} s an item": reviewer.seconds,
        "packet out": reviewer.packet == "out",
        f"practice {reviewer.practice_right} of {reviewer.practice_asked} right": reviewer.practice_asked,
    }
    return (
        reviewer.name,
        f"{reviewer.done:,} of {reviewer.total:,}",
        bar,
        ", ".join(filter(remarks.get, remarks)),
    )
