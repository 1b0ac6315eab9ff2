"""Statistics over the tokens of many images, without stacking them in memory."""

from collections.abc import Sequence

import torch
from torch import Tensor


def token_moments(images: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """The mean and deviation of each dimension, in float32."""
    count, total, squares = 0, torch.zeros(()), torch.zeros(())
    for each in images:
        count, total = count + len(each), total + each.float().sum(0).double()
    mean = (total / count).float()
    for each in images:
        squares = squares + (each - mean).square().sum(0).double()
    return mean, (squares / count).sqrt().float().clamp(min=1e-6)
