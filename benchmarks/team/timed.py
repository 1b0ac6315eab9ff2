"""How every tool's reviews are timed."""

import statistics
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from benchmarks.server import Refused, Reply

Result = dict[str, Any]
ANNOTATORS = 8
# Each of a server's threads opens its connection, and each process loads its word lists.
WARM_UP = 16


class Plan(NamedTuple):
    records: int
    samples: int
    seconds: float
    presses: int
    # Also the end of the queue and the export, which take minutes to get to.
    whole: bool

    @property
    def alone(self) -> int:
        """How many records `alone` uses up."""
        return WARM_UP + self.samples


class Cycle(NamedTuple):
    """The calls that get one record and accept its proposal."""

    record: object
    replies: Sequence[Reply]


# Each call does one person's next cycle.
Reviewer = Callable[[], Cycle]


def alone(reviewer: Reviewer, samples: int = 60) -> Result:
    return summary([reviewer().replies for _ in range(WARM_UP + samples)][WARM_UP:])


def together(reviewers: Sequence[Reviewer], seconds: float, most: int) -> Result:
    """Everyone works with no pause, until the time is up or `most` records are done."""
    began, turns = time.perf_counter(), iter(range(most))
    cycles: list[Cycle] = []
    refusals: list[Refused] = []

    def work(reviewer: Reviewer) -> None:
        while time.perf_counter() - began < seconds and next(turns, None) is not None:
            try:
                cycles.append(reviewer())
            except Refused as refusal:
                refusals.append(refusal)

    with ThreadPoolExecutor(len(reviewers)) as pool:
        list(pool.map(work, reviewers))
    elapsed = time.perf_counter() - began
    served = Counter(cycle.record for cycle in cycles)
    return summary([cycle.replies for cycle in cycles]) | {
        "seconds": elapsed,
        "submits_per_second": len(cycles) / elapsed,
        "handed_out_twice": sum(times > 1 for times in served.values()),
        "refused": len(refusals),
    }


def listing(call: Callable[[], Reply]) -> Result:
    return summary([[call()] for _ in range(7)])


def summary(samples: Sequence[Sequence[Reply]]) -> Result:
    """A sample's calls are added up."""
    times = [1000 * sum(reply.seconds for reply in replies) for replies in samples]
    return {
        "median_ms": statistics.median(times),
        "p95_ms": statistics.quantiles(times, n=20, method="inclusive")[-1],
        "queries": statistics.median(sum(reply.queries for reply in each) for each in samples),
    }
