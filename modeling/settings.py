"""Every setting of a run, the presets and the ablations."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from modeling.errors import ModelingError


class Settings(BaseModel):
    """docs/tgap-settings.md explains each."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    strength: NonNegativeFloat = 1.0

    bottleneck: PositiveInt = 64
    token_gate: bool = False
    scale_update: bool = True
    gate_max: PositiveFloat = 0.16

    epochs: PositiveInt = 1
    batch_size: PositiveInt = 2
    learning_rate: PositiveFloat = 3e-3
    weight_decay: NonNegativeFloat = 1e-4
    warmup_steps: NonNegativeInt = 8
    decay: bool = True
    gradient_clip: PositiveFloat = 1.0

    semantic: Literal["neutral", "negated"] = "neutral"
    prompts: Literal["auto", "short", "structured"] = "auto"
    thinking_tokens: NonNegativeInt = 2048
    utility_weight: NonNegativeFloat = 1.0
    semantic_weight: NonNegativeFloat = 1.0
    identity_weight: NonNegativeFloat = 0.12
    image_ce_weight: NonNegativeFloat = 0.015
    image_entropy_weight: NonNegativeFloat = 0.01
    image_confidence_weight: NonNegativeFloat = 0.01
    image_uniform_weight: NonNegativeFloat = 0.0

    probe_hidden: PositiveInt = 512
    probe_learning_rate: PositiveFloat = 1e-4
    probe_pretraining_epochs: NonNegativeInt = 10
    update_probe: bool = True

    replaced_share: Annotated[float, Field(ge=0, le=1)] = 0.1
    level_mean: bool = True
    gist_directions: NonNegativeInt = 24
    erased_directions: NonNegativeInt = 4
    hardened_semantic: bool = False

    pasted_copies: NonNegativeInt = 400
    capped_directions: NonNegativeInt = 8
    pixel_bound: Annotated[int, Field(ge=1, le=255)] = 8

    masked_tokens: NonNegativeInt = 8
    attention_bias: float = -10_000.0
    overlap_records: NonNegativeInt = 12

    bridge_epochs: NonNegativeInt = 2
    bridge_batch_size: PositiveInt = 16
    bridge_learning_rate: PositiveFloat = 1e-3
    bridge_pooled: bool = True

    @property
    def uses_probe(self) -> bool:
        return any(getattr(self, weight) for weight in ABLATIONS["image"])

    def changed(self, changes: Mapping[str, Any]) -> Self:
        try:
            return self.model_validate({**self.model_dump(), **changes})
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "extra_forbidden":
                known = ", ".join(type(self).model_fields)
                raise ModelingError(f"{first['loc'][0]} is not a setting. Use: {known}.") from None
            raise ModelingError(f"The setting {first['loc'][0]}: {first['msg']}.") from None

    def without(self, *terms: str) -> Self:
        return self.changed({weight: 0 for term in terms for weight in ABLATIONS[term]})


# The presets do not differ in these, so naming a preset does not reset them in a resumed run.
METHOD_SETTINGS = (
    "replaced_share",
    "level_mean",
    "gist_directions",
    "erased_directions",
    "hardened_semantic",
    "pasted_copies",
    "capped_directions",
    "pixel_bound",
)
# A plan stored before these settings existed lacks them. These values give what it began with.
LEGACY_VALUES = {"level_mean": False, "erased_directions": 0, "hardened_semantic": True}

# The weights that remove each term of the objective.
ABLATIONS = {
    "image": (
        "image_ce_weight",
        "image_entropy_weight",
        "image_confidence_weight",
        "image_uniform_weight",
    ),
    "semantic": ("semantic_weight",),
    "identity": ("identity_weight",),
}

PRESETS = {
    "default": Settings(),
    # Where Tables 11, 14 and 15 of the paper differ from the defaults. A test pins the rest.
    "paper": Settings(
        scale_update=False,
        epochs=2,
        batch_size=4,
        learning_rate=2e-4,
        warmup_steps=80,
        decay=False,
        semantic="negated",
        semantic_weight=0.06,
        probe_pretraining_epochs=1,
        bridge_epochs=4,
        bridge_batch_size=4,
        bridge_learning_rate=5e-5,
        bridge_pooled=False,
    ),
}
