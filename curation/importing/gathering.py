"""Sort what a user named into data files, plain images and Reddit dumps."""

import re
import zipfile
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from curation.reddit.dump_files import check_unread, is_dump, is_packed
from curation.rows import Refusal
from curation.sources.detection import detect
from curation.sources.folders import DiskFolder, File, Folder, ZipFolder
from curation.sources.formats import FORMATS, captions, images
from curation.sources.formats.base import Format
from curation.sources.image_finder import is_image_name
from modeling.release import MANIFEST, RECORDS
from pairveil.core.errors import UserError

DUMP = "reddit-dump"
FORMAT_NAMES = (*FORMATS, images.NAME, DUMP)
_DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")
_DUMP_SUFFIXES = (*_DATA_SUFFIXES, ".zst", "")
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")
# A folder's images are not imported without such a file, as they could not get its text later.
_MEANT_AS_DATA = re.compile(r"caption|metadata|dataset|label", re.IGNORECASE)


class DataFile(NamedTuple):
    file: File
    format: Format
    # The folder or zip that it was found in; None if it was named itself.
    found_in: Folder | None = None


@dataclass
class Gathered:
    data: list[DataFile] = field(default_factory=list)
    # Folders whose every image is a record, and images that were named one by one.
    albums: list[Folder] = field(default_factory=list)
    loose: list[File] = field(default_factory=list)
    # Each with the folder or zip that it was found in, if any.
    dumps: list[tuple[File, Folder | None]] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


def open_folder(path: Path, stack: ExitStack) -> Folder:
    if path.is_dir():
        return DiskFolder(path)
    if not path.is_file():
        raise UserError(f"There is no folder {path}.")
    return stack.enter_context(closing(ZipFolder(path)))


def gather(paths: list[Path], stated: str, stack: ExitStack) -> Gathered:
    gathered = Gathered()
    for path in dict.fromkeys(paths):
        try:
            _add(gathered, path, stated, stack)
        except (UserError, OSError) as error:
            reason = f"{error.strerror}." if isinstance(error, OSError) else str(error)
            gathered.refused.append(Refusal(path.name or str(path), reason))
    if gathered.loose and not gathered.dumps and stated != images.NAME:
        try:
            check_unread([_named(path) for path in paths])
        except UserError as error:
            gathered.refused.append(Refusal("The images", str(error)))
            gathered.loose = []
    return gathered


def _named(path: Path) -> File:
    return File(DiskFolder(path.parent, path.name), path.name)


def _add(gathered: Gathered, path: Path, stated: str, stack: ExitStack) -> None:
    suffix, file = path.suffix.lower(), _named(path)
    if not path.is_dir() and not path.is_file():
        raise UserError(f"There is no file or folder {path}. Check the path.")
    if suffix in _SPREADSHEETS:
        raise UserError("It is a spreadsheet. Save the sheet as CSV.")
    if path.is_dir() or suffix == ".zip" or (not suffix and zipfile.is_zipfile(path)):
        _scan(gathered, open_folder(path, stack), stated)
    elif is_image_name(path.name):
        gathered.loose.append(file)
    elif stated == DUMP or is_packed(file) or is_dump(file):
        _check_may_be_dump(file, stated)
        gathered.dumps.append((file, None))
    else:
        gathered.data.append(DataFile(file, detect(file, stated)))


def _scan(gathered: Gathered, folder: Folder, stated: str) -> None:
    others, has_images = [], False
    for name in folder.names():
        if is_image_name(name):
            has_images = True
        else:
            others.append(File(folder, name))
    dumps, data, unread = _detect_all(others, stated)
    if not dumps and all(each.format is captions.FORMAT for each in data):
        if stated != images.NAME:
            check_unread([File(folder, name) for name in folder.names()])
        for file, reason in unread:
            is_on_top = "/" not in file.name.removeprefix(folder.wrapper)
            if stated or (is_on_top and _MEANT_AS_DATA.search(file.base_name)):
                advice = f"To import only the images, choose the format {images.NAME}."
                raise UserError(f"{file.name} cannot be used. {reason} {advice}")
        if not data and (not has_images or stated not in ("", images.NAME)):
            raise UserError(f"It holds no {stated or 'image and no data'} file that can be read.")
        gathered.albums.append(folder)
        if passed_over := len(others) - len(data):
            gathered.skipped["files that are not images"] += passed_over
    elif unread:
        gathered.skipped["data files of no known format"] += len(unread)
    gathered.data += data
    gathered.dumps += [(each, folder) for each in dumps]


def _detect_all(
    files: list[File], stated: str
) -> tuple[list[File], list[DataFile], list[tuple[File, str]]]:
    """The Reddit dumps, the other data files, and those that cannot be read, with the reason."""
    # A release's other files say again what its records do.
    releases = {each.parent for each in files if each.base_name == MANIFEST}
    releases &= {each.parent for each in files if each.base_name == RECORDS}
    dumps, data, unread = [], [], []
    for file in files:
        if file.parent in releases and file.base_name != RECORDS:
            continue
        if file.suffix in _DUMP_SUFFIXES and is_dump(file):
            if stated in ("", DUMP, images.NAME, captions.FORMAT.name):
                _check_may_be_dump(file, stated)
                dumps.append(file)
        elif file.suffix in _DATA_SUFFIXES and stated != images.NAME:
            try:
                data.append(DataFile(file, detect(file, stated), file.folder))
            except UserError as error:
                unread.append((file, str(error)))
    return dumps, data, unread


def _check_may_be_dump(file: File, stated: str) -> None:
    if stated not in ("", DUMP):
        raise UserError(
            f"{file.name} holds Reddit posts, which need Reddit's safeguards, so the format "
            f"cannot be {stated}. Leave the format out, and it is detected."
        )
