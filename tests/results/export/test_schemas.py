"""Our schemas against their owners': every field, changed in every way that either could care about."""

import json

import pytest
from jsonschema import Draft202012Validator

from reviewer.results.export.record_schema import RecordSchema
from tests.results.export.foreign import ARTIFACT, RESULT

ABSENT = object()
VALUES = [
    *(ABSENT, None, True, False, -1, 0, 0.5, 1, 1.5, 6, 7, [], ["a"], [1], {}, {"unknown": 1}),
    *("", "1", "seven..", "eight...", "a/b", "a/b/c", "x-own", "x-", "x-Own", "n" * 2000, "n" * 2001),
    *("2026-03-04", "2026-13-04", "2026-03-04T05:06:07Z", "2026-03-04T05:06:07"),
    *({"0": 1}, {"6": 0}, {"7": 0}, {"1": 1.5}, {"1": "a"}),
]


def options_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("enum", ())
    for inner in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from options_in(inner)


def changes(schema, path=()):
    yield (*path, "unknown"), 1
    for name, inner in schema["properties"].items():
        yield from (((*path, name), value) for value in VALUES)
        if "properties" in inner:
            yield from changes(inner, (*path, name))
        else:
            yield from (((*path, name), value) for value in options_in(inner))


def changed(record, path, value):
    if len(path) > 1:
        return record | {path[0]: changed(record.get(path[0], {}), path[1:], value)}
    return {key: each for key, each in (record | {path[0]: value}).items() if each is not ABSENT}


def task(**fields):
    return RESULT | {"task": {"kind": "docs", **fields}}


@pytest.mark.parametrize(
    ("name", "published", "record", "more"),
    [
        (
            "hive",
            "hive/result.schema.json",
            RESULT | {"cost": {"basis": "unknown"}},
            [task(repo="a/b", repo_consent=each) for each in (True, False, None, 1)],
        ),
        ("harness-bench", "harness-bench/run-artifact.schema.json", ARTIFACT, []),
    ],
)
def test_our_schema_accepts_and_refuses_what_the_published_one_does(
    shared_data, name, published, record, more
):
    schema = json.loads((shared_data / published).read_text())
    theirs = Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)
    ours = RecordSchema(name)
    tried = [*changes(schema)]
    tried += [
        (tuple(field.split(".")), value)
        for field, s in ours.fields.items()
        for value in ("a", *options_in(s))
    ]
    tried += [(("task", "repo"), value) for value in VALUES]
    records = [*more, *(changed(record, path, value) for path, value in tried)]
    verdicts = [theirs.is_valid(each) for each in records]
    assert [
        each for each, valid in zip(records, verdicts, strict=True) if valid != (not ours.fault(each))
    ] == []
    assert min(verdicts.count(True), verdicts.count(False)) > 100
