from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from reviewer.cli.options import as_option, json_option, study_argument
from reviewer.cli.printing import print_json_list, say
from reviewer.model.errors import ReviewerError

if TYPE_CHECKING:
    from reviewer.model.item import Item
    from reviewer.store.study import Study

_WHY_NOT_SHOWN = {
    "empty": "Nobody reviews this item: a run produced nothing.",
    "unreviewed": "Nobody reviews this item: its record came without content.",
}


@click.command()
@study_argument()
@click.argument("code", metavar="[ITEM]", required=False)
@as_option("This reviewer's items, in their order, without the stages not yet open to them.")
@json_option
def command(name: str, code: str | None, person: str | None, as_json: bool) -> None:
    """Print what reviewers see, as text."""
    from reviewer.store.study import Study

    with Study.open(name, packets=True) as study:
        if study.packet and study.packet.role == "reviewer":
            person = person or study.packet.holder
        items = _as_seen_by(study, person, code) if person else _in_both_stages(study, code)
        if as_json:
            print_json_list(_to_json(item, study.design.pairs, swapped) for item, swapped in items)
            return
        for item, swapped in items:
            say(f"━━ {item.code} · task {item.task} ━━", bold=True)
            if swapped:
                say("Turned round for this reviewer: A here is `b` in imports and exports.", dim=True)
            if item.state != "open":
                say(_WHY_NOT_SHOWN[item.state])
            for section in item.sections:
                side = f"{section.side.upper()} · " if section.side else ""
                say(f"── {side}{section.title}{' (process stage)' * (section.stage == 'process')}", fg="cyan")
                say(section.text.removesuffix("\n"))
            say()


def _in_both_stages(study: "Study", code: str | None) -> Iterator[tuple["Item", bool]]:
    from reviewer.review.work import visible_stages

    stages = visible_stages(study, "process")
    heads = (
        [study.items.head(code)] if code else [head for head in study.items.heads() if head.state == "open"]
    )
    return ((study.items.get(head.code, stages), False) for head in heads)


def _as_seen_by(study: "Study", person: str, code: str | None) -> Iterator[tuple["Item", bool]]:
    from reviewer.review.work import item_as_shown, stage_reached, visible_stages

    reviewer = study.reviewer(person)
    slots = study.assignments.of(reviewer)
    if code:
        wanted = study.items.head(code).code
        if not (slots := [slot for slot in slots if slot.item == wanted]):
            raise ReviewerError(f"{wanted} is not among {reviewer}'s items", "Leave out --as to see it.")
    return (
        (
            item_as_shown(study, slot.item, visible_stages(study, stage_reached(study, slot)), slot.swapped),
            slot.swapped,
        )
        for slot in slots
    )


def _to_json(item: "Item", is_pair: bool, swapped: bool) -> dict[str, Any]:
    sections = [
        {"title": s.title, "kind": s.kind, "stage": s.stage, "text": s.text}
        | ({"side": s.side} if s.side else {})
        for s in item.sections
    ]
    sides = {"sides_shown": ["b", "a"] if swapped else ["a", "b"]} if is_pair else {}
    return {"item": item.code, "task": item.task, "sections": sections, **sides}
