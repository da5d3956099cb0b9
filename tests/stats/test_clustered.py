import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from reviewer.stats.clustered import clustered_gap, clustered_mean, share_interval
from reviewer.stats.paired import wilson


def test_items_that_always_go_with_their_task_count_as_that_many_tasks():
    task = np.repeat(np.arange(20), 10)
    # p(1 − p) ÷ v, with v = 20/19 · p(1 − p) ÷ 20.
    assert share_interval(task < 5, task) == pytest.approx(wilson(0.25, 19, stats.t.ppf(0.975, 19)))


def test_an_interval_is_never_narrower_than_for_independent_items():
    task = np.repeat(np.arange(20), 10)
    assert share_interval(np.arange(200) % 2 == 0, task) == pytest.approx(
        wilson(0.5, 200, stats.t.ppf(0.975, 19))
    )


def test_many_independent_items_give_the_published_wilson_intervals(shared_data):
    for case in json.loads((shared_data / "oracles/methods.json").read_text())["wilson"]["cases"]:
        if case["n"] > 500:
            items = np.arange(case["n"])
            assert share_interval(items < case["k"], items) == pytest.approx(case["ci95"], abs=5e-5)


def test_one_task_gives_no_interval():
    assert share_interval(np.array([True, False]), np.zeros(2, int)) is None


def test_with_one_item_a_task_the_mean_is_tested_by_students_t():
    values = np.array([0.5, 1, -0.25, 0.75, 0, 1.5, 0.25, 0.5])
    assert clustered_mean(values, np.arange(8)).p == pytest.approx(stats.ttest_1samp(values, 0).pvalue)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=3, max_size=20))
def test_with_one_item_a_side_in_each_task_the_gap_is_the_paired_difference(pairs):
    values, task = np.array(pairs, float), np.arange(len(pairs))
    gap = clustered_gap(values.ravel(), np.tile([True, False], len(pairs)), np.repeat(task, 2))
    paired = clustered_mean(values[:, 0] - values[:, 1], task)
    assert (gap.value, gap.p) == pytest.approx((paired.value, paired.p))
