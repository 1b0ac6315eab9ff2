"""What differs between the families of source models, by transformers' `model_type`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
# Both scale a picture to a square for the same encoder.
SMOLVLM = ("idefics3", "smolvlm")


@dataclass(frozen=True)
class Family:
    """How to get one view of an image from the processor, with no tiles beside it."""

    image_options: Mapping[str, Any] = field(default_factory=dict)
    # Models that take any resolution would make thousands of tokens of a photograph.
    longest_edge: int | None = None


FAMILIES = {
    "idefics3": Family({"do_image_splitting": False}),
    "smolvlm": Family({"do_image_splitting": False}),
    "internvl": Family({"crop_to_patches": False}),
    "minicpmv4_6": Family({"slice_mode": False}),
    "qwen2_5_vl": Family(longest_edge=672),
    "glm4v": Family(longest_edge=672),
}
