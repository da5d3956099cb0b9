import json
import random
from collections import Counter

import numpy as np
import pytest
from scipy import sparse

from reviewer.blinding.audit.sample import MOST_CHARACTERS, MOST_RUNS, AuditSample, pick_audit_sample
from reviewer.blinding.audit.stages import audit_stage
from reviewer.blinding.plan import PlanItem
from reviewer.model.item import Section
from reviewer.stats import leakage
from tests.blinding.runs import edit, new_file
from tests.driving import write_runs

SYSTEMS = ("System 1", "System 2", "System 3")
WORDS = [a + b + c for a in "bdfgkl" for b in "aeiou" for c in "mnprst"]


def study(
    tasks, habit=lambda task, system: "", attempts=1, seed=0, ran=lambda task, system: True, kind="prose"
):
    """Every task has its own subject. Systems differ only by `habit`."""
    rng = random.Random(seed)
    samples = []
    for task in range(tasks):
        subject = rng.sample(WORDS, 12)
        for system in [system for system in SYSTEMS if ran(task, system)] * attempts:
            words = " ".join(rng.choices(subject, k=15) + rng.choices(WORDS, k=10))
            text = (edit(words) if kind == "diff" else words + "\n") + habit(task, system)
            samples.append(AuditSample(str(task), system, [Section("Answer", kind, "product", text)]))
    return samples


def test_a_phrase_in_a_third_of_one_systems_runs_is_found_whole():
    phrase = "Let me double-check that"
    audit = audit_stage(study(60, lambda task, system: phrase * (system == "System 2" and task % 3 == 0)), 1)
    tell = next(tell for tell in audit.tells if tell.phrase)
    assert audit.leak
    assert (tell.text, tell.system) == (f'contains "{phrase}"', "System 2")
    assert tell.shares == {"System 1": 0, "System 2": pytest.approx(1 / 3), "System 3": 0}


def test_scratch_files_are_named_in_plain_words():
    def habit(task, system):
        return new_file("repro.py", "print(1)") * (system == "System 1" and task % 5 < 2)

    tells = audit_stage(study(60, habit, kind="diff"), 1).tells
    assert any("scratch file" in tell.text and tell.shares["System 1"] == 0.4 for tell in tells)


def test_a_style_is_learnt_from_other_tasks():
    audit = audit_stage(study(20, lambda task, system: f"{WORDS[int(system[-1])]}x indeed" * 2), 1)
    assert (audit.accuracy > 0.9, audit.chance, audit.p) == (True, pytest.approx(1 / 3), 0.002)


def test_systems_that_are_alike_seldom_raise_an_alarm():
    audits = [audit_stage(study(12, seed=seed), seed) for seed in range(40)]
    assert sum(audit.leak for audit in audits) <= 4
    assert np.mean([audit.accuracy for audit in audits]) == pytest.approx(1 / 3, abs=0.05)


def test_a_system_is_not_blamed_for_the_subjects_of_the_tasks_it_ran():
    samples = study(
        60, lambda task, _: "astronomy " * (task < 20), ran=lambda t, s: s != "System 3" or t < 20
    )
    assert not audit_stage(samples, 1).leak


def test_one_task_is_folded_by_attempt_and_says_so():
    audit = audit_stage(study(1, lambda _, system: "indeed" * (system == "System 1"), attempts=8), 1)
    assert (audit.leak, audit.folds) == (True, "attempt")
    assert "by attempt" in audit.note


def test_a_few_stray_runs_of_other_tasks_do_not_hide_a_leak_in_the_main_one():
    strays = [AuditSample("stray", "System 9", [Section("Answer", "prose", "product", "Done.")])]
    audit = audit_stage(
        [*study(1, lambda _, system: "indeed" * (system == "System 1"), attempts=8), *strays], 1
    )
    assert (audit.leak, audit.folds, audit.tasks) == (True, "attempt", 1)
    assert "only the one with most attempts" in audit.note


def test_systems_that_share_no_task_are_compared_across_tasks():
    samples = study(45, lambda _, s: "indeed" * (s == "System 1"), ran=lambda task, s: s == SYSTEMS[task % 3])
    audit = audit_stage(samples, 1)
    assert audit.tells[0].phrase == "indeed"
    assert "may come from the tasks" in audit.note


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        ([], "fewer than two systems"),
        (study(9, ran=lambda _, system: system == "System 1"), "fewer than two systems"),
        (study(1), "too few tasks"),
        (study(3), "too few tasks"),
    ],
)
def test_too_little_to_go_on_gives_a_reason_and_no_figures(samples, reason):
    audit = audit_stage(samples, 1).to_json()
    assert reason in audit["undefined"]
    assert (audit["accuracy"], audit["p"], audit["tells"], audit["leak"]) == (None, None, [], False)


def test_items_with_nothing_to_read_are_no_leak():
    audit = audit_stage([AuditSample(str(task), system, []) for task in range(9) for system in SYSTEMS], 1)
    assert (audit.leak, audit.p) == (False, 1)


def test_the_result_is_json_and_owes_nothing_to_order():
    samples = study(12, lambda _, system: "indeed" * (system == "System 1"))
    assert json.dumps(audit_stage(samples, -7).to_json()) == json.dumps(
        audit_stage(samples[::-1], -7).to_json()
    )


def test_a_sample_keeps_a_bounded_part_with_the_runs_own_lines():
    diff = "".join(f" unchanged {number}\n" for number in range(50_000))
    sample = AuditSample("t", "s", [Section("Change", "diff", "product", diff + "+mine\n" + diff)])
    assert len(sample.text) <= MOST_CHARACTERS
    assert "+mine" in sample.text


@pytest.mark.parametrize("tasks", [1, 2000])
def test_a_large_study_is_sampled_evenly_by_whole_tasks(tasks):
    items = [PlanItem(f"{n % tasks}/{s}/{n}", str(n % tasks), s) for n in range(2000) for s in "ABC"]
    picked = pick_audit_sample(items, random.Random(1))
    assert picked == pick_audit_sample(items[::-1], random.Random(1))
    assert Counter(item.system for item in picked) == dict.fromkeys("ABC", MOST_RUNS // 3)
    assert len({item.task for item in picked}) == min(tasks, MOST_RUNS // 3)


def test_the_shortcut_for_held_out_folds_matches_refitting():
    rng = np.random.default_rng(1)
    features, folds, labels = rng.random((60, 30)) < 0.3, np.arange(60) // 3, np.arange(60) % 3
    features[:, :3] |= np.eye(3, dtype=bool)[labels] & (rng.random((60, 1)) < 0.6)
    rows = features * np.log(61 / (features.sum(axis=0) + 0.5))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    right = 0
    for fold in range(20):
        train, targets = rows[folds != fold], np.eye(3)[labels[folds != fold]] - 1 / 3
        weights = np.linalg.solve(train.T @ train + np.eye(30), train.T @ targets)
        right += ((rows[folds == fold] @ weights).argmax(axis=1) == labels[folds == fold]).sum()
    labellings = leakage.shuffle_within(labels, folds, 9, rng)
    guessing = leakage.guess_labels(sparse.csc_array(features.astype(float)), np.ones(30), labellings, folds)
    assert guessing.accuracy == pytest.approx(right / 60)


def test_a_leak_that_no_one_feature_proves_lists_the_likeliest_as_unconfirmed(cli, shared_data):
    cli("new", "five", shared_data / "runs/five-harnesses", "--seed", 1)
    stages = cli.json("audit", "five")["stages"]
    assert (stages["product"]["leak"], stages["product"]["tells"]) == (False, [])
    assert stages["process"]["leak"] and not any(tell["confirmed"] for tell in stages["process"]["tells"])
    said = " ".join(cli("audit", "five").out.split())
    for words in ("agent_deps_mount", "(unconfirmed)", "--hide", "no process criteria", "--guess", "report"):
        assert words in said


def test_no_tell_is_offered_where_no_leak_is_found():
    audits = [audit_stage(study(8, seed=seed), seed) for seed in range(10)]
    assert {audit.tells for audit in audits if not audit.leak} == {()}


def test_a_section_that_one_system_never_has_is_a_leak_however_few_the_tasks(cli):
    runs = [
        {"task": task, "system": system, field: text}
        for task in "12"
        for system, field, text in (("alder", "diff", edit("mended")), ("birch", "output", "Done."))
    ]
    made = " ".join("".join(cli("new", "s", write_runs("runs.jsonl", runs))[1:]).split())
    assert "a leak remains: systems can be told apart by the work product" in made
    assert "diff beside its transcript" in made
    stage = cli.json("audit", "s")["stages"]["product"]
    assert (stage["leak"], stage["accuracy"]) == (True, None)
    assert [tell["text"] for tell in stage["tells"]] == ['has the section "Change"']
    assert "all have the same parts" in cli("audit", "s", "--strict", status=1).out
