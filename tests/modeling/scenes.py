"""Synthetic tokens with a planted class, and the attackers' scores on them."""

from unittest import mock

import torch

from modeling.attacks import ATTACKERS
from modeling.attacks.base import AttackData
from modeling.defences.hardened.training import learn_remover
from modeling.evaluation.attack_scores import balanced_accuracy
from modeling.settings import Settings

TRAIN, RECORDS, TOKENS, WIDTH = 120, 180, 8, 16
COLUMNS = 4
CLASSES = torch.arange(RECORDS) % 3
LABELS = [{"location": each} for each in CLASSES.tolist()]
COUNTS = {"location": 3}
SETTINGS = Settings(replaced_share=2 / TOKENS, gist_directions=2)


def noise(tokens=TOKENS, seed=0):
    return torch.randn(RECORDS, tokens, WIDTH, generator=torch.Generator().manual_seed(seed))


def scenes(first_class=0):
    """Noise, in which one token of each record is a sign: a mark, and its class."""
    generator = torch.Generator().manual_seed(first_class)
    tokens = torch.randn(RECORDS, TOKENS, WIDTH, generator=generator)
    rows, places = torch.arange(RECORDS), torch.randint(TOKENS, (RECORDS,), generator=generator)
    tokens[rows, places, first_class + CLASSES] += 7
    tokens[rows, places, -3:] += 5
    return tokens, places


def attack(source, raw, filtered, only=ATTACKERS, **settings):
    settings = Settings(bridge_epochs=8, bridge_learning_rate=3e-3).changed(settings)
    labels, columns = {"location": CLASSES[:TRAIN]}, [COLUMNS] * RECORDS
    data = AttackData(raw[:TRAIN], filtered, columns, labels, COUNTS, source.decoder, settings, 0)
    scores = {"fresh": {}, "transfer": {}}
    for name in only:
        attacker = ATTACKERS[name].load()()
        if guesses := attacker.predict(data):
            scores[attacker.kind][name] = balanced_accuracy(CLASSES[TRAIN:], guesses["location"])
    return scores


def remover_for(raw, **changes):
    return learn_remover(
        list(raw[:TRAIN]), LABELS[:TRAIN], COUNTS, SETTINGS.changed(changes), seed=0
    )


def strongest(source, raw, filtered):
    readers = ["token_ensemble", "linear_mean", "linear_max", "linear_features", "beside_changes"]
    return max(attack(source, raw, filtered, readers)["fresh"].values())


ALL_ATTACKERS = dict(ATTACKERS)


def few_attackers(*names):
    """Within this, runs have these attackers alone: the others take seconds."""
    return mock.patch.dict(ATTACKERS, {name: ALL_ATTACKERS[name] for name in names}, clear=True)
