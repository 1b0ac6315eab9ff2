"""Private/public labels in a table, as PrivacyAlert has them."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from curation.rows import Refusal, Row
from curation.sources.formats.base import Context, Items
from curation.sources.formats.table import table_format
from curation.sources.items import Fields, Item
from curation.sources.table_rows import Layout

SOURCE = "Privacy labels"
# PrivacyAlert's published file has no split column: its sides go by position. It is known by the
# SHA-256 of its ids in order, so that no other file of its length is split that way.
PRIVACYALERT_IDS = "9a91f106b1da41af410c58e5f6251ee1156f1d51f29b33f2f15303d33b7af664"
PRIVACYALERT_SPLITS = ["train"] * 3136 + ["validation"] * 1864 + ["test"] * 1800


def _with_sides(items: Items, context: Context) -> Iterator[Item | Refusal]:
    head = list(islice(items, len(PRIVACYALERT_SPLITS) + 1))
    ids = " ".join(str(each.fields.get("photoid")) for each in head if isinstance(each, Item))
    official = hashlib.sha256(ids.encode(errors="replace")).hexdigest() == PRIVACYALERT_IDS
    sides = iter(PRIVACYALERT_SPLITS if official else ())
    for item in chain(head, items):
        if (side := next(sides, "")) and isinstance(item, Item) and not item.fields.get("split"):
            item = replace(item, fields=Fields(item.fields.written | {"split": side}))
        yield item


def _finish(row: Row, item: Item) -> None:
    if row.private is None:
        item.fields.required("privacy")
    row.named_after_file = True


FORMAT = table_format(
    "privacy-csv",
    "Private/public labels",
    "photoid and privacy",
    lambda fields: fields.has("photoid") and fields.has("privacy"),
    Layout(
        lambda _: SOURCE,
        {"image": ["photoid"], "private": ["privacy"], "id": []},
        ("{}", "{}.jpg", "images/{}.jpg"),
        lambda photo: photo.replace("\\", "/"),
        _finish,
    ),
    _with_sides,
)
