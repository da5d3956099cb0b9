"""The home screen and the organiser's overview."""

from pathlib import Path

from reviewer.tui.pages.home import HomePage
from reviewer.tui.settings import Settings
from tests.driving import SYSTEMS
from tests.tui.piloting import showing


def home():
    return showing(HomePage(Path("sessions"), Settings()), size=(80, 24))


async def test_with_no_study_it_says_how_to_make_one(cli):
    async with home() as screen:
        await screen.press("j", "enter")
        assert "reviewer demo" in screen.text and "reviewer new" in screen.text


async def test_a_study_a_name_and_a_role_lead_to_scoring_and_nothing_leads_back(cli):
    cli.study(name="first"), cli.study(name="second")
    async with home() as screen:
        assert "0 of 24 scored" in screen.line_with("second")
        await screen.burst("j", "enter", *"bo", "enter", "1", "enter")
        assert "second · bo" in screen.lines[0] and "1 of 12" in screen.lines[0]
        await screen.press("escape", "escape", "1", "enter")
        assert "2 of 12" in screen.lines[0]
        await screen.press("q")
        assert screen.app.page.finished


async def test_a_new_adjudicator_gives_a_name(cli):
    cli.study()
    async with home() as screen:
        await screen.burst("enter", *"new", "enter", *"jo", "enter")
        assert "jo · adjudicating" in screen.lines[0]


async def test_a_damaged_study_is_listed_with_its_fault_and_stops_nothing(cli):
    cli.study()
    Path("sessions/bad").mkdir()
    Path("sessions/bad/review.db").write_text("not a database" * 20)
    async with home() as screen:
        assert "damaged" in screen.line_with("bad")
        await screen.press("enter", "j", "enter")
        assert "Score as ana" in screen.text


async def test_a_read_only_study_is_refused_before_anyone_reads_an_item(cli, monkeypatch):
    cli.study()
    monkeypatch.setattr("os.access", lambda *_: False)
    async with home() as screen:
        await screen.press("enter", "enter")
        assert "read-only" in screen.text and "Studies" in screen.text


async def test_the_overview_gives_progress_agreement_and_disputes_but_no_system(cli):
    study = cli.study()
    answers = [("no", "no"), ("yes", "yes"), ("no", "yes"), ("partly", "partly")]
    rows = [
        (f"{SYSTEMS[0]}/t{task}", name, "solves", answer)
        for task, both in enumerate(answers)
        for name, answer in zip(("ana", "bo"), both, strict=True)
    ]
    cli.rate(study, rows)
    alpha = cli.json("agreement", study)["criteria"]["solves"]["alpha"]
    async with home() as screen:
        await screen.burst("enter", *"overview", "enter")
        assert "4 of 12" in screen.line_with("ana")
        assert f"{alpha:.2f}" in screen.line_with("75% alike on 4 items")
        assert "1 open" in screen.text and cli.json("queue", study)[0]["item"] in screen.text
        assert SYSTEMS[0] not in screen.text
        await screen.press("escape")
        assert "1 open dispute" in screen.line_with("8 of 24 scored")
