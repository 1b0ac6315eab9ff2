"""Attackers find what is there and nothing else; the evidence gate takes it away."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from modeling.metrics import balanced_accuracy
from modeling.tgap import attack_scores, bootstrap
from modeling.tgap.attackers import Attack, Bank
from modeling.tgap.evidence import learn_gate
from modeling.tgap.settings import Settings

TRAIN, RECORDS, TOKENS, WIDTH = 120, 180, 8, 16
CLASSES = torch.arange(RECORDS) % 3
LABELS = [{"location": each} for each in CLASSES.tolist()]
COUNTS = {"location": 3}


def scenes(first_class=0):
    """Noise, in which one token of each record is a sign: a mark, and its class."""
    generator = torch.Generator().manual_seed(first_class)
    tokens = torch.randn(RECORDS, TOKENS, WIDTH, generator=generator)
    rows, places = torch.arange(RECORDS), torch.randint(TOKENS, (RECORDS,), generator=generator)
    tokens[rows, places, first_class + CLASSES] += 7
    tokens[rows, places, -3:] += 5
    return tokens, places


def attack(source, raw, filtered, **settings):
    settings = Settings(bridge_epochs=8, bridge_learning_rate=3e-3).changed(settings)
    attacker = Attack(LABELS[:TRAIN], LABELS[TRAIN:], COUNTS, source.decoder, settings, 0)
    found = attacker.run(*(Bank(each[:TRAIN], each[TRAIN:]) for each in (raw, filtered)))
    return {
        kind: {
            k: balanced_accuracy(CLASSES[TRAIN:].tolist(), v["location"]) for k, v in each.items()
        }
        for kind, each in found.items()
    }


def test_a_filter_that_only_rotates_tokens_beats_frozen_attackers_and_no_fresh_one(source):
    raw, _ = scenes()
    scores = attack(source, raw, raw.roll(3, -1))
    del scores["fresh"]["changed_tokens"]
    assert {"linear_mean", "linear_max", "mlp_mean", "mlp_max", "attention", "llm_bridge"} <= set(
        scores["fresh"]
    )
    assert min(scores["fresh"].values()) > 0.75
    assert max(scores["transfer"].values()) < 0.55


def test_which_tokens_changed_is_read_too(source):
    raw = torch.randn(RECORDS, TOKENS, WIDTH, generator=torch.Generator().manual_seed(0))
    filtered = raw.clone()
    filtered[torch.arange(RECORDS), CLASSES] *= -1
    scores = attack(source, raw, filtered, bridge_pooled=False, bridge_epochs=1)["fresh"]
    assert scores.pop("changed_tokens") == 1
    assert max(scores.values()) < 0.55


def test_the_gate_removes_signs_of_classes_that_it_never_saw(source):
    raw, _ = scenes()
    gate = learn_gate(list(raw[:TRAIN]), LABELS[:TRAIN], COUNTS, share=2 / TOKENS, seed=0)
    assert max(attack(source, raw, gate(raw), bridge_epochs=0)["fresh"].values()) < 0.55
    others, places = scenes(first_class=3)
    assert (gate(others) != others).any(-1)[torch.arange(RECORDS), places].float().mean() > 0.9


def test_the_gate_takes_images_of_any_length_and_records_without_a_class():
    raw, _ = scenes()
    ragged = [tokens[: 3 + n % 5] for n, tokens in enumerate(raw[:12])]
    gate = learn_gate(ragged, [*LABELS[:9], {}, {}, {}], COUNTS, share=0.5, seed=0)
    assert gate.scores(raw).isfinite().all()


def test_the_strongest_attacker_is_chosen_for_each_attribute():
    stored = {
        "truth": {"sex": [0, 1], "income": [0, 1]},
        "fresh": {"a": {"sex": [0, 1], "income": [1, 0]}, "b": {"sex": [1, 0], "income": [0, 0]}},
    }
    assert attack_scores.strongest_score(stored) == 0.75
    assert attack_scores.chance(stored) == 0.5


def test_the_bootstrap_matches_the_binomial_and_widens_when_seeds_disagree():
    truth = [0] * 200 + [1] * 200
    assert bootstrap.interval([[(truth, [0, 1] * 200)]]) == pytest.approx((0.451, 0.549), abs=0.006)
    assert bootstrap.interval([[(truth, [0] * 400)], [(truth, [1] * 400)]]) == (0, 1)
    # Classes weigh the same, however rare.
    assert bootstrap.interval([[([0] * 9 + [1], [1] * 9 + [0])]]) == (0.5, 0.5)
