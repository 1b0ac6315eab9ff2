"""TextVQA. Its train and validation images both come in train_images/."""

from curation.rows import Row
from curation.sources.formats.base import Context, Format
from curation.sources.items import Fields, Item
from curation.sources.questions import QUESTION_ID, question_reader


def _recognises(fields: Fields) -> bool:
    return fields.has("question") and fields.has(QUESTION_ID) and fields.has("image_id")


def _row(item: Item, context: Context) -> Row:
    name = f"{item.fields.required('image_id')}.jpg"
    paths = (f"train_images/{name}", name, f"images/{name}")
    return context.row(item, FORMAT.title, item.fields.id(QUESTION_ID), *paths)


FORMAT = Format(
    "textvqa", "TextVQA", "question_id, question and image_id", _recognises, question_reader(_row)
)
