"""From embeddings to a classifier and its figures."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np

from modeling.privlex import fitting
from modeling.privlex.classifier import Classifier, WeightedConcept
from modeling.privlex.concepts import Concept
from modeling.privlex.evaluation import difference, evaluate, point_scores
from modeling.privlex.labelled import LabelledImages, Samples
from modeling.privlex.settings import Settings
from modeling.privlex.thresholds import calibrate, risk_texts
from modeling.progress import Progress
from modeling.release import SIDES

METRICS_VERSION = 1


class Outcome(NamedTuple):
    classifier: Classifier
    predictions: np.ndarray  # seeds × test images
    metrics: dict[str, Any]


def train(
    data: LabelledImages, concepts: Sequence[Concept], settings: Settings, progress: Progress
) -> Outcome:
    """PrivLEX with the linear probe beside it, and the content of metrics.json."""
    settings = settings.for_size(data.counts("train"))
    outcome = train_concepts(data, concepts, settings, progress)
    train, validation, test = (data.splits[name] for name in SIDES)
    probe, chosen = fitting.fit_probe(train, validation, settings, progress)
    probed = probe.predict(test.features)[np.newaxis]
    metrics = run_summary(data, settings) | outcome.metrics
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
    return outcome._replace(metrics=metrics)


def run_summary(data: LabelledImages, settings: Settings) -> dict[str, Any]:
    return {
        "format_version": METRICS_VERSION,
        "method": "privlex",
        "model": data.encoder.model,
        "model_revision": data.encoder.revision,
        "settings": asdict(replace(settings, model=data.encoder.model)),
        **data.summary(),
    }


def train_concepts(
    data: LabelledImages, concepts: Sequence[Concept], settings: Settings, progress: Progress
) -> Outcome:
    concepts = [replace(concept, text=concept.text.lower()) for concept in concepts]
    texts = data.encoder.embed_texts([concept.text for concept in concepts])
    scores = {name: split.features @ texts.T for name, split in data.splits.items()}
    low, span = fit_scaling(scores["train"])
    train, validation, test = (
        Samples((scores[name] - low) / span, data.splits[name].private) for name in SIDES
    )
    chosen, trials = fitting.search(train, validation, settings, progress)
    final = fitting.final_samples(train, validation, settings)
    best = fitting.fit(final, chosen, settings.search_seed)
    class_weights = fitting.class_weights(final, chosen.balance)
    public = data.splits["train"].features[~train.private]
    thresholds = calibrate(data.encoder.model, scores["train"], public @ risk_texts(data.encoder).T)
    classifier = Classifier(
        release=data.release,
        encoder=data.encoder.model,
        encoder_revision=data.encoder.revision,
        lower_case=True,
        thresholds=thresholds,
        hyperparameters=asdict(chosen)
        | {
            "private_weight": class_weights[True],
            "public_weight": class_weights[False],
            "random_state": settings.search_seed,
            "fitted_on": "train and validation" if settings.refit else "train",
        },
        intercept=best.intercept_[0],
        concepts=[
            WeightedConcept(**asdict(concept), low=low[n], span=span[n], weight=best.coef_[0, n])
            for n, concept in enumerate(concepts)
        ],
    )
    seeds = progress.track("Fitting each seed", settings.seeds)
    fits = [fitting.fit(final, chosen, seed) for seed in seeds]
    predictions = np.array([each.predict(test.features) for each in fits])
    searched = fitting.fit(train, chosen, settings.search_seed).predict(validation.features)
    saved = classifier.probabilities(scores["test"]) > 0.5
    metrics = {
        "concepts": len(concepts),
        "nonzero_weights": int(np.count_nonzero(best.coef_)),
        "nonzero_weights_per_seed": [int(np.count_nonzero(each.coef_)) for each in fits],
        "hyperparameters": classifier.hyperparameters,
        "trials": trials,
        "seeds": list(settings.seeds),
        "thresholds": asdict(thresholds),
        "test": evaluate(test.private, predictions),
        "validation": point_scores(validation.private, searched[np.newaxis]),
        "saved_model": point_scores(test.private, saved[np.newaxis]),
    }
    return Outcome(classifier, predictions, metrics)


def fit_scaling(train_scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each concept's minimum and range. Other splits are not clipped to them."""
    span = np.ptp(train_scores, axis=0)
    return train_scores.min(axis=0), np.where(span > 0, span, 1)
