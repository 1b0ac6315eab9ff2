"""Hugging Face Parquet with embedded images.

The copy of a known dataset gets the source and ids that its native files give, so importing both
makes each record once.
"""

import hashlib
from itertools import chain, islice

from curation.rows import Row
from curation.sources.formats.base import Context, Format, Items, Rows, image_path, row_by_row
from curation.sources.items import Fields, Item
from curation.sources.questions import QUESTION_ID, question_reader

UNNAMED_SOURCE = "Hugging Face"
_TELLING_COLUMNS = {
    "VQAv2": ("multiple_choice_answer",),
    "InfographicVQA": ("operation/reasoning", "image_local_name"),
    "DocVQA": ("docId", "ucsf_document_id"),
    "ST-VQA": ("file_path",),
    "TextVQA": ("ocr_tokens", "flickr_original_url", "image_classes"),
}


def _recognises(fields: Fields) -> bool:
    return isinstance(fields.get("image"), dict | bytes)


def _source(fields: Fields) -> str:
    if fields.text(QUESTION_ID).startswith("VizWiz"):
        return "VizWiz"
    known = (name for name, columns in _TELLING_COLUMNS.items() if fields.has(*columns))
    return next(known, UNNAMED_SOURCE)


def _row(item: Item, context: Context) -> Row:
    fields, source = item.fields, _source(item.fields)
    row = context.row(item, source, "", image_path(fields, "image"))
    row.caption = " ".join(fields.texts("caption")[:1])
    row.external_id = fields.text(QUESTION_ID, "id").strip() or _content_id(row, fields)
    row.named_after_file = source == UNNAMED_SOURCE
    return row


def _content_id(row: Row, fields: Fields) -> str:
    """Unlike a row number, it is the same in whichever shard the row stands."""
    content = hashlib.sha256(row.read_image())
    content.update(ascii((fields.text("question"), row.caption)).encode())
    return content.hexdigest()[:16]


def _read(items: Items, context: Context) -> Rows:
    first = list(islice(items, 5))
    has_questions = any(isinstance(each, Item) and each.fields.has("question") for each in first)
    read = question_reader(_row) if has_questions else row_by_row(_row)
    return read(chain(first, items), context)


FORMAT = Format("parquet", "Hugging Face Parquet", "an embedded image", _recognises, _read)
