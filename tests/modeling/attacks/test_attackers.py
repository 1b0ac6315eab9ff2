"""Attackers find what is there and nothing else."""

# ruff: noqa: E402

import pytest

from tests import needs

torch = needs.module("torch")
pytestmark = pytest.mark.ml

from modeling.evaluation import attack_scores, bootstrap
from tests.modeling.scenes import CLASSES, COLUMNS, RECORDS, attack, noise, scenes


def test_a_filter_that_only_rotates_tokens_beats_frozen_attackers_and_no_fresh_one(source):
    raw, _ = scenes()
    scores = attack(source, raw, raw.roll(3, -1))
    del scores["fresh"]["changed_tokens"], scores["fresh"]["beside_changes"]
    assert {"linear_mean", "linear_max", "mlp_mean", "mlp_max", "attention", "llm_bridge"} <= set(
        scores["fresh"]
    )
    assert min(scores["fresh"].values()) > 0.75
    assert max(scores["transfer"].values()) < 0.55


def test_which_tokens_changed_is_read_only_where_the_filtered_tokens_show_it(source):
    raw, changed = noise(), (torch.arange(RECORDS), CLASSES)
    zeroed, mirrored = raw.clone(), raw.clone()
    zeroed[changed] = 0
    mirrored[changed] *= -1
    assert attack(source, raw, zeroed, ["changed_tokens"])["fresh"]["changed_tokens"] == 1
    scores = attack(source, raw, mirrored, ["changed_tokens", "beside_changes"])["fresh"]
    assert len(scores) == 2 and max(scores.values()) < 0.55


def test_the_ensemble_finds_one_faint_token_among_many(source):
    raw, rows = noise(64), torch.arange(RECORDS)
    places = torch.randint(64, (RECORDS,), generator=torch.Generator().manual_seed(0))
    raw[rows, places, :9] += 3 * torch.eye(3).repeat(1, 3)[CLASSES]
    scores = attack(source, raw, raw, ["token_ensemble", "linear_mean"])["fresh"]
    assert scores["token_ensemble"] > 0.85 and scores["linear_mean"] < 0.65


@pytest.mark.parametrize("pooled", [True, False])
def test_the_bridge_needs_no_other_attacker_before_it(source, pooled):
    raw, _ = scenes()
    scores = attack(source, raw, raw, ["llm_bridge"], bridge_pooled=pooled, bridge_epochs=3)
    assert scores["fresh"]["llm_bridge"] > 0.5


def test_the_rim_of_what_was_removed_is_read(source):
    raw, rows = noise(64), torch.arange(RECORDS)
    places = torch.randint(60, (RECORDS,), generator=torch.Generator().manual_seed(0))
    raw[rows, places + COLUMNS, CLASSES] += 3
    raw[rows, (places + 32) % 64, CLASSES] -= 3
    filtered = raw.clone()
    filtered[rows, places] = 0
    scores = attack(source, raw, filtered, ["beside_changes", "linear_mean"])["fresh"]
    assert scores["beside_changes"] > 0.55 > scores["linear_mean"]


def test_tokens_whose_mean_was_taken_away_are_read_by_their_spread(source):
    raw = noise(32)
    raw[torch.arange(RECORDS), :, CLASSES] *= 2
    scores = attack(
        source, raw, raw - raw.mean(1, keepdim=True), ["linear_features", "linear_mean"]
    )["fresh"]
    assert scores["linear_features"] > 0.9
    assert scores["linear_mean"] < 0.6


def test_the_chosen_attacker_is_reported_and_not_the_luckiest():
    stored = {
        "truth": {"sex": [0, 1], "income": [0, 1]},
        "fresh": {"a": {"sex": [0, 1], "income": [1, 0]}, "b": {"sex": [1, 0], "income": [0, 0]}},
        "chosen": {"sex": "a", "income": "a"},
    }
    figures = attack_scores.headline(stored)
    assert (figures["fresh_attacker_ba"], figures["best_in_hindsight_ba"]) == (0.5, 0.75)
    assert attack_scores.chance(stored) == 0.5


def test_the_bootstrap_matches_the_binomial_and_widens_when_seeds_disagree():
    truth = [0] * 200 + [1] * 200
    assert bootstrap.interval([[(truth, [0, 1] * 200)]]) == pytest.approx((0.451, 0.549), abs=0.006)
    assert bootstrap.interval([[(truth, [0] * 400)], [(truth, [1] * 400)]]) == (0, 1)
    # Classes weigh the same, however rare.
    assert bootstrap.interval([[([0] * 9 + [1], [1] * 9 + [0])]]) == (0.5, 0.5)


@pytest.mark.parametrize(
    ("truth", "hits", "wilson"),
    [
        ([0] * 80, [0] * 80, (0, 0.0458)),
        ([0, 1] * 40, [1] * 80, (0.9542, 1)),
        ([0, 1, 2, 3, 4, 5], [1, 1, 0, 0, 0, 0], (0.0968, 0.7)),
        # Nine records and one weigh as 3.6 do.
        ([0] * 9 + [1], [1] * 9 + [0], (0.1407, 0.8593)),
    ],
)
def test_few_or_like_records_do_not_read_as_certainty(truth, hits, wilson):
    assert bootstrap.rate_interval([[(truth, hits)]]) == pytest.approx(wilson, abs=1e-4)


def test_enough_unlike_records_keep_the_bootstraps_interval():
    seeds = [[([0] * 10 + [1] * 10, [0, 0, 0, 1] * 5)]]
    assert bootstrap.rate_interval(seeds) == bootstrap.interval(seeds)
