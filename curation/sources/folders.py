"""A folder on disk or in a zip. No name, link or archive entry leads outside it."""

import os
import posixpath
import stat
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from curation.sources.limits import FREE_BYTES, MAX_ARCHIVE_BYTES, MAX_ARCHIVE_FILES, MAX_EXPANSION
from pairveil.core.errors import UserError

READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)
_CLUTTER = ("__MACOSX", "Thumbs.db", "desktop.ini")
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800


class Folder(ABC):
    """Names inside it are relative, with forward slashes."""

    title: str
    place: Path
    # The one folder that everything in a zip is packed in, with its slash.
    wrapper = ""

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


def _is_shown(part: str) -> bool:
    return not part.startswith(".") and part not in _CLUTTER


class DiskFolder(Folder):
    def __init__(self, path: Path, chosen: str = "") -> None:
        """`chosen` is a file that the user named, which may be a link to anywhere."""
        self.place, self._chosen = path.resolve(), chosen
        self.title = Path(os.path.normpath(path.absolute())).name

    def names(self) -> Iterator[str]:
        for folder, folders, files in os.walk(self.place):
            folders[:] = sorted(filter(_is_shown, folders))
            inside = Path(folder).relative_to(self.place)
            yield from ((inside / name).as_posix() for name in sorted(filter(_is_shown, files)))

    def has(self, name: str) -> bool:
        try:
            path = self.place / name
            return path.is_file() and (name == self._chosen or self._is_inside(path))
        except (OSError, ValueError, RuntimeError):  # too long, a NUL, a loop of links
            return False

    def _is_inside(self, path: Path) -> bool:
        return os.path.realpath(path).startswith(str(self.place).rstrip(os.sep) + os.sep)

    def size(self, name: str) -> int:
        return (self.place / name).stat().st_size

    def open(self, name: str) -> IO[bytes]:
        if not self.has(name):
            raise UserError("It is not a plain file inside its folder. Copy it there.")
        return (self.place / name).open("rb")


class ZipFolder(Folder):
    """Read in place: nothing is unpacked."""

    def __init__(self, path: Path) -> None:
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
        self._entries = {_entry_name(each): each for each in entries}
        tops = {"".join(name.partition("/")[:2]) for name in self.names() if stays_inside(name)}
        if len(tops) == 1 and min(tops).endswith("/"):
            self.wrapper = min(tops)
        self.title = self.wrapper.removesuffix("/") or path.stem

    def close(self) -> None:
        self._zip.close()

    def names(self) -> Iterator[str]:
        for name in sorted(self._entries):
            if all(_is_shown(part) or part == ".." for part in name.split("/")):
                yield name

    def has(self, name: str) -> bool:
        entry = self._entries.get(name)
        return bool(entry and stays_inside(name) and not stat.S_ISLNK(entry.external_attr >> 16))

    def size(self, name: str) -> int:
        return self._entries[name].file_size

    def open(self, name: str) -> IO[bytes]:
        if not self.has(name):
            raise UserError("It is not a plain file inside the zip. Pack it again.")
        return self._zip.open(self._entries[name])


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


def _entry_name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _NAMED_IN_UTF8:
        try:  # macOS writes UTF-8 and does not say so
            name = name.encode("cp437").decode()
        except UnicodeError:
            name = entry.filename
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
