"""Sort what a user named into data files, plain images and Reddit dumps."""

import re
import zipfile
from collections import defaultdict
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from curation.importing.options import Options
from curation.reddit.dump_files import check_unread, is_dump, is_packed
from curation.rows import Refusal, Unused
from curation.sources import sidecars
from curation.sources.detection import UnknownColumns, detect, fitting
from curation.sources.folders import DiskFolder, File, Folder, TarFolder, ZipFolder
from curation.sources.formats import FORMATS, images
from curation.sources.formats.base import Format
from curation.sources.formats.table import CAPTIONS, TABLE
from curation.sources.image_finder import is_image_name
from curation.sources.roles import METADATA, Columns, usual_role
from curation.sources.spreadsheets import SPREADSHEETS
from modeling.errors import with_flag
from modeling.release import MANIFEST, RECORDS
from pairveil.core.errors import UserError

DUMP = "reddit-dump"
FORMAT_NAMES = (*FORMATS, images.NAME, DUMP)
_DATA_SUFFIXES = (
    *(".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".parquet", ".xls", *SPREADSHEETS),
)
_DUMP_SUFFIXES = (*_DATA_SUFFIXES, ".zst", "")
# Images wait for such a file, so that none is stored without its author or caption.
_DESCRIBES_IMAGES = re.compile(r"caption|metadata", re.IGNORECASE)
_MAY_DESCRIBE_IMAGES = re.compile(r"dataset(?!_(info|dict))|label", re.IGNORECASE)


class DataFile(NamedTuple):
    file: File
    format: Format
    # The folder or zip that it was found in; None if it was named itself.
    found_in: Folder | None = None


@dataclass
class Gathered:
    data: list[DataFile] = field(default_factory=list)
    # Every folder, zip and tar; those whose every image is a record; and images named one by one.
    folders: list[Folder] = field(default_factory=list)
    albums: list[Folder] = field(default_factory=list)
    loose: list[File] = field(default_factory=list)
    # By the address that they share with their image.
    sidecars: dict[str, list[File]] = field(default_factory=lambda: defaultdict(list))
    # Each with the folder or zip that it was found in, if any.
    dumps: list[tuple[File, Folder | None]] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)
    # The data files that cannot be read, by how the addresses of the images that wait begin.
    awaited: dict[str, str] = field(default_factory=dict)
    # The tables in which no image was recognised.
    unknown: list[Columns] = field(default_factory=list)


def open_folder(path: Path, encoding: str, stack: ExitStack) -> Folder:
    if path.is_dir():
        return DiskFolder(path, encoding=encoding)
    if not path.is_file():
        raise UserError(f"There is no folder {path}.")
    if path.suffix.lower() == ".tar":
        return TarFolder(path, encoding)
    return stack.enter_context(closing(ZipFolder(path, encoding)))


def gather(paths: list[Path], options: Options, name_flags: bool, stack: ExitStack) -> Gathered:
    return _Gatherer(options, name_flags, stack).gather(list(dict.fromkeys(paths)))


class _Gatherer:
    def __init__(self, options: Options, name_flags: bool, stack: ExitStack) -> None:
        self._options, self._stated, self._stack = options, options.format, stack
        self._said = with_flag if name_flags else str
        self._found = Gathered()

    def gather(self, paths: list[Path]) -> Gathered:
        found, encoding = self._found, self._options.encoding
        files = [File(DiskFolder(path.parent, path.name, encoding), path.name) for path in paths]
        stems = {sidecars.stem_address(each) for each in files if is_image_name(each.name)}
        for path, file in zip(paths, files, strict=True):
            try:
                self._add(path, file, stems)
            except (UserError, OSError) as error:
                reason = f"{error.strerror}." if isinstance(error, OSError) else self._said(error)
                found.refused.append(Refusal(path.name or str(path), reason))
                if file.suffix in _DATA_SUFFIXES and path.is_file():
                    found.awaited.setdefault("", path.name)
        if found.loose and not found.dumps and self._stated != images.NAME:
            try:
                check_unread(files)
            except UserError as error:
                found.refused.append(Refusal("The images", str(error)))
                found.loose, found.sidecars = [], {}
        return found

    def _add(self, path: Path, file: File, stems: set[str]) -> None:
        if not path.is_dir() and not path.is_file():
            raise UserError(f"There is no file or folder {path}. Check the path.")
        is_archive = file.suffix in (".zip", ".tar") or (
            not file.suffix and zipfile.is_zipfile(path)
        )
        if path.is_dir() or is_archive:
            self._scan(open_folder(path, self._options.encoding, self._stack))
        elif is_image_name(path.name):
            self._found.loose.append(file)
        elif self._stated == DUMP or is_packed(file) or is_dump(file):
            self._check_may_be_dump(file)
            self._found.dumps.append((file, None))
        elif self._is_sidecar(file, stems):
            self._found.sidecars[sidecars.stem_address(file)].append(file)
        else:
            self._found.data.append(DataFile(file, self._detect(file)))

    def _scan(self, folder: Folder) -> None:
        """A folder that is refused leaves nothing gathered."""
        others, stems, tars = [], set(), []
        for file in (File(folder, name) for name in folder.names()):
            if is_image_name(file.name):
                stems.add(sidecars.stem_address(file))
            elif file.suffix == ".tar" and isinstance(folder, DiskFolder) and file.exists():
                tars.append(file)
            else:
                others.append(file)
        inner, unread = self._sort(others, stems)
        is_album = not inner.dumps and all(each.format.adds_to_images for each in inner.data)
        if is_album and self._stated != images.NAME:
            check_unread([File(folder, name) for name in folder.names()])
        for file, reason in unread:
            if (is_album and self._is_awaited(file)) or (self._stated and not inner.data):
                advice = f" To import only the images, choose the format {images.NAME}."
                reason = f"{file.name} cannot be used. {reason}{advice if stems else ''}"
                inner.refused.append(Refusal(file.name, reason))
                inner.awaited.setdefault(file.address.removesuffix(file.base_name), file.name)
            else:
                inner.unused.append(Unused(file.name, reason))
        has_images = bool(stems or tars) and self._stated in ("", images.NAME)
        if not (has_images or inner.data or inner.dumps or inner.refused or inner.sidecars):
            self._found.unused += inner.unused
            wanted = self._stated or "image and no data"
            raise UserError(f"It holds no {wanted} file that can be read.")
        self._keep(inner, folder, is_album)
        for tar in tars:
            try:
                self._scan(TarFolder(folder.place / tar.name, folder.encoding))
            except UserError as error:
                self._found.refused.append(Refusal(tar.name, str(error)))

    def _keep(self, inner: Gathered, folder: Folder, is_album: bool) -> None:
        found = self._found
        found.folders.append(folder)
        found.albums += [folder] if is_album else []
        found.dumps += inner.dumps
        found.refused += inner.refused
        found.unused += inner.unused
        found.awaited |= inner.awaited
        found.sidecars.update(inner.sidecars)
        for each in inner.data:
            if each.format is TABLE and not is_album:
                reason = "Other files in its folder make the records. Import it by itself."
                found.unused.append(Unused(each.file.name, reason))
            else:
                found.data.append(each)

    def _sort(self, files: list[File], stems: set[str]) -> tuple[Gathered, list[tuple[File, str]]]:
        """Also gives the data files that cannot be read, each with the reason."""
        releases = {each.parent for each in files if each.base_name == MANIFEST}
        releases &= {each.parent for each in files if each.base_name == RECORDS}
        inside = tuple(f"{each}/splits/".lstrip("/") for each in releases)
        inner, unread, reason = Gathered(), [], ""
        for file in files:
            if (file.parent in releases and file.base_name != RECORDS) or file.name.startswith(
                inside
            ):
                reason = f"A release's records are read from {RECORDS} alone."
            elif file.suffix in _DUMP_SUFFIXES and is_dump(file):
                if self._stated in ("", DUMP, images.NAME, CAPTIONS.name, TABLE.name):
                    self._check_may_be_dump(file)
                    inner.dumps.append((file, file.folder))
                    continue
                reason = f"It holds Reddit posts, and the format is {self._stated}."
            elif self._stated == images.NAME:
                reason = f"The format {images.NAME} takes only images."
            elif self._is_sidecar(file, stems):
                inner.sidecars[sidecars.stem_address(file)].append(file)
                continue
            elif file.suffix in _DATA_SUFFIXES:
                try:
                    inner.data.append(DataFile(file, self._detect(file), file.folder))
                except UserError as error:
                    unread.append((file, self._said(error)))
                continue
            elif file.suffix in (".zip", ".tar"):
                reason = "It is an archive inside a zip or folder. Import it by itself."
            else:
                reason = "It is neither an image nor a table of a kind that can be read."
            inner.unused.append(Unused(file.name, reason))
        return inner, unread

    def _detect(self, file: File) -> Format:
        try:
            return detect(file, self._stated, self._options.columns)
        except UnknownColumns as error:
            roles = {name: usual_role(name) or METADATA for name in error.columns}
            if file.suffix != ".json" or _DESCRIBES_IMAGES.search(file.base_name):
                self._found.unknown.append(Columns(file.name, roles))
            raise

    def _is_sidecar(self, file: File, stems: set[str]) -> bool:
        if file.suffix not in sidecars.SUFFIXES or sidecars.stem_address(file) not in stems:
            return False
        if file.suffix != ".json":
            return True
        fields = sidecars.only_row(file)
        return fields is not None and fitting(fields, {}) in (None, CAPTIONS, TABLE)

    def _is_awaited(self, file: File) -> bool:
        if _DESCRIBES_IMAGES.search(file.base_name):
            return True
        if "/" in file.name.removeprefix(file.folder.wrapper) or file.suffix == ".txt":
            return False
        return bool(_MAY_DESCRIBE_IMAGES.search(file.base_name))

    def _check_may_be_dump(self, file: File) -> None:
        if self._stated not in ("", DUMP):
            raise UserError(
                f"{file.name} holds Reddit posts, which need Reddit's safeguards, so the format "
                f"cannot be {self._stated}. Leave the format out, and it is detected."
            )
