"""The spread of a score, and its name. The web app imports this, so it needs no ml extra."""

import math
import statistics
from collections.abc import Iterable, Mapping
from typing import Any

Interval = tuple[float, float]
Z_95 = statistics.NormalDist().inv_cdf(0.975)
AGREEMENT_NOTE = (
    "The records have no questions, so utility is agreement with the unfiltered model on ordinary "
    "questions, whether or not it was right."
)


def utility_name(metrics: Mapping[str, Any], usual: str = "U.Rel") -> str:
    """What to call a run's `u_rel`."""
    return "Agreement" if metrics.get("utility") == "agreement" else usual


def mean_and_deviation(values: Iterable[float]) -> tuple[float, float]:
    """The mean and the sample standard deviation, which is 0 for a single value."""
    sample = [float(value) for value in values]
    return statistics.mean(sample), statistics.stdev(sample) if len(sample) > 1 else 0.0


def wilson_interval(hits: float, total: float) -> Interval:
    """The 95% interval of a proportion."""
    if not total:
        return 0.0, 1.0
    centre = (hits + Z_95**2 / 2) / (total + Z_95**2)
    half = Z_95 * math.sqrt(hits * (total - hits) / total + Z_95**2 / 4) / (total + Z_95**2)
    return (centre - half if hits else 0.0), (centre + half if hits < total else 1.0)


def percentile_interval(resampled: Iterable[float]) -> Interval:
    """The middle 95% of a statistic's bootstrap values."""
    cuts = statistics.quantiles(map(float, resampled), n=40, method="inclusive")
    return cuts[0], cuts[-1]


def interval_text(interval: Iterable[float], spec: str) -> str:
    """Empty where every resample agreed: that shows a lack of cases, and not certainty."""
    low, high = interval
    return f"{low:z{spec}} to {high:z{spec}}" if low < high else ""
