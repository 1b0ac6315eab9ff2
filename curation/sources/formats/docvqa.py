"""DocVQA: questions on scanned pages."""

from curation.rows import Row
from curation.sources.formats.base import Context, Format, image_path
from curation.sources.items import Fields, Item
from curation.sources.questions import question_reader


def _recognises(fields: Fields) -> bool:
    return all(map(fields.has, ("question", "questionId", "image"))) and not fields.has("image_id")


def _row(item: Item, context: Context) -> Row:
    path = image_path(item.fields, "image")
    return context.row(item, FORMAT.title, item.fields.id("questionId"), path)


FORMAT = Format(
    "docvqa", "DocVQA", "questionId, question and image", _recognises, question_reader(_row)
)
