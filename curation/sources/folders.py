"""A folder on disk, in a zip or in a tar. No name, link or archive entry leads outside it."""

import io
import os
import posixpath
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO

import chardet

from curation.sources.limits import FREE_BYTES, MAX_ARCHIVE_BYTES, MAX_ARCHIVE_FILES, MAX_EXPANSION
from modeling.text import BROKEN, open_text
from pairveil.core.errors import UserError

READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)
_CLUTTER = ("__MACOSX", "Thumbs.db", "desktop.ini")
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800
# What Windows writes a zip's names in. Only a whole word in another script tells them apart.
_CODE_PAGES = ("cp437", "cp866", "gb18030", "cp932", "cp949", "big5")
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{4}|(?:[\x80-\xff][^/]){3}")


class Folder(ABC):
    """Names inside it are relative, with forward slashes."""

    title: str
    place: Path
    # The one folder that everything in a zip is packed in, with its slash.
    wrapper = ""

    def __init__(self, encoding: str = "") -> None:
        """`encoding` is that of its files and their names, where they are not in Unicode."""
        self.encoding = encoding
        # What was read in an encoding that nobody stated, and in which.
        self.assumed: dict[str, str] = {}

    def spellings(self, name: str) -> list[str]:
        """Its files that differ from this path only in case, Unicode form or an added suffix."""
        return []

    @abstractmethod
    def names(self) -> Iterator[str]:
        """Every file in and under it, sorted, without hidden ones."""

    @abstractmethod
    def has(self, name: str) -> bool: ...

    @abstractmethod
    def size(self, name: str) -> int: ...

    @abstractmethod
    def open(self, name: str) -> IO[bytes]: ...


def cause_of(read_error: Exception) -> str:
    return getattr(read_error, "strerror", None) or "It is damaged"


def stays_inside(name: str) -> bool:
    return not (name.startswith("/") or ".." in posixpath.normpath(name).split("/"))


def folded(name: str) -> str:
    """Windows ignores case, and macOS stores an accent as a character of its own."""
    return unicodedata.normalize("NFC", name).casefold()


def _is_shown(part: str) -> bool:
    return not part.startswith(".") and part not in _CLUTTER


class DiskFolder(Folder):
    def __init__(self, path: Path, chosen: str = "", encoding: str = "") -> None:
        """`chosen` is a file that the user named, which may be a link to anywhere."""
        super().__init__(encoding)
        self.place, self._chosen = path.resolve(), chosen
        self._listings: dict[str, dict[str, list[str]]] = {}
        self._holds_folder = lru_cache(64)(self._is_inside)
        self.title = Path(os.path.normpath(path.absolute())).name

    def names(self) -> Iterator[str]:
        for folder, folders, files in os.walk(self.place):
            folders[:] = sorted(filter(_is_shown, folders))
            inside = Path(folder).relative_to(self.place)
            yield from ((inside / name).as_posix() for name in sorted(filter(_is_shown, files)))

    def has(self, name: str) -> bool:
        try:
            path = posixpath.join(self.place, name)
            if stat.S_ISREG(os.lstat(path).st_mode):
                return self._holds_folder(posixpath.dirname(path))
            return Path(path).is_file() and (name == self._chosen or self._is_inside(path))
        except (OSError, ValueError, RuntimeError):  # too long, a NUL, a loop of links
            return False

    def spellings(self, name: str) -> list[str]:
        found = [""]
        for part in folded(name).split("/"):
            found = [each for folder in found for each in self._listing(folder).get(part, [])]
        return list(filter(self.has, found))

    def _listing(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            with suppress(OSError):
                for name in sorted(each.name for each in (self.place / folder).iterdir()):
                    for key in {folded(name), folded(posixpath.splitext(name)[0])}:
                        listing.setdefault(key, []).append(posixpath.join(folder, name))
        return self._listings[folder]

    def _is_inside(self, path: str) -> bool:
        return f"{os.path.realpath(path)}/".startswith(f"{str(self.place).rstrip('/')}/")

    def size(self, name: str) -> int:
        return (self.place / name).stat().st_size

    def open(self, name: str) -> IO[bytes]:
        if not self.has(name):
            raise UserError("It is not a plain file inside its folder. Copy it there.")
        return (self.place / name).open("rb")


class ZipFolder(Folder):
    """Read in place: nothing is unpacked."""

    def __init__(self, path: Path, encoding: str = "") -> None:
        super().__init__(encoding)
        self.place = path.resolve()
        try:
            self._zip = zipfile.ZipFile(path)
        except (*READ_ERRORS, ValueError):
            raise UserError(f"{path.name} is a damaged or unfinished zip. Copy it again.") from None
        entries = [each for each in self._zip.infolist() if not each.is_dir()]
        try:
            _check_archive(path, entries)
        except UserError:
            self.close()
            raise
        if not encoding and (encoding := _code_page(entries)):
            self.assumed[f"The names in {path.name}"] = encoding
        self._entries = {_entry_name(each, encoding): each for each in entries}
        tops = {"".join(name.partition("/")[:2]) for name in self.names() if stays_inside(name)}
        if len(tops) == 1 and min(tops).endswith("/"):
            self.wrapper = min(tops)
        self.title = self.wrapper.removesuffix("/") or path.stem

    def close(self) -> None:
        self._zip.close()

    def names(self) -> Iterator[str]:
        return _shown(self._entries)

    def has(self, name: str) -> bool:
        entry = self._entries.get(name)
        return bool(entry and stays_inside(name) and not stat.S_ISLNK(entry.external_attr >> 16))

    def size(self, name: str) -> int:
        return self._entries[name].file_size

    def open(self, name: str) -> IO[bytes]:
        if not self.has(name):
            raise UserError("It is not a plain file inside the zip. Pack it again.")
        return self._zip.open(self._entries[name])


class TarFolder(Folder):
    """A plain tar, read in place. It holds no file open, as a dataset has thousands of them."""

    def __init__(self, path: Path, encoding: str = "") -> None:
        super().__init__(encoding)
        self.place = path.resolve()
        # Numbered shards are one source.
        self.title = self.place.parent.name if path.stem.isdecimal() else path.stem
        try:
            with tarfile.open(path, "r:") as tar:
                entries = list(islice(tar, MAX_ARCHIVE_FILES + 1))
        except (*READ_ERRORS, tarfile.TarError, ValueError):
            raise UserError(f"{path.name} is packed, or damaged. Unpack it first.") from None
        if len(entries) > MAX_ARCHIVE_FILES:
            raise UserError(f"{path.name} holds over {MAX_ARCHIVE_FILES:,} files. Split it.")
        self._entries = {
            posixpath.normpath(each.name): (each.offset_data, each.size, each.type)
            for each in entries
            if not each.isdir()
        }

    def names(self) -> Iterator[str]:
        return _shown(self._entries)

    def has(self, name: str) -> bool:
        plain = (tarfile.REGTYPE, tarfile.AREGTYPE)
        return name in self._entries and stays_inside(name) and self._entries[name][2] in plain

    def size(self, name: str) -> int:
        return self._entries[name][1]

    def open(self, name: str) -> IO[bytes]:
        if not self.has(name):
            raise UserError("It is not a plain file inside the tar. Pack it again.")
        offset, size, _ = self._entries[name]
        if size > FREE_BYTES:
            raise UserError(f"It is over {FREE_BYTES:,} bytes. Unpack the tar first.")
        with self.place.open("rb") as tar:
            tar.seek(offset)
            return io.BytesIO(tar.read(size))


def _shown(names: Iterable[str]) -> Iterator[str]:
    for name in sorted(names):
        if all(_is_shown(part) or part == ".." for part in name.split("/")):
            yield name


def _check_archive(path: Path, entries: list[zipfile.ZipInfo]) -> None:
    unpacked = sum(each.file_size for each in entries)
    allowed = min(MAX_ARCHIVE_BYTES, FREE_BYTES + MAX_EXPANSION * path.stat().st_size)
    if len(entries) > MAX_ARCHIVE_FILES:
        raise UserError(f"{path.name} holds over {MAX_ARCHIVE_FILES:,} files. Split it.")
    if unpacked > allowed:
        raise UserError(
            f"{path.name} unpacks to {unpacked:,} bytes, over the limit of {allowed:,} for a zip "
            "of its size. If you trust it, unpack it and import the folder."
        )
    if any(each.flag_bits & _ENCRYPTED for each in entries):
        raise UserError(f"{path.name} has a password. Pack it again without one.")


def _unicode_name(entry: zipfile.ZipInfo) -> str | None:
    if entry.flag_bits & _NAMED_IN_UTF8:
        return entry.filename
    try:  # macOS writes UTF-8 and does not say so
        return entry.filename.encode("cp437").decode()
    except UnicodeEncodeError:  # from the zip's own field for Unicode names
        return entry.filename
    except UnicodeDecodeError:
        return None


def _code_page(entries: list[zipfile.ZipInfo]) -> str:
    """That of the names which are not in Unicode, if there are any."""
    names = "\n".join(each.filename for each in entries if _unicode_name(each) is None)
    if not _OTHER_SCRIPT.search(written := names.encode("cp437")):
        return "cp437" if names else ""
    return (
        chardet.detect(written, include_encodings=_CODE_PAGES, no_match_encoding="cp437")[
            "encoding"
        ]
        or "cp437"
    )


def _entry_name(entry: zipfile.ZipInfo, encoding: str) -> str:
    name = _unicode_name(entry)
    if name is None:
        name = entry.filename.encode("cp437").decode(encoding, BROKEN)
    return posixpath.normpath(name.replace("\\", "/"))


@dataclass(frozen=True)
class File:
    folder: Folder
    name: str

    def open(self) -> IO[bytes]:
        return self.folder.open(self.name)

    def beside(self, relative: str) -> "File":
        return File(self.folder, posixpath.normpath(posixpath.join(self.parent, relative)))

    def key_of(self, relative: str) -> str:
        """The same for every mention of this path by a file in this folder."""
        return f"{self.folder.place}:{self.parent}:{relative}"

    def read_as_text(self, raw: IO[bytes]) -> IO[str]:
        """`raw` is this file, opened."""
        text = open_text(raw, self.folder.encoding)
        if not text.encoding.lower().startswith("utf") and not self.folder.encoding:
            self.folder.assumed[self.name] = text.encoding
        return text

    @property
    def address(self) -> str:
        """The same through whichever folder it was found."""
        return f"{self.folder.place}/{self.name}"

    def exists(self) -> bool:
        return self.folder.has(self.name)

    @property
    def parent(self) -> str:
        return posixpath.dirname(self.name)

    @property
    def base_name(self) -> str:
        return posixpath.basename(self.name)

    @property
    def suffix(self) -> str:
        return posixpath.splitext(self.name)[1].lower()
