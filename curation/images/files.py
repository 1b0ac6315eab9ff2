"""An image's files: the stored copy, and smaller renditions that are made when first asked for."""

import io
import math
import posixpath

import PIL.Image
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from curation.images.preparing import MAX_JPEG_SIDE, prepare
from curation.models import Dataset, Image

# The long side in pixels, and how short the other may get before a tall page is unreadable.
SIZES = {"thumb": (360, 180), "screen": (1600, 900)}
_LIGHT_ENOUGH_BYTES = 600_000


def store(dataset: Dataset, sha256: str, content: bytes, *, dry_run: bool = False) -> Image:
    """Write the stored copy, and return its row for the caller to save."""
    prepared = prepare(content)
    image = Image(
        dataset_id=dataset.pk,
        sha256=sha256,
        stored_sha256=prepared.sha256,
        extension=prepared.extension,
        width=prepared.width,
        height=prepared.height,
        fingerprint=prepared.fingerprint,
    )
    if not dry_run:
        default_storage.save(image.path, ContentFile(prepared.content))
    return image


def read(image: Image) -> bytes:
    """The stored copy. Raises FileNotFoundError if it is gone."""
    return _read(image.path)


def rendition(image: Image, size: str) -> bytes:
    """An upright JPEG in one of SIZES. Raises FileNotFoundError if the image is gone."""
    if image.extension == "jpg" and _scale(image, size) == 1:
        content = read(image)
        if len(content) <= _LIGHT_ENOUGH_BYTES:
            return content
    name = f"{image.path}.{size}.jpg"
    try:
        return _read(name)
    except FileNotFoundError:
        content = _render(image, size)
    default_storage.save(name, ContentFile(content))
    if not Image.objects.filter(pk=image.pk).exists():  # erased meanwhile
        default_storage.delete(name)
    return content


def delete_files(image: Image) -> None:
    """Remove the stored copy, its renditions, and whatever a killed process left of them."""
    folder = posixpath.dirname(image.path)
    try:
        _, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    for name in names:
        if name.startswith(image.sha256):
            default_storage.delete(f"{folder}/{name}")


def _read(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def _scale(image: Image, size: str) -> float:
    longest, shortest = SIZES[size]
    short, long = sorted((image.width, image.height))
    return min(1, max(longest / long, shortest / short), MAX_JPEG_SIDE / long)


def _render(image: Image, size: str) -> bytes:
    scale, out = _scale(image, size), io.BytesIO()
    width, height = (math.ceil(side * scale - 1e-6) for side in (image.width, image.height))
    with PIL.Image.open(io.BytesIO(read(image))) as picture:
        picture.draft(None, (width, height))
        small = picture.resize((width, height), PIL.Image.Resampling.LANCZOS, reducing_gap=3)
        if size == "thumb":  # of a very long picture, only its start
            longest = SIZES[size][0]
            small = small.crop((0, 0, min(width, longest), min(height, longest)))
        small.save(out, "JPEG", quality=85, icc_profile=picture.info.get("icc_profile"))
    return out.getvalue()
