"""A user's VisionLanguageModel as a source model, with each of its results checked."""

from collections.abc import Sequence
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from modeling import own_code
from modeling.errors import ModelingError
from modeling.runtime import choose_device
from modeling.vlm.base import VisionLanguageModel
from modeling.vlm.packing import EncodedImage
from modeling.vlm.source_model import QAPair, SourceModel


class OwnSource(SourceModel):
    def __init__(self, kind: type[VisionLanguageModel], name: str, device: str) -> None:
        self.kind, self.name, self.decoder, self.parameter_count = kind, name, None, 0
        self.gives_losses = kind.loss is not VisionLanguageModel.loss
        device = choose_device(device)
        self.device, self.width = torch.device(device), 0
        with own_code.blamed(kind, "__init__"):
            self.model = kind(device)
        self._sample = self.encode(Image.linear_gradient("L").convert("RGB")).tokens
        self.width, self.dtype = self._sample.shape[1], self._sample.dtype

    def fingerprint(self) -> list[Any]:
        return [self.name, own_code.digest(self.kind), self._sample[0].tolist()]

    def origin(self) -> dict[str, Any]:
        return {}

    def prompt_length(self, prompt: str) -> int:
        return len(prompt)

    @torch.no_grad()
    def encode(self, picture: Image.Image | Sequence[Image.Image]) -> EncodedImage:
        frames = [picture] if isinstance(picture, Image.Image) else picture
        tokens = torch.cat([self._encoded(each) for each in frames])
        count = len(tokens)
        places = (torch.zeros(count).long(), torch.arange(count), torch.arange(count)[None])
        return EncodedImage(tokens, *places)

    def _encoded(self, picture: Image.Image) -> Tensor:
        tokens = self._call("encode", picture)
        is_table = isinstance(tokens, Tensor) and tokens.ndim == 2 and tokens.numel()
        if not is_table or not tokens.is_floating_point() or self.width not in (0, tokens.shape[1]):
            got, width = own_code.described(tokens), self.width or "width"
            problem = f"returned {got}, and not a tensor of floats, tokens × {width}"
            raise own_code.mistake(self.kind, "encode", problem)
        if not tokens.isfinite().all():
            raise own_code.mistake(self.kind, "encode", "returned NaN or infinity")
        return tokens.detach().cpu()

    def losses(self, image: EncodedImage, pairs: Sequence[QAPair]) -> Tensor:
        if not self.gives_losses:
            problem = "has no loss(tokens, prompt, answer), which this method needs"
            raise own_code.mistake(self.kind, "", problem)
        losses = [self._call("loss", self._tokens(image), *pair) for pair in pairs]
        if not all(isinstance(x, Tensor) and x.numel() == 1 and x.requires_grad for x in losses):
            problem = "must return one number as a tensor, with a gradient to the tokens"
            raise own_code.mistake(self.kind, "loss", problem)
        if not all(each.isfinite() for each in losses):
            raise own_code.mistake(self.kind, "loss", "returned NaN or infinity")
        return torch.stack([each.reshape(()).to(self.device) for each in losses])

    @torch.no_grad()
    def answer(
        self, images: Sequence[EncodedImage], prompts: Sequence[Sequence[str]], max_tokens: int
    ) -> list[list[str]]:
        def reply(image: EncodedImage, prompt: str) -> str:
            text = self._call("answer", self._tokens(image), prompt, max_tokens)
            if not isinstance(text, str):
                problem = f"returned {own_code.described(text)}, and not a str"
                raise own_code.mistake(self.kind, "answer", problem)
            return text.strip()

        pairs = zip(images, prompts, strict=True)
        return [[reply(image, prompt) for prompt in each] for image, each in pairs]

    def _tokens(self, image: EncodedImage) -> Tensor:
        if image.attention_bias is not None:
            raise ModelingError(f"Attention masking cannot reach inside {self.name}.")
        return image.tokens.to(self.device, torch.float32, copy=True)

    def _call(self, method: str, *arguments: Any) -> Any:
        with own_code.blamed(self.kind, method):
            return getattr(self.model, method)(*arguments)
