import pytest

from reviewer.tui.reading.hunks import hunk_rows
from reviewer.tui.reading.rows import PIECE, Rows


@pytest.mark.parametrize("split", [False, True])
def test_packed_rows_come_back_as_they_went_in(split):
    lines = ["@@ -999999999,9 +1,5 @@", " same", " " + "long " * PIECE, "-old", "+new", "+more", "", "stray"]
    made = list(hunk_rows(lines, 0, len(lines), "a.py", split))
    rows = Rows(iter(made))
    assert rows[2] == made[2] and not rows.has(len(made))
    assert [rows[at] for at in range(len(rows))] == made
