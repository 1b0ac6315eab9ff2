"""What it takes to show that an error rate is under a target, with 95% confidence."""

from bisect import bisect_left

from pairveil.core.intervals import upper_bound

TAIL = 0.05


def highest_rate(errors: int, audited: int, annotations: int) -> float:
    """The exact one-sided limit, or the rate if every label left out were wrong, if that is less.

    So an audit of all the annotations gives their error rate itself.
    """
    return min(upper_bound(errors, audited, TAIL), (errors + annotations - audited) / annotations)


def sample_size(target: float, tolerated: int, annotations: int) -> int:
    """The smallest sample that passes with `tolerated` errors in it, or all if none does."""
    return bisect_left(
        range(annotations), True, key=lambda size: upper_bound(tolerated, size, TAIL) < target
    )


def errors_allowed(target: float, size: int, annotations: int) -> int | None:
    """The most errors with which a sample passes. None if it fails even with none."""
    if not size:
        return None
    failing = bisect_left(
        range(size + 1), True, key=lambda errors: highest_rate(errors, size, annotations) >= target
    )
    return failing - 1 if failing else None
