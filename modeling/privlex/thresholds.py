"""When a concept counts as detected. Cosines differ so much by encoder that each needs its own."""

import numpy as np

from modeling.privlex.classifier import Thresholds
from modeling.privlex.concepts import Concept, load_concepts
from modeling.privlex.encoder import Encoder
from modeling.privlex.settings import CLIP, SIGLIP

# CLIP's is the paper's. SigLIP's are measured on everyday photographs: see docs/privlex.md.
KNOWN_DETECTION = {CLIP: 0.245, SIGLIP: 0.02}
KNOWN_RISK = {SIGLIP: 0.02}
# Otherwise, this share of all scores passes, and at most this share of ordinary images is flagged.
PASSING_SHARE = 0.02


def risk_concepts() -> list[Concept]:
    """Always the shipped ones: another wording would need another threshold, or lack the terms."""
    return [concept for concept in load_concepts() if concept.risk]


def risk_texts(encoder: Encoder, lower_case: bool = True) -> np.ndarray:
    return encoder.embed_texts([concept.text for concept in risk_concepts()], lower_case)


def calibrate(model: str, scores: np.ndarray, ordinary_risk_scores: np.ndarray) -> Thresholds:
    """The encoder's known thresholds, or else ones from these scores, a row for each image."""
    detection = KNOWN_DETECTION.get(model) or _upper_end(scores)
    risk = KNOWN_RISK.get(model) or max(detection, _upper_end(ordinary_risk_scores.max(axis=1)))
    return Thresholds(detection, risk)


def _upper_end(values: np.ndarray) -> float:
    return float(np.quantile(values, 1 - PASSING_SHARE))
