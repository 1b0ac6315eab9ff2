"""Sort what a user named into data files, plain images and Reddit dumps."""

import re
import zipfile
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from curation.reddit.dumps import is_dump
from curation.rows import Refusal
from curation.sources.detection import detect
from curation.sources.finding import is_image_name
from curation.sources.folders import DiskFolder, File, Folder, ZipFolder
from curation.sources.format import Format
from curation.sources.formats import FORMATS, captions, images
from modeling.release import MANIFEST, RECORDS
from pairveil.errors import UserError

DUMP = "reddit-dump"
FORMAT_NAMES = (*FORMATS, images.NAME, DUMP)
_DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")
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
    dumps: list[Path] = field(default_factory=list)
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
    return gathered


def _add(gathered: Gathered, path: Path, stated: str, stack: ExitStack) -> None:
    suffix, file = path.suffix.lower(), File(DiskFolder(path.parent, path.name), path.name)
    if not path.is_dir() and not path.is_file():
        raise UserError(f"There is no file or folder {path}. Check the path.")
    if suffix in _SPREADSHEETS:
        raise UserError("It is a spreadsheet. Save the sheet as CSV.")
    if path.is_dir() or suffix == ".zip" or (not suffix and zipfile.is_zipfile(path)):
        _scan(gathered, open_folder(path, stack), stated)
    elif is_image_name(path.name):
        gathered.loose.append(file)
    elif stated == DUMP or (not stated and is_dump(path)):
        gathered.dumps.append(path)
    else:
        gathered.data.append(DataFile(file, detect(file, stated)))


def _scan(gathered: Gathered, folder: Folder, stated: str) -> None:
    others, has_images = [], False
    for name in folder.names():
        if is_image_name(name):
            has_images = True
        else:
            others.append(File(folder, name))
    data, unread = _detect_all(others if stated != images.NAME else [], stated)
    if all(each.format is captions.FORMAT for each in data):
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


def _detect_all(files: list[File], stated: str) -> tuple[list[DataFile], list[tuple[File, str]]]:
    # A release's other files say again what its records do.
    releases = {each.parent for each in files if each.base_name == MANIFEST}
    releases &= {each.parent for each in files if each.base_name == RECORDS}
    data, unread = [], []
    for file in files:
        if file.suffix in _DATA_SUFFIXES and (
            file.parent not in releases or file.base_name == RECORDS
        ):
            try:
                data.append(DataFile(file, detect(file, stated), file.folder))
            except UserError as error:
                unread.append((file, str(error)))
    return data, unread
