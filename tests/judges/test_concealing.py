import json
from pathlib import Path

import pytest

from tests.judges.recorded import judgments
from tests.judges.server import Response, error

KEY = "fictional/Key+0123456789"


def assert_nowhere(secret, *results):
    stored = b"".join(path.read_bytes() for path in Path("sessions").rglob("*") if path.is_file())
    assert secret.encode() not in stored
    assert all(secret not in result.out + result.err for result in results)


@pytest.mark.parametrize(
    "echo",
    [
        lambda said: error(401, f"Incorrect key: {said}"),
        lambda said: error(401, f"Incorrect key: {KEY[:9]}**********{KEY[-4:]}"),
        lambda said: error(500, "x" * 372 + said),
        lambda said: Response(200, said.encode()),
        lambda said: Response(502, json.dumps({"echo": said}).replace("/", "\\/").encode()),
        lambda said: json.dumps({"reason": said, "solves": "yes"}),
        lambda said: f"I was sent {said}",
    ],
)
def test_a_key_is_sent_but_never_stored_or_printed_even_when_echoed(cli, server, monkeypatch, echo):
    monkeypatch.setenv("MY_PASS", KEY + "\n")
    server.respond = lambda request: echo(request.headers["authorization"])
    options = "--api-key-env", "MY_PASS", "--limit", 1, "--retries", 0
    result = cli("judge", cli.study(), *server.options(), *options, status=None)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert_nowhere(KEY[:9], result)


def test_keys_in_the_url_are_sent_but_never_stored_or_printed(cli, server):
    url = server.url.replace("://", "://ana:open-sesame@") + "?api-key=query-secret&api-version=2031-01-01"
    server.respond = lambda request: error(500, f"{request.path} {request.headers['authorization']}")
    result = cli(
        "judge", cli.study(), *server.options(), "--base-url", url, "--limit", 1, "--retries", 0, status=1
    )
    (request,) = server.requests
    assert request.path == "/v1/chat/completions?api-key=query-secret&api-version=2031-01-01"
    assert "2031-01-01" in result.out
    for secret in ("open-sesame", "query-secret", request.headers["authorization"].split()[1]):
        assert_nowhere(secret, result)


def test_a_programs_keys_are_hidden_and_a_new_key_makes_no_new_judge(cli, monkeypatch):
    monkeypatch.setenv("OTHER_API_KEY", "from-the-environment")
    Path("ask.sh").write_text('echo "reason: $OTHER_API_KEY $2"; echo "solves: yes"')
    study = cli.study()
    results = [
        cli("judge", study, "--as", "m", "--command", f"sh ask.sh --api-key {key}", "--yes", "--limit", limit)
        for limit, key in enumerate(("first-secret", "second-secret"), 1)
    ]
    assert [judgment.sheet.notes[""] for judgment in judgments()] == ["[key] [key]"] * 2
    for secret in ("from-the-environment", "first-secret", "second-secret"):
        assert_nowhere(secret, *results)


def test_a_key_given_in_place_of_its_variable_is_not_printed(cli, server):
    assert_nowhere(KEY, cli("judge", cli.study(), *server.options(), "--api-key-env", KEY, status=2))


def test_commands_that_differ_in_an_ordinary_option_are_different_judges(cli):
    study = cli.study()
    Path("ask.sh").write_text("echo yes")
    for model, status in (("model-one", 0), ("model-two", 2)):
        command = f"sh ask.sh --max-tokens 100000 'http://localhost/ask?model={model}'"
        cli("judge", study, "--as", "m", "--command", command, "--yes", "--limit", 1, status=status)
