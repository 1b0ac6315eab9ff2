"""Where images may be downloaded from. A post's address is chosen by a stranger."""

import re
from urllib.parse import urlsplit

from django.conf import settings

IMAGE_HOSTS = frozenset(
    {
        "i.redd.it",
        "preview.redd.it",
        "external-preview.redd.it",
        "i.redditmedia.com",
        "i.imgur.com",
    }
)
IMGUR = frozenset({"imgur.com", "www.imgur.com", "m.imgur.com", "i.imgur.com"})
_DEFAULT_PORTS = {"http": 80, "https": 443}
# URL parsers disagree about hosts that are written with anything else.
_PLAIN_START = re.compile(r"https?://(?:[a-z0-9._-]+|\[[0-9a-f:]+\])(?::\d{1,5})?(?:/|$)", re.I)


def is_allowed(url: str) -> bool:
    return bool(address_to_fetch(url))


def address_to_fetch(url: str) -> str:
    """The URL, over HTTPS where it is a public host's; blank if its host is not allowed."""
    origin = _origin(url)
    if origin is None:
        return ""
    if origin in map(_origin, (settings.REDDIT_URL, settings.REDDIT_OAUTH_URL)):
        return url
    scheme, host, port = origin
    if host in IMAGE_HOSTS and port == _DEFAULT_PORTS[scheme]:
        return urlsplit(url)._replace(scheme="https", netloc=host).geturl()
    return ""


def _origin(url: str) -> tuple[str, str, int] | None:
    if not _PLAIN_START.match(url) or not url.isprintable():
        return None
    try:
        parts = urlsplit(url)
        return parts.scheme, parts.hostname or "", parts.port or _DEFAULT_PORTS[parts.scheme]
    except ValueError:
        return None
