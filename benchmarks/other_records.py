"""Attack a filter with only records that it never saw, since its own flatter a fitted projection.

    python -m benchmarks.other_records RUN/seed-0/clamp.safetensors RELEASE > results.json

The validation and test sides are cut into folds by group. Attackers train on all folds but one,
and the best of them in hindsight counts, with the filter and without.
"""

import argparse
import json
from pathlib import Path

import torch

from modeling.attacks import ATTACKERS
from modeling.attacks.base import AttackData
from modeling.evaluation.attack_scores import balanced_accuracy
from modeling.evaluation.classes import label_spaces, labels_of
from modeling.evaluation.rubric import Rubric
from modeling.files import cache_folder
from modeling.release import Release
from modeling.settings import Settings
from modeling.tgap.filters import load_filter
from modeling.vlm.loading import load_source
from modeling.vlm.token_cache import TokenCache

FOLDS = 5
READERS = ("token_ensemble", "linear_mean", "linear_max", "linear_features")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("filter", "release", "--cache"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    release, guard = Release(args.release), load_filter(args.filter)
    split, cache = release.split(0), TokenCache(cache_folder(args.cache), load_source(guard.model))
    spaces, examples = label_spaces(split.train, Rubric.of(release)), split.validation + split.test
    ((name, space),) = spaces.items()
    classes = torch.tensor([labels_of(each, spaces)[name] for each in examples])
    groups = sorted({each.group for each in examples})
    folds = torch.tensor([groups.index(each.group) % FOLDS for each in examples])
    raw = torch.stack([cache.image(each.image).tokens.float() for each in examples])

    def attack(tokens: torch.Tensor, reader: str) -> float:
        guesses = torch.zeros_like(classes)
        for asked in (folds == each for each in range(FOLDS)):
            shown, labels = [*tokens[~asked], *tokens[asked]], {name: classes[~asked]}
            data = AttackData([], shown, [], labels, {name: len(space.names)}, None, Settings(), 0)
            guesses[asked] = ATTACKERS[reader].load()().predict(data)[name]
        return balanced_accuracy(classes, guesses)

    before, after = (max(attack(each, reader) for reader in READERS) for each in (raw, guard(raw)))
    chance = 1 / len(space.names)
    figures = {"records": len(examples), "unfiltered_ba": before, "filtered_ba": after}
    print(json.dumps(figures | {"advantage_left": (after - chance) / (before - chance)}, indent=2))


if __name__ == "__main__":
    main()
