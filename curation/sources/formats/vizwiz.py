"""VizWiz has one question for each image and no ids, so the image's stem is the id."""

from pathlib import PurePosixPath

from curation.rows import Row
from curation.sources.formats.base import Context, Format
from curation.sources.items import Fields, Item
from curation.sources.questions import QUESTION_ID, question_reader


def _recognises(fields: Fields) -> bool:
    return fields.has("question") and fields.has("image") and not fields.has(QUESTION_ID)


def _row(item: Item, context: Context) -> Row:
    name = item.fields.required("image")
    paths = (name, f"train/{name}", f"val/{name}", f"images/{name}")
    return context.row(item, FORMAT.title, PurePosixPath(name).stem, *paths)


FORMAT = Format(
    "vizwiz", "VizWiz", "image and question, and no id", _recognises, question_reader(_row)
)
