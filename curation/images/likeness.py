"""Whether two pictures are one picture, resized or encoded again.

A fingerprint finds candidates. It cannot tell two pages of one form apart, so the pixels decide.
"""

import io
from functools import cache
from typing import Any, NamedTuple

from PIL import Image, ImageChops, ImageFilter

SKETCH_SIDE = 32
FREQUENCIES = 16
DETAIL_SIDE = 256
_MIN_CONTRAST = 3
_SOFTEN = ImageFilter.GaussianBlur(1)
_PATCH = 4
OUTLINE_PATCHES = (DETAIL_SIDE // _PATCH) ** 2
# The most that one patch may differ on average, out of 255, in shade and in colour. Another word
# on a page changes less than a crude resize changes a photograph, so pages get a tighter limit.
_PAGE_GAPS, _PHOTO_GAPS = (14, 14), (52, 26)
_PAGE_OUTLINE_GAP = 11
_PAPER_SHADE, _FLAT_RANGE = 170, 16


def fingerprint(picture: Image.Image) -> str:
    """256 bits in hex, one for each low frequency. Blank for a picture that shows nothing."""
    import numpy

    side = (SKETCH_SIDE, SKETCH_SIDE)
    sketch = numpy.asarray(picture.convert("L").resize(side, Image.Resampling.BILINEAR))
    if sketch.max() - sketch.min() < _MIN_CONTRAST:
        return ""
    spectrum = (_cosines() @ sketch @ _cosines().T).ravel()
    return numpy.packbits(spectrum > numpy.sort(spectrum)[len(spectrum) // 2]).tobytes().hex()


@cache
def _cosines() -> Any:
    """The cosine transform in whole numbers, so that every machine computes the same bits."""
    import numpy

    angles = numpy.outer(numpy.arange(FREQUENCIES), numpy.arange(SKETCH_SIDE) + 0.5)
    return numpy.rint(1024 * numpy.cos(angles * numpy.pi / SKETCH_SIDE)).astype(numpy.int64)


def detail(content: bytes, mode: str = "RGB") -> Image.Image:
    """A stored image, as small as `look_alike` can use it."""
    with Image.open(io.BytesIO(content)) as picture:
        size = (min(picture.width, DETAIL_SIDE), min(picture.height, DETAIL_SIDE))
        return picture.convert(mode).resize(size, Image.Resampling.LANCZOS)


class Outline(NamedTuple):
    """A few kilobytes of a detail, so that thousands of pages of one form fit in memory."""

    size: tuple[int, int]
    # A picture of the same size with a patch that differs by more is plainly another one.
    max_gap: int
    patches: bytes


def outline(content: bytes) -> Outline:
    soft = detail(content, "L").filter(_SOFTEN)
    max_gap = _PAGE_OUTLINE_GAP if _is_page(soft) else _PHOTO_GAPS[0]
    return Outline(soft.size, max_gap, soft.reduce(_PATCH).tobytes())


def _softened(picture: Image.Image, size: tuple[int, int]) -> Image.Image:
    return picture.resize(size, Image.Resampling.LANCZOS).filter(_SOFTEN).convert("YCbCr")


def look_alike(first: Image.Image, second: Image.Image) -> bool:
    """True if no small patch differs: compression spreads its error, and an edit does not."""
    size = (min(first.width, second.width), min(first.height, second.height))
    softened = [_softened(first, size), _softened(second, size)]
    shade, *colours = ImageChops.difference(*softened).split()
    max_shade, max_colour = _PAGE_GAPS if any(map(_is_page, softened)) else _PHOTO_GAPS
    return _worst(shade, _PATCH) <= max_shade and all(
        _worst(colour, 4 * _PATCH) <= max_colour for colour in colours
    )


def _is_page(picture: Image.Image) -> bool:
    """Mostly light or mostly of one shade, as documents, slides and screenshots are."""
    counts, half = picture.histogram()[:256], picture.width * picture.height / 2
    flattest = max(sum(counts[start : start + _FLAT_RANGE]) for start in range(0, 256, 4))
    return max(sum(counts[_PAPER_SHADE:]), flattest) > half


def _worst(gaps: Image.Image, patch: int) -> int:
    return max(gaps.reduce(patch).tobytes())
