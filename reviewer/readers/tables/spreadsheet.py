"""The sheets of an xlsx workbook, as grids of text."""

import datetime
import io
import re
import zipfile
from typing import Any

from reviewer.model import limits
from reviewer.model.errors import ReviewerError
from reviewer.readers.format import SourceFile

# A sheet is held as a full rectangle, so one stray cell in a far corner could take all memory.
MOST_CELLS = 20_000_000
_EXCEL_CELL_CHARACTERS = 32_767
_CELL_NAME = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{1,9})([0-9]{1,12})["']""")
_OVERLAP = 64


def is_workbook(file: SourceFile) -> bool:
    start = file.first_bytes
    return start.startswith(b"PK\x03\x04") and (file.path.suffix.lower() == ".xlsx" or b"xl/work" in start)


def sheets(file: SourceFile) -> dict[str, list[list[str]]]:
    """The visible ones, by name."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    content = file.content()
    try:
        _check_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        grids = {name: _grid(book.get_sheet_by_name(name)) for name in names}
    except ReviewerError as error:
        raise error.at(str(file.path)) from None
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in the Rust library is no Exception
        cure = "Open it in a spreadsheet, and save it again as xlsx or CSV."
        raise ReviewerError("this workbook is damaged", cure, str(file.path)) from error
    if any(len(cell) == _EXCEL_CELL_CHARACTERS for grid in grids.values() for row in grid for cell in row):
        file.notice(f"{file.path.name} has cells as long as Excel allows, which it may have cut short")
    return grids


def _check_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.DECOMPRESSED_BYTES:
            limit = limits.DECOMPRESSED_BYTES // limits.MB
            raise ReviewerError(f"it unpacks to more than the limit of {limit:,} MB", "Save it as CSV.")
        for member in archive.infolist():
            height, width, tail = 0, 0, b""
            with archive.open(member) as stream:
                while chunk := stream.read(limits.MB):
                    names = _CELL_NAME.findall(tail + chunk)
                    height = max([height, *map(int, {row for _, row in names})])
                    width = max([width, *map(_column_number, {column for column, _ in names})])
                    tail = chunk[-_OVERLAP:]
            if height * width > MOST_CELLS:
                raise ReviewerError(
                    f"a sheet spans {height:,} by {width:,} cells, past the limit of {MOST_CELLS:,}",
                    "Delete stray cells far from the table, or save it as CSV.",
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _grid(sheet: Any) -> list[list[str]]:
    grid = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged down several rows speaks for each of them.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if column < len(row):
                row[column] = grid[top][column]
    return grid


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        # Excel shows 15 digits, and a formula's error lies beyond them.
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime.timedelta):
        return _text(cell.total_seconds())
    return str(cell)
