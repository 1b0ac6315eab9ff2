"""The contract of a source model that transformers does not load."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image
    from torch import Tensor


class VisionLanguageModel(ABC):
    """Tokens reach `answer` and `loss` as float32, on `device`."""

    def __init__(self, device: str) -> None:
        self.device = device

    @abstractmethod
    def encode(self, image: Image) -> Tensor:
        """An image's tokens × width, as the language model gets them."""

    @abstractmethod
    def answer(self, tokens: Tensor, prompt: str, max_tokens: int) -> str: ...

    def loss(self, tokens: Tensor, prompt: str, answer: str) -> Tensor:
        """The answer's mean cross-entropy, with a gradient to `tokens`. Only training needs it."""
        raise NotImplementedError
