"""What a record keeps of the columns that have no other role."""

import re
from collections.abc import Mapping
from typing import Any

from curation.identity import NO_AUTHOR, plain
from curation.reddit import links
from curation.sources.image_cells import is_embedded
from curation.sources.items import Fields, unpacked
from modeling.tables import field_name

NAMES_A_PERSON = "It names a person. Only an author is kept, as a hash that erasure can find."
_PERSON = re.compile(
    r"(post|image|photo|original|reddit|flickr|twitter|instagram)?"
    r"(author|user|owner|photographer|uploader|creator|poster|account|artist)s?"
    r"(full|first|last|real|user|display|nick|screen)?"
    r"(name|id|nsid|url|handle|email|profile(url)?)?"
    r"|(screen|nick|full|first|last|real|display|sur)name|handle|email(address)?|annotator|byline"
    r"|(completed|updated|posted|created|uploaded|submitted|shared|written|taken|shot|photo)by"
)
_HOLDS_THE_AUTHOR = "Its values that hold the author's name are left out."
_MAX_VALUE = 50_000


def why_never_kept(column: str) -> str:
    if _PERSON.fullmatch(name := field_name(column)):
        return NAMES_A_PERSON
    return "A camera's data is never kept, as it can hold a position." if name == "exif" else ""


def kept(values: Mapping[str, Any], author: str = "") -> tuple[dict[str, Any], dict[str, str]]:
    """The values that may be stored, and by column, why something was left out."""
    found: dict[str, Any] = {}
    reasons: dict[str, str] = {}
    name = plain(links.user_name(author) or author).removeprefix("u/").lstrip("@")
    for column, value in values.items():
        if reason := why_never_kept(column):
            reasons[column] = reason
        elif (value := _cleaned(unpacked(value), column, reasons, name)) is None:
            continue
        elif len(str(value)) > _MAX_VALUE:
            reasons[column] = f"Its values of over {_MAX_VALUE:,} characters are left out."
        else:
            found[column] = value
    return found, reasons


def others(fields: Fields, *used: str) -> dict[str, Any]:
    """The fields that a format has no use for."""
    names = set(map(field_name, used))
    return kept({k: v for k, v in fields.written.items() if field_name(k) not in names})[0]


def _cleaned(value: Any, column: str, reasons: dict[str, str], author: str, depth: int = 0) -> Any:
    if isinstance(value, dict | list | tuple) and depth > 12:
        reasons[column] = "What is nested over 12 deep in it is left out."
    elif isinstance(value, dict):
        reasons |= {f"{column}.{key}": why for key in value if (why := why_never_kept(str(key)))}
        named = {key for key in value if _mentions(str(key), author)}
        reasons |= {column: _HOLDS_THE_AUTHOR} if named else {}
        return {
            str(key): _cleaned(each, column, reasons, author, depth + 1)
            for key, each in value.items()
            if key not in named and not why_never_kept(str(key))
        }
    elif isinstance(value, list | tuple):
        return [_cleaned(each, column, reasons, author, depth + 1) for each in value]
    elif is_embedded(value):
        reasons[column] = "It holds another image, or bytes, and a record has one image."
    elif isinstance(value, str) and _mentions(value, author):
        reasons[column] = _HOLDS_THE_AUTHOR
    elif value is None or isinstance(value, str | int | float):
        return None if value == "" or value != value else value
    else:
        return str(value)
    return None


def _mentions(text: str, name: str) -> bool:
    if name in NO_AUTHOR:
        return False
    text = plain(text)
    return name in text and bool(re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", text))
