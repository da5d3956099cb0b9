"""One table of keys feeds the screens, the docs and the settings file."""

import os
from itertools import groupby
from pathlib import Path

import pytest

from reviewer.model.errors import ReviewerError
from reviewer.tui.bindings import BINDINGS, CHOOSING
from reviewer.tui.pages.adjudication import AdjudicationPage
from reviewer.tui.pages.home import HomePage
from reviewer.tui.pages.overview import OverviewPage
from reviewer.tui.pages.scoring import ScoringPage
from reviewer.tui.settings import load_settings
from tests.tui.piloting import scoring


def configure(text):
    path = Path(os.environ["XDG_CONFIG_HOME"]) / "reviewer" / "config.toml"
    path.parent.mkdir(parents=True)
    path.write_text(text)


def markdown_tables():
    """The tables of docs/keys.md."""
    lines = []
    for group, bindings in groupby(BINDINGS, lambda binding: binding.group):
        lines += [f"### {group}", "", "| Keys | Does | Action |", "|---|---|---|"]
        for binding in bindings:
            keys = " ".join(f"`{key}`" for key in binding.keys).replace("|", "\\|")
            lines.append(f"| {keys} | {binding.help} | `{binding.action}` |")
        lines.append("")
    return "\n".join(lines)


def test_the_docs_hold_the_tables_that_the_bindings_make():
    page = (Path(__file__).parents[2] / "docs" / "keys.md").read_text(encoding="utf-8")
    assert markdown_tables() in page, f"Put this in docs/keys.md:\n{markdown_tables()}"


@pytest.mark.parametrize("binding", BINDINGS, ids=lambda binding: binding.action)
def test_every_binding_does_something(binding):
    pages = [
        page
        for page in (ScoringPage, AdjudicationPage, HomePage, OverviewPage)
        if binding.group in page.groups
    ]
    handled = [hasattr(page, f"do_{binding.action}") for page in pages]
    assert any(handled) if binding.group == CHOOSING or binding.action == "cancel" else all(handled)


async def test_a_remapped_key_acts_and_shows_in_the_footer_the_help_and_the_palette(cli):
    configure('[keys]\nskip = "ctrl+n"\nflag = []')
    async with scoring(cli.study(), size=(160, 48)) as screen:
        assert "ctrl+n skip" in screen.lines[-1] and "flag" not in screen.lines[-1]
        await screen.press("s", "f", "ctrl+n")
        assert "2 of 12" in screen.lines[0]
        for key in "?:":
            await screen.press(key)
            assert "ctrl+n" in screen.line_with("Skip this item")
            await screen.press("escape")


async def test_the_theme_comes_from_the_file_and_a_key_switches_it(cli, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("COLORTERM", "truecolor")
    configure('theme = "light"')
    async with scoring(cli.study()) as screen:

        def brightness():
            return sum(next(iter(screen.app.canvas.render_line(0))).style.bgcolor.triplet) / 3

        assert brightness() > 200
        await screen.press("T")
        assert brightness() < 50


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[keys]\nskp = "S"', 'Did you mean "skip"?'),
        ('[keys]\nskip = "f"', '"f" would mean both skip and flag'),
        ('[keys]\nskip = "1"', "kept for answers"),
        ('[keys]\nskip = "pgdown"', 'Did you mean "pagedown"?'),
        ("[keys]\nskip = 3", "in quotes"),
        ("keys = 3", "must be a table"),
        ('theme = "blue"', 'no theme "blue"'),
        ('them = "dark"', 'Did you mean "theme"?'),
        ("theme = ", "cannot be read as TOML"),
    ],
)
def test_a_bad_setting_is_refused_with_its_file_and_its_cure(cli, text, message):
    configure(text)
    with pytest.raises(ReviewerError) as refusal:
        load_settings()
    assert message in str(refusal.value) and "config.toml" in str(refusal.value)
