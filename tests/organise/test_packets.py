import shutil
from itertools import permutations
from pathlib import Path

import pytest
from PIL import Image

from reviewer.model.record import Sheet, Tag
from reviewer.review.submit import record_judgment
from reviewer.store.study import Study
from tests.driving import (
    RULES,
    SOLVES,
    SYSTEMS,
    adjudicating,
    revise,
    rule,
    score,
    scoring,
    some_runs,
    sql,
    write_rubric,
    write_runs,
)


def pack(cli, name, file=None, *options):
    cli("pack", "s", "--as", name, "-o", file or f"{name}.packet", *options)
    return file or f"{name}.packet"


def test_a_packet_holds_one_share_and_nothing_else(cli):
    cli.study(runs=some_runs(tasks=6), reviewers="ana,colleague-b,colleague-c")
    score("s", "colleague-b")
    contents = Path(pack(cli, "ana")).read_bytes()
    assert cli.items("ana.packet") == cli.items("s", "--as", "ana")
    assert len(sql("ana.packet", "SELECT * FROM items")) == 12
    assert [word for word in (*SYSTEMS, "colleague", "a note") if word.encode() in contents] == []
    cli("verify", "ana.packet")


def test_merging_gives_the_same_answers_in_any_order_and_any_number_of_times(cli):
    cli.study()
    score(pack(cli, "ana"), "ana", most=5, solves="no")
    shutil.copy("ana.packet", "ana-early.packet")
    revise("ana.packet", "ana", cli.items("ana.packet")[0], solves="partly")
    score("ana.packet", "ana", solves="yes")
    score(pack(cli, "bo"), "bo", solves="yes")
    exports = []
    for turn, files in enumerate(permutations(["ana-early.packet", "ana.packet", "bo.packet"])):
        copy = shutil.copytree("sessions/s", f"sessions/copy{turn}")
        cli("merge", copy, *files)
        head = cli.json("status", copy)["head"]
        cli("merge", copy, *files)
        assert cli.json("status", copy)["head"] == head
        exports.append(cli.export(copy))
    assert all(export == exports[0] for export in exports)
    status = cli.json("status", copy)
    assert (status["judgments"], status["open_assignments"], status["open_disputes"]) == (24, 0, 5)


def test_clashing_answers_are_both_kept_and_count_as_none_until_one_is_picked(cli):
    cli.study(runs=some_runs()[:1], reviewers="ana")
    [code] = score(pack(cli, "ana"), "ana", solves="no")
    score("s", "ana", solves="yes")
    assert f"clash on {code}" in cli("merge", "s", "ana.packet").out
    record = cli.record("s", code)
    assert (record["final"]["solves"]["basis"], record["final"]["solves"]["value"]) == ("pending", None)
    assert len(record["history"]) == 2
    with scoring("s", "ana") as session:
        work = session.next()
        session.submit(work, next(sheet for sheet in work.clashing if sheet.answers["solves"] == "no"))
    assert cli.record("s", code)["final"]["solves"]["answer"] == "no"


@pytest.mark.parametrize(
    ("tampering", "said"),
    [
        ("UPDATE sections SET text = text || ' '", "has been altered"),
        ("UPDATE log SET body = replace(body, 'Does it', 'Did it')", "(rubric) has been altered"),
        ("""UPDATE log SET body = replace(body, '"solves":"no"', '"solves":"yes"')""", "judgment by ana"),
        ("UPDATE log SET author = 'bo' WHERE kind = 'judgment'", "has been altered"),
        ("UPDATE assignments SET swapped = 1", "plan"),
    ],
)
def test_an_altered_packet_is_refused_with_the_good_ones_beside_it(cli, tampering, said):
    cli.study()
    for name in ("ana", "bo"):
        score(pack(cli, name), name, most=2)
    sql("ana.packet", tampering)
    error = cli.refused("merge", "s", "bo.packet", "ana.packet")
    assert said in error and "ana.packet" in error


@pytest.mark.parametrize(
    ("author", "answer", "said"), [("bo", "no", "not ana's"), ("ana", "maybe", "not an answer")]
)
def test_a_packet_with_a_sound_chain_cannot_speak_for_a_colleague_or_outside_the_rubric(
    cli, author, answer, said
):
    cli.study()
    with Study.open(pack(cli, "ana"), packets=True) as packet:
        entry = packet.items.heads()[0]
        packet.assignments.get = lambda *_: None
        record_judgment(packet, author, "reviewer", entry, "product", Sheet({"solves": answer}), revision=1)
    assert said in cli.refused("merge", "s", "ana.packet")


def test_a_packet_of_another_study_is_refused_even_from_the_same_seed(cli):
    cli.study()
    assert "another study" in cli.refused("merge", cli.study(name="twin"), pack(cli, "ana"))


def test_a_packet_is_never_overwritten_and_is_no_study(cli):
    cli.study()
    assert "already exists" in cli.refused("pack", "s", "--as", "ana", "-o", pack(cli, "ana"))
    assert "this is a packet" in cli.refused("unblind", "ana.packet")
    assert "s-runs.jsonl" in cli.refused("merge", "s", "s-runs.jsonl")


def test_a_packet_still_merges_into_a_backup_made_before_it_was_packed(cli):
    cli("backup", cli.study(), "old/copy")
    score(pack(cli, "ana"), "ana")
    cli("merge", "old/copy", "ana.packet")
    assert cli.json("status", "old/copy")["judgments"] == 12


def test_a_backup_that_lacks_a_packets_items_says_so_and_takes_it_once_it_has_caught_up(cli):
    cli("backup", cli.study(), "old/copy")
    cli("add", "s", write_runs("more.jsonl", some_runs(1, first_task=9)))
    score(pack(cli, "ana"), "ana")
    assert "older than the packet" in cli.refused("merge", "old/copy", "ana.packet")
    cli("add", "old/copy", "more.jsonl")
    assert cli.json("merge", "old/copy", "ana.packet")["packets"][0]["new"] == 15


def test_a_packet_is_not_written_under_another_formats_name(cli):
    assert "ana.packet" in cli.refused("pack", cli.study(), "--as", "ana", "-o", "ana.XLSX")


def test_whatever_arrives_after_the_unblinding_is_marked_and_kept_out_of_the_result(cli):
    cli.study()
    score(pack(cli, "ana"), "ana")
    cli("unblind", "s", "--early", "test")
    cli("merge", "s", "ana.packet")
    score(pack(cli, "bo"), "bo")
    cli("merge", "s", "bo.packet")
    record = cli.export("s")[0]
    assert [judgment["marks"] for judgment in record["judgments"]] == [["after-unblinding"]] * 2
    assert record["final"]["solves"]["value"] is None


def test_a_packet_from_before_an_amendment_keeps_what_still_stands(cli):
    tidy = SOLVES | {"id": "tidy"}
    cli.study(criteria=(SOLVES, tidy), reviewers="ana")
    score(pack(cli, "ana"), "ana", solves="yes")
    cli("amend", "s", write_rubric("v2.json", (SOLVES, tidy | {"options": ["no", "yes"]})))
    assert "earlier rubric" in cli("merge", "s", "ana.packet").out
    assert {name: final["basis"] for name, final in cli.export("s")[0]["final"].items()} == {
        "solves": "single",
        "tidy": "pending",
    }


def test_an_adjudicators_packet_holds_disputes_under_letters_and_its_rulings_merge(cli):
    cli.study(reviewers="colleague-a,colleague-b")
    score("s", "colleague-a", solves="no")
    codes = score("s", "colleague-b", most=3, solves="yes")
    for name, answer in (("dee", "partly"), ("eve", "no")):
        file = pack(cli, name, None, "--role", "adjudicator")
        assert b"colleague" not in Path(file).read_bytes()
        assert sorted(dispute["item"] for dispute in cli.json("queue", file)) == sorted(codes)
        rule(file, name, codes[0], solves=answer)
        cli("verify", file)
    cli("merge", "s", "dee.packet")
    assert cli.record("s", codes[0])["final"]["solves"]["answer"] == "partly"
    assert "Rulings clash" in cli("merge", "s", "eve.packet").out
    assert cli.json("status", "s")["open_disputes"] == 3
    rule("s", "dee", codes[0], solves="no")
    assert cli.json("status", "s")["open_disputes"] == 2


def test_a_clash_that_was_settled_counts_the_same_in_either_order_of_merging(cli):
    cli.study(runs=some_runs()[:1], reviewers="ana")
    score(pack(cli, "ana", "one.packet"), "ana")
    score(pack(cli, "ana", "other.packet"), "ana")
    found = []
    for turn, files in enumerate(permutations(["one.packet", "other.packet"])):
        copy = shutil.copytree("sessions/s", f"sessions/copy{turn}")
        cli("merge", copy, *files)
        score(copy, "ana")
        [record] = cli.export(copy)
        found.append(
            (record["judgments"][0]["independent_answers"], [past["id"] for past in record["history"]])
        )
    assert found[0] == found[1] and found[0][0] == {"solves": "no"}


def test_what_a_reviewer_wrote_on_recognising_a_system_reaches_no_adjudicator_or_blind_export(cli):
    why = {"id": "why", "question": "Why?", "type": "text"}
    cli.study(runs=some_runs(steps=True)[:1], criteria=(SOLVES, why, RULES))
    with scoring("s", "ana") as session:
        hunch = Sheet({"solves": "yes", "why": "my hunch"}, {"": "my hunch"}, flag="recognised")
        session.submit(session.next(), hunch)
        unflagged = Sheet({"rules": "kept"}, {"rules": "my hunch"}, tags=(Tag("hunch"),))
        session.submit(session.next(), unflagged)
    code, _ = score("s", "bo", solves="no")
    with adjudicating("s", "dee") as session:
        assert "hunch" not in repr(session.open(code).voices)
    assert b"hunch" not in Path(pack(cli, "dee", None, "--role", "adjudicator")).read_bytes()
    assert "hunch" not in cli("export", "s").out + cli("export", "s", "--format", "csv", "--long").out
    cli("unblind", "s", "--early", "test")
    assert "hunch" in cli("export", "s").out


def test_status_shows_a_packet_that_is_out_and_advises_merging_and_then_packing_again(cli):
    cli("pack", cli.study(reviewers="ana"), "--as", "ana")
    out = cli("status", "s").out
    assert "packet out" in out and "reviewer merge s FILE" in out and "reviewer score" not in out
    score("s-ana.packet", "ana", most=2)
    assert "reviewer pack s --as ana" in cli("merge", "s", "s-ana.packet").out
    assert cli.json("pack", "s", "--as", "ana")["file"] == "s-ana-2.packet"


def test_merge_import_and_status_count_a_judgment_alike_whatever_its_stages(cli):
    runs = some_runs(tasks=1, steps=True)
    cli.study("--guess", runs=runs, criteria=(SOLVES, RULES))
    score(pack(cli, "ana"), "ana")
    assert "3 new judgments" in cli("merge", "s", "ana.packet").out
    rows = [(run["id"], "bo", *answer) for run in runs for answer in (("solves", "no"), ("rules", "kept"))]
    assert "Imported 3 judgments." in cli.rate("s", rows).out
    assert cli.json("status", "s")["judgments"] == 6


def test_the_wrong_file_or_role_is_met_with_the_right_command(cli):
    score(cli.study(), "ana", solves="no")
    score("s", "bo", solves="yes")
    assert "reviewer import" in cli.refused("merge", "s", "s-runs.jsonl")
    assert "--role adjudicator" in cli.refused("pack", "s", "--as", "dee")


def test_after_a_half_done_packet_the_advice_is_to_merge_before_packing_again(cli):
    cli("pack", cli.study(reviewers="ana"), "--as", "ana", "-o", "ana.packet")
    score("ana.packet", "ana", most=2)
    advice = cli("merge", "s", "ana.packet").out
    assert 0 < advice.index("reviewer merge s FILE") < advice.index("reviewer pack s --as ana")


def test_the_log_counts_judgments_as_merge_does_whatever_their_stages(cli):
    study = cli.study(runs=some_runs(tasks=1, steps=True), criteria=[SOLVES, RULES], reviewers="ana")
    cli("pack", study, "--as", "ana", "-o", "ana.packet")
    score("ana.packet", "ana")
    assert "3 new judgments" in cli("merge", study, "ana.packet").out
    assert "ana: 3 judgments" in cli("status", study, "--log").out


def test_after_an_amendment_everyone_whose_packet_came_back_finished_needs_only_a_new_one(cli):
    study = cli.study()
    for name in ("ana", "bo"):
        cli("pack", study, "--as", name, "-o", f"{name}.packet")
        score(f"{name}.packet", name)
        cli("merge", study, f"{name}.packet")
    advice = cli("amend", study, write_rubric("second.json", [SOLVES | {"options": ["no", "yes"]}])).out
    assert "pack s --as ana" in advice and "pack s --as bo" in advice and "merge s FILE" not in advice


def test_points_and_images_travel_in_packets_and_are_checked_on_the_way_back(cli):
    Image.new("RGB", (4, 4), "red").save("shot.png")
    points = {"id": "points", "question": "Which hold?", "type": "checklist", "options_from": "rubric"}
    tasks = write_runs(
        "tasks.jsonl", [{"task": "t0", "rubric": ["Adds up.", {"id": "neat", "text": "Neat."}]}]
    )
    runs = [some_runs()[0] | {"images": ["shot.png"]}]
    [code] = cli.items(cli.study("--tasks", tasks, "--show", "images", runs=runs, criteria=[points]))
    error = cli.rate("s", [(code, "ana", "points", "2"), (code, "bo", "points", "3")], status=2).err
    assert "1 and neat" in error and "row 2" in error and "row 3" in error
    cli.rate("s", [(code, "ana", "points", "NEAT; 1")])
    with scoring(pack(cli, "bo"), "bo") as session:
        session.submit(session.next(), Sheet({"points": ["1"]}))
    shutil.copy("bo.packet", "altered.packet")
    sql("altered.packet", "DELETE FROM blobs WHERE rowid = (SELECT max(rowid) FROM blobs)")
    assert "altered" in cli.refused("merge", "s", "altered.packet")
    cli("merge", "s", "bo.packet")
    file = pack(cli, "dee", None, "--role", "adjudicator")
    assert sql(file, "SELECT count(*) FROM blobs") == [(2,)]
    rule(file, "dee", code, points=["neat"])
    cli("merge", "s", file)
    assert cli.record("s", code)["final"]["points"]["value"] == 0.5
    other_field = write_rubric("v2.json", [points | {"options_from": "other"}])
    assert "items lack" in cli.refused("amend", "s", other_field)
    cli("verify", "s")


def test_a_packet_holds_no_copies_of_identical_items_and_no_invitations(cli):
    runs = [run | {"diff": some_runs()[0]["diff"]} for run in some_runs(1)]
    cli.study("--once", runs=runs, reviewers="ana")
    with Study.open("s") as study:
        study.invitations.put("a token", "ana", "reviewer")
    assert len(score(pack(cli, "ana"), "ana")) == 1
    assert sql("ana.packet", "SELECT count(*) FROM items UNION ALL SELECT count(*) FROM invitations") == [
        (1,),
        (0,),
    ]
    cli("merge", "s", "ana.packet")
    assert "Left out 2 answers" in cli.rate("s", [(run["id"], "ana", "solves", "no") for run in runs]).out
    assert sorted(record["final"]["solves"]["basis"] for record in cli.export("s")) == ["same-as"] * 2 + [
        "single"
    ]
    cli("verify", "s")
