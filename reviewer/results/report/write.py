"""From a study to a report on disk: its title, and its chapters in order."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from reviewer.key.key import Key
from reviewer.model.blocks import Block, has_content
from reviewer.model.errors import ReviewerError
from reviewer.model.numbers import moment
from reviewer.model.text import listed
from reviewer.results.agreement_blocks import agreement_blocks
from reviewer.results.publishing.destination import check_file, write_file
from reviewer.results.report.chapters import (
    appendix,
    blind,
    corrections,
    front_page,
    judges,
    methods,
    record,
    results,
    reviews,
    runs,
)
from reviewer.results.report.facts import Extra, Facts, gather
from reviewer.results.report.render import Chapter, Report, ReportFormat, render
from reviewer.store.entries import now
from reviewer.store.study import Study
from reviewer.version import __version__

_LEFT_OUT: dict[Extra, str] = {
    "prompts": "prompts",
    "code": "code",
    "notes": "notes",
    "names": "reviewers' names",
}
_FORMS: dict[str, ReportFormat] = {".html": "html", ".htm": "html", ".md": "md", ".markdown": "md"}


def write_report(
    study: Study, key: Key | None, path: Path, extras: Collection[Extra] = (), by: str | None = None
) -> Report:
    """The path's ending chooses HTML or Markdown. Without the key, it is an interim report."""
    form = _FORMS.get(path.suffix.lower())
    if form is None:
        cure = "End its name in .html or .md. For a PDF, print the HTML from a browser."
        raise ReviewerError("a report is HTML or Markdown", cure, str(path))
    check_file(path)
    report = study.at_one_moment(lambda study: _compose(study, key, extras, by))
    write_file(path, [render(report, form)])
    return report


def _compose(study: Study, key: Key | None, extras: Collection[Extra], by: str | None) -> Report:
    facts = gather(study, key, extras, by)
    found, census = facts.unblinded.comparison if facts.unblinded else None, study.census
    sizes = {
        "system": census.systems,
        "task": census.tasks,
        "run": census.runs,
        facts.who: len(facts.tally.reviewers),
        "judgment": facts.tally.judgments,
    }
    left_out = listed(words for extra, words in _LEFT_OUT.items() if extra not in extras)
    return Report(
        title=study.name,
        kind="Blinded review" if found else "Blinded review, interim report",
        question=found.claim.question if found else "",
        sizes=[(f"{number:,}", noun if number == 1 else noun + "s") for noun, number in sizes.items()],
        finding=front_page.finding(facts),
        footer=f"Made by reviewer {__version__} on {moment(now())}."
        + f" It leaves out {left_out}." * bool(left_out),
        summary=list(front_page.summary(facts)),
        chapters=[
            Chapter(anchor, title, kept)
            for anchor, title, blocks in _chapters(facts)
            if (kept := list(filter(has_content, blocks)))
        ],
    )


def _chapters(facts: Facts) -> Iterator[tuple[str, str, Iterable[Block]]]:
    unblinded = facts.unblinded
    if unblinded:
        yield "results", "Results", results.results(facts, unblinded)
        yield "why", "Losses and failures", results.losses(facts, unblinded)
        yield "claim", "What may be claimed", results.claim(facts, unblinded)
    fates = runs.runs(facts, unblinded) if unblinded else runs.runs_while_blind(facts)
    yield "runs", "What became of every run", fates
    yield "agreement", "Agreement", agreement_blocks(facts.agreement, facts.redactor.person)
    yield "disputes", "Disputes and rulings", reviews.disputes(facts)
    yield "corrections", "Corrections", corrections.corrections(facts)
    yield "blind", "The blind", blind.blind(facts, unblinded) if unblinded else blind.blind_while_blind(facts)
    yield "judges", "Model judges" if facts.study.people("judge") else "Accuracy", judges.judges(facts)
    yield "reviewers", "Reviewers and their time", reviews.reviewers(facts)
    yield "rubric", "Rubric", record.rubric(facts)
    if unblinded:
        yield "methods", "Methods", methods.methods(facts, unblinded)
    yield "record", "Hashes and versions", record.record(facts)
    yield "items", "Items", appendix.appendix(facts)
