import pytest
from rich.color import ColorSystem

from reviewer.tui.theme import style


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize(
    ("name", "system"),
    [
        ("truecolor", ColorSystem.TRUECOLOR),
        ("256", ColorSystem.EIGHT_BIT),
        ("standard", ColorSystem.STANDARD),
    ],
)
def test_changed_lines_and_words_can_be_told_apart_with_however_few_colours(theme, name, system):
    def as_shown(ink):
        found = style(theme, name, ink)
        return found.underline, *(
            c and c.downgrade(system).get_ansi_codes() for c in (found.color, found.bgcolor)
        )

    inks = ["", "added", "added added-word", "removed", "removed removed-word"]
    assert len(set(map(as_shown, inks))) == len(inks)
