import json
from pathlib import Path

import pytest

from reviewer.key.key import Key
from reviewer.results.calibration.study import calibrations
from reviewer.results.dataset import Dataset
from reviewer.store.study import Study
from tests.driving import SYSTEMS, a_diff, some_runs

VALID = {"id": "ok", "question": "Is it right?", "type": "scale", "options": ["no", "yes"]}
GRADE = {"id": "ok", "question": "How good is it?", "type": "scale", "options": [1, 2, 3, 4, 5]}
IDS = [run["id"] for run in some_runs()]


def rate(cli, rater, answers, *options, ids=IDS):
    """`answers` has a character an item: y, n or a digit, and a space for none."""
    spelt = [{"y": "yes", "n": "no"}.get(each, each) for each in answers]
    cli.rate(
        "s",
        [(item, rater, "ok", each) for item, each in zip(ids, spelt, strict=False) if each != " "],
        *options,
    )


def judge(cli, answers, name="m", ids=IDS):
    rate(cli, name, answers, "--role", "judge", ids=ids)


def labelled_study(cli, *more_runs):
    """Eight good runs and then four bad."""
    runs = [
        run
        | {"reference": {"ok": "yes" if n < 8 else "no"}, "level": "hard" if n < 3 else "easy"}
        | {"seat": f"desk {n % 3}", "remark": f"after {SYSTEMS[0]}" if n < 6 else "alone"}
        for n, run in enumerate(some_runs())
    ]
    return cli.study(runs=[*runs, *more_runs], criteria=[VALID])


def entry(found, name="m"):
    return found["judges"][name]["criteria"]["ok"]


def counts(figures):
    return [(figures[name]["n"], figures[name]["d"]) for name in ("retention", "interception", "precision")]


def key_reads():
    with Study.open("s") as study:
        return sum(entry.data["purpose"] == "calibrate" for entry in study.log.entries("key-read"))


def test_a_filter_is_counted_against_the_labels_beside_both_floors(cli):
    study = labelled_study(cli, {"task": "t9", "system": SYSTEMS[0], "reference": {"ok": "no"}})
    judge(cli, "yyyyyynnynnn")
    found = cli.json("calibrate", study, "--against", "reference")
    assert (counts(entry(found)), entry(found)["f1"]) == ([(6, 8), (3, 4), (6, 7)], pytest.approx(0.8))
    assert counts(entry(found, "keep-all")) == [(8, 8), (0, 4), (8, 12)]
    assert entry(found, "drop-all")["f1"] is None and entry(found)["retention"]["few"]
    assert entry(found)["confusion"] == {"options": ["no", "yes"], "counts": [[3, 1], [2, 6]]}


@pytest.mark.parametrize(
    ("answers", "verdict"),
    [
        ("yyyyyyyyynnn", "Above keep-all"),
        ("yyyynnnnnnnn", "Below keep-all: its F1 is 0.667, and keeping everything gives 0.800"),
        ("nnnnnnnnnnnn", "Below keep-all: it dropped everything"),
        ("yyyyyyyyyyyy", "No better than keep-all: it kept everything"),
        # Above the floor of all twelve, but not of the five that it answered.
        ("yyyyn", "Below keep-all: its F1 is 0.889, and keeping everything gives 1.000"),
        ("        nnnn", "None of its items was good"),
    ],
)
def test_the_verdict_is_said_plainly_against_keep_all_on_the_same_items(cli, answers, verdict):
    study = labelled_study(cli)
    judge(cli, answers)
    assert f"m: {verdict}" in cli("calibrate", study).out


def test_failed_calls_leave_the_denominators_and_are_counted_apart(cli):
    study = labelled_study(cli)
    Path("ask.sh").write_text('grep -q "case 0" && echo "Who knows?" || echo yes')
    cli("judge", study, "--as", "m", "--command", "sh ask.sh", "--yes")
    found = cli.json("calibrate", study)
    assert (counts(entry(found)), entry(found)["failed"]) == ([(5, 5), (0, 4), (5, 9)], 3)
    assert found["judges"]["m"]["failures"] == {"unparsable": 3}


def test_a_judge_with_nothing_but_failures_gets_no_figure_and_a_plain_verdict(cli):
    study = labelled_study(cli)
    cli("judge", study, "--as", "m", "--command", "echo Hm", "--limit", 2, "--yes", status=1)
    assert counts(entry(cli.json("calibrate", study))) == [(0, 0)] * 3
    assert "m: It cannot be trusted yet" in cli("calibrate", study).out


def test_reviewers_are_measured_against_the_labels_and_no_name_hides_another(cli):
    study = labelled_study(cli)
    rate(cli, "ana", "yyyyyyynnnnn")
    judge(cli, "y" * 12, name="ana")
    judge(cli, "n" * 12, name="keep-all")
    found = cli.json("calibrate", study, "--against", "reference")
    kept = {
        name: (each["kind"], entry(found, name)["retention"]["n"]) for name, each in found["judges"].items()
    }
    assert kept == {
        "ana": ("model", 8),
        "keep-all (model)": ("model", 0),
        "ana (reviewer)": ("reviewer", 7),
        "keep-all": ("floor", 8),
        "drop-all": ("floor", 0),
    }


def test_against_people_rulings_count_and_open_disputes_do_not_and_no_key_is_needed(cli):
    study = cli.study(criteria=[VALID])
    rate(cli, "ana", "yyyynn")
    rate(cli, "bo", "nnyyn")
    cli.rate(study, [(IDS[0], "dee", "ok", "no", "It fails.")], "--role", "adjudicator")
    judge(cli, "y" * 12)
    Path("sessions/s/key.db").unlink()
    found = cli.json("calibrate", study)
    assert (found["against"], counts(entry(found))) == ("humans", [(2, 2), (0, 2), (2, 4)])
    notes = " ".join(found["notes"])
    assert "1 answer in dispute" in notes and "1 answer still awaiting" in notes
    assert key_reads() == 0
    assert "key is not there" in cli("calibrate", study, "--against", "reference", status=2).err


def test_a_sealed_key_is_read_on_the_record_and_for_totals_only(cli):
    study = labelled_study(cli)
    judge(cli, "yyyyyynnynnn")
    outputs = [cli("calibrate", study, "--by", "level", *form).out for form in ([], ["--json"])]
    assert key_reads() == 2
    groups = json.loads(outputs[1])["by"]["level"]
    assert [counts(entry(groups[level]))[0] for level in ("easy", "hard")] == [(3, 5), (3, 3)]
    codes = [item["item"] for item in cli.json("show", study)]
    assert not any(word in out for out in outputs for word in (*SYSTEMS, *codes))


@pytest.mark.parametrize("field", ["system", "seat", "remark"])
def test_a_split_that_names_a_system_or_stands_in_for_one_waits_for_unblinding(cli, field):
    study = labelled_study(cli)
    result = cli("calibrate", study, "--by", field, status=2)
    assert "still blind" in result.err and not any(system in result.err for system in SYSTEMS)
    cli("unblind", study, "--early", "testing")
    assert len(cli.json("calibrate", study, "--by", field)["by"][field]) > 1


def test_a_scale_has_weighted_kappa_bias_and_confusion_beside_the_peoples_own(cli):
    study = cli.study(criteria=[GRADE])
    rate(cli, "ana", "123412341234")
    rate(cli, "bo", "123412341234")
    judge(cli, "234523452345")
    found = entry(cli.json("calibrate", study))
    # 1 − 1 ÷ (1.25 + 1.25 + 1)
    assert (found["kappa"], found["bias"]) == (pytest.approx(5 / 7), 1)
    assert found["beside_people"] == {
        "items": 12,
        "judge_to_human": pytest.approx(5 / 7),
        "human_to_human": 1,
    }
    assert found["confusion"]["counts"][0] == [0, 3, 0, 0, 0] and found["alt_test"] is None
    assert "1.00 higher" in cli("calibrate", study).out


def test_a_leaning_to_length_is_found_at_once_and_to_a_system_after_unblinding(cli):
    runs = some_runs(tasks=12, systems=SYSTEMS[:2])
    long = [n % 4 in (0, 3) for n in range(24)]
    runs = [run | {"diff": a_diff(f"{n:02}" + " + 0" * 50 * long[n])} for n, run in enumerate(runs)]
    ids, study = [run["id"] for run in runs], cli.study(runs=runs, criteria=[GRADE], reviewers="ana")
    rate(cli, "ana", [str(2 + each) for each in long], ids=ids)
    judge(cli, [str(2 + each) for each in long], "as-people", ids)
    judge(cli, [str(2 + 3 * each) for each in long], "wordy", ids)
    judge(cli, [str(2 + each + n % 2) for n, each in enumerate(long)], "loyal", ids)

    def leanings():
        found = cli.json("calibrate", study)
        return {
            (name, each["subject"], each["difference"])
            for name in ("as-people", "wordy", "loyal")
            for each in entry(found, name)["leanings"]
            if each["found"]
        }

    assert leanings() == {("wordy", "longer answers", 0.5)}
    cli("unblind", study)
    assert leanings() == {("wordy", "longer answers", 0.5), ("loyal", SYSTEMS[1], 0.25)}


def test_each_option_of_a_checklist_is_its_own_question_and_a_number_has_a_bias(cli):
    faults = {"id": "faults", "question": "Which?", "type": "checklist", "options": ["slow", "untested"]}
    risk = {"id": "risk", "question": "How risky?", "type": "number", "min": 0, "max": 10}
    study = cli.study(
        criteria=[faults, risk, {"id": "why", "question": "Why?", "type": "text"}], reviewers="ana"
    )
    for who, ticked, shift, options in (
        ("ana", "slow", 0, []),
        ("m", "slow;untested", 2, ["--role", "judge"]),
    ):
        rows = [(item, who, "faults", ticked) for item in IDS]
        cli.rate(study, rows + [(item, who, "risk", n / 2 + shift) for n, item in enumerate(IDS)], *options)
    found = cli.json("calibrate", study)["judges"]["m"]["criteria"]
    assert {name: each["matches"]["n"] for name, each in found.items()} == {
        "faults.slow": 12,
        "faults.untested": 0,
        "risk": 0,
    }
    assert found["risk"]["bias"] == 2 and "faults.untested" in cli("calibrate", study).out


def test_a_report_gets_one_calibration_for_each_standard_that_there_is(cli):
    def standards(with_key=True):
        with Study.open("s") as study, Key.open(study) as key:
            return [each.against for each in calibrations(study, Dataset(study, key if with_key else None))]

    labelled_study(cli)
    assert standards() == []
    judge(cli, "y" * 12)
    assert standards() == ["reference"]
    rate(cli, "ana", "yn")
    rate(cli, "bo", "yn")
    assert (standards(), standards(with_key=False), key_reads()) == (["humans", "reference"], ["humans"], 0)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([], "nothing yet to measure"),
        (["--against", "humans"], "no final answers"),
        (["--against", "reference"], "no item has a reference"),
        (["--by", "tsak"], 'Did you mean "task"'),
        (["--judge", "nobody"], "not a judge here"),
        (["--judges", "j.csv"], "--role judge"),
    ],
)
def test_what_cannot_be_measured_is_explained(cli, options, said):
    assert said in cli("calibrate", cli.study(), *options, status=2).err
    assert key_reads() == 0
