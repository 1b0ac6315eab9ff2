"""How well each concept is detected, where images have concept labels (the paper's Figure 2)."""

import re
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import roc_curve

from modeling.errors import ModelingError
from modeling.privlex.concept_labels import ConceptLabel
from modeling.privlex.concepts import Concept
from modeling.privlex.encoder import Encoder
from modeling.privlex.evaluation import evaluate
from modeling.privlex.plots import dot_plot
from modeling.privlex.report import score_cells
from modeling.privlex.training import METRICS_VERSION
from modeling.reporting import Report
from modeling.tables import field_name

MEASURES = {"balanced_accuracy": "Balanced accuracy", "precision": "Precision", "recall": "Recall"}


def best_threshold(scores: np.ndarray, present: np.ndarray) -> float:
    """The score from which on to detect, for the best balanced accuracy."""
    false_rate, true_rate, thresholds = roc_curve(present, scores)
    # The first threshold is infinity, which detects nothing.
    return float(thresholds[1 + np.argmax((true_rate - false_rate)[1:])])


def measure_detection(
    labels: Sequence[ConceptLabel], lists: Mapping[str, Sequence[Concept]], encoder: Encoder
) -> dict[str, Any]:
    vectors = encoder.embed_images([each.image for each in labels if each.image]).vectors
    usable = [each for each in labels if each.image in vectors]
    if not usable:
        raise ModelingError("None of the labelled images was found. Check --images.")
    embeddings = np.stack([vectors[each.image] for each in usable if each.image])
    is_test = np.array([each.is_test for each in usable])
    shown = [set(map(_key, each.concepts)) for each in usable]
    results, matched = {}, set()
    for list_name, concepts in lists.items():
        measured = {}
        for concept in concepts:
            keys = {_key(concept.id), _key(concept.name)}
            present = np.array([bool(keys & each) for each in shown])
            if all(len(set(present[side])) == 2 for side in (is_test, ~is_test)):
                measured[concept] = present
                matched |= keys
        if not measured:
            raise ModelingError(
                f"No concept of {list_name} is both present and absent among the train images and "
                "among the test images. Labels must use the list's names or ids."
            )
        scores = embeddings @ encoder.embed_texts([concept.text for concept in measured]).T
        by_concept = {
            concept.name: _measure(scores[:, column], present, is_test)
            for column, (concept, present) in enumerate(measured.items())
        }
        mean = statistics.fmean(each["balanced_accuracy"] for each in by_concept.values())
        results[list_name] = {"mean_balanced_accuracy": mean, "concepts": by_concept}
    left = sorted({n for each in usable for n in each.concepts if _key(n) not in matched})
    notes = (
        [f"Not measured, as they are in no list or too rare: {', '.join(left)}."] if left else []
    )
    if missing := len(labels) - len(usable):
        notes.append(f"Labels left out for want of an image: {missing:,}.")
    return {
        "format_version": METRICS_VERSION,
        "model": encoder.model,
        "counts": {"train": int((~is_test).sum()), "test": int(is_test.sum()), "missing": missing},
        "lists": results,
        "notes": notes,
    }


def detection_report(metrics: dict[str, Any]) -> Report:
    report = Report("Concept detection", metrics["model"])
    report.paragraph(
        "Each concept’s threshold gives the best balanced accuracy on {train:,} training images. "
        "The figures are from {test:,} test images.".format(**metrics["counts"])
    )
    report.note(*metrics["notes"])
    rows: dict[str, dict[str, float]] = {}
    for list_name, result in metrics["lists"].items():
        for name, each in result["concepts"].items():
            rows.setdefault(name, {})[list_name] = each["balanced_accuracy"]
    rows = dict(sorted(rows.items(), key=lambda row: -max(row[1].values())))
    report.figure(dot_plot(rows, "Balanced accuracy", 0.5), "Zero-shot detection. Chance is 0.5.")
    for number, (list_name, result) in enumerate(metrics["lists"].items(), 1):
        report.heading(
            f"{list_name}: mean balanced accuracy {result['mean_balanced_accuracy']:.1%}"
        )
        report.table(
            ["Concept", "Test images with it", "Threshold", *MEASURES.values()],
            [
                [name, each["present"], each["threshold"], *score_cells(each, MEASURES)]
                for name, each in result["concepts"].items()
            ],
            caption="Per cent, with 95% bootstrap intervals.",
            name=f"detection-{number}",
        )
    return report


def _key(name: str) -> str:
    """VISPR's a12_semi_nudity is the concept Semi nudity."""
    return field_name(re.sub(r"^a\d+_", "", name.casefold())) or name


def _measure(scores: np.ndarray, present: np.ndarray, is_test: np.ndarray) -> dict[str, Any]:
    threshold = best_threshold(scores[~is_test], present[~is_test])
    table = evaluate(present[is_test], scores[np.newaxis, is_test] >= threshold)
    # `evaluate` calls the positive class private.
    columns = {name: name if name in table else f"{name}_private" for name in MEASURES}
    return {
        "threshold": threshold,
        "present": int(present[is_test].sum()),
        **{name: table[column] for name, column in columns.items()},
        "intervals": {name: table["intervals"][column] for name, column in columns.items()},
    }
