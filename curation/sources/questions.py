"""What the VQA formats share: their own question and answers become the utility task."""

from collections.abc import Callable
from itertools import chain, islice

from curation.rows import Row
from curation.sources.formats.base import Context, Items, Rows, row_by_row
from curation.sources.items import Fields, Item
from pairveil.core.errors import UserError

QUESTION_ID = "question_id"
_ROWS_TRIED = 50
_PUBLISHED_NAMES = ("docvqa", "infographicvqa", "textvqa")
_PUBLISHERS_FIELDS = (
    *("docId", "ucsf_document_id", "image_local_name", "operation/reasoning", "set_name"),
    *("question_tokens", "ocr_tokens", "flickr_original_url", "multiple_choice_answer"),
)


def answers(fields: Fields) -> list[str]:
    return fields.texts("answers", "answer", key="answer")


def _is_published(row: Row, item: Item) -> bool:
    """A lab's own table of images and questions fits these formats too, but has none of this."""
    return (
        row.external_id.startswith("VizWiz_")
        or item.fields.has(*_PUBLISHERS_FIELDS)
        or str(item.header.get("dataset_name")).lower() in _PUBLISHED_NAMES
    )


def question_reader(to_row: Callable[[Item, Context], Row]) -> Callable[[Items, Context], Rows]:
    @row_by_row
    def read_rows(item: Item, context: Context) -> Row:
        row = to_row(item, context)
        row.question, row.answers = item.fields.required("question"), answers(item.fields)
        if not row.answers:
            raise UserError("The question has no answers. Add one, or remove the row.")
        row.is_public = _is_published(row, item)
        return row

    def read(items: Items, context: Context) -> Rows:
        first = list(islice(items, _ROWS_TRIED))
        if not any(
            isinstance(each, Item) and each.fields.get("answers", "answer") for each in first
        ):
            raise UserError(
                "Its questions have no answers, so it is probably a test split. A utility task "
                "needs answers: import the train or validation split."
            )
        return read_rows(chain(first, items), context)

    return read
