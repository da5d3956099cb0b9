import csv
import json

import numpy as np
import pytest

from reviewer.stats.davidson import FIRST_WINS, SECOND_WINS, TIE, Contests, davidson


def contests_of(rows, systems):
    return Contests(*np.array(rows).T, systems=systems)


@pytest.mark.parametrize("side", [0, 1])
def test_without_ties_it_is_bradley_terry_with_or_without_home_advantage(shared_data, side):
    expected = json.loads((shared_data / "oracles/methods.json").read_text())["bradley_terry"]
    team = expected["teams"].index
    rows = [
        (team(games["home.team"]), team(games["away.team"]), outcome, side, task)
        for task, games in enumerate(expected["data"])
        for outcome in [FIRST_WINS] * games["home.wins"] + [SECOND_WINS] * games["away.wins"]
    ]
    fit = davidson(contests_of(rows, 7))
    expected = expected["with_order"] if side else expected
    assert fit.ability[0] == pytest.approx(expected["ability"], abs=1e-7)
    assert (fit.left[0] if side else fit.left) == pytest.approx(expected.get("order_effect"))


def test_with_ties_it_matches_the_reference_on_mt_bench(shared_data):
    expected = json.loads((shared_data / "oracles/methods.json").read_text())["davidson"]
    outcomes = {"model_a": FIRST_WINS, "tie": TIE, "model_b": SECOND_WINS}
    with (shared_data / "ratings/mtbench_pairs/ratings.csv").open() as file:
        rows = [
            (
                *map(expected["systems"].index, row["system"].split("|")),
                outcomes[row["value"]],
                0,
                int(row["task"]),
            )
            for row in csv.DictReader(file)
        ]
    fit = davidson(contests_of(rows, 6))
    assert [*fit.ability[0], fit.nu[0]] == pytest.approx([*expected["ability"], expected["nu"]], abs=1e-7)


def test_each_replicate_is_the_fit_without_one_task():
    random = np.random.default_rng(0)
    meetings = [(0, 1), (1, 2), (2, 0)] * 4
    rows = [
        (a, b, random.integers(3), random.choice([-1, 1]), task) for task in range(8) for a, b in meetings
    ]
    fit = davidson(contests_of(rows, 3))
    without = davidson(contests_of([row for row in rows if row[-1] != 4], 3))
    assert [*fit.ability[5], fit.left[5]] == pytest.approx([*without.ability[0], without.left[0]], abs=1e-7)


def test_a_system_that_never_loses_has_no_finite_ability():
    rows = [row for task in range(6) for row in [(0, 1, FIRST_WINS, 0, task), (1, 2, task % 3, 0, task)]]
    assert davidson(contests_of(rows, 3)) is None


def test_systems_that_never_meet_are_not_connected_and_not_fitted():
    apart = contests_of([(a, a + 1, task % 3, 0, task) for task in range(6) for a in (0, 2)], 4)
    assert (apart.connected(), davidson(apart)) == (False, None)
