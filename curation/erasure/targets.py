"""What a person asks to erase."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from curation.reddit import links


class Kind(StrEnum):
    RECORD = "record"
    AUTHOR = "author"
    IMAGE = "image"
    # The author of the record that has this source id.
    AUTHOR_OF = "author of"


class Target(NamedTuple):
    kind: Kind
    value: str
    # How a message refers to it. Never an author's name.
    where: str
    source: str = ""
    # What was written, where an id was asked for and it reads as a profile.
    written: str = ""


def typed(kind: Kind, values: Iterable[str], source: str = "") -> list[Target]:
    targets = []
    for number, value in enumerate(values, 1):
        if value.strip():
            each = target(kind, value, value.strip(), source)
            if each.kind == Kind.AUTHOR:
                each = each._replace(where=f"author {number}")
            elif links.post_id(value) or links.is_shared(value):
                # A link to a post on a profile holds its author's name.
                each = each._replace(where=links.post_id(value) or f"link {number}")
            targets.append(each)
    return targets


def target(kind: Kind, value: str, where: str, source: str) -> Target:
    """`u/NAME` and a link to a profile name an author, also where an id was asked for.

    What is given as an author stays as written, which is how older records hashed it.
    """
    value = value.strip()
    name = links.user_name(value)
    # A path such as user/7/a.jpg is a source id.
    is_path = "reddit.com" not in value.lower() and value.strip("/").count("/") > 1
    if name and kind in (Kind.RECORD, Kind.AUTHOR_OF) and not is_path:
        return Target(
            Kind.AUTHOR, name, where, source, written=value if kind == Kind.RECORD else ""
        )
    return Target(kind, value, where, source)
