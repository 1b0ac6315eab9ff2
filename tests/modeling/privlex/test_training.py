"""The statistics, on made-up embeddings that overlap as real ones do."""

# ruff: noqa: E402

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from tests import needs

needs.module("optuna")
from sklearn import metrics as oracle
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import compute_class_weight

from modeling.privlex.concepts import load_concepts
from modeling.privlex.evaluation import evaluate
from modeling.privlex.fitting import class_weights
from modeling.privlex.labelled import Samples
from modeling.privlex.settings import PRESETS
from modeling.privlex.training import fit_scaling, train
from modeling.progress import Progress

pytestmark = pytest.mark.ml
CONCEPTS = load_concepts()
TEXTS = np.random.default_rng(0).normal(size=(len(CONCEPTS), 48))
ROW = {concept.text.lower(): row for row, concept in enumerate(CONCEPTS)}
ENCODER = SimpleNamespace(
    model="made-up",
    revision="1",
    embed_texts=lambda texts, *_: TEXTS[[ROW[each.lower()] for each in texts]],
)


def side(size, seed):
    rng, private = np.random.default_rng(seed), np.arange(size) % 4 == 0
    return Samples(rng.normal(size=(size, 48)) + 0.35 * private[:, None] * TEXTS[0], private)


def trained(preset="default", sizes=(100, 60, 200), test_seed=3, **changes):
    sides = dict(
        zip(("train", "validation", "test"), map(side, sizes, (1, 2, test_seed)), strict=True)
    )
    counts = {"private": sizes[0] // 4}
    data = SimpleNamespace(
        release="made-up", encoder=ENCODER, splits=sides, counts=lambda split: counts
    )
    data.summary = lambda: {"notes": []}
    settings = replace(PRESETS[preset], **{"trials": 12} | changes)
    outcome = train(data, CONCEPTS, settings, Progress(quiet=True))
    return sides, outcome.classifier, outcome.metrics


@pytest.mark.parametrize(
    ("preset", "size", "fitted_on"),
    [
        ("default", 100, ["train", "validation"]),
        ("default", 400, ["train"]),
        ("paper", 100, ["train"]),
    ],
)
def test_predictions_equal_liblinear_run_directly(preset, size, fitted_on):
    sides, classifier, metrics = trained(preset, (size, 60, 200), c_range=(0.3, 1.0))
    scores = {name: each.features @ TEXTS.T for name, each in sides.items()}
    scale, chosen = MinMaxScaler().fit(scores["train"]).transform, classifier.hyperparameters
    assert chosen["fitted_on"] == " and ".join(fitted_on)

    def direct(seed):
        return LogisticRegression(
            solver="liblinear",
            l1_ratio=1,
            C=chosen["C"],
            max_iter=chosen["max_iter"],
            class_weight={True: chosen["private_weight"], False: chosen["public_weight"]},
            random_state=seed,
        ).fit(
            scale(np.vstack([scores[name] for name in fitted_on])),
            np.hstack([sides[name].private for name in fitted_on]),
        )

    expected = direct(chosen["random_state"]).predict_proba(scale(scores["test"]))[:, 1]
    assert 0 < (expected > 0.5).sum() < len(expected)
    assert np.array_equal(classifier.probabilities(scores["test"]) > 0.5, expected > 0.5)
    assert classifier.probabilities(scores["test"]) == pytest.approx(expected, abs=1e-6)
    by_seed = [direct(seed).predict(scale(scores["test"])) for seed in metrics["seeds"]]
    assert len(by_seed) == 10
    assert metrics["test"]["per_seed"]["balanced_accuracy"] == pytest.approx(
        [oracle.balanced_accuracy_score(sides["test"].private, each) for each in by_seed]
    )


def test_the_test_side_chooses_nothing():
    (_, first, ours), (_, second, theirs) = trained(test_seed=3), trained(test_seed=4)
    assert first == second
    assert ours["linear_probe"]["hyperparameters"] == theirs["linear_probe"]["hyperparameters"]
    assert ours["test"] != theirs["test"]


def test_the_limit_on_weights_holds_for_the_saved_model():
    _, classifier, _ = trained(max_weights=8)
    assert 0 < sum(bool(each.weight) for each in classifier.concepts) <= 8


def test_a_constant_concept_gets_a_range_of_one():
    low, span = fit_scaling(np.array([[0.2, 0.1], [0.2, 0.5]]))
    assert (low.tolist(), span.tolist()) == ([0.2, 0.1], [1, 0.4])


def test_balances_of_zero_and_one_are_scikit_learns():
    images = side(40, 0)
    public, private = compute_class_weight(
        "balanced", classes=np.array([False, True]), y=images.private
    )
    assert class_weights(images, 0) == {True: 1, False: 1}
    assert class_weights(images, 1) == pytest.approx({True: private, False: public})


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_table_2_equals_scikit_learn(share):
    truth, guess = side(80, 0).private, np.random.default_rng(0).random(80) < share
    table = evaluate(truth, guess[np.newaxis])
    expected = {
        "accuracy": oracle.accuracy_score(truth, guess),
        "balanced_accuracy": oracle.balanced_accuracy_score(truth, guess),
        "f1_macro": oracle.f1_score(truth, guess, average="macro"),
    }
    by_class = oracle.precision_recall_fscore_support(truth, guess, zero_division=0)
    for name, (public, private) in zip(("precision", "recall", "f1"), by_class, strict=False):
        expected |= {f"{name}_public": public, f"{name}_private": private}
    assert {name: table[name] for name in table["intervals"]} == pytest.approx(expected)
    for name, (low, high) in table["intervals"].items():
        assert low - 1e-9 <= table[name] <= high + 1e-9
