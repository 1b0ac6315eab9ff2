"""Assign groups of records to the sides of a split, with each trait spread evenly.

Every choice is made by SHA-256 and whole numbers, so that a split depends on its seed and its
groups alone: not on their order, and not on the version of Python.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

TRAIN = "train"
Vector = tuple[int, ...]


class Group(NamedTuple):
    key: str
    size: int
    # How many of its records have each trait that should be spread evenly.
    traits: Vector
    # The side that it must take, if any.
    pinned: str = ""


def split(groups: Iterable[Group], shares: Mapping[str, float], seed: int) -> dict[str, str]:
    """Each group's side, by key. `shares` names the held-out sides; the rest is for training.

    A side gets its share of the records, rounded, or else the nearest number that the groups allow.
    """
    shuffled = sorted(groups, key=lambda group: _hash(seed, group.key))
    records, traits = sum(group.size for group in shuffled), _total(shuffled)
    sides = {group.key: group.pinned for group in shuffled if group.pinned}
    for side, share in shares.items():
        free = [group for group in shuffled if group.key not in sides]
        if not share or not free:
            continue
        pinned = [group for group in shuffled if group.pinned == side]
        held = sum(group.size for group in pinned)
        spare = sum(group.size for group in free)
        # Neither this side nor the training side is left empty if that can be helped.
        allowed = range(0 if held else 1, spare + (TRAIN in sides.values()))
        taken = _take(free, int(records * share + 0.5) - held, allowed, f"{seed} {side}")
        size = held + sum(group.size for group in taken)
        have = _total([*pinned, *taken]) or (0,) * len(traits)
        excess = [count * records - total * size for count, total in zip(have, traits, strict=True)]
        sides |= {group.key: side for group in _even_out(taken, free, excess, records)}
    return {group.key: sides.get(group.key, TRAIN) for group in shuffled}


def _hash(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(" ".join(map(str, parts)).encode()).digest()[:16])


def _total(groups: Sequence[Group]) -> Vector:
    return tuple(map(sum, zip(*(group.traits for group in groups), strict=True)))


def _take(groups: list[Group], wanted: int, allowed: range, salt: str) -> list[Group]:
    """The first groups of each size, in proportion, so that their records come to `wanted`."""
    by_size = defaultdict(list)
    for group in groups:
        by_size[group.size].append(group)
    sizes = sorted(by_size)
    # Bit n of reachable[i] is set if groups of the i smallest sizes can add up to n records.
    reachable = [1]
    for size in sizes:
        reachable.append(_sums(reachable[-1], size, len(by_size[size])))
    nearest = sorted(allowed, key=lambda total: abs(total - wanted))
    need = next((total for total in nearest if reachable[-1] >> total & 1), 0)

    left, taken = sum(group.size for group in groups), []
    for size, smaller in zip(reversed(sizes), reversed(reachable[:-1]), strict=True):
        available = by_size[size]
        # Rounded at random, so that even a lone large group can land on either side.
        fair = (len(available) * need + _hash(salt, size) % left) // left
        counts = sorted(range(min(len(available), need // size) + 1), key=lambda n: abs(n - fair))
        count = next(n for n in counts if smaller >> (need - n * size) & 1)
        taken += available[:count]
        need, left = need - count * size, left - len(available) * size
    return taken


def _sums(reachable: int, size: int, count: int) -> int:
    """Add up to `count` groups of one size, in batches that double."""
    batch = 1
    while count:
        batch = min(batch, count)
        reachable |= reachable << (batch * size)
        count, batch = count - batch, batch * 2
    return reachable


def _even_out(taken: list[Group], free: list[Group], excess: list[int], unit: int) -> list[Group]:
    """Swap groups of equal size while that brings the traits nearer to their fair counts.

    `excess` is how far each trait is over its fair count, in steps of 1 / `unit` records.
    """
    keys = {group.key for group in taken}
    piles: defaultdict[int, dict[Vector, tuple[list[Group], list[Group]]]] = defaultdict(dict)
    for group in free:
        inside, outside = piles[group.size].setdefault(group.traits, ([], []))
        (inside if group.key in keys else outside).append(group)

    swapped = True
    while swapped:
        swapped = False
        pairs = (pair for size in sorted(piles) for pair in permutations(piles[size].values(), 2))
        for (leaving, left), (joined, joining) in pairs:
            if all(2 * abs(each) <= unit for each in excess):
                break
            while leaving and joining:
                steps = zip(excess, leaving[-1].traits, joining[-1].traits, strict=True)
                after = [each + (gained - lost) * unit for each, lost, gained in steps]
                if sum(each * each for each in after) >= sum(each * each for each in excess):
                    break
                left.append(leaving.pop())
                joined.append(joining.pop())
                excess, swapped = after, True
    return [group for pile in piles.values() for inside, _ in pile.values() for group in inside]
