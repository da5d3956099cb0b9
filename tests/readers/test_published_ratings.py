"""The same twelve answers, as each tool exports them and as people publish them."""

import json
import re
import shlex

import pytest
from msgspec.structs import astuple

from reviewer.model.ratings import RatingsLayout
from reviewer.readers.ratings.loading import read_ratings
from reviewer.readers.ratings.tags import read_tags
from tests.readers.files import as_csv, as_lines, write

SCORES = [(1, 2), (2, 2), (3, 3), (4, 5), (5, 5), (1, 3)]
CELLS = [(item, rater, score) for item, both in enumerate(SCORES) for rater, score in enumerate(both)]
WORDS = ["", "Bad", "Poor", "Fair", "Good", "Great"]


def rows(make, *more):
    return as_csv([make(*cell) for cell in CELLS] + list(more))


def turk(answers):
    def row(item, rater, score, status="Approved"):
        about = {"HITId": f"H{item}", "WorkerId": f"W{rater}", "AssignmentStatus": status, "Reward": "$0.10"}
        return about | {"WorkTimeInSeconds": 9 + score, "Input.label": item % 2} | answers(score)

    return rows(row, row(0, 7, 5, "Rejected"))


def studio_task(item, both):
    def annotation(rater, score, **more):
        result = [
            {"from_name": "quality", "type": "rating", "value": {"rating": score}},
            {"from_name": "span", "type": "labels", "value": {"start": 0, "end": 2, "text": "Re"}},
        ]
        return {"id": rater, "completed_by": {"id": rater, "email": f"r{rater}"}, "result": result, **more}

    skipped = annotation(9, 1, was_cancelled=True)
    return {"id": item, "data": {"stars": item}, "annotations": [*map(annotation, (1, 2), both), skipped]}


def langfuse(item, rater, score, source="ANNOTATION"):
    about = {"id": f"s{item}{rater}", "traceId": f"t{item}", "source": source, "name": "quality"}
    return about | {"dataType": "NUMERIC", "value": score, "userId": "u", "authorUserId": f"r{rater}"}


def responses(heading, **about):
    return [about | {heading.format(n): both[rater] for n, both in enumerate(SCORES)} for rater in (0, 1)]


PUBLISHED = {
    "turk.csv": turk(lambda score: {"Answer.quality": score, "Answer.startTime": score * 7}),
    "turk-radios.csv": turk(lambda s: {f"Answer.quality.{n}": str(n == s).lower() for n in range(1, 6)}),
    "turk-classifier.csv": turk(lambda score: {"Answer.quality.label": f"{score} - {WORDS[score]}"}),
    "turk-json.csv": turk(
        lambda s: {"Answer.taskAnswers": json.dumps([{"quality": {n: n == s for n in range(1, 6)}}])}
    ),
    "studio.json": json.dumps([studio_task(*each) for each in enumerate(SCORES)]),
    "studio.csv": rows(
        lambda i, r, s: {
            "annotation_id": 2 * i + r,
            "annotator": r,
            "id": i,
            "quality": json.dumps([{"rating": s}]),
        }
    ),
    "langfuse.csv": rows(langfuse, langfuse(0, 5, 1, "EVAL")),
    "langfuse.json": json.dumps({"data": [langfuse(*cell) for cell in CELLS], "meta": {"page": 1}}),
    "labelled.csv": rows(lambda i, r, s: {"item": i, "participant": r, "quality": f"{WORDS[s]} ({s})"}),
    "by-system.csv": rows(lambda i, r, s: {"id": i // 2, "model": "xy"[i % 2], "rater": r, "quality": s}),
    "row-ids.csv": rows(
        lambda i, r, s: {"id": 2 * i + r, "task": i, "system": "x", "rater": r, "quality": s}
    ),
    "odd-names.csv": rows(lambda i, r, s: {"story": i, "person": f"p{r}", "quality": s}),
    "no-rater.csv": rows(lambda i, r, s: {"item": i, "quality": s}),
    "nested.jsonl": as_lines(
        [{"id": i, "annotations": [{"quality": s} for s in b]} for i, b in enumerate(SCORES)]
    ),
    "two-lists.jsonl": as_lines(
        [
            {"id": i, "expert_ratings": [{"quality": s} for s in b], "crowd_ratings": [{"quality": 1}]}
            for i, b in enumerate(SCORES)
        ]
    ),
    "deep.json": json.dumps(
        [
            {
                "text": "A",
                "replies": [
                    {"votes": [{"worker_id": r, "quality": s} for r, s in enumerate(b)]} for b in SCORES
                ],
            }
        ]
    ),
    "lists.jsonl": as_lines([{"annotators": ["a", "b"], "quality": list(both)} for both in SCORES]),
    "by-item.json": json.dumps(
        {i: {f"worker_{r}": {"quality": s} for r, s in enumerate(b)} for i, b in enumerate(SCORES)}
    ),
    "numbered.csv": as_csv(
        [{"id": i, "quality_rater1": a, "quality_rater2": b} for i, (a, b) in enumerate(SCORES)]
    ),
    "matrix.csv": as_csv(
        [
            {"item": i, "kind": "essay", "ana": a, "bo": b, "Mean": (a + b) / 2}
            for i, (a, b) in [*enumerate(SCORES), ("Total", (16, 20))]
        ]
    ),
    "bare-matrix.csv": as_csv([{"essay": i + 1, "ana": a, "bo": b} for i, (a, b) in enumerate(SCORES)]),
    "labels.jsonl": as_lines([{"tokens": ["a"], "labels": [f"{s} - {WORDS[s]}" for s in b]} for b in SCORES]),
    "google.csv": as_csv(responses("quality [Reply {}]", Timestamp="2026/01/02 9:00:00")),
    "microsoft.csv": as_csv(
        [
            {"Id": n} | row
            for n, row in enumerate(
                responses(
                    "Reply {}", **{"Start time": "9:00", "Completion time": "9:05", "Email": "anonymous"}
                )
            )
        ]
    ),
    "qualtrics.csv": as_csv(
        [
            dict.fromkeys(responses("Q{}", StartDate="", Progress="")[0], heading)
            for heading in ("How good?", '{"ImportId":"QID"}')
        ]
        + responses("Q{}", StartDate="2026-01-02", Progress=100)
    ),
}
NEED_AN_OPTION = {
    "odd-names",
    "no-rater",
    "two-lists",
    "matrix",
    "bare-matrix",
    "google",
    "microsoft",
    "qualtrics",
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_table_opens_as_it_stands_or_with_the_option_that_its_refusal_gives(cli, name):
    clean = write("clean.csv", rows(lambda i, r, s: {"item": i, "rater": r, "quality": s}))
    arguments = ["agreement", write(name, PUBLISHED[name])]
    if name.partition(".")[0] in NEED_AN_OPTION:
        arguments += shlex.split(re.search(r"--(map|shape) .*?(?= or |\n)", cli.refused(*arguments))[0])
    (found,) = cli.json(*arguments)["criteria"].values()
    expected = cli.json("agreement", clean)["criteria"]["quality"]
    # The interval depends on which items share a task, and some of these tables say so.
    assert found | {"alpha_ci": None} == expected | {"alpha_ci": None}


def test_columns_that_no_rater_chose_are_left_out_and_listed_whatever_they_are_called(cli):
    table = [
        {
            "item": n,
            "rater": rater,
            "slot_no": n % 3,
            "bleu": n / 20,
            "years": 3 + rater,
            "tick": 3 * n + rater,
            "day": "1/2/2026",
            "clarity": (n + rater) % 4,
        }
        for n in range(10)
        for rater in range(3)
    ]
    found = cli.json("agreement", write("r.csv", as_csv(table)))
    assert list(found["criteria"]) == ["clarity"]
    assert set(found["ignored_columns"]) == {"slot_no", "bleu", "years", "tick", "day"}
    assert list(cli.json("agreement", "r.csv", "--criteria", "bleu")["criteria"]) == ["bleu"]


def test_map_and_criteria_choose_from_a_long_table(cli):
    path = write("r.csv", "doc,sys,who,what,given\n1,x,ana,a,1\n1,y,ana,a,2\n1,x,ana,b,3\n")
    mapping = {"item": "doc+sys", "rater": "who", "criterion": "what", "value": "given"}
    table = read_ratings(path, None, layout=RatingsLayout(mapping, ("A",)))
    assert [astuple(rating)[:4] for rating in table.ratings] == [
        ("1/x", "ana", "a", "1"),
        ("1/y", "ana", "a", "2"),
    ]
    assert 'Did you mean "rater"' in cli.refused("agreement", "r.csv", "--map", "ratr=who")
    assert 'Did you mean "who"' in cli.refused("agreement", "r.csv", "--map", "rater=whom")


def test_a_file_that_is_not_unicode_is_named_with_its_encoding_and_the_guess_can_be_overridden(cli):
    write("r.csv", "item,rater,błąd\n1,ana,1\n1,bo,2\n2,ana,2\n2,bo,2\n".encode("cp1250"))
    assert re.search("r.csv is not Unicode, and was read as cp.*--encoding", cli("agreement", "r.csv").err)
    assert list(cli.json("agreement", "r.csv", "--encoding", "cp1250")["criteria"]) == ["błąd"]
    assert "not in the encoding ascii" in cli.refused("agreement", "r.csv", "--encoding", "ascii")
    assert "no known encoding" in cli.refused("agreement", "r.csv", "--encoding", "base64")


def test_a_table_of_tags_gives_a_row_for_each_tag(cli):
    table = write("t.csv", 'Run;Kind;Step;Comment\nr1;"gave-up; slow";3.0;Here.\nr2;;;\nr3;slow;NA;\n')
    assert [row[:5] for row in read_tags(table, {"tag": "kind"}, "ana")] == [
        ("r1", "ana", "gave-up", "Here.", 3),
        ("r1", "ana", "slow", "Here.", 3),
        ("r3", "ana", "slow", "", None),
    ]
