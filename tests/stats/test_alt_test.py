import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from reviewer.stats.alt_test import alt_test, discoveries


@given(st.lists(st.floats(0, 0.06), min_size=1, max_size=8))
def test_discoveries_are_those_of_scipys_benjamini_yekutieli(p_values):
    adjusted = stats.false_discovery_control(p_values, method="by")
    assert np.sum(adjusted < 0.05 - 1e-12) <= discoveries(p_values) <= np.sum(adjusted < 0.05 + 1e-12)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.booleans())
def test_the_advantage_is_that_of_the_definition_taken_item_by_item(seed, ordered):
    random = np.random.default_rng(seed)
    table = np.where(random.random((70, 5)) < 0.3, np.nan, random.integers(1, 5, (70, 5)))
    table[20:, 4] = np.nan  # too few items to be left out, but still one of the rest
    *people, judged = np.c_[table, np.where(random.random(70) < 0.1, np.nan, random.integers(1, 5, 70))].T

    def score(answer, rest):
        return -np.sqrt(np.mean((rest - answer) ** 2)) if ordered else np.mean(rest == answer)

    shares = []
    for place, own in enumerate(people):
        rests = [row[~np.isnan(row)] for row in np.delete(table, place, axis=1)]
        wins = [
            score(judge, rest) >= score(person, rest)
            for judge, person, rest in zip(judged, own, rests, strict=True)
            if rest.size and not np.isnan(judge + person)
        ]
        shares += [np.mean(wins)] if len(wins) >= 30 else []

    item, person = np.nonzero(~np.isnan(table))
    found = alt_test(item, person, table[item, person], judged, ordered=ordered, margin=0.2)
    assert (found.people, found.advantage) == (len(shares), pytest.approx(np.mean(shares)))


@pytest.mark.parametrize(("items", "shift", "won"), [(30, 0, 3), (30, 1, 0), (29, 0, None)])
def test_a_judge_that_matches_unanimous_people_stands_in_for_all_given_30_items(items, shift, won):
    item, truth = np.repeat(np.arange(items), 3), np.arange(items) % 3.0
    found = alt_test(item, np.tile(np.arange(3), items), truth[item], truth + shift, ordered=True, margin=0.2)
    assert (found and found.won) == won
