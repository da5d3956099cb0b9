"""The pages in a real browser, against `reviewer serve`."""

import re
import shutil
from contextlib import contextmanager

import pytest
from PIL import Image

from tests.driving import SOLVES, some_runs, write_runs
from tests.tui.terminal import ENTER, Terminal
from tests.web.serving import CHROMIUM, chromium, link_for, served

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

EVERY_KIND = [
    {"id": "points", "type": "checklist", "options_from": "rubric"},
    SOLVES,
    {"id": "why", "type": "checklist", "when": {"solves": ["no"]}, "options": ["place", "part"]},
    {"id": "share", "type": "number", "min": 0, "max": 10},
]
HOSTILE = '</textarea></script><img src=x onerror="document.title=1">{{7*7}}\u202e\x1b[2J'


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@contextmanager
def opened(browser, link):
    """Fails on any fault of a script, and on anything that the content policy had to block."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(link)
        yield page
    assert faults == []


def heading(page, words):
    expect(page.get_by_role("heading", level=1)).to_have_text(words)


def answer_in(terminal, keys, then):
    """On a loaded machine the screen may not yet count the item as seen. It says so, and we type again."""
    terminal.send(*keys)
    while terminal.wait_for(re.compile(f"{then}|(were ignored)"))[1]:
        terminal.send("g")
        terminal.wait_for(lambda text: "were ignored" not in text)
        terminal.send(*keys)


def said(cli, study):
    """All but ids and times."""
    text = cli("export", study).out
    return re.sub(r'"seconds":[\d.]+|"[0-9a-f]{32}"', "", text)


def test_the_same_keys_give_the_same_records_as_in_the_terminal(cli, browser):
    tasks = write_runs("tasks.jsonl", [{"task": "t0", "rubric": ["Adds up", "Is short"]}])
    cli.study("--tasks", tasks, runs=some_runs(tasks=1)[:2], criteria=EVERY_KIND)
    bo = {"points": "1", "solves": "no", "why": "part", "share": 7.5}
    cli.rate("s", [(code, "bo", *answer) for code in cli.items("s") for answer in bo.items()])
    shutil.copytree("sessions/s", "sessions/t")
    items = [["2", "2", "1", "2", ENTER, "7.5", ENTER], ["2", "1", "x", "not shown", ENTER, "7.5", ENTER]]
    with served("s") as server, opened(browser, link_for(cli, "ana", "--url", server.url)) as page:
        for place, keys in enumerate(items, 1):
            heading(page, f"{place} of 2")
            page.keyboard.type("".join(keys))
        heading(page, "All done")
        with Terminal("score", "t", "--as", "ana", size=(160, 48)) as terminal:
            for place, keys in enumerate(items, 1):
                terminal.wait_for(re.compile(f"^.*{place} of 2"))  # in the title bar
                terminal.send("\t" * (place == 1))
                terminal.wait_for("sum(prices)")
                answer_in(terminal, [*keys, ENTER], "All done" if place == 2 else "^.*2 of 2")
            assert terminal.quit() == 0
        assert said(cli, "s") == said(cli, "t")
        assert all(record["judgments"][0]["seconds"] for record in cli.export("s"))

        page.goto(link_for(cli, "dee", "--role", "adjudicator", "--url", server.url))
        for left in (2, 1):
            expect(page.get_by_role("banner")).to_contain_text(f"{left} open")
            page.keyboard.type(f"2my reason{ENTER}")
        heading(page, "No open disputes")
    rulings = sorted((r["criterion"], r["answer"]) for record in cli.export("s") for r in record["rulings"])
    assert rulings == [("points", ["1", "2"]), ("solves", "partly")]


def test_by_mouse_a_draft_outlasts_a_reload_a_lost_connection_and_a_killed_server(cli, browser):
    cli.study(runs=some_runs(tasks=1)[:2])
    with served("s") as server, opened(browser, link_for(cli, "ana", "--url", server.url)) as page:
        page.get_by_label("partly").check()
        expect(page.get_by_role("status")).to_have_text("Draft saved")
        page.evaluate("localStorage.clear()")
        page.reload()
        expect(page.get_by_label("partly")).to_be_checked()

        server.kill()
        page.locator("ins").click()
        page.get_by_role("button", name="Add a note here").click()
        page.keyboard.type("1 too many")
        page.get_by_role("button", name="Submit").click()
        expect(page.get_by_role("alert")).to_contain_text("Not saved")
        with served("s", port=server.url.rpartition(":")[2]):
            page.reload()
            expect(page.get_by_role("textbox", name="Note", exact=True)).to_have_value("1 too many")
            page.get_by_role("button", name="Submit").dblclick()
            heading(page, "2 of 2")
    [judgment] = [each for record in cli.export("s") for each in record["judgments"]]
    assert (judgment["answers"], judgment["line_notes"][0]["text"]) == ({"solves": "partly"}, "1 too many")


def test_enter_pressed_twice_does_not_answer_the_next_item(cli, browser):
    cli.study(
        runs=some_runs(tasks=1), criteria=[{"id": "faults", "type": "checklist", "options": ["a", "b"]}]
    )
    with served("s") as server, opened(browser, link_for(cli, "ana", "--url", server.url)) as page:
        page.evaluate("performance.now = () => 1")  # no time passes
        page.keyboard.type(f"1{ENTER}")
        heading(page, "2 of 3")
        page.keyboard.type(f"{ENTER}2{ENTER}")
        heading(page, "3 of 3")
    answers = [each["answers"]["faults"] for record in cli.export("s") for each in record["judgments"]]
    assert sorted(answers) == [["a"], ["b"]]


def test_text_stays_text_images_zoom_and_a_held_key_answers_nothing(cli, browser):
    Image.new("RGB", (40, 30), "red").save("shot.png")
    output = HOSTILE + "\n" + "\n".join(f"line {n}" for n in range(400))
    runs = [{"task": "t", "system": "x", "prompt": HOSTILE, "output": output, "images": "shot.png"}]
    criterion = SOLVES | {"question": HOSTILE, "options": [{"id": "no", "label": HOSTILE}, "yes"]}
    cli.study("--show", "images", runs=runs, criteria=[criterion])
    with served("s") as server, opened(browser, link_for(cli, "ana", "--url", server.url)) as page:
        shown = HOSTILE.replace("\u202e", "<U+202E>").replace("\x1b", "␛")
        expect(page.get_by_text(shown, exact=True)).to_have_count(4)
        expect(page.get_by_text("line 399")).to_be_attached()
        page.locator("img").click()
        expect(page.get_by_role("dialog").get_by_role("img")).to_have_js_property("naturalWidth", 40)
        page.get_by_role("button", name="Close").click()

        page.evaluate(
            "$('h1').dispatchEvent(new KeyboardEvent('keydown', {key: '1', repeat: true, bubbles: true}))"
        )
        expect(page.locator("[name^=answer]:checked")).to_have_count(0)
        page.keyboard.press("c")
        page.keyboard.insert_text(HOSTILE)
        page.get_by_role("button", name="Submit").click()
        expect(page.get_by_text("This question needs an answer.")).to_be_visible()
        expect(page.get_by_label("Note on the whole item")).to_have_value(HOSTILE)
        page.get_by_label("yes").check()
        expect(page.get_by_text(re.compile("needs an answer|Not submitted"))).to_have_count(0)
        unnamed = re.findall(
            r"- (?:textbox|radio|checkbox|button|link|img)(?: \[|:|$)",
            page.locator("body").aria_snapshot(),
            re.M,
        )
        assert unnamed == [] and page.title().startswith("1 of 1")
