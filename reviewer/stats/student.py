"""Student's t, a fair coin's tail, and the jackknife's standard error.

scipy has the first two, but importing it takes longer than comparing a thousand items does.
"""

import math
from functools import cache
from itertools import count

from reviewer.stats.arrays import Floats

# Spread below this is rounding error, not evidence.
NEGLIGIBLE = 1e-12
NORMAL_975 = 1.959963984540054

_COUNTED_TOSSES = 200
_STIRLING_FROM = 200


@cache
def t_quantile(freedom: float, share: float = 0.975) -> float:
    """The value that `share` (½ or more) of the t distribution lies below; by default, for a 95% interval."""
    # The tail is convex, so Newton's steps from 0 never overshoot.
    t, step, peak = 0.0, math.inf, _log_t_scale(freedom) - math.log(freedom) / 2
    while step > 1e-10 * t:
        density = math.exp(peak - (freedom + 1) / 2 * math.log1p(t * t / freedom))
        step = (t_below(-t, freedom) - (1 - share)) / density
        t += step
    return t


def t_below(t: float, freedom: float) -> float:
    """The share of the t distribution that lies below `t`."""
    ratio = t * t / freedom
    if ratio == 0 or math.isinf(ratio):
        return float(t > 0) if ratio else 0.5
    a, x, rest = freedom / 2, 1 / (1 + ratio), ratio / (1 + ratio)
    front = math.exp(_log_t_scale(freedom) - a * math.log1p(ratio)) * math.sqrt(rest)
    if x < (a + 1) / (a + 2.5):
        tail = front * _beta_fraction(a, 0.5, x) / 2
    else:
        tail = (1 - front * _beta_fraction(0.5, a, rest)) / 2
    return tail if t < 0 else 1 - tail


def heads_at_most(heads: int, tosses: int) -> float:
    """The chance of so few from a fair coin, for fewer heads than tails."""
    if tosses <= _COUNTED_TOSSES:
        return sum(math.comb(tosses, each) for each in range(heads + 1)) / (1 << tosses)
    a, b = tosses - heads, heads + 1
    front = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b) - (a + b) * math.log(2)
    return math.exp(front) * _beta_fraction(a, b, 0.5)


def _log_t_scale(freedom: float) -> float:
    """−log B(freedom/2, ½). Two large log-gammas would cancel each other's digits."""
    a = freedom / 2
    if a < _STIRLING_FROM:
        return math.lgamma(a + 0.5) - math.lgamma(a) - math.lgamma(0.5)
    return math.log(a / math.pi) / 2 - 1 / (8 * a) + 1 / (192 * a**3)


def _beta_fraction(a: float, b: float, x: float) -> float:
    """I_x(a, b) · B(a, b) ÷ xᵃ(1 − x)ᵇ, as a continued fraction by Lentz's method.

    It converges quickly for x up to (a + 1) ÷ (a + b + 2).
    """
    upper, lower = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    value = lower / a
    for m in count(1):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        for term in (even, odd):
            upper, lower = 1 + term / upper, 1 / (1 + term * lower)
            value *= upper * lower
        if not abs(upper * lower - 1) > 1e-15:
            break
    return value


def jackknife_error(replicates: Floats) -> float:
    """SE² = (G−1)/G · Σ(a_g − ā)², from G estimates that each leave out one group (Tukey 1958)."""
    return math.sqrt((replicates.size - 1) * float(replicates.var()))
