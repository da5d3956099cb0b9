"""Mistakes that were undone, and what was declared late. The log keeps all that they replaced."""

from collections.abc import Iterator

from reviewer.model.blocks import Block, Row, table
from reviewer.model.numbers import moment
from reviewer.model.text import count
from reviewer.results.report.facts import Facts
from reviewer.store.entries import Entry


def corrections(facts: Facts) -> Iterator[Block]:
    entries = facts.study.log.entries("retracted", "renamed", "removed", "protocol", "tags-merged", "added")
    entries = [each for each in entries if each.kind != "added" or each.data.get("prompts")]
    if entries:
        rows = (
            Row([moment(e.data["at"]), _what(facts, e), facts.redactor.text(e.data.get("reason") or "")])
            for e in entries
        )
        yield table(
            ["When", "What", "The reason given"], rows, "The log keeps all that was replaced.", words=3
        )


def _what(facts: Facts, entry: Entry) -> str:
    data = entry.data
    match entry.kind:
        case "retracted":
            whose = (
                "An import"
                if data["scope"] == "import"
                else f"What {_name(facts, data['name'], data['role'])} said"
            )
            when = ", after unblinding" * data["after_unblinding"]
            return f"{whose} was retracted, on {count(data['items'], 'item')}{when}."
        case "renamed" if "names" in facts.extras:
            return f"{data['was']} was renamed {entry.author}."
        case "renamed":
            return f"The name of {_name(facts, entry.author, entry.role)} was corrected."
        case "removed":
            who = entry.author if "names" in facts.extras else "Someone"
            return f"{who} was removed as {entry.role}, with no answers and no work."
        case "added":
            scored = count(len(data.get("scored_without_prompt", ())), "item")
            return (
                f"Details were added to {count(data['prompts'], 'task')}. Scored without a prompt: {scored}."
            )
        case "protocol":
            return "A protocol was declared late, so it does not count as declared beforehand."
    return facts.redactor.text(f"The tag “{data['old']}” was merged into “{data['new']}”.")


def _name(facts: Facts, name: str, role: str) -> str:
    if role == "judge":
        return name
    return facts.redactor.person(facts.study.log.present_names().get((role, name), name))
