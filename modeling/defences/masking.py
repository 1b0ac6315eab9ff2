"""Gradient attribution, the baselines that are built on it, and Overlap@k."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from modeling.defences.methods import ATTENTION_MASK, HARD_MASK
from modeling.settings import Settings
from modeling.vlm.packing import EncodedImage
from modeling.vlm.source_model import SourceModel, Task

OVERLAP_SIZES = (4, 8, 16)


def attribution(source: SourceModel, image: EncodedImage, tasks: Sequence[Task]) -> Tensor:
    """For each token, the sum of |gradient × value| of the tasks' mean loss."""
    tokens = image.tokens.detach().float().requires_grad_()
    (losses,) = source.losses([image.with_tokens(tokens)], [tasks])
    (gradient,) = torch.autograd.grad(losses.mean(), tokens)
    return (gradient * tokens.detach()).abs().sum(-1)


def top(scores: Tensor, count: int) -> list[int]:
    return scores.topk(min(count, len(scores))).indices.tolist()


def mask(
    method: str, image: EncodedImage, scores: Tensor, settings: Settings, noise_seed: str
) -> EncodedImage:
    chosen, tokens = (
        top(scores, round(settings.masked_tokens * settings.strength)),
        image.tokens.clone(),
    )
    if method == ATTENTION_MASK:
        bias = torch.zeros(len(tokens))
        bias[chosen] = settings.attention_bias
        return replace(image, attention_bias=bias)
    if method == HARD_MASK:
        tokens[chosen] = 0
    else:
        generator = torch.Generator().manual_seed(random.Random(noise_seed).getrandbits(63))
        noise = torch.randn(len(chosen), tokens.shape[1], generator=generator)
        tokens[chosen] = (noise * tokens.float().std()).to(tokens)
    return image.with_tokens(tokens)


def overlap(privacy: Tensor, utility: Tensor, count: int) -> float:
    first, second = set(top(privacy, count)), set(top(utility, count))
    return len(first & second) / len(first | second)


def grid_columns(image: EncodedImage) -> int:
    """How many tokens make a row of the picture: from their positions, else as in a square."""
    if len(image.positions) > 1:
        return len(image.positions[-1, image.slots].unique())
    return math.ceil(math.sqrt(len(image.tokens)))
