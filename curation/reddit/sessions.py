"""An HTTP session in which every request has a total deadline, and every reply a size cap."""

import io
from collections import Counter
from collections.abc import Mapping
from functools import partial
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3

from modeling.deadline import within

# A host that has timed out this many times in a row is not asked again in this session.
MAX_TIME_OUTS = 5
DEFAULT_WAIT = 10.0
_LONGEST_WAIT = 3600.0


class TooSlow(Exception):
    pass


class TooLarge(Exception):
    pass


class BoundedSession(requests.Session):
    """Follows no redirect. The cap counts what a reply unpacks to."""

    def __init__(self, max_seconds: float, max_bytes: int) -> None:
        super().__init__()
        self._max_seconds, self._max_bytes = max_seconds, max_bytes
        self._time_outs = Counter[str]()

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Keeps Requests from following a redirect, and from reading its body with no limit."""

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        host = urlsplit(request.url or "").netloc
        if self._time_outs[host] >= MAX_TIME_OUTS:
            raise TooSlow
        try:
            reply = within(self._max_seconds, partial(self._receive, request, options))
        except (TimeoutError, requests.Timeout, urllib3.exceptions.TimeoutError):
            self._time_outs[host] += 1
            raise TooSlow from None
        except urllib3.exceptions.HTTPError as error:
            raise requests.ConnectionError(error) from None
        del self._time_outs[host]
        return reply

    def _receive(
        self, request: requests.PreparedRequest, options: dict[str, Any]
    ) -> requests.Response:
        deadline, body = monotonic() + self._max_seconds, io.BytesIO()
        with super().send(request, **options | {"stream": True}) as reply:
            # read1 returns what has arrived, so a thread that was given up on ends too.
            while chunk := reply.raw.read1(65536, decode_content=True):
                body.write(chunk)
                if body.tell() > self._max_bytes:
                    raise TooLarge
                if monotonic() > deadline:
                    raise TimeoutError
        body.seek(0)
        reply.raw = body
        return reply


def seconds_asked(headers: Mapping[str, str]) -> float:
    """How long a server that answered 429 wants to be left alone."""
    for name in ("retry-after", "x-ratelimit-reset"):
        try:
            seconds = float(headers.get(name, ""))
        except ValueError:
            continue
        if seconds >= 0:
            return min(seconds, _LONGEST_WAIT)
    return DEFAULT_WAIT
