"""COCO's captions: a list of images, and a list of captions that give their image's number."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from curation.rows import Refusal, Unused
from curation.sources.formats.base import Context, Items
from curation.sources.formats.table import table_format
from curation.sources.items import Fields, Item
from curation.sources.table_rows import Layout


def _is_image(fields: Fields) -> bool:
    return fields.listed_in == "images" and fields.has("id") and fields.has("file_name")


def _recognises(fields: Fields) -> bool:
    is_annotation = fields.listed_in == "annotations" and fields.has("caption", "category_id")
    return _is_image(fields) or (is_annotation and fields.has("image_id"))


def _flatten(items: Items, context: Context) -> Iterator[Item | Refusal | Unused]:
    """A row for each image and each caption, which are merged later."""
    with closing(sqlite3.connect("")) as index:
        index.execute("CREATE TABLE images (id TEXT PRIMARY KEY, name BLOB)")
        images = (x.fields for x in context.again() if isinstance(x, Item) and _is_image(x.fields))
        names = (
            (_number(x, "id"), str(x.get("file_name")).encode(errors="replace")) for x in images
        )
        index.executemany("INSERT OR IGNORE INTO images VALUES (?, ?)", names)
        has_boxes = False
        for item in items:
            if isinstance(item, Refusal):
                yield item
            elif _is_image(item.fields):
                yield Item(item.where, Fields({"caption": None} | item.fields.written))
            elif item.fields.has("caption"):
                query = "SELECT name FROM images WHERE id = ?"
                found = index.execute(query, [_number(item.fields, "image_id")]).fetchone()
                values = {
                    f"caption {k}" if k == "id" else k: v for k, v in item.fields.written.items()
                }
                name = found[0].decode() if found else item.fields.get("file_name", "image_id")
                yield Item(item.where, Fields(values | {"file_name": name, "image_id": None}))
            else:
                has_boxes = True
    if has_boxes:
        yield Unused(f"{context.file.name}, annotations", "Of COCO's, only captions are read.")


def _number(fields: Fields, name: str) -> str:
    return ascii(str(fields.get(name)).removesuffix(".0"))


FORMAT = table_format(
    "coco",
    "COCO captions",
    "the lists images and annotations",
    _recognises,
    Layout(roles={"image": ["file_name"], "id": [], "caption": ["caption"]}),
    _flatten,
    merges=True,
)
