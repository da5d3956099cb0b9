"""From a study to a report on disk."""

from collections.abc import Collection
from pathlib import Path

from reviewer.key.key import Key
from reviewer.model.errors import ReviewerError
from reviewer.results.publishing.destination import check_file, write_file
from reviewer.results.report.blocks import Report
from reviewer.results.report.compose import compose
from reviewer.results.report.facts import Extra
from reviewer.results.report.render import Form, render
from reviewer.store.study import Study

_FORMS: dict[str, Form] = {".html": "html", ".htm": "html", ".md": "md", ".markdown": "md"}


def write_report(
    study: Study, key: Key | None, path: Path, extras: Collection[Extra] = (), by: str | None = None
) -> Report:
    """The path's ending chooses HTML or Markdown. Without the key, it is an interim report."""
    form = _FORMS.get(path.suffix.lower())
    if form is None:
        cure = "End its name in .html or .md. For a PDF, print the HTML from a browser."
        raise ReviewerError("a report is HTML or Markdown", cure, str(path))
    check_file(path)
    report = study.at_one_moment(lambda study: compose(study, key, extras, by))
    write_file(path, [render(report, form)])
    return report
