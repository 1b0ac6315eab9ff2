"""Draw a sample that depends only on the seed and on what there is to draw from."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Unit(NamedTuple):
    """An annotation, named in the same way on every site."""

    attribute: str
    source: str
    source_id: str


def draw(units: Iterable[Unit], sizes: Mapping[str, int], seed: int) -> list[Unit]:
    """Up to `sizes[attribute]` of each attribute, spread over its sources in proportion.

    They come shuffled, so that the part of an audit that is done is a random sample too.
    """
    strata: dict[str, dict[str, list[Unit]]] = {name: defaultdict(list) for name in sizes}
    for unit in units:
        if unit.attribute in strata:
            strata[unit.attribute][unit.source].append(unit)
    drawn = []
    for attribute, sources in strata.items():
        # Shares with equal remainders are rounded up in this order.
        order = sorted(sources, key=lambda source: _sort_key(seed, attribute, source))
        shares = apportion(sizes[attribute], {source: len(sources[source]) for source in order})
        for source, share in shares.items():
            drawn += sorted(sources[source], key=lambda unit: _sort_key(seed, "draw", *unit))[
                :share
            ]
    return shuffled(drawn, seed)


def shuffled(units: Iterable[Unit], seed: int) -> list[Unit]:
    return sorted(units, key=lambda unit: _sort_key(seed, "order", *unit))


def apportion(size: int, counts: Mapping[str, int]) -> dict[str, int]:
    """Whole shares of `size` in proportion to `counts`, by largest remainder."""
    total = sum(counts.values())
    if size >= total:
        return dict(counts)
    shares = {name: size * count // total for name, count in counts.items()}
    by_remainder = sorted(counts, key=lambda name: -(size * counts[name] % total))
    for name in by_remainder[: size - sum(shares.values())]:
        shares[name] += 1
    return shares


def _sort_key(*parts: object) -> bytes:
    """A hash, as the `random` module may draw differently in another Python."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()
