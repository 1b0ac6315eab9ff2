"""Private/public labels in a table, as PrivacyAlert has them."""

import hashlib
from itertools import chain, islice

from curation.rows import Row
from curation.sources.formats.base import Context, Format, Items, Rows, row_by_row
from curation.sources.items import Fields, Item
from curation.sources.privacy import read_private, read_split

SOURCE = "Privacy labels"
# PrivacyAlert's published file has no split column: its sides go by position. It is known by the
# SHA-256 of its ids in order, so that no other file of its length is split that way.
PRIVACYALERT_IDS = "9a91f106b1da41af410c58e5f6251ee1156f1d51f29b33f2f15303d33b7af664"
PRIVACYALERT_SPLITS = ["train"] * 3136 + ["validation"] * 1864 + ["test"] * 1800


def _recognises(fields: Fields) -> bool:
    return fields.has("photoid") and fields.has("privacy")


def _row(item: Item, context: Context) -> Row:
    photo = item.fields.id("photoid").replace("\\", "/")
    row = context.row(item, SOURCE, photo, photo, f"{photo}.jpg", f"images/{photo}.jpg")
    row.private = read_private(item.fields.required("privacy"))
    row.private_side = read_split(item.fields.text("split"))
    row.caption, row.named_after_file = item.fields.text("caption"), True
    return row


def _read(items: Items, context: Context) -> Rows:
    first = next(items, None)
    # Rows that carry their images, as Parquet's may, are too large to read ahead.
    ahead = 0 if isinstance(first, Item) and first.fields.has("image") else len(PRIVACYALERT_SPLITS)
    head = [first, *islice(items, ahead)] if first else []
    ids = " ".join(str(each.fields.get("photoid")) for each in head if isinstance(each, Item))
    official = hashlib.sha256(ids.encode(errors="replace")).hexdigest() == PRIVACYALERT_IDS
    sides = iter(PRIVACYALERT_SPLITS if official else ())
    for row in row_by_row(_row)(chain(head, items), context):
        side = next(sides, "")
        if isinstance(row, Row):
            row.private_side = row.private_side or side
        yield row


FORMAT = Format("privacy-csv", "Private/public labels", "photoid and privacy", _recognises, _read)
