"""Scores and their uncertainty. Labels are any hashable values; rates are fractions."""

import math
import statistics
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

Labels = Iterable[Hashable]
Interval = tuple[float, float]
Z_95 = statistics.NormalDist().inv_cdf(0.975)


class ClassScores(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


def accuracy(truth: Labels, predicted: Labels) -> float:
    return statistics.fmean(each == guess for each, guess in zip(truth, predicted, strict=True))


def class_scores(truth: Labels, predicted: Labels) -> dict[Hashable, ClassScores]:
    """Scores for each class that is true or predicted somewhere. An empty ratio counts as 0."""
    pairs = list(zip(truth, predicted, strict=True))
    actual, claimed = Counter(each for each, _ in pairs), Counter(guess for _, guess in pairs)
    hits = Counter(each for each, guess in pairs if each == guess)
    return {
        label: ClassScores(
            precision=hits[label] / max(claimed[label], 1),
            recall=hits[label] / max(actual[label], 1),
            f1=2 * hits[label] / (actual[label] + claimed[label]),
            support=actual[label],
        )
        for label in actual + claimed
    }


def balanced_accuracy(truth: Labels, predicted: Labels) -> float:
    """The mean recall of the classes that occur in `truth`."""
    scores = class_scores(truth, predicted).values()
    return statistics.fmean(each.recall for each in scores if each.support)


def macro_f1(truth: Labels, predicted: Labels) -> float:
    return statistics.fmean(each.f1 for each in class_scores(truth, predicted).values())


def cohen_kappa(truth: Labels, predicted: Labels) -> float:
    """Agreement beyond chance; 0 when both sides hold one and the same class throughout."""
    truth, predicted = list(truth), list(predicted)
    claimed = Counter(predicted)
    chance = sum(n * claimed[label] for label, n in Counter(truth).items()) / len(truth) ** 2
    return (accuracy(truth, predicted) - chance) / (1 - chance) if chance < 1 else 0.0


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
