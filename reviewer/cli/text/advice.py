"""What a study needs next."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from reviewer.cli.printing import typed, warn
from reviewer.model.text import count

if TYPE_CHECKING:
    from reviewer.review.status import ReviewerProgress, Status
    from reviewer.store.study import Packet, Study

_MOST_NAMED = 4


def advice(
    name: str, study: "Study", status: "Status | None" = None, adjudicator: Sequence[str] = ("--as", "NAME")
) -> list[tuple[str, str]]:
    """`adjudicator` has the options to suggest for `adjudicate`."""
    from reviewer.review.status import status_of

    status = status or status_of(study)
    if study.packet:
        return [_for_a_packet(name, study.packet, status, study.path.name)]

    behind = sorted(
        (each for each in status.reviewers if each.done < each.total), key=lambda r: r.done - r.total
    )
    # A packet is the organiser's to make, so each is named; otherwise, whoever has most left stands for all.
    to_pack = [each for each in behind if each.packet == "back"][:_MOST_NAMED]
    others = {each.packet: each for each in reversed(behind) if each.packet != "back"}.values()
    steps = [step for each in (*to_pack, *others) for step in _for_a_reviewer(name, each)]
    if status.open_disputes:
        disputes = count(status.open_disputes, "dispute")
        # Only some tasks can be disputed there, so rulings stand beside the result and not in it.
        aside = "; with --overlap, only the claim level needs this" * (0 < study.design.overlap < 1)
        steps.append((typed("adjudicate", name, *adjudicator), f"rule on {disputes}{aside}"))
    if study.design.human_share < 1 and not status.judges:
        steps.append((typed("judge", "--help"), "have a model score the other items"))
    if status.unblinded:
        results = [
            (typed("compare", name), "which is better, and how sure"),
            (typed("explain", name), "where a system loses, and why"),
            (typed("report", name, "-o", "report.html"), "one file to send round"),
        ]
        return results + steps
    if not (behind or status.open_disputes):
        if status.judgments:
            steps.append((typed("agreement", name), "how far reviewers agree"))
        steps.append((typed("unblind", name), "nothing is open"))
    return steps


def _for_a_reviewer(name: str, reviewer: "ReviewerProgress") -> list[tuple[str, str]]:
    who, to_go = reviewer.name, f"{count(reviewer.total - reviewer.done, 'item')} to go"
    if reviewer.packet == "out":
        return [(typed("merge", name, "FILE"), f"when {who}'s packet comes back")]
    if reviewer.packet == "back":
        # Answering in two packets at once makes clashes.
        first = [(typed("merge", name, "FILE"), f"first, if {who} went on with the last packet")]
        return [
            *first * reviewer.packet_half_done,
            (typed("pack", name, "--as", who), f"a new packet; {to_go}"),
        ]
    return [(typed("score", name, "--as", who), to_go)]


def _for_a_packet(name: str, packet: "Packet", status: "Status", file_name: str) -> tuple[str, str]:
    if packet.role == "reviewer" and status.open_assignments:
        return typed("score", name), f"{count(status.open_assignments, 'item')} to go"
    if packet.role == "adjudicator" and status.open_disputes:
        return typed("adjudicate", name), f"{count(status.open_disputes, 'dispute')} to go"
    return typed("merge", packet.name, file_name), "send the file back, for the organiser to run this"


def warn_of_namesakes(study: "Study", judges: Iterable[str]) -> None:
    for name in judges:
        if study.find_person(name, "reviewer") or study.find_person(name, "adjudicator"):
            warn(
                f"A person is called {name} too. The judge's answers are kept "
                "apart, but readers may mix them up."
            )
