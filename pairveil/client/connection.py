"""Calls to one site: with time-outs, safe retries, and the server's own words for a refusal."""

import re
import uuid
from collections.abc import Callable, Sequence
from time import sleep
from typing import Any
from urllib.parse import urlsplit

import requests

CONNECT_SECONDS = 10
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60
_MAY_PASS = (429, 502, 503, 504)
# The first copy of a repeated call ran, or may have, and its reply cannot be had.
REPLY_LOST = ("already_done", "unfinished")


class ClientError(Exception):
    """`status` is None where no reply came. `errors` holds the API's field, code and message."""

    def __init__(
        self, message: str, status: int | None = None, errors: Sequence[dict[str, str]] = ()
    ) -> None:
        super().__init__(message)
        self.status, self.errors = status, list(errors)

    @property
    def code(self) -> str:
        return self.errors[0]["code"] if self.errors else ""


class Connection:
    def __init__(self, url: str, token: str, timeout: float, retries: int) -> None:
        address = urlsplit(url.strip())
        if address.scheme not in ("http", "https") or not address.hostname or address.username:
            raise ClientError("Give the site's address, such as https://pairveil.example.org")
        if not isinstance(token, str) or not re.fullmatch(r"[!-~]+", token := token.strip()):
            raise ClientError("Give a token. The site makes one under Account and tokens.")
        # People paste the address of the page that they are on.
        path = re.split(r"/(?:d|api)/", f"{address.path}/")[0].rstrip("/")
        self.url = f"{address.scheme}://{address.netloc}{path}"
        self._token, self._timeout, self._retries = token, timeout, retries
        self._session = requests.Session()

    def call(
        self, method: str, path: str, read: Callable[[Any], Any] | None = None, **sent: Any
    ) -> Any:
        """The reply's JSON, or what `read` makes of the reply. `read` may run again."""
        url, pause = f"{self.url}/api/v1/datasets/{path}", FIRST_PAUSE
        headers = {} if method == "GET" else {"Idempotency-Key": uuid.uuid4().hex}
        for tries_left in range(self._retries, -1, -1):
            try:
                with self._session.request(
                    method,
                    url,
                    headers=headers,
                    auth=self._sign,
                    timeout=(min(CONNECT_SECONDS, self._timeout), self._timeout),
                    # A redirect could lead the token, or people's photographs, to another host.
                    allow_redirects=False,
                    stream=True,
                    **sent,
                ) as reply:
                    if reply.status_code < 300:
                        return (read or self._json)(reply)
                    if reply.status_code not in _MAY_PASS or not tries_left:
                        raise self._refusal(reply)
                    asked = reply.headers.get("Retry-After", "")
                    pause = max(pause, int(asked[:9]) if asked.isdecimal() else 0)
            except requests.RequestException as error:
                if not tries_left or isinstance(error, requests.exceptions.SSLError | ValueError):
                    raise ClientError(f"{self.url} did not answer: {error}") from None
            sleep(min(pause, LONGEST_PAUSE))
            pause *= 2

    def _sign(self, request: Any) -> Any:
        """As `auth`, or else an entry in ~/.netrc would replace it."""
        request.headers["Authorization"] = f"Token {self._token}"
        return request

    def _json(self, reply: requests.Response) -> Any:
        try:
            return reply.json() if reply.content else None
        except ValueError:
            raise ClientError(f"{self.url} did not answer as Pairveil does.") from None

    def _refusal(self, reply: requests.Response) -> ClientError:
        status = reply.status_code
        if target := reply.headers.get("Location"):
            message = f"{self.url} redirects to {target}. If that is the site, give its address."
            return ClientError(message, status)
        try:
            errors = reply.json()["errors"]
            said = (": ".join(filter(None, (each["field"], each["message"]))) for each in errors)
            return ClientError(" ".join(said), status, errors)
        except (ValueError, KeyError, TypeError):
            return ClientError(f"{self.url} answered {status} {reply.reason}.", status)
