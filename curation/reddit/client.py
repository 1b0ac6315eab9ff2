"""Reddit's API through PRAW, which signs in, keeps to the rate limit and retries a 5xx.

Replies stay plain dictionaries, as in a dump: a PRAW object asks Reddit for each key it lacks.
"""

import logging
from collections.abc import Iterator, Sequence
from time import sleep
from typing import Any

import praw
import prawcore
import requests
from django.conf import settings

from curation.reddit.posts import Thing, is_id, mapping, mappings, text
from curation.reddit.prerequisites import check_credentials
from curation.reddit.sessions import DEFAULT_WAIT, BoundedSession, TooLarge, TooSlow, seconds_asked
from pairveil.core.errors import UserError
from pairveil.core.jobs.attempt import Reschedule

# Of one request. A page of posts or a thread is a few megabytes at most.
MAX_SECONDS = 45.0
MAX_BYTES = 20_000_000
PAGE = 100
# Listings end near 1,000 posts.
MAX_PAGES = 12
# Requests for the comments of one post that Reddit folds away.
MAX_UNFOLDINGS = 8
# Longer waits, and more of them in a row, go back to the job queue.
LONGEST_SLEEP = 30.0
MAX_SLEEPS = 4
# Reddit counts requests over ten minutes.
RATE_WINDOW = 600
WAITING = "Waiting, as Reddit asked"

# Its notice of each retry would put a post's id in the log.
logging.getLogger("prawcore").setLevel(logging.ERROR)


class RequestFailed(UserError):
    """One request failed, and others may not."""


class Withheld(RequestFailed):
    """Reddit will not show this, so asking again is of no use."""


class _Session(BoundedSession):
    last_reply: requests.Response | None = None

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        self.last_reply = reply = super().send(request, **options)
        # prawcore fails on a wait that is not a number, and sits out one of any length.
        seconds = seconds_asked(reply.headers)
        if "retry-after" in reply.headers:
            reply.headers["retry-after"] = str(seconds)
        if "x-ratelimit-reset" in reply.headers:
            reply.headers["x-ratelimit-reset"] = str(min(round(seconds), RATE_WINDOW))
        return reply


class Client:
    def __init__(self) -> None:
        check_credentials()
        self._session = _Session(MAX_SECONDS, MAX_BYTES)
        # Addresses are always given, as a stray praw.ini could send the secret elsewhere.
        self._reddit = praw.Reddit(
            client_id=settings.REDDIT_CLIENT_ID,
            client_secret=settings.REDDIT_CLIENT_SECRET,
            user_agent=settings.REDDIT_USER_AGENT,
            reddit_url=settings.REDDIT_URL,
            oauth_url=settings.REDDIT_OAUTH_URL,
            check_for_updates=False,
            check_for_async=False,
            requestor_kwargs={"session": self._session},
        )
        self._reddit.read_only = True

    def close(self) -> None:
        self._session.close()

    def listing(self, subreddit: str, sort: str, window: str) -> Iterator[Thing]:
        seen: set[str] = set()
        after: dict[str, str] = {}
        for _ in range(MAX_PAGES):
            page = self._ask(f"r/{subreddit}/{sort}", {"t": window, "limit": PAGE, **after})
            for post in _things(page, "t3"):
                if post["id"] not in seen:
                    seen.add(post["id"])
                    yield post
            cursor = text(page["data"], "after")
            if cursor in ("", after.get("after")):
                return
            after = {"after": cursor}

    def comments(self, post_id: str) -> Iterator[Thing]:
        """Everyone's, at any depth. The Q&A order puts the author's threads first."""
        folded: list[Thing] = []
        yield from _walk(self._thread(f"comments/{post_id}/"), folded)
        for _ in range(MAX_UNFOLDINGS):
            if not folded:
                return
            try:
                yield from _walk(self._unfold(post_id, folded), folded)
            except Withheld:
                return

    def info(self, kind: str, ids: Sequence[str]) -> dict[str, Thing]:
        """Up to PAGE posts (t3) or comments (t1), by id. Reddit leaves some out without a word."""
        reply = self._ask("api/info/", {"id": ",".join(f"{kind}_{each}" for each in ids)})
        return {thing["id"]: thing for thing in _things(reply, kind) if thing["id"] in ids}

    def _thread(self, path: str) -> list[Thing]:
        reply = self._ask(path, {"limit": 2048, "sort": "qa"})
        return _children(reply[-1] if isinstance(reply, list) and reply else None)

    def _unfold(self, post_id: str, folded: list[Thing]) -> list[Thing]:
        """Take from `folded` what one request can open."""
        if not folded[0].get("children"):
            parent = text(folded.pop(0), "parent_id").removeprefix("t1_")
            return self._thread(f"comments/{post_id}/_/{parent}") if is_id(parent) else []
        ids = [str(each) for stub in folded for each in stub.get("children") or ()]
        folded[:] = [stub for stub in folded if not stub.get("children")]
        if ids[PAGE:]:
            folded.append({"children": ids[PAGE:]})
        form = {"link_id": f"t3_{post_id}", "children": ",".join(ids[:PAGE]), "sort": "qa"}
        reply = mapping(self._ask("api/morechildren/", form=form))
        return mappings(mapping(mapping(reply.get("json")).get("data")).get("things"))

    def _ask(
        self, path: str, query: dict[str, Any] | None = None, form: dict[str, Any] | None = None
    ) -> Any:
        method = "POST" if form else "GET"
        for _ in range(MAX_SLEEPS):
            try:
                return self._reddit.request(method=method, path=path, params=query, data=form)
            except prawcore.RequestException as error:
                raise _unanswered(error.original_exception) from None
            except prawcore.OAuthException:
                raise _bad_credentials() from None
            except Exception:  # PRAW raises almost any type for a reply that it does not expect.
                if (reply := self._session.last_reply) is None:
                    raise
                if reply.status_code != 429:
                    raise _explained(reply) from None
                seconds = seconds_asked(reply.headers)
            if seconds > LONGEST_SLEEP:
                break
            sleep(seconds)
        raise Reschedule(max(seconds, DEFAULT_WAIT), WAITING)


def _unanswered(error: Exception) -> RequestFailed:
    if isinstance(error, TooSlow):
        return RequestFailed("Reddit took too long to answer. Try again later.")
    if isinstance(error, TooLarge):
        return RequestFailed(f"Reddit's answer is over {MAX_BYTES:,} bytes, so it was dropped.")
    return RequestFailed("Reddit cannot be reached. Check the network, or try again later.")


def _explained(reply: requests.Response) -> UserError:
    """A plain UserError ends the job, as no later request would fare better."""
    status, signing_in = reply.status_code, reply.url.endswith("/access_token")
    try:
        body = mapping(reply.json())
    except (ValueError, RecursionError):
        body = {}
    if status == 401:
        return _bad_credentials()
    if status >= 500:
        return RequestFailed(f"Reddit is down or overloaded ({status}). Try again later.")
    # The API refuses in JSON. A web page comes from the firewall in front of it.
    if status == 403 and (signing_in or not body):
        return (UserError if signing_in else RequestFailed)(
            "Reddit refuses access to this app or network. Check that Reddit has approved the "
            "app, and that REDDIT_USER_AGENT names it."
        )
    if signing_in:
        return RequestFailed(f"Reddit's answer to signing in ({status}) cannot be used.")
    if (reason := text(body, "reason")) in ("private", "banned", "quarantined", "gated"):
        return Withheld(f"It is {reason}.")
    if status in (301, 302, 404):
        return Withheld("It does not exist. Check the spelling.")
    if status in (403, 451):
        return Withheld("Reddit refuses access" + (" for legal reasons." if status == 451 else "."))
    if status == 400:
        return RequestFailed("Reddit rejected the request (400). Try again later.")
    return RequestFailed(f"Reddit's answer ({status}) cannot be used. Try again later.")


def _bad_credentials() -> UserError:
    return UserError(
        "Reddit refused to sign in. Check REDDIT_CLIENT_ID and REDDIT_CLIENT_SECRET, and that "
        "Reddit has approved the app."
    )


def _children(listing: object) -> list[Thing]:
    children = mapping(mapping(listing).get("data")).get("children")
    if not isinstance(children, list):
        raise RequestFailed("Reddit's answer cannot be read. Try again later.")
    return mappings(children)


def _things(listing: object, kind: str) -> list[Thing]:
    things = [
        mapping(child.get("data")) for child in _children(listing) if child.get("kind") == kind
    ]
    return [thing for thing in things if is_id(text(thing, "id"))]


def _walk(children: list[Thing], folded: list[Thing]) -> Iterator[Thing]:
    for child in children:
        data = mapping(child.get("data"))
        if child.get("kind") == "more":
            folded.append(data)
            continue
        yield data
        if data.get("replies"):
            yield from _walk(_children(data["replies"]), folded)
