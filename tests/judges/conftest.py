import os
import threading

import pytest

from tests.judges.server import Server


@pytest.fixture(autouse=True)
def no_real_account(monkeypatch):
    """Whoever runs these may have a key, an endpoint or a proxy of their own set."""
    for name in list(os.environ):
        if name.upper().startswith("OPENAI_") or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("reviewer.judges.pacing._FIRST_WAIT", 0.005)
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.released.set()
        running.shutdown()
