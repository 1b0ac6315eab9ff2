"""A stored release's files: those in its bundle, and its images from the file store."""

import hashlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO

from django.core.files.storage import default_storage

from curation.models import Image
from exports.releases.writing.bundle import CHUNK_BYTES, IMAGES, Bundle
from modeling.release import MANIFEST
from pairveil.core.errors import UserError


def stored_image_name(dataset_id: int, path: str) -> str:
    sha256, _, extension = PurePosixPath(path).name.partition(".")
    return Image(dataset_id=dataset_id, sha256=sha256, extension=extension).path


def paths(bundle: Bundle) -> list[str]:
    return [*bundle.manifest["files"], MANIFEST]


def chunks(dataset_id: int, bundle: Bundle, path: str) -> Iterator[bytes]:
    """One file's bytes. Raises at the end if they are not those that were frozen."""
    digest, expected = hashlib.sha256(), bundle.manifest["files"].get(path)
    file: IO[bytes]
    try:
        if path.startswith(IMAGES):
            file = default_storage.open(stored_image_name(dataset_id, path))
        else:
            file = bundle.open(path)
    except FileNotFoundError:
        raise UserError(f"{path} is gone from the file store. Restore it from a backup.") from None
    with file:
        while chunk := file.read(CHUNK_BYTES):
            digest.update(chunk)
            yield chunk
    if expected and digest.hexdigest() != expected:
        raise UserError(f"{path} has changed in the file store. Restore it from a backup.")
