"""Reads which tokens the filter moved, by position and by rank."""

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool1d

from modeling.attacks.base import AttackData, Attacker, Classes
from modeling.attacks.classifiers import linear

BINS = 64
MOST_TOKENS = 40_000
RIDGE = 1e-3


class ChangedTokens(Attacker):
    def predict(self, data: AttackData) -> Classes | None:
        views = (torch.stack([each, each.sort().values]) for each in estimated_moves(data))
        features = [adaptive_avg_pool1d(each, BINS).reshape(1, -1) for each in views]
        return linear(data, features) if features else None


def estimated_moves(data: AttackData) -> list[Tensor]:
    """How far each token seems to have moved. Empty if none moves, or their number changes.

    An attacker never has the victim's raw tokens. So a ridge regression learns, on the attacker's
    own records, to tell the distance from a filtered token alone.
    """
    if "moves" not in data.shared:
        weights = _regression(data)
        estimates = (_features(each) @ weights for each in data.standardised)
        data.shared["moves"] = [] if weights is None else [each.clamp(min=0) for each in estimates]
    moves: list[Tensor] = data.shared["moves"]
    return moves


def _regression(data: AttackData) -> Tensor | None:
    gram, moment, count = torch.zeros(()), torch.zeros(()), 0
    for n in data.fitting + data.tuning:
        old, new = data.raw[n], data.filtered[n]
        if old.shape != new.shape:
            return None
        features = _features(data.standardised[n])
        gram = gram + features.T @ features
        moment = moment + features.T @ (new - old).float().norm(dim=-1)
        if (count := count + len(features)) >= MOST_TOKENS:
            break
    if not moment.any():
        return None
    return torch.linalg.solve(gram + RIDGE * count * torch.eye(len(gram)), moment)


def _features(tokens: Tensor) -> Tensor:
    """A replaced token often shows by its length: it lies at the mean, or far from it."""
    length = tokens.square().mean(1, keepdim=True).sqrt()
    return torch.cat([tokens, length, length.square(), (-4 * length).exp(), length**0], 1)
