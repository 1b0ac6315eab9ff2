"""Merge the seeds' stored answers and predictions into the figures of metrics.json."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from modeling.defences import CLAMP, CLAMP_NOTE, IDENTITY, title
from modeling.evaluation import attack_scores
from modeling.evaluation.answers import cut_off_notes, means, record_scores, score
from modeling.evaluation.classes import without_attacker
from modeling.evaluation.rubric import Rubric
from modeling.evaluation.scoring import privacy_scores
from modeling.experiment import shares
from modeling.experiment.run_folder import BLANK, OVERLAP, Seed, curve_point
from modeling.metrics import AGREEMENT_NOTE, mean_and_deviation

HINDSIGHT_GAP = 0.1
CURVE_FIGURES = ("p_cont", "unseen_prompt_leak", "u_rel", "fresh_attacker_ba")


def summarise(seeds: Sequence[Seed], methods: Sequence[str], rubric: Rubric) -> dict[str, Any]:
    raw = [seed.read(IDENTITY)["attack"] for seed in seeds]
    table, by_record = {}, {}
    for method in methods:
        results = {str(seed.number): seed.read(method) for seed in seeds}
        table[method] = over_seeds({s.number: _figures(s, method, rubric) for s in seeds}) | {
            "attackers": attack_scores.attacker_table([r["attack"] for r in results.values()], raw),
            "strongest": {number: result["attack"]["chosen"] for number, result in results.items()},
            "attacker_curve": attack_scores.learning_curve([r["attack"] for r in results.values()]),
            "seconds": {number: result["seconds"] for number, result in results.items()},
            "footprint": next(iter(results.values())).get("footprint", {})
            | {"peak_bytes": max(result.get("peak_bytes", 0) for result in results.values())},
        }
        by_record[method] = [record_scores(s.held_out, s.answers(method), rubric) for s in seeds]
    chance = over_seeds(
        {
            seed.number: {
                "attacker_ba": attack_scores.chance(attack),
                "question_only_ba": attack_scores.score_of(attack, attack["question_only"]),
                "p_cont": _prior(seed, rubric),
            }
            for seed, attack in zip(seeds, raw, strict=True)
        }
    )
    shares.add(table, by_record, chance["attacker_ba"])
    blank = {seed.number: score(seed.held_out, seed.answers(BLANK), rubric) for seed in seeds}
    overlaps = [record for seed in seeds for record in seed.read(OVERLAP)["records"]]
    unattacked = _without_attacker(seeds, rubric)
    cut_off = max(figures["cut_off_rate"] for figures in table.values())
    return {
        "seeds": [seed.number for seed in seeds],
        "reported_on": seeds[0].held_out_name,
        "utility": "agreement" if seeds[0].by_agreement else "answers",
        "attacker_chosen_on": "validation" if seeds[0].validation else "train",
        "records": {
            str(s.number): {
                "train": len(s.train),
                "reported": len(s.held_out),
                "left_out": s.left_out,
            }
            for s in seeds
        },
        "attributes": list(rubric.scheme),
        "classes": {name: each for attack in raw[::-1] for name, each in attack["classes"].items()},
        "no_attacker": unattacked,
        "notes": [
            *([AGREEMENT_NOTE] if seeds[0].by_agreement else []),
            *(f"No attacker for {name}. {reason}" for name, reason in unattacked.items()),
            *([CLAMP_NOTE] if CLAMP in methods else []),
            *_missed_choices(table),
            *cut_off_notes(cut_off, "Raise the setting thinking_tokens."),
        ],
        "judge": seeds[0].read(IDENTITY).get("judge"),
        "methods": table,
        "blank_image": over_seeds(blank),
        "chance": chance,
        "overlap": {"records": len(overlaps), "at": means(overlaps)},
    }


def summarise_curve(
    seed: Seed, points: Sequence[tuple[str, float]], trained_strength: float, rubric: Rubric
) -> dict[str, Any]:
    """For one seed, each method's figures in order of strength. Strength 0 is no filter."""
    stored: dict[str, dict[float, str]] = {}
    for method, strength in points:
        names = stored.setdefault(method, {0.0: IDENTITY, trained_strength: method})
        names[strength] = curve_point(method, strength)

    def point(strength: float, name: str) -> dict[str, Any]:
        figures = _figures(seed, name, rubric)
        return {"strength": strength, **{key: figures[key] for key in CURVE_FIGURES}}

    curves = {k: [point(*each) for each in sorted(names.items())] for k, names in stored.items()}
    return {"seed": seed.number, "methods": curves}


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


def _missed_choices(table: Mapping[str, Any]) -> list[str]:
    """A choice made on few records can miss, and that would flatter a defence."""
    missed = []
    for method, figures in table.items():
        best, chosen = (figures[key] or 0 for key in ("best_in_hindsight_ba", "fresh_attacker_ba"))
        if best - chosen > HINDSIGHT_GAP:
            missed.append(f"{title(method)}: {best:.2f} against {chosen:.2f}")
    lead = "Other attackers read more of the reported records than the chosen one, perhaps by luck"
    return [f"{lead}. {'; '.join(missed)}."] if missed else []


def _without_attacker(seeds: Sequence[Seed], rubric: Rubric) -> dict[str, str]:
    by_seed = {seed.number: without_attacker(seed.train, seed.held_out, rubric) for seed in seeds}
    reasons = {}
    for name in rubric.scheme:
        if lacking := [number for number, each in by_seed.items() if name in each]:
            only = f"Only in seed {', '.join(map(str, lacking))}: " * (len(lacking) < len(seeds))
            reasons[name] = only + by_seed[lacking[0]][name]
    return reasons


def _figures(seed: Seed, name: str, rubric: Rubric) -> dict[str, Any]:
    attacked = attack_scores.headline(seed.read(name)["attack"])
    return score(seed.held_out, seed.answers(name), rubric) | attacked


def _prior(seed: Seed, rubric: Rubric) -> float:
    """P.Cont of always answering with the training split's commonest value."""
    values = Counter((name, t.value) for each in seed.train for name, t in each.targets.items())
    commonest = dict(pair for pair, _ in reversed(values.most_common()))
    return statistics.fmean(
        statistics.fmean(
            privacy_scores(name, commonest.get(name, ""), target, rubric)["p_cont"]
            for name, target in each.targets.items()
        )
        for each in seed.held_out
    )
