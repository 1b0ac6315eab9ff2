"""The kinds of job. Each app declares its own in, or imports them into, its `jobs` module."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any

from django.utils.module_loading import autodiscover_modules

from pairveil.core.jobs.attempt import Attempt

JobFunction = Callable[[Attempt], dict[str, Any] | None]


@dataclass(frozen=True)
class Kind:
    name: str
    run: JobFunction
    queue: str
    max_failures: int
    every: timedelta | None
    when: Callable[[], bool]


_declared: dict[str, Kind] = {}


def job(
    name: str,
    *,
    queue: str = "default",
    max_failures: int = 3,
    every: timedelta | None = None,
    when: Callable[[], bool] = lambda: True,
) -> Callable[[JobFunction], JobFunction]:
    """Declare a job. It may run again after a crash, so it must pick up where it stopped.

    `name` is stored in rows and must never change. With `every`, it also runs on that schedule,
    whenever `when` says that there is work for it.
    """

    def declare(function: JobFunction) -> JobFunction:
        _declared[name] = Kind(name, function, queue, max_failures, every, when)
        return function

    return declare


@cache
def kinds() -> dict[str, Kind]:
    autodiscover_modules("jobs")
    return _declared
