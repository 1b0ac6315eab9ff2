"""Put a downloaded release into a folder: all of it, or none."""

import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import IO

from modeling.release import MANIFEST
from pairveil.client.connection import ClientError


def check_destination(folder: Path) -> None:
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise ClientError(f"{folder} is not empty. Name a new or empty folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def unpack(packed: IO[bytes], folder: Path) -> None:
    """`zipfile` makes no links, and writes nothing outside the folder."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=".pairveil-partial-") as staged:
        try:
            with zipfile.ZipFile(packed) as archive:
                needed = sum(each.file_size for each in archive.infolist())
                if needed > shutil.disk_usage(folder).free:
                    raise ClientError(f"The release needs {needed:,} free bytes in {folder}.")
                archive.extractall(staged)
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise ClientError("The release arrived damaged. Download it again.") from None
        # The manifest comes last, so that a part of a release never opens as one.
        for path in sorted(Path(staged).iterdir(), key=lambda path: path.name == MANIFEST):
            path.rename(folder / path.name)
