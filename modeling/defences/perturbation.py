"""The paper's image-space control: a generator of small changes to a picture's pixels."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.functional import interpolate

from modeling.defences.base import Context, PixelDefence
from modeling.defences.filters import Encode, PixelFilter, Protected
from modeling.defences.tgap.training import Trainer
from modeling.errors import ModelingError
from modeling.evaluation.records import Record
from modeling.files import open_image
from modeling.vlm.packing import EncodedImage
from modeling.vlm.source_model import ANY_PROMPT

SIDE, PATCH, CHANNELS = 256, 8, 32


class Perturber(PixelFilter):
    """No pixel moves by more than `bound` × strength, of 255."""

    kind = "perturbation"

    def __init__(self, width: int, model: str = "", bound: int = 8, strength: float = 1.0) -> None:
        super().__init__(width, model, strength, bound=bound)
        self.bound = bound
        self.generator = nn.Sequential(
            nn.Conv2d(3, CHANNELS, PATCH, stride=PATCH),
            nn.GELU(),
            nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1),
            nn.GELU(),
            nn.ConvTranspose2d(CHANNELS, 3, PATCH, stride=PATCH),
            nn.Tanh(),
        )

    def change(self, picture: Image.Image, size: tuple[int, ...]) -> Tensor:
        """3 × height × width, in the units of pixels."""
        small = torch.tensor(np.asarray(picture.resize((SIDE, SIDE)))).permute(2, 0, 1)
        made = self.generator(small.to(next(self.parameters()))[None] / 127.5 - 1)
        return interpolate(made, size, mode="bilinear")[0] * self.bound * self.strength

    def protect(self, picture: Image.Image, raw: EncodedImage, encode: Encode) -> Protected:
        change = self.change(picture, picture.size[::-1]).permute(1, 2, 0).round().cpu().numpy()
        changed = Image.fromarray((np.asarray(picture) + change).clip(0, 255).astype(np.uint8))
        return Protected(changed, encode(changed))


class PixelTrainer(Trainer):
    """TGAP's utility and semantic terms, with the gradient through the frozen encoder."""

    def new_filter(self) -> Perturber:
        source = self.context.source
        return Perturber(source.width, source.name, self.settings.pixel_bound)

    def filtered(self, record: Record) -> EncodedImage:
        source, picture = self.context.source, open_image(record.path)
        inputs: Any = source.decoder and source.stock_inputs(picture, ANY_PROMPT)
        if not inputs or inputs["pixel_values"].shape[:-2].numel() != 3:
            raise ModelingError(
                f"The perturbation needs an encoder that takes one whole picture, as SmolVLM's and "
                f"InternVL's do. That of {source.name} does not.",
                flag="--methods",
            )
        pixels = inputs["pixel_values"]
        deviation = torch.tensor(source.processor.image_processor.image_std, device=self.device)
        change = self.filter.change(picture, pixels.shape[-2:]) / 255 / deviation[:, None, None]
        inputs["pixel_values"] = (pixels + change).to(pixels)
        return source.encode_inputs(inputs)

    def token_terms(self, batch: Any) -> dict[str, Tensor]:
        return {}

    def constrain(self) -> None:
        """The generator's last layer keeps the bound."""


class Perturbation(PixelDefence):
    adjustable = True
    filter_class = Perturber

    def train(self, context: Context, checkpoint: Path) -> list[dict[str, float]]:
        trainer = PixelTrainer(context, ("image", "identity"))
        self.filter = trainer.train(checkpoint)
        return trainer.history
