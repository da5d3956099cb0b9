"""The home screen and the organiser's overview."""

from pathlib import Path

from reviewer.cli.commands.browse import results_screen
from reviewer.tui.screens.home import HomeScreen
from tests.driving import SYSTEMS, score, some_runs
from tests.tui.piloting import showing


def home():
    return showing(HomeScreen(Path("sessions"), results_screen), size=(80, 24))


async def test_with_no_study_it_says_how_to_make_one(cli):
    async with home() as user:
        await user.press("j", "enter")
        assert "reviewer demo" in user.text and "reviewer new" in user.text


async def test_a_study_a_name_and_a_role_lead_to_scoring_and_nothing_leads_back(cli):
    cli.study(name="first"), cli.study(name="second")
    async with home() as user:
        assert "0 of 24 scored" in user.line_with("second")
        await user.press("j", "enter", *"bo", "enter")
        assert "second · bo" in user.lines[0] and "1 of 12" in user.lines[0]
        await user.press("escape", "escape", "tab", "1", "enter")
        assert "2 of 12" in user.lines[0]
        await user.press("q")
        assert user.has_quit


async def test_a_new_adjudicator_gives_a_name(cli):
    cli.study()
    async with home() as user:
        await user.press("enter", *"new", "enter", *"jo", "enter")
        assert "jo · adjudicating" in user.lines[0]


async def test_a_damaged_study_is_listed_with_its_fault_and_stops_nothing(cli):
    cli.study()
    Path("sessions/bad").mkdir()
    Path("sessions/bad/review.db").write_text("not a database" * 20)
    async with home() as user:
        assert "damaged" in user.line_with("bad")
        await user.press("enter", "j", "enter")
        assert "Score as ana" in user.text


async def test_a_read_only_study_is_refused_before_anyone_reads_an_item(cli, monkeypatch):
    cli.study()
    monkeypatch.setattr("os.access", lambda *_: False)
    async with home() as user:
        await user.press("enter", "enter")
        assert "read-only" in user.text and "Studies" in user.text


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
    async with home() as user:
        await user.press("enter", *"over", "enter")
        assert "4 of 12" in user.line_with("ana")
        assert f"{alpha:.2f}" in user.line_with("75% alike on 4 items")
        assert "1 open" in user.text and cli.json("queue", study)[0]["item"] in user.text
        assert SYSTEMS[0] not in user.text
        await user.press("escape")
        assert "1 open dispute" in user.line_with("8 of 24 scored")


async def test_an_unblinded_study_opens_on_its_results_which_say_if_they_are_simulated(cli):
    study = cli.study(runs=some_runs(tasks=1), reviewers="simulated-1")
    score(study, "simulated-1")
    cli("unblind", study)
    async with home() as user:
        await user.press("enter", "enter")
        assert "Overall score · simulated reviewers" in user.text
