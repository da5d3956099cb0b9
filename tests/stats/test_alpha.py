import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.stats import alpha as alpha_module
from reviewer.stats.alpha import alpha
from reviewer.stats.arrays import Answers

LEVELS = ["nominal", "ordinal", "interval", "ratio"]


def answers_from(rows):
    cells = [(i, r, v) for i, row in enumerate(rows) for r, v in enumerate(row) if v is not None]
    item, rater, given_values = np.array(cells, float).reshape(-1, 3).T
    values, option = np.unique(given_values, return_inverse=True)
    return Answers(item.astype(int), rater.astype(int), option, values)


def by_definition(rows, level):
    units = [kept for row in rows if len(kept := [v for v in row if v is not None]) > 1]
    pool = [v for unit in units for v in unit]
    if len(set(pool)) < 2:
        return None
    rank = {v: sum(w < v for w in pool) + pool.count(v) / 2 for v in pool}
    distance = {
        "nominal": lambda a, b: a != b,
        "ordinal": lambda a, b: (rank[a] - rank[b]) ** 2,
        "interval": lambda a, b: (a - b) ** 2,
        "ratio": lambda a, b: ((a - b) / (a + b)) ** 2 if a != b else 0,
    }[level]
    observed = sum(distance(a, b) / (len(unit) - 1) for unit in units for a in unit for b in unit)
    return 1 - (len(pool) - 1) * observed / sum(distance(a, b) for a in pool for b in pool)


def refitted_error(rows, tasks, level):
    rated = {task for row, task in zip(rows, tasks, strict=True) if sum(v is not None for v in row) > 1}
    replicates = [
        by_definition([row for row, task in zip(rows, tasks, strict=True) if task != out], level)
        for out in rated
    ]
    return None if None in replicates else np.sqrt((len(rated) - 1) * np.var(replicates))


@pytest.mark.parametrize(
    ("level", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849), ("ratio", 0.797)]
)
def test_alpha_gives_krippendorffs_published_figures(level, published):
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    rows = [[None if mark == "." else int(mark) for mark in unit] for unit in zip(*observers, strict=True)]
    found = alpha(answers_from(rows), level)
    assert (round(found.value, 3), found.items) == (published, 11)


_ROW = st.lists(st.sampled_from([None, 0, 1, 2, 3.5, 4, 10]), min_size=4, max_size=4)


@pytest.mark.parametrize("level", LEVELS)
@given(st.lists(st.tuples(_ROW, st.integers(0, 5)), min_size=1, max_size=9), st.booleans())
def test_the_jackknife_equals_refitting_without_each_task(level, table, with_tasks):
    rows, tasks = zip(*table, strict=True)
    found = alpha(answers_from(rows), level, np.array(tasks) if with_tasks else None)
    assert found.value == pytest.approx(by_definition(rows, level), abs=1e-9)
    if found.value is not None and found.value < 1:
        error = refitted_error(rows, tasks if with_tasks else range(len(rows)), level)
        assert found.se == pytest.approx(error, abs=1e-9)


@pytest.mark.parametrize("level", ["ordinal", "ratio"])
def test_working_in_blocks_changes_no_figure(level, monkeypatch):
    random = np.random.default_rng(1)
    rows = (random.random((30, 1)) + random.random((30, 3))).round(1).tolist()
    tasks = random.integers(0, 6, 30)
    monkeypatch.setattr(alpha_module, "_BLOCK", 50)
    assert alpha(answers_from(rows), level, tasks).se == pytest.approx(refitted_error(rows, tasks, level))


def test_options_of_equal_value_are_one_value_on_an_interval_scale():
    same = Answers(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), np.array([0, 1, 1, 0]), np.array([2.0, 2]))
    assert alpha(same, "interval").undefined == "every answer is the same"


def test_negative_values_have_no_ratio_alpha():
    assert "negative" in alpha(answers_from([[-1, 1], [2, 2]]), "ratio").undefined


@pytest.mark.parametrize("level", LEVELS)
def test_thousands_of_values_over_many_tasks_need_little_memory(level):
    random, items = np.random.default_rng(2), 20_000
    option = (random.integers(0, 2000, (items, 1)) + random.integers(0, 500, (items, 2))).ravel()
    answers = Answers(np.repeat(np.arange(items), 2), np.tile([0, 1], items), option, np.arange(2500.0))
    tracemalloc.start()
    found = alpha(answers, level, np.arange(items) // 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.ci[0] < found.value < found.ci[1]
    assert peak < 100e6  # a table of tasks by values alone would take 200 MB
