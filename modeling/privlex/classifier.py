"""The trained model, and model.json: plain numbers that need no scikit-learn to apply."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from modeling.errors import ModelingError
from modeling.privlex.settings import MODEL_FILE

KIND = "pairveil-privlex"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Thresholds:
    """Raw cosines: `detection` is the paper's tau, and `risk` flags an image as high-risk."""

    detection: float
    risk: float


class WeightedConcept(BaseModel):
    """A concept's score is scaled as (score - low) / span before `weight` applies."""

    model_config = ConfigDict(allow_inf_nan=False)

    id: str
    name: str
    text: str
    group: str
    risk: str
    low: float
    span: Annotated[float, Field(gt=0)]
    weight: float


class Classifier(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    release: str
    encoder: str
    encoder_revision: str
    # A model that does not say so was trained on texts with their capitals.
    lower_case: bool = False
    thresholds: Thresholds
    hyperparameters: dict[str, float | int | str | None]
    intercept: float
    concepts: Annotated[list[WeightedConcept], Field(min_length=1)]

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """P(private) for each row of raw cosine scores."""
        low, span, weight = np.array([(c.low, c.span, c.weight) for c in self.concepts]).T
        logits = (scores - low) / span @ weight + self.intercept
        return np.asarray(np.exp(-np.logaddexp(0, -logits)))

    def content(self) -> dict[str, Any]:
        """What model.json holds."""
        return {"kind": KIND, "format_version": FORMAT_VERSION, **self.model_dump()}

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model file, or the one in a run's folder."""
        path = path / MODEL_FILE if path.is_dir() else path
        try:
            return cls.parse(path.read_bytes(), str(path))
        except FileNotFoundError:
            raise ModelingError(
                f"{path} does not exist. `pairveil train privlex` writes a model."
            ) from None

    @classmethod
    def parse(cls, raw: bytes, name: str) -> Self:
        try:
            content = json.loads(raw)
            version = int(content["format_version"]) if content["kind"] == KIND else None
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            version = None
        if version is None:
            raise ModelingError(f"{name} is not a PrivLEX model. Give a run's {MODEL_FILE}.")
        if version > FORMAT_VERSION:
            raise ModelingError(
                f"{name} has model format {version}, and this Pairveil reads up to "
                f"{FORMAT_VERSION}. Upgrade Pairveil."
            )
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise ModelingError(f"{name} is damaged at {where}: {first['msg']}.") from None
