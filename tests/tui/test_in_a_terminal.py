"""The real program in a real pseudo-terminal."""

import re
import signal
import sys
import time
from pathlib import Path

import pytest

from reviewer.store.study import Study
from tests.driving import SOLVES, SYSTEMS, some_runs
from tests.tui.terminal import BACKSPACE, ENTER, ESCAPE, TAB, Terminal

CLARITY = {"id": "clarity", "question": "How clear?", "type": "scale", "options": [1, 2, 3]}


def score(study, name="ana", **options):
    return Terminal("score", study, "--as", name, **options)


def open_work(terminal, place="1 of 12"):
    """From the task, on which the first item opens, to its change."""
    terminal.wait_for(place)
    terminal.send(TAB)
    terminal.wait_for("sum(prices)")


def judged(cli):
    return cli.json("status", "s")["judgments"]


def patched(code):
    """The program, with some of it replaced."""
    return sys.executable, "-c", f"{code}\nimport runpy\nrunpy.run_module('reviewer', run_name='__main__')"


def saving_only_on_exit():
    return patched("import reviewer.tui.screens.answering as j; j.PAUSE_IN_TYPING = 999")


def test_the_whole_loop_by_keyboard_with_the_key_taken_away(cli):
    study = cli.study(runs=some_runs(tasks=1))
    key = Path("sessions/s/key.db").rename("elsewhere.db")
    for name in ("ana", "bo"):
        with score(study, name, size=(80, 24)) as terminal:
            for place in (1, 2, 3):
                terminal.wait_for(f"{place} of 3")
                terminal.send(TAB * (place == 1))
                number = terminal.wait_for(re.compile(r"sum\(prices\) \+ (\d)"))[1]
                terminal.send("1" if (name, number) == ("bo", "2") else "3", ENTER)
            terminal.wait_for("All done")
            assert terminal.quit() == 0, terminal.text
    with Terminal("adjudicate", study, "--as", "jo") as terminal:
        terminal.wait_for("1 open")
        terminal.send("2", "Off by two.", ENTER)
        terminal.wait_for("No open disputes")
        assert terminal.quit() == 0, terminal.text
    key.rename("sessions/s/key.db")
    cli("unblind", study)
    finals = {each["run"]["system"]: each["final"]["solves"] for each in cli.export(study)}
    assert [(finals[system]["answer"], finals[system]["basis"]) for system in SYSTEMS] == [
        *[("yes", "unanimous")] * 2,
        ("partly", "ruling"),
    ]


def test_planted_escapes_never_reach_the_terminal(cli):
    planted = "\x1b]52;c;QUJD\x07\x1b]0;title\x07\x1b]8;;x:y\x1b\\\x1b[99;9H\x9b2J\u202eend"
    runs = [
        {
            "task": "t",
            "system": "x",
            "prompt": planted,
            "diff": f"--- a/f\n+++ b/f{planted}\n@@ -1 +1 @@\n-a\n+{planted}\n",
        }
    ]
    criterion = SOLVES | {
        "question": planted,
        "options": [{"id": "no", "label": planted, "help": planted}, "yes"],
    }
    study, written = cli.study(runs=runs, criteria=[criterion]), b""
    for name, digit in (("ana", "1"), ("bo", "2")):
        with score(study, name, size=(200, 50)) as terminal:
            terminal.wait_for("␛]52;c;QUJD␇")
            for keys, shows in [(TAB, "+1"), ("o", "Files"), (ENTER + "?", "Help"), ("qc", "Note on")]:
                terminal.send(keys)
                terminal.wait_for(shows)
            terminal.send("\x1b[200~pasted\x07\u202e\x9b2J\x1b[201~")
            terminal.wait_for("pasted2J")
            terminal.send(ENTER, ":", "\x1b[200~pasted\x07\u202e\x9b2J\x1b[201~")
            terminal.wait_for("No matches")
            terminal.send(ESCAPE)
            terminal.wait_for(lambda text: "No matches" not in text)
            terminal.send(digit, ENTER)
            terminal.wait_for("All done")
            written += terminal.raw
    with Terminal("adjudicate", study, "--as", "jo", size=(200, 50)) as terminal:
        terminal.wait_for("pasted␇<U+202E>")
        terminal.send("a")
        terminal.wait_for("What the reviewers said")
        written += terminal.raw
    # Textual sets the shape of the mouse pointer.
    written = written.decode().replace("\x1b]22;default\x07", "")
    assert not re.search("\x1b]|\x07|\x1b\\[99;9H|\x9b|\u202e", written)


def test_a_burst_of_keys_scores_only_the_item_that_was_painted(cli):
    with score(cli.study()) as terminal:
        open_work(terminal)
        terminal.send()
        # Stopped, so that every key has arrived before it can paint again, however loaded the machine.
        terminal.kill(signal.SIGSTOP)
        terminal.write("1\r" * 480)
        terminal.kill(signal.SIGCONT)
        terminal.wait_for("2 of 12")
        assert terminal.quit() == 0, terminal.text
    assert judged(cli) == 1


def test_keys_from_before_the_first_paint_and_pasted_keys_score_nothing(cli):
    with score(cli.study()) as terminal:
        terminal.write("1\r1\r")
        open_work(terminal)
        terminal.send("\x1b[200~", "1\r" * 5, "\x1b[201~", ENTER)
        terminal.wait_for("Answer this first")
    assert judged(cli) == 0


def test_a_burst_into_a_note_arrives_whole_and_in_order(cli):
    words = " ".join(f"q{number} sku 漢é" for number in range(200))[:2000].strip()
    with score(cli.study()) as terminal:
        open_work(terminal)
        item = terminal.item
        terminal.send("c", "oops", BACKSPACE * 4, words, ENTER, "3", ENTER)
        terminal.wait_for("2 of 12")
    assert cli.record("s", item)["judgments"][0]["notes"] == {"": words}


def test_after_kill_9_it_resumes_where_it_was(cli):
    study = cli.study(criteria=[SOLVES, CLARITY])
    with score(study) as terminal:
        open_work(terminal)
        terminal.send("31", ENTER)
        terminal.wait_for("2 of 12")
        terminal.send("2")
        terminal.wait_for("draft saved")
        item = terminal.item
        terminal.kill()
    with score(study) as terminal:
        terminal.wait_for("2 of 12")
        assert terminal.item == item and re.search(r"✓ Does it solve the task\? +partly", terminal.text)
    assert judged(cli) == 1


@pytest.mark.parametrize("ending", ["hang-up", "end of input", "terminated"])
def test_a_closed_terminal_keeps_the_draft_and_exits(cli, ending):
    study = cli.study()
    with score(study, program=saving_only_on_exit(), controlling=ending == "hang-up") as terminal:
        terminal.wait_for("1 of 12")
        terminal.send("chalf a thought")
        terminal.wait_for("half a thought")
        terminal.kill(signal.SIGTERM) if ending == "terminated" else terminal.hang_up()
        assert terminal.wait_for_exit() == 0, terminal.text
    with score(study) as terminal:
        terminal.wait_for("half a thought")


def test_a_closed_terminal_keeps_an_adjudicators_unfinished_reason(cli):
    study = cli.study(runs=some_runs(tasks=1)[:1])
    (item,) = cli.items(study)
    cli.rate(study, [(item, "ana", "solves", "no"), (item, "bo", "solves", "yes")])
    with Terminal("adjudicate", study, "--as", "jo", program=saving_only_on_exit()) as terminal:
        terminal.wait_for("1 open")
        terminal.send("2half a thought")
        terminal.wait_for("half a thought")
        terminal.hang_up()
        assert terminal.wait_for_exit() == 0, terminal.text
    with Terminal("adjudicate", study, "--as", "jo") as terminal:
        terminal.wait_for("Not ruled yet: half a thought")
        assert terminal.quit() == 0 and b"reviewer adjudicate s --as jo" in terminal.raw


@pytest.mark.parametrize("method", ["action_skip", "next_item_loader", "hints"])
def test_a_crash_prints_no_study_data(cli, method):
    runs = [{"task": "t", "system": "x", "output": "CONFIDENTIAL"}]
    faulty = patched(
        "from reviewer.tui.screens.scoring import ScoringScreen\n"
        "def fault(self, *_):\n    held = 'confidential'.upper()\n    raise KeyError(held)\n"
        f"ScoringScreen.{method} = fault"
    )
    with score(cli.study(runs=runs), program=faulty) as terminal:
        if method == "action_skip":
            terminal.wait_for("1 of 1")
            terminal.send("s")
        assert terminal.wait_for_exit() == 70
        report = terminal.raw.rpartition(b"\x1b[?1049l")[2].decode()
    assert "KeyError" in report and "in fault" in report and "CONFIDENTIAL" not in report


def test_with_no_color_nothing_is_coloured_and_escape_works(cli):
    with score(cli.study(), env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("1 of 12")
        terminal.send(TAB, "?")
        terminal.wait_for("Next section")
        terminal.send(ESCAPE)
        terminal.wait_for("+     return sum(prices)")
        codes = {
            code for found in re.findall(rb"\x1b\[([\d;]*)m", terminal.raw) for code in found.split(b";")
        }
    assert codes <= {b"0", b"1", b"2", b"3", b"4", b"7", b"39", b"49"}


def test_restricted_scoring_writes_no_file_whatever_the_environment_asks(cli):
    study = cli.study()
    program = (
        *(sys.executable, "-c"),
        "from reviewer.review.scoring import ScoringSession; from reviewer.store.study import Study\n"
        "from reviewer.tui.launch import score\n"
        "score(ScoringSession(Study.open('s'), 'ana'), restricted=True)",
    )
    before = set(Path().rglob("*"))
    asks = {"TEXTUAL_LOG": "keys.txt", "TEXTUAL_DEBUG": "1", "TEXTUAL_SCREENSHOT": "0"}
    with Terminal(study, program=program, env=asks) as terminal:
        terminal.wait_for("1 of 12")
        terminal.send("\x10screenshot")
        terminal.wait_for("No matches")
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 0, terminal.text
    assert set(Path().rglob("*")) == before


def test_without_a_terminal_it_says_so(cli):
    assert "terminal" in cli("score", cli.study(), "--as", "ana", status=2).err


def test_behind_a_lock_the_screen_lives_the_item_stays_and_the_wait_is_not_reading_time(cli):
    study = cli.study()
    with score(study) as terminal, Study.open(study) as other:
        began = time.monotonic()
        open_work(terminal)
        item = terminal.item
        with other.transaction():
            terminal.send("3", ENTER, "1?")
            terminal.wait_for("were ignored")
            read_for = time.monotonic() - began
            terminal.idle(1.5)
            terminal.send("1")
            terminal.wait_for("another program is holding")
            terminal.send("?")
            terminal.wait_for("Next question")
            terminal.send(ESCAPE)
            terminal.wait_for(lambda text: "Next question" not in text and "1 of 12" in text)
        terminal.wait_for("2 of 12")
        assert "another program" not in terminal.text
    (judgment,) = cli.record(study, item)["judgments"]
    assert judgment["answers"] == {"solves": "yes"} and judgment["seconds"] < read_for


def test_quitting_behind_a_lock_asks_once_about_what_is_unsaved_and_does_not_wait(cli):
    study = cli.study()
    with score(study) as terminal, Study.open(study) as other:
        open_work(terminal)
        with other.transaction():
            terminal.send("3", ENTER, "q")
            terminal.wait_for("Quit again")
            assert terminal.quit() == 0, terminal.text
    assert judged(cli) == 0


def test_the_bare_command_leads_to_scoring_where_resizing_and_the_mouse_work(cli):
    cli.study()
    with Terminal(size=(140, 40)) as terminal:
        terminal.wait_for("0 of 24 scored")
        terminal.send(ENTER, ENTER)
        open_work(terminal)
        terminal.resize(80, 24)
        terminal.wait_for(lambda text: "q quit" in text.split("\n")[23])
        for words, then in (("partly", "ready to submit"), ("ready to submit", "2 of 12")):
            row, line = next((y, line) for y, line in enumerate(terminal.lines, 1) if words in line)
            terminal.send(*(f"\x1b[<0;{line.index(words) + 1};{row}{edge}" for edge in "Mm"))
            terminal.wait_for(then)
        assert terminal.quit() == 0, terminal.text
    assert judged(cli) == 1
