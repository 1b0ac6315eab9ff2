"""Ways to turn an image's tokens into the one vector that a linear attacker reads."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

CHANGE_BINS = 64
FEATURES, FEATURE_THRESHOLD = 1024, 0.5


def random_features(width: int, seed: int) -> Callable[[Tensor], Tensor]:
    """Pool after a fixed non-linear layer, which sees how tokens spread around their mean."""
    generator = torch.Generator().manual_seed(seed)
    weights = torch.randn(width, FEATURES, generator=generator) / width**0.5
    return lambda tokens: (tokens @ weights - FEATURE_THRESHOLD).relu().mean(0, keepdim=True)


def distances(raw: Tensor, filtered: Tensor) -> Tensor:
    moved: Tensor = (filtered.float() - raw.float()).norm(dim=-1)
    return moved


def changes(moved: Tensor) -> Tensor:
    """How far each token moved, by place and by rank, and nothing of what it holds."""
    views = torch.stack([moved, moved.sort().values])
    return functional.adaptive_avg_pool1d(views, CHANGE_BINS).reshape(1, -1)


def beside_changes(tokens: Tensor, moved: Tensor, columns: int) -> Tensor:
    """The mean of the tokens that moved less than a neighbour: the rim of what was removed."""
    grid = functional.pad(moved, (0, -len(moved) % columns)).view(1, -1, columns)
    nearby = functional.max_pool2d(grid, 3, stride=1, padding=1).flatten()[: len(moved)]
    weights = (nearby - moved).square()
    return (weights / weights.sum().clamp(min=1e-12))[None] @ tokens
