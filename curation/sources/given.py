"""Make rows of the plain dicts that a program sends, as of a table's rows."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from curation.rows import Refusal, Row
from curation.sources.folders import File, Folder
from curation.sources.formats.base import Context, Items, Rows
from curation.sources.image_finder import Finder
from curation.sources.items import Fields, Item
from curation.sources.merging import merged
from curation.sources.table_rows import Layout, table_rows
from modeling.schema.scheme import Scheme
from pairveil.core.errors import UserError

_NO_PATHS = "Send the image itself, as bytes or base64."


class _Nowhere(Folder):
    """So that a record can name no file on the server."""

    title, place = "", Path()

    def names(self) -> Iterator[str]:
        return iter(())

    def has(self, name: str) -> bool:
        return False

    def size(self, name: str) -> int:
        raise FileNotFoundError

    def open(self, name: str) -> IO[bytes]:
        raise FileNotFoundError


def rows_from(records: Sequence[Any], *, source: str, scheme: Scheme, first: int = 1) -> Rows:
    """`first` is the number by which messages call the first record."""

    def items() -> Items:
        for number, record in enumerate(records, first):
            try:
                yield Item(f"record {number}", Fields(record, "The record"))
            except UserError as error:
                yield Refusal(f"record {number}", str(error))

    def finish(row: Row, item: Item) -> None:
        if not row.held_bytes:
            raise UserError(_NO_PATHS)

    finder = Finder([], _NO_PATHS)
    context = Context(File(_Nowhere(), "records"), finder, scheme=scheme, again=items)
    try:
        rows = list(table_rows(items(), context, Layout(lambda _: source, finish=finish)))
    except UserError as error:
        return iter([Refusal(each.where, str(error)) for each in items()])
    return merged(lambda: iter(rows))
