"""What each format's module declares."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from curation.rows import Refusal, Row, Unused
from curation.sources.folders import File
from curation.sources.image_finder import Finder, read_image
from curation.sources.items import Fields, Item
from modeling.schema.scheme import PAPER, Scheme
from pairveil.core.errors import UserError

Items = Iterator[Item | Refusal]
Rows = Iterator[Row | Refusal | Unused]


@dataclass(frozen=True)
class Context:
    """A data file, and what came with it."""

    file: File
    finder: Finder
    # The other data files of the same import.
    companions: Sequence[File] = ()
    scheme: Scheme = field(default_factory=lambda: PAPER)
    # The roles that the user gave to columns.
    columns: Mapping[str, str] = field(default_factory=dict)
    # By address, the files that rows have taken, with the id that a table gave to an image.
    taken: dict[str, str] = field(default_factory=dict)
    # The file's items once more, from its start.
    again: Callable[[], Items] = lambda: iter(())

    def row(self, item: Item, source: str, external_id: str, *paths: str) -> Row:
        """A row whose image is embedded in the item, or else at one of `paths`."""
        embedded = item.fields.get("image")
        content = embedded.get("bytes") if isinstance(embedded, dict) else embedded
        if isinstance(content, bytes):
            return Row(item.where, source, external_id, lambda: content, held_bytes=len(content))
        if not paths or not paths[0]:
            raise UserError("The row names no image. Fill that in.")
        read = partial(self.finder.read, self.file, *paths)
        if self.finder.folders:
            with suppress(UserError):
                image = self.finder.find(self.file, *paths)
                self.taken.setdefault(image.address, "")
                read = partial(read_image, image)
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
    # Each column's role, if the format is a table.
    roles: Callable[[Items, Context], dict[str, str]] | None = None
    # Whether several rows, in any of an import's files, may describe one record.
    merges: bool = False
    # Whether the images beside it that no row names are records too.
    adds_to_images: bool = False


def row_by_row(to_row: Callable[[Item, Context], Row]) -> Callable[[Items, Context], Rows]:
    """Make a reader in which a row that raises UserError is refused, and the rest go on."""

    def read(items: Items, context: Context) -> Rows:
        for item in items:
            try:
                yield item if isinstance(item, Refusal) else to_row(item, context)
            except UserError as error:
                yield Refusal(item.where, str(error))

    return read
