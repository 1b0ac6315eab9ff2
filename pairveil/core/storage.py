"""The file store: what it holds, what rows need it to hold, and its default backend."""

import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler

from modeling.files import atomic_file, private_folder

Lister = Callable[[], Iterable[str]]
_listers: list[Lister] = []


def needs_files(lister: Lister) -> Lister:
    """Register a function that names the files which an app's rows point at."""
    _listers.append(lister)
    return lister


def needed_files() -> set[str]:
    return {name for lister in _listers for name in lister()}


def stored_files(folder: str = "") -> Iterator[str]:
    """Every name under `folder`, which is empty or ends in a slash."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in sorted(files))
    for name in sorted(folders):
        yield from stored_files(f"{folder}{name}/")


def missing_files() -> list[str]:
    """The files that rows point at and the store lacks. People may go on working meanwhile."""
    # A file is stored before a row names it, and deleted after, so the rows are read twice.
    absent = needed_files().difference(stored_files())
    return sorted(absent & needed_files()) if absent else []


def describe_missing(names: Collection[str]) -> str:
    shown = ", ".join(sorted(names)[:3]) + (" and more" if len(names) > 3 else "")
    return f"{len(names):,} of the files that rows point at cannot be found: {shown}."


class PrivateFolder(FileSystemStorage):
    """A folder that only the site's user can read.

    As on S3, saving replaces a file of the same name, and nobody ever reads half a file.
    """

    def __init__(self, location: Path) -> None:
        super().__init__(location, allow_overwrite=True)

    def _save(self, name: str, content: "File[Any]") -> str:
        path = Path(self.path(name))
        if not path.parent.is_dir():
            private_folder(Path(self.location))
        with atomic_file(path) as file:
            file.writelines(content.chunks())
        return name


class NamelessUploadHandler(FileUploadHandler):
    """Django's own would leave a large upload in /tmp, beyond erasure, if the server is killed."""

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.file = tempfile.TemporaryFile()  # noqa: SIM115

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.file.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        self.file.seek(0)
        return UploadedFile(self.file, self.file_name, self.content_type, file_size, self.charset)
