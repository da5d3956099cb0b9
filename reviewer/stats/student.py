"""Student's t, and the jackknife's standard error. scipy is imported on first use."""

import math

from reviewer.stats.arrays import Floats

# Spread below this is rounding error, not evidence.
NEGLIGIBLE = 1e-12
NORMAL_975 = 1.959963984540054


def t_quantile(freedom: float, share: float = 0.975) -> float:
    """The value that `share` of the t distribution lies below; by default, for a 95% interval."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, share))


def t_below(t: float, freedom: float) -> float:
    """The share of the t distribution that lies below `t`."""
    from scipy.special import stdtr

    return float(stdtr(freedom, t))


def jackknife_error(replicates: Floats) -> float:
    """SE² = (G−1)/G · Σ(a_g − ā)², from G estimates that each leave out one group (Tukey 1958)."""
    return math.sqrt((replicates.size - 1) * float(replicates.var()))
