"""What each format's module declares."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from curation.rows import Refusal, Row
from curation.sources.folders import File
from curation.sources.image_finder import Finder
from curation.sources.items import Fields, Item
from pairveil.core.errors import UserError

Items = Iterator[Item | Refusal]
Rows = Iterator[Row | Refusal]


@dataclass(frozen=True)
class Context:
    """A data file, and what came with it."""

    file: File
    finder: Finder
    # The other data files of the same import.
    companions: Sequence[File] = ()

    def row(self, item: Item, source: str, external_id: str, *paths: str) -> Row:
        """A row whose image is embedded in the item, or else at one of `paths`."""
        embedded = item.fields.get("image")
        content = embedded.get("bytes") if isinstance(embedded, dict) else embedded
        if isinstance(content, bytes):
            return Row(item.where, source, external_id, lambda: content, held_bytes=len(content))
        if not paths or not paths[0]:
            raise UserError("The row names no image. Fill that in.")
        read = partial(self.finder.read, self.file, *paths)
        key = self.file.key_of(paths[0])
        return Row(item.where, source, external_id, read, image_key=key)


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    # The fields by which it is known, as a person would list them.
    needs: str
    recognises: Callable[[Fields], bool]
    read: Callable[[Items, Context], Rows]


def row_by_row(to_row: Callable[[Item, Context], Row]) -> Callable[[Items, Context], Rows]:
    """Make a reader in which a row that raises UserError is refused, and the rest go on."""

    def read(items: Items, context: Context) -> Rows:
        for item in items:
            try:
                yield item if isinstance(item, Refusal) else to_row(item, context)
            except UserError as error:
                yield Refusal(item.where, str(error))

    return read


def image_path(fields: Fields, *names: str) -> str:
    """Hugging Face wraps a path as {bytes, path}."""
    given = fields.get(*names)
    if isinstance(given, dict):
        return Fields(given).text("path").strip()
    return "" if isinstance(given, bytes) else fields.text(*names).strip()
