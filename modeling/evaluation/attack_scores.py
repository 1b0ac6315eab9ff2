"""Turn attackers' stored predictions into scores and intervals over the seeds."""

import statistics
from collections.abc import Sequence
from typing import Any

from modeling.evaluation import bootstrap
from modeling.metrics import balanced_accuracy, cohen_kappa, macro_f1, mean_and_deviation

# One seed's `classes`, `truth`, and the predictions of its `fresh` and `transfer` attackers.
Attack = dict[str, Any]
Predictions = dict[str, list[int]]

STRONGEST = "strongest"
MEASURES = {"balanced_accuracy": balanced_accuracy, "macro_f1": macro_f1, "kappa": cohen_kappa}


def strongest_score(attack: Attack) -> float | None:
    """The mean over attributes of the best fresh attacker's balanced accuracy on each."""
    return _mean("balanced_accuracy", attack, _strongest(attack)) if attack["truth"] else None


def chance(attack: Attack) -> float | None:
    levels = [1 / len(set(truth)) for truth in attack["truth"].values()]
    return statistics.fmean(levels) if levels else None


def attacker_table(attacks: Sequence[Attack], raw: Sequence[Attack]) -> dict[str, Any]:
    """`attacks` are a method's, by seed, and `raw` the unfiltered tokens' for the same seeds."""
    table: dict[str, Any] = {}
    for kind in ("fresh", "transfer"):
        seeds = [
            (attack, _attackers(attack, kind), _attackers(unfiltered, kind))
            for attack, unfiltered in zip(attacks, raw, strict=True)
            if attack["truth"]
        ]
        names = dict.fromkeys(name for _, found, _ in seeds for name in found)
        table[kind] = {
            name: _row(
                [(a, now[name], before.get(name)) for a, now, before in seeds if name in now]
            )
            for name in names
        }
    return table


def _row(seeds: Sequence[tuple[Attack, Predictions, Predictions | None]]) -> dict[str, Any]:
    row = _figures(seeds)
    attributes = dict.fromkeys(name for attack, _, _ in seeds for name in attack["truth"])
    row["by_attribute"] = {
        name: _figures(
            [
                ({"truth": {name: attack["truth"][name]}}, now, before)
                for attack, now, before in seeds
                if name in attack["truth"]
            ]
        )
        for name in attributes
    }
    return row


def _figures(seeds: Sequence[tuple[Attack, Predictions, Predictions | None]]) -> dict[str, Any]:
    figures: dict[str, Any] = {"std": {}}
    for measure in MEASURES:
        values = (_mean(measure, attack, now) for attack, now, _ in seeds)
        figures[measure], figures["std"][measure] = mean_and_deviation(values)
    figures["interval"] = bootstrap.rate_interval([_trials(a, now) for a, now, _ in seeds])
    if paired := [(attack, now, before) for attack, now, before in seeds if before]:
        unfiltered = statistics.fmean(_mean("balanced_accuracy", a, raw) for a, _, raw in paired)
        figures["drop"] = unfiltered - figures["balanced_accuracy"]
        figures["drop_interval"] = bootstrap.interval(
            [_trials(a, raw, now) for a, now, raw in paired]
        )
    return figures


def _trials(
    attack: Attack, predicted: Predictions, less: Predictions | None = None
) -> list[bootstrap.Trial]:
    return [
        (
            truth,
            [
                (predicted[name][n] == label) - bool(less and less[name][n] == label)
                for n, label in enumerate(truth)
            ],
        )
        for name, truth in attack["truth"].items()
    ]


def _attackers(attack: Attack, kind: str) -> dict[str, Predictions]:
    return ({STRONGEST: _strongest(attack)} if kind == "fresh" else {}) | dict(attack[kind])


def _strongest(attack: Attack) -> Predictions:
    def best(name: str) -> list[int]:
        candidates: list[list[int]] = [found[name] for found in attack["fresh"].values()]
        return max(candidates, key=lambda each: balanced_accuracy(attack["truth"][name], each))

    return {name: best(name) for name in attack["truth"]}


def _mean(measure: str, attack: Attack, predicted: Predictions) -> float:
    score = MEASURES[measure]
    return statistics.fmean(score(truth, predicted[k]) for k, truth in attack["truth"].items())
