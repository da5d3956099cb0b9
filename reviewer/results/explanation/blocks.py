"""An explanation as blocks, for `explain` and the report alike."""

import textwrap
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from reviewer.model.blocks import (
    Axis,
    Block,
    Fold,
    Heading,
    Mark,
    Paragraph,
    Row,
    Verbatim,
    has_content,
    table,
)
from reviewer.model.numbers import NONE, decimal, interval, percent, whole
from reviewer.model.text import count, listed
from reviewer.results.explanation.explain import Explanation, Loss, Share, Shares
from reviewer.stats.student import RELIABLE_TASKS

_FEW_KINDS, _FEW_LOSSES, _FEW_REMARKS = 4, 3, 2
_KINDS_WITH_EXAMPLES, _EXAMPLES_OF_A_KIND = 8, 2
_SHORT_TEXT, _SHORT_LINES, _SHORT_LINE, _SHORT_NAME = 240, 3, 90, 70
_NOT_BLIND = "Tags given after unblinding were not blind."
_UNDER_EACH_ANSWER = "Where reviewers differ, a run counts under each of their answers."


class Quoting(NamedTuple):
    """How much of what people wrote, and of the runs, a reader may see. By default, all of it."""

    person: Callable[[str], str] = str
    text: Callable[[str], str] = str  # for notes, tags' names and quoted lines
    task: Callable[[str], str] = str
    lines: bool = True  # whether runs' lines and file names, and tasks' points, are quoted


_EVERYTHING = Quoting()


def explanation_blocks(found: Explanation, full: bool = False) -> Iterator[Block]:
    """All that `explain` prints: about a screenful, unless `full`."""
    yield Paragraph(tally_in_words(found), "strong")
    yield from where_blocks(found, full=full)
    losses = found.losses or found.lowest
    shown = losses if full else losses[:_FEW_LOSSES]
    for place, loss in enumerate(shown, 1):
        title = "Loss" if found.losses else "Lowest"
        yield from _loss_blocks(found, loss, f"{title} {place} of {len(losses):,} · task ", _EVERYTHING, full)


def tally_in_words(found: Explanation) -> str:
    won, tied, lost, *_ = found.tally
    if not found.versus:
        return f"{found.system} is the only system, so it has none to lose to."
    if not won + tied + lost:
        return f"{found.system} and {found.versus} share no task that both have a score for."
    return (
        f"Against {found.versus} on {found.criterion or 'the overall score'}, "
        f"{found.system} won {won:,}, tied {tied:,} and lost {lost:,} of {count(won + tied + lost, 'task')}."
    )


def where_blocks(found: Explanation, quoting: Quoting = _EVERYTHING, full: bool = False) -> Iterator[Block]:
    """The criteria on which the loss lies, and how common each kind of failure is. It quotes nobody."""
    criteria = {name: tally for name, tally in found.criteria.items() if tally.difference is not None}
    if len(criteria) > 1:
        rows = [
            Row(
                [name, *map(whole, tally[:3]), decimal(tally.difference, sign="+"), interval(tally.ci)],
                Mark(tally.difference, tally.ci),
            )
            for name, tally in criteria.items()
        ]
        columns = ["Criterion", "Won", "Tied", "Lost", "Gap", "95% interval"]
        axis = Axis.around_zero(row.mark for row in rows)
        few = any(0 < each.won + each.lost < RELIABLE_TASKS for each in criteria.values())
        note = "A gap is a share of the criterion's scale."
        note += f" Where they differ on under {RELIABLE_TASKS} tasks, the interval is unreliable." * few
        yield table(columns, rows, note, axis=axis)
    about_shares = "Shares of reviewed runs (95% interval) are exploratory: some differ by luck. "
    for title, shares, label, note in (
        ("Tag", found.tags, quoting.text, ""),
        ("Tag, given after unblinding", found.tags_after_unblinding, quoting.text, _NOT_BLIND),
        ("Answer", found.answers, found.labels.__getitem__, _UNDER_EACH_ANSWER),
    ):
        block = _shares_table(found, title, shares, label, (about_shares + note).strip(), full)
        if has_content(block):
            about_shares = ""
            yield block


def _shares_table(
    found: Explanation, title: str, shares: Shares, label: Callable[[str], str], note: str, full: bool
) -> Block:
    rivals = [found.system, *filter(None, [found.versus])]
    systems = list(dict.fromkeys([*rivals, *(name for own in shares.values() for name in own if full)]))
    kinds = [kind for kind, own in shares.items() if any(own[name].n for name in systems)]
    most = len(kinds) if full else _FEW_KINDS
    if shares is found.answers:  # those that say most are shown, in the rubric's order
        kinds[:most] = sorted(kinds[:most], key=list(found.labels).index)
    rows = (Row([label(kind), *(_share(shares[kind][name]) for name in systems)]) for kind in kinds)
    return table([title, *systems], rows, note, most=most)


def _share(share: Share) -> str:
    if not share.d:
        return NONE
    ends = f" ({share.ci[0] * 100:.0f}–{share.ci[1] * 100:.0f})" if share.ci else ""
    return f"{share.n:,} of {share.d:,}: {percent(share.n / share.d)}{ends}"


def example_blocks(found: Explanation, quoting: Quoting) -> Iterator[Block]:
    """A few quoted losses for each tag. Without tags, for each failing answer; without those, the worst."""
    losses = found.losses or found.lowest
    tagged: Mapping[str, list[Loss]] = {
        tag: [loss for loss in losses if tag in loss.tags]
        for tag in (*found.tags, *found.tags_after_unblinding)
    }
    kinds = [(quoting.text(tag), tag, own) for tag, own in tagged.items() if own] or [
        (found.labels[name], "", own)
        for name in found.answers
        if (own := [e for e in losses if name in e.answers])
    ]
    used: set[str] = set()
    for title, tag, own in kinds[:_KINDS_WITH_EXAMPLES] or [("The worst", "", list(losses))] * bool(losses):
        shown = sorted(own, key=lambda loss: (not loss.remarks, loss.task in used))[:_EXAMPLES_OF_A_KIND]
        used.update(loss.task for loss in shown)
        blocks = [block for loss in shown for block in _loss_blocks(found, loss, "", quoting, False, tag)]
        yield Fold(title, count(len(own), "lost task" if found.losses else "task"), blocks, open=True)


def _loss_blocks(
    found: Explanation, loss: Loss, lead: str, quoting: Quoting, full: bool, tag: str = ""
) -> Iterator[Block]:
    """With `tag`, what was said with that tag comes first."""
    scores = " against ".join(decimal(each) for each in (loss.score, loss.versus_score) if each is not None)
    items = listed(loss.items) if full else "".join(loss.items[:1])
    yield Heading(
        " · ".join(filter(None, [lead + _short(quoting.task(loss.task), _SHORT_NAME), scores, items]))
    )
    if lead and loss.prompt.strip() not in ("", loss.task):  # not in the examples, which may be published
        yield Paragraph(f"Asked: {_short(loss.prompt, _SHORT_TEXT if full else _SHORT_LINE)}", "quote")
    said = [
        (remark, side)
        for remark, side in zip(loss.remarks, loss.sides, strict=True)
        if remark.kind != "missed" and (remark.text or (remark.quote and quoting.lines))
    ]
    said.sort(key=lambda each: (bool(tag) and each[0].about != tag, not each[0].text, not each[0].quote))
    most = None if full else _FEW_REMARKS
    for point in [remark.quote for remark in loss.remarks if remark.kind == "missed" and quoting.lines][
        :most
    ]:
        yield Paragraph(f"Missed: {_short(quoting.text(point), _SHORT_TEXT)}", "quote")
    quoted = ""
    for remark, side in said[:most]:
        text = quoting.text(remark.text)
        text = " ".join(text.split()) if full else _short(text, _SHORT_TEXT)
        words = " ".join(filter(None, [f"#{quoting.text(remark.about)}" * (remark.kind == "tag"), text]))
        cited = remark._replace(place=quoting.text(remark.place) if quoting.lines else "")
        source = quoting.person(remark.author) + cited.source(found.system, side)
        yield Paragraph(": ".join(filter(None, [source, words])), "quote")
        if quoting.lines and remark.quote not in ("", quoted):
            quoted = remark.quote
            yield Verbatim(_excerpt(quoting.text(quoted), full))
    tags = [f"#{quoting.text(name)}" for name in loss.tags if all(name != e.about for e, _ in said[:most])]
    rest = [f"Also tagged {listed(tags)}" if said else " ".join(tags)] * bool(tags)
    rest += [found.labels[name] for name in loss.answers if full or not (said or tags)]
    rest += ["the run produced nothing" if loss.is_empty else "no notes"] * (not said)
    yield Paragraph(" · ".join(rest), "quote")


def _short(text: str, most: int) -> str:
    text = " ".join(text[: 4 * most].split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def _excerpt(quote: str, full: bool) -> str:
    """Indented, so that it stands apart from the note above it."""
    lines = textwrap.dedent("\n".join(quote.split("\n")[: None if full else _SHORT_LINES])).split("\n")
    most = len(quote) if full else _SHORT_LINE
    return "\n".join(f"    {line[:most]}{'…' * (len(line) > most)}" for line in lines)
