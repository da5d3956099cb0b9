import json

import numpy as np
import pytest
from scipy import stats

from reviewer.stats.guessing import bang_index, james_index, shuffle_test


def test_both_indices_match_the_reference(shared_data):
    for case in json.loads((shared_data / "oracles/methods.json").read_text())["blinding"]["cases"]:
        table = np.array(case["table"], float)
        found = [james_index(table), bang_index(table, 0), bang_index(table, 1)]
        for index, expected in zip(found, [case["james"], *case["bang"]], strict=True):
            if expected[0] == "NaN":
                assert index is None
                continue
            assert [*index, *index.ci] == pytest.approx(expected, abs=1e-9), case["table"]


def test_even_guessing_among_three_systems_is_at_chance():
    table = np.array([[5.0] * 3] * 3 + [[0] * 3])
    assert (bang_index(table, 1).value, james_index(table).value) == pytest.approx((0, 0.5))


@pytest.mark.parametrize(("tasks", "right"), [(20, 14), (400, 217)])
def test_naming_both_runs_of_each_task_is_tested_as_one_coin_a_task(tasks, right):
    system = np.tile([0, 1], tasks)
    guessed = np.where(np.arange(2 * tasks) < 2 * right, system, 1 - system)
    found = shuffle_test(np.eye(2)[guessed], system, np.repeat(np.arange(tasks), 2))
    assert (found.right, found.expected) == (2 * right, tasks)
    assert found.p == pytest.approx(stats.binom.sf(right - 1, tasks, 0.5), abs=0.007)


def test_always_giving_one_name_is_no_evidence():
    system, task = np.tile([0, 1], 30), np.repeat(np.arange(30), 2)
    assert shuffle_test(np.eye(2)[np.zeros(60, int)], system, task) == (30, 30, None)
