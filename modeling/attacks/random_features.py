"""Pools after a fixed random layer, and so sees how tokens spread around their mean."""

import torch

from modeling.attacks.base import AttackData, Attacker, Classes
from modeling.attacks.classifiers import linear

FEATURES, THRESHOLD = 1024, 0.5


class RandomFeatures(Attacker):
    def predict(self, data: AttackData) -> Classes:
        width = data.filtered[0].shape[1]
        weights = torch.randn(width, FEATURES, generator=data.generator()) / width**0.5
        features = ((each @ weights - THRESHOLD).relu() for each in data.standardised)
        return linear(data, [each.mean(0, keepdim=True) for each in features])
