"""What a study needs next."""

from typing import TYPE_CHECKING

from reviewer.cli.printing import typed
from reviewer.model.text import count

if TYPE_CHECKING:
    from reviewer.review.progress import Status
    from reviewer.store.study import Study


def advice(name: str, study: "Study", status: "Status | None" = None) -> list[tuple[str, str]]:
    from reviewer.review.progress import status_of

    status = status or status_of(study)
    if packet := study.packet:
        if packet.role == "reviewer" and status.open_assignments:
            return [(typed("score", name), f"{count(status.open_assignments, 'item')} to go")]
        if packet.role == "adjudicator" and status.open_disputes:
            return [(typed("adjudicate", name), f"{count(status.open_disputes, 'dispute')} to go")]
        return [
            (
                typed("merge", packet.name, study.path.name),
                "send the file back, for the organiser to run this",
            )
        ]

    steps = []
    if behind := [reviewer for reviewer in status.reviewers if reviewer.done < reviewer.total]:
        slowest = max(behind, key=lambda reviewer: reviewer.total - reviewer.done)
        steps.append(
            (
                typed("score", name, "--as", slowest.name),
                f"{count(slowest.total - slowest.done, 'item')} to go",
            )
        )
    if status.open_disputes:
        steps.append(
            (typed("adjudicate", name, "--as", "NAME"), f"rule on {count(status.open_disputes, 'dispute')}")
        )
    if status.unblinded:
        steps.append((typed("compare", name), "which is better, and how sure we are"))
        steps.append((typed("report", name, "-o", "report.html"), "one file to send round"))
    elif not steps:
        if status.judgments:
            steps.append((typed("agreement", name), "how far reviewers agree"))
        steps.append((typed("unblind", name), "nothing is open"))
    return steps
