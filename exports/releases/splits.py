"""A release's splits: one for each seed over the eligible records, and one for PrivLEX."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from exports.releases.options import Options
from exports.releases.stratification import Group, Vector, split
from modeling.release import PRIVLEX_SPLIT, SIDES, seed_split_name

# A split's name, and the side of each record id that is in it.
Splits = dict[str, dict[str, str]]
PRIVLEX_SHARES = {"validation": 0.2, "test": 0.2}


class Member(NamedTuple):
    id: str
    group: str
    # 1 or 0 for each thing to spread evenly: a target of each attribute, or private and public.
    traits: Vector
    official_side: str = ""


def make_splits(
    eligible: Sequence[Member], voted: Sequence[Member], options: Options, earlier: Splits
) -> Splits:
    """`earlier` holds the sides to keep. A kind of split that has no members is left out."""
    splits = {}
    if eligible:
        groups, names = _groups(eligible), {seed: seed_split_name(seed) for seed in options.seeds}
        tested = {}
        if options.test:
            # Drawn once, so that no seed trains on a record that another reports.
            shares = {"validation": options.validation, "test": options.test}
            before = next((earlier[name] for name in names.values() if name in earlier), {})
            drawn = _assign(eligible, groups, shares, 0, before)
            tested = {id: side for id, side in drawn.items() if side == "test"}
        for seed, name in names.items():
            kept = {id: side for id, side in earlier.get(name, {}).items() if side != "test"}
            shares = {"validation": options.validation}
            splits[name] = _assign(eligible, groups, shares, seed, kept | tested)
    if voted:
        official = {each.id: each.official_side for each in voted if each.official_side in SIDES}
        # Where a group has a side in an official split, that outweighs an earlier release.
        settled = {each.group for each in voted if each.id in official}
        before = earlier.get(PRIVLEX_SPLIT, {})
        kept = {m.id: before[m.id] for m in voted if m.id in before and m.group not in settled}
        assigned = _assign(voted, _groups(voted), PRIVLEX_SHARES, 0, kept | official)
        splits[PRIVLEX_SPLIT] = assigned | official
    return splits


def _groups(members: Iterable[Member]) -> list[Group]:
    groups: dict[str, Group] = {}
    for member in members:
        size, traits = 1, member.traits
        if group := groups.get(member.group):
            size, traits = group.size + 1, tuple(map(sum, zip(group.traits, traits, strict=True)))
        groups[member.group] = Group(member.group, size, traits)
    return list(groups.values())


def _assign(
    members: Sequence[Member],
    groups: list[Group],
    shares: Mapping[str, float],
    seed: int,
    kept: Mapping[str, str],
) -> dict[str, str]:
    """A group whose records were on several sides goes whole to the side that had most of them."""
    held: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for member in members:
        if member.id in kept:
            held[member.group][kept[member.id]] += 1
    pins = {key: max(SIDES, key=counts.__getitem__) for key, counts in held.items()}
    pinned = (each._replace(pinned=pins[each.key]) if each.key in pins else each for each in groups)
    sides = split(pinned, shares, seed)
    return {member.id: sides[member.group] for member in members}
