"""A method's figures as shares of another's, and the 95% intervals of both kinds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from modeling.defences import IDENTITY, UTILITY_ONLY
from modeling.evaluation import bootstrap
from modeling.evaluation.attack_scores import STRONGEST

Figures = dict[str, Any]
# For each seed, each score's value on each record.
RecordScores = Sequence[Mapping[str, Sequence[float]]]

# The score that each share is of, and the method that it is compared with.
SHARES = {
    "leak_kept": ("p_cont", IDENTITY),
    "utility_kept": ("u_rel", IDENTITY),
    "utility_of_utility_only": ("u_rel", UTILITY_ONLY),
}


def add(
    table: Mapping[str, Figures], records: Mapping[str, RecordScores], chance: float | None
) -> None:
    """Give each method of `table` its shares and `intervals`."""
    for method, figures in table.items():
        seeds = records[method]
        figures["intervals"] = {
            name: bootstrap.rate_interval(_one_class([each[name] for each in seeds]))
            for name in seeds[0]
        }
        for share, (name, other) in SHARES.items():
            if other in table:
                _add_share(figures, share, name, table[other][name], seeds, records[other])
        _add_advantage(figures, table[IDENTITY]["fresh_attacker_ba"], chance)
    if table[IDENTITY]["advantage_left"] is not None:
        table[IDENTITY]["intervals"]["advantage_left"] = (1.0, 1.0)


def _add_share(
    figures: Figures, share: str, name: str, whole: float, ours: RecordScores, theirs: RecordScores
) -> None:
    """Both methods answered the same records, so the interval is that of their differences."""
    figures[share] = figures[name] / whole if whole else None
    if whole:
        gaps = [np.subtract(a[name], b[name]).tolist() for a, b in zip(ours, theirs, strict=True)]
        ends = bootstrap.interval(_one_class(gaps))
        figures["intervals"][share] = tuple(max(1 + end / whole, 0) for end in ends)


def _add_advantage(figures: Figures, unfiltered: float | None, chance: float | None) -> None:
    """The share of the strongest attacker's lead over chance that survives the filter."""
    figures["advantage_left"], intervals = None, figures["intervals"]
    if unfiltered is None or chance is None:
        return
    intervals["fresh_attacker_ba"] = figures["attackers"]["fresh"][STRONGEST]["interval"]
    if unfiltered > chance:
        scores = figures["fresh_attacker_ba"], *intervals["fresh_attacker_ba"]
        left, low, high = (max(each - chance, 0) / (unfiltered - chance) for each in scores)
        figures["advantage_left"], intervals["advantage_left"] = left, (low, high)


def _one_class(seeds: Sequence[Sequence[float]]) -> list[list[bootstrap.Sample]]:
    return [[([0] * len(values), values)] for values in seeds]
