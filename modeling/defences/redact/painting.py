"""From a map of evidence to paint on a picture. A device runs this without torch."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from PIL import Image

Encoded = TypeVar("Encoded")
PAINT = (128, 128, 128)
# A patch of cells over FAINT is evidence if one of them is over SURE.
SURE, FAINT = 0.6, 0.25
# All as shares of the picture's side. A box's size would tell how long a name is, so it comes in
# few sizes, and stands on a coarse grid.
MARGIN, WIDTH_STEP, HEIGHT_STEP, GRID = 1 / 64, 1 / 4, 1 / 16, 1 / 32
MOST_COATS = 4


class Box(NamedTuple):
    """As shares of the picture's width and height."""

    left: float
    top: float
    right: float
    bottom: float

    def pixels(self, width: int, height: int) -> tuple[int, int, int, int]:
        """Every pixel that it touches."""
        left, top = math.floor(self.left * width), math.floor(self.top * height)
        return left, top, math.ceil(self.right * width), math.ceil(self.bottom * height)


WHOLE = Box(0, 0, 1, 1)


def redacted(
    picture: Image.Image,
    encoded: Encoded,
    encode: Callable[[Image.Image], Encoded],
    evidence: Callable[[Encoded], np.ndarray],
    strength: float,
) -> tuple[Image.Image, Encoded, tuple[Box, ...]]:
    """Paint, encode and look again, until nothing is found outside the paint.

    The last encoding is of the painted picture alone. If evidence keeps showing, all is painted.
    """
    boxes: list[Box] = []
    for coat in range(1, MOST_COATS + 1):
        chances = evidence(encoded)
        found = patches(chances * (coverage(boxes, chances.shape) < 0.5))
        if not (strength and (more := [_standard(each, strength) for each in found])):
            break
        boxes = [WHOLE] if coat == MOST_COATS else boxes + more
        picture = painted(picture, boxes)
        encoded = encode(picture)
    return picture, encoded, tuple(boxes)


def painted(picture: Image.Image, boxes: Sequence[Box]) -> Image.Image:
    copy = picture.copy()
    copy.info.clear()
    for box in boxes:
        copy.paste(PAINT, box.pixels(*copy.size))
    return copy


def coverage(boxes: Sequence[Box], shape: Sequence[int]) -> np.ndarray:
    """How much of each cell of a grid the boxes cover."""

    def along(low: float, high: float, cells: int) -> np.ndarray:
        starts = np.arange(cells)
        return (np.minimum(high * cells, starts + 1) - np.maximum(low * cells, starts)).clip(0)

    covered = np.zeros(shape, np.float32)
    for left, top, right, bottom in boxes:
        covered += np.outer(along(top, bottom, shape[0]), along(left, right, shape[1]))
    return covered.clip(max=1)


def patches(chances: np.ndarray) -> Iterator[Box]:
    """The box around each patch of evidence."""
    height, width = chances.shape
    unseen = {(row, column) for row, column in np.argwhere(chances > FAINT).tolist()}
    for start in map(tuple, np.argwhere(chances > SURE).tolist()):
        if start not in unseen:
            continue
        unseen.remove(start)
        patch = [start]
        for row, column in patch:
            beside = {(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)}
            patch += beside & unseen
            unseen -= beside
        (top, left), (bottom, right) = np.min(patch, 0).tolist(), (np.max(patch, 0) + 1).tolist()
        yield Box(left / width, top / height, right / width, bottom / height)


def _standard(box: Box, strength: float) -> Box:
    def span(low: float, high: float, step: float) -> tuple[float, float]:
        size = min(1, math.ceil((high - low + 2 * MARGIN * strength) / step) * step)
        start = min(max(0, round((low + high - size) / 2 / GRID) * GRID), 1 - size)
        return start, start + size

    (left, right), (top, bottom) = span(box[0], box[2], WIDTH_STEP), span(*box[1::2], HEIGHT_STEP)
    return Box(left, top, right, bottom)
