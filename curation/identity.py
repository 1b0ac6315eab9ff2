"""Keyed hashes: they let the site recognise an author or an erased record without naming it."""

import hmac
import unicodedata

from django.conf import settings

from curation.reddit import links

NO_AUTHOR = ("", "[deleted]", "[removed]")
# A caption and a question, made `plain`. None stands for any.
Words = tuple[str | None, str | None]


def author_hash(name: str) -> str:
    """The same for `Name`, `u/name` and a link to that profile; blank where there is no name."""
    return _hash_as_written(unicodedata.normalize("NFC", links.user_name(name) or name))


def author_hashes(name: str) -> set[str]:
    """Every hash that the author may be stored under: older ones are of the name as it came."""
    return {author_hash(name), *map(_hash_as_written, spellings(name))} - {""}


def spellings(text: str) -> set[str]:
    """The text in each Unicode form."""
    return {text, *(unicodedata.normalize(form, text) for form in ("NFC", "NFD", "NFKC", "NFKD"))}


def _hash_as_written(name: str) -> str:
    name = name.strip().casefold().removeprefix("/").removeprefix("u/")
    return "" if name in NO_AUTHOR else _keyed("author", name)


def record_tombstone(source: str, external_id: str) -> str:
    return _keyed("record", source.casefold(), external_id)


def content_tombstone(image_sha256: str, external_id: str) -> str:
    """Recognises an erased record that comes back under another source's name."""
    return _keyed("content", image_sha256, external_id)


def words_tombstone(image_sha256: str, words: Words) -> str:
    """Recognises an erased record that comes back under another id."""
    return _keyed("words", image_sha256, *("*" if each is None else f"={each}" for each in words))


def plain(text: str) -> str:
    """The same however a file spaces, capitalises or composes it."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def words_matching(caption: str, question: str) -> set[Words]:
    caption, question = plain(caption), plain(question)
    return {(caption, question), (caption, None), (None, question), (None, None)}


def words_kept_out(caption: str, question: str, others: set[Words]) -> set[Words]:
    """What would bring a record back with its image: its caption, all of it, or only part of it.

    `others` are the words that match the records which keep the image.
    """
    caption, question = plain(caption), plain(question)
    at_least: Words = (caption, None) if caption else (None, question or None)
    return {(caption, question)} | {at_least, ("", question), ("", "")} - others


def post_tombstone(post_id: str) -> str:
    return _keyed("post", post_id)


def image_tombstone(image_sha256: str) -> str:
    return _keyed("image", image_sha256)


def author_tombstone(hashed_author: str) -> str:
    return _keyed("erased author", hashed_author)


def _keyed(*parts: str) -> str:
    message = "\0".join(parts).encode(errors="surrogatepass")
    return hmac.new(settings.AUTHOR_KEY.encode(), message, "sha256").hexdigest()
