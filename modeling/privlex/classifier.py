"""The trained model, and model.json: plain numbers that need no scikit-learn to apply."""

import json
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from modeling.errors import ModelingError
from modeling.privlex.concepts import Concept
from modeling.privlex.settings import MODEL_FILE
from modeling.privlex.thresholds import Thresholds
from modeling.runtime import write_json

KIND = "pairveil-privlex"
FORMAT_VERSION = 1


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

    def plain(self) -> Concept:
        return Concept(self.id, self.name, self.text, self.group, self.risk)


class Classifier(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    release: str
    encoder: str
    encoder_revision: str
    thresholds: Thresholds
    hyperparameters: dict[str, Any]
    intercept: float
    concepts: Annotated[list[WeightedConcept], Field(min_length=1)]

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """P(private) for each row of raw cosine scores."""
        low, span, weight = np.array([(c.low, c.span, c.weight) for c in self.concepts]).T
        logits = (scores - low) / span @ weight + self.intercept
        return np.asarray(np.exp(-np.logaddexp(0, -logits)))

    def save(self, path: Path) -> None:
        write_json(path, {"kind": KIND, "format_version": FORMAT_VERSION, **self.model_dump()})

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model file, or the one in a run's folder."""
        path = path / MODEL_FILE if path.is_dir() else path
        try:
            content = json.loads(path.read_bytes())
            version = int(content["format_version"]) if content["kind"] == KIND else None
        except FileNotFoundError:
            raise ModelingError(
                f"{path} does not exist. `pairveil train privlex` writes a model."
            ) from None
        except (ValueError, KeyError, TypeError):
            version = None
        if version is None:
            raise ModelingError(f"{path} is not a PrivLEX model. Give a run's {MODEL_FILE}.")
        if version > FORMAT_VERSION:
            raise ModelingError(
                f"{path} has model format {version}, and this Pairveil reads up to "
                f"{FORMAT_VERSION}. Upgrade Pairveil."
            )
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise ModelingError(f"{path} is damaged at {where}: {first['msg']}.") from None
