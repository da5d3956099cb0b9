"""For commands that take either a study or a ratings table."""

from pathlib import Path

from reviewer.cli.printing import prose
from reviewer.model.errors import ReviewerError
from reviewer.model.ratings import RatingsLayout, RatingsTable
from reviewer.model.text import listed
from reviewer.readers.files.names import stem_of
from reviewer.store.database import is_database
from reviewer.store.location import study_folder


def table_named(
    name: str, rubric_name: str | None, layout: RatingsLayout | None = None
) -> RatingsTable | None:
    """The table, or None where the name is a study's."""
    path = Path(name)
    if path.is_file():
        is_table = not is_database(path) and path.suffix not in (".db", ".packet")
    else:
        # Where there is neither, the name's ending decides which is reported missing.
        is_table = stem_of(path.name) != path.name and not (path.is_dir() or study_folder(name).is_dir())
    if not is_table:
        if rubric_name:
            cure = "Leave --rubric out. To change a study's rubric, use `reviewer amend`."
            raise ReviewerError("--rubric is for a ratings table, and a study has its own", cure, name)
        if layout and (flags := layout.flags()):
            raise ReviewerError(
                f"{flags[0]} is for a ratings table, and this is a study", "Leave it out.", name
            )
        return None
    from reviewer.readers.ratings.loading import read_ratings
    from reviewer.readers.rubrics.loading import load_rubric

    table = read_ratings(path, load_rubric(rubric_name) if rubric_name else None, layout=layout)
    by_task = {criterion.id for criterion in table.rubric.criteria if criterion.options_from}
    if by_task and any(rating.criterion in by_task for rating in table.ratings):
        raise ReviewerError(
            f"{listed(sorted(by_task))} has each task's own points, which only a study knows",
            "Import the table into its study, or name the other criteria with --criteria.",
            name,
        )
    return table


def table_notes(table: RatingsTable | None, used: str | None = None) -> dict[str, list[str]]:
    """What was taken for granted in reading it, as keys for a JSON document."""
    if table is None:
        return {}
    ignored = [name for name in table.other_columns or () if name != used]
    return {"assumed": list(table.assumed), "ignored_columns": ignored}


def print_table_notes(table: RatingsTable | None, used: str | None = None) -> None:
    notes = table_notes(table, used)
    alike: dict[str, list[str]] = {}
    for sentence in notes.get("assumed", ()):
        subject, _, reading = sentence.partition(" was read as ")
        alike.setdefault(reading or sentence, []).extend([subject] if reading else [])
    for reading, subjects in alike.items():
        verb = "was" if len(subjects) == 1 else "were each"
        prose(
            f"{listed(subjects, 20)} {verb} read as {reading}" if subjects else reading, "Assumed: ", dim=True
        )
    if ignored := notes.get("ignored_columns"):
        prose(f"{listed(ignored, 20)}.", "Columns ignored: ", dim=True)
        if "independent" in ignored:
            prose("A row counts even where `independent` is false: delete any such row first.", "Note: ")
