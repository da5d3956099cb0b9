import os
from pathlib import Path


def test_on_windows_what_a_killed_command_left_is_swept_after_a_day(cli, monkeypatch):
    monkeypatch.setattr("reviewer.store.whole_files._IS_POSIX", False)
    old, recent = (Path(f"sessions/.s.{os.getpid() + later}.partial") for later in (1, 2))
    for folder in (old, recent):
        folder.mkdir(parents=True)
    os.utime(old, (0, 0))
    cli("verify", cli.study())
    assert (old.exists(), recent.exists()) == (False, True)
