"""A cell that gives an image: a path, bytes, base64, a data URL, a struct, or a list of these."""

import binascii
import re
from typing import Any

from curation.sources.folders import File
from curation.sources.image_finder import is_image_name
from curation.sources.items import Fields, unpacked
from pairveil.core.errors import UserError

# A data URL, or how JPEG, PNG, GIF, WebP, TIFF, BMP and HEIC begin in base64.
_BASE64 = re.compile(
    r"\s*(data:[\w/+.=;-]*;base64,"
    r"|(?=(/9j/|iVBOR|R0lGOD|UklGR|SUkqA|TU0AK|Qk....AAAAA|AAAA..Z0eX)[\w+/-]{40}))"
)
_URL_SAFE = str.maketrans("-_", "+/")


def listed(cell: Any) -> list[Any]:
    """The cell's images, each out of its struct."""
    cell = unpacked(cell)
    images = (
        Fields(each).get("bytes", "path", "file_name", "url", "src")
        if isinstance(each, dict)
        else each
        for each in (cell if isinstance(cell, list) else [cell])
    )
    return [each for each in images if each is not None and each != ""]


def is_embedded(image: Any) -> bool:
    return isinstance(image, bytes) or (isinstance(image, str) and bool(_BASE64.match(image)))


def is_path(image: Any) -> bool:
    return isinstance(image, File) or (_names_image(image) and "://" not in image)


def is_address(image: Any) -> bool:
    return _names_image(image) and "://" in image


def _names_image(image: Any) -> bool:
    return isinstance(image, str) and is_image_name(image.strip().partition("?")[0])


def content_of(embedded: bytes | str) -> bytes:
    if isinstance(embedded, bytes):
        return embedded
    text = embedded.rpartition(",")[2]
    try:
        return binascii.a2b_base64(
            (text.translate(_URL_SAFE) if "-" in text or "_" in text else text) + "=="
        )
    except ValueError:
        raise UserError("The image's base64 is damaged or cut short. Copy it again.") from None
