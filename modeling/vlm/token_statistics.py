"""Statistics over the tokens of many images, without stacking them in memory."""

from collections.abc import Sequence

import torch
from torch import Tensor


def token_moments(images: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """The mean and deviation of each dimension, in float32."""
    count = sum(map(len, images))
    mean = torch.stack([each.float().sum(0) for each in images]).sum(0) / count
    squares = torch.stack([(each - mean).square().sum(0) for each in images]).sum(0)
    return mean, (squares / count).sqrt().clamp(min=1e-6)
