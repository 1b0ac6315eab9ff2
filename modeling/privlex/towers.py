"""The image and text towers of a CLIP or SigLIP model. Imports torch, so import it late."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import AutoConfig, AutoModel, AutoProcessor

from modeling.errors import ModelingError
from modeling.runtime import choose_device, load_pretrained

# SigLIP pools its last position, so its text must be padded as it was in training.
TEXT_PADDING = {"clip": "longest", "siglip": "max_length", "siglip2": "max_length"}


class Towers:
    def __init__(self, model: str, device: str, revision: str = "main") -> None:
        self._device = choose_device(device)
        # A model file may come from a stranger, so the encoder that it names runs no code.
        source = {"revision": revision, "trust_remote_code": False}
        config = load_pretrained(AutoConfig.from_pretrained, model, **source)
        if config.model_type not in TEXT_PADDING:
            raise ModelingError(
                f"PrivLEX needs a CLIP or SigLIP model, and {model} is of the type "
                f"{config.model_type!r}. Try google/siglip-base-patch16-224.",
                flag="--model",
            )
        self._padding = TEXT_PADDING[config.model_type]
        self._text_length = config.text_config.max_position_embeddings
        self._processor = load_pretrained(AutoProcessor.from_pretrained, model, **source)
        network = load_pretrained(AutoModel.from_pretrained, model, dtype=torch.float32, **source)
        self._network = network.to(self._device).eval()

    def prepare(self, picture: Image.Image) -> dict[str, torch.Tensor]:
        """One picture at the model's size, so that a batch never holds full-size photographs."""
        return dict(self._processor.image_processor(picture, return_tensors="pt"))

    def images(self, prepared: Sequence[dict[str, torch.Tensor]]) -> np.ndarray:
        batch = {name: torch.cat([each[name] for each in prepared]) for name in prepared[0]}
        return self._embed(self._network.get_image_features, batch)

    def texts(self, texts: Sequence[str]) -> np.ndarray:
        batch = self._processor.tokenizer(
            list(texts),
            padding=self._padding,
            truncation=True,
            max_length=self._text_length,
            return_tensors="pt",
        )
        return self._embed(self._network.get_text_features, batch)

    def _embed(self, tower: Any, batch: dict[str, torch.Tensor]) -> np.ndarray:
        try:
            with torch.inference_mode():
                output = tower(**{name: each.to(self._device) for name, each in batch.items()})
        except torch.OutOfMemoryError:
            raise ModelingError(
                "The device ran out of memory. Use a smaller model or batch.", flag="--batch-size"
            ) from None
        return torch.nn.functional.normalize(output.pooler_output, dim=-1).cpu().numpy()
