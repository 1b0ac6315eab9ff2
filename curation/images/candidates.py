"""Find close fingerprints without comparing all pairs.

A fingerprint is a 16 x 16 grid of bits. Two that are close almost surely agree in a whole row or
column, so only those that do are compared. Pages of one form agree in most. Listing their pairs
for each row and column would cost too much, so such a crowd is compared with itself just once.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy
from numpy.typing import NDArray

from curation.images.likeness import FREQUENCIES

MAX_DISTANCE = 48
CROWD = 64
_SET_BITS = numpy.array([number.bit_count() for number in range(1 << 16)], numpy.uint8)

Positions = NDArray[numpy.intp]
Bits = NDArray[numpy.uint16]


def neighbours(fingerprints: bytes, first_new: int) -> Iterator[tuple[int, Positions]]:
    """Each new fingerprint's position, with those of the close ones before it, closest first."""
    prints = numpy.frombuffer(fingerprints, numpy.uint16).reshape(-1, FREQUENCIES)
    crowded = numpy.zeros(len(prints), bool)
    close: dict[int, set[int]] = defaultdict(set)
    for keys in _rows_and_columns(prints):
        in_crowd = numpy.bincount(keys)[keys] > CROWD
        crowded |= in_crowd
        # Only what agrees with a new one is sorted, so that a small batch costs little.
        among = numpy.flatnonzero(~in_crowd & numpy.isin(keys, keys[first_new:]))
        for later, earlier in _equal_pairs(keys, among, first_new):
            near = _distances(prints[later], prints[earlier]) <= MAX_DISTANCE
            for position, other in zip(later[near].tolist(), earlier[near].tolist(), strict=True):
                close[position].add(other)
    crowd = numpy.flatnonzero(crowded)
    for position in sorted({*close, *crowd[crowd >= first_new].tolist()}):
        others = numpy.array(sorted(close[position]), numpy.intp)
        if crowded[position]:
            others = numpy.concatenate([others[~crowded[others]], crowd[crowd < position]])
        distances = _distances(prints[position], prints[others])
        order = numpy.argsort(distances, kind="stable")
        yield position, others[order[distances[order] <= MAX_DISTANCE]]


def _distances(first: Bits, second: Bits) -> Bits:
    return _SET_BITS[first ^ second].sum(axis=1, dtype=numpy.uint16)


def _rows_and_columns(prints: Bits) -> Iterator[Bits]:
    yield from prints.T
    weights = (1 << numpy.arange(FREQUENCIES)).astype(numpy.uint16)
    for bit in range(FREQUENCIES):
        yield (((prints >> bit) & 1) @ weights).astype(numpy.uint16)


def _equal_pairs(keys: Bits, among: Positions, first_new: int) -> Iterator[Positions]:
    order = among[numpy.argsort(keys[among], kind="stable")]
    places, gap = numpy.flatnonzero(order >= first_new), 1
    while places.size:
        places = places[places >= gap]
        places = places[keys[order[places]] == keys[order[places - gap]]]
        yield numpy.stack([order[places], order[places - gap]])
        gap += 1
