"""An image's files: the stored copy, and smaller renditions that are made when first asked for."""

import io
import math
from collections.abc import Iterator

import PIL.Image
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from curation.images.preparing import MAX_JPEG_SIDE
from curation.models import Image
from pairveil.core.storage import needs_files

# The long side in pixels, and how short the other may get before a tall page is unreadable.
SIZES = {"thumb": (360, 180), "screen": (1600, 900)}
_LIGHT_ENOUGH_BYTES = 600_000


@needs_files
def _stored_copies() -> Iterator[str]:
    return (each.path for each in Image.objects.only("dataset", "sha256", "extension").iterator())


def names(image: Image) -> list[str]:
    """Every file that its row accounts for."""
    return [image.path, *(_rendition_name(image, size) for size in SIZES)]


def save(name: str, content: bytes) -> None:
    try:
        default_storage.save(name, ContentFile(content))
    except FileNotFoundError:  # a sweep for stray files deleted the temporary file
        default_storage.save(name, ContentFile(content))


def read(image: Image) -> bytes:
    """The stored copy. Raises FileNotFoundError if it is gone."""
    return _read(image.path)


def rendition(image: Image, size: str) -> bytes:
    """An upright JPEG in one of SIZES. Raises FileNotFoundError if the image is gone."""
    if image.extension == "jpg" and _scale(image, size) == 1:
        content = read(image)
        if len(content) <= _LIGHT_ENOUGH_BYTES:
            return content
    name = _rendition_name(image, size)
    try:
        return _read(name)
    except FileNotFoundError:
        content = _render(image, size)
    save(name, content)
    if not Image.objects.filter(pk=image.pk).exists():  # erased meanwhile
        default_storage.delete(name)
    return content


def _rendition_name(image: Image, size: str) -> str:
    return f"{image.path}.{size}.jpg"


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
