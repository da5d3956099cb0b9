"""A file's name must not promise a format that it does not hold."""

from pathlib import Path

from reviewer.model.errors import ReviewerError

_FOR_SPREADSHEETS = "End the name in .csv, which spreadsheets and data frames read."
# Endings that promise what export does not write, and the cure for each.
_OTHER_FORMATS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".tsv"), _FOR_SPREADSHEETS),
    **dict.fromkeys((".parquet", ".arrow", ".feather", ".sqlite", ".pkl"), _FOR_SPREADSHEETS),
    **dict.fromkeys((".json", ".yaml", ".yml", ".toml", ".xml"), "End the name in .jsonl or .csv."),
    **dict.fromkeys((".html", ".htm", ".md", ".pdf", ".docx"), "For a document, use `reviewer report`."),
    **dict.fromkeys((".gz", ".zst", ".zip", ".bz2", ".xz"), "Write .jsonl or .csv, and compress that."),
}
_OWN_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def check_ending(output: Path, form: str) -> None:
    ending = output.suffix.lower()
    if ending in _OTHER_FORMATS:
        raise ReviewerError(f"export does not write {ending} files", _OTHER_FORMATS[ending], str(output))
    if _OWN_FORMATS.get(ending, form) != form:
        cure = f"End the name in .{form}, or leave --format out."
        raise ReviewerError(f"the name ends in {ending}, and --format is {form}", cure, str(output))
