"""Rates, their differences and medians, each with a 95% interval."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pairveil.core.intervals import exact_interval


@dataclass(frozen=True)
class Estimate:
    value: float
    # None where there is too little to bound it.
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Rate:
    hits: int
    trials: int
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, hits: int, trials: int) -> Self | None:
        return cls(hits, trials, hits / trials, *exact_interval(hits, trials)) if trials else None


def difference(first: Rate | None, second: Rate | None) -> Estimate | None:
    """First less second. The interval adds the two exact ones' margins in squares (MOVER)."""
    if first is None or second is None:
        return None
    gap = first.value - second.value
    below = math.hypot(first.value - first.low, second.high - second.value)
    above = math.hypot(first.high - first.value, second.value - second.low)
    return Estimate(gap, gap - below, gap + above)


def median(values: Sequence[float]) -> Estimate | None:
    """Its interval lies between two of the values, so it assumes no distribution."""
    if not values:
        return None
    ordered = sorted(values)
    rank = _outer_rank(len(ordered))
    low, high = (ordered[rank - 1], ordered[-rank]) if rank else (None, None)
    return Estimate(statistics.median(ordered), low, high)


def _outer_rank(count: int) -> int:
    """The normal approximation to the binomial's 2.5% point, which errs towards width."""
    return max(0, math.floor((count + 1 - 1.96 * math.sqrt(count)) / 2))
