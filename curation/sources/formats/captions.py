"""A table of captions for plain images, with a question, an answer and an author if known."""

import re

from curation.rows import Row
from curation.sources.folders import File
from curation.sources.formats.base import Context, Format, row_by_row
from curation.sources.formats.images import image_row
from curation.sources.image_finder import is_image_name
from curation.sources.items import Fields, Item
from modeling.text import lines, open_text

_FILE = (
    *("file", "file_name", "file_path", "path", "image", "image_name", "image_path", "image_file"),
    *("photo", "image_id", "photo_id", "id", "name"),
)
_CAPTION = ("caption", "captions", "text", "title", "description")


def mentioned_names(file: File) -> set[str]:
    """The image names anywhere in the file, also in rows that cannot be read."""
    with file.open() as raw:
        text = open_text(raw)
        cells = (cell.strip() for line in lines(text) for cell in re.split(r'[,;\t|"/\\]', line))
        return set(filter(is_image_name, cells))


def _recognises(fields: Fields) -> bool:
    return fields.has(*_FILE) and fields.has(*_CAPTION)


def _row(item: Item, context: Context) -> Row:
    fields, stated = item.fields, item.fields.id(*_FILE)
    image = context.finder.find(context.file, stated, f"{stated}.jpg", f"images/{stated}")
    row = image_row(image, item.where)
    row.caption, row.author = "\n".join(fields.texts(*_CAPTION)).strip(), fields.text("author")
    row.question, row.answers = fields.text("question"), fields.texts("answers", "answer")
    return row


FORMAT = Format(
    "captions", "Captions for images", "file and caption", _recognises, row_by_row(_row)
)
