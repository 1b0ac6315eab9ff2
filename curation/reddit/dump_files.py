"""Stream the posts and comments of a dump, packed with Zstandard or not."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from curation.reddit.posts import Thing, mapping, mappings
from curation.rows import Refusal
from curation.sources.containers import read_items
from curation.sources.folders import DiskFolder, File
from curation.sources.items import Fields
from curation.sources.limits import FREE_BYTES, MAX_EXPANSION
from pairveil.errors import UserError

# A frame of data, or the skippable one with which pzstd begins.
_ZSTANDARD = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")
# The dumps are packed with a window that the decoder refuses by default.
_WINDOW = 2**31
_TEXTS = ("title", "selftext", "body")
_KEYS = (
    *("id", "link_id", "subreddit", "author", "permalink", *_TEXTS),
    *("url", "url_overridden_by_dest", "post_hint", "preview", "is_self", "is_video", "over_18"),
    *("is_gallery", "gallery_data", "media_metadata", "crosspost_parent_list"),
    *("removed_by_category", "_meta"),
)
_ESCAPES = (("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"))


def is_packed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in _ZSTANDARD


def read_things(path: Path) -> Iterator[tuple[str, Thing] | Refusal]:
    """Each post or comment with its place. Raises UserError where the file cannot be read."""
    folder = (_PackedFolder if is_packed(path) else DiskFolder)(path.parent, path.name)
    for item in read_items(File(folder, path.name)):
        if isinstance(item, Refusal):
            yield item
            continue
        for fields in _unwrapped(item.fields):
            thing = {key: fields.get(key) for key in _KEYS}
            yield item.where, thing | {key: _unescaped(thing[key]) for key in _TEXTS}


def _unwrapped(fields: Fields) -> list[Fields]:
    """A reply saved from the API wraps each post in {kind, data}."""
    if not fields.has("kind"):
        return [fields]
    data = mapping(fields.get("data"))
    children = mappings(data["children"]) if "children" in data else [{"data": data}]
    return [Fields(mapping(child.get("data"))) for child in children]


def _unescaped(value: object) -> object:
    if isinstance(value, str):
        for escape, character in _ESCAPES:
            value = value.replace(escape, character)
    return value


class _PackedFolder(DiskFolder):
    def open(self, name: str) -> IO[bytes]:
        limit = FREE_BYTES + MAX_EXPANSION * self.size(name)
        return io.BufferedReader(_Unpacking(super().open(name), limit))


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
