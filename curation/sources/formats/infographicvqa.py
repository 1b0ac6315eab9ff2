"""InfographicVQA. A row's image_url is never fetched."""

from curation.rows import Row
from curation.sources.formats.base import Context, Format
from curation.sources.items import Fields, Item
from curation.sources.questions import question_reader


def _recognises(fields: Fields) -> bool:
    return fields.has("question") and fields.has("image_local_name")


def _row(item: Item, context: Context) -> Row:
    name = item.fields.required("image_local_name")
    paths = (name, f"images/{name}", f"infographicsvqa_images/{name}")
    return context.row(item, FORMAT.title, item.fields.id("questionId"), *paths)


FORMAT = Format(
    "infographicvqa",
    "InfographicVQA",
    "questionId, question and image_local_name",
    _recognises,
    question_reader(_row),
)
