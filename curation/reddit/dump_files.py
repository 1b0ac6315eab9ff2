"""Stream the posts and comments of a dump: JSON, CSV or Parquet, packed with Zstandard or not."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import IO, Any

from curation.reddit import saved_posts
from curation.reddit.posts import Thing
from curation.rows import Refusal, Unused
from curation.sources.containers import read_items
from curation.sources.folders import READ_ERRORS, File
from curation.sources.image_finder import is_image_name
from curation.sources.items import Item
from curation.sources.limits import FREE_BYTES, MAX_EXPANSION
from pairveil.core.errors import UserError

# A frame of data, or the skippable one with which pzstd begins.
_ZSTANDARD = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")
# The dumps are packed with a window that the decoder refuses by default.
_WINDOW = 2**31
_ROWS_SEEN = 50
_UNREAD_SUFFIXES = (".yaml", ".yml", ".xml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_REDDIT_FIELD = re.compile(rb"\b(selftext|is_submitter)\b")
_PACKED_DUMP = re.compile(r"(RS[_.].*|.*(reddit|submissions).*|r_.*_posts.*)\.(gz|bz2|xz|7z|zst)")
# bulk-downloader-for-reddit's AUTHOR_TITLE_ID, with a number in a gallery.
_DOWNLOADED = re.compile(
    r"[\w-]{3,20}_.+_(?P<end>(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{6,7}(_\d+)?\.\w+)"
)


def is_packed(file: File) -> bool:
    with suppress(UserError, *READ_ERRORS), file.open() as raw:
        return raw.read(4) in _ZSTANDARD
    return False


def is_dump(file: File) -> bool:
    with suppress(UserError):
        for item in islice(_items(file), _ROWS_SEEN):
            if isinstance(item, Item) and any(
                map(saved_posts.is_from_reddit, saved_posts.unwrapped(item.fields))
            ):
                return True
    return False


def check_unread(files: Sequence[File]) -> None:
    """Raises UserError if files with no readable dump among them look like Reddit's posts."""
    for file in files:
        if _PACKED_DUMP.fullmatch(file.base_name) or _has_reddit_fields(file):
            raise UserError(
                f"{file.name} seems to hold Reddit posts, in a form that cannot be read. "
                "Unpack it, or save the posts as JSON or CSV."
            )
    names = [each.base_name for each in files if is_image_name(each.name)]
    if any(" " in name for name in names) and all(map(_DOWNLOADED.fullmatch, names)):
        raise UserError(
            "The images are named AUTHOR_TITLE_ID, like Reddit's from bulk-downloader-for-reddit, "
            "and their posts are missing. Add those with `bdfr clone`. If the images are not "
            "from Reddit, choose the format images."
        )


def without_author(name: str) -> str:
    """A downloader's file name, as a report may keep it."""
    found = _DOWNLOADED.fullmatch(name.rpartition("/")[2])
    return f"…_{found['end']}" if found else name


def unread_columns(file: File) -> Iterator[Unused]:
    """Those of its first row."""
    with suppress(UserError):
        for item in islice(_items(file), 1):
            rows = saved_posts.unwrapped(item.fields) if isinstance(item, Item) else []
            for name in saved_posts.unread(rows[0]) if rows else ():
                where = f"{without_author(file.name)}, column {name}"
                yield Unused(where, "Of a Reddit post, no more is kept than review needs.")


def _has_reddit_fields(file: File) -> bool:
    if file.suffix in _UNREAD_SUFFIXES:
        with suppress(UserError, *READ_ERRORS), file.open() as raw:
            return bool(_REDDIT_FIELD.search(raw.read(65_536)))
    return False


def read_things(file: File) -> Iterator[tuple[str, Thing] | Refusal]:
    """Each post or comment with its place."""
    try:
        for item in _items(file):
            if isinstance(item, Refusal):
                yield item
                continue
            if item.in_table:
                saved_posts.check_columns(item.fields)
            for fields in saved_posts.unwrapped(item.fields):
                try:
                    yield item.where, saved_posts.read_thing(fields, item.in_table)
                except UserError as error:
                    yield Refusal(item.where, str(error))
    except UserError as error:
        yield Refusal(file.name, str(error))


def _items(file: File) -> Iterator[Item | Refusal]:
    readable = _Packed(file.folder, file.name) if is_packed(file) else file
    return read_items(readable, saved_posts.may_be_header)


class _Packed(File):
    def open(self) -> IO[bytes]:
        limit = FREE_BYTES + MAX_EXPANSION * self.folder.size(self.name)
        return io.BufferedReader(_Unpacking(super().open(), limit))


class _Unpacking(io.RawIOBase):
    """A packed file's content. It can be wound back to its start, as detecting an encoding does."""

    def __init__(self, packed: IO[bytes], limit: int) -> None:
        self._packed, self._limit = packed, limit
        self.seek(0)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._reader.tell()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        import zstandard

        if offset or whence != io.SEEK_SET:
            raise io.UnsupportedOperation
        self._packed.seek(0)
        decoder = zstandard.ZstdDecompressor(max_window_size=_WINDOW)
        self._reader = decoder.stream_reader(self._packed, read_across_frames=True, closefd=False)
        return 0

    def readinto(self, buffer: Any) -> int:
        import zstandard

        if self.tell() > self._limit:
            raise UserError(f"It unpacks to over {self._limit:,} bytes. Unpack it yourself.")
        try:
            count = self._reader.readinto(buffer)
        except zstandard.ZstdError:
            raise UserError("The file is damaged. Copy it again.") from None
        if not self.tell():
            raise UserError("The file is empty or cut short. Copy it again.")
        return count

    def close(self) -> None:
        self._packed.close()
        super().close()
