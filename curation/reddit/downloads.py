"""Fetch a post's image: from allowed hosts only, and within limits on bytes and time."""

from collections.abc import Sequence
from time import sleep
from urllib.parse import urljoin, urlsplit

import requests
from django.conf import settings

from curation.reddit import hosts
from curation.reddit.sessions import BoundedSession, TooLarge, TooSlow, seconds_asked
from pairveil.core.errors import UserError

MAX_BYTES = 50 * 1024 * 1024
MAX_SECONDS = 60.0
SILENCE_SECONDS = 15.0
MAX_REQUESTS = 6
LONGEST_WAIT = 60.0
GONE = "gone"


class Downloader(BoundedSession):
    def __init__(self) -> None:
        super().__init__(MAX_SECONDS, MAX_BYTES)
        # Reddit answers a browser's Accept header with a web page.
        self.headers.update({"User-Agent": settings.REDDIT_USER_AGENT, "Accept": "image/*"})

    def image(self, urls: Sequence[str]) -> bytes:
        """The first of the addresses that answers. Errors never quote an address."""
        errors = []
        for url in urls:
            try:
                return self._follow(url)
            except UserError as error:
                # Reddit's preview may outlive the image that its owner deleted.
                if error.problems[0].code == GONE:
                    raise
                errors.append(error)
            except TooLarge:
                errors.append(UserError(f"The image is over {MAX_BYTES:,} bytes."))
            except TooSlow:
                errors.append(UserError("The image took too long to arrive. Try again later."))
            except (requests.RequestException, ValueError):
                errors.append(UserError("The image's host did not answer. Try again later."))
        raise errors[0]

    def _follow(self, url: str) -> bytes:
        for _ in range(MAX_REQUESTS):
            address = hosts.address_to_fetch(url)
            if not address:
                raise UserError("The image leads to a host that is not allowed.")
            # Imgur's stand-in for a deleted image.
            if urlsplit(address).path == "/removed.png":
                raise UserError("The image was deleted from its host.", code=GONE)
            reply = self.get(address, timeout=SILENCE_SECONDS)
            wait = seconds_asked(reply.headers)
            if reply.is_redirect:
                url = urljoin(address, reply.headers["location"])
            elif reply.status_code == 429 and wait <= LONGEST_WAIT:
                sleep(wait)
            elif reply.status_code == 200:
                return reply.content
            else:
                code = GONE if reply.status_code in (404, 410) else ""
                raise UserError(f"The image's host answered {reply.status_code}.", code=code)
        raise UserError("The image's host kept redirecting, or asking to wait.")
