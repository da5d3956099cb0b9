"""Whatever a section holds and whatever is pressed, the screen is whole and no text is lost."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reviewer.model.item import Landmark, Section
from reviewer.model.record import LineNote
from reviewer.model.text import visible
from reviewer.tui.bindings import BINDINGS, READING, SCORING_KEYS
from reviewer.tui.lines import crop, inked, plain, width_of, wrap
from reviewer.tui.pages.reading import ReadingPage
from reviewer.tui.parts.evidence import Evidence
from reviewer.tui.reading.document import Document, Place
from reviewer.tui.reading.long_text import lines_of
from reviewer.tui.reading.viewport import Remark
from reviewer.tui.reading.words import changed_words
from reviewer.tui.settings import Settings

WORDS = st.text("ab _`*#[]/\t\r\x1b\u202e\u0301\ufe0f漢字❤😀", max_size=60)
DIFF_LINES = st.sampled_from(
    [
        *("diff --git a/x.py b/x.py", "diff --git a/old b/new", "diff --git", "--- a/x.py", "+++ b/x.py"),
        *("--- /dev/null", "rename from old", "Binary files differ", "\\ No newline at end of file"),
        *("@@ -1,2 +1,3 @@ def f():", "@@ -0,0 +1 @@", "@@", "", "```python", "```", "+" + "ab " * 900),
    ]
) | st.builds(str.__add__, st.sampled_from(["+", "-", " ", ""]), WORDS)
READING_KEYS = [each.keys[0] for each in BINDINGS if each.group == READING] + ["enter", "escape", "a"]


@st.composite
def sections(draw, kinds=("diff", "prose", "steps", "facts"), side=""):
    lines, kind = draw(st.lists(DIFF_LINES, max_size=30)), draw(st.sampled_from(kinds))
    starts = sorted(draw(st.sets(st.integers(0, len(lines)), max_size=4))) if kind == "steps" else []
    step = st.sampled_from(["run", "result", "message", "edit"])
    marks = tuple(Landmark(line, draw(step), draw(st.booleans())) for line in starts)
    return Section(kind.title(), kind, "product", "\n".join(lines), side, marks)


class Reader(ReadingPage):
    groups = SCORING_KEYS

    def header(self, width):
        return []

    def body(self, width, height):
        return self.evidence.draw(width, height)

    def hints(self):
        return self.reading_hints()


@given(WORDS, st.integers(2, 20))
def test_wrapping_keeps_every_character_and_fits(text, width):
    rows = wrap(inked(text, [(1, 5, "strong")]), width)
    assert "".join(map(plain, rows)).replace(" ", "") == re.sub("[ \t]", "", visible(text))
    assert all(width_of(row) <= width for row in rows)


@given(st.text("ab漢字😀", max_size=20), st.integers(0, 30), st.integers(0, 30))
def test_cropping_counts_cells_even_through_a_wide_character(text, start, width):
    line = inked(text, [(2, 4, "strong")])
    assert width_of(crop(line, start, width)) == max(min(width_of(line) - start, width), 0)


@given(*[st.text("ab (),", max_size=30)] * 2)
def test_what_is_not_marked_as_changed_is_the_same_in_both_lines(old, new):
    def unmarked(text, ranges):
        return [each for at, each in enumerate(text) if not any(a <= at < b for a, b in ranges)]

    before, after = changed_words(old, new)
    assert unmarked(old, before) == unmarked(new, after)


@given(sections(), st.booleans())
@example(Section("Change", "diff", "product", "diff --git a/x b/x\n--- a/elsewhere\n+++ b/x\n"), False)
def test_every_line_is_shown_whole_unless_a_heading_says_the_same(section, split):
    document = Document([section])
    document.arrange(split)
    for part in document.parts:
        part.folded = False
    lines, shown = document.sources[0].lines, {}
    for place in [Place(), *document.beyond(Place(), 1)]:
        row = document.row(place)
        for half in filter(None, {row._replace(beside=None, label=None, aside=None), row.beside}):
            if row.kind in ("step", "result") or (row.label is None and half.kind != "gap"):
                piece = lines[half.line] if row.label else lines[half.line][half.start : half.end]
                shown[half.line] = shown.get(half.line, "") + piece
    said_by_heading = re.compile(r"diff --git.*|--- (a/x.py|/dev/null)|\+\+\+ b/x(.py)?|rename from old|")
    for number, line in enumerate(lines):
        assert shown.get(number) in (line, line[1:]) or said_by_heading.fullmatch(line)


@settings(max_examples=60)
@given(
    st.lists(sections(), min_size=1, max_size=2) | st.tuples(sections(side="a"), sections(side="b")),
    st.lists(
        st.sampled_from(READING_KEYS) | st.tuples(st.integers(40, 170), st.integers(12, 30)), max_size=25
    ),
)
def test_no_keys_or_sizes_break_the_frame_or_let_a_control_character_out(content, steps):
    page, size = Reader(Settings()), (80, 24)
    page.evidence = Evidence("K7QM-2D", content, page.habits)
    page.evidence.remarks = [Remark("A", LineNote(content[0].title, content[0].side, 2, 3, "", "see\x1b[2J"))]
    for step in [size, *steps]:
        if isinstance(step, str):
            page.press(step, 0)
        else:
            size = step
        lines = page.draw(*size)
        assert len(lines) == size[1]
        assert {width_of(line) for line in lines[:-3]} == {size[0]}
        assert all(plain(line) == visible(plain(line)) and "\t" not in plain(line) for line in lines)


@pytest.mark.parametrize("ending", ["", "\n", "\n\n"])
def test_a_very_long_text_has_the_same_lines_as_a_short_one(ending):
    text = "a\u2028b\n\n漢\x0c\n" * 10_000 + "end" + ending
    lines, expected = lines_of(text), text.removesuffix("\n").split("\n")
    assert (list(lines), lines[-1], lines[3:7]) == (expected, expected[-1], expected[3:7])
