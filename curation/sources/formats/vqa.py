"""Published VQA datasets, in their own files or as Hugging Face's Parquet.

Both give a record the same source and id, so importing both makes it once.
"""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from pathlib import PurePosixPath

from curation.rows import Row
from curation.sources import image_cells
from curation.sources.formats.base import Context, Format, Items
from curation.sources.formats.table import table_format
from curation.sources.items import Fields, Item
from curation.sources.roles import USUAL
from curation.sources.table_rows import Layout
from pairveil.core.errors import UserError

QUESTION_ID, UNNAMED_SOURCE = "question_id", "Hugging Face"
_ROWS_TRIED = 50
_PUBLISHED_NAMES = ("docvqa", "infographicvqa", "textvqa")
_PUBLISHERS_FIELDS = (
    *("docId", "ucsf_document_id", "image_local_name", "operation/reasoning", "set_name"),
    *("question_tokens", "ocr_tokens", "flickr_original_url", "multiple_choice_answer"),
)
_TELLING_COLUMNS = {
    "VQAv2": ("multiple_choice_answer",),
    "InfographicVQA": ("operation/reasoning", "image_local_name"),
    "DocVQA": ("docId", "ucsf_document_id"),
    "ST-VQA": ("file_path",),
    "TextVQA": ("ocr_tokens", "flickr_original_url", "image_classes"),
}


def _is_benchmark(fields: Fields) -> bool:
    """Its questions are of no use without their answers, unlike those of a lab's own table."""
    if not fields.has("question"):
        return False
    if _has_struct(fields):
        return _parquet_source(fields) != UNNAMED_SOURCE
    return fields.has(QUESTION_ID) or "VizWiz_" in str(fields.get("image"))


def _answered(items: Items, context: Context) -> Items:
    first = list(islice(items, _ROWS_TRIED))
    rows = [each.fields for each in first if isinstance(each, Item)]
    if rows and all(_is_benchmark(x) and x.get("answers", "answer") is None for x in rows):
        raise UserError(
            "Its questions have no answers, so it is probably a test split. A utility task "
            "needs answers: import the train or validation split."
        )
    return chain(first, items)


def _finish(row: Row, item: Item) -> None:
    if _is_benchmark(item.fields):
        item.fields.required("question")
        if not row.answers:
            raise UserError("The question has no answers. Add one, or remove the row.")
    row.named_after_file = row.source == UNNAMED_SOURCE
    # A lab's own table of images and questions fits these formats too, but has none of this.
    row.is_public = bool(row.question) and (
        row.external_id.startswith("VizWiz_")
        or (item.fields.has(QUESTION_ID) and item.fields.has(*_PUBLISHERS_FIELDS))
        or str(item.header.get("dataset_name")).lower() in _PUBLISHED_NAMES
    )


def _has_struct(fields: Fields) -> bool:
    cells = (each for each in fields.written.values() if not isinstance(each, str))
    return isinstance(fields.get("image"), dict) or any(
        isinstance(image, bytes) for cell in cells for image in image_cells.listed(cell)
    )


def _parquet_source(fields: Fields) -> str:
    if str(fields.get(QUESTION_ID)).startswith("VizWiz"):
        return "VizWiz"
    known = (name for name, columns in _TELLING_COLUMNS.items() if fields.has(*columns))
    return next(known, UNNAMED_SOURCE)


def _is_vizwiz(fields: Fields) -> bool:
    """It has one question for each image, and neither ids nor captions."""
    image = fields.get("image")
    return (
        fields.has("question")
        and isinstance(image, str | int)
        and not image_cells.is_embedded(image)
        and not fields.has(*USUAL["id"], *USUAL["caption"])
        and (image_cells.is_path(image) or not fields.has("index"))
    )


def _native(
    title: str, image: str, *places: str, unless: Callable[[Fields], bool] = lambda _: False
) -> Format:
    names: Sequence[str] = (QUESTION_ID, "question", image)
    return table_format(
        title.lower().replace("-", ""),
        title,
        f"{QUESTION_ID}, question and {image}",
        lambda fields: all(map(fields.has, names)) and not unless(fields),
        Layout(lambda _: title, {"image": [image], "id": [QUESTION_ID]}, places, finish=_finish),
        _answered,
    )


PARQUET = table_format(
    "parquet",
    "Parquet with images",
    "an embedded image",
    _has_struct,
    Layout(_parquet_source, finish=_finish),
    _answered,
    merges=True,
)
VIZWIZ = table_format(
    "vizwiz",
    "VizWiz",
    "image and question, and no id",
    _is_vizwiz,
    Layout(
        lambda _: "VizWiz",
        {"image": ["image"]},
        ("{}", "train/{}", "val/{}", "images/{}"),
        lambda path: PurePosixPath(path).stem,
        _finish,
    ),
    _answered,
    merges=True,
)
FORMATS = (
    PARQUET,
    _native("InfographicVQA", "image_local_name", "{}", "images/{}", "infographicsvqa_images/{}"),
    _native(
        "DocVQA",
        "image",
        "{}",
        unless=lambda row: row.has("image_id") or image_cells.is_embedded(row.get("image")),
    ),
    _native("ST-VQA", "file_path", "{}"),
    # Its train and validation images both come in train_images/.
    _native("TextVQA", "image_id", "train_images/{}.jpg", "{}.jpg", "images/{}.jpg"),
    VIZWIZ,
)
