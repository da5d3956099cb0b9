import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from reviewer.stats.paired import detectable, holm, paired_passes, paired_t, sign_flip_p, wilson


@pytest.fixture(scope="module")
def reference(shared_data):
    return json.loads((shared_data / "oracles/methods.json").read_text())


def test_the_paired_test_matches_the_reference(reference):
    for case in reference["paired"]["cases"]:
        found = paired_t(np.array(case["differences"], float))
        expected = [case["mean"], *case["t_ci95"], case["t_p"], case["signflip_p"]]
        assert [found.value, *found.ci, found.p, found.p_check] == pytest.approx(expected, abs=1e-9)


def test_mcnemar_holm_and_wilson_match_the_reference(reference):
    table = reference["mcnemar"]
    assert paired_passes(np.array([1.0] * table["b"] + [-1] * table["c"] + [0] * 9)).p == pytest.approx(
        table["p"]
    )
    assert holm(reference["multiplicity"]["p"]) == pytest.approx(reference["multiplicity"]["holm"])
    for case in reference["wilson"]["cases"]:
        assert wilson(case["k"] / case["n"], case["n"]) == pytest.approx(case["ci95"], abs=1e-9)


def test_the_agresti_min_interval_is_walds_with_a_half_added_to_each_cell():
    won, lost, size = 7.5 / 23, 1.5 / 23, 23
    reach = stats.norm.ppf(0.975) * np.sqrt((won + lost - (won - lost) ** 2) / size)
    found = paired_passes(np.array([2.0] * 7 + [-2] + [0] * 13), step=2)
    assert found.ci == pytest.approx((2 * (won - lost - reach), 2 * (won - lost + reach)))
    assert found.value == pytest.approx(2 * 6 / 21)


@given(st.lists(st.integers(-6, 6), min_size=1, max_size=9))
def test_the_sign_flip_test_counts_every_flip(thirds):
    totals = [abs(np.dot(signs, thirds)) for signs in itertools.product((-1, 1), repeat=len(thirds))]
    assert sign_flip_p(np.array(thirds) / 3) == pytest.approx(np.mean(np.array(totals) >= abs(sum(thirds))))


@pytest.mark.parametrize(("won", "lost"), [(17, 7), (27, 13), (167, 133), (1045, 955)])
def test_on_wins_and_losses_the_sign_flip_test_is_near_the_binomial_at_any_size(won, lost):
    exact = stats.binomtest(won, won + lost).pvalue
    assert sign_flip_p(np.array([1.0] * won + [-1] * lost)) == pytest.approx(exact, abs=0.006)


def test_differences_without_spread_have_no_interval_and_the_sign_flip_p():
    same, none = paired_t(np.full(5, 0.1)), paired_t(np.zeros(9))
    assert (same.ci, same.p, none.ci, none.p) == (None, 1 / 16, None, 1)


def test_holm_does_not_count_a_pair_that_could_not_be_tested():
    assert holm([0.01, None, 0.04]) == [0.02, None, 0.04]


def test_the_detectable_difference_is_found_four_times_in_five():
    found = paired_t(np.random.default_rng(0).normal(size=30))
    power = stats.nct.sf(stats.t.ppf(1 - 0.025 / 3, 29), 29, detectable(found, tests=3) / found.se)
    assert power == pytest.approx(0.8, abs=0.01)
    assert detectable(paired_t(np.arange(5.0)), tests=1) is None
