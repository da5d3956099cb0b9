from pathlib import Path

import pytest


def calibrate(cli, people, judges, *options, status=0):
    Path("people.csv").write_text(people)
    Path("bot.csv").write_text(judges)
    arguments = "calibrate", "people.csv", "--judges", "bot.csv", *options
    return cli(*arguments, status=status).err if status else cli.json(*arguments)


PEOPLE = "item,rater,grade,system,level\na,ana,2,x,hard\na,bo,3,x,hard\nb,ana,4,y,easy\nb,bo,4,y,easy\n"


def test_on_a_scale_the_standard_is_the_mean_and_a_judge_may_use_an_end_that_nobody_did(cli):
    found = calibrate(cli, PEOPLE, "item,grade\na,1\nb,5\nc,3\n", "--by", "level")
    figures = found["judges"]["bot"]["criteria"]["grade"]
    assert (figures["bias"], figures["confusion"]["options"]) == (-0.25, ["1", "2", "3", "4", "5"])
    assert found["by"]["level"]["hard"]["judges"]["bot"]["criteria"]["grade"]["bias"] == -1.5
    assert "No person answered 1 item that a judge did." in found["notes"]


def test_otherwise_it_is_the_commonest_answer_and_an_even_split_is_left_out(cli):
    people = "item,rater,ok\na,ana,yes\na,bo,yes\na,cy,no\nb,ana,yes\nb,bo,no\nc,ana,no\n"
    found = calibrate(cli, people, "item,rater,ok\na,m,yes\nb,m,yes\nc,m,yes\n")
    precision = found["judges"]["m"]["criteria"]["ok"]["precision"]
    assert (precision["n"], precision["d"]) == (1, 2)
    assert "ok: people split evenly on 1 item, left out." in found["notes"]


def test_in_pairs_a_length_column_shows_a_taste_for_the_longer_run(cli):
    lengths = ["900|10", "10|900"] * 5
    people = "".join(f"p{n},ana,tie,{length}\n" for n, length in enumerate(lengths))
    judges = "".join(f"p{n},{'ab'[n % 2]}\n" for n in range(10))
    found = calibrate(cli, f"item,rater,preference,length\n{people}", f"item,preference\n{judges}")
    leanings = found["judges"]["bot"]["criteria"]["preference"]["leanings"]
    assert {each["towards"]: (each["difference"], each["found"]) for each in leanings} == {
        "side": (0, False),
        "length": (0.5, True),
    }


def test_passing_the_alternative_annotator_test_by_always_giving_the_usual_answer_is_called_out(cli):
    people = "".join(f"i{n},ana,{'yes' if n % 10 else 'no'}\ni{n},bo,yes\n" for n in range(40))
    judges = "".join(f"i{n},yes\n" for n in range(40))
    figures = calibrate(cli, f"item,rater,ok\n{people}", f"item,ok\n{judges}")["judges"]["bot"]["criteria"][
        "ok"
    ]
    assert figures["alt_test"]["passed"] and "That says little" in " ".join(figures["reading"])


@pytest.mark.parametrize(
    ("judges", "options", "said"),
    [
        ("item,grade\nz,3\n", [], "none of its items"),
        ("item,grade\na,3\nb,unsure\n", [], '"unsure" is not an answer'),
        ("item,grade,system\na,3,y\n", [], 'has the system "y" here'),
        ("item,other\na,3\n", [], "none of its criteria"),
        ("item,grade\na,3\n", ["--by", "levle"], 'Did you mean "level"'),
        ("item,grade\na,3\n", ["--against", "reference"], "for a study"),
    ],
)
def test_tables_that_do_not_go_together_are_refused(cli, judges, options, said):
    assert said in calibrate(cli, PEOPLE, judges, *options, status=2)
