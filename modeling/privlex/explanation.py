"""Explain images by the paper's equation 2, with a classifier or with concepts alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from modeling.privlex.classifier import Classifier, Thresholds, WeightedConcept
from modeling.privlex.concepts import Concept
from modeling.privlex.encoder import Encoder
from modeling.privlex.thresholds import KNOWN_RISK, calibrate, risk_concepts, risk_texts

FORMAT_VERSION = 1
FEWEST_SHOWN = 3


@dataclass(frozen=True)
class Explanations:
    """One entry for each image asked about, in order. `thresholds` is None if none was read."""

    entries: list[dict[str, Any]]
    thresholds: Thresholds | None
    notes: list[str]

    def summary(self) -> dict[str, Any]:
        return {
            "thresholds": self.thresholds and vars(self.thresholds),
            "notes": self.notes,
            "refused": [
                {"where": entry["image"], "reason": entry["error"]}
                for entry in self.entries
                if entry["error"]
            ],
        }


def shown_concepts(scores: np.ndarray, threshold: float) -> list[int]:
    """Equation 2: the indices of the scores above the threshold, at least three, highest first."""
    count = max(int((scores > threshold).sum()), FEWEST_SHOWN)
    return np.argsort(-scores, kind="stable")[:count].tolist()


def explain(
    paths: Sequence[Path],
    encoder: Encoder,
    basis: Classifier | Sequence[Concept],
    *,
    threshold: float | None = None,
    risk_threshold: float | None = None,
    all_scores: bool = False,
) -> Explanations:
    classifier = basis if isinstance(basis, Classifier) else None
    concepts = basis.concepts if isinstance(basis, Classifier) else basis
    images = encoder.embed_images(paths)
    entries = {path: _entry(path, reason) for path, reason in images.unreadable.items()}
    if not images.vectors:
        return Explanations([entries[path] for path in paths], None, [])

    vectors = np.stack(list(images.vectors.values()))
    lower_case = classifier.lower_case if classifier else True
    scores = vectors @ encoder.embed_texts([concept.text for concept in concepts], lower_case).T
    risk_scores = vectors @ risk_texts(encoder, lower_case).T
    limits = classifier.thresholds if classifier else calibrate(encoder.model, scores, risk_scores)
    given = {"detection": threshold, "risk": risk_threshold}
    limits = replace(limits, **{name: each for name, each in given.items() if each is not None})
    probabilities = classifier.probabilities(scores).tolist() if classifier else None
    kinds = np.array([concept.risk for concept in risk_concepts()])
    for row, path in enumerate(images.vectors):
        risks = sorted(set(kinds[risk_scores[row] >= limits.risk].tolist()))
        entries[path] = _entry(path) | {
            "concepts": [
                _concept(concepts[n], scores[row, n], limits.detection)
                for n in shown_concepts(scores[row], limits.detection)
            ],
            "high_risk": bool(risks),
            "risks": risks,
        }
        if probabilities:
            entries[path] |= {
                "probability": probabilities[row],
                "private": probabilities[row] > 0.5,
            }
        if all_scores:
            ids = (concept.id for concept in concepts)
            entries[path]["scores"] = dict(zip(ids, scores[row].tolist(), strict=True))
    notes = _notes(encoder, classifier, calibrated=None in given.values())
    return Explanations([entries[path] for path in paths], limits, notes)


def _entry(path: Path, error: str | None = None) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "image": str(path),
        "probability": None,
        "private": None,
        "concepts": [],
        "high_risk": None,
        "risks": [],
        "error": error,
    }


def _concept(concept: Concept | WeightedConcept, score: float, threshold: float) -> dict[str, Any]:
    return {
        "id": concept.id,
        "name": concept.name,
        "score": round(float(score), 5),
        "sign": int(np.sign(concept.weight)) if isinstance(concept, WeightedConcept) else None,
        "detected": bool(score > threshold),
        "risk": concept.risk or None,
    }


def _notes(encoder: Encoder, classifier: Classifier | None, *, calibrated: bool) -> list[str]:
    if classifier and classifier.encoder_revision != encoder.revision:
        return [
            f"The classifier was trained on {classifier.encoder} at revision "
            f"{classifier.encoder_revision[:12]}, and this is {encoder.model} at "
            f"{encoder.revision[:12]}. Unless the weights are the same, train it again."
        ]
    if not classifier and calibrated and encoder.model not in KNOWN_RISK:
        return [
            "This encoder has no measured thresholds, so they were set from these images, taking "
            "them to be mostly ordinary. For other images, fix both thresholds yourself."
        ]
    return []
