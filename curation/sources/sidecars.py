"""A caption in NAME.txt, and fields in NAME.json, beside NAME.jpg, as img2dataset writes them."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from curation.rows import Refusal, Unused
from curation.sources.containers import read_items
from curation.sources.folders import READ_ERRORS, File, cause_of
from curation.sources.formats.base import Context, Rows
from curation.sources.items import Fields, Item
from curation.sources.table_rows import Layout, table_rows
from modeling.text import MAX_ROW
from pairveil.core.errors import UserError

SUFFIXES = (".txt", ".caption", ".json")
LAYOUT = Layout(roles={"image": ["image"], "id": []})
# YOLO keeps boxes in such files.
_NUMBERS = re.compile(r"\s*\d+( +[\d.e+-]+){4}[\d\s.e+-]*")


def stem_address(file: File) -> str:
    """What an image shares with its sidecars."""
    return posixpath.splitext(file.address)[0]


def only_row(file: File) -> Fields | None:
    try:
        first, *more = islice(read_items(file), 2)
    except (UserError, ValueError):
        return None
    return first.fields if isinstance(first, Item) and not more else None


def sidecar_rows(images: Iterable[tuple[File, list[File]]], context: Context) -> Rows:
    return table_rows(sidecar_items(images), context, LAYOUT)


def sidecar_items(images: Iterable[tuple[File, list[File]]]) -> Iterator[Item | Refusal | Unused]:
    for image, sidecars in images:
        values, captions = {}, []
        try:
            for file in sidecars:
                if file.suffix == ".json":
                    values = fields.written if (fields := only_row(file)) else {}
                elif _NUMBERS.fullmatch(text := _text(file)):
                    yield Unused(file.name, "It holds only numbers, so it is no caption.")
                else:
                    captions.append(text)
            if captions:
                values["caption"] = Fields(values).texts("caption") + captions
            yield Item(image.name, Fields(values | {"image": image}))
        except UserError as error:
            yield Refusal(file.name, str(error))


def _text(file: File) -> str:
    try:
        with file.open() as raw:
            return file.read_as_text(raw).read(MAX_ROW)
    except (*READ_ERRORS, UnicodeError) as error:
        raise UserError(f"The file cannot be read. {cause_of(error)}.") from None
