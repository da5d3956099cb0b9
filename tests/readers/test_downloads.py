import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from reviewer.model import limits
from reviewer.model.errors import ReviewerError
from reviewer.readers.discovery.source_names import PUBLISHED
from reviewer.readers.records.aacr import AACR_SHA256
from tests.readers.files import as_lines, ids, read, row, write

pytestmark = pytest.mark.usefixtures("cli")  # for its empty folder and cache

BODY = as_lines([row()]).encode()
SHA256 = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response({"/gone": 404, "/moved": 302}.get(self.path, 200))
        self.send_header("Location", "/runs.jsonl")
        self.send_header("Content-Type", "text/html" if self.path == "/page" else "text/plain")
        self.send_header("Content-Length", str(len(BODY) + (self.path == "/cut")))
        self.end_headers()
        self.wfile.write(BODY)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.asked, served.url = [], f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


def cached():
    return [path for path in Path(".xdg_cache_home").rglob("*") if path.is_file()]


def test_a_url_is_downloaded_once_and_recorded_without_its_query(server):
    url = f"{server.url}/runs.jsonl"
    for _ in range(2):
        (run,), findings = read(f"birch={url}?token=private", sha256=SHA256.upper())
        assert (run.system, run.source, run.source_sha256) == ("birch", url, SHA256)
        assert findings.downloads == {url: SHA256}
    assert len(server.asked) == 1


def test_a_mismatch_is_refused_and_not_kept(server):
    with pytest.raises(ReviewerError, match=f"its sha256 is {SHA256}"):
        read(f"{server.url}/runs.jsonl", sha256="0" * 64)
    assert cached() == []


def test_a_cached_file_that_was_altered_is_fetched_again(server):
    read(f"{server.url}/moved")
    cached()[0].write_text(as_lines([row("altered")]))
    assert ids(f"{server.url}/moved", sha256=SHA256) == ["alder/t1/1"]


@pytest.mark.parametrize(
    ("path", "message"), [("gone", "answered 404"), ("cut", "broke off"), ("page", "web page")]
)
def test_a_failed_download_says_why_and_leaves_nothing(server, path, message):
    with pytest.raises(ReviewerError, match=message):
        read(f"{server.url}/{path}")
    assert cached() == []


def test_a_download_past_the_limit_is_refused(server, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(ReviewerError, match="larger than the limit"):
        read(f"{server.url}/runs.jsonl")


def test_the_name_aacr_bench_is_held_to_the_published_hash(server, monkeypatch):
    monkeypatch.setitem(PUBLISHED, "aacr-bench", (f"{server.url}/dataset.json", PUBLISHED["aacr-bench"][1]))
    with pytest.raises(ReviewerError, match=f"{AACR_SHA256} was expected"):
        read("aacr-bench")


def test_the_published_hash_is_that_of_the_public_file(shared_data):
    assert len(ids(shared_data / "aacr/dataset.json", sha256=AACR_SHA256)) == 2145


def test_a_pin_must_be_a_hash_and_apply_to_one_file():
    first, second = write("a.jsonl", BODY), write("b.jsonl", [row("t2")])
    for sources, pin, message in (
        ([first], "abc", "not a sha256"),
        ([first, second], SHA256, "there are several"),
        ([second], SHA256, "was expected"),
    ):
        with pytest.raises(ReviewerError, match=message):
            read(*sources, sha256=pin)
