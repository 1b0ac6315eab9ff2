"""What keeps a row out before anything is stored: text that cannot be kept, and erasure."""

import json
import posixpath
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from curation import identity
from curation.models import Dataset
from curation.rows import Row
from pairveil.core.errors import UserError

MAX_TEXT = 100_000
MAX_METADATA_DEPTH = 16
_FOLDERS_TRIED = 30
# A field of the row, what its source would call it, and how long it may be.
_LIMITS = (
    ("external_id", "id", 255),
    ("source", "source's name", 100),
    ("caption", "caption", MAX_TEXT),
    ("body", "body", MAX_TEXT),
    ("author", "author", 255),
    ("post_id", "post id", 255),
    ("subreddit", "subreddit", 100),
    ("permalink", "permalink", 2000),
    ("question", "question", 2000),
    ("group", "group", 64),
)
_LIST_LIMITS = (("comments", 1000, MAX_TEXT), ("answers", 50, 2000))


def check_storable(row: Row) -> None:
    if not row.external_id or not row.source:
        raise UserError("The row needs an id and a source.")
    for field, called, limit in _LIMITS:
        if text := getattr(row, field):
            _check_text(text, called, limit)
    if "\n" in row.external_id or "\r" in row.external_id:
        raise UserError("The id holds a line break. Remove it.")
    if row.other_ids:
        row.other_ids = [each for each in row.other_ids if each == printable(each)]
    if row.spare_id not in row.other_ids or len(row.spare_id) > 255 or "\n" in row.spare_id:
        row.spare_id = ""
    for field, most, limit in _LIST_LIMITS:
        if len(texts := getattr(row, field)) > most:
            raise UserError(f"The row has over {most:,} {field}. Keep fewer.")
        for text in texts:
            _check_text(text, f"text of the {field}", limit)
    if row.metadata:
        row.metadata = storable_metadata(row.metadata)


def storable_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """As the database gives it back. NaN is no value, and a date becomes its text."""
    _check_nested(metadata, MAX_METADATA_DEPTH)
    written = json.dumps(metadata, ensure_ascii=False, default=str)
    _check_text(written, "metadata", MAX_TEXT)
    return dict(json.loads(written, parse_constant=lambda _: None))


def _check_nested(value: Any, depth: int) -> None:
    if isinstance(value, str):
        _check_text(value, "metadata", MAX_TEXT)
    elif isinstance(value, dict | list | tuple):
        if not depth:
            raise UserError(f"The metadata is nested over {MAX_METADATA_DEPTH} deep. Flatten it.")
        for each in (*value, *value.values()) if isinstance(value, dict) else value:
            _check_nested(each, depth - 1)


def _check_text(text: str, called: str, limit: int) -> None:
    if len(text) > limit:
        raise UserError(f"The {called} is over {limit:,} characters long. Shorten it.")
    if not text.isprintable() and text != printable(text):
        raise UserError(
            f"The {called} holds a NUL or a broken character. Remove it, and save as UTF-8."
        )


def printable(text: str) -> str:
    """Text that any database and terminal takes."""
    return text.encode(errors="replace").decode().replace("\0", "?")


class Tombstones:
    """A dataset's tombstones, read once and then kept up to date."""

    def __init__(self, dataset: Dataset) -> None:
        self._tombstones, self._records = dataset.tombstones, dataset.records
        self._digests: set[str] = set()

    def refresh(self) -> bool:
        """Say whether anything was erased since the last time."""
        if self._tombstones.count() == len(self._digests):
            return False
        self._digests = set(self._tombstones.values_list("digest", flat=True))
        return True

    def match(self, row: Row, image_hashes: Collection[str] = ()) -> bool:
        """Without `image_hashes`, only its id, post and author are looked up."""
        return bool(self._digests) and not self._digests.isdisjoint(self._of(row, image_hashes))

    def match_whose(self, row: Row) -> bool:
        """Whether its author or its post was erased, which takes every record of theirs."""
        return not self._digests.isdisjoint(self._whose(row))

    def _whose(self, row: Row) -> Iterator[str]:
        if row.post_id:
            yield identity.post_tombstone(row.post_id)
        if row.author:
            yield from map(identity.author_tombstone, identity.author_hashes(row.author))

    def _of(self, row: Row, hashes: Collection[str]) -> Iterator[str]:
        yield identity.record_tombstone(row.source, row.external_id)
        yield from self._whose(row)
        if not hashes:
            return
        ids, words = self._earlier_ids(row), identity.words_matching(row.caption, row.question)
        for sha256 in hashes:
            yield identity.image_tombstone(sha256)
            yield from (identity.content_tombstone(sha256, each) for each in ids)
            yield from (identity.words_tombstone(sha256, each) for each in words)

    def _earlier_ids(self, row: Row) -> set[str]:
        """The ids that its file had in other folders, as older tombstones hold only an id."""
        if not row.named_after_file:
            return {row.external_id, *row.other_ids}
        return {x for each in (row.external_id, *row.other_ids) for x in self._paths(row, each)}

    def _paths(self, row: Row, path: str) -> set[str]:
        parts = path.split("/")
        ids = {
            *("/".join(parts[start:]) for start in range(len(parts))),
            *(f"{folder}/{parts[-1]}" for folder in self._folders),
            *(f"{row.source}/{path}", posixpath.splitext(parts[-1])[0]),
        }
        return {spelling for each in ids for spelling in identity.spellings(each)}

    @cached_property
    def _folders(self) -> list[str]:
        """Those in which most of the dataset's other files lay."""
        ids = self._records.filter(external_id__contains="/").values_list("external_id", flat=True)
        counts = Counter(map(posixpath.dirname, ids.iterator()))
        return [folder for folder, _ in counts.most_common(_FOLDERS_TRIED)]
