"""Read a post as Reddit's API and the dumps give it. Any key may be absent or null."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from curation.reddit import hosts

# Reddit's own word for a post or a comment.
Thing = Mapping[str, Any]

DELETED = "deleted"
REMOVED = "removed"
OVER_18 = "over 18"
VIDEO = "video"
NO_IMAGE = "no image"
UNPROCESSED = "image not processed"
OTHER_HOST = "image on another host"
PROFILE = "on a user's profile"

_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".avif", ".tif", ".tiff")
_VIDEO_SUFFIXES = (".gifv", ".mp4", ".webm")
_IMGUR_PAGE = re.compile(r"/(?:r/\w+/)?(?:[\w-]+-)?(\w+)/?")
_ID = re.compile(r"[A-Za-z0-9_-]{1,100}")


class Picture(NamedTuple):
    # Tells the images of one post apart; blank for a post that can have only one.
    key: str
    # To be tried in turn.
    urls: tuple[str, ...]
    caption: str = ""


@dataclass(frozen=True)
class Post:
    id: str
    subreddit: str
    author: str
    title: str
    body: str
    permalink: str
    pictures: tuple[Picture, ...]

    def source_id(self, picture: Picture) -> str:
        return f"{self.id}_{picture.key}" if picture.key else self.id


class Skip(Exception):
    """The post makes no record. The message is one of this module's reasons."""


def text(thing: Thing, key: str) -> str:
    value = thing.get(key)
    return value if isinstance(value, str) else ""


def is_id(value: str) -> bool:
    return bool(_ID.fullmatch(value))


def read_post(data: Thing, pictures: Sequence[Picture] = ()) -> Post:
    """`pictures` stand in for those that the post links to. Raises Skip."""
    origin = _parent(data) or data
    if reason := withdrawal(data):
        raise Skip(reason)
    if data.get("over_18") or origin.get("over_18"):
        raise Skip(OVER_18)
    # The name of such a subreddit is the author's own.
    if text(data, "subreddit").startswith("u_"):
        raise Skip(PROFILE)
    # A crosspost's words are evidence about whoever crossposted, so another person's stay out.
    own = text(origin, "author") == text(data, "author")
    pictures = pictures or _pictures(origin)
    permalink = text(data, "permalink")
    return Post(
        id=text(data, "id"),
        subreddit=text(data, "subreddit")[:100],
        author=text(data, "author"),
        title=text(data, "title"),
        body=text(data, "selftext") or (text(origin, "selftext") if own else ""),
        permalink=f"https://www.reddit.com{permalink}" if permalink.startswith("/") else "",
        pictures=tuple(each if own else each._replace(caption="") for each in pictures),
    )


def withdrawal(thing: Thing) -> str:
    """DELETED or REMOVED if Reddit marks this post, its original or this comment so; else ""."""
    meta = mapping(thing.get("_meta"))
    category = text(thing, "removed_by_category")
    words = text(thing, "selftext") or text(thing, "body")
    if category in ("deleted", "author") or "[deleted]" in (words, text(thing, "author")):
        return DELETED
    if meta.get("was_deleted_later"):
        return DELETED if text(meta, "removal_type") in ("", "deleted", "author") else REMOVED
    if category or words in ("[removed]", "[ Removed by Reddit ]"):
        return REMOVED
    parent = _parent(thing)
    return withdrawal(parent) if parent else ""


def deleted_gallery_keys(data: Thing) -> set[str]:
    items = _gallery_items(_parent(data) or data)
    return {text(item, "media_id") for item in items if item.get("is_deleted")}


def _pictures(post: Thing) -> list[Picture]:
    url = _url(text(post, "url_overridden_by_dest") or text(post, "url"))
    if post.get("is_video") or text(post, "post_hint").endswith(":video") or _is_video(url):
        raise Skip(VIDEO)
    if post.get("is_gallery") or post.get("gallery_data"):
        return _uploads(post, [item for item in _gallery_items(post) if not item.get("is_deleted")])
    if inline := mapping(post.get("media_metadata")):
        body = text(post, "selftext")
        keys = sorted(inline, key=lambda key: body.find(key) if key in body else len(body))
        return _uploads(post, [{"media_id": key} for key in keys])
    # A text post's preview is the picture of some page that it links to.
    if post.get("is_self"):
        raise Skip(NO_IMAGE)
    return [Picture("", _linked(post, url))]


def _uploads(post: Thing, items: list[Thing]) -> list[Picture]:
    metadata = mapping(post.get("media_metadata"))
    pictures, reason = [], NO_IMAGE
    for item in items:
        key = text(item, "media_id")
        entry = mapping(metadata.get(key))
        largest = mapping(entry.get("s"))
        url = _url(text(largest, "u") or text(largest, "gif"))
        if text(entry, "status") not in ("valid", ""):
            reason = UNPROCESSED
        elif text(entry, "e") == "RedditVideo":
            reason = VIDEO
        elif url and not hosts.is_allowed(url):
            reason = OTHER_HOST
        elif url and is_id(key):
            pictures.append(Picture(key, (url,), text(item, "caption")))
    if not pictures:
        raise Skip(reason)
    return pictures


def _linked(post: Thing, url: str) -> tuple[str, ...]:
    parts = urlsplit(url)
    is_image = parts.path.lower().endswith(_IMAGE_SUFFIXES) or post.get("post_hint") == "image"
    preview = _preview(post)
    if parts.hostname in hosts.IMGUR:
        if parts.path.lower().endswith(_IMAGE_SUFFIXES):
            return _allowed(f"https://i.imgur.com{parts.path}", preview)
        # An album's files are listed only by Imgur's own API, but Reddit keeps its cover.
        page = _IMGUR_PAGE.fullmatch(parts.path)
        return _allowed(f"https://i.imgur.com/{page[1]}.jpg" if page else "", preview)
    if is_image or parts.hostname == "i.redd.it":
        return _allowed(url, preview) if hosts.is_allowed(url) else _allowed(url)
    raise Skip(NO_IMAGE)


def _allowed(*urls: str) -> tuple[str, ...]:
    if allowed := tuple(filter(hosts.is_allowed, urls)):
        return allowed
    raise Skip(OTHER_HOST if any(urls) else NO_IMAGE)


def _preview(post: Thing) -> str:
    images = mappings(mapping(post.get("preview")).get("images"))
    return _url(text(mapping(images[0].get("source")), "url")) if images else ""


def _is_video(url: str) -> bool:
    parts = urlsplit(url)
    suffix = PurePosixPath(parts.path).suffix.lower()
    return parts.hostname == "v.redd.it" or suffix in _VIDEO_SUFFIXES


def _url(value: str) -> str:
    """Blank unless it can be parsed. Dumps and plain JSON write & as &amp;."""
    url = value.replace("&amp;", "&").strip()
    try:
        urlsplit(url)
    except ValueError:
        return ""
    return url


def _parent(data: Thing) -> Thing | None:
    return next(iter(mappings(data.get("crosspost_parent_list"))), None)


def _gallery_items(post: Thing) -> list[Thing]:
    return mappings(mapping(post.get("gallery_data")).get("items"))


def mapping(value: object) -> Thing:
    return value if isinstance(value, Mapping) else {}


def mappings(value: object) -> list[Thing]:
    return [each for each in value if isinstance(each, Mapping)] if isinstance(value, list) else []
