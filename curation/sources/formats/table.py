"""Any table of images. What its columns stand for is in `roles`."""

from collections.abc import Callable
from typing import Any

from curation.sources.formats.base import Context, Format, Items
from curation.sources.items import Fields
from curation.sources.roles import gives_image, usual_role
from curation.sources.table_rows import Entries, Layout, roles_of, table_rows


def table_format(
    name: str,
    title: str,
    needs: str,
    recognises: Callable[[Fields], bool],
    layout: Layout,
    flatten: Callable[[Items, Context], Entries] = lambda items, context: items,
    **traits: Any,
) -> Format:
    """`flatten` turns the file's own items into a table's rows."""
    return Format(
        name,
        title,
        needs,
        recognises,
        lambda items, context: table_rows(flatten(items, context), context, layout),
        lambda items, context: roles_of(flatten(items, context), context, layout),
        **traits,
    )


def _has_captions(fields: Fields) -> bool:
    return "caption" in map(usual_role, fields.names) and gives_image(fields)


_TRAITS: dict[str, Any] = {"merges": True, "adds_to_images": True}
CAPTIONS = table_format(
    "captions", "Captions for images", "file and caption", _has_captions, Layout(), **_TRAITS
)
TABLE = table_format("table", "Any table", "a column of images", gives_image, Layout(), **_TRAITS)
FORMATS = (CAPTIONS, TABLE)
