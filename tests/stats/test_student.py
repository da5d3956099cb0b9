import math
import subprocess
import sys

import pytest
from scipy.special import bdtr, stdtr, stdtrit

from reviewer.stats.student import heads_at_most, t_below, t_quantile
from tests.results.scored import scored_study

FREEDOMS = [*range(1, 40), 99, 399, 400, 401, 5_000, 24_999, 1_000_000]


def test_the_t_distribution_is_scipys():
    for freedom in FREEDOMS:
        for t in (0, 1e-6, 0.3, 1, 1.7, 1.74, 1.96, 2.5, 4, 9, 30, 1e4, math.inf):
            for signed in (t, -t):
                expected = pytest.approx(stdtr(freedom, signed), rel=1e-9, abs=1e-300)
                assert t_below(signed, freedom) == expected


def test_its_quantiles_are_scipys():
    for freedom in FREEDOMS:
        for share in (0.8, 0.975, 0.9975, 1 - 0.025 / 5_000):
            assert t_quantile(freedom, share) == pytest.approx(stdtrit(freedom, share), rel=1e-9)


def test_a_fair_coins_tail_is_scipys_and_exact_for_few_tosses():
    assert heads_at_most(0, 5) == 1 / 32
    for tosses in (1, 2, 7, 200, 201, 202, 3_000, 25_001):
        for heads in {0, tosses // 3, int(tosses * 0.48), (tosses - 1) // 2}:
            expected = pytest.approx(bdtr(heads, tosses, 0.5), rel=1e-9, abs=1e-300)
            assert heads_at_most(heads, tosses) == expected


def test_a_report_is_written_without_the_cost_of_importing_scipy(cli):
    study = scored_study(cli, {"x": ["yes", "no", "partly"], "y": ["no"] * 3})
    script = f"from reviewer.cli.main import run; run(['report', '{study}']); import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "numpy" in loaded.stdout.split() and "scipy" not in loaded.stdout.split()
