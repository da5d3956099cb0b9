"""An item as `show` prints it."""

from typing import Any

from reviewer.cli.printing import say
from reviewer.model.item import Item

_WHY_NOT_SHOWN = {
    "empty": "Nobody reviews this item: a run produced nothing.",
    "unreviewed": "Nobody reviews this item: its record came without content.",
}


def print_item(item: Item, swapped: bool) -> None:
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


def item_document(item: Item, swapped: bool, is_pair: bool) -> dict[str, Any]:
    sections = [
        {"title": s.title, "kind": s.kind, "stage": s.stage, "text": s.text}
        | ({"side": s.side} if s.side else {})
        for s in item.sections
    ]
    sides = {"sides_shown": ["b", "a"] if swapped else ["a", "b"]} if is_pair else {}
    return {"item": item.code, "task": item.task, "sections": sections, **sides}
