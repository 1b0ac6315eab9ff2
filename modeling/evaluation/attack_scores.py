"""Turn attackers' stored predictions into scores and intervals over the seeds."""

import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import cohen_kappa_score, f1_score

from modeling.evaluation import bootstrap
from modeling.metrics import mean_and_deviation

# One seed's `classes`, `truth`, the predictions of its `fresh` and `transfer` attackers, and
# which was `chosen` as the strongest for each attribute.
Attack = dict[str, Any]
STRONGEST = "strongest"
# An attacker is still learning if the last doubling of its records won more than this.
LEAST_GAIN = 0.02


def balanced_accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    """The mean recall of the classes in `truth`. It is summed exactly, so that ties stay ties."""
    truth, hits = np.asarray(truth), np.equal(np.asarray(truth), np.asarray(predicted))
    return fmean(hits[truth == each].mean() for each in np.unique(truth))


def score_of(attack: Attack, guesses: Mapping[str, list[int]] | None) -> float | None:
    """The mean over attributes of the guesses' balanced accuracy."""
    if not guesses:
        return None
    return fmean(balanced_accuracy(attack["truth"][name], each) for name, each in guesses.items())


def headline(attack: Attack) -> dict[str, float | None]:
    def luckiest(name: str) -> list[int]:
        candidates: list[list[int]] = [found[name] for found in attack["fresh"].values()]
        return max(candidates, key=lambda each: balanced_accuracy(attack["truth"][name], each))

    return {
        "fresh_attacker_ba": score_of(attack, _strongest(attack)),
        "best_in_hindsight_ba": score_of(attack, {k: luckiest(k) for k in attack["truth"]}),
        "shuffled_labels_ba": score_of(attack, attack.get("shuffled")),
    }


def learning_curve(attacks: Sequence[Attack]) -> dict[str, Any] | None:
    """The strongest attacker's success against its records, as means over the seeds."""
    if not (attacks := [each for each in attacks if each["truth"]]):
        return None
    by_seed = [each["fewer"] | {"1": _strongest(each)} for each in attacks]
    shares = [share for share in by_seed[0] if all(seed[share] for seed in by_seed)]
    seeds = list(zip(attacks, by_seed, strict=True))
    points = [
        {
            "records": round(float(share) * fmean(each["records"] for each in attacks)),
            "balanced_accuracy": fmean(score_of(a, guesses[share]) or 0 for a, guesses in seeds),
        }
        for share in shares
    ]
    if len(points) < 2:
        return {"points": points, "gain": None, "gain_interval": None, "still_rising": None}
    gain = points[-1]["balanced_accuracy"] - points[-2]["balanced_accuracy"]
    won = [
        [
            (truth, np.equal(truth, guesses["1"][k]) * 1 - np.equal(truth, guesses[shares[-2]][k]))
            for k, truth in attack["truth"].items()
        ]
        for attack, guesses in seeds
    ]
    ends = bootstrap.interval(won)
    return {
        "points": points,
        "gain": gain,
        "gain_interval": ends,
        "still_rising": gain > LEAST_GAIN,
    }


def chance(attack: Attack) -> float | None:
    levels = [1 / len(set(truth)) for truth in attack["truth"].values()]
    return fmean(levels) if levels else None


def attacker_table(attacks: Sequence[Attack], raw: Sequence[Attack]) -> dict[str, Any]:
    """`attacks` are a method's, by seed, and `raw` the unfiltered tokens' for the same seeds."""
    table: dict[str, Any] = {}
    for kind in ("fresh", "transfer"):
        seeds = defaultdict(list)
        for attack, unfiltered in zip(attacks, raw, strict=True):
            before, truth = _predictions(unfiltered, kind), attack["truth"]
            for name, now in _predictions(attack, kind).items():
                seeds[name].append(
                    {k: _Outcome(truth[k], now[k], before.get(name, {}).get(k)) for k in truth}
                )
        table[kind] = {name: _row(each) for name, each in seeds.items()}
    return table


class _Outcome:
    """One attacker on one attribute of one seed. `unfiltered` is its guesses on raw tokens."""

    def __init__(self, truth: list[int], guesses: list[int], unfiltered: list[int] | None) -> None:
        # Kappa warns, and is taken as 0, where both lists hold one and the same class throughout.
        with warnings.catch_warnings(action="ignore"):
            self.scores = {
                "balanced_accuracy": balanced_accuracy(truth, guesses),
                "macro_f1": f1_score(truth, guesses, average="macro"),
                "kappa": cohen_kappa_score(truth, guesses, replace_undefined_by=0.0),
            }
        self.truth, self.hits = truth, np.equal(truth, guesses).astype(int)
        self.raw_score = balanced_accuracy(truth, unfiltered) if unfiltered else None
        self.lost_hits = np.equal(truth, unfiltered or guesses) - self.hits


def _row(seeds: Sequence[dict[str, _Outcome]]) -> dict[str, Any]:
    names = dict.fromkeys(name for seed in seeds for name in seed)
    by_attribute = {k: _figures([[seed[k]] for seed in seeds if k in seed]) for k in names}
    return _figures([list(seed.values()) for seed in seeds]) | {"by_attribute": by_attribute}


def _figures(seeds: Sequence[Sequence[_Outcome]]) -> dict[str, Any]:
    figures: dict[str, Any] = {"std": {}}
    for name in seeds[0][0].scores:
        by_seed = (fmean(each.scores[name] for each in seed) for seed in seeds)
        figures[name], figures["std"][name] = mean_and_deviation(by_seed)
    figures["interval"] = bootstrap.rate_interval([[(o.truth, o.hits) for o in s] for s in seeds])
    if paired := [seed for seed in seeds if seed[0].raw_score is not None]:
        before = fmean(fmean(each.raw_score or 0 for each in seed) for seed in paired)
        figures["drop"] = before - figures["balanced_accuracy"]
        lost = [[(each.truth, each.lost_hits) for each in seed] for seed in paired]
        figures["drop_interval"] = bootstrap.interval(lost)
    return figures


def _predictions(attack: Attack, kind: str) -> dict[str, dict[str, list[int]]]:
    strongest = {STRONGEST: _strongest(attack)} if kind == "fresh" and attack["truth"] else {}
    return strongest | dict(attack[kind])


def _strongest(attack: Attack) -> dict[str, list[int]]:
    return {name: attack["fresh"][attacker][name] for name, attacker in attack["chosen"].items()}
