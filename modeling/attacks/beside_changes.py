"""Reads the rim of what was removed: the tokens that seem to have moved less than a neighbour."""

from torch import Tensor
from torch.nn import functional

from modeling.attacks.base import AttackData, Attacker, Classes
from modeling.attacks.changes import estimated_moves
from modeling.attacks.classifiers import linear


class BesideChanges(Attacker):
    def predict(self, data: AttackData) -> Classes | None:
        rims = list(map(_rim_mean, data.standardised, estimated_moves(data), data.columns))
        return linear(data, rims) if rims else None


def _rim_mean(tokens: Tensor, moved: Tensor, columns: int) -> Tensor:
    grid = functional.pad(moved, (0, -len(moved) % columns)).view(1, -1, columns)
    nearby = functional.max_pool2d(grid, 3, stride=1, padding=1).flatten()[: len(moved)]
    weights = (nearby - moved).square()
    return (weights / weights.sum().clamp(min=1e-12))[None] @ tokens
