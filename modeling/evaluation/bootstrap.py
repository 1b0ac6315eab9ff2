"""A class-stratified hierarchical bootstrap of balanced accuracy: over seeds, then records."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from modeling.metrics import Interval, percentile_interval, wilson_interval

DRAWS = 2000
FEWEST_TO_RESAMPLE = 5

# For one seed and attribute: each record's true class, and its score. That is 1 or 0 for a hit or
# a miss, or the difference of two such for a paired comparison.
Sample = tuple[Sequence[int], ArrayLike]


def interval(seeds: Sequence[Sequence[Sample]]) -> Interval:
    """The 95% interval of the mean over seeds, of the mean over attributes, of class means."""
    random = np.random.default_rng(0)
    # A seed that is drawn twice has its records drawn twice as well.
    redrawn = np.array(
        [
            np.mean([_redraw(sample, DRAWS * len(seeds), random) for sample in samples], axis=0)
            for samples in seeds
        ]
    )
    columns = np.arange(redrawn.shape[1])
    chosen = redrawn[random.integers(len(seeds), size=len(columns)), columns]
    return percentile_interval(chosen.reshape(DRAWS, len(seeds)).mean(1))


def rate_interval(seeds: Sequence[Sequence[Sample]]) -> Interval:
    """`interval` for a rate of hits.

    Resampling finds too little spread in a small class, and none where all records hit or all
    miss. There the interval is widened to hold Wilson's.
    """
    low, high = interval(seeds)
    classes = [
        (np.asarray(hits)[np.equal(truth, label)], 1 / len(seeds) / len(samples) / len(set(truth)))
        for samples in seeds
        for truth, hits in samples
        for label in set(truth)
    ]
    if low < high and all(len(hits) >= FEWEST_TO_RESAMPLE for hits, _ in classes):
        return low, high
    rate = min(1.0, float(sum(weight * hits.mean() for hits, weight in classes)))
    # Kish's effective size: a rare class weighs as much as a common one, and is less sure.
    size = 1 / sum(weight**2 / len(hits) for hits, weight in classes)
    least, most = wilson_interval(rate * size, size)
    return min(low, least), max(high, most)


def _redraw(sample: Sample, draws: int, random: np.random.Generator) -> np.ndarray:
    truth, scores = np.asarray(sample[0]), np.asarray(sample[1])
    class_means = []
    for label in np.unique(truth):
        values, counts = np.unique(scores[truth == label], return_counts=True)
        size = counts.sum()
        class_means.append(random.multinomial(size, counts / size, draws) @ values / size)
    return np.asarray(np.mean(class_means, axis=0))
