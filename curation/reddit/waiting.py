"""How long a server that answered 429 wants to be left alone."""

from collections.abc import Mapping

DEFAULT_SECONDS = 10.0
LONGEST_SECONDS = 3600.0


def seconds_asked(headers: Mapping[str, str]) -> float:
    for name in ("retry-after", "x-ratelimit-reset"):
        try:
            seconds = float(headers.get(name, ""))
        except ValueError:
            continue
        if seconds >= 0:
            return min(seconds, LONGEST_SECONDS)
    return DEFAULT_SECONDS
