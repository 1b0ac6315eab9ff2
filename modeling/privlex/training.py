"""From embeddings to a classifier and its figures."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from modeling.privlex.classifier import Classifier, WeightedConcept
from modeling.privlex.concepts import Concept
from modeling.privlex.encoder import Encoder
from modeling.privlex.evaluation import difference, evaluate, point_scores
from modeling.privlex.fitting import (
    Hyperparameters,
    class_weights,
    final_side,
    fit,
    fit_probe,
    search,
)
from modeling.privlex.labelled import Embedded, Side
from modeling.privlex.settings import Settings
from modeling.privlex.thresholds import calibrate, risk_texts
from modeling.progress import Progress

METRICS_VERSION = 1


@dataclass(frozen=True)
class Outcome:
    """`classifier` is the fit that the search chose; `predictions` are each seed's, on test."""

    classifier: Classifier
    chosen: Hyperparameters
    predictions: np.ndarray
    metrics: dict[str, Any]


def train(
    data: Embedded,
    concepts: Sequence[Concept],
    encoder: Encoder,
    settings: Settings,
    progress: Progress,
) -> tuple[Classifier, dict[str, Any]]:
    """PrivLEX with the linear probe beside it, and the content of metrics.json."""
    settings = settings.for_size(data.rarer_class)
    outcome = train_concepts(data, concepts, encoder, settings, progress)
    test = data.sides["test"]
    probe, chosen = fit_probe(data.sides["train"], data.sides["validation"], settings, progress)
    probed = probe.predict(test.features)[np.newaxis]
    metrics = run_summary(data, encoder, settings) | outcome.metrics
    metrics["linear_probe"] = {
        "hyperparameters": chosen,
        "test": evaluate(test.private, probed),
        "advantage": difference(test.private, probed, outcome.predictions),
    }
    if not metrics["nonzero_weights"]:
        metrics["notes"].append(
            "Every weight is zero, so the model gives all images the same answer. "
            "Label more images, or allow a weaker penalty, as the default settings do."
        )
    return outcome.classifier, metrics


def run_summary(data: Embedded, encoder: Encoder, settings: Settings) -> dict[str, Any]:
    return {
        "format_version": METRICS_VERSION,
        "method": "privlex",
        "model": encoder.model,
        "model_revision": encoder.revision,
        "settings": asdict(replace(settings, model=encoder.model)),
        **data.summary(),
    }


def train_concepts(
    data: Embedded,
    concepts: Sequence[Concept],
    encoder: Encoder,
    settings: Settings,
    progress: Progress,
) -> Outcome:
    concepts = [replace(concept, text=concept.text.lower()) for concept in concepts]
    texts = encoder.embed_texts([concept.text for concept in concepts])
    scores = {name: side.features @ texts.T for name, side in data.sides.items()}
    low, span = fit_scaling(scores["train"])
    sides = {
        name: Side((scores[name] - low) / span, side.private) for name, side in data.sides.items()
    }
    chosen, trials = search(sides["train"], sides["validation"], settings, progress)
    final = final_side(sides["train"], sides["validation"], settings)
    best, weighs = fit(final, chosen, settings.search_seed), class_weights(final, chosen.balance)
    public = data.sides["train"].features[~data.sides["train"].private]
    thresholds = calibrate(encoder.model, scores["train"], public @ risk_texts(encoder).T)
    classifier = Classifier(
        release=data.labels.release,
        encoder=encoder.model,
        encoder_revision=encoder.revision,
        lower_case=True,
        thresholds=thresholds,
        hyperparameters=asdict(chosen)
        | {
            "private_weight": weighs[True],
            "public_weight": weighs[False],
            "random_state": settings.search_seed,
            "fitted_on": "train and validation" if settings.refit else "train",
        },
        intercept=best.intercept_[0],
        concepts=[
            WeightedConcept(**asdict(concept), low=low[n], span=span[n], weight=best.coef_[0, n])
            for n, concept in enumerate(concepts)
        ],
    )
    predictions, weights_by_seed = _repeat(final, sides["test"], chosen, settings.seeds, progress)
    searched = fit(sides["train"], chosen, settings.search_seed).predict(
        sides["validation"].features
    )
    saved = classifier.probabilities(scores["test"]) > 0.5
    metrics = {
        "concepts": len(concepts),
        "nonzero_weights": int(np.count_nonzero(best.coef_)),
        "nonzero_weights_per_seed": weights_by_seed,
        "hyperparameters": classifier.hyperparameters,
        "trials": trials,
        "seeds": list(settings.seeds),
        "thresholds": asdict(thresholds),
        "test": evaluate(sides["test"].private, predictions),
        "validation": point_scores(sides["validation"].private, searched[np.newaxis]),
        "saved_model": point_scores(sides["test"].private, saved[np.newaxis]),
    }
    return Outcome(classifier, chosen, predictions, metrics)


def fit_scaling(train_scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each concept's minimum and range. Other sides are not clipped to them."""
    span = np.ptp(train_scores, axis=0)
    return train_scores.min(axis=0), np.where(span > 0, span, 1)


def _repeat(
    final: Side, test: Side, chosen: Hyperparameters, seeds: Sequence[int], progress: Progress
) -> tuple[np.ndarray, list[int]]:
    progress.stage("Fitting each seed", len(seeds))
    predictions, weights = [], []
    for seed in seeds:
        regression = fit(final, chosen, seed)
        predictions.append(regression.predict(test.features))
        weights.append(int(np.count_nonzero(regression.coef_)))
        progress.advance()
    return np.array(predictions), weights
