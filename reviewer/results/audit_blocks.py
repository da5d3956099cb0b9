"""The audit of the blind as blocks, for `audit` and the report alike."""

from collections.abc import Iterator, Mapping
from typing import Any

from reviewer.model.blocks import SHARES, Block, Bullets, Fold, Mark, Row, table
from reviewer.model.numbers import p_value, percent, spread, whole
from reviewer.model.text import count


def audit_blocks(
    stages: Mapping[str, Mapping[str, Any]], names: Mapping[str, str], quote: bool = True
) -> Iterator[Block]:
    """`names` has the name for each "System N" that may be told. `quote` allows phrases from runs."""
    rows, remarks = [], []
    for stage, found in stages.items():
        title = f"{stage.capitalize()} stage"
        if found["accuracy"] is None:
            outcome = "leak found, in which sections runs show. Not" if found["leak"] else "not"
            remarks.append(f"{title}: {outcome} measured, as {found['undefined']}.")
        else:
            label = f"{title}: {'leak found' if found['leak'] else 'no leak found'}"
            figures = percent(found["chance"]), whole(found["runs"]), p_value(found["p"])
            rows.append(Row([label, percent(found["accuracy"]), *figures], Mark(found["accuracy"])))
            shuffled = ["systems shuffled", percent(found["shuffled"]), "", "", ""]
            rows.append(Row(shuffled, Mark(found["shuffled"]), "aside"))
        remarks += filter(None, [found["note"]])
        if found.get("small_sample"):
            remarks.append(
                f"{title}: {count(found['runs'], 'run')} are too few to find any but a glaring leak. "
                "A habit in a third of one system's runs could be missed."
            )
        if found.get("has_images"):
            remarks.append("The audit has not looked at the images, which may show a name or a logo.")
    note = (
        "How often a classifier named the system from the text that reviewers see, on runs new to it. "
        "The fair baseline is its accuracy with the systems shuffled within tasks."
    )
    yield table(["Stage", "Accuracy", "Chance", "Runs", "p"], rows, note, axis=SHARES)
    yield Bullets(list(dict.fromkeys(remarks)))
    for stage, found in stages.items():
        if tells := [_tell(tell, names, quote) for tell in found["tells"]]:
            unsure = not all(tell.get("confirmed", True) for tell in found["tells"])
            note = "An unconfirmed tell is among the likeliest, but alone it may be luck." * unsure
            told = table(["A run that", "Marks out", "Its runs", "Others' runs"], tells, note, words=2)
            yield Fold(f"What gives systems away at the {stage} stage", count(len(tells), "tell"), [told])


def _tell(tell: Mapping[str, Any], names: Mapping[str, str], quote: bool) -> Row:
    system = tell["system"]
    others = [share for name, share in tell["shares"].items() if name != system]
    theirs = spread(others, percent)
    unquoted = "contains a certain phrase" + ("" if tell.get("confirmed", True) else " (unconfirmed)")
    text = unquoted if tell["phrase"] and not quote else tell["text"]
    return Row([text, names.get(system, system), percent(tell["shares"][system]), theirs])
