"""Estimate recall from a sample of the labels and a sample of the empty ones."""

from collections.abc import Mapping
from typing import Any

from pairveil.core.intervals import exact_interval


def estimate(labels: Mapping[str, Any], empties: Mapping[str, Any]) -> dict[str, Any]:
    """Recall is right labels over right and missed ones. It takes an attribute's two report rows.

    With no audited label, precision is unknown, and every label is taken to be right.
    """
    audited, right = labels["audited"], labels["audited"] - labels["errors"]
    # Two intervals at 97.5% hold together at 95% or more, and recall is monotone in both.
    confidence = 0.975 if audited else 0.95
    low, high = exact_interval(right, audited, confidence) if audited else (1.0, 1.0)
    few, many = exact_interval(empties["errors"], empties["audited"], confidence)

    def recall(precision: float, miss_rate: float) -> float | None:
        found = labels["annotations"] * precision
        due = found + empties["empty"] * miss_rate
        return found / due if due else None

    rate, best = empties["error_rate"], recall(high, few)
    return {
        "estimated_missed": None if rate is None else empties["empty"] * rate,
        "precision": right / audited if audited else None,
        "precision_interval": list(exact_interval(right, audited)),
        "recall": None if rate is None else recall(right / audited if audited else 1.0, rate),
        "recall_interval": [recall(low, many) or 0.0, 1.0 if best is None else best],
    }
