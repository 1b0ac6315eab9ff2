"""The columns of the paper's Table 2, with bootstrap intervals.

`predictions` has a row for each seed and a column for each image; True is private.
"""

from typing import Any

import numpy as np

from modeling.metrics import mean_and_deviation, percentile_interval

COLUMNS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "f1_macro": "Macro-F1",
    "precision_private": "Private: precision",
    "recall_private": "Private: recall",
    "f1_private": "Private: F1",
    "precision_public": "Public: precision",
    "recall_public": "Public: recall",
    "f1_public": "Public: F1",
}
RESAMPLES = 2000


def evaluate(private: np.ndarray, predictions: np.ndarray) -> dict[str, Any]:
    """Each column's mean over the seeds, with its deviation, 95% interval and value by seed."""
    by_seed = _observed(private, predictions)
    spread = {name: mean_and_deviation(values) for name, values in by_seed.items()}
    resampled = _resampled(private, predictions)
    return {
        **{name: mean for name, (mean, _) in spread.items()},
        "images": len(private),
        "intervals": {name: percentile_interval(values) for name, values in resampled.items()},
        "deviations": {name: deviation for name, (_, deviation) in spread.items()},
        "per_seed": {name: values.tolist() for name, values in by_seed.items()},
    }


def point_scores(private: np.ndarray, predictions: np.ndarray) -> dict[str, float]:
    return {name: float(each.mean()) for name, each in _observed(private, predictions).items()}


def difference(private: np.ndarray, first: np.ndarray, second: np.ndarray) -> dict[str, Any]:
    """`first` minus `second`, with intervals from resampling the same images for both."""
    ours, theirs = point_scores(private, first), point_scores(private, second)
    left, right = _resampled(private, first), _resampled(private, second)
    return {
        **{name: ours[name] - theirs[name] for name in COLUMNS},
        "intervals": {name: percentile_interval(left[name] - right[name]) for name in COLUMNS},
    }


def _observed(private: np.ndarray, predictions: np.ndarray) -> dict[str, np.ndarray]:
    right = predictions == private
    return _columns(private, right[:, private].sum(axis=1), right[:, ~private].sum(axis=1))


def _resampled(private: np.ndarray, predictions: np.ndarray) -> dict[str, np.ndarray]:
    """Each column's mean over the seeds, in each resample. Classes keep their sizes."""
    rng, right, hits = np.random.default_rng(0), predictions == private, []
    for of_class in (right[:, private], right[:, ~private]):
        size = of_class.shape[1]
        draws = (rng.integers(size, size=size) for _ in range(RESAMPLES))
        hits.append(np.array([of_class[:, draw].sum(axis=1) for draw in draws]))
    return {name: values.mean(axis=1) for name, values in _columns(private, *hits).items()}


def _columns(
    private: np.ndarray, private_hits: np.ndarray, public_hits: np.ndarray
) -> dict[str, np.ndarray]:
    hits = {"private": private_hits, "public": public_hits}
    actual = {"private": private.sum(), "public": (~private).sum()}
    columns = {"accuracy": (private_hits + public_hits) / len(private)}
    for kind, other in (("private", "public"), ("public", "private")):
        claimed = hits[kind] + actual[other] - hits[other]
        columns[f"precision_{kind}"] = hits[kind] / np.maximum(claimed, 1)
        columns[f"recall_{kind}"] = hits[kind] / actual[kind]
        columns[f"f1_{kind}"] = 2 * hits[kind] / (actual[kind] + claimed)
    columns["balanced_accuracy"] = (columns["recall_private"] + columns["recall_public"]) / 2
    columns["f1_macro"] = (columns["f1_private"] + columns["f1_public"]) / 2
    return {name: columns[name] for name in COLUMNS}
