"""The exact (Clopper-Pearson) confidence interval for a probability."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import mpmath
import numpy as np

DIGITS = 6


def binomial_interval(hits: int, trials: int, confidence: float) -> tuple[Decimal, Decimal]:
    """Found by bisection, and rounded outwards."""
    miss = (1 - confidence) / 2
    low, high = _lower_end(hits, trials, miss), 1 - _lower_end(trials - hits, trials, miss)
    down, up = Context(DIGITS, ROUND_FLOOR), Context(DIGITS, ROUND_CEILING)
    return down.create_decimal_from_float(low), up.create_decimal_from_float(high)


def _lower_end(k: int, n: int, miss: float) -> float:
    """The p at which Pr(Binomial(n, p) >= k) = miss. It lies below k/n, where the terms fall."""
    if k == 0:
        return 0.0
    j = np.arange(k, min(n, k + 50 + 10 * math.isqrt(min(k, n - k))), dtype=float)
    with mpmath.workdps(30):
        log_choose = mpmath.log(mpmath.binomial(n, k))
        low, high = 0.0, k / n
        while low < (p := (low + high) / 2) < high:
            first = mpmath.exp(log_choose + k * mpmath.log(p) + (n - k) * mpmath.log1p(-p))
            tail = first * (1 + np.cumprod((n - j) / (j + 1) * (p / (1 - p))).sum())
            low, high = (p, high) if tail < miss else (low, p)
    return low
