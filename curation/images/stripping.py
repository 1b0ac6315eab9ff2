"""Take the metadata out of a JPEG or PNG file without touching its pixels."""

import re

_JFIF, _ICC, _ADOBE, _COMMENT = 0xE0, 0xE2, 0xEE, 0xFE
_START_OF_SCAN, _END_OF_IMAGE = 0xDA, 0xD9
_JFIF_LENGTH = 18  # any longer, and it holds a thumbnail
_MARKER_AFTER_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_PNG_SIGNATURE_LENGTH = 8
_PNG_PICTURE_CHUNKS = {b"IHDR", b"IDAT", b"IEND", b"gAMA", b"cHRM", b"sRGB", b"iCCP"}


def strip_jpeg(content: bytes) -> bytes | None:
    """Also drops what follows the picture, such as a phone's video. None if the layout is odd."""
    kept, start = [content[:2]], 2
    while start + 2 <= len(content) and content[start] == 0xFF:
        marker = content[start + 1]
        if marker == _END_OF_IMAGE:
            return b"".join([*kept, content[start : start + 2]])
        if not 0xC0 <= marker < 0xFF or 0xD0 <= marker < _END_OF_IMAGE:
            return None
        end = start + 2 + int.from_bytes(content[start + 2 : start + 4])
        if marker == _START_OF_SCAN:
            following = _MARKER_AFTER_SCAN.search(content, end)
            end = following.start() if following else len(content)
        if _describes_picture(marker, segment := content[start:end]):
            kept.append(segment)
        start = end
    return None


def _describes_picture(marker: int, segment: bytes) -> bool:
    if marker == _JFIF:
        return segment[4:9] == b"JFIF\0" and len(segment) == _JFIF_LENGTH
    if marker == _ICC:
        return segment[4:16] == b"ICC_PROFILE\0"
    return marker == _ADOBE or not _JFIF <= marker <= _COMMENT


def strip_png(content: bytes) -> bytes | None:
    kept, start = [content[:_PNG_SIGNATURE_LENGTH]], _PNG_SIGNATURE_LENGTH
    while start + 12 <= len(content):
        end = start + 12 + int.from_bytes(content[start : start + 4])
        kind = content[start + 4 : start + 8]
        if kind in _PNG_PICTURE_CHUNKS:
            kept.append(content[start:end])
        if kind == b"IEND":
            return b"".join(kept)
        start = end
    return None
