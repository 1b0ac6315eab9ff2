"""ST-VQA, whose images lie in one folder for each collection that they came from."""

from curation.rows import Row
from curation.sources.formats.base import Context, Format
from curation.sources.items import Fields, Item
from curation.sources.questions import QUESTION_ID, question_reader


def _recognises(fields: Fields) -> bool:
    return fields.has("question") and fields.has(QUESTION_ID) and fields.has("file_path")


def _row(item: Item, context: Context) -> Row:
    path = item.fields.text("file_path", "file_name")
    return context.row(item, FORMAT.title, item.fields.id(QUESTION_ID), path)


FORMAT = Format(
    "stvqa", "ST-VQA", "question_id, question and file_path", _recognises, question_reader(_row)
)
