"""The rubric with its amendments, and the hashes and versions that tie the report to its study."""

import platform
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlsplit

from reviewer.judges.record import definition_of
from reviewer.model.blocks import Block, Bullets, Fold, Heading, Paragraph, Terms
from reviewer.model.hashing import digest
from reviewer.model.numbers import moment
from reviewer.model.revisions import changes_between
from reviewer.model.rubric import Criterion, Option, Rubric
from reviewer.model.text import count, listed
from reviewer.results.report.facts import Facts, Unblinded
from reviewer.version import __version__

_MOST_SOURCES = 8


def rubric(facts: Facts) -> Iterator[Block]:
    found = facts.study.rubric
    yield Paragraph(f"“{found.name}”, version {found.version}, has {count(len(found.criteria), 'question')}.")
    if found.instructions:
        yield Paragraph(facts.redactor.text(" ".join(found.instructions.split())), "quote")
    for criterion in found.criteria:
        options = [(option.label, _about(option)) for option in criterion.options]
        rules = Paragraph(_rules(criterion), "note")
        yield Fold(criterion.question, criterion.id, [Paragraph(criterion.help), Terms(options), rules])
    yield Bullets(
        [
            f"{m.id} is measured as max(0, 1 − {m.field} ÷ {m.budget}), with weight {m.weight:g}."
            for m in found.measured
        ]
    )
    if changes := list(_amendments(facts)):
        yield Heading("Amendments")
        yield Bullets(changes)


def _about(option: Option) -> str:
    traits = [] if option.value is None else [f"value {option.value:g}"]
    traits += ["a critical failure"] * option.critical + ["needs a note"] * option.needs_note
    return " ".join(filter(None, [option.help, f"{', '.join(traits).capitalize()}." if traits else ""]))


def _rules(criterion: Criterion) -> str:
    kind = f"A {criterion.type}"
    if criterion.type == "number":
        kind += f" from {criterion.min:g} to {criterion.max:g}"
    elif criterion.options_from:
        kind += " of each task's own points"
    conditions = listed(f"{name} is {' or '.join(sorted(options))}" for name, options in criterion.when)
    rules = [f"{kind}, asked at the {criterion.stage} stage" + f" if {conditions}" * bool(conditions)]
    if criterion.type != "text":
        apart = f"a gap of more than {criterion.tolerance:g}" if criterion.tolerance else "any difference"
        rules += [f"weight {criterion.weight:g}", f"{apart} between reviewers is a dispute"]
    return "; ".join(rules + ["optional"] * criterion.optional) + "."


def _amendments(facts: Facts) -> Iterator[str]:
    log, revisions = facts.study.log, facts.study.revisions
    last = log.latest("rubric", "unblinded")
    unblinded_at = (
        facts.unblinded.event.get("at", "") if facts.unblinded and last and last.kind == "rubric" else None
    )
    for number, entry in enumerate(log.entries("rubric")[1:], 2):
        data, new = entry.data, revisions.at(number)
        before = sum(n for revision, n in facts.tally.revisions.items() if revision < number)
        late = unblinded_at is not None and (entry == last or data["at"] > unblinded_at)
        when = f"after {count(before, 'judgment')}" if before else "before any judgment"
        reason = f" The reason given: “{facts.redactor.text(data['reason'])}”." if data.get("reason") else ""
        yield (
            f"Version {new.version} came on {moment(data['at'])}, {when}{' and after unblinding' * late}. "
            f"{_difference(revisions.at(number - 1), new)}{reason}"
        )


def _difference(old: Rubric, new: Rubric) -> str:
    def scoring(criterion: Criterion) -> tuple[object, ...]:
        return criterion.weight, criterion.tolerance, criterion.level

    found = changes_between(old, new)
    reweighed = [name for name in found.reworded if scoring(old.by_id[name]) != scoring(new.by_id[name])]
    changes = {
        "Added": found.added,
        "Removed": found.removed,
        "Changed, and so asked again": found.changed,
        "Given another weight, tolerance or level, with answers kept": reweighed,
        "Reworded, with answers kept": [name for name in found.reworded if name not in reweighed],
    }
    said = [f"{what}: {listed(names, 20)}." for what, names in changes.items() if names]
    said += ["The instructions changed."] * (old.instructions != new.instructions)
    said += ["The measured fields changed."] * (old.measured != new.measured)
    return " ".join(said) or "No criterion changed."


def record(facts: Facts) -> Iterator[Block]:
    study, rubrics = facts.study, facts.study.revisions.rubrics
    yield Terms(
        [
            ("Made", moment(study.latest_data("created").get("at", ""))),
            ("Log", count(facts.dataset.standings.length, "entry", "entries")),
            ("Software", f"reviewer {__version__} on Python {platform.python_version()}"),
        ]
    )
    hashes = [
        ("Head of the chain", facts.dataset.standings.head),
        ("Study", study.id),
        ("Items", study.items.seal()),
        *((f"Rubric, version {each.version}", each.sha256) for each in rubrics),
        *(_sources(facts, facts.unblinded) if facts.unblinded else ()),
    ]
    for name in study.people("judge"):
        if definition := definition_of(study, name):
            model = f" ({definition.model})" if definition.model else ""
            hashes.append((f"Prompt of {name}{model}", definition.prompt_sha256))
    yield Terms(hashes, hashes=True)
    yield Paragraph(
        "Hashes are SHA-256. Anyone with the study can run “reviewer verify --head” with this head. "
        "That shows that the record has only grown since. It does not show who gave the answers, "
        "or that nothing was rewritten before this report was made.",
        "note",
    )


def _sources(facts: Facts, unblinded: Unblinded) -> Iterator[tuple[str, str]]:
    """By hash and not by path, since a path can hold a person's name."""
    if protocol := unblinded.key.get("protocol"):
        yield "Protocol", digest(protocol)
    runs = facts.dataset.runs.values()
    files = Counter(run.source_sha256 for run in runs)
    if len(files) > _MOST_SOURCES:
        yield f"{count(len(files), 'source')} together", digest(sorted(files))
        return
    hosts = {
        sha: urlsplit(url).hostname
        for intake in unblinded.key.intakes()
        for url, sha in intake.downloads.items()
    }
    for sha, number in sorted(files.items()):
        origin = f", from {hosts[sha]}" if sha in hosts else ""
        yield f"Source of {count(number, 'run')}{origin}", sha
