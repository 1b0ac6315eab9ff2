"""Decide which candidates look alike, decoding each image a few times however many there are."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy
from numpy.typing import NDArray

from curation.images import likeness
from curation.images.candidates import Positions

_DETAILS_IN_MEMORY = 128
_PATCHES_TRIED = 4
# Comparing two pictures in full is slow, so only this many comparisons may find no match.
MISSES_AT_FIRST, MISSES_PER_IMAGE = 2000, 8


class Matcher:
    """Images are known by their position. `read` raises OSError for one that is gone."""

    def __init__(self, read: Callable[[int], bytes], groups: Sequence[int]) -> None:
        # Images with the same number here are in one group.
        self.groups = numpy.array(groups)
        self._outlines = _Outlines(read, len(groups))
        self._detail = lru_cache(_DETAILS_IN_MEMORY)(lambda at: likeness.detail(read(at)))
        self._misses_left = MISSES_AT_FIRST

    def match(self, position: int, others: Positions) -> None:
        """Join the image to each group that has a look-alike of it."""
        self._misses_left += MISSES_PER_IMAGE
        groups = self.groups
        while self._misses_left and (others := others[groups[others] != groups[position]]).size:
            other, others = int(others[0]), others[1:]
            patches = self._outlines.differing_patches(position, other)
            if patches.size:
                # Most other candidates differ from the image in the same patches.
                others = others[~self._outlines.differ(position, others, patches)]
            elif self._look_alike(position, other):
                groups[groups == groups[position]] = groups[other]
            else:
                self._misses_left -= 1

    def _look_alike(self, position: int, other: int) -> bool:
        try:
            return likeness.look_alike(self._detail(position), self._detail(other))
        except OSError:
            return False


class _Outlines:
    """One table of the outlines that were needed so far, so that many are compared at once."""

    def __init__(self, read: Callable[[int], bytes], count: int) -> None:
        self._read = read
        self._row = numpy.full(count, -1)
        # An image that cannot be read keeps the size 0 x 0.
        self._sizes = numpy.zeros((count, 2), int)
        self._gaps = numpy.zeros(count, numpy.int16)
        self._table = numpy.zeros((1, likeness.OUTLINE_PATCHES), numpy.uint8)
        self._rows_used = 0

    def differing_patches(self, position: int, other: int) -> Positions:
        """Where the two differ most, in both directions. Empty unless they plainly differ."""
        first, second = self._table_rows(numpy.array([position, other]))
        order = numpy.argsort(
            self._table[first].astype("int16") - self._table[second], kind="stable"
        )
        patches = numpy.concatenate([order[:_PATCHES_TRIED], order[-_PATCHES_TRIED:]])
        return patches if self.differ(position, numpy.array([other]), patches)[0] else patches[:0]

    def differ(self, position: int, others: Positions, patches: Positions) -> NDArray[numpy.bool_]:
        rows = self._table_rows(others)
        own = self._table[self._row[position], patches].astype("int16")
        gaps = abs(self._table[numpy.ix_(rows, patches)] - own).max(axis=1)
        comparable = (self._sizes[others] == self._sizes[position]).all(axis=1)
        return comparable & (gaps > numpy.minimum(self._gaps[others], self._gaps[position]))

    def _table_rows(self, positions: Positions) -> Positions:
        for position in positions[self._row[positions] < 0].tolist():
            if self._rows_used == len(self._table):
                self._table = numpy.concatenate([self._table, numpy.zeros_like(self._table)])
            self._row[position] = row = self._rows_used
            self._rows_used += 1
            try:
                outline = likeness.outline(self._read(position))
            except OSError:
                continue
            self._sizes[position], self._gaps[position] = outline.size, outline.max_gap
            self._table[row, : len(outline.patches)] = memoryview(outline.patches)
        return self._row[positions]
