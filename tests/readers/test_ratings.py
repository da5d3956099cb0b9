import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from reviewer.model.errors import ReviewerError
from reviewer.model.rubric_document import rubric_from
from reviewer.readers.ratings.loading import read_ratings
from tests.readers.files import as_csv, as_lines, as_xlsx, write

pytestmark = pytest.mark.usefixtures("cli")  # for its empty folder

RUBRIC = rubric_from(
    {
        "name": "test",
        "criteria": [
            {
                "id": "merge",
                "question": "Merge it?",
                "type": "scale",
                "options": ["no", {"id": "later", "label": "Not yet"}, "yes"],
            },
            {"id": "clarity", "type": "scale", "options": ["1", "2", "3", "4"]},
            {"id": "score", "type": "number", "min": 0, "max": 1},
            {"id": "faults", "type": "checklist", "options": ["slow", "unsafe"]},
            {"id": "why", "type": "text"},
        ],
    }
)
LONG = "item,rater,criterion,value\n"
ANSWERS = {"merge": "later", "clarity": "4", "score": 0.5, "faults": ["slow", "unsafe"], "why": "4.0"}
TYPED = {
    "long.csv": LONG
    + "1,ana,merge,later\n1,ana,clarity,4\n1,ana,score,.5\n1,ana,faults,slow;unsafe\n1,ana,why,4.0\n",
    "wide.csv": "Round 1\n\nItem; Rater;Merge it?;CLARITY;score;faults;why\n"
    '1.0;ana ;NOT YET;4,0;0,5;"Unsafe, slow";4.0\n',
    "export.csv": as_csv(
        [{"Item ID": 1, "Annotator": "ana", "Dimension": c, "Rating": v} for c, v in ANSWERS.items()]
    ),
    "wide.jsonl": as_lines(
        [{"item": 1, "rater": "ana", "merge": None}, {"Item": 1, "rater": "ana", **ANSWERS}]
    ),
    "wide.xlsx": as_xlsx([["item", "rater", *ANSWERS], [1, "ana", "later", 4, 0.5, "slow|unsafe", "4.0"]]),
}


def ratings(text, rubric=RUBRIC, name="r.csv", **options):
    return read_ratings(write(name, text), rubric, **options)


@pytest.mark.parametrize("name", TYPED)
def test_ratings_read_the_same_however_they_were_typed(name):
    table = ratings(TYPED[name], name=name)
    assert [astuple(rating)[:4] for rating in table.ratings] == [
        ("1", "ana", *pair) for pair in ANSWERS.items()
    ]


@settings(max_examples=30)
@given(st.dictionaries(st.tuples(st.integers(0, 9), st.sampled_from("ab")), st.integers(1, 4), min_size=1))
def test_long_and_wide_tables_give_the_same_answers(scores):
    wide = [{"item": item, "rater": rater, "clarity": value} for (item, rater), value in scores.items()]
    long = [
        {"item": r["item"], "rater": r["rater"], "criterion": "clarity", "value": r["clarity"]} for r in wide
    ]
    expected = [(str(item), rater, "clarity", str(value)) for (item, rater), value in scores.items()]
    for rows in (wide, long):
        assert [astuple(rating)[:4] for rating in ratings(as_csv(rows)).ratings] == expected


def test_labels_notes_and_other_columns_come_along():
    text = "item,task,system,clarity,note,lang\ni1,t1,alder,1,Hm.,go\ni2,t1,birch,n/a,,c\ni1,,,1,,\n"
    table = ratings(text, rater="ana")
    assert list(map(astuple, table.ratings)) == [("i1", "ana", "clarity", "1", "t1", "alder", "Hm.", 2)]
    assert table.other_columns == {"lang": {"i1": "go", "i2": "c"}}


def test_a_rater_typed_once_in_another_case_is_one_person_and_that_is_said():
    table = ratings(LONG + "1,Ana,clarity,1\n2,ana,clarity,1\n3,ana,clarity,1\n")
    assert ({rating.rater for rating in table.ratings}, table.assumed) == (
        {"ana"},
        ('"Ana" was read as "ana".',),
    )


def test_cant_tell_is_an_answer_and_does_not_turn_a_scale_into_categories():
    text = LONG + "1,ana,score,Unscorable\n2,ana,score,1\n"
    for rubric in (RUBRIC, None):
        table = ratings(text, rubric)
        assert table.ratings[0].answer == "unscorable"
        assert table.rubric.by_id["score"].level != "nominal"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG + "1,ana,merge,yes\n\n2,ana,merge,yse\n", 'r.csv, row 4: "yse" is not an answer to merge'),
        (LONG + "1,ana,score,2\n", "Give a number from 0 to 1"),
        (LONG + "1,ana,marge,yes\n", 'Did you mean "merge"'),
        (
            LONG + "1,ana,merge,yes\n1,ana,Merge,no\n",
            'row 3: ana answers merge for "1" with "no" here, and with "yes" in row 2',
        ),
        (LONG + "1,,merge,yes\n", "row 2: it names no rater"),
        (LONG, "it holds no answers"),
        ("item,criterion,value\n1,merge,yes\n", "no column for the rater"),
        ("item,rater,quality\n1,ana,3\n", 'its columns are "item", "rater" and "quality"'),
        ("item,rater,system,merge\n1,ana,a,yes\n1,bo,b,yes\n", 'row 3: the item "1" has the system "b" here'),
    ],
)
def test_a_fault_names_its_row(text, message):
    with pytest.raises(ReviewerError) as caught:
        ratings(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("values", "level", "options", "said"),
    [
        (["1", "4.0", "NA"], "ordinal", ["1", "2", "3", "4"], "an ordinal scale from 1 to 4"),
        (["0.25", "80"], "interval", [], "a number (interval) from 0.25 to 80"),
        (["Yes", "no", "YES"], "ordinal", ["no", "yes"], "worst first: no, yes"),
        (["model_b", "tie"], "nominal", ["a", "tie", "b"], "a preference"),
        (["cat", "Dog", "dog", "none"], "nominal", ["cat", "Dog", "none"], "unordered categories"),
    ],
)
def test_without_a_rubric_each_guess_is_said(values, level, options, said):
    rows = [
        {"item": n, "rater": "ana", "x": value, "timestamp": n, "thoughts": "long " * 20}
        for n, value in enumerate(values)
    ]
    table = ratings(as_csv(rows), rubric=None)
    (criterion,) = table.rubric.criteria
    assert (criterion.level, list(criterion.by_id)) == (level, options)
    assert said in table.assumed[0]
    assert set(table.other_columns) == {"timestamp", "thoughts"}


def test_a_stray_word_among_scores_is_refused_and_does_not_make_them_categories():
    with pytest.raises(ReviewerError, match='row 5: "4ish"'):
        ratings("item,rater,x\n1,a,1\n2,a,2\n3,a,3\n4,a,4ish\n", rubric=None)


def test_a_pairs_systems_may_come_in_two_columns():
    table = ratings("item,judge,model_a,model_b,winner\n1,ana,alder,birch,model_a\n", rubric=None)
    assert (table.ratings[0].system, table.ratings[0].answer) == ("alder|birch", "a")


@pytest.mark.parametrize("name", ["summeval", "rankme", "mtbench_pairs"])
def test_the_public_ratings_load_whole_without_a_rubric(shared_data, name):
    folder = shared_data / "ratings" / name
    expected, table = (
        json.loads((folder / "expected.json").read_bytes()),
        read_ratings(folder / "ratings.csv", None),
    )
    assert (len(table.ratings), set(table.rubric.by_id)) == (expected["rows"], set(expected["criteria"]))


def test_five_bad_rows_are_named_and_the_rest_counted(cli):
    rows = [
        "1,ana,solves,maybe",
        ",ana,solves,no",
        "3,ana,solves,no",
        "3,ana,solves,yes",
        "4,ana,solves,no,x",
    ]
    table = write("r.csv", LONG + "\n".join(rows + [f"{n},ana,solves,maybe" for n in range(5, 8)]))
    said = cli.refused("import", cli.study(), table)
    assert re.findall(r"r.csv, row (\d)", said) == list("23567")
    assert "And 2 more bad rows." in said


def test_a_misspelt_criterion_is_refused_and_a_column_about_one_is_not():
    with pytest.raises(ReviewerError, match='Did you mean "clarity"'):
        read_ratings(write("r.csv", "item,rater,merge,clarty\n1,ana,no,2\n"), RUBRIC)
    table = read_ratings(write("r.csv", "item,rater,merge,merged,clarity_note\n1,ana,no,x,y\n"), RUBRIC)
    assert list(table.other_columns) == ["merged", "clarity_note"]


def test_a_packet_given_as_ratings_points_to_merge(cli):
    cli("pack", cli.study(), "--as", "ana", "-o", "ana.packet")
    assert "reviewer merge" in " ".join(cli.refused("import", "s", "ana.packet").split())


def test_an_answer_that_follows_an_unasked_one_is_left_out_too():
    whens = {"a": {}, "b": {"when": {"a": ["no"]}}, "c": {"when": {"b": ["no"]}}}
    criteria = [
        {"id": name, "type": "scale", "options": ["no", "yes"], **when} for name, when in whens.items()
    ]
    rows = "item,rater,a,b,c\n1,ana,yes,no,no\n2,ana,,no,no\n"
    table = read_ratings(write("r.csv", rows), rubric_from({"name": "test", "criteria": criteria}))
    assert [(each.item, each.criterion) for each in table.ratings] == [("1", "a"), ("2", "b"), ("2", "c")]
