"""Reads how far each token moved, by position and by rank, and nothing of what it holds."""

import torch
from torch.nn.functional import adaptive_avg_pool1d

from modeling.attacks.base import AttackData, Attacker, Classes
from modeling.attacks.classifiers import linear

BINS = 64


class ChangedTokens(Attacker):
    def predict(self, data: AttackData) -> Classes | None:
        views = (torch.stack([each, each.sort().values]) for each in data.moved)
        features = [adaptive_avg_pool1d(each, BINS).reshape(1, -1) for each in views]
        return linear(data, features) if features else None
