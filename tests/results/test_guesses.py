import pytest

from reviewer.key.key import Key
from reviewer.model.record import Sheet
from reviewer.review.scoring import ScoringSession
from reviewer.store.study import Study
from tests.results.scored import runs_of

RUNS = runs_of({"alder": ["?"] * 8, "birch": ["?"] * 8})


def play(guess):
    """`guess` is given the run's true system, as if its style had shown it."""
    with Study.open("s") as study, Key.open(study) as key:
        identities = key.identities()
        truth = {code: [identities[run].system for run in runs] for code, runs in key.runs_by_item().items()}
        session = ScoringSession(study, "ana")
        while work := session.next():
            shown = truth[work.item.code][:: -1 if work.swapped else 1]
            answers = map(guess, shown) if work.stage == "guess" else [work.criteria[0].options[0].id]
            session.submit(
                work, Sheet({c.id: answer for c, answer in zip(work.criteria, answers, strict=True)})
            )


@pytest.mark.parametrize("design", [[], ["--pairs", "--rubric", "preference"]])
def test_right_guesses_show_that_systems_were_guessable(cli, design):
    cli.study("--guess", *design, runs=RUNS, reviewers="ana")
    play(lambda system: system)
    cli("unblind", "s")
    found = cli.json("compare", "s")["guesses"]
    assert (found["guessable"], found["right"], found["expected"], found["james"]) == (True, 16, 8, 0)
    assert (found["p"], found["systems"]["alder"]["bang"]) == (pytest.approx(2**-8, abs=0.002), 1)
    out = cli("compare", "s", "--full").out
    assert all(words in out for words in ("Systems were guessable", "Bang's index", "✗ Reviewers guessed"))


@pytest.mark.parametrize(
    ("guess", "guessable", "words"), [("alder", None, "cannot be tested"), ("?", False, "don't know")]
)
def test_one_answer_throughout_raises_no_alarm(cli, guess, guessable, words):
    cli.study("--guess", runs=RUNS, reviewers="ana")
    play(lambda _: guess)
    cli("unblind", "s")
    found = cli.json("compare", "s")["guesses"]
    assert found["guessable"] is guessable
    assert words in found["finding"]


def test_guesses_made_after_unblinding_are_left_out(cli):
    cli.study("--guess", runs=RUNS, reviewers="ana")
    cli("unblind", "s", "--early", "a test")
    play(lambda system: system)
    found = cli.json("compare", "s")["guesses"]
    assert (found["guesses"], found["left_out"], found["guessable"]) == (0, 16, None)
