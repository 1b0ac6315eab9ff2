"""Keyed hashes: they let the site recognise an author or an erased record without naming it."""

import hmac

from django.conf import settings

NO_AUTHOR = ("", "[deleted]", "[removed]")


def author_hash(name: str) -> str:
    """The same for `Name`, `name` and `u/name`; blank where there is no name."""
    name = name.strip().casefold().removeprefix("/").removeprefix("u/")
    return "" if name in NO_AUTHOR else _keyed("author", name)


def record_tombstone(source: str, external_id: str) -> str:
    return _keyed("record", source.casefold(), external_id)


def content_tombstone(image_sha256: str, external_id: str) -> str:
    """Recognises an erased record that comes back under another source's name."""
    return _keyed("content", image_sha256, external_id)


def post_tombstone(post_id: str) -> str:
    return _keyed("post", post_id)


def image_tombstone(image_sha256: str) -> str:
    return _keyed("image", image_sha256)


def author_tombstone(hashed_author: str) -> str:
    return _keyed("erased author", hashed_author)


def _keyed(*parts: str) -> str:
    message = "\0".join(parts).encode(errors="surrogatepass")
    return hmac.new(settings.AUTHOR_KEY.encode(), message, "sha256").hexdigest()
