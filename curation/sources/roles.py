"""What each column of a table stands for."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from string import digits
from typing import Any

from curation.sources import image_cells
from curation.sources.items import Fields
from curation.sources.metadata import why_never_kept
from curation.sources.privacy import read_private
from curation.sources.questions import is_conversation
from modeling.tables import field_name
from pairveil.core.errors import UserError

METADATA, IGNORE = "metadata", "ignore"
# Each role's usual names. Where a table has several, the earliest takes the role.
USUAL = {
    "image": (
        *("file", "file_name", "file_path", "path", "image", "image_name", "image_path"),
        *("image_file", "photo", "images", "file_names", "image_file_name", "img", "img_path"),
        *("img_name", "picture", "jpg", "jpeg", "png", "webp"),
    ),
    "id": ("question_id", "id", "source_id", "record_id", "uid"),
    "caption": (
        *("caption", "captions", "text", "title", "description", "prompt", "txt", "texts"),
        *("raw_caption", "alt_text", "sentence", "sentences", "comment"),
    ),
    "question": ("question", "questions", "query"),
    "answers": ("answers", "answer"),
    "author": (
        *("author", "author_name", "username", "user", "owner", "photographer", "uploader"),
        *("creator", "poster", "screen_name", "author_id", "user_id", "owner_id"),
    ),
    "group": ("group", "group_id"),
    "split": ("split",),
    "private": ("privacy", "private", "is_private"),
}
ROLES = (*USUAL, METADATA, IGNORE)
# These stand for the image's file where nothing else does.
IMAGE_IDS = ("image_id", "photo_id", "id", "name", "key")
# Beside an image's bytes, these are the row's id.
_ROW_NUMBERS = ("index", "key")
_REPEATABLE = ("image", "caption", "answers", METADATA, IGNORE)
_FLAG = "--column ROLE=NAME"
Cells = dict[str, list[Any]]


@dataclass(frozen=True)
class Columns:
    file: str
    # Each column's role, in the file's order.
    roles: dict[str, str]


def role_names(attributes: Iterable[str]) -> list[str]:
    """A column of labels has its attribute's name for a role."""
    return list(dict.fromkeys([*ROLES, *attributes]))


def check_roles(stated: Mapping[str, str], attributes: Iterable[str]) -> None:
    known = role_names(attributes)
    for role in stated.values():
        if role not in known:
            message = f"There is no role {role!r}. The roles are {', '.join(known)}."
            raise UserError(message, field="columns")


@lru_cache(maxsize=1024)
def usual_role(column: str) -> str:
    """Blank for an unknown name. `caption_2` is a caption."""
    name = field_name(column)
    for role, names in USUAL.items():
        if (name.rstrip(digits) if role in _REPEATABLE else name) in map(field_name, names):
            return role
    return ""


def role_by_name(column: str, attributes: Iterable[str]) -> str:
    """For a column that no other competes with."""
    label = (name for name in attributes if field_name(name) == field_name(column))
    return usual_role(column) or next(label, IGNORE if why_never_kept(column) else METADATA)


def gives_image(fields: Fields) -> bool:
    roles = set(map(usual_role, fields.names))
    images = [each for cell in fields.written.values() for each in image_cells.listed(cell)[:1]]
    if "image" in roles or any(
        image_cells.is_embedded(x) or image_cells.is_path(x) for x in images
    ):
        return True
    may_be = fields.has(*IMAGE_IDS) or any(map(image_cells.is_address, images))
    return may_be and not roles.isdisjoint(("caption", "question", "private"))


def choose_roles(
    rows: Sequence[Fields],
    stated: Mapping[str, str],
    fixed: Mapping[str, Sequence[str]],
    attributes: Collection[str],
    is_found: Callable[[Any], bool],
) -> dict[str, str]:
    """By column. What the user `stated` comes first, then the names that a format has `fixed`.

    `is_found` says whether a cell names an image that is at hand.
    """
    cells, spelt = Cells(), dict[str, str]()
    for row in rows:
        for name, value in row.written.items():
            column = cells.setdefault(spelt.setdefault(field_name(name), name), [])
            column += [] if value is None or value == "" else [value]
    roles = {
        spelt[key]: role for name, role in stated.items() if (key := field_name(name)) in spelt
    }

    def give(role: str, pick: Callable[[Cells], list[str]]) -> None:
        if role not in roles.values():
            free = {name: values for name, values in cells.items() if name not in roles}
            roles.update(dict.fromkeys(pick(free), role))

    def by_name(role: str, names: Sequence[str]) -> None:
        give(role, lambda free: _first(free, names, role in _REPEATABLE))

    for role, names in fixed.items():
        by_name(role, names)
    give("question", lambda free: [x for x in free if any(map(is_conversation, free[x]))][:1])
    for role in ("caption", "question", "answers", "author", "group", "split"):
        by_name(role, USUAL[role])
    give("image", lambda free: _image_columns(free, is_found))
    if "id" not in fixed:
        images = (x for name in roles if roles[name] == "image" for x in _images(cells[name]))
        by_name(
            "id", USUAL["id"] + (_ROW_NUMBERS if any(map(image_cells.is_embedded, images)) else ())
        )
    give("private", _private_column)
    for attribute in attributes:
        by_name(attribute, [attribute])
    return {name: _allowed(name, roles.get(name, METADATA)) for name in cells}


def check_chosen(roles: Mapping[str, str]) -> None:
    """Raises UserError where only the user can say what is meant."""
    for role in set(roles.values()).difference(_REPEATABLE):
        if len(columns := [name for name in roles if roles[name] == role]) > 1:
            message = f"Only one of the columns {' and '.join(columns)} can be the {role}."
            raise UserError(message, field="columns", flag=_FLAG)
    images = [name for name in roles if roles[name] == "image"]
    if len({field_name(name).rstrip(digits) for name in images}) > 1:
        message = f"The columns {' and '.join(images)} each hold images. Say which is the image."
        raise UserError(message, field="columns", flag=_FLAG)
    if not images:
        message = f"None of the columns {', '.join(roles)[:300]} is the image. Say which is."
        raise UserError(message, field="columns", flag=_FLAG)


def _allowed(column: str, role: str) -> str:
    return IGNORE if role == METADATA and why_never_kept(column) else role


def _first(columns: Cells, names: Sequence[str], numbered: bool = False) -> list[str]:
    """Those with the earliest of the names, unless they are blank and others are not."""
    keys = {each: field_name(each).rstrip(digits if numbered else "") for each in columns}
    found = [[each for each in columns if keys[each] == field_name(name)] for name in names]
    filled = [each for each in found if any(columns[name] for name in each)]
    return next(filter(None, filled + found), [])


def _images(cells: list[Any]) -> list[Any]:
    return [image for cell in cells for image in image_cells.listed(cell)]


def _image_columns(columns: Cells, is_found: Callable[[Any], bool]) -> list[str]:
    def holding(fits: Callable[[Any], bool], among: Cells = columns) -> Cells:
        return {name: cells for name, cells in among.items() if any(map(fits, _images(cells)))}

    embedded, paths = holding(image_cells.is_embedded), holding(image_cells.is_path)
    names, addresses = USUAL["image"] + IMAGE_IDS, holding(image_cells.is_address)
    ids = {name: columns[name] for each in IMAGE_IDS for name in _first(columns, [each])}
    if surest := _first(embedded, names) or _first(paths, names):
        if field_name(surest[0]) in map(field_name, IMAGE_IDS) and embedded:
            return list(embedded)
        return _first(columns, surest, numbered=True)
    return (
        _first(columns, USUAL["image"], numbered=True)
        or list(embedded)
        or list(holding(is_found, ids))[:1]
        or list(paths)
        or [*holding(is_found, addresses), *ids, *addresses][:1]
    )


def _private_column(columns: Cells) -> list[str]:
    """One that is named so and reads so, or a column of classes that says private or public."""

    def reads(value: Any) -> bool:
        try:
            read_private(str(value))
        except UserError:
            return False
        return True

    named = _first({x: v for x, v in columns.items() if any(map(reads, v))}, USUAL["private"])
    words = {name: {str(each).strip().lower() for each in cells} for name, cells in columns.items()}
    said = [name for name in columns if words[name] and words[name] <= {"private", "public"}]
    return named or [name for name in said if field_name(name) in ("label", "class", "choice")]
