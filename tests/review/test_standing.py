import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.model.record import Judgment, Retraction, Sheet
from reviewer.model.revisions import Revisions
from reviewer.model.rubric_document import rubric_from
from reviewer.results.export.records import Records
from reviewer.review.opinions import opinion_of, unsuperseded
from reviewer.review.standings import Standings
from reviewer.store.drafts import RulingDraft
from reviewer.store.study import Study
from tests.driving import (
    RULES,
    SOLVES,
    adjudicating,
    revise,
    score,
    scoring,
    some_runs,
    sql,
    write_rubric,
    write_runs,
)


def test_a_study_of_several_pages_is_counted_whole(cli, monkeypatch):
    for module in ("store.database", "review.agreement.study"):
        monkeypatch.setattr(f"reviewer.{module}.PAGE", 50)
    runs = some_runs(tasks=60, systems=["alder", "birch"])
    cli.study(runs=[{**run, "diff": None, "output": "Done."} for run in runs])
    # Birch's runs of every third task are disputed.
    answers = [(run["id"], "ana", "solves", "yes") for run in runs]
    answers += [(run["id"], "bo", "solves", "no" if n % 6 == 1 else "yes") for n, run in enumerate(runs)]
    cli.rate("s", answers)
    assert cli.json("agreement", "s")["criteria"]["solves"]["items"] == 120
    assert len(cli.json("queue", "s")) == 20
    cli("unblind", "s", "--early", "a test")
    means = {
        name: each["mean"] for name, each in cli.json("compare", "s")["criteria"]["solves"]["systems"].items()
    }
    assert means == {"alder": 2, "birch": 100 / 60}
    records = cli.export("s")
    assert [len(record["judgments"]) for record in records] == [2] * 120
    assert [record["item"] for record in records] == sorted(cli.items("s"))
    cli("verify", "s")


def test_an_export_under_way_holds_nobody_up_and_shows_the_study_as_it_began(cli, monkeypatch):
    monkeypatch.setattr("reviewer.store.database.PAGE", 2)
    monkeypatch.setattr("reviewer.store.database.BUSY_SECONDS", 0)
    score(cli.study(), "ana", solves="yes")
    before = cli.export("s")
    with Study.open("s") as study:
        records = iter(Records(study, None))
        first = next(records)
        score("s", "bo", solves="no")
        revise("s", "ana", before[-1]["item"], solves="partly")
        cli("amend", "s", write_rubric("second.json", [SOLVES | {"options": ["no", "yes"]}]))
        assert [first, *records] == before
    assert cli.export("s")[-1] != before[-1]


def test_answers_are_exported_in_the_order_of_the_rubric(cli):
    score(cli.study(criteria=[SOLVES, SOLVES | {"id": "clear"}]), "ana")
    assert list(cli.export("s")[0]["judgments"][0]["answers"]) == ["solves", "clear"]


CHANGES = {
    "scoring": lambda cli: score("s", "bo", solves="no"),
    "amend": lambda cli: cli("amend", "s", write_rubric("second.json", [SOLVES | {"id": "other"}])),
    "add": lambda cli: cli("add", "s", write_runs("more.jsonl", some_runs(tasks=1, first_task=9))),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("hook", ["__init__", "among"])
@pytest.mark.parametrize("command", ["report", "compare", "calibrate"])
def test_a_result_is_of_one_moment_when_the_study_changes_under_it(cli, monkeypatch, command, hook, change):
    def result():
        if command != "report":
            return cli(command, "s", "--json", status=None)
        cli("report", "s", "-o", "report.md")
        return re.sub(r"\d\d:\d\d UTC", "", Path("report.md").read_text())

    score(cli.study(runs=some_runs(tasks=2), reviewers="ana,bo"), "ana", solves="no")
    cli.rate("s", [(code, "model", "solves", "no") for code in cli.items("s")], "--role", "judge")
    cli("unblind", "s", "--early", "a test")
    usual = getattr(Standings, hook)

    def interrupted(*arguments, **options):
        monkeypatch.setattr(Standings, hook, usual)
        CHANGES[change](cli)
        return usual(*arguments, **options)

    monkeypatch.setattr(Standings, hook, interrupted)
    assert result() == result()


@pytest.mark.parametrize("damage", ["{", "{}", "[]"])
def test_a_damaged_draft_bars_nobody_from_the_item(cli, damage):
    (code,) = score(cli.study(runs=some_runs(tasks=1)[:1]), "ana", solves="no")
    score("s", "bo", solves="yes")
    with scoring("s", "ana") as scorer, adjudicating("s", "jo") as adjudicator:
        scorer.save_draft(scorer.open(code), Sheet({"solves": "partly"}))
        adjudicator.save_drafts(adjudicator.open(code), {"solves": RulingDraft("no", False, "so far", "")})
        sql("sessions/s/review.db", "UPDATE drafts SET sheet = ?", damage)
        assert scorer.open(code).sheet.answers == {"solves": "no"}
        assert adjudicator.open(code).drafts == {}


AMENDED = Revisions(
    tuple(
        rubric_from({"name": "r", "criteria": each})
        for each in ([SOLVES, SOLVES | {"id": "tidy"}, RULES], [SOLVES])
    )
)


@st.composite
def one_persons_judgments(draw):
    judgments = []
    for number in range(draw(st.integers(0, 4))):
        revision = draw(st.integers(1, 2))
        asked = draw(st.sampled_from(AMENDED.at(revision).criteria))
        answered = AMENDED.at(revision).criteria_for("", asked.stage) if draw(st.booleans()) else [asked]
        sheet = Sheet({each.id: draw(st.sampled_from([*each.by_id])) for each in answered})
        revised = [each.id for each in unsuperseded(judgments) if each.stage == asked.stage]
        marks = draw(st.sampled_from([(), (), ("after-lock",)]))
        said = (asked.stage, sheet, "", "", revision, tuple(revised) * draw(st.booleans()), marks)
        judgments.append(Judgment(str(number), "ana", "reviewer", "ITEM", *said))
    return judgments


def outcome(judgments):
    opinion = opinion_of("ana", judgments, AMENDED)
    return opinion.answers, opinion.independent, opinion.owed, opinion.clashing, set(opinion.latest)


@given(one_persons_judgments())
def test_an_opinion_owes_nothing_to_the_order_of_the_log_or_to_a_retracted_revision(judgments):
    revised = tuple(each.id for each in unsuperseded(judgments) if each.stage == "product")
    undone = Judgment("x", "ana", "reviewer", "ITEM", "product", Sheet({"solves": "no"}), "", "", 2, revised)
    undone = undone._replace(retracted=Retraction("a slip", "import"))
    assert outcome(judgments) == outcome(judgments[::-1]) == outcome([*judgments, undone])
    assert "process" not in outcome(judgments)[-1]
