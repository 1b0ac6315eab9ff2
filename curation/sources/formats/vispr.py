"""VISPR: one JSON file for each image, listing the private attributes that it shows."""

import posixpath
import re

from curation.rows import Row
from curation.sources import metadata
from curation.sources.formats.base import Context, Format, row_by_row
from curation.sources.items import Fields, Item
from curation.sources.privacy import read_split
from pairveil.core.errors import UserError

SAFE = "a0_safe"
_SIDE = re.compile(r"(train|val|test)2017")


def _recognises(fields: Fields) -> bool:
    return fields.has("image_path") and fields.has("labels")


def _row(item: Item, context: Context) -> Row:
    path, labels = item.fields.required("image_path"), item.fields.texts("labels")
    if not labels:
        raise UserError(f"The image has no labels. Give {SAFE} if it shows nothing private.")
    name = posixpath.basename(path)
    external_id = item.fields.text("id").strip() or posixpath.splitext(name)[0]
    row = context.row(item, FORMAT.title, external_id, path, name, path.removeprefix("images/"))
    side = _SIDE.search(f"{path} {context.file.folder.title}/{context.file.name}")
    row.private = any(label.strip().lower() != SAFE for label in labels)
    row.private_side = read_split(side[1] if side else "")
    row.metadata = metadata.others(item.fields, "id", "image_path")
    return row


FORMAT = Format("vispr", "VISPR", "image_path and labels", _recognises, row_by_row(_row))
