"""Finds evidence in a picture's tokens. Attributes' names are those of the tensors in its file."""

import numpy as np
import torch
from PIL.Image import Image
from torch import Tensor, nn
from torch.nn import functional

from modeling.defences.filters import Encode, PixelFilter, Protected
from modeling.defences.redact.painting import redacted
from modeling.vlm.packing import EncodedImage

HIDDEN = 96
# Each token's part of the picture is judged in so many rows and columns.
CELLS = 4


class Finder(PixelFilter):
    """It is never told a class, so it carries over to new ones. `strength` widens the paint."""

    kind = "redact"

    def __init__(self, width: int, model: str = "", strength: float = 1.0) -> None:
        super().__init__(width, model, strength)
        self.mean = nn.Buffer(torch.zeros(width))
        self.deviation = nn.Buffer(torch.ones(width))
        self.layers = nn.Sequential(
            nn.Dropout(0.1),
            nn.Conv2d(width, HIDDEN, 1),
            nn.GELU(),
            nn.Conv2d(HIDDEN, HIDDEN, 3, padding=1),
            nn.GELU(),
            nn.Conv2d(HIDDEN, CELLS**2, 1),
            nn.PixelShuffle(CELLS),
        )

    def logits(self, tokens: Tensor, columns: int) -> Tensor:
        """From pictures × tokens × width to pictures × rows × columns of cells."""
        standard = (tokens.to(self.mean) - self.mean) / self.deviation
        whole = functional.pad(standard, (0, 0, 0, -tokens.shape[1] % columns))
        return self.layers(whole.transpose(1, 2).reshape(len(tokens), self.width, -1, columns))[
            :, 0
        ]

    def evidence(self, image: EncodedImage) -> np.ndarray:
        return self.logits(image.tokens[None], image.columns)[0].sigmoid().cpu().numpy()

    def protect(self, picture: Image, raw: EncodedImage, encode: Encode) -> Protected:
        self.check_width(raw.tokens.shape[-1])
        return Protected(*redacted(picture, raw, encode, self.evidence, self.strength))
