"""Chance-corrected agreement on unordered categories. None stands for "undefined".

A tally holds one item's number of ratings in each category, such as (2, 0, 1). Items may have
different numbers of ratings.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from fractions import Fraction

from pairveil.core.intervals import exact_interval

Tally = tuple[int, ...]
# One item's ratings themselves, for categories that are too many to tally.
Ratings = tuple[Hashable, ...]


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
    return alpha_of(Counter(tuple(Counter(dict(enumerate(each))).elements()) for each in tallies))


def alpha_of(items: Counter[Ratings]) -> float | None:
    """Krippendorff's alpha, given how many items had each set of ratings."""
    observed, chance = _matching(items)
    return _beyond_chance(observed, chance)


def alpha_interval(items: Counter[Ratings]) -> tuple[float, float] | None:
    """The exact 95% interval of the observed agreement, on alpha's scale.

    A bootstrap's would shrink to a point where a small sample happens to have no disagreement.
    """
    observed, chance = _matching(items)
    if observed is None or chance == 1:
        return None
    count = sum(times for ratings, times in items.items() if len(ratings) > 1)
    low = exact_interval(math.floor(observed * count), count)[0]
    high = exact_interval(math.ceil(observed * count), count)[1]
    low, high = (max(-1.0, float((Fraction(end) - chance) / (1 - chance))) for end in (low, high))
    return low, high


def _matching(items: Counter[Ratings]) -> tuple[Fraction | None, Fraction]:
    """The share of pairs of ratings that agree: within the items, and across them all."""
    totals, shapes = Counter[Hashable](), Counter[Tally]()
    for ratings, times in items.items():
        if len(ratings) > 1:
            counts = Counter(ratings)
            totals.update({category: count * times for category, count in counts.items()})
            shapes[tuple(counts.values())] += times
    if not shapes:
        return None, Fraction(1)
    matching = sum(times * sum(tally) * _matching_pairs(tally) for tally, times in shapes.items())
    return Fraction(matching, totals.total()), _matching_pairs(tuple(totals.values()))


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
