"""Read a post or comment that some tool saved, as the object that Reddit's API would give."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from curation.reddit import links
from curation.reddit.posts import Thing, is_id, mapping, mappings
from curation.sources.items import Fields
from pairveil.core.errors import UserError

_TITLE = ("title", "post_title", "raw_caption", "caption")
_SELFTEXT = ("selftext", "text", "body")
_AUTHOR = ("author", "author_name", "username", "user")
_OVER_18 = ("over_18", "nsfw", "is_nsfw")
_SUBREDDIT = ("subreddit", "subreddit_name", "subreddit_name_prefixed")
_LINKS = ("permalink", "full_link", "link", "post_url", "source_url", "source", "url")
_ADDRESS = ("url_overridden_by_dest", "url", "image_url", "link")
_FILE = ("file", "file_name", "file_path", "image_path", "image_file", "image", "photo", "path")
_FLAGS = ("is_self", "is_video", "is_gallery")
_NESTED = ("preview", "gallery_data", "media_metadata", "crosspost_parent_list", "_meta")
_OTHERS = (
    *(*_LINKS, *_ADDRESS, *_FILE, *_FLAGS, *_NESTED, "id", "name", "post_id", "submission_id"),
    *("link_id", "submission", "comments", "post_hint", "removed_by_category"),
)
# How Python, pandas and R write a missing value into a table.
_BLANKS = ("", "None", "nan", "NaN", "NA", "null")
_NO_ACCOUNT = ("DELETED", "None", "u/[deleted]")
_ESCAPES = (("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"))
_MAX_NESTED = 200_000


def may_be_header(fields: Fields) -> bool:
    return _has_words(fields) and fields.has(*_SUBREDDIT, *_LINKS, "selftext", "link_id")


def is_from_reddit(fields: Fields) -> bool:
    """People's words, with a mark that only Reddit gives."""
    places = [value for name in _LINKS if isinstance(value := fields.get(name), str)]
    return _has_words(fields) and bool(
        fields.get(*_SUBREDDIT, "selftext")
        or str(fields.get("link_id", "name")).startswith("t3_")
        or any(links.post_id(each) or each.strip().lower() == "reddit" for each in places)
    )


def _has_words(fields: Fields) -> bool:
    return fields.has(*_TITLE, *_SELFTEXT)


def _is_comment(fields: Fields) -> bool:
    if fields.get("title") is not None:
        return False
    return bool(fields.get("link_id", "submission")) or not fields.has(*_TITLE, "selftext")


def check_columns(fields: Fields) -> None:
    """Reddit's own objects have these. A table has the columns that someone picked."""
    for names, purpose in (
        (_OVER_18, "posts for adults cannot be left out"),
        (_AUTHOR, "an author's posts cannot be erased"),
    ):
        if not _is_comment(fields) and not fields.has(*names):
            raise UserError(
                f"It holds Reddit posts, and has no column {names[0]}, without which {purpose}. "
                "Save it again with that column."
            )


def unread(fields: Fields) -> list[str]:
    known = Fields(dict.fromkeys((*_TITLE, *_SELFTEXT, *_AUTHOR, *_OVER_18, *_SUBREDDIT, *_OTHERS)))
    return [name for name in fields.names if not known.has(name)]


def unwrapped(fields: Fields) -> list[Fields]:
    """A reply saved from the API wraps each post in {kind, data}."""
    data = mapping(fields.get("data"))
    if not fields.has("kind") or not data:
        return [fields]
    children = mappings(data["children"]) if "children" in data else [{"data": data}]
    return [Fields(mapping(each.get("data"))) for each in children if each.get("kind") != "more"]


def read_thing(fields: Fields, in_table: bool = False) -> Thing:
    """Only a comment has a link_id. Raises UserError."""
    permalink = next(filter(links.post_id, (_cell(fields, name) for name in _LINKS[:-1])), "")
    thing: dict[str, Any] = {
        # A table leaves the author of a deleted account blank.
        "author": _author(fields) or ("[deleted]" if in_table else ""),
        "removed_by_category": _cell(fields, "removed_by_category"),
        **{name: _nested(fields, name) for name in _NESTED},
    }
    post = _cell(fields, "link_id", "submission") or links.post_id(permalink)
    if _is_comment(fields) and is_id(post):
        return _comment(fields) | thing | {"link_id": post}
    subreddit = _cell(fields, *_SUBREDDIT) or links.subreddit(permalink)
    return thing | {
        "id": _post_id(fields, permalink),
        "title": _words(fields, *_TITLE) if fields.get(*_TITLE) is not None else None,
        "selftext": _words(fields, *_SELFTEXT),
        "subreddit": re.sub(r"^/?u/", "u_", re.sub(r"^/?r/", "", subreddit)),
        "permalink": re.sub(r"^[^/]*(//)?[^/]*reddit\.com", "", permalink),
        "url": _cell(fields, *_ADDRESS),
        "post_hint": _cell(fields, "post_hint"),
        "over_18": any(_flag(fields, name) for name in _OVER_18),
        **{name: _flag(fields, name) for name in _FLAGS},
        "comments": list(_comments(fields.get("comments"))),
        "image": _image(fields),
    }


def _post_id(fields: Fields, permalink: str) -> str:
    """A table's id may number its rows, or be what a spreadsheet made of 1e5000."""
    stated = _cell(fields, "post_id", "submission_id", "id") or links.post_id(_cell(fields, "name"))
    if permalink and re.fullmatch(r"[\d.,E+]*", stated):
        return links.post_id(permalink)
    return stated.removeprefix("t3_") or links.post_id(_cell(fields, "url"))


def _comment(fields: Fields) -> dict[str, str]:
    return {"id": _cell(fields, "id"), "author": _author(fields), "body": _words(fields, "body")}


def _author(fields: Fields) -> str:
    name = _words(fields, *_AUTHOR).strip()
    return "[deleted]" if name in _NO_ACCOUNT else links.user_name(name) or name


def _comments(listed: object) -> Iterator[Thing]:
    """bulk-downloader-for-reddit saves the whole thread inside its post."""
    for comment in mappings(listed):
        yield _comment(Fields(comment))
        yield from _comments(comment.get("replies"))


def _image(fields: Fields) -> bytes | str:
    """The image itself, or the path to it, where the row has one."""
    given = fields.get(*_FILE)
    if isinstance(given, dict):
        given = given.get("bytes") or given.get("path")
    return given if isinstance(given, bytes | str) else ""


def _cell(fields: Fields, *names: str) -> str:
    for name in names:
        value = fields.get(name)
        if isinstance(value, str | int) and (text := str(value).strip()) not in _BLANKS:
            return text
    return ""


def _words(fields: Fields, *names: str) -> str:
    text = fields.text(*names)
    for escape, character in _ESCAPES:
        text = text.replace(escape, character)
    return text


def _flag(fields: Fields, name: str) -> bool:
    return str(fields.get(name)).strip() not in _BLANKS and bool(fields.flag(name))


def _nested(fields: Fields, name: str) -> object:
    """In a table it is text: JSON, or as Python prints it."""
    if not isinstance(value := fields.get(name), str):
        return value
    if value.strip() in _BLANKS:
        return None
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(value[:_MAX_NESTED])
    raise UserError(f"{name} cannot be read. Write it as JSON, or leave it blank.")
