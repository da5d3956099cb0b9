"""An item as `show` prints it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from reviewer.cli.printing import say_lines, styled
from reviewer.model.item import Item, Section
from reviewer.model.text import one_line

_WHY_NOT_SHOWN = {
    "empty": "Nobody reviews this item: a run produced nothing.",
    "unreviewed": "Nobody reviews this item: its work was not supplied, or not found.",
}


def with_files(item: Item, read_blob: Callable[[str], bytes]) -> Item:
    """With a section of the kind `file` for each file that a change leaves as text."""
    files = [
        Section(file.path, "file", section.stage, read_blob(file.sha256).decode(), section.side)
        for section in item.sections
        for file in (section.checkout.files if section.checkout else ())
        if file.sha256
    ]
    return replace(item, sections=(*item.sections, *files))


def print_item(item: Item, swapped: bool) -> None:
    say_lines([*_lines(item, swapped), ""])


def _lines(item: Item, swapped: bool) -> Iterator[str]:
    yield styled(f"━━ {item.code} · task {item.task} ━━", bold=True)
    if swapped:
        yield styled("Turned round for this reviewer: A here is `b` in imports and exports.", dim=True)
    if item.state != "open":
        yield _WHY_NOT_SHOWN[item.state]
    for section in item.sections:
        side = f"{section.side.upper()} · " if section.side else ""
        stage = " (process stage)" if section.stage == "process" else ""
        yield styled(f"── {side}{one_line(section.title)}{stage}", fg="cyan")
        yield styled(section.text.removesuffix("\n"))
    for field, points in json.loads(item.points or "{}").items():
        yield styled(f"── Points ({one_line(field)})", fg="cyan")
        for point in points:
            critical = ", critical" * point["critical"]
            yield styled(f"{point['id']} (weight {point['weight']:g}{critical}): {point['text']}")


def item_document(item: Item, swapped: bool, is_pair: bool) -> dict[str, Any]:
    sections = [
        {"title": s.title, "kind": s.kind, "stage": s.stage, "text": s.text}
        | ({"side": s.side} if s.side else {})
        | ({"images": [image.sha256 or None for image in s.images]} if s.images else {})
        | ({"applies": s.checkout.applies} if s.checkout else {})
        for s in item.sections
    ]
    sides = {"sides_shown": ["b", "a"] if swapped else ["a", "b"]} if is_pair else {}
    points = {"points": json.loads(item.points)} if item.points else {}
    return {"item": item.code, "task": item.task, "sections": sections, **sides, **points}
