"""Find close fingerprints without comparing all pairs.

A fingerprint is a 16 x 16 grid of bits. Two that are close almost surely agree in a whole row or
column, so only those that do are compared.
"""

from collections.abc import Iterator

import numpy
from numpy.typing import NDArray

from curation.images.likeness import FREQUENCIES

MAX_DISTANCE = 48
_SET_BITS = numpy.array([number.bit_count() for number in range(256)], numpy.uint8)


def close_pairs(fingerprints: bytes, is_new: bytes) -> Iterator[tuple[int, int]]:
    """The positions of each close pair that has a new member, once each."""
    prints = numpy.frombuffer(fingerprints, numpy.uint8).reshape(len(is_new), -1)
    new, bands = numpy.frombuffer(is_new, bool), _bands(prints)
    for number in range(bands.shape[1]):
        for left, right in _equal_pairs(bands[:, number], new):
            close = _SET_BITS[prints[left] ^ prints[right]].sum(axis=1) <= MAX_DISTANCE
            left, right = left[close], right[close]
            unseen = (bands[left, :number] != bands[right, :number]).all(axis=1)
            yield from zip(left[unseen].tolist(), right[unseen].tolist(), strict=True)


def _bands(prints: NDArray[numpy.uint8]) -> NDArray[numpy.uint16]:
    rows = prints.view(">u2").astype(numpy.uint16)
    weights = (1 << numpy.arange(FREQUENCIES)).astype(numpy.uint16)
    columns = [((rows >> bit) & 1) @ weights for bit in range(FREQUENCIES)]
    return numpy.column_stack([rows, *columns])


def _equal_pairs(keys: NDArray[numpy.uint16], new: NDArray[numpy.bool_]) -> Iterator[NDArray]:
    # Among equal keys the new come first, so each needs to look only at those after it.
    order = numpy.lexsort((~new, keys))
    places, gap = numpy.flatnonzero(new[order]), 1
    while places.size:
        places = places[places + gap < len(order)]
        places = places[keys[order[places]] == keys[order[places + gap]]]
        yield numpy.stack([order[places], order[places + gap]])
        gap += 1
