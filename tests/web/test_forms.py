"""The pages as plain forms and links, with no script."""

import re
import subprocess
from html import unescape
from pathlib import Path

from reviewer.model.record import LineNote, Sheet, Tag
from reviewer.store.database import StorageError
from tests.driving import RULES, SOLVES, revise, score, scoring, some_runs, write_rubric, write_runs
from tests.web.serving import Visit, application, link_for


def one_item(cli, *options, **more):
    return cli.items(cli.study(*options, runs=some_runs(tasks=1, steps=True)[:1], **more))[0]


def follow(visit, page, words):
    return visit.get(unescape(re.search(rf'href="([^"]*)"[^>]*>{words}', page.text)[1]))


def test_a_form_sent_twice_is_stored_once_and_a_stale_one_only_when_confirmed(cli):
    with application(cli.study()) as app:
        ana = Visit(app, link_for(cli, "ana"))
        first, code = ana.page, ana.code
        for _ in range(2):
            assert "2 of 12" in ana.send({"answer:solves": "no"}, first).text
        stale = ana.send({"answer:solves": "yes", "note": "kept for me"}, first)
        assert stale.status_code == 409 and "kept for me" in stale.text
        assert cli.json("status", "s")["judgments"] == 1 and cli.record("s", code)["history"] == []
        ana.send({"answer:solves": "yes"})
    assert cli.record("s", code)["judgments"][0]["answers"] == {"solves": "yes"}


def test_a_page_from_before_an_amendment_is_asked_again(cli):
    one_item(cli)
    with application("s") as app:
        ana = Visit(app, link_for(cli, "ana"))
        cli("amend", "s", write_rubric("v2.json", [SOLVES | {"options": ["no", "yes"]}]))
        assert ana.send({"answer:solves": "yes"}).status_code == 409
    assert cli.json("status", "s")["judgments"] == 0


def test_an_item_that_is_blinded_again_under_a_running_server_is_shown_afresh(cli):
    one_item(cli)
    with application("s") as app:
        ana = Visit(app, link_for(cli, "ana"))
        assert "prices" in ana.page.text
        cli("reblind", "s", "--hide", "prices")
        assert ana.send({"answer:solves": "yes"}).status_code == 409
        assert "prices" not in ana.get("/").text
        assert "All done" in ana.send({"answer:solves": "yes"}).text


def test_a_failed_save_says_so_and_keeps_the_answers(cli, monkeypatch):
    def full(*_):
        raise StorageError("the disk is full", "", "/a/private/path")

    one_item(cli)
    with application("s") as app:
        ana = Visit(app, link_for(cli, "ana"))
        with monkeypatch.context() as patch:
            patch.setattr("reviewer.store.log.Log.append", full)
            page = ana.send({"answer:solves": "yes", "note": "long thoughts"})
        assert page.status_code == 503 and "the disk is full" in page.text and "private" not in page.text
        assert 'value="yes" checked' in page.text and "long thoughts" in page.text
        assert "All done" in ana.send({"answer:solves": "yes"}).text


def test_skipping_going_back_and_flagging(cli):
    with application(cli.study(runs=some_runs(tasks=1))) as app:
        ana = Visit(app, link_for(cli, "ana"))
        assert "2 of 3" in ana.send({"action": "skip", "answer:solves": "partly"}).text
        flagged = ana.code
        assert "3 of 3" in ana.send({"flag": "broken", "note": "cut off"}).text
        assert 'value="broken" checked' in ana.send({"action": "back"}).text
        assert re.findall(r">(\w+(?: do)?)</td></tr>", ana.get("/items").text) == [
            "Skipped",
            "Flagged",
            "To do",
        ]
        assert 'value="partly" checked' in follow(ana, ana.get("/items"), r"\w{4}-").text
    assert cli.record("s", flagged)["judgments"][0]["flag"] == "broken"


def test_practice_both_stages_the_lock_and_guesses_in_a_packet_without_the_key(cli):
    known = {
        "task": "p",
        "system": "x",
        "output": "4",
        "reference": {"solves": "no"},
        "explanation": "It guessed.",
    }
    runs, practice = some_runs(tasks=1, steps=True)[:2], write_runs("p.jsonl", [known])
    cli.study("--guess", "--practice", practice, runs=runs, criteria=(SOLVES, RULES), reviewers="ana")
    cli("pack", "s", "--as", "ana", "-o", "ana.packet")
    key = Path("sessions/s/key.db").rename("away.db")
    with application("ana.packet") as app:
        ana = Visit(app, link_for(cli, "ana", study="ana.packet"))
        feedback = ana.send({"answer:solves": "yes"})
        assert "the expected answer is no" in feedback.text and "It guessed." in feedback.text
        ana.page = follow(ana, feedback, "Continue")
        for fields in ({"answer:solves": "yes"}, {"answer:rules": "kept"}, {"answer:system": "?"}):
            for _ in runs:
                code = ana.code
                assert ana.send(fields).status_code == 200
        assert (
            "All done" in ana.page.text
            and "Locked by a later stage" in ana.get(f"/items/{code}/product").text
        )
    key.rename("sessions/s/key.db")
    cli("merge", "s", "ana.packet")
    assert cli.json("status", "s")["open_assignments"] == 0


def test_a_pair_is_stored_in_the_items_own_order(cli):
    cli.study("--pairs", "--rubric", "preference", runs=some_runs(tasks=6)[:18], reviewers="ana")
    with application("s") as app:
        ana = Visit(app, link_for(cli, "ana"))
        assert "Only in B" in follow(ana, ana.page, "What differs").text
        while "All done" not in ana.page.text:
            a, b = map(int, re.findall(r"sum\(prices\) \+ (\d+)", re.sub("<[^>]*>", "", ana.page.text)))
            ana.send({"answer:preference": "a" if a > b else "b"})
    cli("unblind", "s")
    for record in cli.export("s"):
        systems = {side: run["system"] for side, run in zip("ab", record["runs"], strict=True)}
        assert systems[record["final"]["preference"]["answer"]] == max(systems.values())


def test_notes_and_tags_on_lines_get_their_quotation_and_step_from_the_item(cli):
    code = one_item(cli, "--one-stage", criteria=(SOLVES, RULES))
    lines = {"line-place": ['["Steps", "", 2, 2]'], "line-note": ["hasty\r\nindeed"], "line-tag": ["rushed"]}
    with application("s") as app:
        Visit(app, link_for(cli, "ana")).send(
            {"answer:solves": "no", "answer:rules": "kept", "tag:": "odd"} | lines
        )
    with scoring("s", "ana") as session:
        sheet = session.open(code).sheet
    assert sheet.line_notes == (LineNote("Steps", "", 2, 2, "I read calc.py first.", "hasty\nindeed"),)
    assert sheet.tags == (Tag("odd"), Tag("rushed", "", "Steps", 2, 2, "I read calc.py first.", step=1))


def test_a_ruling_needs_a_reason_is_stored_once_and_is_refused_if_the_answers_moved(cli):
    code = one_item(cli)
    with scoring("s", "ana") as session:
        session.submit(
            session.next(),
            Sheet({"solves": "no"}, line_notes=(LineNote("Change", "", 7, 7, "", "off by one"),)),
        )
    score("s", "bo", solves="yes")
    with application("s") as app:
        dee, ruling = Visit(app, link_for(cli, "dee", "--role", "adjudicator")), {"answer:solves": "no"}
        assert dee.page.text.count("off by one") == 2
        assert "needs a reason" in dee.send(ruling).text
        cli.rate("s", [(code, "bo", "solves", "partly")])
        shown = dee.send(ruling | {"note:solves": "it is"})
        assert shown.status_code == 409
        for _ in range(2):
            assert "No open disputes" in dee.send(ruling | {"note:solves": "it is"}, shown).text
    assert [(each["answer"], each["reason"]) for each in cli.record("s", code)["rulings"]] == [
        ("no", "it is")
    ]


def test_a_broken_items_free_text_can_be_ruled_unscorable(cli):
    code = one_item(
        cli, criteria=(SOLVES, {"id": "gist", "type": "text", "optional": False}), reviewers="ana"
    )
    revise("s", "ana", code, flag="broken")
    with application("s") as app:
        dee = Visit(app, link_for(cli, "dee", "--role", "adjudicator"))
        assert 'name="answer:gist" value="unscorable"' in dee.page.text
        ruling = {"answer:solves": "unscorable", "answer:gist": ["half a thought", "unscorable"]}
        assert "No open disputes" in dee.send(ruling | {"note:solves": "cut", "note:gist": "cut"}).text
    assert [each["answer"] for each in cli.record("s", code)["rulings"]] == [None, None]


def test_a_decimal_comma_is_read_and_one_that_may_mark_thousands_is_refused(cli):
    code = one_item(cli, criteria=[{"id": "lines", "type": "number", "min": 0, "max": 5_000}])
    with application("s") as app:
        ana = Visit(app, link_for(cli, "ana"))
        assert ana.send({"answer:lines": "1,500"}).status_code == 422
        ana.send({"answer:lines": "1,5"})
    assert cli.record("s", code)["judgments"][0]["answers"] == {"lines": 1.5}


def test_a_long_list_of_items_comes_in_pages(cli):
    with application(cli.study(runs=some_runs(tasks=67), reviewers="ana")) as app:
        ana = Visit(app, link_for(cli, "ana"))
        pages = [ana.get(f"/items{query}").text for query in ("", "?from=201", "?from=x")]
    assert [page.count("To do") for page in pages] == [200, 1, 200] and 'href="?from=201"' in pages[0]


def test_a_ruling_made_elsewhere_is_counted_on_the_next_page(cli):
    cli.study()
    score("s", "ana", solves="no")
    first, second, *_ = score("s", "bo", solves="yes")
    with application("s") as app:
        dee = Visit(app, link_for(cli, "dee", "--role", "adjudicator"))
        assert "12 open" in dee.page.text
        cli.rate("s", [(first, "eve", "solves", "no", "it is")], "--role", "adjudicator")
        assert "11 open" in dee.client.get(f"/disputes/{second}").text


def test_every_line_of_a_long_item_is_reached_once_by_its_links(cli):
    cli.study(runs=[{"task": "t", "system": "x", "output": "\n".join(f"line {n}" for n in range(2_000))}])
    with application("s") as app:
        ana = Visit(app, link_for(cli, "ana"))
        pages = [ana.page]
        while "Show the next lines" in pages[-1].text:
            pages.append(follow(ana, pages[-1], "Show the next lines"))
    assert len(pages) > 2
    assert [int(n) for page in pages for n in re.findall(r">line (\d+)<", page.text)] == list(range(2_000))


def test_a_change_is_widened_and_its_tree_is_searched_but_never_left(cli):
    Path("repo").mkdir()
    Path("repo/a.txt").write_text("".join(f"word{n}\n" for n in range(1, 61)))
    Path("repo/other.txt").write_text("needle\n")
    git = ["git", "-C", "repo", "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "base"]):
        subprocess.run([*git, *command], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    diff = "--- a/a.txt\n+++ b/a.txt\n@@ -29,3 +29,3 @@\n word29\n-word30\n+changed\n word31\n"
    cli.study("--repo", "repo", runs=[{"task": "t", "system": "x", "diff": diff, "base_commit": commit}])
    with application("s", repositories={"": str(Path("repo").absolute())}) as app:
        ana = Visit(app, link_for(cli, "ana"))
        wider, whole = (
            follow(ana, ana.page, words).text for words in ("Show more lines", "Show the whole file")
        )
        assert (">word10<" in wider, ">word1<" in wider, ">word1<" in whole) == (True, False, True)
        files = follow(ana, ana.page, "Open or search").request.full_path
        assert ">needle<" in follow(ana, ana.get(f"{files}&find=needle"), "other.txt:1").text
        assert ana.get(files.replace("/files", "/text") + "&path=../s-runs.jsonl").status_code == 400
