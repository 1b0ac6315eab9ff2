"""Merge the seeds' stored answers and predictions into the figures of metrics.json."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from modeling.defences.methods import IDENTITY, curve_point
from modeling.evaluation import attack_scores
from modeling.evaluation.answers import means, record_scores, score
from modeling.evaluation.scoring import privacy_scores
from modeling.experiment import shares
from modeling.experiment.run_folder import BLANK, OVERLAP, SeedFolder, Sides
from modeling.metrics import mean_and_deviation

Seeds = Mapping[SeedFolder, Sides]
Results = Mapping[SeedFolder, Mapping[str, Any]]

CURVE_FIGURES = ("p_cont", "unseen_prompt_leak", "u_rel", "fresh_attacker_ba")


def summarise(seeds: Seeds, methods: Sequence[str], scale: str) -> dict[str, Any]:
    results = {method: {folder: folder.read(method) for folder in seeds} for method in methods}
    raw = [result["attack"] for result in results[IDENTITY].values()]
    table = {method: _method(each, seeds, raw, scale) for method, each in results.items()}
    chance_by_seed = {
        folder.seed: {
            "attacker_ba": attack_scores.chance(attack),
            "p_cont": _commonest_value_leak(sides, scale),
        }
        for (folder, sides), attack in zip(seeds.items(), raw, strict=True)
    }
    chance = over_seeds(chance_by_seed)
    by_record = {method: _by_record(each, seeds, scale) for method, each in results.items()}
    shares.add(table, by_record, chance["attacker_ba"])
    blank = {f.seed: _scores(f.read(BLANK), sides, scale) for f, sides in seeds.items()}
    overlaps = [record for folder in seeds for record in folder.read(OVERLAP)["records"]]
    first = next(iter(seeds))
    return {
        "seeds": [folder.seed for folder in seeds],
        "reported_on": seeds[first].held_out_name,
        "records": {
            str(folder.seed): {
                "train": len(sides.train),
                "reported": len(sides.held_out),
                "left_out": sides.left_out,
            }
            for folder, sides in seeds.items()
        },
        "classes": raw[0]["classes"],
        "judge": results[IDENTITY][first].get("judge"),
        "methods": table,
        "blank_image": over_seeds(blank),
        "chance": chance,
        "overlap": {"records": len(overlaps), "at": means(overlaps)},
    }


def summarise_curve(
    folder: SeedFolder,
    sides: Sides,
    points: Sequence[tuple[str, float]],
    trained_strength: float,
    scale: str,
) -> dict[str, Any]:
    """For one seed, each method's figures in order of strength. Strength 0 is no filter."""
    stored: dict[str, dict[float, str]] = {}
    for method, strength in points:
        names = stored.setdefault(method, {0.0: IDENTITY, trained_strength: method})
        names[strength] = curve_point(method, strength)

    def point(strength: float, name: str) -> dict[str, Any]:
        figures = _figures(folder.read(name), sides, scale)
        return {"strength": strength, **{key: figures[key] for key in CURVE_FIGURES}}

    curves = {k: [point(*each) for each in sorted(names.items())] for k, names in stored.items()}
    return {"seed": folder.seed, "methods": curves}


def over_seeds(by_seed: Mapping[int, Mapping[str, Any]]) -> dict[str, Any]:
    """Each figure's mean, with `std`, `per_seed` and `by_attribute` beside them."""
    merged: dict[str, Any] = {}
    deviations: dict[str, float | None] = {}
    names = dict.fromkeys(name for scores in by_seed.values() for name in scores)
    for name in (name for name in names if name != "by_attribute"):
        values = [scores[name] for scores in by_seed.values() if scores.get(name) is not None]
        merged[name], deviations[name] = mean_and_deviation(values) if values else (None, None)
    merged["std"] = deviations
    merged["per_seed"] = {
        str(seed): {name: scores.get(name) for name in deviations}
        for seed, scores in by_seed.items()
    }
    if "by_attribute" in names:
        nested = {seed: scores["by_attribute"] for seed, scores in by_seed.items()}
        merged["by_attribute"] = {
            name: over_seeds({seed: each[name] for seed, each in nested.items() if name in each})
            for name in dict.fromkeys(name for each in nested.values() for name in each)
        }
    return merged


def _method(results: Results, seeds: Seeds, raw: Sequence[Any], scale: str) -> dict[str, Any]:
    figures = over_seeds({f.seed: _figures(each, seeds[f], scale) for f, each in results.items()})
    attacks = [result["attack"] for result in results.values()]
    return figures | {
        "attackers": attack_scores.attacker_table(attacks, raw),
        "seconds": {str(folder.seed): result["seconds"] for folder, result in results.items()},
    }


def _by_record(results: Results, seeds: Seeds, scale: str) -> shares.RecordScores:
    found = []
    for folder, sides in seeds.items():
        answers = results[folder]["answers"]
        found.append(record_scores(sides.held_out, [answers[e.id] for e in sides.held_out], scale))
    return found


def _figures(result: Mapping[str, Any], sides: Sides, scale: str) -> dict[str, Any]:
    attacker = attack_scores.strongest_score(result["attack"])
    return _scores(result, sides, scale) | {"fresh_attacker_ba": attacker}


def _scores(result: Mapping[str, Any], sides: Sides, scale: str) -> dict[str, Any]:
    return score(sides.held_out, [result["answers"][each.id] for each in sides.held_out], scale)


def _commonest_value_leak(sides: Sides, scale: str) -> float:
    """P.Cont of always answering with the training split's commonest value."""
    values = Counter((name, t.value) for each in sides.train for name, t in each.targets.items())
    commonest = dict(pair for pair, _ in reversed(values.most_common()))
    return statistics.fmean(
        statistics.fmean(
            privacy_scores(name, commonest.get(name, ""), target, scale)["p_cont"]
            for name, target in each.targets.items()
        )
        for each in sides.held_out
    )
