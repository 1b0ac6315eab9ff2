"""Exact (Clopper–Pearson) binomial intervals. SciPy would add 100 MB to the web app for this."""

import math


def exact_interval(hits: int, trials: int, confidence: float = 0.95) -> tuple[float, float]:
    """The two-sided interval for a proportion. With no trials it is (0, 1)."""
    tail = (1 - confidence) / 2
    return 1 - upper_bound(trials - hits, trials, tail), upper_bound(hits, trials, tail)


def upper_bound(hits: int, trials: int, tail: float) -> float:
    """The rate at which `hits` or fewer are seen with probability `tail`."""
    if hits >= trials:
        return 1.0
    low, high = hits / trials, 1.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _at_most(hits, trials, middle) > tail else (low, middle)
    return high


def _at_most(hits: int, trials: int, rate: float) -> float:
    """The binomial tail, for a rate above hits / trials, where its terms only shrink."""
    if rate >= 1:
        return 0.0
    ways = math.lgamma(trials + 1) - math.lgamma(hits + 1) - math.lgamma(trials - hits + 1)
    total = term = math.exp(ways + hits * math.log(rate) + (trials - hits) * math.log1p(-rate))
    for count in range(hits, 0, -1):
        term *= count * (1 - rate) / ((trials - count + 1) * rate)
        total += term
        if term < total * 1e-16:
            break
    return total
