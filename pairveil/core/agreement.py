"""Chance-corrected agreement on unordered categories. None stands for "undefined".

A tally holds one item's number of ratings in each category, such as (2, 0, 1). Items may have
different numbers of ratings.
"""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

Tally = tuple[int, ...]


def fleiss_kappa(tallies: Iterable[Tally]) -> float | None:
    items = Counter(tallies)
    return _beyond_chance(_observed(items), sum(share**2 for share in _shares(items)))


def gwet_ac1(tallies: Iterable[Tally]) -> float | None:
    """Unlike kappa, it stays high when raters agree and one category is nearly all there is."""
    items = Counter(tallies)
    shares = _shares(items)
    if len(shares) < 2:
        return None
    chance = sum(share * (1 - share) for share in shares) / Fraction(len(shares) - 1)
    return _beyond_chance(_observed(items), chance)


def krippendorff_alpha(tallies: Iterable[Tally]) -> float | None:
    items = Counter(tally for tally in tallies if sum(tally) > 1)
    if not items:
        return None
    totals = tuple(map(sum, zip(*items.elements(), strict=True)))
    matching = sum(times * sum(tally) * _matching_pairs(tally) for tally, times in items.items())
    return _beyond_chance(Fraction(matching, sum(totals)), _matching_pairs(totals))


def _matching_pairs(tally: Tally) -> Fraction:
    """The share of pairs of ratings that agree."""
    ratings = sum(tally)
    return Fraction(sum(count * (count - 1) for count in tally), ratings * (ratings - 1))


def _observed(items: Counter[Tally]) -> Fraction | None:
    paired = {tally: times for tally, times in items.items() if sum(tally) > 1}
    if not paired:
        return None
    matching = sum(times * _matching_pairs(tally) for tally, times in paired.items())
    return Fraction(matching, sum(paired.values()))


def _shares(items: Counter[Tally]) -> list[Fraction]:
    """Each category's share of an item's ratings, averaged over the items."""
    weighted = (
        [Fraction(count * times, sum(tally) * items.total()) for count in tally]
        for tally, times in items.items()
    )
    return [sum(category, Fraction()) for category in zip(*weighted, strict=True)]


def _beyond_chance(observed: Fraction | None, chance: Fraction | int) -> float | None:
    if observed is None or chance == 1:
        return None
    return float((observed - chance) / (1 - chance))
