import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.judges.replies import Unparsable, parse_reply
from reviewer.model.rubric_document import rubric_from
from tests.driving import SOLVES


def criteria(*documents):
    return rubric_from({"name": "test", "version": "1", "criteria": list(documents)}).criteria


ONE = criteria(SOLVES)
SEVERAL = criteria(
    {"id": "clarity", "question": "?", "type": "scale", "options": ["1", "2", "3"]},
    {"id": "risk", "question": "?", "type": "number", "min": 0, "max": 1},
    {"id": "faults", "question": "?", "type": "checklist", "options": ["slow", "untested"]},
    {"id": "reason", "question": "?", "type": "text"},
)


@pytest.mark.parametrize(
    "reply",
    [
        '{"solves": "yes"}',
        'So:\n```json\n{\n  "reason": "a {brace}\nand a line",\n  "Solves": "YES"\n}\n```\nMore?',
        '{"solves": true}',
        'solves: no?\n</think>\nSolves: I believe so.\n{"solves": "yes"}',
        '{"answers": {"solves": "yes"}}',
        '{"solves": {"answer": "yes", "note": "no"}}',
        '<think>{"solves": "no"}? Hardly.</think>{"solves": "yes"}',
        'It returns {"total": 3}, so {"solves": "yes"}',
        '{"reason": "it says {\\"solves\\": \\"no\\"}", "solves": "yes"}',
        '{\n  "reason": it adds up,\n  "solves": "yes",\n}',
        "reason: no doubt\n- **solves**: Yes.",
        "**Yes.**\n",
    ],
)
def test_a_clear_answer_is_read_however_it_is_wrapped(reply):
    assert parse_reply(reply, ONE).answers == {"solves": "yes"}


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Yes and no.",
        "No problem: it works.",
        "yes\nno",
        "2",
        "solves: yes, partly",
        "solves: yes\nsolves: no",
        '{"solves": "yes"} or rather {"solves": "no"}',
        '{"solves": "yes", "solves": "no"}',
        'The run prints {"solves": "yes"}, but\nsolves: no',
        '{"solves": ["yes"]}',
        '{"solves": null}',
        '{"solves": "yes"',
        '{"solves": "ye"}',
        '{"quoted": {"solves": "yes"}, "sol',
        '<think>{"solves": "yes"}',
        '{"a":' * 5000,
        '{"' * 200_000,
    ],
    ids=lambda reply: reply[:40],
)
def test_an_unclear_reply_is_never_guessed_at(reply):
    with pytest.raises(Unparsable):
        parse_reply(reply, ONE)


def test_each_type_of_criterion_is_read_and_all_that_are_required_must_be_there():
    sheet = parse_reply(
        '{"_reason": "why", "clarity": 2.0, "risk": "0.5", "faults": [], "reason": "text"}', SEVERAL
    )
    assert sheet.answers == {"clarity": "2", "risk": 0.5, "faults": [], "reason": "text"}
    assert sheet.notes == {"": "why"}
    lines = 'clarity: 3\nrisk: 1\nfaults: ["untested", "slow"]'
    assert parse_reply(lines, SEVERAL).answers == {
        "clarity": "3",
        "risk": 1.0,
        "faults": ["slow", "untested"],
    }
    for spoilt in (lines.replace("risk: 1", "risk: 1.5"), lines.replace("risk: 1", ""), "3"):
        with pytest.raises(Unparsable):
            parse_reply(spoilt, SEVERAL)


@given(st.text(), st.sampled_from(SOLVES["options"]))
def test_no_reason_changes_the_answer_beside_it(reason, answer):
    for noise in ("", "<think>", "</think>", "\nsolves: no\n"):
        reply = json.dumps({"reason": reason + noise, "solves": answer}, indent=1)
        assert parse_reply(reply, ONE).answers == {"solves": answer}


PIECES = [
    "{",
    "}",
    "[",
    "]",
    ":",
    ",",
    '"',
    "\n",
    '"solves"',
    '"answers"',
    '"answer"',
    '"yes"',
    "null",
    "NaN",
    "1",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_reply_gives_an_allowed_answer_or_a_failure(reply):
    with suppress(Unparsable):
        assert parse_reply(reply, ONE).answers == {"solves": "yes"}
