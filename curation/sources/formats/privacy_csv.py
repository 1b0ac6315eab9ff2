"""Private/public labels in a table, as PrivacyAlert has them."""

from curation.rows import Row
from curation.sources.format import Context, Format, row_by_row
from curation.sources.items import Fields, Item
from curation.sources.privacy import read_private, read_side

SOURCE = "Privacy labels"


def _recognises(fields: Fields) -> bool:
    return fields.has("photoid") and fields.has("privacy")


def _row(item: Item, context: Context) -> Row:
    photo = item.fields.id("photoid").replace("\\", "/")
    row = context.row(item, SOURCE, photo, photo, f"{photo}.jpg", f"images/{photo}.jpg")
    row.private = read_private(item.fields.required("privacy"))
    row.private_side = read_side(item.fields.text("split"))
    row.caption, row.named_after_file = item.fields.text("caption"), True
    return row


FORMAT = Format(
    "privacy-csv", "Private/public labels", "photoid and privacy", _recognises, row_by_row(_row)
)
